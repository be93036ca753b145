// A loop that tests before it has any effect can be put after a copy of itself that may stop at any
// round: the original then does whatever rounds are left. That copy, the leading loop, is free to
// take several rounds at once, or to serve several work-items for as long as all of them go on.
#include "compiler/analysis/shape.h"
#include "compiler/ir/clone.h"
#include "compiler/passes/passes.h"

enum {
    LARGEST_UNROLLED_SIZE = 800, // instructions
    LARGEST_STEP = 1 << 26,
};

// NULL unless the loop has one exit, before all of its effects.
static IrInstr *only_exit(const IrInstr *loop)
{
    IrInstr *exit = NULL;
    for (IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
        bool is_harmless = ir_has(instr, IR_PURE) || (instr->op == IR_LOAD && !instr->is_volatile);
        if (instr->op == IR_EXIT ? exit != NULL : !exit && !is_harmless) {
            return NULL;
        }
        exit = instr->op == IR_EXIT ? instr : exit;
    }
    return exit;
}

typedef struct Leader {
    IrInstr *loop;
    IrBuilder body;
    IrCloner *cloner;
} Leader;

// The new loop has the carried values, hands them on to the original, and has an empty body.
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

// Makes the leader's carried values go on from the round that was copied last.
static void end_round(Leader *leader, const IrInstr *loop)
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
           !ir_contains(&instr->blocks[IR_BODY], IR_BARRIER);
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
            !only_exit(instr)) {
            continue;
        }
        Leader leader = begin_leader(&cloner, instr);
        leader.loop->may_stop_early = true;
        ir_clone_block(&cloner, &leader.body, &instr->blocks[IR_BODY]);
        end_round(&leader, instr);
        forget_copies(&cloner, instr);
        progress = true;
    }
    arena_destroy(arena);
    return progress;
}

// The test `bound <= counter`, if the counter has a steady step and the bound does not change.
static const IrInstr *counter_test(const IrInstr *loop)
{
    const IrInstr *exit = only_exit(loop);
    const IrInstr *test = exit ? exit->operands[0] : NULL;
    if (!test || (test->op != IR_SLE && test->op != IR_ULE)) {
        return NULL;
    }
    const IrInstr *counter = test->operands[1];
    if (counter->op != IR_PHI || counter->parent->owner != loop ||
        ir_type_bits(counter->type) < 32 || ir_is_inside(test->operands[0], loop)) {
        return NULL;
    }
    const IrInstr *next = counter->operands[1];
    bool is_steady = next->op == IR_ADD && next->operands[0] == counter &&
                     !ir_is_inside(next->operands[1], loop);
    return is_steady ? test : NULL;
}

// Leaves unless the counter will stay below its bound for so many rounds.
static void leave_near_the_end(Leader *leader, const IrInstr *test, unsigned rounds)
{
    IrBuilder *body = &leader->body;
    IrInstr *bound = test->operands[0];
    IrInstr *counter = ir_cloned(leader->cloner, test->operands[1]);
    IrInstr *step = test->operands[1]->operands[1]->operands[1];
    IrInstr *left = ir_binary(body, IR_SUB, bound, counter);
    IrInstr *leaves = ir_binary(body, IR_ULE, left, ir_binary_int(body, IR_MUL, step, rounds - 1));
    leaves = ir_binary(body, IR_OR, leaves, ir_binary(body, test->op, bound, counter));
    IrInstr *is_wild = ir_binary(body, IR_ULT, ir_int(body, step->type, LARGEST_STEP), step);
    ir_exit(body, ir_binary(body, IR_OR, leaves, is_wild));
}

static bool unroll(IrCloner *cloner, IrInstr *loop, unsigned rounds)
{
    const IrInstr *test = is_innermost_loop(loop) ? counter_test(loop) : NULL;
    if (!test || ir_count_instrs(&loop->blocks[IR_BODY]) * rounds > LARGEST_UNROLLED_SIZE) {
        return false;
    }
    Leader leader = begin_leader(cloner, loop);
    leave_near_the_end(&leader, test, rounds);
    for (unsigned round = 0; round < rounds; round++) {
        for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
            if (instr->op != IR_EXIT) {
                ir_clone_instr(cloner, &leader.body, instr);
            }
        }
        end_round(&leader, loop);
    }
    forget_copies(cloner, loop);
    return true;
}

bool pass_unroll_partly(IrFunction *function, unsigned rounds)
{
    ir_renumber(function);
    return pass_unroll_chosen_loops(function, rounds, NULL);
}

bool pass_unroll_chosen_loops(IrFunction *function, unsigned rounds, const bool *is_chosen)
{
    Arena *arena = arena_create_scratch(function->arena);
    IrCloner cloner = ir_cloner(arena, function, function);
    bool progress = false;
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (!is_chosen || is_chosen[instr->id]) {
            progress |= unroll(&cloner, instr, rounds);
        }
    }
    arena_destroy(arena);
    return progress;
}
