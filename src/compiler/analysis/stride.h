// How a value changes along a sequence, such as neighbouring work-items, the lanes of a vector or
// the iterations of a loop. These are the rules for single ops. shape.h applies them to a whole
// function, and the vectoriser to its tiles.
#pragma once

#include "compiler/analysis/range.h"

// From the most to the least regular.
typedef enum ShapeKind {
    SHAPE_UNIFORM,
    SHAPE_STRIDED, // each value is `stride` more than the one before, modulo the type's width
    SHAPE_SCALED,  // the same for an integer, but the stride is known only at run time
    SHAPE_VARYING,
} ShapeKind;

typedef struct Shape {
    ShapeKind kind;
    int64_t stride; // in bytes for a pointer; 0 unless strided
} Shape;

typedef struct StrideRules {
    const IrFunction *function;
    RangeAnalysis *ranges;
    // The longest sequence, which decides how large a stride can be and still not wrap within it.
    uint32_t length;
    Shape (*shape_of)(void *context, const IrInstr *operand);
    void *context;
} StrideRules;

// Uniform if the stride is 0 in that type.
Shape strided_shape(const IrFunction *function, IrType type, uint64_t stride);

// The shape of a uniform choice between two values.
Shape join_shapes(IrType type, Shape a, Shape b);

// The shape of an instruction that depends only on its operands. Each is asked for once.
// A pointer with a strided i32 offset counts as strided. That holds for the accesses of a valid
// program under LaunchFacts.narrow_offsets, the only source of such offsets.
Shape shape_of_op(const StrideRules *rules, const IrInstr *instr);

// How a value changes from one iteration of the loop to the next. It looks at few instructions.
Shape shape_across_iterations(const IrFunction *function, RangeAnalysis *ranges,
                              const IrInstr *loop, const IrInstr *value);

static inline uint64_t magnitude(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}
