// What is worth knowing of a kernel before its group shape is chosen.
#pragma once

#include "compiler/analysis/work.h"
#include "compiler/passes/pipeline.h"

typedef struct Survey {
    bool sees_groups;      // it uses local ids, group sizes, local memory or barriers
    bool groups_run_alike; // all take the same way to every barrier
    bool has_loop;
    bool has_plain_loop;   // one without a barrier
    bool may_wait;         // for another item: in a loop, or by volatile accesses in lock-step
    uint32_t size;         // instructions
    uint32_t access_count; // those that reach a buffer or an image
    uint32_t load_count;   // from any memory but private
    uint32_t private_size; // bytes that are not in registers
    // Loads from buffers that neighbours along x, or y, share in loops that they go round together.
    uint32_t shared_loop_loads[2];
    // Of the small stores that neighbours along x put side by side: their least size, and how many
    // neighbours fill whole words.
    uint32_t packed_store_size;
    uint32_t packed_items;
    const bool *is_idle; // by argument: a buffer that it never touches. NULL if there is none
    WorkModel work;      // these two last as long as the arena
} Survey;

Survey survey_kernel(Arena *arena, const IrKernel *kernel, const Variant *variant);
