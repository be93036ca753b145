// Which lanes are on.
#include "compiler/simd/tile.h"

VirInstr *blend(VirBuilder *builder, VirInstr *part, VirInstr *if_on, VirInstr *if_off)
{
    return part ? vir_select(builder, part, if_on, if_off) : if_on;
}

VirInstr *mask_part(const TileBuilder *tile, Mask mask, Part part)
{
    if (!mask.parts) {
        return NULL;
    }
    return mask.parts[(mask.by_row ? part.row * tile->tile.columns : 0) + part.column];
}

Mask mask_where(TileBuilder *tile, Mask mask, const IrInstr *condition, bool is_negated)
{
    VirBuilder *builder = tile->builder;
    Mask result = {.by_row = mask.by_row || form_of(tile->lanes, condition).by_row};
    unsigned count = part_count(tile, result.by_row);
    result.parts = ARENA_ARRAY(builder->arena, VirInstr *, count);
    for (unsigned i = 0; i < count; i++) {
        VirInstr *part = lanes_of(tile, condition, part_at(tile, i));
        part = is_negated ? vir_not(builder, part) : part;
        VirInstr *before = mask_part(tile, mask, part_at(tile, i));
        result.parts[i] = before ? vir_binary(builder, IR_AND, before, part) : part;
    }
    return result;
}

static VirInstr *combine(VirBuilder *builder, IrOp op, VirInstr **parts, unsigned count)
{
    if (count == 1) {
        return parts[0];
    }
    VirInstr *low = combine(builder, op, parts, count / 2);
    return vir_binary(builder, op, low, combine(builder, op, parts + count / 2, count - count / 2));
}

VirInstr *mask_any(const TileBuilder *tile, Mask mask)
{
    return vir_ask_mask(tile->builder, VIR_ANY,
                        combine(tile->builder, IR_OR, mask.parts, part_count(tile, mask.by_row)));
}

VirInstr *mask_all(const TileBuilder *tile, Mask mask)
{
    return vir_ask_mask(tile->builder, VIR_ALL,
                        combine(tile->builder, IR_AND, mask.parts, part_count(tile, mask.by_row)));
}

VirInstr *safe_in_row(const TileBuilder *tile, VirInstr *pointer, unsigned row)
{
    if (!tile->mask.by_row) {
        return pointer;
    }
    Mask of_row = {.parts = tile->mask.parts + (size_t)row * tile->tile.columns};
    return vir_select(tile->builder, mask_any(tile, of_row), pointer, tile->frame->sink);
}

LaneLoop begin_lane_loop(const TileBuilder *tile, Part part, IrType result_type)
{
    VirBuilder *builder = tile->builder;
    unsigned lanes = tile->tile.lanes;
    VirInstr *mask = mask_part(tile, tile->mask, part);
    VirInstr *all = vir_constant(builder, IR_I32, 1, (1U << lanes) - 1);
    VirVariable *remaining =
        vir_variable_with(builder, mask ? vir_ask_mask(builder, VIR_MASK_BITS, mask) : all);
    LaneLoop loop = {
        .result_type = result_type, .head = vir_block(builder), .end = vir_block(builder)};
    if (result_type != IR_VOID) {
        unsigned size = vir_type_size(builder->function, result_type);
        loop.results = vir_stack(builder, lanes * size);
        vir_store(builder, loop.results, vir_constant(builder, result_type, lanes, 0), size);
    }
    vir_begin(builder, loop.head);
    VirInstr *bits = vir_get(builder, remaining);
    vir_jump_if(builder, vir_binary_int(builder, IR_EQ, bits, 0), loop.end);
    loop.lane = vir_unary(builder, VIR_CTZ, bits);
    vir_set(builder, remaining,
            vir_binary(builder, IR_AND, bits, vir_binary_int(builder, IR_SUB, bits, 1)));
    return loop;
}

VirInstr *end_lane_loop(const TileBuilder *tile, const LaneLoop *loop, VirInstr *result)
{
    VirBuilder *builder = tile->builder;
    if (!loop->results) {
        vir_jump(builder, loop->head, loop->end);
        return NULL;
    }
    unsigned size = vir_type_size(builder->function, loop->result_type);
    VirInstr *offset = vir_binary_int(builder, IR_MUL, loop->lane, size);
    vir_store(builder, vir_offset(builder, loop->results, offset), result, size);
    vir_jump(builder, loop->head, loop->end);
    return vir_load(builder, loop->result_type, tile->tile.lanes, loop->results, size);
}
