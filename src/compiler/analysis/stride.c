#include "compiler/analysis/stride.h"

enum {
    LARGEST_EXTENDED_SPAN = 1 << 30,
    LARGEST_DERIVATION = 64, // instructions looked at, between a value and its loop's phis
};

static const Shape varying = {SHAPE_VARYING, 0};

Shape strided_shape(const IrFunction *function, IrType type, uint64_t stride)
{
    int64_t step = ir_sign_extend(type == IR_POINTER ? function->pointer_int : type, stride);
    return (Shape){step ? SHAPE_STRIDED : SHAPE_UNIFORM, step};
}

static Shape scaled(IrType type)
{
    return ir_type_is_integer(type) ? (Shape){SHAPE_SCALED, 0} : varying;
}

Shape join_shapes(IrType type, Shape a, Shape b)
{
    if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING) {
        return varying;
    }
    return a.kind == b.kind && a.stride == b.stride ? a : scaled(type);
}

static Shape product_shape(const StrideRules *rules, const IrInstr *instr, Shape a, Shape b)
{
    bool is_swapped = instr->op == IR_MUL && a.kind == SHAPE_UNIFORM;
    Shape value = is_swapped ? b : a;
    const IrInstr *factor = instr->operands[!is_swapped];
    if (!is_swapped && b.kind != SHAPE_UNIFORM) {
        return varying;
    }
    if (value.kind == SHAPE_SCALED || !ir_is_constant(factor)) {
        return scaled(instr->type);
    }
    uint64_t shift = factor->bits & (ir_type_bits(instr->type) - 1);
    uint64_t multiplier = instr->op == IR_MUL ? factor->bits : (uint64_t)1 << shift;
    return strided_shape(rules->function, instr->type, (uint64_t)value.stride * multiplier);
}

// Whether an `or` or `xor` only sets bits that are 0 in its first operand, and so adds a constant.
static bool fills_low_zeros(const StrideRules *rules, const IrInstr *instr)
{
    const IrInstr *bits = instr->operands[1];
    return ir_is_constant(bits) &&
           bits->bits >> MIN(range_of(rules->ranges, instr->operands[0]).low_zeros, 63) == 0;
}

// Two i32 that are not negative cannot differ by a short span and a whole wrap as well.
static bool extends_exactly(const StrideRules *rules, const IrInstr *value, int64_t stride)
{
    return value->type == IR_I32 && magnitude(stride) <= LARGEST_EXTENDED_SPAN / rules->length &&
           range_of(rules->ranges, value).low >= 0;
}

// For first and last operands that are strided or uniform.
static Shape linear_shape(const StrideRules *rules, const IrInstr *instr, uint64_t a, uint64_t b)
{
    const IrInstr *last = instr->operands[instr->operand_count - 1];
    IrType type = instr->type;
    switch (instr->op) {
    case IR_ADD:
    case IR_OFFSET:
        return strided_shape(rules->function, type, a + b);
    case IR_SUB:
        return strided_shape(rules->function, type, a - b);
    case IR_OR:
    case IR_XOR:
        if (instr->op == IR_XOR && ir_is_constant(last) && last->bits == ir_type_mask(type)) {
            return strided_shape(rules->function, type, 0 - a);
        }
        return fills_low_zeros(rules, instr) ? strided_shape(rules->function, type, a) : varying;
    case IR_TRUNC:
        return strided_shape(rules->function, type, a);
    case IR_ZEXT:
    case IR_SEXT:
        return extends_exactly(rules, last, (int64_t)a) ? strided_shape(rules->function, type, a)
                                                        : varying;
    default:
        return varying;
    }
}

Shape shape_of_op(const StrideRules *rules, const IrInstr *instr)
{
    Shape first = {0};
    Shape before_last = {0};
    Shape last = {0};
    ShapeKind loosest = SHAPE_UNIFORM;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        before_last = last;
        last = rules->shape_of(rules->context, instr->operands[i]);
        first = i == 0 ? last : first;
        loosest = MAX(loosest, last.kind);
    }
    IrOp op = instr->op;
    if (loosest == SHAPE_UNIFORM || loosest == SHAPE_VARYING) {
        return (Shape){loosest, 0};
    }
    if (op == IR_SELECT) { // a bool has no stride, so the choice is uniform
        return join_shapes(instr->type, before_last, last);
    }
    if (op == IR_MUL || op == IR_SHL) {
        return product_shape(rules, instr, first, last);
    }
    if (loosest == SHAPE_SCALED) {
        return op == IR_ADD || op == IR_SUB || op == IR_TRUNC ? scaled(instr->type) : varying;
    }
    return linear_shape(rules, instr, (uint64_t)first.stride, (uint64_t)last.stride);
}

typedef struct Derivation {
    StrideRules rules;
    const IrInstr *loop;
    unsigned instrs_left;
} Derivation;

static Shape shape_in_loop(void *context, const IrInstr *value)
{
    Derivation *derivation = context;
    if (!ir_is_inside(value, derivation->loop)) {
        return (Shape){SHAPE_UNIFORM, 0};
    }
    if (ir_has(value, IR_PURE) && derivation->instrs_left > 0) {
        derivation->instrs_left--;
        return shape_of_op(&derivation->rules, value);
    }
    Induction induction = induction_of(value);
    if (!induction.is_additive || !induction.is_steady ||
        value->parent->owner != derivation->loop) {
        return varying;
    }
    if (!ir_is_constant(induction.step)) {
        return scaled(value->type);
    }
    uint64_t step = (uint64_t)ir_sign_extend(induction.step->type, induction.step->bits);
    return strided_shape(derivation->rules.function, value->type,
                         induction.op == IR_SUB ? 0 - step : step);
}

Shape shape_across_iterations(const IrFunction *function, RangeAnalysis *ranges,
                              const IrInstr *loop, const IrInstr *value)
{
    Derivation derivation = {{function, ranges, 2, shape_in_loop, NULL}, loop, LARGEST_DERIVATION};
    derivation.rules.context = &derivation;
    return shape_in_loop(&derivation, value);
}
