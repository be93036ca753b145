// Index arithmetic mixes what changes in a loop with what does not, as in (i + a) * b + c. This
// gathers the invariant parts, here into i * b + (a * b + c), and hoists them as it goes.
#include "compiler/codegen/ir/flow.h"
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

typedef struct Regrouping {
    VirBuilder builder;
    const uint32_t *use_counts;
    uint32_t old_id_count; // later values have one use
} Regrouping;

// Of a binary op, if just one of its operands changes in the loop.
typedef struct Parts {
    VirInstr *variant;
    VirInstr *invariant;
} Parts;

static bool is_invariant(const Regrouping *state, const VirInstr *value)
{
    return vir_is_constant(value) || !vir_is_in_loop(value->block, state->builder.block->loop);
}

static bool split(const Regrouping *state, const VirInstr *value, unsigned op, Parts *parts)
{
    if (value->op != op || is_invariant(state, value) ||
        (value->id < state->old_id_count && state->use_counts[value->id] > 1)) {
        return false;
    }
    bool is_swapped = op != IR_SHL && is_invariant(state, value->operands[0]);
    *parts = (Parts){value->operands[is_swapped], value->operands[!is_swapped]};
    return is_invariant(state, parts->invariant);
}

static VirInstr *hoisted(Regrouping *state, unsigned op, VirInstr *a, VirInstr *b)
{
    VirInstr *last = state->builder.before->previous;
    VirInstr *value = vir_binary(&state->builder, op, a, b);
    VirInstr *made = last ? last->next : state->builder.block->first;
    for (VirInstr *next = NULL; made != state->builder.before; made = next) {
        next = made->next;
        vir_hoist_instr(state->builder.function, made);
    }
    return value;
}

// An access can absorb a constant that is added to its address last.
static bool is_displacement(const Regrouping *state, const VirInstr *value)
{
    return vir_is_constant(value) && value->lanes == 1 &&
           value->type == state->builder.function->pointer_int;
}

static VirInstr *regroup_sum(Regrouping *state, VirInstr *a, VirInstr *b)
{
    VirBuilder *builder = &state->builder;
    Parts parts;
    if (!split(state, a, IR_ADD, &parts) || is_displacement(state, b)) {
        return NULL;
    }
    if (is_invariant(state, b)) {
        return vir_binary(builder, IR_ADD, parts.variant,
                          hoisted(state, IR_ADD, parts.invariant, b));
    }
    Parts others;
    if (!split(state, b, IR_ADD, &others)) {
        return NULL;
    }
    VirInstr *invariant = hoisted(state, IR_ADD, parts.invariant, others.invariant);
    return vir_binary(builder, IR_ADD, vir_binary(builder, IR_ADD, parts.variant, others.variant),
                      invariant);
}

// `op` multiplies or shifts left.
static VirInstr *scale(Regrouping *state, unsigned op, VirInstr *a, VirInstr *factor, bool may_stay)
{
    VirBuilder *builder = &state->builder;
    Parts parts;
    if (split(state, a, IR_MUL, &parts)) {
        return vir_binary(builder, IR_MUL, parts.variant,
                          hoisted(state, op, parts.invariant, factor));
    }
    if (split(state, a, IR_ADD, &parts) && !vir_is_constant(parts.invariant)) {
        VirInstr *invariant = hoisted(state, op, parts.invariant, factor);
        return vir_binary(builder, IR_ADD, scale(state, op, parts.variant, factor, false),
                          invariant);
    }
    return may_stay ? NULL : vir_binary(builder, op, a, factor);
}

static VirInstr *regroup(Regrouping *state, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    if (instr->op == IR_ADD) {
        VirInstr *sum = regroup_sum(state, a, b);
        return sum ? sum : regroup_sum(state, b, a);
    }
    if (instr->lanes > 1) { // a vector's product costs more than its shift
        return NULL;
    }
    if (instr->op == IR_MUL && is_invariant(state, a)) {
        return scale(state, IR_MUL, b, a, true);
    }
    return is_invariant(state, b) ? scale(state, instr->op, a, b, true) : NULL;
}

void vir_reassociate(VirFunction *function)
{
    Arena *scratch = arena_create_scratch(function->arena);
    VirInstrList instrs = vir_list_instrs(scratch, function);
    uint32_t *use_counts = vir_count_uses(scratch, function);
    Regrouping state = {.use_counts = use_counts, .old_id_count = function->id_count};
    vir_analyze_flow(function);
    for (size_t i = 0; i < instrs.count; i++) {
        VirInstr *instr = instrs.items[i];
        vir_resolve_operands(instr);
        bool is_linear = instr->op == IR_ADD || instr->op == IR_MUL || instr->op == IR_SHL;
        if (!is_linear || !instr->block->loop) {
            continue;
        }
        state.builder = vir_builder_before(function, instr);
        VirInstr *value = regroup(&state, instr);
        if (value) {
            vir_replace(instr, value);
        }
    }
    vir_resolve_all(function);
    arena_destroy(scratch);
    vir_check_after(function, "reassociate");
}
