// A region in which the items of a sub-group meet runs one sub-group a tile, along x.
#pragma once

#include "compiler/emit/llvm/lanes.h"

// Where a row of the group may not hold whole sub-groups, makes the kernel take its ids from one
// long row. Returns the variant to plan with, which then has no local size.
const Variant *align_sub_groups(Arena *arena, IrFunction *function, const Variant *variant);

// An integer's value in one lane of any tile, modulo the tile's width. False if that is not known.
bool find_place_in_tile(const Lanes *lanes, const IrInstr *value, unsigned lane, unsigned *place);
