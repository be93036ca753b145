// Stores. Masked ones are slow on many processors, so a part whose lanes are all on takes a plain
// one. A large output that the kernel never reads bypasses the cache.

#include "compiler/simd/access.h"

enum {
    STREAMED_SIZE = 8 << 20, // of all that one store writes in a launch, at least
};

// The fields of each lane in turn.
static VirInstr *interleave(VirBuilder *builder, VirInstr **fields, unsigned count)
{
    if (count == 1) {
        return fields[0];
    }
    unsigned lanes = fields[0]->lanes;
    VirInstr *low = fields[0];
    VirInstr *high = fields[1];
    if (count > 2) {
        low = vir_join(builder, fields, 2);
        high = vir_join(builder, (VirInstr *[]){fields[2], fields[count - 1]}, 2);
    }
    unsigned picks[VIR_LANE_LIMIT];
    for (unsigned i = 0; i < lanes * count; i++) {
        picks[i] = i % count * lanes + i / count;
    }
    return vir_shuffle(builder, low, high, lanes * count, picks);
}

static void transpose_into_records(VirBuilder *builder, VirInstr **fields, unsigned count,
                                   VirInstr **records)
{
    VirInstr *quads[4] = {fields[0], fields[1], fields[2], fields[count - 1]};
    transpose_quads(builder, quads);
    for (unsigned lane = 0; lane < fields[0]->lanes; lane++) {
        records[lane] = vir_pick(builder, quads[lane % 4], count, (int)(lane / 4 * 4), 1);
    }
}

VirInstr *join_records(VirBuilder *builder, VirInstr **fields, unsigned count)
{
    if (count != 4 || vir_type_size(builder->function, fields[0]->type) != 4) {
        return interleave(builder, fields, count);
    }
    VirInstr *records[LANE_LIMIT];
    transpose_into_records(builder, fields, count, records);
    return vir_join(builder, records, fields[0]->lanes);
}

static VirInstr *all_records(const Access *access, VirInstr **fields)
{
    return access->keeps_records ? fields[0]
                                 : join_records(access->builder, fields, access->field_count);
}

static void split_into_records(const Access *access, VirInstr **fields, VirInstr **records)
{
    VirBuilder *builder = access->builder;
    unsigned count = access->field_count;
    if (count > 2 && vir_type_size(builder->function, access->type) == 4 &&
        !access->keeps_records) {
        transpose_into_records(builder, fields, count, records);
        return;
    }
    VirInstr *all = all_records(access, fields);
    for (unsigned lane = 0; lane < all->lanes / count; lane++) {
        records[lane] = vir_pick(builder, all, count, (int)(lane * count), 1);
    }
}

static void scatter(const Access *access, VirInstr **fields)
{
    VirBuilder *builder = access->builder;
    VirBlock *skip = vir_block(builder);
    if (is_cheaper_unmasked(access)) {
        VirBlock *partial = vir_block(builder);
        Access whole = *access;
        whole.mask = NULL;
        vir_jump_unless(builder, vir_ask_mask(builder, VIR_ALL, access->mask), partial);
        scatter(&whole, fields);
        vir_jump(builder, skip, partial);
    }
    if (access->mask && part_count(access->tile, true) > 1) {
        vir_jump_unless(builder, vir_ask_mask(builder, VIR_ANY, access->mask), skip);
    }
    VirInstr *pointers[LANE_LIMIT];
    VirInstr *records[LANE_LIMIT];
    lane_pointers(access, pointers);
    split_into_records(access, fields, records);
    for (unsigned lane = 0; lane < access->tile->tile.lanes; lane++) {
        vir_store(builder, pointers[lane], records[lane], access->alignment);
    }
    vir_begin(builder, skip);
}

static bool may_stream(const Access *access, unsigned vector_size)
{
    const TileBuilder *tile = access->tile;
    const Plan *plan = tile->plan;
    unsigned row_size = vector_size * tile->tile.columns;
    return plan->target->has_streaming_stores && plan->values[access->instr->id].is_to_output &&
           !tile->mask.parts && tile->tile.rows == 1 && tile->tile.axis == 0 &&
           tile->loop_depth == 0 && is_power_of_two(vector_size) && vector_size >= 16 &&
           row_size >= CACHE_LINE_SIZE &&
           (plan->joins_groups ||
            plan->launch->local_size[0] * record_size(access) >= 8 * CACHE_LINE_SIZE);
}

static VirInstr *pack_fields(VirBuilder *builder, IrType type, unsigned count, VirInstr **fields)
{
    VirInstr *packed = vir_resize(builder, fields[0], type, false);
    for (unsigned field = 1; field < count; field++) {
        VirInstr *wide = vir_resize(builder, fields[field], type, false);
        wide =
            vir_binary_int(builder, IR_SHL, wide, (uint64_t)field * ir_type_bits(fields[0]->type));
        packed = vir_binary(builder, IR_OR, packed, wide);
    }
    return packed;
}

// Four records of three bytes make three words, each from the end of one and the start of the next.
static VirInstr *interleave_byte_triples(VirBuilder *builder, VirInstr **fields)
{
    VirInstr *records = pack_fields(builder, IR_I32, 3, fields);
    unsigned lanes = records->lanes;
    VirInstr *halves[2];
    for (unsigned next = 0; next < 2; next++) {
        unsigned picks[LANE_LIMIT];
        uint64_t shifts[LANE_LIMIT];
        for (unsigned word = 0; word < lanes; word++) {
            picks[word] = MIN(word * 4 / 3 + next, lanes - 1);
            shifts[word] = next ? 24 - word % 3 * 8 : word % 3 * 8;
        }
        halves[next] = vir_binary(builder, next ? IR_SHL : IR_LSHR,
                                  vir_shuffle(builder, records, records, lanes, picks),
                                  vir_constant_of(builder->function, IR_I32, lanes, shifts));
    }
    return vir_pick(builder, vir_binary(builder, IR_OR, halves[0], halves[1]), lanes / 4 * 3, 0, 1);
}

static void store_whole(const Access *access, VirInstr **fields)
{
    VirBuilder *builder = access->builder;
    VirInstr *all = record_size(access) == 3 ? interleave_byte_triples(builder, fields)
                                             : all_records(access, fields);
    unsigned size = access->tile->tile.lanes * record_size(access);
    VirBlock *plain = vir_block(builder);
    VirBlock *end = vir_block(builder);
    if (may_stream(access, size)) {
        Frame *frame = access->tile->frame;
        unsigned alignment = MIN(size, frame->plan->target->vector_bytes);
        VirInstr *least =
            vir_like(builder, frame->launch_items, STREAMED_SIZE / record_size(access));
        VirInstr *is_small = vir_binary(builder, IR_ULT, frame->launch_items, least);
        VirInstr *address =
            vir_convert(builder, IR_POINTER_TO_INT, builder->function->pointer_int, access->base);
        VirInstr *objection = vir_binary(builder, IR_OR, address,
                                         vir_resize(builder, is_small, address->type, false));
        objection = vir_binary_int(builder, IR_AND, objection, alignment - 1);
        vir_jump_if(builder, vir_binary(builder, IR_NE, objection, vir_like(builder, objection, 0)),
                    plain);
        vir_store(builder, access->base, all, alignment)->fields.is_streaming = true;
        vir_jump(builder, end, plain);
        frame->has_streamed = true;
    }
    vir_store(builder, access->base, all, access->alignment);
    vir_begin(builder, end);
}

static void store_with_mask(const Access *access, VirInstr *value)
{
    vir_build(access->builder,
              (VirInstr){.op = VIR_MASKED_STORE,
                         .lanes = 1,
                         .operand_count = 3,
                         .operands = (VirInstr *[]){access->base, value, access->mask},
                         .fields.alignment = access->alignment});
}

static void store_contiguous(const Access *access, VirInstr **fields)
{
    VirBuilder *builder = access->builder;
    if (!access->mask) {
        store_whole(access, fields);
        return;
    }
    if (access->may_touch_others && access->field_count == 1) {
        VirInstr *before =
            vir_load(builder, access->type, fields[0]->lanes, access->base, access->alignment);
        vir_store(builder, access->base, blend(builder, access->mask, fields[0], before),
                  access->alignment);
        return;
    }
    VirBlock *partial = vir_block(builder);
    VirBlock *end = vir_block(builder);
    if (!access->tile->plan->target->has_mask_registers || !has_masked_instruction(access)) {
        vir_jump_unless(builder, vir_ask_mask(builder, VIR_ALL, access->mask), partial);
        store_whole(access, fields);
        vir_jump(builder, end, partial);
    }
    if (has_masked_instruction(access)) {
        store_with_mask(access, fields[0]);
    } else {
        scatter(access, fields);
    }
    vir_begin(builder, end);
}

static void store_reversed(const Access *access, VirInstr *value)
{
    VirBuilder *builder = access->builder;
    int last = (int)value->lanes - 1;
    Access forward = *access;
    forward.base = vir_offset_by(builder, access->base, access->stride * last);
    forward.stride = -access->stride;
    if (access->mask) {
        VirInstr *mask = vir_convert(builder, IR_SEXT, IR_I32, access->mask);
        forward.mask =
            vir_binary_int(builder, IR_SLT, vir_pick(builder, mask, value->lanes, last, -1), 0);
    }
    VirInstr *fields[BUNDLE_LIMIT] = {vir_pick(builder, value, value->lanes, last, -1)};
    store_contiguous(&forward, fields);
}

// Usually one lane is on, as in `if (l == 0)`.
static void store_to_one_place(const Access *access, VirInstr *value)
{
    LaneLoop loop = begin_lane_loop(access->tile, access->part, IR_VOID);
    VirInstr *lane = vir_extract_at(access->builder, value, loop.lane);
    vir_store(access->builder, access->base, lane, access->alignment);
    end_lane_loop(access->tile, &loop, lane);
}

static void store_part(const Access *access, VirInstr **fields)
{
    VirBuilder *builder = access->builder;
    int64_t size = record_size(access);
    VirBlock *otherwise = vir_block(builder);
    Access regular;
    if (try_regular(access, &regular, otherwise)) {
        VirBlock *end = vir_block(builder);
        store_contiguous(&regular, fields);
        vir_jump(builder, end, otherwise);
        scatter(access, fields);
        vir_begin(builder, end);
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

static bool is_scalar_store(TileBuilder *tile, const IrInstr *store)
{
    return form_of(tile->lanes, store->operands[0]).kind == SHAPE_UNIFORM &&
           form_of(tile->lanes, store->operands[1]).kind == SHAPE_UNIFORM &&
           (tile->tile.lanes == 1 || !interleaving_of(tile->plan, store));
}

static void emit_crossing_store(TileBuilder *tile, const IrInstr *store)
{
    for (unsigned i = 0; i < part_count(tile, true); i++) {
        Part part = part_at(tile, i);
        if (part.row % 4 != 0) {
            continue;
        }
        Access access = describe_access(tile, store, NULL, part);
        access.field_count = 4;
        VirInstr *fields[BUNDLE_LIMIT];
        for (unsigned row = 0; row < 4; row++) {
            fields[row] = lanes_of(tile, store->operands[1], (Part){part.row + row, part.column});
        }
        scatter(&access, fields);
    }
}

static void collect_fields(const Access *access, const Bundle *bundle, VirInstr **fields)
{
    TileBuilder *tile = access->tile;
    if (access->keeps_records) {
        fields[0] =
            record_operand(tile, record_pack_of(tile->lanes, access->instr), 1, access->part);
        return;
    }
    for (unsigned field = 0; field < (bundle ? bundle->count : 1); field++) {
        const IrInstr *member = bundle ? bundle->members[field] : access->instr;
        fields[field] = lanes_of(tile, member->operands[1], access->part);
    }
    if (access->packed_count) {
        fields[0] = pack_fields(tile->builder, access->type, access->packed_count, fields);
    }
}

void emit_store(TileBuilder *tile, const IrInstr *store)
{
    if (is_scalar_store(tile, store)) {
        for (unsigned row = 0; row < tile->tile.rows; row++) {
            Access access = describe_access(tile, store, NULL, (Part){row, 0});
            VirInstr *address = safe_in_row(tile, access.base, row);
            vir_store(tile->builder, address, first_lane(tile, store->operands[1], row),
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
        VirInstr *fields[BUNDLE_LIMIT] = {0};
        collect_fields(&access, bundle, fields);
        store_part(&access, fields);
    }
}
