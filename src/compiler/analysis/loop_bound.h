// How often loops can go round.
#pragma once

#include "compiler/analysis/range.h"

#define UNBOUNDED_ROUNDS ((uint64_t)UINT32_MAX)

// At most how many rounds one work-item begins, in all of the function's loops together, even if
// it enters every block. UNBOUNDED_ROUNDS if that is unknown or more.
uint64_t bound_loop_rounds(RangeAnalysis *ranges, const IrFunction *function);
