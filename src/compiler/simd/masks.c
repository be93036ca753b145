// Which lanes are on.
#include "compiler/simd/tile.h"

Value is_on(Writer *writer, Value part)
{
    return ll_compare(writer, "icmp slt", part, ll_like(writer, part, 0));
}

Value lane_bits(Writer *writer, Value part)
{
    Value bits = ll_value(writer, IR_VOID, 1, "bitcast %s to i%u",
                          ll_typed(writer, is_on(writer, part)), part.lanes);
    if (part.lanes == 32) {
        return (Value){IR_I32, 1, bits.name};
    }
    return ll_value(writer, IR_I32, 1, "zext i%u %s to i32", part.lanes, bits.name);
}

Value any_lane(Writer *writer, Value part)
{
    Value bits = lane_bits(writer, part);
    return ll_compare(writer, "icmp ne", bits, ll_like(writer, bits, 0));
}

Value all_lanes(Writer *writer, Value part)
{
    Value bits = lane_bits(writer, part);
    return ll_compare(writer, "icmp eq", bits, ll_like(writer, bits, (1U << part.lanes) - 1));
}

Value blend(Writer *writer, Value part, Value if_on, Value if_off)
{
    return part.name ? ll_select(writer, is_on(writer, part), if_on, if_off) : if_on;
}

Value mask_part(const TileWriter *tile, Mask mask, Part part)
{
    if (!mask.parts) {
        return (Value){0};
    }
    return mask.parts[(mask.by_row ? part.row * tile->tile.columns : 0) + part.column];
}

Mask mask_where(TileWriter *tile, Mask mask, const IrInstr *condition, bool is_negated)
{
    Writer *writer = tile->writer;
    Mask result = {.by_row = mask.by_row || form_of(tile->lanes, condition).by_row};
    unsigned count = part_count(tile, result.by_row);
    result.parts = ARENA_ARRAY(writer->arena, Value, count);
    for (unsigned i = 0; i < count; i++) {
        Value part = lanes_of(tile, condition, part_at(tile, i));
        part = is_negated ? ll_not(writer, part) : part;
        Value before = mask_part(tile, mask, part_at(tile, i));
        result.parts[i] = before.name ? ll_binary(writer, "and", before, part) : part;
    }
    return result;
}

static Value combine(Writer *writer, const char *op, const Value *parts, unsigned count)
{
    if (count == 1) {
        return parts[0];
    }
    Value low = combine(writer, op, parts, count / 2);
    return ll_binary(writer, op, low, combine(writer, op, parts + count / 2, count - count / 2));
}

Value mask_any(const TileWriter *tile, Mask mask)
{
    return any_lane(tile->writer,
                    combine(tile->writer, "or", mask.parts, part_count(tile, mask.by_row)));
}

Value mask_all(const TileWriter *tile, Mask mask)
{
    return all_lanes(tile->writer,
                     combine(tile->writer, "and", mask.parts, part_count(tile, mask.by_row)));
}

Value safe_in_row(const TileWriter *tile, Value pointer, unsigned row)
{
    if (!tile->mask.by_row) {
        return pointer;
    }
    Mask of_row = {.parts = tile->mask.parts + (size_t)row * tile->tile.columns};
    return ll_select(tile->writer, mask_any(tile, of_row), pointer, tile->frame->sink);
}

LaneLoop begin_lane_loop(const TileWriter *tile, Part part, IrType result_type)
{
    Writer *writer = tile->writer;
    unsigned lanes = tile->tile.lanes;
    Value mask = mask_part(tile, tile->mask, part);
    Value all = ll_constant(writer, IR_I32, 1, (1U << lanes) - 1);
    LaneLoop loop = {.remaining = ll_slot_with(writer, mask.name ? lane_bits(writer, mask) : all)};
    if (result_type != IR_VOID) {
        loop.results = ll_slot_with(writer, ll_constant(writer, result_type, lanes, 0));
    }
    loop.head = ll_label(writer);
    loop.end = ll_label(writer);
    ll_begin(writer, loop.head);
    Value bits = ll_get(writer, loop.remaining);
    ll_jump_if(writer, ll_compare(writer, "icmp eq", bits, ll_like(writer, bits, 0)), loop.end);
    loop.lane =
        ll_intrinsic(writer, "cttz", 2, (Value[]){bits, ll_constant(writer, IR_BOOL, 1, 1)});
    ll_set(writer, loop.remaining,
           ll_binary(writer, "and", bits, ll_binary_int(writer, "sub", bits, 1)));
    return loop;
}

Value end_lane_loop(const TileWriter *tile, const LaneLoop *loop, Value result)
{
    Writer *writer = tile->writer;
    if (loop->results.name) {
        Value offset = ll_binary_int(writer, "mul", loop->lane, ll_size(writer, result.type));
        ll_store(writer, result, ll_offset(writer, ll_slot_address(loop->results), offset), 1);
    }
    ll_jump(writer, loop->head, loop->end);
    return loop->results.name ? ll_get(writer, loop->results) : loop->results;
}
