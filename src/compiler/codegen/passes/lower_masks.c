// A comparison of 64-bit lanes gives 64-bit lanes of mask, and choosing between such lanes takes
// the same. Each mask keeps the width that it was made with, and is resized only for a user that
// needs the other. One that goes through a phi has 32 bits.
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

typedef struct Lowering {
    VirBuilder builder;
    VirInstr **masks; // by the id of the original
} Lowering;

static void widen_condition(VirFunction *function, VirInstr *select)
{
    VirBuilder builder = vir_builder_before(function, select);
    VirInstr *condition = select->operands[0];
    if (condition->lanes == 1) {
        condition = vir_splat(&builder, condition, select->lanes);
        select->operands[0] = condition;
    }
    if (select->type == IR_BOOL) {
        VirInstr *chosen = vir_binary(&builder, IR_AND, condition, select->operands[1]);
        VirInstr *other =
            vir_binary(&builder, IR_AND, vir_not(&builder, condition), select->operands[2]);
        vir_replace(select, vir_binary(&builder, IR_OR, chosen, other));
    }
}

static IrType integer_like(IrType type)
{
    return ir_integer_type(ir_type_bits(type));
}

// Constants and splats can be made at either width. They have no lowered form of their own.
static bool has_any_width(const VirInstr *mask)
{
    return vir_is_constant(mask) || mask->op == VIR_SPLAT;
}

static VirInstr *as_type(Lowering *lowering, VirInstr *mask, IrType type)
{
    VirBuilder *builder = &lowering->builder;
    if (vir_is_constant(mask)) {
        return vir_convert(builder, IR_SEXT, type, mask);
    }
    if (mask->op == VIR_SPLAT) {
        vir_resolve_operands(mask);
        return vir_splat(builder, vir_convert(builder, IR_SEXT, type, mask->operands[0]),
                         mask->lanes);
    }
    // With the negation outside, the user can still absorb it.
    VirInstr *lowered = lowering->masks[mask->id];
    VirInstr *opposite = vir_negated(lowered);
    if (opposite && lowered->type != type) {
        return vir_not(builder, vir_resize(builder, opposite, type, true));
    }
    return vir_resize(builder, lowered, type, true);
}

// 64 bits only if no operand has 32.
static IrType common_type(const Lowering *lowering, const VirInstr *instr)
{
    IrType type = IR_VOID;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        const VirInstr *mask = instr->operands[i];
        if (!has_any_width(mask) && type != IR_I32) {
            type = lowering->masks[mask->id]->type;
        }
    }
    return type == IR_VOID ? IR_I32 : type;
}

// The type of the masks that the instruction takes, or of the one that it makes.
static IrType mask_type(const Lowering *lowering, const VirInstr *instr)
{
    if (vir_is_test(instr) || instr->op == VIR_MASKED_STORE) {
        return integer_like(instr->operands[1]->type);
    }
    bool takes_any = instr->type == IR_BOOL || instr->op == VIR_MASK_BITS;
    return takes_any ? common_type(lowering, instr) : integer_like(instr->type);
}

static bool touches_mask(const VirInstr *instr)
{
    bool touches = vir_is_mask(instr);
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        touches |= vir_is_mask(instr->operands[i]);
    }
    return touches && !has_any_width(instr);
}

static VirInstr *lower_instr(Lowering *lowering, VirInstr *instr)
{
    VirBuilder *builder = &lowering->builder;
    VirInstr model = *instr;
    if (instr->op == VIR_PHI) {
        model.type = IR_I32;
        return vir_build(builder, model);
    }
    IrType type = mask_type(lowering, instr);
    VirInstr *operands[3];
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        VirInstr *operand = instr->operands[i];
        operands[i] = vir_is_mask(operand) ? as_type(lowering, operand, type) : operand;
    }
    if (instr->op == IR_SEXT) {
        return operands[0];
    }
    if (instr->op == IR_ZEXT) {
        return vir_binary_int(builder, IR_AND, operands[0], 1);
    }
    model.type = vir_is_mask(instr) ? type : instr->type;
    model.operands = operands;
    return vir_build(builder, model);
}

static void close_phi(Lowering *lowering, const VirInstr *phi)
{
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        VirInstr *end = phi->block->predecessors.items[i]->last;
        lowering->builder = vir_builder_before(lowering->builder.function, end);
        lowering->masks[phi->id]->operands[i] = as_type(lowering, phi->operands[i], IR_I32);
    }
}

static void lower_to_integers(VirFunction *function)
{
    Arena *scratch = arena_create_scratch(function->arena);
    VirInstrList instrs = vir_list_instrs(scratch, function);
    Lowering lowering = {.builder.function = function};
    lowering.masks = ARENA_ARRAY(scratch, VirInstr *, function->id_count);
    for (size_t i = 0; i < instrs.count; i++) {
        VirInstr *instr = instrs.items[i];
        vir_resolve_operands(instr);
        if (!touches_mask(instr)) {
            continue;
        }
        lowering.builder = vir_builder_before(function, instr);
        VirInstr *lowered = lower_instr(&lowering, instr);
        if (vir_is_mask(instr)) {
            lowering.masks[instr->id] = lowered;
        } else {
            vir_replace(instr, lowered);
        }
    }
    for (size_t i = 0; i < instrs.count; i++) {
        if (vir_is_mask(instrs.items[i]) && instrs.items[i]->op == VIR_PHI) {
            close_phi(&lowering, instrs.items[i]);
        }
    }
    for (size_t i = 0; i < instrs.count; i++) {
        if (vir_is_mask(instrs.items[i])) {
            vir_remove(instrs.items[i]);
        }
    }
    vir_resolve_all(function);
    arena_destroy(scratch);
}

void vir_lower_masks(VirFunction *function, bool has_mask_registers)
{
    for (VirInstr *instr = vir_walk(function, NULL), *next; instr; instr = next) {
        next = vir_walk(function, instr);
        vir_resolve_operands(instr);
        if (instr->op == IR_SELECT && instr->lanes > 1) {
            widen_condition(function, instr);
        }
    }
    vir_resolve_all(function);
    if (!has_mask_registers) {
        lower_to_integers(function);
    }
    vir_check_after(function, "lower_masks");
}
