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
static VirInstr *live_values(TileBuilder *tile, const IrInstr *value)
{
    VirInstr **parts = ARENA_ARRAY(tile->builder->arena, VirInstr *, tile->tile.columns);
    for (unsigned column = 0; column < tile->tile.columns; column++) {
        Part part = {0, column};
        VirInstr *mask = mask_part(tile, tile->mask, part);
        VirInstr *lanes = lanes_of(tile, value, part);
        parts[column] = blend(tile->builder, mask, lanes, vir_like(tile->builder, lanes, 0));
    }
    return vir_join(tile->builder, parts, tile->tile.columns);
}

static bool find_picks(const TileBuilder *tile, const IrInstr *item, unsigned *picks)
{
    for (unsigned lane = 0; lane < tile_width(tile->tile); lane++) {
        if (!find_place_in_tile(tile->lanes, item, lane, &picks[lane])) {
            return false;
        }
    }
    return true;
}

// One register is permuted. Values in several are looked up on the stack.
static void look_up_each_lane(TileBuilder *tile, VirInstr *values, const IrInstr *item, Held *held)
{
    VirBuilder *builder = tile->builder;
    VirInstr *table = NULL;
    if (tile->tile.columns > 1) {
        table = vir_stack(builder, values->lanes * sizeof(uint32_t));
        vir_store(builder, table, values, sizeof(uint32_t));
    }
    for (unsigned column = 0; column < tile->tile.columns; column++) {
        VirInstr *items = vir_binary_int(builder, IR_AND, lanes_of(tile, item, (Part){0, column}),
                                         values->lanes - 1);
        if (!table) {
            held->parts[column] = vir_binary(builder, VIR_PERMUTE, values, items);
            continue;
        }
        VirInstr *offsets = vir_binary_int(builder, IR_MUL, items, sizeof(uint32_t));
        VirInstr *found[LANE_LIMIT];
        for (unsigned lane = 0; lane < items->lanes; lane++) {
            VirInstr *address = vir_offset(builder, table, vir_extract(builder, offsets, lane));
            found[lane] = vir_load(builder, IR_I32, 1, address, sizeof(uint32_t));
        }
        held->parts[column] = vir_join(builder, found, items->lanes);
    }
}

void emit_shuffle(TileBuilder *tile, const IrInstr *shuffle)
{
    VirBuilder *builder = tile->builder;
    const IrInstr *item = shuffle->operands[1];
    VirInstr *values = live_values(tile, shuffle->operands[0]);
    Held *held = hold(tile, shuffle);
    unsigned picks[VIR_LANE_LIMIT] = {0};
    if (form_of(tile->lanes, shuffle).kind == SHAPE_UNIFORM) {
        VirInstr *lane =
            vir_binary_int(builder, IR_AND, first_lane(tile, item, 0), values->lanes - 1);
        held->parts[0] = vir_extract_at(builder, values, lane);
    } else if (find_picks(tile, item, picks)) {
        size_t lanes = tile->tile.lanes;
        for (unsigned column = 0; column < tile->tile.columns; column++) {
            held->parts[column] =
                vir_shuffle(builder, values, values, tile->tile.lanes, picks + column * lanes);
        }
    } else {
        look_up_each_lane(tile, values, item, held);
    }
}

// No sub-group here has a second word.
void emit_ballot(TileBuilder *tile, const IrInstr *ballot)
{
    VirBuilder *builder = tile->builder;
    VirInstr *values = live_values(tile, ballot->operands[0]);
    VirInstr *votes = vir_binary(builder, IR_NE, values, vir_like(builder, values, 0));
    hold(tile, ballot)->parts[0] = vir_ask_mask(builder, VIR_MASK_BITS, votes);
}
