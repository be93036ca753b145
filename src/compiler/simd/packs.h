// The front end takes a kernel's own vectors apart. Where a region runs one item at a time, their
// components are put together again, as the lanes of one instruction.
#pragma once

#include "compiler/simd/plan.h"

// Like instructions of one block. Loads and stores have consecutive addresses, and nothing that
// could conflict lies between them. So all can happen where the last one is.
struct Pack {
    unsigned count;
    const IrInstr *members[LANE_LIMIT]; // by lane
    const IrInstr *last;
};

// Sets `pack` in the plans of the members.
void find_packs(Plan *plan);

// The pack whose lanes are just these operands of the members, or NULL.
const Pack *operand_pack(const Plan *plan, const Pack *pack, uint32_t operand);
