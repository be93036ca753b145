// Unrolls the loops in which each item walks along a row of its own, as in a[i * n + k]. The loads
// of four iterations then form a record, which costs a lane little more than one of them did.
#pragma once

#include "compiler/passes/pipeline.h"

void unroll_row_loops(Arena *arena, IrFunction *function, const Variant *variant);
