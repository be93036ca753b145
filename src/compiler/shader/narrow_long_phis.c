// The simplifier moves truncations up through arithmetic, but not around a loop. This finds the i64
// phis and results whose high half nothing needs, such as those that were pointers.
#include "compiler/ir/builder.h"
#include "compiler/shader/lowering.h"

typedef struct Demand {
    Arena *arena;
    bool *needs_high_half; // by id
    IrInstrList pending;
} Demand;

// Whether the low half of its value depends only on the low halves of its operands.
static bool keeps_halves_apart(const IrInstr *instr)
{
    return instr->op == IR_TRUNC || instr->op == IR_SELECT || ir_keeps_low_bits(instr) ||
           ir_ops[instr->op].rule == IR_RULE_PHI;
}

static void need_operands(Demand *demand, const IrInstr *instr)
{
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        IrInstr *operand = instr->operands[i];
        if (operand->type == IR_I64 && !demand->needs_high_half[operand->id]) {
            demand->needs_high_half[operand->id] = true;
            ARRAY_PUSH(demand->arena, &demand->pending, operand);
        }
    }
}

static IrBuilder builder_after(IrFunction *function, const IrInstr *value)
{
    IrInstr *owner = value->parent->owner;
    if (value->op == IR_PHI) {
        IrBlock *body = &owner->blocks[IR_BODY];
        return (IrBuilder){function, body, body->first, value->location};
    }
    const IrInstr *last = value->op == IR_RESULT ? owner : value;
    return (IrBuilder){function, last->parent, last->next, value->location};
}

static IrInstr *low_half(IrFunction *function, IrInstr *value)
{
    if (ir_is_constant(value)) {
        return ir_constant(function, IR_I32, (uint32_t)value->bits);
    }
    IrBuilder builder = builder_after(function, value);
    return ir_resize(&builder, IR_I32, value, false);
}

static void narrow(IrFunction *function, IrInstr *phi)
{
    IrBuilder beside = ir_builder_before(function, phi);
    IrInstr *low = ir_build(&beside, phi->op, IR_I32, phi->operand_count, NULL);
    IrBuilder after = builder_after(function, phi);
    ir_replace(phi, ir_resize(&after, IR_I64, low, false));
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        low->operands[i] = low_half(function, ir_resolve(phi->operands[i]));
    }
}

void pass_narrow_long_phis(IrFunction *function)
{
    Arena *scratch = arena_create_scratch(function->arena);
    Demand demand = {scratch, ARENA_ARRAY(scratch, bool, function->id_count), {0}};
    IrInstrList phis = {0};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (!keeps_halves_apart(instr)) {
            need_operands(&demand, instr);
        } else if (instr->type == IR_I64 && ir_ops[instr->op].rule == IR_RULE_PHI) {
            ARRAY_PUSH(scratch, &phis, instr);
        }
    }
    while (demand.pending.count > 0) {
        need_operands(&demand, demand.pending.items[--demand.pending.count]);
    }
    for (size_t i = 0; i < phis.count; i++) {
        if (!demand.needs_high_half[phis.items[i]->id]) {
            narrow(function, phis.items[i]);
        }
    }
    ir_resolve_all(function);
    arena_destroy(scratch);
}
