// What is certain about an integer's value, from the instructions that make it.
#pragma once

#include "compiler/analysis/loops.h"

typedef struct Range {
    int64_t low; // read as signed; a bool is 0 or 1
    int64_t high;
    unsigned low_zeros; // so many of the lowest bits are 0
} Range;

typedef struct RangeAnalysis RangeAnalysis;

// Answers are computed on demand and remembered, so instructions may be added meanwhile.
// `local_size` holds zeros where it is unknown.
RangeAnalysis *range_analysis_create(Arena *arena, const uint32_t local_size[3]);
Range range_of(RangeAnalysis *analysis, const IrInstr *value);
// analyze_loop, remembered in the same way.
const LoopInfo *loop_of(RangeAnalysis *analysis, const IrInstr *loop);

// The rules themselves, for analyses that know more about the operands.
Range range_of_type(IrType type);
Range range_union(Range a, Range b);
// Of an integer instruction, from the ranges of its first and last operands.
Range range_from_operands(const IrInstr *value, Range a, Range b);
