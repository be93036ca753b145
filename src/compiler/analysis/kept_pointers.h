// Whether the address of a buffer may pass from one launch to another. If it cannot, a device is
// free to give buffers any addresses that suit it.
#pragma once

#include "compiler/ir/module.h"

// Each is the first access that may do so, or NULL.
typedef struct KeptPointers {
    const IrInstr *keeps;   // it stores the address of a buffer in a buffer
    const IrInstr *follows; // it reaches a buffer through a pointer from a buffer or from a number
} KeptPointers;

KeptPointers find_kept_pointers(const IrFunction *function, const IrKernel *kernel);

// Whether the kernel may see a pointer's value. Most keep pointers apart from numbers and memory.
bool mixes_pointers_with_data(const IrFunction *function);
