// Places a kernel's private variables, for an engine that runs many work-items at once.
//
// Usually one item's copy of a variable follows another's. A variable that is only ever accessed
// by whole elements of one size is interleaved instead: the same element of all items is
// consecutive, so lanes with the same index make one vector access.
#pragma once

#include "compiler/ir/ir.h"

typedef struct PrivatePlace {
    unsigned granule; // the size of an element if the variable is interleaved, else 0
    uint64_t size;    // of one copy
    uint64_t offset;  // of all copies, in bytes for each item
} PrivatePlace;

typedef struct PrivateLayout {
    IrInstr *const *origins;
    PrivatePlace *places; // by variable id
    uint64_t size;        // for each item
} PrivateLayout;

// `origins` is from analyze_origins. No variable above `largest_interleaved` bytes is interleaved.
PrivateLayout lay_out_privates(Arena *arena, const IrFunction *function, IrInstr *const *origins,
                               uint32_t largest_interleaved);

// The place of the interleaved variable that the access reaches, or NULL.
const PrivatePlace *interleaved_place(const PrivateLayout *layout, const IrInstr *access);
