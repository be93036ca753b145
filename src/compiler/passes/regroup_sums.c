// Simplifying moves constants outward, so (x + c) << n becomes (x << n) + (c << n). That suits
// addresses, but in a hash it breaks up rotations, and adds the same constant again in each round.
//
// So a value that is mixed as x + c is held as that sum from where it is made. Sums and shifts of
// it carry the excess along, and it is taken off only where something needs the value itself.
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

// Stands for `value` - `excess`.
typedef struct Biased {
    IrInstr *value;
    uint64_t excess;
} Biased;

typedef struct Regrouping {
    uint64_t *wanted; // by id: the constant that it is mixed with, or 0
    Biased *held;     // by id; no value if it is held as it is
} Regrouping;

static bool is_by_constant(const IrInstr *instr, IrOp op)
{
    return instr->op == op && ir_is_constant(instr->operands[1]);
}

static bool mixes_bits(const IrInstr *instr)
{
    bool is_logic = instr->op == IR_XOR || instr->op == IR_OR || instr->op == IR_AND;
    return is_logic && !ir_is_constant(instr->operands[1]);
}

static bool find_mixed_sums(const IrFunction *function, uint64_t *wanted)
{
    bool has_any = false;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < 2 && mixes_bits(instr); i++) {
            const IrInstr *operand = instr->operands[i];
            const IrInstr *sum = operand->op == IR_LSHR ? operand->operands[0] : operand;
            // The left half of a rotation gets its constant from the right half's.
            if (is_by_constant(sum, IR_ADD) && sum->operands[0]->op != IR_SHL &&
                !wanted[sum->operands[0]->id]) {
                wanted[sum->operands[0]->id] = sum->operands[1]->bits;
                has_any = true;
            }
        }
    }
    return has_any;
}

static IrInstr *add_constant(IrBuilder *builder, IrInstr *value, uint64_t bits)
{
    bits &= ir_type_mask(value->type);
    return bits ? ir_binary_int(builder, IR_ADD, value, (int64_t)bits) : value;
}

static Biased held_as(const Regrouping *regrouping, IrInstr *instr)
{
    Biased held = ir_is_constant(instr) ? (Biased){0} : regrouping->held[instr->id];
    return held.value ? held : (Biased){instr, 0};
}

// Makes the instruction from its operands as they are held. No value if that changes nothing.
static Biased rebuild(const Regrouping *regrouping, IrBuilder *builder, IrInstr *instr)
{
    if (instr->op != IR_ADD && instr->op != IR_SUB && !is_by_constant(instr, IR_SHL)) {
        return (Biased){0};
    }
    Biased a = held_as(regrouping, instr->operands[0]);
    Biased b = held_as(regrouping, instr->operands[1]);
    if (a.value == instr->operands[0] && b.value == instr->operands[1]) {
        return (Biased){0};
    }
    if (is_by_constant(instr, IR_ADD)) {
        return (Biased){a.value, a.excess - b.value->bits};
    }
    IrInstr *value = ir_binary(builder, instr->op, a.value, b.value);
    if (instr->op == IR_SHL) {
        return (Biased){value, a.excess << (b.value->bits & (ir_type_bits(instr->type) - 1))};
    }
    return (Biased){value, instr->op == IR_ADD ? a.excess + b.excess : a.excess - b.excess};
}

bool pass_regroup_sums(IrFunction *function)
{
    Regrouping regrouping = {.wanted = ARENA_ARRAY(function->arena, uint64_t, function->id_count)};
    if (!find_mixed_sums(function, regrouping.wanted)) {
        return false;
    }
    regrouping.held = ARENA_ARRAY(function->arena, Biased, function->id_count);
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (!instr->next || instr->op == IR_PHI || instr->op == IR_RESULT) {
            continue;
        }
        IrBuilder builder = ir_builder_before(function, instr->next);
        Biased held = rebuild(&regrouping, &builder, instr);
        bool is_rebuilt = held.value != NULL;
        uint64_t wanted = regrouping.wanted[instr->id];
        if (wanted) {
            IrInstr *start = is_rebuilt ? held.value : instr;
            held = (Biased){add_constant(&builder, start, wanted - held.excess), wanted};
        }
        regrouping.held[instr->id] = held;
        if (is_rebuilt) {
            ir_replace(instr, add_constant(&builder, held.value, 0 - held.excess));
        }
    }
    ir_resolve_all(function);
    pass_remove_dead_code(function);
    return true;
}
