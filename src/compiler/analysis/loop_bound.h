// How far induction variables can move, and so how many iterations a loop can take.
#pragma once

#include "compiler/analysis/loops.h"
#include "compiler/analysis/range.h"

#define UNBOUNDED_ITERATIONS ((uint64_t)1 << 48)

// Where the ranges of values come from: range.h, or an analysis that knows more.
typedef struct RangeSource {
    Range (*range_of)(void *context, const IrInstr *value);
    void *context;
} RangeSource;

// What an iteration may add to an integer phi, modulo its width; all of the type if that is
// unknown. It follows sums and choices, as in `if (c) k += 2; else k++;`.
Range bound_step(RangeSource source, const IrInstr *phi);

// At most how many iterations begin, if a phi with this step stays within `values`.
uint64_t iterations_within(IrType type, Range values, Range step);

// The values that the terminator lets its induction variable take; all of the type if it proves
// nothing.
Range bound_induction(RangeAnalysis *ranges, const Terminator *terminator);

// At most how many iterations one work-item begins, in all of the function's loops together, even
// if it enters every block. UNBOUNDED_ITERATIONS if that is unknown or more.
uint64_t bound_iterations(RangeAnalysis *ranges, const IrFunction *function);
