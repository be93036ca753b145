// Runs a group in rounds. In each, an item goes on to its next pause; then the group meets, and
// works out who may pass theirs:
//
// - In a sub-group, those at the pause that comes first in the text. With a pause after each `if`
//   and loop that holds one, that keeps its items together as masks would.
// - At a barrier of the group, everyone, once nobody else can move.
//
// A loop that may wait for another sub-group pauses in each round. Where items do not run in
// lock-step, so do sub-group barriers, unless the whole group is sure to meet at them.
#include "compiler/analysis/observations.h"
#include "compiler/analysis/shape.h"
#include "compiler/analysis/waiting.h"
#include "compiler/passes/groups.h"
#include "compiler/passes/resumable.h"

enum {
    PAUSE_AT_THE_END = 0,
};

static IrInstrList list_sub_group_barriers(Arena *arena, const IrFunction *function)
{
    IrInstrList barriers = {0};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_SUB_GROUP_BARRIER) {
            ARRAY_PUSH(arena, &barriers, instr);
        }
    }
    return barriers;
}

static bool has_pause(const IrInstrList *barriers)
{
    for (size_t i = 0; i < barriers->count; i++) {
        if (barriers->items[i]->pauses) {
            return true;
        }
    }
    return false;
}

// Makes barriers of the group where all its items meet, and pauses elsewhere. In a kernel that
// waits, one sub-group may have to pass its barrier before another can reach it.
static void replace_barriers(const IrInstrList *barriers, const Shape *shapes)
{
    bool waits = has_pause(barriers);
    for (size_t i = 0; i < barriers->count; i++) {
        if (waits || !is_reached_by_all(barriers->items[i], shapes)) {
            barriers->items[i]->pauses = true;
        } else {
            barriers->items[i]->op = IR_BARRIER;
        }
    }
}

static void add_pause(IrFunction *function, IrBlock *block, IrInstr *before)
{
    IrBuilder builder = {.function = function, .block = block, .before = before};
    ir_barrier(&builder, IR_SUB_GROUP_BARRIER, 0)->pauses = true;
}

// Nothing is lost where a pause follows anyway, or only the end of an arm or of the kernel does.
static bool needs_pause_after(const IrInstr *control)
{
    const IrInstr *owner = control->parent->owner;
    return control->next ? !is_pause(control->next) : owner && owner->op == IR_LOOP;
}

static void add_pauses_at_joins(Arena *arena, IrFunction *function)
{
    const bool *pauses = find_pausing_instrs(arena, function);
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->blocks && pauses[instr->id] && needs_pause_after(instr)) {
            add_pause(function, instr->parent, instr->next);
        }
    }
}

static uint32_t fences_of_pauses(const IrFunction *function)
{
    uint32_t fences = IR_FENCE_LOCAL;
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        fences |= is_pause(instr) ? instr->fences & IR_FENCE_GLOBAL : 0;
    }
    return fences;
}

// The meeting

typedef struct Meeting {
    IrBuilder builder;
    IrVariable *places; // for each item: its pause, if that is one of the sub-group
    IrVariable *stamps; // the last round in which some item was at either kind of pause
    IrInstr *round;
    IrInstr *item;
    IrInstr *pause;
    IrInstr *is_at_barrier;
} Meeting;

// What the stamps hold before they are written can only cost one idle round.
static void announce(Meeting *meeting, uint32_t fences)
{
    IrBuilder *builder = &meeting->builder;
    IrInstr *has_ended = ir_binary_int(builder, IR_EQ, meeting->pause, PAUSE_AT_THE_END);
    IrInstr *is_out = ir_binary(builder, IR_OR, has_ended, meeting->is_at_barrier);
    IrInstr *last = ir_int(builder, IR_I32, UINT32_MAX);
    ir_barrier(builder, IR_BARRIER, fences);
    store_local_word(builder, meeting->places, meeting->item,
                     ir_ternary(builder, IR_SELECT, is_out, last, meeting->pause));
    IrBuilder inside = ir_builder_in(builder, ir_if(builder, has_ended), IR_ELSE);
    store_local_word(&inside, meeting->stamps,
                     ir_binary_int(&inside, IR_AND, meeting->pause, PAUSE_OF_GROUP),
                     meeting->round);
    ir_barrier(builder, IR_BARRIER, IR_FENCE_LOCAL);
}

static IrInstr *is_stamped(Meeting *meeting, uint32_t kind)
{
    IrBuilder *builder = &meeting->builder;
    IrInstr *stamp = load_local_word(builder, meeting->stamps, ir_int(builder, IR_I32, kind));
    stamp->is_volatile = true; // which tells a device that the kernel waits
    return ir_binary(builder, IR_EQ, stamp, meeting->round);
}

static IrInstr *is_first_in_sub_group(Meeting *meeting, uint32_t size)
{
    IrBuilder *builder = &meeting->builder;
    IrInstr *first_item = ir_binary_int(builder, IR_AND, meeting->item, -(int64_t)size);
    IrInstr *last_item = ir_binary_int(builder, IR_SUB, build_group_items(builder), 1);
    IrInstr *earliest = ir_int(builder, IR_I32, UINT32_MAX);
    for (uint32_t lane = 0; lane < size; lane++) {
        IrInstr *other = ir_binary_int(builder, IR_ADD, first_item, lane);
        other = ir_binary(builder, IR_UMIN, other, last_item);
        earliest =
            ir_binary(builder, IR_UMIN, earliest, load_local_word(builder, meeting->places, other));
    }
    return ir_binary(builder, IR_EQ, meeting->pause, earliest);
}

static Meeting begin_meeting(IrFunction *function, const Variant *variant, IrInstr *rounds,
                             const Resumption *resumption)
{
    Meeting meeting = {
        .builder = ir_builder_at_end(function, &rounds->blocks[IR_BODY]),
        .places = create_local_words(function, "pauses", group_capacity(&variant->launch)),
        .stamps = create_local_words(function, "stamps", 2),
        .round = ir_phi(function, rounds, ir_constant(function, IR_I32, 1)),
    };
    IrBuilder *builder = &meeting.builder;
    meeting.round->operands[1] = ir_binary_int(builder, IR_ADD, meeting.round, 1);
    meeting.item = build_linear_local_id(builder);
    IrInstr *mode = read_private(builder, resumption->mode, IR_I32);
    meeting.pause =
        ir_ternary(builder, IR_SELECT, ir_binary_int(builder, IR_EQ, mode, MODE_RUNNING),
                   ir_int(builder, IR_I32, PAUSE_AT_THE_END),
                   read_private(builder, resumption->pause, IR_I32));
    write_private(builder, resumption->pause, meeting.pause);
    IrInstr *kind = ir_binary_int(builder, IR_AND, meeting.pause, PAUSE_OF_GROUP);
    meeting.is_at_barrier = ir_binary_int(builder, IR_NE, kind, 0);
    return meeting;
}

static void run_in_rounds(IrFunction *function, const Variant *variant, uint32_t sub_group_size)
{
    uint32_t fences = fences_of_pauses(function);
    Resumption resumption;
    IrInstr *rounds = make_resumable(function, &resumption);
    Meeting meeting = begin_meeting(function, variant, rounds, &resumption);
    announce(&meeting, fences);

    IrBuilder *builder = &meeting.builder;
    IrInstr *is_still = ir_not(builder, is_stamped(&meeting, 0));
    IrInstr *none_waits = ir_not(builder, is_stamped(&meeting, PAUSE_OF_GROUP));
    ir_exit(builder, ir_binary(builder, IR_AND, is_still, none_waits));
    IrInstr *may_go = ir_ternary(builder, IR_SELECT, meeting.is_at_barrier, is_still,
                                 is_first_in_sub_group(&meeting, sub_group_size));
    IrInstr *stopped = ir_int(builder, IR_I32, MODE_STOPPED);
    write_private(builder, resumption.mode,
                  ir_ternary(builder, IR_SELECT, may_go, meeting.pause, stopped));
}

bool pass_mark_waits(IrFunction *function)
{
    Arena *arena = arena_create_scratch(function->arena);
    IrInstrList waiting = find_waiting_loops(arena, function);
    bool progress = false;
    for (size_t i = 0; i < waiting.count; i++) {
        if (!holds_barrier(waiting.items[i])) {
            add_pause(function, &waiting.items[i]->blocks[IR_BODY], NULL);
            progress = true;
        }
    }
    arena_destroy(arena);
    return progress;
}

bool pass_take_turns(IrFunction *function, const Variant *variant, uint32_t sub_group_size)
{
    Arena *arena = arena_create_scratch(function->arena);
    IrInstrList barriers = list_sub_group_barriers(arena, function);
    bool replaces = variant->target.lacks_lock_step && barriers.count > 0;
    if (replaces) {
        replace_barriers(&barriers, analyze_shapes(arena, function, SHAPE_GROUP));
    }
    bool takes_turns = has_pause(&barriers);
    if (takes_turns) {
        add_pauses_at_joins(arena, function);
        run_in_rounds(function, variant, sub_group_size);
    }
    arena_destroy(arena);
    return replaces || takes_turns;
}
