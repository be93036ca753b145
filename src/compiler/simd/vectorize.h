// Translates a kernel to the vector IR: one GroupFunction, vectorised across work-items.
#pragma once

#include "compiler/codegen/ir/vector_ir.h"
#include "compiler/passes/pipeline.h"

// What the vectoriser needs to know of a processor and its back end.
typedef struct VectorTarget {
    unsigned vector_bytes; // of one register: 16, 32 or 64
    unsigned register_count;
    bool has_mask_registers; // masked accesses are cheap, whatever the element's size
    bool has_masked_access;  // and gathers, of 32- and 64-bit elements
    bool has_streaming_stores;
    bool has_half_conversions;
    uint64_t random_seed; // if not 0, tiles are chosen by chance, which tests them all
} VectorTarget;

typedef struct VectorProgram {
    VirFunction *function;
    bool has_scalar_code;      // some region runs one item at a time
    bool has_rival;            // TILES_OF_RIVAL may well be quicker
    uint64_t scratch_size;     // GroupContext.scratch must have so many bytes,
    uint64_t scratch_per_item; // and so many more for each item of a group
} VectorProgram;

// Prepares the kernel and builds the function. Call it under arena_guard.
VectorProgram vectorize(Arena *arena, const IrKernel *kernel, const Variant *variant,
                        const VectorTarget *target);

// The same, with whatever the kernel's module has for a debugger.
VectorProgram vectorize_in_module(Arena *arena, const IrModule *module, const IrKernel *kernel,
                                  const Variant *variant, const VectorTarget *target);
