// Native code that a program binary brings along, so that nothing is compiled where it runs.
//
// The binary's section is a list of records: a PrecompiledRecord, and then a blob. Its key covers
// all that the code assumes, so code for another processor, other build options or another release
// of the driver is simply not found, and the kernel runs from its IR.
#pragma once

#include "devices/cpu/native/blob.h"

typedef struct PrecompiledRecord {
    Hash128 key;
    uint64_t size; // of the blob
} PrecompiledRecord;

// The variants that each kernel has, fastest first. Both serve any group size that it allows.
typedef enum PrecompiledScope {
    PRECOMPILED_FOR_USUAL_LAUNCHES, // with whole groups, distinct buffers and sizes below 2 GiB
    PRECOMPILED_FOR_ANY_LAUNCH,
    PRECOMPILED_SCOPE_COUNT,
} PrecompiledScope;

Variant precompiled_variant(const DeviceKernel *kernel, const InstructionSet *set,
                            PrecompiledScope scope);
Hash128 precompiled_key(const IrKernel *kernel, const InstructionSet *set, const Variant *variant);

// What has been loaded of one kernel. A zeroed one is empty. It has no lock.
typedef struct PrecompiledKernel {
    bool was_sought[PRECOMPILED_SCOPE_COUNT];
    LoadedCode codes[PRECOMPILED_SCOPE_COUNT];
} PrecompiledKernel;

// Code for launches of this variant, or NULL. It lives until precompiled_unload.
const NativeEntry *precompiled_find(PrecompiledKernel *loaded, const DeviceKernel *kernel,
                                    const Variant *variant);
void precompiled_unload(PrecompiledKernel *loaded);
