// How values differ between neighbouring work-items of a group: not at all, by a constant step, or
// freely. A shape speaks only of the items that reach the instruction together, in the same
// iteration of each loop around it.
#pragma once

#include "compiler/analysis/stride.h"

typedef enum ShapeDimension {
    SHAPE_X = 1,
    SHAPE_Y = 2,
    SHAPE_Z = 4,
    SHAPE_GROUP = 7,
    SHAPE_LAUNCH = 15, // items of different groups too, which need not see the same memory
} ShapeDimension;

// Shapes by id, among items that differ only in these dimensions. Strides are found along a single
// dimension; with several, what is not uniform is varying. No shape is SHAPE_SCALED.
//
// An `if` or an `exit` has its condition's shape; a `loop` is uniform if all its exits are. The
// address of a private variable is varying.
Shape *analyze_shapes(Arena *arena, const IrFunction *function, unsigned dimensions);

// Whether all control flow around the instruction is uniform, so that the items reach it together.
bool is_reached_by_all(const IrInstr *instr, const Shape *shapes);
