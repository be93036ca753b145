// A half becomes the i16 of its bits, and its arithmetic is done in f32. A float has more than
// twice a half's digits, so rounding twice gives the right result, except in `fma`.
#include "compiler/front/routines.h"
#include "compiler/passes/passes.h"

typedef struct HalfLowering {
    Routines *routines;
} HalfLowering;

static IrInstr *bits_of(IrBuilder *builder, IrInstr *half)
{
    return ir_reinterpret(builder, IR_I16, half);
}

static IrInstr *widen(Routines *routines, IrBuilder *builder, IrInstr *value)
{
    if (value->type != IR_F16) {
        return value;
    }
    IrInstr *bits = bits_of(builder, value);
    return call_routine(routines, builder, "__half_to_float", &bits);
}

static IrInstr *narrow(Routines *routines, IrBuilder *builder, IrInstr *value)
{
    const char *name = value->type == IR_F64 ? "__half_from_double" : "__half_from_float";
    return ir_reinterpret(builder, IR_F16, call_routine(routines, builder, name, &value));
}

static IrInstr *compute_in_float(Routines *routines, IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = widen(routines, builder, instr->operands[i]);
    }
    IrType type = instr->type == IR_F16 ? IR_F32 : instr->type;
    bool is_done = instr->op == IR_FLOAT_RESIZE && instr->type != IR_F64;
    IrInstr *value =
        is_done ? operands[0] : ir_build(builder, instr->op, type, instr->operand_count, operands);
    return instr->type == IR_F16 ? narrow(routines, builder, value) : value;
}

static IrInstr *compute_on_bits(Routines *routines, IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *bits[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        bits[i] = bits_of(builder, instr->operands[i]);
    }
    switch (instr->op) {
    case IR_FNEG:
        return ir_binary_int(builder, IR_XOR, bits[0], INT16_MIN);
    case IR_FABS:
        return ir_binary_int(builder, IR_AND, bits[0], INT16_MAX);
    default:
        return call_routine(routines, builder, "__half_fma", bits);
    }
}

static IrInstr *lower_arithmetic(IrBuilder *builder, IrInstr *instr, const void *context)
{
    Routines *routines = ((const HalfLowering *)context)->routines;
    IrRule rule = ir_ops[instr->op].rule;
    bool computes = rule == IR_RULE_FLOAT || rule == IR_RULE_FLOAT_TEST ||
                    (rule == IR_RULE_CONVERSION && instr->op != IR_BITCAST);
    if (!computes || !ir_uses_type(instr, IR_F16)) {
        return NULL;
    }
    if (instr->op == IR_FNEG || instr->op == IR_FABS || instr->op == IR_FMA) {
        return ir_reinterpret(builder, IR_F16, compute_on_bits(routines, builder, instr));
    }
    return compute_in_float(routines, builder, instr);
}

// What is left only moves a half about, which it does as well with an i16.
static IrInstr *retype(IrBuilder *builder, IrInstr *instr, const void *context)
{
    (void)context;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        IrInstr *operand = instr->operands[i];
        if (operand->type == IR_F16 && ir_is_constant(operand)) {
            instr->operands[i] = ir_constant(builder->function, IR_I16, operand->bits);
        }
    }
    if (instr->type == IR_F16) {
        instr->type = IR_I16;
    }
    return instr->op == IR_BITCAST && instr->type == IR_I16 ? instr->operands[0] : NULL;
}

bool pass_lower_half(IrFunction *function, const Variant *variant)
{
    const IrInstr *instr = function->body.first;
    while (instr && !ir_uses_type(instr, IR_F16)) {
        instr = ir_walk(instr);
    }
    if (!instr) {
        return false;
    }
    HalfLowering lowering = {routines_create(function->arena, function->pointer_int)};
    ir_rewrite(function, lower_arithmetic, &lowering);
    ir_rewrite(function, retype, NULL);
    pass_inline(function, variant);
    return true;
}
