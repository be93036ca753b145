// Writes the group-level control flow, and for each region its loops over the items.
//
// A region has up to two versions. The fast one runs whole tiles of several vectors, on guesses.
// The general one runs a single vector, or a sub-group, under a mask. It takes whatever the fast
// one leaves: the edges of the group, and the tiles in which a guess fails.
#include "compiler/simd/emit_llvm.h"

#include "compiler/simd/row_loops.h"
#include "compiler/simd/sub_groups.h"
#include "compiler/simd/tile.h"
#include "compiler/simd/tiling.h"

// The vector code is already in shape, so LLVM need only tidy it and generate instructions.
#define TIDYING_PASSES "mem2reg,early-cse,simplifycfg,loop-mssa(licm),early-cse"
#define VECTOR_PASSES "function(" TIDYING_PASSES ",adce)"
// Code for one item at a time may still have vectors in it, along its loops or in its data.
#define SCALAR_PASSES                                                                              \
    "function(" TIDYING_PASSES                                                                     \
    ",loop(loop-rotate,indvars),loop-vectorize,slp-vectorizer,simplifycfg,adce)"

typedef struct Emitter {
    Frame frame;
    TileWriter tile;
    const Tiling *tilings; // by region
} Emitter;

// Loops over items

static bool divides_extent(const Emitter *emitter, unsigned dimension, unsigned divisor)
{
    uint32_t size = emitter->frame.plan->launch->local_size[dimension];
    return divisor == 1 || (size != 0 && size % divisor == 0);
}

static void analyze(TileWriter *tile, const Region *region, Tile shape, Guessing guessing)
{
    tile->tile = shape;
    tile->mask = (Mask){0};
    analyze_lanes(tile->likely, region, shape, GUESS_EVERYTHING, NULL);
    analyze_lanes(tile->lanes, region, shape, guessing, tile->likely);
}

static void mask_beyond_extent(TileWriter *tile)
{
    Writer *writer = tile->writer;
    unsigned axis = tile->tile.axis;
    unsigned lanes = tile->tile.lanes;
    Value left = ll_binary(writer, "sub", tile->frame->extent[axis], tile->position[axis]);
    left = ll_intrinsic(writer, "umin", 2,
                        (Value[]){left, ll_like(writer, left, tile_width(tile->tile))});
    Value limit = ll_splat(writer, ll_resize(writer, left, IR_I32, false), lanes);
    tile->mask.parts = ARENA_ARRAY(writer->arena, Value, tile->tile.columns);
    for (unsigned column = 0; column < tile->tile.columns; column++) {
        Value places = ll_series(writer, IR_I32, lanes, (uint64_t)column * lanes, 1);
        Value is_inside = ll_compare(writer, "icmp slt", places, limit);
        tile->mask.parts[column] = ll_cast(writer, "sext", is_inside, IR_I32);
    }
}

static Counter count_within_tile(const Emitter *emitter, unsigned dimension, unsigned size,
                                 unsigned step)
{
    Writer *writer = emitter->frame.writer;
    Value first = emitter->tile.position[dimension];
    Value ends[] = {ll_binary_int(writer, "add", first, size), emitter->frame.extent[dimension]};
    Counter counter = ll_begin_counter(writer, first, ll_intrinsic(writer, "umin", 2, ends), step);
    counter.runs_once = size == step;
    return counter;
}

static void emit_general_version(Emitter *emitter, const Region *region, Tile whole,
                                 const Ballot *ballot)
{
    TileWriter *tile = &emitter->tile;
    unsigned axis = whole.axis;
    Tile general = {axis, whole.lanes, region->has_meeting ? whole.columns : 1, 1};
    Counter rows = count_within_tile(emitter, 1 - axis, whole.rows, 1);
    Counter columns = count_within_tile(emitter, axis, tile_width(whole), tile_width(general));
    tile->position[1 - axis] = rows.index;
    tile->position[axis] = columns.index;
    analyze(tile, region, general, GUESS_NOTHING);
    if (!divides_extent(emitter, axis, tile_width(general))) {
        mask_beyond_extent(tile);
    }
    emit_tile(tile, ballot);
    ll_end_counter(tile->writer, &columns);
    ll_end_counter(tile->writer, &rows);
}

// Returns whether the fast version needs this test.
static bool expect_whole_tile(Emitter *emitter, unsigned dimension, unsigned size)
{
    if (divides_extent(emitter, dimension, size)) {
        return false;
    }
    Writer *writer = emitter->frame.writer;
    Value end = ll_binary_int(writer, "add", emitter->tile.position[dimension], size);
    ll_expect(writer, ll_compare(writer, "icmp ule", end, emitter->frame.extent[dimension]),
              emitter->tile.on_wrong_guess);
    return true;
}

static void emit_versions(Emitter *emitter, const Region *region, const Ballot *ballot, Label done)
{
    TileWriter *tile = &emitter->tile;
    const Tiling *tiling = &emitter->tilings[region->number];
    Tile whole = tiling->tile;
    if (tiling->has_fast_version) {
        tile->on_wrong_guess = ll_label(tile->writer);
        analyze(tile, region, whole, GUESS_SAFELY);
        bool may_fail = tile->lanes->guess_count > 0 || (region->conditions && whole.lanes > 1);
        may_fail |= expect_whole_tile(emitter, whole.axis, tile_width(whole));
        may_fail |= expect_whole_tile(emitter, 1 - whole.axis, whole.rows);
        emit_tile(tile, ballot);
        if (!may_fail) {
            return;
        }
        ll_jump(tile->writer, done, tile->on_wrong_guess);
    }
    emit_general_version(emitter, region, whole, ballot);
}

// Any end will do that is not too early. A negative bound reads as a large one.
static Value end_of_work(const Frame *frame, const Region *region, unsigned dimension)
{
    Writer *writer = frame->writer;
    Value extent = frame->extent[dimension];
    if (dimension >= AXIS_COUNT || !region->limits[dimension].bound) {
        return extent;
    }
    const Limit *limit = &region->limits[dimension];
    Value bound = frame_shared(frame, limit->bound);
    Value last = ll_resize(writer, ll_binary_int(writer, "sub", extent, 1), bound.type, false);
    bound = ll_binary_int(writer, "sub", bound, !limit->is_inclusive);
    last = ll_intrinsic(writer, "umin", 2, (Value[]){bound, last});
    return ll_binary_int(writer, "add", ll_resize(writer, last, extent.type, false), 1);
}

static void emit_item_loops(Emitter *emitter, const Region *region, const Ballot *ballot)
{
    Frame *frame = &emitter->frame;
    const Tiling *tiling = &emitter->tilings[region->number];
    Tile whole = tiling->tile;
    unsigned inner = tiling->runs_down_columns ? 1 - whole.axis : whole.axis;
    unsigned order[3] = {2, 1 - inner, inner};
    unsigned steps[3] = {1, 1, 1};
    steps[whole.axis] = tile_width(whole);
    steps[1 - whole.axis] = whole.rows;
    frame->tile_limit = MAX(frame->tile_limit, (uint64_t)steps[0] * steps[1]);

    Counter counters[3];
    for (unsigned i = 0; i < 3; i++) {
        unsigned dimension = order[i];
        counters[i] = ll_begin_counter(frame->writer, frame_count(frame, 0),
                                       end_of_work(frame, region, dimension), steps[dimension]);
        counters[i].runs_once = frame->plan->launch->local_size[dimension] == steps[dimension] &&
                                !(dimension == 0 && frame->plan->joins_groups);
        emitter->tile.position[dimension] = counters[i].index;
    }
    emit_versions(emitter, region, ballot, counters[2].next);
    for (unsigned i = 3; i-- > 0;) {
        ll_end_counter(frame->writer, &counters[i]);
    }
}

// Group-level control flow

static void create_slot(Frame *frame, const IrInstr *value)
{
    if (!frame->slots[value->id].name) {
        frame->slots[value->id] = ll_slot(frame->writer, value->type, 1);
    }
}

static void read_slot(Frame *frame, const IrInstr *value)
{
    create_slot(frame, value);
    frame->shared[value->id] = ll_get(frame->writer, frame->slots[value->id]);
}

static void read_uniform_phis(Frame *frame, const IrBlock *phis)
{
    for (const IrInstr *phi = phis->first; phi; phi = phi->next) {
        if (frame->plan->values[phi->id].is_uniform) {
            read_slot(frame, phi);
        }
    }
}

static Ballot emit_region(Emitter *emitter, const Region *region)
{
    Frame *frame = &emitter->frame;
    Writer *writer = frame->writer;
    for (size_t i = 0; i < region->shared.count; i++) {
        frame_emit_shared(frame, region->shared.items[i]);
    }
    for (size_t i = 0; i < region->exports.count; i++) {
        create_slot(frame, region->exports.items[i]);
    }
    Ballot ballot = {0};
    if (region->vote) {
        ballot.any_true = ll_slot_with(writer, ll_constant(writer, IR_BOOL, 1, false));
        ballot.any_false = ll_slot_with(writer, ll_constant(writer, IR_BOOL, 1, false));
    }
    if (region->has_work) {
        emit_item_loops(emitter, region, &ballot);
    }
    for (size_t i = 0; i < region->exports.count; i++) {
        read_slot(frame, region->exports.items[i]);
    }
    for (size_t i = 0; i < region->shared_moves.count; i++) {
        const Move *move = &region->shared_moves.items[i];
        create_slot(frame, move->to);
        ll_set(writer, frame->slots[move->to->id], frame_shared(frame, move->from));
    }
    return ballot;
}

static Ballot uniform_ballot(const Frame *frame, const IrInstr *condition)
{
    Value value = frame_shared(frame, condition);
    return (Ballot){value, ll_not(frame->writer, value)};
}

static void emit_steps(Emitter *emitter, const StepList *steps, Label loop_end);

static void emit_group_if(Emitter *emitter, const GroupStep *step, Ballot outcome)
{
    Writer *writer = emitter->frame.writer;
    Label otherwise = ll_label(writer);
    Label end = ll_label(writer);
    ll_jump_unless(writer, outcome.any_true, otherwise);
    emit_steps(emitter, &step->arms[IR_THEN], end);
    if (step->region->vote) {
        ll_begin(writer, otherwise);
        ll_jump_unless(writer, outcome.any_false, end);
    } else {
        ll_jump(writer, end, otherwise);
    }
    emit_steps(emitter, &step->arms[IR_ELSE], end);
    ll_begin(writer, end);
    read_uniform_phis(&emitter->frame, &step->control->blocks[IR_RESULTS]);
}

static void emit_group_loop(Emitter *emitter, const GroupStep *step)
{
    Writer *writer = emitter->frame.writer;
    Label head = ll_label(writer);
    Label end = ll_label(writer);
    ll_begin(writer, head);
    read_uniform_phis(&emitter->frame, &step->control->blocks[IR_PHIS]);
    emit_steps(emitter, &step->arms[IR_BODY], end);
    ll_jump(writer, head, end);
    read_uniform_phis(&emitter->frame, &step->control->blocks[IR_RESULTS]);
}

static void emit_group_exit(Emitter *emitter, const GroupStep *step, Ballot outcome, Label loop_end)
{
    Label stay = ll_label(emitter->frame.writer);
    ll_jump_if(emitter->frame.writer, outcome.any_false, stay);
    emit_steps(emitter, &step->arms[0], loop_end);
    ll_jump(emitter->frame.writer, loop_end, stay);
}

static void emit_steps(Emitter *emitter, const StepList *steps, Label loop_end)
{
    Writer *writer = emitter->frame.writer;
    for (size_t i = 0; i < steps->count; i++) {
        const GroupStep *step = steps->items[i];
        Ballot slots = emit_region(emitter, step->region);
        if (!step->control) {
            continue;
        }
        if (step->control->op == IR_LOOP) {
            emit_group_loop(emitter, step);
            continue;
        }
        Ballot outcome;
        if (step->region->vote) {
            outcome.any_true = ll_get(writer, slots.any_true);
            outcome.any_false = ll_get(writer, slots.any_false);
        } else {
            outcome = uniform_ballot(&emitter->frame, step->control->operands[0]);
        }
        if (step->control->op == IR_IF) {
            emit_group_if(emitter, step, outcome);
        } else {
            emit_group_exit(emitter, step, outcome, loop_end);
        }
    }
}

// The whole kernel

static void prepare(Emitter *emitter, const IrKernel *kernel, const Variant *variant,
                    const LlvmTarget *target)
{
    Writer *writer = emitter->frame.writer;
    Arena *arena = writer->arena;
    IrFunction *function = prepare_kernel(arena, kernel, variant);
    refuse_deep_nesting(function);
    variant = align_sub_groups(arena, function, variant);
    unroll_row_loops(arena, function, variant);
    const Plan *plan = plan_kernel(arena, function, &variant->launch, target);
    emitter->frame.plan = plan;
    emitter->tile = (TileWriter){
        .frame = &emitter->frame,
        .writer = writer,
        .plan = plan,
        .lanes = lanes_create(plan),
        .likely = lanes_create(plan),
        .held = ARENA_ARRAY(arena, Held, function->id_count),
    };
    emitter->tilings = choose_tilings(plan, emitter->tile.lanes, emitter->tile.likely);
}

// Counts the regions that run one item at a time, or those that run vectors.
static size_t count_regions(const Emitter *emitter, bool is_scalar)
{
    size_t count = 0;
    for (size_t i = 0; i < emitter->frame.plan->regions.count; i++) {
        unsigned lanes = emitter->tilings[i].tile.lanes;
        count += is_scalar ? lanes == 1 : lanes > 1;
    }
    return count;
}

LlvmProgram emit_llvm(Arena *arena, const IrKernel *kernel, const Variant *variant,
                      const LlvmTarget *target)
{
    Writer writer = writer_create(arena, kernel->entry->pointer_int);
    Emitter emitter = {.frame = {.writer = &writer}};
    prepare(&emitter, kernel, variant, target);
    // Narrow offsets pay only in vectors. Scalar code would have to widen each one again.
    Variant wide = *variant;
    wide.launch.narrow_offsets = false;
    if (variant->launch.narrow_offsets && count_regions(&emitter, false) == 0) {
        prepare(&emitter, kernel, &wide, target);
    }
    log_tilings(emitter.frame.plan, emitter.tilings);

    LlvmProgram program = {.text = {.arena = arena}};
    Counter groups = {0};
    frame_begin(&emitter.frame, &groups);
    emit_steps(&emitter, &emitter.frame.plan->steps, 0);
    frame_end(&emitter.frame, &groups, &program);
    program.passes = count_regions(&emitter, true) ? SCALAR_PASSES : VECTOR_PASSES;
    return program;
}
