// A rough model of an out-of-order processor, good enough to rank tiles. A stretch of code takes as
// long as its instructions need to issue, or as its longest chain of dependent ones, whichever is
// more. Vectors beyond the number of registers cost spills, and each loop counts as a few
// iterations.
#include <math.h>

#include "compiler/simd/packs.h"
#include "compiler/simd/tiling.h"

// In cycles.
#define SCALAR_COST 0.3
#define VECTOR_COST 0.4
#define LOAD_COST 0.5
#define STORE_COST 1.0
#define LANE_COST 1.1 // of moving one lane to or from an address of its own
#define SPILL_COST 1.2
#define SPECULATION_COST 1.5
#define BRANCH_COST 1.0
#define TILE_COST 2.0
#define STREAM_COST 1.0
#define LINE_COST 2.0
#define CONFLICT_COST 0.5 // for each lane, when their lines compete for one set of the cache
#define FAR_LINE_COST 20.0
#define LOCKED_COST 20.0
#define LIBM_COST 40.0
#define SATURATION_COST 2.0
#define REGULARITY_COST 1.5 // of testing that a vector's addresses are consecutive

#define PACKED_COST 1.2      // of a pack, against one of its members
#define LEFT_OVER_SHARE 0.25 // of a wide loop's iterations, which run one by one

#define CROWDED_FRAME 4.0 // times the registers; beyond that, each spill costs more
#define CACHE_WAY_SIZE 4096.0
#define CACHE_WAYS 8

#define ITERATIONS 16.0
#define LOOKAHEAD 30.0 // cycles' worth of instructions

typedef struct Timing {
    double ready;      // cycles after the start of its stretch
    double recurrence; // cycles after the phi that it depends on; 0 if there is none
} Timing;

// The region itself, or one iteration of a loop.
typedef struct Stretch {
    uint32_t first_id;
    double issue;
    double chain;
    double nested; // spent in loops
    double live;   // registers
    bool is_masked;
    bool strides_over_launch; // as in `i += get_global_size(0)`
    unsigned depth;
} Stretch;

typedef struct Model {
    Lanes *lanes;
    Lanes *vector;
    Lanes *likely;
    const Plan *plan;
    Tile tile;
    Timing *timings; // by id, from `first_id`
    uint32_t first_id;
    Estimate estimate;
} Model;

static unsigned rows_of(const Model *model, LaneForm form)
{
    return form.by_row ? model->tile.rows : 1;
}

// Narrow tiles leave registers partly empty, unless records fill them.
static double fill_of(const Model *model, const IrInstr *value)
{
    double lanes_in_register = (double)model->plan->target->vector_bytes / 4;
    const Pack *pack = record_pack_of(model->lanes, value);
    return pack ? fmax(model->tile.lanes / lanes_in_register, 1.0 / pack->count) : 1;
}

static double registers_of(const Model *model, const IrInstr *value)
{
    LaneForm form = form_of(model->lanes, value);
    if (value->type == IR_VOID || form.kind != SHAPE_VARYING) {
        return 0;
    }
    bool is_wide = ir_type_size(model->plan->function, value->type) == 8;
    return rows_of(model, form) * model->tile.columns * (is_wide ? 2 : 1) * fill_of(model, value);
}

static double latency_of(const Model *model, const IrInstr *instr)
{
    if (instr->op == IR_LOAD) {
        return form_of(model->lanes, instr->operands[0]).kind == SHAPE_VARYING ? 40 : 6;
    }
    if (ir_has(instr, IR_COSTLY)) {
        return 13;
    }
    bool is_slow = ir_type_is_float(instr->type) || instr->op == IR_MUL;
    return is_slow && instr->op != IR_SELECT ? 4 : 1;
}

static bool saturates(const IrInstr *instr)
{
    return instr->op == IR_FLOAT_TO_SINT || instr->op == IR_FLOAT_TO_UINT;
}

static double pure_cost(const Model *model, const IrInstr *instr, LaneForm form)
{
    bool is_division =
        ir_has(instr, IR_COSTLY) && !ir_is_constant(instr->operands[instr->operand_count - 1]);
    double lanes = model->tile.lanes;
    if (instr->op == IR_OFFSET && ir_is_constant(instr->operands[1])) {
        return 0; // part of an access
    }
    if (form.kind != SHAPE_VARYING) {
        double cost = ir_type_is_float(instr->type) ? VECTOR_COST : SCALAR_COST;
        cost = instr->op == IR_LIBM ? LIBM_COST : is_division ? 6 : cost;
        cost = saturates(instr) ? SATURATION_COST : cost;
        return (form.is_speculative ? 2 * cost + SPECULATION_COST : cost) * rows_of(model, form);
    }
    double cost = VECTOR_COST;
    if (instr->op == IR_OFFSET) {
        cost = 0; // usually part of an access
    } else if (instr->op == IR_LIBM) {
        cost = (LIBM_COST + LANE_COST) * lanes / 2;
    } else if (instr->type == IR_I64 &&
               (is_division || instr->op == IR_SMULHI || instr->op == IR_UMULHI)) {
        cost = 3 * lanes;
    } else if (ir_has(instr, IR_COSTLY)) {
        cost = ir_type_is_float(instr->type) ? 4 : is_division ? 12 : 3;
    } else if (instr->op == IR_MUL && instr->type == IR_I64) {
        cost = 2;
    } else if (saturates(instr)) {
        cost = SATURATION_COST;
    }
    return cost * registers_of(model, instr);
}

// In a loop over the launch, a stride from an argument is likely to be 1.
static bool is_probably_unit_step(const Model *model, const IrInstr *access, const Stretch *stretch)
{
    const IrInstr *index = split_lane_address(model->vector, access).index;
    return stretch->strides_over_launch && index &&
           form_of(model->vector, index).kind == SHAPE_SCALED;
}

// Of one vector, whose lanes are `stride` bytes apart if the form says so.
static double vector_access_cost(const Model *model, const IrInstr *access, LaneForm address,
                                 const Stretch *stretch)
{
    bool is_masked = stretch->is_masked;
    double lanes = model->tile.lanes;
    const Bundle *bundle = useful_bundle(model->lanes, access);
    bool is_crossing = !is_masked && crosses_rows(model->lanes, access);
    double fields = bundle ? bundle->count : 1;
    double size = ir_type_size(model->plan->function, ir_access_type(access));
    double plain = access->op == IR_LOAD ? LOAD_COST : STORE_COST;
    double elements = (double)magnitude(address.stride) / size;
    double shuffles = bundle && !record_pack_of(model->lanes, access) ? 1 : 0;
    if (interleaving_of(model->plan, access)) {
        elements = address.kind == SHAPE_UNIFORM;
    }
    if (elements == 1 || is_probably_unit_step(model, access, stretch)) {
        return is_masked ? 2 * plain : plain;
    }
    if (elements == fields) {
        return (plain + shuffles) * fill_of(model, access);
    }
    if (elements > 0 && elements <= BUNDLE_LIMIT && access->op == IR_LOAD) {
        return (plain + 1) * elements / fields;
    }
    if (is_crossing) {
        return lanes * LANE_COST / 4 + 1;
    }
    AddressParts parts = split_lane_address(model->lanes, access);
    LaneForm likely = form_of(model->likely, parts.index ? parts.index : parts.base);
    if (address.kind == SHAPE_VARYING && (double)likely.stride == size * fields) {
        return REGULARITY_COST / fields + (is_masked ? 2 * plain : plain) + shuffles;
    }
    if (bundle && size * fields == 3 && access->op == IR_LOAD && parts.index) { // as one word
        return (lanes * LANE_COST * (is_masked ? 1.5 : 1) + 4) / fields;
    }
    bool is_stepped =
        form_of(model->lanes, parts.index ? parts.index : parts.base).kind != SHAPE_VARYING;
    double each = is_masked ? 2 * LANE_COST : is_stepped ? 0.7 * LANE_COST : LANE_COST;
    return lanes * each / fields + shuffles;
}

static double atomic_cost(const Model *model, const IrInstr *atomic, LaneForm address)
{
    double each = atomic->space == IR_GLOBAL ? LOCKED_COST : 1.5;
    if (model->tile.lanes == 1) {
        return each;
    }
    if (atomic->atomic == IR_ATOMIC_COMPARE_EXCHANGE) {
        each *= model->tile.lanes; // lanes make each other try again
    } else if (address.kind == SHAPE_UNIFORM && atomic->atomic != IR_ATOMIC_EXCHANGE) {
        return (each + 4 * model->tile.columns) * model->tile.rows;
    }
    return (each + LANE_COST / 2) * tile_width(model->tile) * model->tile.rows;
}

// Where neighbours' elements are adjacent, a loop's next iteration is probably in other cache
// lines. In a loop that strides over the launch, they are far away.
static double miss_cost(const Model *model, const IrInstr *access, const Stretch *stretch)
{
    double size = ir_type_size(model->plan->function, ir_access_type(access));
    double stride = (double)magnitude(form_of(model->vector, access->operands[0]).stride);
    stride = is_probably_unit_step(model, access, stretch) ? size : stride;
    if (stride > 0 && fmod(stride, CACHE_WAY_SIZE) == 0 && tile_width(model->tile) >= CACHE_WAYS) {
        return CONFLICT_COST * tile_width(model->tile);
    }
    if (stride == 0 || stride > CACHE_LINE_SIZE) {
        return 0;
    }
    double lines = ceil(stride * tile_width(model->tile) / CACHE_LINE_SIZE);
    bool is_far = stretch->strides_over_launch && access->op == IR_LOAD;
    return fmin(1, size / stride) * (LINE_COST * lines + (is_far ? FAR_LINE_COST : 0));
}

static double access_cost(Model *model, const IrInstr *access, const Stretch *stretch)
{
    LaneForm address = form_of(model->lanes, access->operands[0]);
    if (access->op == IR_ATOMIC) {
        return atomic_cost(model, access, address);
    }
    double miss = 0;
    if (access->space == IR_GLOBAL) {
        // Each row is one more stream for the processor to fetch ahead.
        bool is_stream = model->tile.rows > 1 && address.by_row && address.kind == SHAPE_STRIDED;
        miss = stretch->depth > 0 ? miss_cost(model, access, stretch) : is_stream * STREAM_COST;
        model->estimate.prefers_columns |= is_adjacent_across_rows(model->lanes, access) ||
                                           (miss > 0 && model->tile.rows > 1 && !address.by_row);
    }
    unsigned rows =
        access->op == IR_LOAD ? rows_of(model, form_of(model->lanes, access)) : model->tile.rows;
    bool is_scalar = model->tile.lanes == 1 ||
                     (address.kind == SHAPE_UNIFORM && !interleaving_of(model->plan, access));
    if (is_scalar) {
        return ((access->op == IR_LOAD ? LOAD_COST : STORE_COST * 0.7) + miss) * rows;
    }
    return (vector_access_cost(model, access, address, stretch) * model->tile.columns + miss) *
           rows;
}

static Timing *timing_of(const Model *model, const IrInstr *value)
{
    return &model->timings[value->id - model->first_id];
}

static bool is_within(const Model *model, const Stretch *stretch, const IrInstr *value)
{
    return value->id >= stretch->first_id && value->id >= model->first_id && !ir_is_constant(value);
}

static void account(Model *model, Stretch *stretch, const IrInstr *instr, double cost)
{
    Timing timing = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        const IrInstr *operand = instr->operands[i];
        if (!is_within(model, stretch, operand)) {
            continue;
        }
        timing.ready = fmax(timing.ready, timing_of(model, operand)->ready);
        timing.recurrence = fmax(timing.recurrence, timing_of(model, operand)->recurrence);
        bool is_repeated = i > 0 && operand == instr->operands[i - 1];
        if (model->plan->values[operand->id].last_user == instr && !is_repeated) {
            stretch->live -= fmin(stretch->live, registers_of(model, operand));
        }
    }
    timing.ready += latency_of(model, instr);
    timing.recurrence += timing.recurrence > 0 ? latency_of(model, instr) : 0;
    *timing_of(model, instr) = timing;
    stretch->chain = fmax(stretch->chain, timing.ready);

    double registers = registers_of(model, instr);
    unsigned available = model->plan->target->register_count - 1;
    stretch->live += registers;
    if (stretch->live > available && instr->op != IR_LOAD) {
        double crowding = fmax(1, sqrt(stretch->live / (CROWDED_FRAME * available)));
        cost += SPILL_COST * registers * (1 - available / stretch->live) * crowding;
    }
    stretch->issue += cost;
    size_t size = (size_t)fmax(registers, 1);
    model->estimate.code_size += size * (size_t)(1 + cost / (2.0 * (double)size));
}

static void model_instr(Model *model, Stretch *stretch, const IrInstr *instr);

static void model_block(Model *model, Stretch *stretch, const IrBlock *block)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        model_instr(model, stretch, instr);
    }
}

// Chains from consecutive iterations or tiles overlap, as far as the processor can look ahead.
static double cycles_of(const Stretch *stretch, double recurrence)
{
    double overlap = 1 + LOOKAHEAD / stretch->issue;
    return fmax(stretch->issue, fmax(recurrence, stretch->chain / overlap)) + stretch->nested;
}

static double mask_cost(const Model *model, LaneForm condition)
{
    return is_same_for_all(condition)
               ? 0
               : 1 + VECTOR_COST * 2 * model->tile.columns * rows_of(model, condition);
}

static void model_if(Model *model, Stretch *stretch, const IrInstr *instr)
{
    LaneForm condition = form_of(model->lanes, instr);
    bool was_masked = stretch->is_masked;
    stretch->is_masked |= !is_same_for_all(condition);
    double issue = stretch->issue;
    double nested = stretch->nested;
    model_block(model, stretch, &instr->blocks[IR_THEN]);
    model_block(model, stretch, &instr->blocks[IR_ELSE]);
    if (is_same_for_all(condition) && instr->blocks[IR_THEN].first &&
        instr->blocks[IR_ELSE].first) {
        stretch->issue = (stretch->issue + issue) / 2;
        stretch->nested = (stretch->nested + nested) / 2;
    }
    // One item at a time, what would have been a mask is a branch that is hard to predict.
    bool is_erratic = model->tile.lanes == 1 && !is_same_for_all(form_of(model->vector, instr));
    stretch->issue +=
        (is_erratic ? 3 * BRANCH_COST : BRANCH_COST / 2) + mask_cost(model, condition);
    stretch->is_masked = was_masked;
    model_block(model, stretch, &instr->blocks[IR_RESULTS]);
}

static bool strides_over_launch(const Model *model, const IrInstr *loop)
{
    bool has_strided_counter = false;
    for (const IrInstr *phi = loop->blocks[IR_PHIS].first; phi; phi = phi->next) {
        Induction induction = induction_of(phi);
        has_strided_counter |= induction.is_additive && !ir_is_constant(induction.step) &&
                               form_of(model->vector, phi).kind == SHAPE_STRIDED;
    }
    return has_strided_counter && form_of(model->vector, loop).kind != SHAPE_UNIFORM;
}

static void model_loop(Model *model, Stretch *outer, const IrInstr *loop)
{
    LaneForm form = form_of(model->lanes, loop);
    bool is_divergent = !is_same_for_all(form);
    Stretch iteration = {.first_id = loop->id,
                         .issue = BRANCH_COST,
                         .strides_over_launch = strides_over_launch(model, loop),
                         .depth = outer->depth + 1,
                         .is_masked = outer->is_masked || is_divergent};
    const IrBlock *phis = &loop->blocks[IR_PHIS];
    for (const IrInstr *phi = phis->first; phi; phi = phi->next) {
        *timing_of(model, phi) = (Timing){.recurrence = induction_of(phi).is_additive ? 0 : 0.01};
        iteration.live += registers_of(model, phi);
    }
    if (is_divergent) {
        iteration.live += model->tile.columns * rows_of(model, form);
        iteration.issue += mask_cost(model, form);
    }
    model_block(model, &iteration, &loop->blocks[IR_BODY]);
    double recurrence = 0;
    for (const IrInstr *phi = phis->first; phi; phi = phi->next) {
        if (is_within(model, &iteration, phi->operands[1])) {
            recurrence = fmax(recurrence, timing_of(model, phi->operands[1])->recurrence);
        }
    }
    // The longest lane sets the pace.
    double iterations = ITERATIONS;
    if (form.kind != SHAPE_UNIFORM || form.by_row) {
        iterations *= 1 + 0.1 * floor_log2((uint64_t)tile_width(model->tile) * model->tile.rows);
    }
    const WideLoop *wide = &model->plan->values[loop->id].wide_loop;
    if (model->tile.lanes == 1 && wide->columns > 0) {
        iterations *= LEFT_OVER_SHARE + (1 - LEFT_OVER_SHARE) / wide->gain;
    }
    outer->nested += iterations * cycles_of(&iteration, recurrence);
    for (const IrInstr *phi = loop->blocks[IR_RESULTS].first; phi; phi = phi->next) {
        *timing_of(model, phi) = (Timing){0};
        outer->live += registers_of(model, phi);
    }
}

static void model_instr(Model *model, Stretch *stretch, const IrInstr *instr)
{
    if (model->plan->values[instr->id].residence == RESIDENCE_SHARED) {
        return;
    }
    const Pack *pack = model->plan->values[instr->id].packs[PACK_OF_ITEM];
    bool is_packed = model->tile.lanes == 1 && pack && !pack->is_scattered;
    double share = is_packed ? PACKED_COST / pack->count : 1;
    if (instr->op == IR_IF) {
        model_if(model, stretch, instr);
    } else if (instr->op == IR_LOOP) {
        model_loop(model, stretch, instr);
    } else if (ir_is_access(instr)) {
        account(model, stretch, instr, share * access_cost(model, instr, stretch));
    } else if (ir_has(instr, IR_PURE)) {
        account(model, stretch, instr,
                share * pure_cost(model, instr, form_of(model->lanes, instr)));
    } else {
        account(model, stretch, instr, VECTOR_COST * registers_of(model, instr));
    }
}

Estimate estimate_tile(Lanes *lanes, Lanes *other)
{
    const IrInstrList *instrs = &lanes->instrs;
    Model model = {.lanes = lanes,
                   .vector = lanes->tile.lanes == 1 ? other : lanes,
                   .likely = other,
                   .plan = lanes->plan,
                   .tile = lanes->tile};
    unsigned parts = model.tile.columns * model.tile.rows;
    double move_count = lanes->loop ? 0 : (double)lanes->region->moves.count;
    Stretch stretch = {.issue = (model.tile.lanes > 1 ? TILE_COST : BRANCH_COST) +
                                (LOAD_COST + STORE_COST) * parts * move_count};
    if (instrs->count > 0) {
        const IrInstr *end = ir_walk_past(instrs->items[instrs->count - 1]);
        uint32_t end_id = end ? end->id : model.plan->function->id_count;
        Arena *scratch = arena_create_scratch(model.plan->arena);
        model.first_id = instrs->items[0]->id;
        model.timings = ARENA_ARRAY(scratch, Timing, end_id - model.first_id);
        for (size_t i = 0; i < instrs->count; i++) {
            model_instr(&model, &stretch, instrs->items[i]);
        }
        arena_destroy(scratch);
    }
    model.estimate.cycles = cycles_of(&stretch, 0) / (parts * model.tile.lanes);
    return model.estimate;
}
