// A region in which the items of a sub-group meet runs one sub-group a tile, along x.
#pragma once

#include "compiler/simd/lanes.h"

// Where a row of the group may not hold whole sub-groups, makes the kernel take its ids from one
// long row. Returns the variant to plan with, which then has no local size.
const Variant *align_sub_groups(Arena *arena, IrFunction *function, const Variant *variant);

// For an op whose first operand counts up by one. If that starts at a multiple of the tile's width,
// `l % 16` counts up too and `l / 16` is uniform, in tiles up to that wide. Gives the stride.
bool splits_at_tile(const Lanes *lanes, const IrInstr *instr, uint64_t *stride);
