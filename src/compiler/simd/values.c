// Values in a tile. One that is not varying costs only scalar code, until something asks for its
// lanes. Values from outside the region are fetched where they are first needed, and kept as long
// as that place dominates.
#include <assert.h>

#include "compiler/simd/arithmetic.h"
#include "compiler/simd/guesses.h"
#include "compiler/simd/tile.h"

unsigned held_count(const TileWriter *tile, LaneForm form)
{
    if (form.kind == FORM_VARYING) {
        return part_count(tile, form.by_row);
    }
    return form.by_row ? tile->tile.rows : 1;
}

Held *hold(TileWriter *tile, const IrInstr *value)
{
    Arena *arena = tile->writer->arena;
    Held *held = &tile->held[value->id];
    held->parts = ARENA_ARRAY(arena, Value, held_count(tile, form_of(tile->lanes, value)));
    ARRAY_PUSH(arena, &tile->scope, (IrInstr *)value);
    return held;
}

void leave_scope(TileWriter *tile, size_t count)
{
    while (tile->scope.count > count) {
        tile->held[tile->scope.items[--tile->scope.count]->id] = (Held){0};
    }
}

// Item memory, in which the items of a row are adjacent

static Value item_index(const TileWriter *tile, Part part)
{
    Writer *writer = tile->writer;
    const Value *extent = tile->frame->extent;
    unsigned axis = tile->tile.axis;
    Value row = ll_binary(writer, "mul", tile->position[2], extent[1 - axis]);
    row = ll_binary(writer, "add", row, tile->position[1 - axis]);
    Value first =
        ll_binary(writer, "add", ll_binary(writer, "mul", row, extent[axis]), tile->position[axis]);
    Value within = ll_binary_int(writer, "mul", extent[axis], part.row);
    within = ll_binary_int(writer, "add", within, (uint64_t)part.column * tile->tile.lanes);
    return ll_binary(writer, "add", first, within);
}

Value home_address(const TileWriter *tile, const IrInstr *value, Part part)
{
    return frame_item_address(tile->frame, tile->plan->values[value->id].home->offset,
                              tile->frame->capacity, item_index(tile, part),
                              ll_size(tile->writer, stored_type(value->type)));
}

Value private_address(const TileWriter *tile, const IrVariable *variable, Part part, Value *copies)
{
    const PrivatePlan *place = &tile->plan->privates[variable->id];
    unsigned width = tile_width(tile->tile);
    Value item = frame_count(tile->frame, part.row * width + part.column * tile->tile.lanes);
    *copies = frame_count(tile->frame, (uint64_t)width * tile->tile.rows);
    if (tile->plan->keeps_privates) {
        item = item_index(tile, part);
        *copies = tile->frame->capacity;
    }
    return frame_item_address(tile->frame, place->offset, *copies, item,
                              place->granule ? place->granule : place->size);
}

static void reload(TileWriter *tile, const IrInstr *value)
{
    Writer *writer = tile->writer;
    LaneForm form = form_of(tile->lanes, value);
    IrType type = stored_type(value->type);
    Held *held = hold(tile, value);
    for (unsigned i = 0; i < held_count(tile, form); i++) {
        bool is_varying = form.kind == FORM_VARYING;
        Value address = home_address(tile, value, is_varying ? part_at(tile, i) : (Part){i, 0});
        Value part = ll_load(writer, type, is_varying ? tile->tile.lanes : 1, address,
                             ll_size(writer, type));
        held->parts[i] = value->type == IR_BOOL && !is_varying ? is_on(writer, part) : part;
    }
}

// Operands

static bool is_shared(const TileWriter *tile, const IrInstr *value)
{
    return is_shared_in(tile->plan, tile->lanes->region, value);
}

void fetch(TileWriter *tile, const IrInstr *value)
{
    if (tile->held[value->id].parts || is_shared(tile, value)) {
        return;
    }
    if (tile->plan->values[value->id].residence == RESIDENCE_RECOMPUTED) {
        emit_pure(tile, value);
    } else {
        reload(tile, value);
    }
}

Value first_lane(TileWriter *tile, const IrInstr *value, unsigned row)
{
    if (is_shared(tile, value)) {
        return frame_shared(tile->frame, value);
    }
    fetch(tile, value);
    LaneForm form = form_of(tile->lanes, value);
    assert(form.kind != FORM_VARYING);
    return tile->held[value->id].parts[form.by_row ? row : 0];
}

Value step_of(TileWriter *tile, const IrInstr *value)
{
    fetch(tile, value);
    LaneForm form = form_of(tile->lanes, value);
    return form.kind == FORM_SCALED
               ? tile->held[value->id].step
               : ll_constant(tile->writer, value->type, 1, (uint64_t)form.stride);
}

Value lanes_of(TileWriter *tile, const IrInstr *value, Part part)
{
    Writer *writer = tile->writer;
    unsigned lanes = tile->tile.lanes;
    if (ir_is_constant(value)) {
        uint64_t bits = value->type == IR_BOOL ? 0 - value->bits : value->bits;
        return ll_constant(writer, stored_type(value->type), lanes, bits);
    }
    fetch(tile, value);
    LaneForm form = form_of(tile->lanes, value);
    if (form.kind == FORM_VARYING) {
        unsigned row = form.by_row ? part.row : 0;
        return tile->held[value->id].parts[row * tile->tile.columns + part.column];
    }
    Value first = first_lane(tile, value, part.row);
    if (form.kind == FORM_UNIFORM) {
        bool is_bool = value->type == IR_BOOL;
        return ll_splat(writer, is_bool ? ll_cast(writer, "sext", first, IR_I32) : first, lanes);
    }
    uint64_t stride = form.kind == FORM_SCALED ? 1 : (uint64_t)form.stride;
    IrType type = value->type == IR_POINTER ? writer->pointer_int : value->type;
    Value steps = ll_series(writer, type, lanes, stride * part.column * lanes, stride);
    if (form.kind == FORM_SCALED) {
        steps = ll_binary(writer, "mul", steps, ll_splat(writer, step_of(tile, value), lanes));
    }
    return value->type == IR_POINTER
               ? ll_offset(writer, first, steps)
               : ll_binary(writer, "add", ll_splat(writer, first, lanes), steps);
}

// Pure ops

static Value compute_source(const TileWriter *tile, const IrInstr *instr, unsigned row)
{
    Writer *writer = tile->writer;
    if (instr->op == IR_ADDRESS) {
        // A pointer into an interleaved variable is only an offset, until it is used.
        Value copies;
        return tile->plan->privates[instr->variable->id].granule
                   ? (Value){IR_POINTER, 1, "null"}
                   : private_address(tile, instr->variable, (Part){row, 0}, &copies);
    }
    Value id = tile->position[instr->dimension];
    if (instr->op == IR_GLOBAL_ID) {
        id = ll_binary(writer, "add", id, tile->frame->first_global_id[instr->dimension]);
    }
    id = ll_resize(writer, id, instr->type, false);
    return row ? ll_binary_int(writer, "add", id, row) : id;
}

static Value compute_first_lane(TileWriter *tile, const IrInstr *instr, unsigned row)
{
    if (instr->operand_count == 0) {
        return compute_source(tile, instr, row);
    }
    Value operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = first_lane(tile, instr->operands[i], row);
    }
    Value result = emit_arithmetic(tile->writer, instr, operands);
    if (form_of(tile->lanes, instr).is_guess) {
        ll_expect(tile->writer, test_guess(tile->writer, tile->lanes, instr, operands, result),
                  tile->on_wrong_guess);
    }
    return result;
}

// The op is linear in its operands that move, so it turns their steps into its own.
static Value compute_step(TileWriter *tile, const IrInstr *instr)
{
    Value operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        const IrInstr *operand = instr->operands[i];
        bool is_factor = (instr->op == IR_MUL || instr->op == IR_SHL) &&
                         form_of(tile->lanes, operand).kind == FORM_UNIFORM;
        bool is_chooser = instr->op == IR_SELECT && i == 0;
        operands[i] =
            is_factor || is_chooser ? first_lane(tile, operand, 0) : step_of(tile, operand);
    }
    return emit_arithmetic(tile->writer, instr, operands);
}

static Value compute_lane_by_lane(const TileWriter *tile, const IrInstr *instr, Value *operands,
                                  Part part)
{
    // The result may serve rows whose lanes are not those that are on in this one.
    TileWriter view = *tile;
    if (tile->mask.by_row && !form_of(tile->lanes, instr).by_row) {
        view.mask = (Mask){0};
    }
    LaneLoop loop = begin_lane_loop(&view, part, instr->type);
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = ll_extract_at(tile->writer, operands[i], loop.lane);
    }
    return end_lane_loop(&view, &loop, emit_arithmetic(tile->writer, instr, operands));
}

static Value vector_operand(TileWriter *tile, const IrInstr *instr, uint32_t index, Part part)
{
    const IrInstr *operand = instr->operands[index];
    bool may_be_scalar = index == 0 && (instr->op == IR_SELECT || instr->op == IR_OFFSET);
    if (may_be_scalar && form_of(tile->lanes, operand).kind == FORM_UNIFORM) {
        return first_lane(tile, operand, part.row);
    }
    Value lanes = lanes_of(tile, operand, part);
    bool is_predicate =
        operand->type == IR_BOOL && index == 0 && ir_ops[instr->op].rule != IR_RULE_BITWISE;
    return is_predicate ? is_on(tile->writer, lanes) : lanes;
}

static Value compute_lanes(TileWriter *tile, const IrInstr *instr, Part part)
{
    Value operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = vector_operand(tile, instr, i, part);
    }
    if (instr->op == IR_LIBM) {
        return compute_lane_by_lane(tile, instr, operands, part);
    }
    Value result = emit_arithmetic(tile->writer, instr, operands);
    return result.type == IR_BOOL ? ll_cast(tile->writer, "sext", result, IR_I32) : result;
}

static void test_rows_agree(TileWriter *tile, const IrInstr *instr, Value in_first_row)
{
    Writer *writer = tile->writer;
    if (!form_of(tile->lanes, instr->operands[0]).by_row &&
        !form_of(tile->lanes, instr->operands[1]).by_row) {
        return;
    }
    for (unsigned row = 1; row < tile->tile.rows; row++) {
        Value in_row = compute_first_lane(tile, instr, row);
        ll_expect(writer, ll_compare(writer, "icmp eq", in_row, in_first_row),
                  tile->on_wrong_guess);
    }
}

void emit_pure(TileWriter *tile, const IrInstr *instr)
{
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        fetch(tile, instr->operands[i]);
    }
    LaneForm form = form_of(tile->lanes, instr);
    Held *held = hold(tile, instr);
    for (unsigned i = 0; i < held_count(tile, form); i++) {
        held->parts[i] = form.kind == FORM_VARYING ? compute_lanes(tile, instr, part_at(tile, i))
                                                   : compute_first_lane(tile, instr, i);
    }
    if (form.kind == FORM_SCALED) {
        held->step = compute_step(tile, instr);
    }
    if (form.is_guess && instr->type == IR_BOOL) {
        test_rows_agree(tile, instr, held->parts[0]);
    }
}
