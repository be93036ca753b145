// Translates a kernel to LLVM IR text: one GroupFunction, vectorised across work-items.
#pragma once

#include "compiler/passes/pipeline.h"

#define LLVM_ENTRY_NAME "run_groups"
#define LLVM_LIBM_HELPER_NAME "anycl_call_libm" // ir_call_libm, as the code calls it

// What the vectoriser needs to know of a processor.
typedef struct LlvmTarget {
    unsigned vector_bytes; // of one register: 16, 32 or 64
    unsigned register_count;
    bool has_mask_registers; // masked accesses are cheap, whatever the element's size
    bool has_masked_access;  // and gathers, of 32- and 64-bit elements
    bool has_streaming_stores;
    uint64_t random_seed; // if not 0, tiles are chosen by chance, which tests them all
} LlvmTarget;

typedef struct LlvmProgram {
    Text text;
    const char *passes;        // the pipeline that suits it, as `opt -passes` takes it
    uint64_t scratch_size;     // GroupContext.scratch must have so many bytes,
    uint64_t scratch_per_item; // and so many more for each item of a group
} LlvmProgram;

// Prepares the kernel and writes the module. Call it under arena_guard.
LlvmProgram emit_llvm(Arena *arena, const IrKernel *kernel, const Variant *variant,
                      const LlvmTarget *target);
