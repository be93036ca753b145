// Some ops exist, or are precise enough, only in 32 bits. Those of other sizes are done there.
#include "compiler/shader/finishing.h"

// A float has more than twice a half's digits, so its result rounds to the right half.
static IrInstr *compute_as_float(IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *operands[2] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        IrInstr *operand = instr->operands[i];
        operands[i] = operand->type == IR_F16
                          ? ir_convert(builder, IR_FLOAT_RESIZE, IR_F32, operand)
                          : operand;
    }
    if (instr->type != IR_F16) {
        return ir_build(builder, instr->op, instr->type, instr->operand_count, operands);
    }
    IrInstr *value = ir_build(builder, instr->op, IR_F32, instr->operand_count, operands);
    return ir_convert(builder, IR_FLOAT_RESIZE, IR_F16, value);
}

static IrInstr *count_bits(IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *value = instr->operands[0];
    IrInstr *low = ir_resize(builder, IR_I32, value, false);
    if (instr->type == IR_I64) {
        IrInstr *high = ir_binary_int(builder, IR_LSHR, value, 32);
        return count_bits_of_halves(builder, instr->op, low,
                                    ir_resize(builder, IR_I32, high, false));
    }
    IrInstr *count = ir_unary(builder, instr->op, low);
    return instr->op == IR_CLZ
               ? ir_binary_int(builder, IR_SUB, count, 32 - ir_type_bits(instr->type))
               : count;
}

static IrInstr *wide_high_product(IrBuilder *builder, const IrInstr *instr)
{
    IrType wide = instr->type < IR_I32 ? IR_I32 : IR_I64;
    IrInstr *a = ir_resize(builder, wide, instr->operands[0], instr->op == IR_SMULHI);
    IrInstr *b = ir_resize(builder, wide, instr->operands[1], instr->op == IR_SMULHI);
    return ir_binary_int(builder, IR_LSHR, ir_binary(builder, IR_MUL, a, b),
                         ir_type_bits(instr->type));
}

// Vulkan lets these flush a denormal half whatever the float controls say, and the first two be
// inexact.
static bool is_loose_for_halves(IrOp op)
{
    return op == IR_FDIV || op == IR_FSQRT || op == IR_FLOOR || op == IR_CEIL;
}

static IrInstr *resize_op(IrBuilder *builder, IrInstr *instr, const void *opaque)
{
    const ShaderContext *context = opaque;
    IrOp op = instr->op;
    if (ir_uses_type(instr, IR_F16)) {
        bool converts = ir_ops[op].rule == IR_RULE_CONVERSION && op != IR_BITCAST;
        bool is_missing = converts ? !ir_uses_type(instr, IR_F32) : is_loose_for_halves(op);
        return is_missing ? compute_as_float(builder, instr) : NULL;
    }
    if ((op == IR_CLZ || op == IR_POPCOUNT) && instr->type != IR_I32) {
        return ir_resize(builder, instr->type, count_bits(builder, instr), false);
    }
    bool widens_words = needs_workaround(context, SHADER_WIDEN_HIGH_PRODUCTS) &&
                        shader_has_type(context->target, IR_I64);
    if ((op == IR_SMULHI || op == IR_UMULHI) && (instr->type < IR_I32 || widens_words)) {
        return ir_resize(builder, instr->type, wide_high_product(builder, instr), false);
    }
    return NULL;
}

void pass_resize_ops(IrFunction *function, const ShaderContext *context)
{
    ir_rewrite(function, resize_op, context);
}
