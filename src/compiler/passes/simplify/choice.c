// Rules for integer comparisons and selects.
#include "compiler/passes/simplify/simplifier.h"

typedef enum Verdict {
    NEVER,
    ALWAYS,
    OPEN,
} Verdict;

static Verdict compare_ranges(IrOp op, Range a, Range b)
{
    if (op == IR_EQ || op == IR_NE) {
        bool are_apart = a.high < b.low || b.high < a.low;
        return are_apart ? (Verdict)(op == IR_NE) : OPEN;
    }
    if ((op == IR_ULT || op == IR_ULE) && (a.low < 0 || b.low < 0)) {
        if (a.high < 0 && b.low >= 0) {
            return NEVER;
        }
        bool is_below_zero = op == IR_ULT && b.low == 0 && b.high == 0;
        bool is_from_zero = op == IR_ULE && a.low == 0 && a.high == 0;
        return is_below_zero || is_from_zero ? (Verdict)is_from_zero : OPEN;
    }
    bool is_strict = op == IR_SLT || op == IR_ULT;
    if (is_strict ? a.high < b.low : a.high <= b.low) {
        return ALWAYS;
    }
    return (is_strict ? a.low >= b.high : a.low > b.high) ? NEVER : OPEN;
}

// The two values of something that a bool chooses between constants.
static bool split_choice(Simplifier *simplifier, IrInstr *value, IrInstr **ways)
{
    if (is_extended_bool(value)) {
        ways[0] = make_constant(simplifier, value->type, value->op == IR_SEXT ? UINT64_MAX : 1);
        ways[1] = make_constant(simplifier, value->type, 0);
        return true;
    }
    if (value->op != IR_SELECT) {
        return false;
    }
    ways[0] = value->operands[1];
    ways[1] = value->operands[2];
    return ir_is_constant(ways[0]) && ir_is_constant(ways[1]);
}

static IrInstr *compare_choice(Simplifier *simplifier, const IrInstr *test)
{
    for (int side = 0; side < 2; side++) {
        IrInstr *ways[2];
        if (!ir_is_constant(test->operands[!side]) ||
            !split_choice(simplifier, test->operands[side], ways)) {
            continue;
        }
        for (int i = 0; i < 2; i++) {
            IrInstr *operands[] = {test->operands[0], test->operands[1]};
            operands[side] = ways[i];
            ways[i] = make_binary(simplifier, test->op, operands[0], operands[1]);
        }
        return make_select(simplifier, test->operands[side]->operands[0], ways[0], ways[1]);
    }
    return NULL;
}

// Extending keeps both orders if it is by sign, and turns both into the unsigned one if by zeros.
static IrInstr *compare_narrower(Simplifier *simplifier, const IrInstr *test, Range a, Range b)
{
    IrOp op = test->op;
    if (!range_within(a, INT32_MIN, INT32_MAX) || !range_within(b, INT32_MIN, INT32_MAX)) {
        if (!range_within(a, 0, UINT32_MAX) || !range_within(b, 0, UINT32_MAX)) {
            return NULL;
        }
        op = op == IR_SLT ? IR_ULT : op;
        op = op == IR_SLE ? IR_ULE : op;
    }
    IrInstr *narrow_a = make_resize(simplifier, IR_I32, test->operands[0], true);
    IrInstr *narrow_b = make_resize(simplifier, IR_I32, test->operands[1], true);
    return make_binary(simplifier, op, narrow_a, narrow_b);
}

IrInstr *simplify_comparison(Simplifier *simplifier, IrInstr *instr)
{
    IrOp op = instr->op;
    IrInstr *a = instr->operands[0];
    IrInstr *b = instr->operands[1];
    if (a == b) {
        return make_constant(simplifier, IR_BOOL, op == IR_EQ || op == IR_SLE || op == IR_ULE);
    }
    Range first = known_range(simplifier, a);
    Range second = known_range(simplifier, b);
    Verdict verdict = compare_ranges(op, first, second);
    if (verdict != OPEN) {
        return make_constant(simplifier, IR_BOOL, verdict == ALWAYS);
    }
    IrInstr *choice = compare_choice(simplifier, instr);
    if (choice) {
        return choice;
    }
    bool is_equality = op == IR_EQ || op == IR_NE;
    if (is_equality && is_extended_bool(a) && b->op == a->op && is_extended_bool(b)) {
        IrInstr *differ = make_binary(simplifier, IR_XOR, a->operands[0], b->operands[0]);
        return op == IR_NE ? differ : make_not(simplifier, differ);
    }
    if (is_equality && is_op_by_constant(a, IR_ADD) && ir_is_constant(b)) {
        return make_binary_constant(simplifier, op, a->operands[0], b->bits - a->operands[1]->bits);
    }
    if (is_equality && is_extension(a) && has_value(b, 0)) {
        return make_binary_constant(simplifier, op, a->operands[0], 0);
    }
    return a->type == IR_I64 ? compare_narrower(simplifier, instr, first, second) : NULL;
}

static IrInstr *select_bools(Simplifier *simplifier, IrInstr *condition, IrInstr *a, IrInstr *b)
{
    if (has_value(a, true) || a == condition) {
        return make_binary(simplifier, IR_OR, condition, b);
    }
    if (has_value(b, false) || b == condition) {
        return make_binary(simplifier, IR_AND, condition, a);
    }
    if (has_value(a, false)) {
        return make_binary(simplifier, IR_AND, make_not(simplifier, condition), b);
    }
    if (has_value(b, true)) {
        return make_binary(simplifier, IR_OR, make_not(simplifier, condition), a);
    }
    return NULL;
}

// The bool that `extension` would make this value from, or NULL.
static IrInstr *as_bool(Simplifier *simplifier, IrInstr *value, IrOp extension)
{
    if (has_value(value, 0) || has_value(value, extension == IR_SEXT ? UINT64_MAX : 1)) {
        return make_constant(simplifier, IR_BOOL, value->bits != 0);
    }
    return value->op == extension && is_extended_bool(value) ? value->operands[0] : NULL;
}

static IrInstr *select_extreme(Simplifier *simplifier, const IrInstr *test, IrInstr *a, IrInstr *b)
{
    bool is_signed = test->op == IR_SLT || test->op == IR_SLE;
    if (!is_signed && test->op != IR_ULT && test->op != IR_ULE) {
        return NULL;
    }
    if (test->operands[0] == a && test->operands[1] == b) {
        return make_binary(simplifier, is_signed ? IR_SMIN : IR_UMIN, a, b);
    }
    if (test->operands[0] == b && test->operands[1] == a) {
        return make_binary(simplifier, is_signed ? IR_SMAX : IR_UMAX, a, b);
    }
    return NULL;
}

IrInstr *simplify_select(Simplifier *simplifier, IrInstr *instr)
{
    IrInstr *condition = instr->operands[0];
    IrInstr *a = instr->operands[1];
    IrInstr *b = instr->operands[2];
    if (ir_is_constant(condition) || a == b) {
        return has_value(condition, true) ? a : b;
    }
    if (is_not(condition)) {
        return make_select(simplifier, condition->operands[0], b, a);
    }
    if (a->op == IR_SELECT && a->operands[0] == condition) {
        return make_select(simplifier, condition, a->operands[1], b);
    }
    if (b->op == IR_SELECT && b->operands[0] == condition) {
        return make_select(simplifier, condition, a, b->operands[2]);
    }
    if (instr->type == IR_BOOL) {
        return select_bools(simplifier, condition, a, b);
    }
    if (!ir_type_is_integer(instr->type)) {
        return NULL;
    }
    for (IrOp extension = IR_ZEXT; extension <= IR_SEXT; extension++) {
        IrInstr *a_holds = as_bool(simplifier, a, extension);
        IrInstr *b_holds = as_bool(simplifier, b, extension);
        if (a_holds && b_holds) {
            IrInstr *holds = make_select(simplifier, condition, a_holds, b_holds);
            return make_unary(simplifier, extension, instr->type, holds);
        }
    }
    return select_extreme(simplifier, condition, a, b);
}
