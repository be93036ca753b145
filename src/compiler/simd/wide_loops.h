// Where a region runs one item at a time, the lanes can run the iterations of a loop instead.
#pragma once

#include "compiler/simd/lanes.h"

// Sets `wide_loop` in the plan of each loop of the region whose iterations are independent, and
// clearly quicker in vectors. The two analyses are only used as working space.
void find_wide_loops(const Region *region, Lanes *lanes, Lanes *likely);

// The op by which such a loop's phi gathers its iterations' values, if it is no induction variable.
static inline IrOp reduction_of(const IrInstr *phi)
{
    return phi->operands[1]->op;
}
