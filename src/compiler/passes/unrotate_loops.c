// An optimiser that wrote a SPIR-V module has rotated its loops:
//
//     if (first < n) { i = first; do { ...; i++ } while (i < n) }
//
// This puts the test back at the top, where the analyses of ranges and trip counts, partial
// unrolling and the joining of items all look for it. The guard then has nothing left to do.
#include <string.h>

#include "compiler/analysis/loops.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/evaluate.h"
#include "compiler/passes/passes.h"

typedef struct Test {
    IrOp op;
    IrInstr *operands[2];
} Test;

static Test test_of(const IrInstr *comparison)
{
    return (Test){comparison->op, {comparison->operands[0], comparison->operands[1]}};
}

static Test negate(Test test)
{
    static const IrOp opposites[IR_OP_COUNT] = {
        [IR_EQ] = IR_NE,   [IR_NE] = IR_EQ,   [IR_SLT] = IR_SLE,
        [IR_SLE] = IR_SLT, [IR_ULT] = IR_ULE, [IR_ULE] = IR_ULT,
    };
    return (Test){opposites[test.op], {test.operands[1], test.operands[0]}};
}

static bool is_zero(const IrInstr *value)
{
    return ir_is_constant(value) && value->bits == 0;
}

// One spelling for `n < 1` and `n <= 0`, and for `n <= 0u` and `n == 0`.
static Test normalize(IrFunction *function, Test test)
{
    IrType type = test.operands[0]->type;
    uint64_t lowest = test.op == IR_SLT ? ir_type_mask(type) / 2 + 1 : 0;
    uint64_t highest = (lowest - 1) & ir_type_mask(type);
    for (int side = 0; side < 2 && (test.op == IR_SLT || test.op == IR_ULT); side++) {
        const IrInstr *bound = test.operands[side];
        if (ir_is_constant(bound) && bound->bits != (side ? lowest : highest)) {
            test.operands[side] =
                ir_constant(function, type, side ? bound->bits - 1 : bound->bits + 1);
            test.op = test.op == IR_SLT ? IR_SLE : IR_ULE;
        }
    }
    if (test.op == IR_ULE && is_zero(test.operands[1])) {
        test.op = IR_EQ;
    }
    return test;
}

static bool tests_agree(IrFunction *function, Test a, Test b)
{
    a = normalize(function, a);
    b = normalize(function, b);
    bool is_swapped = (ir_ops[a.op].properties & IR_COMMUTES) && a.operands[0] != b.operands[0];
    return a.op == b.op && a.operands[is_swapped] == b.operands[0] &&
           a.operands[!is_swapped] == b.operands[1];
}

// The phi whose next value this is, or NULL. `first` may be NULL, for any first value.
static IrInstr *find_phi(const IrInstr *loop, const IrInstr *first, const IrInstr *next)
{
    IrInstr *phi = loop->blocks[IR_PHIS].first;
    while (phi && (phi->operands[1] != next || (first && phi->operands[0] != first))) {
        phi = phi->next;
    }
    return phi;
}

static IrInstr *carry(IrFunction *function, IrInstr *loop, IrInstr *first, IrInstr *next)
{
    IrInstr *phi = find_phi(loop, first, next);
    if (!phi) {
        phi = ir_phi(function, loop, first ? first : ir_constant(function, next->type, 0));
        phi->operands[1] = next;
    }
    return phi;
}

// The exits of such a loop could change places for ever.
static bool has_only_tests(const IrInstr *loop)
{
    const IrInstr *instr = loop->blocks[IR_BODY].first;
    while (instr && (instr->op == IR_EXIT || instr->type == IR_BOOL)) {
        instr = instr->next;
    }
    return !instr;
}

// The comparison of the exit that ends the loop's body, or NULL.
static const IrInstr *bottom_test(const IrInstr *loop)
{
    const IrInstr *exit = loop->blocks[IR_BODY].last;
    if (!exit || exit->op != IR_EXIT || has_only_tests(loop) ||
        !ir_is_inside(exit->operands[0], loop)) {
        return NULL;
    }
    return ir_ops[exit->operands[0]->op].rule == IR_RULE_INTEGER_TEST ? exit->operands[0] : NULL;
}

// Optimisers write `4 <= i + 1` as `3 <= i`. That can be undone if i counts up to its limit from
// below, so that nothing overflows.
static Test test_next_value(IrFunction *function, const IrInstr *loop, Test test)
{
    bool is_equality = test.op == IR_EQ;
    const IrInstr *limit = test.operands[is_equality];
    Induction counter = induction_of(test.operands[!is_equality]);
    if ((!is_equality && test.op != IR_SLE && test.op != IR_ULE) || !ir_is_constant(limit) ||
        !counter.phi || counter.phi->parent->owner != loop || counter.op != IR_ADD ||
        !ir_is_constant(counter.start) || !ir_is_constant(counter.step)) {
        return test;
    }
    uint64_t room = ir_type_mask(limit->type) / 8;
    if (counter.start->bits > limit->bits || limit->bits > room || counter.step->bits > room) {
        return test;
    }
    test.operands[is_equality] =
        ir_constant(function, limit->type, limit->bits + counter.step->bits);
    test.operands[!is_equality] = counter.phi->operands[1];
    return test;
}

// The same test in terms of the phis, and as it comes out before the first iteration.
static bool move_to_top(const IrInstr *loop, Test *at_top, Test *at_start)
{
    *at_start = *at_top;
    for (int side = 0; side < 2; side++) {
        IrInstr *phi = find_phi(loop, NULL, at_top->operands[side]);
        if (!ir_is_inside(at_top->operands[side], loop)) {
            continue;
        }
        if (!phi) {
            return false;
        }
        at_top->operands[side] = phi;
        at_start->operands[side] = phi->operands[0];
    }
    return true;
}

static bool is_always_false(Test test)
{
    const uint64_t operands[] = {test.operands[0]->bits, test.operands[1]->bits};
    uint64_t holds = true;
    return ir_is_constant(test.operands[0]) && ir_is_constant(test.operands[1]) &&
           ir_evaluate(test.op, IR_BOOL, test.operands[0]->type, operands, &holds) && !holds;
}

static int arm_of(const IrInstr *loop)
{
    return (int)(loop->parent - loop->parent->owner->blocks);
}

// Whether an `if` skips the loop exactly when this test holds.
static bool is_guarded_by(IrFunction *function, const IrInstr *loop, Test skips)
{
    const IrInstr *guard = loop->parent->owner;
    if (!guard || guard->op != IR_IF ||
        ir_ops[guard->operands[0]->op].rule != IR_RULE_INTEGER_TEST) {
        return false;
    }
    Test condition = test_of(guard->operands[0]);
    return tests_agree(function, arm_of(loop) == IR_THEN ? negate(condition) : condition, skips);
}

static bool only_pure_before(const IrInstr *instr)
{
    do {
        instr = instr->previous;
    } while (instr && ir_has(instr, IR_PURE));
    return !instr;
}

static void put_test_first(IrFunction *function, IrInstr *loop, Test test)
{
    IrBlock *body = &loop->blocks[IR_BODY];
    IrBuilder top = ir_builder_before(function, body->first);
    top.location = body->last->location;
    ir_exit(&top, ir_binary(&top, test.op, test.operands[0], test.operands[1]));
    ir_remove(body->last);
    for (IrInstr *result = loop->blocks[IR_RESULTS].first; result; result = result->next) {
        IrInstr **ways = result->operands;
        IrInstr *last = ways[result->operand_count - 1];
        memmove(ways + 1, ways, (result->operand_count - 1) * sizeof *ways);
        ways[0] = ir_is_inside(last, loop) ? carry(function, loop, NULL, last) : last;
    }
}

// The loop tests first, and so does nothing where the guard would skip it. A value that the guard
// gives for that case becomes a phi's first.
static void leave_guard(IrFunction *function, IrInstr *loop)
{
    IrInstr *guard = loop->parent->owner;
    IrBlock *arm = loop->parent;
    int way = arm_of(loop);
    for (IrInstr *result = guard->blocks[IR_RESULTS].first; result; result = result->next) {
        const IrInstr *of_loop = result->operands[way];
        IrInstr *if_skipped = result->operands[!way];
        if (of_loop->parent == &loop->blocks[IR_RESULTS] && of_loop->operand_count == 1 &&
            !ir_is_inside(if_skipped, guard) && ir_is_inside(of_loop->operands[0], loop)) {
            IrInstr *phi = carry(function, loop, if_skipped, of_loop->operands[0]->operands[1]);
            result->operands[IR_THEN] = ir_result(function, loop, phi->type, 1, &phi);
            result->operands[IR_ELSE] = result->operands[IR_THEN];
        }
    }
    while (loop->parent == arm) {
        ir_move(guard->parent, guard, arm->first);
    }
}

static bool unrotate(IrFunction *function, IrInstr *loop)
{
    const IrInstr *comparison = bottom_test(loop);
    if (!comparison) {
        return false;
    }
    Test at_top = test_next_value(function, loop, test_of(comparison));
    Test at_start;
    if (!move_to_top(loop, &at_top, &at_start)) {
        return false;
    }
    bool is_guarded = is_guarded_by(function, loop, at_start);
    if (!is_guarded && !is_always_false(at_start)) {
        return false;
    }
    put_test_first(function, loop, at_top);
    if (is_guarded && only_pure_before(loop)) {
        leave_guard(function, loop);
    }
    return true;
}

bool pass_unrotate_loops(IrFunction *function)
{
    bool progress = false;
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        progress |= instr->op == IR_LOOP && unrotate(function, instr);
    }
    return progress;
}
