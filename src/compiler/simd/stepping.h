// Under -g: source lines for the vector IR, and with -cl-opt-disable, code that a debugger can step
// through one work-item at a time.
#pragma once

#include "compiler/codegen/ir/debug_info.h"
#include "compiler/simd/tile.h"
#include "compiler/simd/tiling.h"

// Keeps each variable in one piece and each access in its place. NULL unless the code is stepped.
Tiling *plan_for_stepping(Plan *plan, const DebugInfo *info);

void reserve_variable_table(Frame *frame);
void fill_variable_table(TileBuilder *tile); // at the start of a tile

// What is built next comes from this instruction, or if that is NULL from the kernel's heading.
static inline void build_at_source(VirBuilder *builder, const IrInstr *instr)
{
    const DebugInfo *info = builder->function->debug;
    if (info && (!instr || info->place_by_id[instr->id])) {
        builder->function->place = instr ? info->place_by_id[instr->id] : HEADING_PLACE;
    }
}
