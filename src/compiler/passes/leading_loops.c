// A loop that tests before it has any effect can be put after a copy of itself that may stop at any
// iteration: the original then does whatever is left. That copy, the leading loop, is free to take
// several iterations at once, or to serve several work-items for as long as all of them go on.
#include "compiler/analysis/loops.h"
#include "compiler/analysis/observations.h"
#include "compiler/analysis/shape.h"
#include "compiler/ir/clone.h"
#include "compiler/passes/passes.h"

enum {
    LARGEST_UNROLLED_SIZE = 800, // instructions
    LARGEST_STEP = 1 << 26,
};

typedef struct Leader {
    IrInstr *loop;
    IrBuilder body;
    IrCloner *cloner;
} Leader;

// The new loop has the phis, hands them on to the original, and has an empty body.
static Leader begin_leader(IrCloner *cloner, IrInstr *loop)
{
    IrFunction *function = cloner->target;
    IrBuilder builder = ir_builder_before(function, loop);
    IrInstr *leader = ir_loop(&builder);
    for (IrInstr *value = loop->blocks[IR_PHIS].first; value; value = value->next) {
        IrInstr *copy = ir_phi(function, leader, value->operands[0]);
        cloner->values[value->id] = copy;
        value->operands[0] = ir_result(function, leader, copy->type, 1, &copy);
    }
    return (Leader){leader, ir_builder_in(&builder, leader, IR_BODY), cloner};
}

// Makes the leader's phis go on from the iteration that was copied last.
static void end_iteration(Leader *leader, const IrInstr *loop)
{
    const IrInstr *first = loop->blocks[IR_PHIS].first;
    IrInstr *copy = leader->loop->blocks[IR_PHIS].first;
    for (const IrInstr *value = first; value; value = value->next, copy = copy->next) {
        copy->operands[1] = ir_cloned(leader->cloner, value->operands[1]);
    }
    copy = leader->loop->blocks[IR_PHIS].first;
    for (const IrInstr *value = first; value; value = value->next, copy = copy->next) {
        leader->cloner->values[value->id] = copy->operands[1];
    }
}

static void forget_copies(IrCloner *cloner, const IrInstr *loop)
{
    const IrInstr *end = ir_walk_past(loop);
    for (const IrInstr *instr = loop; instr != end; instr = ir_walk(instr)) {
        cloner->values[instr->id] = NULL;
    }
}

static bool is_innermost_loop(const IrInstr *instr)
{
    return instr->op == IR_LOOP && !ir_contains(&instr->blocks[IR_BODY], IR_LOOP) &&
           !holds_barrier(instr);
}

bool pass_join_loops(IrFunction *function, unsigned dimensions)
{
    ir_renumber(function);
    Arena *arena = arena_create_scratch(function->arena);
    const Shape *shapes = analyze_shapes(arena, function, dimensions);
    IrCloner cloner = ir_cloner(arena, function, function);
    bool progress = false;
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (!is_innermost_loop(instr) || shapes[instr->id].kind == SHAPE_UNIFORM ||
            !analyze_loop(arena, instr).tests_first) {
            continue;
        }
        Leader leader = begin_leader(&cloner, instr);
        leader.loop->may_stop_early = true;
        ir_clone_block(&cloner, &leader.body, &instr->blocks[IR_BODY]);
        end_iteration(&leader, instr);
        forget_copies(&cloner, instr);
        progress = true;
    }
    arena_destroy(arena);
    return progress;
}

// The loop's only test, if that waits for a counter with a steady step to pass a steady limit.
static const Terminator *find_counter_test(Arena *arena, const IrInstr *loop)
{
    LoopInfo info = analyze_loop(arena, loop);
    if (!info.tests_first || info.has_other_tests || info.terminators.count != 1) {
        return NULL;
    }
    const Terminator *test = &info.terminators.items[0];
    const Induction *counter = &test->induction;
    bool counts_up = counter->op == IR_ADD && counter->is_steady && test->direction > 0;
    bool is_plain =
        !test->tests_next && !test->is_converted && ir_type_bits(counter->phi->type) >= 32;
    return counts_up && is_plain && !ir_is_inside(test->limit, loop) ? test : NULL;
}

// Leaves unless the counter will stay below its limit for so many iterations.
static void leave_near_the_end(Leader *leader, const Terminator *test, unsigned count)
{
    IrBuilder *body = &leader->body;
    IrInstr *counter = leader->cloner->values[test->induction.phi->id];
    IrInstr *step = test->induction.step;
    IrInstr *left = ir_binary(body, IR_SUB, test->limit, counter);
    IrInstr *leaves = ir_binary(body, IR_ULE, left, ir_binary_int(body, IR_MUL, step, count - 1));
    IrInstr *is_past = ir_binary(body, test->is_unsigned ? IR_ULE : IR_SLE, test->limit, counter);
    leaves = ir_binary(body, IR_OR, leaves, is_past);
    IrInstr *is_wild = ir_binary(body, IR_ULT, ir_int(body, step->type, LARGEST_STEP), step);
    ir_exit(body, ir_binary(body, IR_OR, leaves, is_wild));
}

static bool unroll(Arena *arena, IrCloner *cloner, IrInstr *loop, unsigned count)
{
    const Terminator *test = is_innermost_loop(loop) ? find_counter_test(arena, loop) : NULL;
    if (!test || ir_count_instrs(&loop->blocks[IR_BODY]) * count > LARGEST_UNROLLED_SIZE) {
        return false;
    }
    Leader leader = begin_leader(cloner, loop);
    leave_near_the_end(&leader, test, count);
    for (unsigned i = 0; i < count; i++) {
        for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
            if (instr->op != IR_EXIT) {
                ir_clone_instr(cloner, &leader.body, instr);
            }
        }
        end_iteration(&leader, loop);
    }
    forget_copies(cloner, loop);
    return true;
}

bool pass_unroll_partly(IrFunction *function, unsigned count)
{
    ir_renumber(function);
    return pass_unroll_chosen_loops(function, count, NULL);
}

bool pass_unroll_chosen_loops(IrFunction *function, unsigned count, const bool *is_chosen)
{
    Arena *arena = arena_create_scratch(function->arena);
    IrCloner cloner = ir_cloner(arena, function, function);
    bool progress = false;
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (!is_chosen || is_chosen[instr->id]) {
            progress |= unroll(arena, &cloner, instr, count);
        }
    }
    arena_destroy(arena);
    return progress;
}
