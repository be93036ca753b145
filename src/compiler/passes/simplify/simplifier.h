// What the parts of pass_simplify share. simplify.c walks and numbers values; the others are rules.
//
// A rule returns a value that equals the instruction, or NULL. It makes instructions only through
// the make_ functions, which simplify them in turn. Operands are already in canonical form:
// constants stand last and outermost, and `>` is a swapped `<`.
#pragma once

#include "compiler/analysis/range.h"
#include "compiler/ir/builder.h"

typedef struct Simplifier Simplifier;

IrInstr *simplify_integer(Simplifier *simplifier, IrInstr *instr);
IrInstr *simplify_comparison(Simplifier *simplifier, IrInstr *instr);
IrInstr *simplify_select(Simplifier *simplifier, IrInstr *instr);
IrInstr *simplify_float(Simplifier *simplifier, IrInstr *instr);
IrInstr *simplify_conversion(Simplifier *simplifier, IrInstr *instr);
IrInstr *simplify_offset(Simplifier *simplifier, IrInstr *instr);
IrInstr *simplify_load(Simplifier *simplifier, IrInstr *instr);

// A test or a basic op, done in a narrower type that holds its operands exactly; or NULL. Rounding
// the wide result to that type gives the same.
IrInstr *compute_narrowly(Simplifier *simplifier, IrType type, const IrInstr *wide);

// These edit an `if` or a loop in place, and return whether they did. The first two come before its
// blocks are simplified, and may dissolve it into its parent block.
bool simplify_if(IrInstr *branch);
bool simplify_loop(IrFunction *function, IrInstr *loop);
bool simplify_results(IrFunction *function, IrInstr *control);

IrInstr *make_constant(Simplifier *simplifier, IrType type, uint64_t bits);
IrInstr *make_unary(Simplifier *simplifier, IrOp op, IrType type, IrInstr *a);
IrInstr *make_binary(Simplifier *simplifier, IrOp op, IrInstr *a, IrInstr *b);
IrInstr *make_binary_constant(Simplifier *simplifier, IrOp op, IrInstr *a, uint64_t b);
IrInstr *make_select(Simplifier *simplifier, IrInstr *condition, IrInstr *a, IrInstr *b);
IrInstr *make_not(Simplifier *simplifier, IrInstr *a);
IrInstr *make_resize(Simplifier *simplifier, IrType type, IrInstr *a, bool is_signed);

Range known_range(Simplifier *simplifier, const IrInstr *value);

static inline bool has_value(const IrInstr *value, uint64_t bits)
{
    return ir_is_constant(value) && value->bits == (bits & ir_type_mask(value->type));
}

// Whether `value` is `op` with a constant second operand.
static inline bool is_op_by_constant(const IrInstr *value, IrOp op)
{
    return value->op == op && ir_is_constant(value->operands[1]);
}

static inline bool is_not(const IrInstr *value)
{
    return value->op == IR_XOR && has_value(value->operands[1], UINT64_MAX);
}

static inline bool is_extension(const IrInstr *value)
{
    return value->op == IR_ZEXT || value->op == IR_SEXT;
}

static inline bool is_extended_bool(const IrInstr *value)
{
    return is_extension(value) && value->operands[0]->type == IR_BOOL;
}

static inline bool range_within(Range range, int64_t low, int64_t high)
{
    return range.low >= low && range.high <= high;
}
