// What is worth knowing of a kernel before its group shape is chosen.
#pragma once

#include "compiler/passes/pipeline.h"

typedef struct Survey {
    bool sees_groups; // it uses local ids, group sizes, local memory or barriers
    bool has_barrier;
    bool may_wait;          // for another item: it has volatile accesses or swaps
    bool has_small_stores;  // of bytes or shorts, outside private memory
    uint32_t size;          // instructions
    uint32_t private_size;  // bytes that are not in registers
    uint32_t carried_count; // the most that one loop has
    // In loops that the items along x, or y, go round together: loads, and those that they share.
    uint32_t loop_loads[2];
    uint32_t shared_loop_loads[2];
} Survey;

Survey survey_kernel(Arena *arena, const IrKernel *kernel, const Variant *variant);
