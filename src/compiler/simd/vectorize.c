// Builds the group-level control flow, and for each region its loops over the items.
//
// A region has up to two versions. The fast one runs whole tiles of several vectors, on
// speculations. The general one runs a single vector, or a sub-group, under a mask. It takes
// whatever the fast one leaves: the edges of the group, and the tiles in which a speculation fails.
#include "compiler/simd/vectorize.h"

#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"
#include "compiler/passes/passes.h"
#include "compiler/simd/row_loops.h"
#include "compiler/simd/stepping.h"
#include "compiler/simd/sub_groups.h"
#include "compiler/simd/tile.h"
#include "compiler/simd/tiling.h"

enum {
    INSTRUCTION_LIMIT = 500000,
    LARGEST_PREPARED_TWICE = 4000, // in instructions
};

typedef struct Emitter {
    Frame frame;
    TileBuilder tile;
    const Tiling *tilings;  // by region
    const IrModule *module; // may be NULL
} Emitter;

// Loops over items

static bool divides_extent(const Emitter *emitter, unsigned dimension, unsigned divisor)
{
    uint32_t size = emitter->frame.plan->launch->local_size[dimension];
    return divisor == 1 || (size != 0 && size % divisor == 0);
}

static void analyze(TileBuilder *tile, const Region *region, Tile shape, Speculation speculation)
{
    tile->tile = shape;
    tile->mask = (Mask){0};
    analyze_lanes(tile->likely, region, shape, SPECULATE_EVERYTHING, NULL);
    analyze_lanes(tile->lanes, region, shape, speculation, tile->likely);
}

static void mask_beyond_extent(TileBuilder *tile)
{
    VirBuilder *builder = tile->builder;
    unsigned axis = tile->tile.axis;
    unsigned lanes = tile->tile.lanes;
    VirInstr *left = vir_binary(builder, IR_SUB, tile->frame->extent[axis], tile->position[axis]);
    left = vir_binary(builder, IR_UMIN, left, vir_like(builder, left, tile_width(tile->tile)));
    VirInstr *limit = vir_splat(builder, vir_resize(builder, left, IR_I32, false), lanes);
    tile->mask.parts = ARENA_ARRAY(builder->arena, VirInstr *, tile->tile.columns);
    for (unsigned column = 0; column < tile->tile.columns; column++) {
        VirInstr *places = vir_series(builder, IR_I32, lanes, (uint64_t)column * lanes, 1);
        tile->mask.parts[column] = vir_binary(builder, IR_SLT, places, limit);
    }
}

static VirCounter count_within_tile(const Emitter *emitter, unsigned dimension, unsigned size,
                                    unsigned step)
{
    VirBuilder *builder = emitter->frame.builder;
    VirInstr *first = emitter->tile.position[dimension];
    VirInstr *end = vir_binary(builder, IR_UMIN, vir_binary_int(builder, IR_ADD, first, size),
                               emitter->frame.extent[dimension]);
    VirCounter counter = vir_begin_counter(builder, first, end, step);
    counter.runs_once = size == step;
    return counter;
}

static void emit_general_version(Emitter *emitter, const Region *region, Tile whole,
                                 const Ballot *ballot)
{
    TileBuilder *tile = &emitter->tile;
    unsigned axis = whole.axis;
    Tile general = {axis, whole.lanes, region->has_meeting ? whole.columns : 1, 1};
    VirCounter rows = count_within_tile(emitter, 1 - axis, whole.rows, 1);
    VirCounter columns = count_within_tile(emitter, axis, tile_width(whole), tile_width(general));
    tile->position[1 - axis] = rows.index;
    tile->position[axis] = columns.index;
    analyze(tile, region, general, SPECULATE_NOTHING);
    if (!divides_extent(emitter, axis, tile_width(general))) {
        mask_beyond_extent(tile);
    }
    emit_tile(tile, ballot);
    vir_end_counter(tile->builder, &columns);
    vir_end_counter(tile->builder, &rows);
}

// Returns whether the fast version needs this test.
static bool expect_whole_tile(Emitter *emitter, unsigned dimension, unsigned size)
{
    if (divides_extent(emitter, dimension, size)) {
        return false;
    }
    VirBuilder *builder = emitter->frame.builder;
    VirInstr *end = vir_binary_int(builder, IR_ADD, emitter->tile.position[dimension], size);
    vir_expect(builder, vir_binary(builder, IR_ULE, end, emitter->frame.extent[dimension]),
               emitter->tile.on_misspeculation);
    return true;
}

static void emit_versions(Emitter *emitter, const Region *region, const Ballot *ballot,
                          VirBlock *done)
{
    TileBuilder *tile = &emitter->tile;
    const Tiling *tiling = &emitter->tilings[region->number];
    Tile whole = tiling->tile;
    if (tiling->has_fast_version) {
        tile->on_misspeculation = vir_block(tile->builder);
        analyze(tile, region, whole, SPECULATE_SAFELY);
        bool may_fail =
            tile->lanes->speculation_count > 0 || (region->conditions && whole.lanes > 1);
        may_fail |= expect_whole_tile(emitter, whole.axis, tile_width(whole));
        may_fail |= expect_whole_tile(emitter, 1 - whole.axis, whole.rows);
        emit_tile(tile, ballot);
        if (!may_fail) {
            return;
        }
        vir_jump(tile->builder, done, tile->on_misspeculation);
    }
    emit_general_version(emitter, region, whole, ballot);
}

// Any end will do that is not too early. A negative bound reads as a large one.
static VirInstr *end_of_work(const Frame *frame, const Region *region, unsigned dimension)
{
    VirBuilder *builder = frame->builder;
    VirInstr *extent = frame->extent[dimension];
    if (dimension >= AXIS_COUNT || !region->limits[dimension].bound) {
        return extent;
    }
    const Limit *limit = &region->limits[dimension];
    VirInstr *bound = frame_shared(frame, limit->bound);
    VirInstr *last =
        vir_resize(builder, vir_binary_int(builder, IR_SUB, extent, 1), bound->type, false);
    bound = vir_binary_int(builder, IR_SUB, bound, !limit->is_inclusive);
    last = vir_binary(builder, IR_UMIN, bound, last);
    return vir_binary_int(builder, IR_ADD, vir_resize(builder, last, extent->type, false), 1);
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

    VirCounter counters[3];
    for (unsigned i = 0; i < 3; i++) {
        unsigned dimension = order[i];
        counters[i] = vir_begin_counter(frame->builder, frame_count(frame, 0),
                                        end_of_work(frame, region, dimension), steps[dimension]);
        counters[i].runs_once = frame->plan->launch->local_size[dimension] == steps[dimension] &&
                                !(dimension == 0 && frame->plan->joins_groups);
        emitter->tile.position[dimension] = counters[i].index;
    }
    emit_versions(emitter, region, ballot, counters[2].next);
    for (unsigned i = 3; i-- > 0;) {
        vir_end_counter(frame->builder, &counters[i]);
    }
}

// Group-level control flow

static VirVariable *variable_of(Frame *frame, const IrInstr *value)
{
    if (!frame->variables[value->id]) {
        frame->variables[value->id] = vir_variable(frame->builder, value->type, 1);
    }
    return frame->variables[value->id];
}

static void read_variable(Frame *frame, const IrInstr *value)
{
    frame->shared[value->id] = vir_get(frame->builder, variable_of(frame, value));
}

static void read_uniform_phis(Frame *frame, const IrBlock *phis)
{
    for (const IrInstr *phi = phis->first; phi; phi = phi->next) {
        if (frame->plan->values[phi->id].is_uniform) {
            read_variable(frame, phi);
        }
    }
}

static Ballot emit_region(Emitter *emitter, const Region *region)
{
    Frame *frame = &emitter->frame;
    VirBuilder *builder = frame->builder;
    for (size_t i = 0; i < region->shared.count; i++) {
        const IrInstr *instr = region->shared.items[i];
        build_at_source(builder, instr->op == IR_LOAD ? instr : NULL); // only that can fault
        frame_emit_shared(frame, instr);
    }
    build_at_source(builder, NULL);
    for (size_t i = 0; i < region->exports.count; i++) {
        // Without a first value, an earlier group's would be kept alive through all other regions.
        const IrInstr *value = region->exports.items[i];
        vir_set(builder, variable_of(frame, value), vir_constant(builder, value->type, 1, 0));
    }
    Ballot ballot = {0};
    if (region->vote) {
        ballot.any_true = vir_variable_with(builder, vir_constant(builder, IR_BOOL, 1, false));
        ballot.any_false = vir_variable_with(builder, vir_constant(builder, IR_BOOL, 1, false));
    }
    if (region->has_work) {
        emit_item_loops(emitter, region, &ballot);
    }
    for (size_t i = 0; i < region->exports.count; i++) {
        read_variable(frame, region->exports.items[i]);
    }
    for (size_t i = 0; i < region->shared_moves.count; i++) {
        const Move *move = &region->shared_moves.items[i];
        vir_set(builder, variable_of(frame, move->to), frame_shared(frame, move->from));
    }
    return ballot;
}

// What a ballot comes to.
typedef struct Outcome {
    VirInstr *any_true;
    VirInstr *any_false;
} Outcome;

static Outcome outcome_of(const Frame *frame, const GroupStep *step, Ballot ballot)
{
    VirBuilder *builder = frame->builder;
    if (step->region->vote) {
        return (Outcome){vir_get(builder, ballot.any_true), vir_get(builder, ballot.any_false)};
    }
    VirInstr *value = frame_shared(frame, step->control->operands[0]);
    return (Outcome){value, vir_not(builder, value)};
}

static void emit_steps(Emitter *emitter, const StepList *steps, VirBlock *loop_end);

static void emit_group_if(Emitter *emitter, const GroupStep *step, Outcome outcome)
{
    VirBuilder *builder = emitter->frame.builder;
    VirBlock *otherwise = vir_block(builder);
    VirBlock *end = vir_block(builder);
    vir_jump_unless(builder, outcome.any_true, otherwise);
    emit_steps(emitter, &step->arms[IR_THEN], end);
    if (step->region->vote) {
        vir_begin(builder, otherwise);
        vir_jump_unless(builder, outcome.any_false, end);
    } else {
        vir_jump(builder, end, otherwise);
    }
    emit_steps(emitter, &step->arms[IR_ELSE], end);
    vir_begin(builder, end);
    read_uniform_phis(&emitter->frame, &step->control->blocks[IR_RESULTS]);
}

static void emit_group_loop(Emitter *emitter, const GroupStep *step)
{
    VirBuilder *builder = emitter->frame.builder;
    VirBlock *head = vir_block(builder);
    VirBlock *end = vir_block(builder);
    vir_begin(builder, head);
    read_uniform_phis(&emitter->frame, &step->control->blocks[IR_PHIS]);
    emit_steps(emitter, &step->arms[IR_BODY], end);
    vir_jump(builder, head, end);
    read_uniform_phis(&emitter->frame, &step->control->blocks[IR_RESULTS]);
}

static void emit_group_exit(Emitter *emitter, const GroupStep *step, Outcome outcome,
                            VirBlock *loop_end)
{
    VirBlock *stay = vir_block(emitter->frame.builder);
    vir_jump_if(emitter->frame.builder, outcome.any_false, stay);
    emit_steps(emitter, &step->arms[0], loop_end);
    vir_jump(emitter->frame.builder, loop_end, stay);
}

static void emit_steps(Emitter *emitter, const StepList *steps, VirBlock *loop_end)
{
    for (size_t i = 0; i < steps->count; i++) {
        const GroupStep *step = steps->items[i];
        Ballot ballot = emit_region(emitter, step->region);
        if (!step->control) {
            continue;
        }
        if (step->control->op == IR_LOOP) {
            emit_group_loop(emitter, step);
            continue;
        }
        Outcome outcome = outcome_of(&emitter->frame, step, ballot);
        if (step->control->op == IR_IF) {
            emit_group_if(emitter, step, outcome);
        } else {
            emit_group_exit(emitter, step, outcome, loop_end);
        }
    }
}

// The whole kernel

static void prepare(Emitter *emitter, const IrKernel *kernel, const Variant *variant,
                    const VectorTarget *target)
{
    VirBuilder *builder = emitter->frame.builder;
    Arena *arena = builder->arena;
    // The launch's own variant also serves the interpreter, which lacks these ops.
    Variant native = *variant;
    native.target.traits |= (uint32_t)target->has_half_conversions << IR_TRAIT_HALF_CONVERSIONS;
    IrFunction *function = prepare_kernel(arena, kernel, &native);
    refuse_deep_nesting(function);
    variant = align_sub_groups(arena, function, variant);
    unroll_row_loops(arena, function, variant);
    if (!variant->options.unoptimized) {
        pass_regroup_sums(function);
    }
    Plan *plan = plan_kernel(arena, function, &variant->launch, target);
    emitter->frame.plan = plan;
    emitter->tile = (TileBuilder){
        .frame = &emitter->frame,
        .builder = builder,
        .plan = plan,
        .lanes = lanes_create(plan),
        .likely = lanes_create(plan),
        .iterations = lanes_create(plan),
        .likely_iterations = lanes_create(plan),
        .held = ARENA_ARRAY(arena, Held, function->id_count),
        .records = ARENA_ARRAY(arena, VirInstr **, function->id_count),
    };
    if (emitter->module) {
        bool is_stepped = variant->options.unoptimized && function->pointer_int == IR_I64;
        builder->function->debug =
            find_debug_info(arena, emitter->module, kernel, function, is_stepped);
        builder->function->keeps_order = is_stepped && builder->function->debug;
    }
    emitter->tilings = plan_for_stepping(plan, builder->function->debug);
    if (!emitter->tilings) {
        emitter->tilings = choose_tilings(plan, variant->options.tile_rule, emitter->tile.lanes,
                                          emitter->tile.likely);
    }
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

static bool has_doubtful_tile(const Emitter *emitter)
{
    bool has_any = false;
    for (size_t i = 0; i < emitter->frame.plan->regions.count; i++) {
        has_any |= emitter->tilings[i].is_in_doubt;
    }
    return has_any;
}

VectorProgram vectorize(Arena *arena, const IrKernel *kernel, const Variant *variant,
                        const VectorTarget *target)
{
    return vectorize_in_module(arena, NULL, kernel, variant, target);
}

VectorProgram vectorize_in_module(Arena *arena, const IrModule *module, const IrKernel *kernel,
                                  const Variant *variant, const VectorTarget *target)
{
    VirFunction *function =
        vir_function_create(arena, kernel->entry->pointer_int, INSTRUCTION_LIMIT);
    VirBuilder builder = vir_builder_create(function);
    Emitter emitter = {.frame = {.builder = &builder}, .module = module};
    function->name = arena_copy_string(arena, kernel->name);
    function->has_small_objects = variant->launch.narrow_offsets;
    prepare(&emitter, kernel, variant, target);
    // Narrow offsets pay only in vectors. Scalar code would have to widen each one again.
    Variant wide = *variant;
    wide.launch.narrow_offsets = false;
    wide.options.tile_rule = TILES_OF_ONE_ITEM;
    bool has_rival = has_doubtful_tile(&emitter);
    if (variant->launch.narrow_offsets && count_regions(&emitter, false) == 0 &&
        emitter.frame.plan->function->id_count < LARGEST_PREPARED_TWICE) {
        prepare(&emitter, kernel, &wide, target);
    }
    log_tilings(emitter.frame.plan, emitter.tilings);

    VectorProgram program = {.has_scalar_code = count_regions(&emitter, true) > 0,
                             .has_rival = has_rival};
    VirCounter groups = {0};
    build_at_source(&builder, NULL);
    frame_begin(&emitter.frame, &groups);
    reserve_variable_table(&emitter.frame);
    emit_steps(&emitter, &emitter.frame.plan->steps, NULL);
    frame_end(&emitter.frame, &groups, &program);
    function->place = NO_PLACE;
    vir_check_after(function, "vectorize");
    vir_tidy(function);
    return program;
}
