// Stores. Masked ones are slow on many processors, so a part whose lanes are all on takes a plain
// one. A large output that the kernel never reads bypasses the cache.

#include "compiler/simd/access.h"

enum {

    STREAMED_SIZE = 8 << 20, // of all that one store writes in a launch, at least
};

// The fields of each lane in turn.
static Value interleave(const Access *access, const Value *fields)
{
    unsigned count = access->field_count;
    if (count == 1) {
        return fields[0];
    }
    unsigned lanes = fields[0].lanes;
    Value low = fields[0];
    Value high = fields[1];
    if (count > 2) {
        low = ll_join(access->writer, fields, 2);
        high = ll_join(access->writer, (Value[]){fields[2], fields[count - 1]}, 2);
    }
    unsigned picks[SHUFFLE_LIMIT];
    for (unsigned i = 0; i < lanes * count; i++) {
        picks[i] = i % count * lanes + i / count;
    }
    return ll_shuffle(access->writer, low, high, lanes * count, picks);
}

static void split_into_records(const Access *access, const Value *fields, Value *records)
{
    Writer *writer = access->writer;
    unsigned count = access->field_count;
    Value quads[4] = {fields[0], fields[1], fields[2], fields[3]};
    Value all = {0};
    if (is_quad(access)) {
        transpose_quads(writer, quads);
    } else {
        all = interleave(access, fields);
    }
    for (unsigned lane = 0; lane < fields[0].lanes; lane++) {
        records[lane] = all.name ? ll_pick(writer, all, count, (int)(lane * count), 1)
                                 : ll_pick(writer, quads[lane % 4], 4, (int)(lane / 4 * 4), 1);
    }
}

static void scatter(const Access *access, const Value *fields)
{
    Writer *writer = access->writer;
    Label skip = ll_label(writer);
    if (access->mask.name && part_count(access->tile, true) > 1) {
        ll_jump_unless(writer, any_lane(writer, access->mask), skip);
    }
    Value pointers[LANE_LIMIT];
    Value records[LANE_LIMIT];
    lane_pointers(access, pointers);
    split_into_records(access, fields, records);
    for (unsigned lane = 0; lane < fields[0].lanes; lane++) {
        ll_store(writer, records[lane], pointers[lane], access->alignment);
    }
    ll_begin(writer, skip);
}

static bool may_stream(const Access *access, unsigned vector_size)
{
    const TileWriter *tile = access->tile;
    const Plan *plan = tile->plan;
    unsigned row_size = vector_size * tile->tile.columns;
    return plan->target->has_streaming_stores && plan->values[access->instr->id].is_to_output &&
           !tile->mask.parts && tile->tile.rows == 1 && tile->tile.axis == 0 &&
           tile->loop_depth == 0 && is_power_of_two(vector_size) && vector_size >= 16 &&
           row_size >= CACHE_LINE_SIZE &&
           (plan->joins_groups ||
            plan->launch->local_size[0] * record_size(access) >= 8 * CACHE_LINE_SIZE);
}

static void store_whole(const Access *access, const Value *fields)
{
    Writer *writer = access->writer;
    Value all;
    if (is_quad(access)) {
        Value records[LANE_LIMIT];
        split_into_records(access, fields, records);
        all = ll_join(writer, records, fields[0].lanes);
    } else {
        all = interleave(access, fields);
    }
    unsigned size = fields[0].lanes * record_size(access);
    Label plain = ll_label(writer);
    Label end = ll_label(writer);
    if (may_stream(access, size)) {
        Frame *frame = access->tile->frame;
        unsigned alignment = MIN(size, frame->plan->target->vector_bytes);
        Value least = ll_like(writer, frame->launch_items, STREAMED_SIZE / record_size(access));
        Value is_small = ll_compare(writer, "icmp ult", frame->launch_items, least);
        Value address = ll_cast(writer, "ptrtoint", access->base, writer->pointer_int);
        Value objection =
            ll_binary(writer, "or", address, ll_resize(writer, is_small, address.type, false));
        objection = ll_binary_int(writer, "and", objection, alignment - 1);
        ll_jump_if(writer, ll_compare(writer, "icmp ne", objection, ll_like(writer, objection, 0)),
                   plain);
        ll_line(writer, "store %s, ptr %s, align %u, !nontemporal !1", ll_typed(writer, all),
                access->base.name, alignment);
        ll_jump(writer, end, plain);
        frame->has_streamed = true;
    }
    ll_store(writer, all, access->base, access->alignment);
    ll_begin(writer, end);
}

static void store_with_mask(const Access *access, Value value)
{
    Writer *writer = access->writer;
    Value arguments[] = {value, access->base, ll_constant(writer, IR_I32, 1, access->alignment),
                         is_on(writer, access->mask)};
    ll_call(writer, IR_VOID, 1,
            text_format(writer->arena, "llvm.masked.store.%s.p0", ll_suffix(writer, value)),
            COUNT_OF(arguments), arguments);
}

static void store_contiguous(const Access *access, const Value *fields)
{
    Writer *writer = access->writer;
    if (!access->mask.name) {
        store_whole(access, fields);
        return;
    }
    if (access->may_touch_others && access->field_count == 1) {
        Value before =
            ll_load(writer, access->type, fields[0].lanes, access->base, access->alignment);
        ll_store(writer, blend(writer, access->mask, fields[0], before), access->base,
                 access->alignment);
        return;
    }
    Label partial = ll_label(writer);
    Label end = ll_label(writer);
    if (!access->tile->plan->target->has_mask_registers || !has_masked_instruction(access)) {
        ll_jump_unless(writer, all_lanes(writer, access->mask), partial);
        store_whole(access, fields);
        ll_jump(writer, end, partial);
    }
    if (has_masked_instruction(access)) {
        store_with_mask(access, fields[0]);
    } else {
        scatter(access, fields);
    }
    ll_begin(writer, end);
}

static void store_reversed(const Access *access, Value value)
{
    Writer *writer = access->writer;
    int last = (int)value.lanes - 1;
    Access forward = *access;
    forward.base = ll_offset_by(writer, access->base, access->stride * last);
    forward.stride = -access->stride;
    if (access->mask.name) {
        forward.mask = ll_pick(writer, access->mask, value.lanes, last, -1);
    }
    Value fields[BUNDLE_LIMIT] = {ll_pick(writer, value, value.lanes, last, -1)};
    store_contiguous(&forward, fields);
}

// Usually one lane is on, as in `if (l == 0)`.
static void store_to_one_place(const Access *access, Value value)
{
    LaneLoop loop = begin_lane_loop(access->tile, access->part, IR_VOID);
    Value lane = ll_extract_at(access->writer, value, loop.lane);
    ll_store(access->writer, lane, access->base, access->alignment);
    end_lane_loop(access->tile, &loop, lane);
}

static void store_part(const Access *access, const Value *fields)
{
    Writer *writer = access->writer;
    int64_t size = record_size(access);
    Label otherwise = ll_label(writer);
    Access regular;
    if (try_regular(access, &regular, otherwise)) {
        Label end = ll_label(writer);
        store_contiguous(&regular, fields);
        ll_jump(writer, end, otherwise);
        scatter(access, fields);
        ll_begin(writer, end);
    } else if (access->is_regular && access->stride == size) {
        store_contiguous(access, fields);
    } else if (access->is_regular && access->stride == -size && access->field_count == 1) {
        store_reversed(access, fields[0]);
    } else if (access->is_regular && access->stride == 0) {
        store_to_one_place(access, fields[0]);
    } else {
        scatter(access, fields);
    }
}

static void pack(const Access *access, Value *fields)
{
    Writer *writer = access->writer;
    unsigned bits = ir_type_bits(fields[0].type);
    for (unsigned field = 0; field < access->packed_count; field++) {
        Value wide = ll_resize(writer, fields[field], access->type, false);
        Value shifted = ll_binary_int(writer, "shl", wide, (uint64_t)field * bits);
        fields[0] = field ? ll_binary(writer, "or", fields[0], shifted) : shifted;
    }
}

static bool is_scalar_store(TileWriter *tile, const IrInstr *store)
{
    return form_of(tile->lanes, store->operands[0]).kind == FORM_UNIFORM &&
           form_of(tile->lanes, store->operands[1]).kind == FORM_UNIFORM &&
           (tile->tile.lanes == 1 || !interleaving_of(tile->plan, store));
}

static void emit_crossing_store(TileWriter *tile, const IrInstr *store)
{
    for (unsigned i = 0; i < part_count(tile, true); i++) {
        Part part = part_at(tile, i);
        if (part.row % 4 != 0) {
            continue;
        }
        Access access = describe_access(tile, store, NULL, part);
        access.field_count = 4;
        Value fields[BUNDLE_LIMIT];
        for (unsigned row = 0; row < 4; row++) {
            fields[row] = lanes_of(tile, store->operands[1], (Part){part.row + row, part.column});
        }
        scatter(&access, fields);
    }
}

void emit_store(TileWriter *tile, const IrInstr *store)
{
    if (is_scalar_store(tile, store)) {
        for (unsigned row = 0; row < tile->tile.rows; row++) {
            Access access = describe_access(tile, store, NULL, (Part){row, 0});
            Value address = safe_in_row(tile, access.base, row);
            ll_store(tile->writer, first_lane(tile, store->operands[1], row), address,
                     access.alignment);
        }
        return;
    }
    if (!tile->mask.parts && crosses_rows(tile->lanes, store)) {
        emit_crossing_store(tile, store);
        return;
    }
    const Bundle *bundle = useful_bundle(tile->lanes, store);
    if (bundle && bundle->leader != store) {
        return;
    }
    for (unsigned i = 0; i < part_count(tile, true); i++) {
        Access access = describe_access(tile, store, bundle, part_at(tile, i));
        Value fields[BUNDLE_LIMIT] = {0};
        for (unsigned field = 0; field < (bundle ? bundle->count : 1); field++) {
            const IrInstr *member = bundle ? bundle->members[field] : store;
            fields[field] = lanes_of(tile, member->operands[1], access.part);
        }
        pack(&access, fields);
        store_part(&access, fields);
    }
}
