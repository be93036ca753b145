// Turns each i8 and i16 into an i32 whose high bits are zero. Signed ops extend the sign of their
// operands first, and ops that can set high bits clear them afterwards.
#include "compiler/ir/builder.h"
#include "compiler/shader/lowering.h"

typedef struct Widener {
    IrBuilder builder;
    uint32_t capabilities;
    uint8_t *old_types; // by id
    uint32_t old_count;
} Widener;

static bool is_missing(const Widener *widener, IrType type)
{
    return (type == IR_I8 && !(widener->capabilities & SHADER_INT8)) ||
           (type == IR_I16 && !(widener->capabilities & SHADER_INT16));
}

static IrType old_type(const Widener *widener, const IrInstr *value)
{
    if (ir_is_constant(value) || value->id >= widener->old_count) {
        return value->type;
    }
    return widener->old_types[value->id];
}

static IrInstr *extend_sign(IrBuilder *builder, IrInstr *value, IrType type)
{
    unsigned spare = 32 - ir_type_bits(type);
    return ir_binary_int(builder, IR_ASHR, ir_binary_int(builder, IR_SHL, value, spare), spare);
}

static bool may_set_high_bits(IrOp op)
{
    return ir_is_signed_op(op) || op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_SHL ||
           op == IR_TRUNC || op == IR_FLOAT_TO_SINT;
}

static void widen_operands(Widener *widener, IrInstr *instr)
{
    IrBuilder *builder = &widener->builder;
    bool is_shift = instr->op == IR_SHL || instr->op == IR_LSHR || instr->op == IR_ASHR;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        IrType type = old_type(widener, instr->operands[i]);
        IrInstr *value = ir_resolve(instr->operands[i]);
        if (is_missing(widener, type) && ir_is_constant(value)) {
            value = ir_constant(builder->function, IR_I32, value->bits);
        }
        if (is_missing(widener, type) && is_shift && i == 1) {
            value = ir_binary_int(builder, IR_AND, value, ir_type_bits(type) - 1);
        } else if (is_missing(widener, type) && ir_is_signed_op(instr->op)) {
            value = extend_sign(builder, value, type);
        }
        instr->operands[i] = value;
    }
}

// The value of an instruction whose operands are wide, before its high bits are cleared.
static IrInstr *compute_wide(IrBuilder *builder, const IrInstr *instr, IrType type)
{
    IrInstr *const *operands = instr->operands;
    unsigned bits = ir_type_bits(type);
    int64_t largest = (int64_t)ir_type_mask(type);
    switch (instr->op) {
    case IR_LOAD: {
        IrInstr *load = ir_copy_access(builder, instr, instr->space);
        return ir_resize(builder, IR_I32, load, false);
    }
    case IR_SMULHI:
    case IR_UMULHI:
        return ir_binary_int(builder, IR_LSHR, ir_binary(builder, IR_MUL, operands[0], operands[1]),
                             bits);
    case IR_CLZ:
        return ir_binary_int(builder, IR_SUB, ir_unary(builder, IR_CLZ, operands[0]), 32 - bits);
    case IR_FLOAT_TO_UINT:
        return ir_binary_int(builder, IR_UMIN, ir_convert(builder, instr->op, IR_I32, operands[0]),
                             largest);
    case IR_FLOAT_TO_SINT: {
        IrInstr *whole = ir_convert(builder, instr->op, IR_I32, operands[0]);
        whole = ir_binary_int(builder, IR_SMIN, whole, largest / 2);
        return ir_binary_int(builder, IR_SMAX, whole, -(largest / 2) - 1);
    }
    default:
        return ir_build(builder, instr->op, IR_I32, instr->operand_count, operands);
    }
}

static void widen_instr(Widener *widener, IrInstr *instr)
{
    IrBuilder *builder = &widener->builder;
    IrType type = instr->type;
    IrType last_type =
        instr->operand_count ? old_type(widener, instr->operands[instr->operand_count - 1]) : type;
    if (!is_missing(widener, type) && !is_missing(widener, last_type)) {
        return;
    }
    IrType new_type = is_missing(widener, type) ? IR_I32 : type;
    widen_operands(widener, instr);
    IrInstr *value = NULL;
    if (instr->op == IR_TRUNC || instr->op == IR_ZEXT || instr->op == IR_SEXT) {
        value = ir_resize(builder, new_type, instr->operands[0], instr->op == IR_SEXT);
    } else if (instr->op == IR_STORE) {
        instr->operands[1] = ir_resize(builder, last_type, instr->operands[1], false);
        return;
    } else if (new_type == type || ir_ops[instr->op].rule == IR_RULE_PHI) {
        instr->type = new_type;
        return;
    } else {
        value = compute_wide(builder, instr, type);
    }
    if (new_type != type && may_set_high_bits(instr->op)) {
        value = ir_binary_int(builder, IR_AND, value, (int64_t)ir_type_mask(type));
    }
    instr->type = new_type;
    ir_replace(instr, value);
}

void pass_widen_small_integers(IrFunction *function, uint32_t capabilities)
{
    Widener widener = {.capabilities = capabilities,
                       .old_types = ARENA_ARRAY(function->arena, uint8_t, function->id_count),
                       .old_count = function->id_count};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        widener.old_types[instr->id] = instr->type;
    }
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        widener.builder = ir_builder_before(function, instr);
        widen_instr(&widener, instr);
    }
    ir_resolve_all(function);
}
