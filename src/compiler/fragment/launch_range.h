// Ranges of a kernel's integers when those of its arguments and ids are given, and how many
// iterations its loops take. Unlike range.h, it follows conditions and finds fixed points of loops.
#pragma once

#include "compiler/analysis/loop_bound.h"

typedef struct LaunchRanges {
    Range *values;        // by id, where each is defined; see launch_range_of
    uint64_t *iterations; // by a loop's id: the most that it begins
} LaunchRanges;

// Every integer `argument` must be an aligned i32, and `words` has their ranges, by index / 4. The
// only launch value left must be `global_id`.
LaunchRanges analyze_launch_ranges(Arena *arena, const IrFunction *function, const Range *words,
                                   const Range ids[3]);

Range launch_range_of(const LaunchRanges *ranges, const IrInstr *value);
