// Rules for floats. Each gives the same bits for every input, but for a NaN's sign and payload.
#include <float.h>
#include <math.h>

#include "compiler/passes/simplify/simplifier.h"

enum {
    HALF_MIN_EXP = -13,
};

static bool is_float(const IrInstr *value, double number)
{
    return ir_is_constant(value) && value->bits == ir_float_bits(value->type, number);
}

static IrInstr *divide_by_constant(Simplifier *simplifier, IrInstr *a, const IrInstr *b)
{
    double divisor = ir_float_value(b->type, b->bits);
    int exponent = 0;
    int limit = b->type == IR_F16 ? -HALF_MIN_EXP : -FLT_MIN_EXP; // keeps the reciprocal normal
    if (fabs(frexp(divisor, &exponent)) != 0.5 || exponent < -limit || exponent > limit) {
        return NULL;
    }
    return make_binary_constant(simplifier, IR_FMUL, a, ir_float_bits(b->type, 1 / divisor));
}

// The value of the narrow type that a wider one equals exactly, or NULL.
static IrInstr *as_narrow(Simplifier *simplifier, IrType type, const IrInstr *value)
{
    if (!ir_is_constant(value)) {
        bool is_widened = value->op == IR_FLOAT_RESIZE && value->operands[0]->type == type;
        return is_widened ? value->operands[0] : NULL;
    }
    double number = ir_float_value(value->type, value->bits);
    uint64_t bits = ir_float_bits(type, number);
    return ir_float_value(type, bits) == number ? make_constant(simplifier, type, bits) : NULL;
}

IrInstr *compute_narrowly(Simplifier *simplifier, IrType type, const IrInstr *wide)
{
    IrOp op = wide->op;
    bool is_basic = op == IR_FADD || op == IR_FSUB || op == IR_FMUL || op == IR_FDIV;
    if ((!is_basic && ir_ops[op].rule != IR_RULE_FLOAT_TEST) || type >= wide->operands[0]->type) {
        return NULL;
    }
    IrInstr *a = as_narrow(simplifier, type, wide->operands[0]);
    IrInstr *b = as_narrow(simplifier, type, wide->operands[1]);
    return a && b ? make_binary(simplifier, op, a, b) : NULL;
}

static IrInstr *simplify_test(Simplifier *simplifier, const IrInstr *test)
{
    const IrInstr *value = test->operands[ir_is_constant(test->operands[0])];
    return value->op == IR_FLOAT_RESIZE
               ? compute_narrowly(simplifier, value->operands[0]->type, test)
               : NULL;
}

IrInstr *simplify_float(Simplifier *simplifier, IrInstr *instr)
{
    IrInstr *a = instr->operands[0];
    IrInstr *b = instr->operands[instr->operand_count > 1];
    switch (instr->op) {
    case IR_FADD:
    case IR_FSUB:
        if (is_float(b, instr->op == IR_FADD ? -0.0 : 0.0)) {
            return a;
        }
        if (b->op == IR_FNEG) {
            return make_binary(simplifier, instr->op == IR_FADD ? IR_FSUB : IR_FADD, a,
                               b->operands[0]);
        }
        return NULL;
    case IR_FMUL:
        if (is_float(b, -1)) {
            return make_unary(simplifier, IR_FNEG, a->type, a);
        }
        return is_float(b, 1) ? a : NULL;
    case IR_FDIV:
        return ir_is_constant(b) ? divide_by_constant(simplifier, a, b) : NULL;
    case IR_FMA:
    case IR_FMAD:
        if (is_float(b, 1) || is_float(b, -1)) {
            return make_binary(simplifier, is_float(b, 1) ? IR_FADD : IR_FSUB, instr->operands[2],
                               a);
        }
        return NULL;
    case IR_FNEG:
        return a->op == IR_FNEG ? a->operands[0] : NULL;
    case IR_FABS:
        if (a->op == IR_FNEG || a->op == IR_FABS) {
            return make_unary(simplifier, IR_FABS, a->type, a->operands[0]);
        }
        return NULL;
    default:
        return instr->type == IR_BOOL ? simplify_test(simplifier, instr) : NULL;
    }
}
