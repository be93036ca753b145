// Enters and leaves blocks, and builds ladders of tests that stay shallow however long they are.
#include "compiler/front/opencl_c/lower/lowering.h"

enum {
    LADDER_RUNGS = 16,   // nested in one piece of a ladder
    CROWDED_DEPTH = 128, // from here on, a piece has a single rung
};

IrBuilder lower_enter(Lowering *lowering, IrInstr *control, int block_index)
{
    IrBuilder outside = lowering->builder;
    lowering->builder = ir_builder_in(&outside, control, block_index);
    if (++lowering->depth >= IR_DEEPEST_NESTING) {
        report_error(lowering->sources, lowering->location, "this is nested too deeply");
        arena_fail(lowering->scratch, "the source is nested too deeply");
    }
    return outside;
}

void lower_leave(Lowering *lowering, IrBuilder outside)
{
    outside.location = lowering->builder.location;
    lowering->builder = outside;
    lowering->depth--;
}

static unsigned rung_limit(unsigned depth)
{
    return depth < CROWDED_DEPTH ? LADDER_RUNGS : 1;
}

static void set_flag(Lowering *lowering, const Ladder *ladder, bool is_undecided)
{
    lower_store(lowering, ladder->flag, type_basic(TYPE_BOOL),
                value_of(lowering, ir_bool(&lowering->builder, is_undecided)));
}

Ladder ladder_begin(Lowering *lowering, size_t test_count)
{
    Ladder ladder = {.outside = lowering->builder, .outside_depth = lowering->depth};
    ladder.has_flag = test_count > rung_limit(lowering->depth);
    if (ladder.has_flag) {
        ladder.flag = lower_temporary(lowering, type_basic(TYPE_BOOL));
    }
    return ladder;
}

void ladder_branch(Lowering *lowering, Ladder *ladder, IrInstr *condition)
{
    ladder->rung = ir_if(&lowering->builder, condition);
    lower_enter(lowering, ladder->rung, IR_THEN);
}

void ladder_end(Lowering *lowering, Ladder *ladder)
{
    lower_leave(lowering, ladder->outside);
    lowering->depth = ladder->outside_depth;
}

void ladder_otherwise(Lowering *lowering, Ladder *ladder)
{
    // A branch clears the flag at its end, because a goto may enter it anywhere.
    if (ladder->has_flag) {
        set_flag(lowering, ladder, false);
    }
    lowering->builder = ir_builder_in(&lowering->builder, ladder->rung, IR_ELSE);
    if (ladder->has_flag &&
        lowering->depth - ladder->outside_depth >= rung_limit(ladder->outside_depth)) {
        set_flag(lowering, ladder, true);
        ladder_end(lowering, ladder);
        IrInstr *is_undecided = lower_load(lowering, ladder->flag, type_basic(TYPE_BOOL)).parts[0];
        lower_enter(lowering, ir_if(&lowering->builder, is_undecided), IR_THEN);
    }
}
