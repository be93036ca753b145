#include "compiler/analysis/loops.h"

enum {
    LARGEST_CONDITION = 64, // instructions looked at, for one exit
};

Induction induction_of(const IrInstr *value)
{
    if (value->op != IR_PHI || !value->parent) {
        return (Induction){0};
    }
    const IrInstr *next = value->operands[1];
    if (!ir_has(next, IR_PURE) || next->operand_count != 2) {
        return (Induction){0};
    }
    bool is_swapped = next->operands[0] != value && ir_has(next, IR_COMMUTES);
    if (next->operands[is_swapped] != value) {
        return (Induction){0};
    }
    IrInstr *step = next->operands[!is_swapped];
    return (Induction){
        .phi = value,
        .start = value->operands[0],
        .step = step,
        .op = next->op,
        .is_additive = next->op == IR_ADD || next->op == IR_SUB || next->op == IR_OFFSET,
        .is_steady = !ir_is_inside(step, value->parent->owner),
    };
}

typedef struct Search {
    Arena *arena;
    const IrInstr *loop;
    LoopInfo result;
    unsigned instrs_left;
} Search;

// Fills in which of the loop's induction variables this side of a comparison shows, if any.
static bool match_counter(const IrInstr *loop, const IrInstr *value, Terminator *terminator)
{
    while (ir_ops[value->op].rule == IR_RULE_CONVERSION) {
        terminator->is_converted = true;
        value = value->operands[0];
    }
    for (uint32_t i = 0; value->op != IR_PHI && i < value->operand_count; i++) {
        const IrInstr *operand = value->operands[i];
        if (operand->op == IR_PHI && operand->operands[1] == value) {
            terminator->tests_next = true;
            value = operand;
        }
    }
    terminator->induction = induction_of(value);
    return terminator->induction.phi && value->parent->owner == loop;
}

// The loop is left when the comparison gives `leaves_if`.
static bool add_terminators(Search *search, const IrInstr *test, bool leaves_if, bool is_decisive)
{
    IrOp op = test->op;
    bool is_equality = op == IR_EQ || op == IR_NE || op == IR_FEQ || op == IR_FNE;
    bool holds_if_equal =
        op != IR_NE && op != IR_FNE && op != IR_SLT && op != IR_ULT && op != IR_FLT;
    bool is_listed = false;
    for (unsigned side = 0; side < 2; side++) {
        bool leaves_above = (side == 1) == leaves_if;
        int direction = leaves_above ? 1 : -1;
        Terminator terminator = {
            .limit = test->operands[!side],
            .direction = is_equality ? 0 : direction,
            .leaves_at_limit = holds_if_equal == leaves_if,
            .is_unsigned = op == IR_ULT || op == IR_ULE,
            .is_decisive = is_decisive,
        };
        if (search->result.terminators.count < LOOP_TERMINATOR_LIMIT &&
            match_counter(search->loop, test->operands[side], &terminator)) {
            ARRAY_PUSH(search->arena, &search->result.terminators, terminator);
            is_listed = true;
        }
    }
    return is_listed;
}

static void search_condition(Search *search, const IrInstr *test, bool leaves_if, bool is_decisive)
{
    if (search->instrs_left == 0) {
        search->result.has_other_tests = true;
        return;
    }
    search->instrs_left--;
    IrRule rule = ir_ops[test->op].rule;
    if (test->op == IR_XOR && ir_is_constant(test->operands[1])) {
        bool negates = test->operands[1]->bits;
        search_condition(search, test->operands[0], leaves_if != negates, is_decisive);
    } else if (test->op == IR_AND || test->op == IR_OR) {
        bool either_suffices = (test->op == IR_OR) == leaves_if;
        search_condition(search, test->operands[0], leaves_if, is_decisive && either_suffices);
        search_condition(search, test->operands[1], leaves_if, is_decisive && either_suffices);
    } else if (rule == IR_RULE_INTEGER_TEST || rule == IR_RULE_FLOAT_TEST) {
        bool is_listed = add_terminators(search, test, leaves_if, is_decisive);
        search->result.has_other_tests |= !is_listed;
    } else {
        search->result.has_other_tests = true;
    }
}

LoopInfo analyze_loop(Arena *arena, const IrInstr *loop)
{
    Search search = {.arena = arena, .loop = loop};
    bool is_at_top = true; // there has been no effect and no exit
    for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
        if (instr->op == IR_EXIT) {
            search.result.tests_first = is_at_top;
            search.instrs_left = LARGEST_CONDITION;
            search_condition(&search, instr->operands[0], true, true);
        }
        is_at_top &= ir_has(instr, IR_PURE) || (instr->op == IR_LOAD && !instr->is_volatile);
    }
    return search.result;
}

unsigned count_loops_around(const IrInstr *instr)
{
    unsigned count = 0;
    for (const IrInstr *owner = instr->parent->owner; owner; owner = owner->parent->owner) {
        count += owner->op == IR_LOOP;
    }
    return count;
}
