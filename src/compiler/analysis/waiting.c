// Follows what polls give through values, through branches, and through private and local memory,
// each of which counts as one cell.
#include "compiler/analysis/waiting.h"

enum {
    MOST_SWEEPS = 64, // a chain of phis may learn one link a sweep; then everything depends
};

typedef struct Polling {
    const uint32_t *uses;
    bool *depends;     // by id; for a loop, whether its end does
    bool *is_governed; // by id: some control flow around it depends
    bool memory_depends[IR_SPACE_COUNT];
} Polling;

static bool is_poll(const Polling *polling, const IrInstr *instr)
{
    bool sees_others = instr->op == IR_ATOMIC || (instr->op == IR_LOAD && instr->is_volatile);
    return sees_others && instr->space != IR_PRIVATE && polling->uses[instr->id] > 0;
}

// Returns whether the fact is new.
static bool learn(bool *fact, bool holds)
{
    bool is_new = holds && !*fact;
    *fact |= holds;
    return is_new;
}

// Returns whether it learnt anything.
static bool sweep(Polling *polling, const IrFunction *function)
{
    bool has_learnt = false;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        const IrInstr *owner = instr->parent->owner;
        bool is_governed =
            owner && (polling->depends[owner->id] || polling->is_governed[owner->id]);
        polling->is_governed[instr->id] = is_governed;
        bool depends = (instr->op == IR_LOAD && polling->memory_depends[instr->space]) ||
                       (instr->op == IR_RESULT && owner && polling->depends[owner->id]);
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            depends |= polling->depends[instr->operands[i]->id];
        }
        has_learnt |= learn(&polling->depends[instr->id], depends || is_poll(polling, instr));
        if (instr->op == IR_EXIT && owner) {
            has_learnt |= learn(&polling->depends[owner->id], depends);
        } else if (ir_is_access(instr) && instr->op != IR_LOAD && instr->space != IR_GLOBAL) {
            has_learnt |= learn(&polling->memory_depends[instr->space], depends || is_governed);
        }
    }
    return has_learnt;
}

static const IrInstr *bits_of(const IrInstr *value)
{
    return value->op == IR_BITCAST ? value->operands[0] : value;
}

// Whether the loop has read this from memory, in this iteration or the last.
static bool is_lately_read(const IrInstr *loop, const IrInstr *value)
{
    if (!ir_is_inside(value, loop)) {
        return false;
    }
    const IrInstr *read = value->op == IR_PHI ? bits_of(value->operands[1]) : value;
    if (read->op == IR_SELECT) { // as where a failed exchange updates what it expects
        read = bits_of(read->operands[bits_of(read->operands[1]) == value ? 2 : 1]);
    }
    return ir_is_access(read) && read->space != IR_PRIVATE;
}

// Whether this is an exchange that each iteration tries with a value that it has lately seen.
static bool is_retried(const IrInstr *loop, const IrInstr *exchange, const IrInstr *expected)
{
    bool is_exchange = exchange->op == IR_ATOMIC && exchange->atomic == IR_ATOMIC_COMPARE_EXCHANGE;
    return is_exchange && exchange->parent->owner == loop &&
           bits_of(exchange->operands[1]) == expected && is_lately_read(loop, expected);
}

// Such a loop ends as soon as the others leave the memory alone.
static bool only_retries(const IrInstr *loop)
{
    for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
        const IrInstr *test = instr->op == IR_EXIT ? instr->operands[0] : NULL;
        if (test && (test->op == IR_EQ || test->op == IR_FEQ)) {
            const IrInstr *a = bits_of(test->operands[0]);
            const IrInstr *b = bits_of(test->operands[1]);
            if (is_retried(loop, a, b) || is_retried(loop, b, a)) {
                return true;
            }
        }
    }
    return false;
}

static bool holds_poll(const Polling *polling, const IrInstr *loop)
{
    const IrInstr *end = ir_walk_past(loop);
    const IrInstr *instr = loop;
    while (instr != end && !is_poll(polling, instr)) {
        instr = ir_walk(instr);
    }
    return instr != end;
}

IrInstrList find_waiting_loops(Arena *arena, const IrFunction *function)
{
    Polling polling = {
        .uses = ir_count_uses(arena, function),
        .depends = ARENA_ARRAY(arena, bool, function->id_count),
        .is_governed = ARENA_ARRAY(arena, bool, function->id_count),
    };
    bool is_settled = false;
    for (unsigned i = 0; i < MOST_SWEEPS && !is_settled; i++) {
        is_settled = !sweep(&polling, function);
    }
    IrInstrList loops = {0};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_LOOP && (polling.depends[instr->id] || !is_settled) &&
            holds_poll(&polling, instr) && !only_retries(instr)) {
            ARRAY_PUSH(arena, &loops, instr);
        }
    }
    return loops;
}
