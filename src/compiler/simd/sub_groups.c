// Shuffles and ballots. A shuffle whose pattern follows from the lanes' own numbers is a constant
// permutation, and one that names a single item gives a scalar. Any other looks each lane up.
#include "compiler/simd/sub_groups.h"

#include <string.h>

#include "compiler/ir/builder.h"
#include "compiler/ir/evaluate.h"
#include "compiler/passes/passes.h"
#include "compiler/simd/tile.h"

enum {
    SEARCH_DEPTH = 8,
};

// Groups as one row

static IrInstr *id_from_row(IrBuilder *builder, const IrInstr *id)
{
    IrInstr *local = ir_launch_value(builder, IR_LOCAL_ID, id->type, 0);
    for (uint32_t d = 0; d < id->dimension; d++) {
        local = ir_binary(builder, IR_UDIV, local,
                          ir_launch_value(builder, IR_LOCAL_SIZE, id->type, d));
    }
    IrInstr *size = ir_launch_value(builder, IR_LOCAL_SIZE, id->type, id->dimension);
    local = ir_binary(builder, IR_UREM, local, size);
    if (id->op == IR_LOCAL_ID) {
        return local;
    }
    IrInstr *group = ir_launch_value(builder, IR_GROUP_ID, id->type, id->dimension);
    IrInstr *offset = ir_launch_value(builder, IR_GLOBAL_OFFSET, id->type, id->dimension);
    IrInstr *first = ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, group, size), offset);
    return ir_binary(builder, IR_ADD, first, local);
}

const Variant *align_sub_groups(Arena *arena, IrFunction *function, const Variant *variant)
{
    const uint32_t *size = variant->launch.local_size;
    if (!function->sub_group_size || variant->launch.dimensions == 1 || size[1] * size[2] == 1 ||
        (size[0] != 0 && size[0] % function->sub_group_size == 0)) {
        return variant;
    }
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op == IR_LOCAL_ID || instr->op == IR_GLOBAL_ID) {
            IrBuilder builder = ir_builder_before(function, instr);
            ir_replace(instr, id_from_row(&builder, instr));
        }
    }
    ir_resolve_all(function);
    // The sizes become constants, but a size of 1 along x must not take the row's id with it.
    LaunchFacts sized = variant->launch;
    sized.local_size[0] = size[0] > 1 ? size[0] : 0;
    pass_specialize_launch(function, &sized);
    Variant *row = arena_copy(arena, variant, sizeof *variant);
    memset(row->launch.local_size, 0, sizeof row->launch.local_size);
    optimize_function(function, row);
    if (pass_reduce_divisions(function, &row->launch)) {
        optimize_function(function, row);
    }
    return row;
}

// Patterns

static bool keeps_low_bits(const IrInstr *instr)
{
    switch (instr->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
        return ir_type_is_integer(instr->operands[0]->type);
    default:
        return false;
    }
}

// A tile starts at a multiple of its width. Only the bits below that width are right.
static bool find_low_bits(const Lanes *lanes, const IrInstr *value, unsigned lane, unsigned depth,
                          uint64_t *bits)
{
    if (ir_is_constant(value) ||
        (value->op == IR_LOCAL_ID && value->dimension == lanes->tile.axis)) {
        *bits = ir_is_constant(value) ? value->bits : lane;
        return true;
    }
    if (range_of(lanes->plan->ranges, value).low_zeros >= floor_log2(tile_width(lanes->tile))) {
        *bits = 0;
        return true;
    }
    if (depth == 0 || !keeps_low_bits(value)) {
        return false;
    }
    uint64_t operands[3] = {0};
    for (uint32_t i = 0; i < value->operand_count; i++) {
        if (!find_low_bits(lanes, value->operands[i], lane, depth - 1, &operands[i])) {
            return false;
        }
    }
    return ir_evaluate(value->op, value->type, value->operands[0]->type, operands, bits);
}

// False if the value, modulo the tile's width, is not known in this lane.
static bool find_place_in_tile(const Lanes *lanes, const IrInstr *value, unsigned lane,
                               unsigned *place)
{
    uint64_t bits = 0;
    bool is_known = find_low_bits(lanes, value, lane, SEARCH_DEPTH, &bits);
    *place = (unsigned)(bits % tile_width(lanes->tile));
    return is_known;
}

bool splits_at_tile(const Lanes *lanes, const IrInstr *instr, uint64_t *stride)
{
    const IrInstr *last = instr->operands[instr->operand_count - 1];
    if ((instr->op != IR_AND && instr->op != IR_LSHR && instr->op != IR_ASHR) ||
        !ir_is_constant(last)) {
        return false;
    }
    uint64_t low = tile_width(lanes->tile) - 1;
    uint64_t shift = last->bits & (ir_type_bits(instr->type) - 1);
    uint64_t kept = low & (instr->op == IR_AND ? last->bits : UINT64_MAX << shift);
    *stride = instr->op == IR_AND && kept == low;
    unsigned place = 0;
    return (kept == 0 || *stride == 1) &&
           find_place_in_tile(lanes, instr->operands[0], 0, &place) && place == 0;
}

// Code

// The whole sub-group's values in one vector, with zeros in the lanes that are off.
static Value live_values(TileWriter *tile, const IrInstr *value)
{
    Value *parts = ARENA_ARRAY(tile->writer->arena, Value, tile->tile.columns);
    for (unsigned column = 0; column < tile->tile.columns; column++) {
        Part part = {0, column};
        Value mask = mask_part(tile, tile->mask, part);
        Value lanes = lanes_of(tile, value, part);
        parts[column] = mask.name ? ll_binary(tile->writer, "and", lanes, mask) : lanes;
    }
    return ll_join(tile->writer, parts, tile->tile.columns);
}

static bool find_picks(const TileWriter *tile, const IrInstr *item, unsigned *picks)
{
    for (unsigned lane = 0; lane < tile_width(tile->tile); lane++) {
        if (!find_place_in_tile(tile->lanes, item, lane, &picks[lane])) {
            return false;
        }
    }
    return true;
}

// Within one register LLVM finds the instruction that permutes. Beyond, it would spill the values
// again for each lane.
static Value look_up(const TileWriter *tile, Value values, Value slot, Value item)
{
    Writer *writer = tile->writer;
    if (tile->tile.columns == 1) {
        return ll_extract_at(writer, values, item);
    }
    Value offset = ll_binary_int(writer, "mul", item, sizeof(uint32_t));
    return ll_load(writer, IR_I32, 1, ll_offset(writer, ll_slot_address(slot), offset),
                   sizeof(uint32_t));
}

static void look_up_each_lane(TileWriter *tile, Value values, const IrInstr *item, Held *held)
{
    Writer *writer = tile->writer;
    Value slot = ll_slot_with(writer, values);
    for (unsigned column = 0; column < tile->tile.columns; column++) {
        Value items =
            ll_binary_int(writer, "and", lanes_of(tile, item, (Part){0, column}), values.lanes - 1);
        Value result = ll_like(writer, items, 0);
        for (unsigned lane = 0; lane < items.lanes; lane++) {
            Value found = look_up(tile, values, slot, ll_extract(writer, items, lane));
            result = ll_value(writer, IR_I32, items.lanes, "insertelement %s, %s, i32 %u",
                              ll_typed(writer, result), ll_typed(writer, found), lane);
        }
        held->parts[column] = result;
    }
}

void emit_shuffle(TileWriter *tile, const IrInstr *shuffle)
{
    Writer *writer = tile->writer;
    const IrInstr *item = shuffle->operands[1];
    Value values = live_values(tile, shuffle->operands[0]);
    Held *held = hold(tile, shuffle);
    unsigned picks[SHUFFLE_LIMIT] = {0};
    if (form_of(tile->lanes, shuffle).kind == FORM_UNIFORM) {
        Value lane = ll_binary_int(writer, "and", first_lane(tile, item, 0), values.lanes - 1);
        held->parts[0] = ll_extract_at(writer, values, lane);
    } else if (find_picks(tile, item, picks)) {
        size_t lanes = tile->tile.lanes;
        for (unsigned column = 0; column < tile->tile.columns; column++) {
            held->parts[column] =
                ll_shuffle(writer, values, values, tile->tile.lanes, picks + column * lanes);
        }
    } else {
        look_up_each_lane(tile, values, item, held);
    }
}

// No sub-group here has a second word.
void emit_ballot(TileWriter *tile, const IrInstr *ballot)
{
    Writer *writer = tile->writer;
    Value values = live_values(tile, ballot->operands[0]);
    Value votes = ll_compare(writer, "icmp ne", values, ll_like(writer, values, 0));
    hold(tile, ballot)->parts[0] = lane_bits(writer, ll_cast(writer, "sext", votes, IR_I32));
}
