// Values in a tile. One that is not varying costs only scalar code, until something asks for its
// lanes. Values from outside the region are fetched where they are first needed, and kept as long
// as that place dominates.
#include <assert.h>

#include "compiler/simd/speculation.h"
#include "compiler/simd/tile.h"

unsigned held_count(const TileBuilder *tile, LaneForm form)
{
    if (form.kind == SHAPE_VARYING) {
        return part_count(tile, form.by_row);
    }
    return form.by_row ? tile->tile.rows : 1;
}

Held *hold(TileBuilder *tile, const IrInstr *value)
{
    Arena *arena = tile->builder->arena;
    Held *held = &tile->held[value->id];
    held->parts = ARENA_ARRAY(arena, VirInstr *, held_count(tile, form_of(tile->lanes, value)));
    ARRAY_PUSH(arena, &tile->scope, (IrInstr *)value);
    return held;
}

void leave_scope(TileBuilder *tile, size_t count)
{
    while (tile->scope.count > count) {
        tile->held[tile->scope.items[--tile->scope.count]->id] = (Held){0};
    }
}

// Item memory, in which the items of a row are adjacent

static VirInstr *item_index(const TileBuilder *tile, Part part)
{
    VirBuilder *builder = tile->builder;
    VirInstr **extent = tile->frame->extent;
    unsigned axis = tile->tile.axis;
    VirInstr *row = vir_binary(builder, IR_MUL, tile->position[2], extent[1 - axis]);
    row = vir_binary(builder, IR_ADD, row, tile->position[1 - axis]);
    VirInstr *first = vir_binary(builder, IR_ADD, vir_binary(builder, IR_MUL, row, extent[axis]),
                                 tile->position[axis]);
    VirInstr *within = vir_binary_int(builder, IR_MUL, extent[axis], part.row);
    within = vir_binary_int(builder, IR_ADD, within, (uint64_t)part.column * tile->tile.lanes);
    return vir_binary(builder, IR_ADD, first, within);
}

VirInstr *spill_address(const TileBuilder *tile, const IrInstr *value, Part part)
{
    return frame_item_address(tile->frame, tile->plan->values[value->id].spill_slot->offset,
                              tile->frame->capacity, item_index(tile, part),
                              vir_type_size(tile->builder->function, stored_type(value->type)));
}

VirInstr *private_address(const TileBuilder *tile, const IrVariable *variable, Part part,
                          VirInstr **copies)
{
    const PrivatePlace *place = &tile->plan->privates.places[variable->id];
    unsigned width = tile_width(tile->tile);
    VirInstr *item = frame_count(tile->frame, part.row * width + part.column * tile->tile.lanes);
    *copies = frame_count(tile->frame, (uint64_t)width * tile->tile.rows);
    if (tile->plan->keeps_privates) {
        item = item_index(tile, part);
        *copies = tile->frame->capacity;
    }
    return frame_item_address(tile->frame, place->offset, *copies, item,
                              place->granule ? place->granule : place->size);
}

static void reload(TileBuilder *tile, const IrInstr *value)
{
    VirBuilder *builder = tile->builder;
    LaneForm form = form_of(tile->lanes, value);
    IrType type = stored_type(value->type);
    Held *held = hold(tile, value);
    for (unsigned i = 0; i < held_count(tile, form); i++) {
        bool is_varying = form.kind == SHAPE_VARYING;
        VirInstr *address =
            spill_address(tile, value, is_varying ? part_at(tile, i) : (Part){i, 0});
        VirInstr *part = vir_load(builder, type, is_varying ? tile->tile.lanes : 1, address,
                                  vir_type_size(builder->function, type));
        held->parts[i] = value->type == IR_BOOL ? vir_binary_int(builder, IR_SLT, part, 0) : part;
    }
}

// Operands

static bool is_shared(const TileBuilder *tile, const IrInstr *value)
{
    return is_shared_in(tile->plan, tile->lanes->region, value);
}

void fetch(TileBuilder *tile, const IrInstr *value)
{
    if (tile->held[value->id].parts || is_shared(tile, value)) {
        return;
    }
    const Pack *pack = record_pack_of(tile->lanes, value);
    if (pack) {
        unpack_member(tile, pack, value);
    } else if (tile->plan->values[value->id].residence == RESIDENCE_RECOMPUTED) {
        emit_pure(tile, value);
    } else {
        reload(tile, value);
    }
}

VirInstr *first_lane(TileBuilder *tile, const IrInstr *value, unsigned row)
{
    if (is_shared(tile, value)) {
        return frame_shared(tile->frame, value);
    }
    fetch(tile, value);
    LaneForm form = form_of(tile->lanes, value);
    assert(form.kind != SHAPE_VARYING);
    return tile->held[value->id].parts[form.by_row ? row : 0];
}

VirInstr *step_of(TileBuilder *tile, const IrInstr *value)
{
    fetch(tile, value);
    LaneForm form = form_of(tile->lanes, value);
    return form.kind == SHAPE_SCALED
               ? tile->held[value->id].step
               : vir_constant(tile->builder, value->type, 1, (uint64_t)form.stride);
}

VirInstr *lanes_of(TileBuilder *tile, const IrInstr *value, Part part)
{
    VirBuilder *builder = tile->builder;
    unsigned lanes = tile->tile.lanes;
    if (ir_is_constant(value)) {
        return vir_constant(builder, value->type, lanes, value->bits);
    }
    fetch(tile, value);
    LaneForm form = form_of(tile->lanes, value);
    if (form.kind == SHAPE_VARYING) {
        unsigned row = form.by_row ? part.row : 0;
        return tile->held[value->id].parts[row * tile->tile.columns + part.column];
    }
    VirInstr *first = first_lane(tile, value, part.row);
    if (form.kind == SHAPE_UNIFORM) {
        return vir_splat(builder, first, lanes);
    }
    uint64_t stride = form.kind == SHAPE_SCALED ? 1 : (uint64_t)form.stride;
    IrType type = value->type == IR_POINTER ? builder->function->pointer_int : value->type;
    VirInstr *steps = vir_series(builder, type, lanes, stride * part.column * lanes, stride);
    if (form.kind == SHAPE_SCALED) {
        steps = vir_binary(builder, IR_MUL, steps, vir_splat(builder, step_of(tile, value), lanes));
    }
    return value->type == IR_POINTER
               ? vir_offset(builder, first, steps)
               : vir_binary(builder, IR_ADD, vir_splat(builder, first, lanes), steps);
}

// Pure ops

static VirInstr *compute_source(const TileBuilder *tile, const IrInstr *instr, unsigned row)
{
    VirBuilder *builder = tile->builder;
    if (instr->op == IR_ADDRESS) {
        // A pointer into an interleaved variable is only an offset, until it is used.
        VirInstr *copies;
        return tile->plan->privates.places[instr->variable->id].granule
                   ? vir_constant(builder, IR_POINTER, 1, 0)
                   : private_address(tile, instr->variable, (Part){row, 0}, &copies);
    }
    VirInstr *id = tile->position[instr->dimension];
    if (instr->op == IR_GLOBAL_ID) {
        id = vir_binary(builder, IR_ADD, id, tile->frame->first_global_id[instr->dimension]);
    }
    id = vir_resize(builder, id, instr->type, false);
    return row ? vir_binary_int(builder, IR_ADD, id, row) : id;
}

static VirInstr *compute_first_lane(TileBuilder *tile, const IrInstr *instr, unsigned row)
{
    if (instr->operand_count == 0) {
        return compute_source(tile, instr, row);
    }
    VirInstr *operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = first_lane(tile, instr->operands[i], row);
    }
    VirInstr *result = build_pure(tile->builder, instr, operands);
    if (form_of(tile->lanes, instr).is_speculative) {
        vir_expect(tile->builder,
                   test_speculation(tile->builder, tile->lanes, instr, operands, result),
                   tile->on_misspeculation);
    }
    return result;
}

// The op is linear in its operands that move, so it turns their steps into its own.
static VirInstr *compute_step(TileBuilder *tile, const IrInstr *instr)
{
    VirInstr *operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        const IrInstr *operand = instr->operands[i];
        bool is_factor = (instr->op == IR_MUL || instr->op == IR_SHL) &&
                         form_of(tile->lanes, operand).kind == SHAPE_UNIFORM;
        bool is_chooser = instr->op == IR_SELECT && i == 0;
        operands[i] =
            is_factor || is_chooser ? first_lane(tile, operand, 0) : step_of(tile, operand);
    }
    return build_pure(tile->builder, instr, operands);
}

static VirInstr *compute_lane_by_lane(const TileBuilder *tile, const IrInstr *instr,
                                      VirInstr **operands, Part part)
{
    // The result may serve rows whose lanes are not those that are on in this one.
    TileBuilder view = *tile;
    if (tile->mask.by_row && !form_of(tile->lanes, instr).by_row) {
        view.mask = (Mask){0};
    }
    LaneLoop loop = begin_lane_loop(&view, part, instr->type);
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = vir_extract_at(tile->builder, operands[i], loop.lane);
    }
    return end_lane_loop(&view, &loop, build_pure(tile->builder, instr, operands));
}

static VirInstr *vector_operand(TileBuilder *tile, const IrInstr *instr, uint32_t index, Part part)
{
    const IrInstr *operand = instr->operands[index];
    bool may_be_scalar = index == 0 && (instr->op == IR_SELECT || instr->op == IR_OFFSET);
    if (may_be_scalar && form_of(tile->lanes, operand).kind == SHAPE_UNIFORM) {
        return first_lane(tile, operand, part.row);
    }
    return lanes_of(tile, operand, part);
}

static VirInstr *compute_lanes(TileBuilder *tile, const IrInstr *instr, Part part)
{
    VirInstr *operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        operands[i] = vector_operand(tile, instr, i, part);
    }
    if (instr->op == IR_LIBM) {
        return compute_lane_by_lane(tile, instr, operands, part);
    }
    return build_pure(tile->builder, instr, operands);
}

static void test_rows_agree(TileBuilder *tile, const IrInstr *instr, VirInstr *in_first_row)
{
    VirBuilder *builder = tile->builder;
    if (!form_of(tile->lanes, instr->operands[0]).by_row &&
        !form_of(tile->lanes, instr->operands[1]).by_row) {
        return;
    }
    for (unsigned row = 1; row < tile->tile.rows; row++) {
        VirInstr *in_row = compute_first_lane(tile, instr, row);
        vir_expect(builder, are_equal(builder, in_row, in_first_row), tile->on_misspeculation);
    }
}

void emit_pure(TileBuilder *tile, const IrInstr *instr)
{
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        fetch(tile, instr->operands[i]);
    }
    LaneForm form = form_of(tile->lanes, instr);
    Held *held = hold(tile, instr);
    for (unsigned i = 0; i < held_count(tile, form); i++) {
        held->parts[i] = form.kind == SHAPE_VARYING ? compute_lanes(tile, instr, part_at(tile, i))
                                                    : compute_first_lane(tile, instr, i);
    }
    if (form.kind == SHAPE_SCALED) {
        held->step = compute_step(tile, instr);
    }
    if (form.is_speculative && instr->type == IR_BOOL) {
        test_rows_agree(tile, instr, held->parts[0]);
    }
}
