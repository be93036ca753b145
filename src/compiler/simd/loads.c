// Loads, from the best case down: a scalar, one vector, a short span that is shuffled apart, and
// one load for each lane. Nothing is read beyond the lanes that are on, but in the thread's own
// memory.
#include "compiler/simd/access.h"

enum {
    LONGEST_SPAN_STRIDE = 16,
};

static bool is_contiguous(const Access *access)
{
    return access->is_regular && access->stride == record_size(access);
}

static bool is_short_span(const Access *access)
{
    int64_t size = vir_type_size(access->builder->function, access->type);
    if (access->keeps_records) {
        return is_contiguous(access);
    }
    if (!access->is_regular || is_quad(access)) {
        return false;
    }
    if (access->stride == -size) {
        return access->field_count == 1;
    }
    return is_contiguous(access) ||
           (access->stride > record_size(access) && access->stride % size == 0 &&
            access->stride <= MIN(BUNDLE_LIMIT * size, LONGEST_SPAN_STRIDE));
}

// Takes narrow fields out of the first.
static void unpack(VirBuilder *builder, IrType type, unsigned count, VirInstr **fields)
{
    VirInstr *packed = fields[0];
    for (unsigned field = 0; field < count; field++) {
        VirInstr *shifted =
            vir_binary_int(builder, IR_LSHR, packed, (uint64_t)field * ir_type_bits(type));
        fields[field] = vir_resize(builder, shifted, type, false);
    }
}

static VirInstr *load_at(const Access *access, VirInstr *address, unsigned count)
{
    VirInstr *load = vir_load(access->builder, access->type, count, address, access->alignment);
    load->fields.is_input = access->tile->plan->values[access->instr->id].is_from_input;
    return load;
}

static VirInstr *load_elements(const Access *access, int64_t first, unsigned count)
{
    VirBuilder *builder = access->builder;
    VirInstr *address = vir_offset_by(builder, access->base,
                                      first * vir_type_size(builder->function, access->type));
    return load_at(access, address, count);
}

// `all` has `count` fields of each lane in turn.
static void deal_out(const Access *access, VirInstr *all, unsigned count, VirInstr **fields)
{
    if (access->keeps_records) {
        fields[0] = all;
        return;
    }
    for (unsigned i = 0; i < count; i++) {
        fields[i] = vir_pick(access->builder, all, all->lanes / count, (int)i, (int)count);
    }
}

static void load_span(const Access *access, VirInstr **fields)
{
    VirBuilder *builder = access->builder;
    unsigned lanes = access->tile->tile.lanes;
    if (access->stride < 0) {
        fields[0] = vir_pick(builder, load_elements(access, 1 - (int64_t)lanes, lanes), lanes,
                             (int)lanes - 1, -1);
        return;
    }
    unsigned step = (unsigned)access->stride / vir_type_size(builder->function, access->type);
    if (step == access->field_count) {
        VirInstr *span = load_elements(access, 0, lanes * step);
        deal_out(access, span, step, fields);
        return;
    }
    // Two halves, which overlap so that the second ends with the last lane's record.
    unsigned half = lanes * step / 2;
    unsigned overlap = step - access->field_count;
    VirInstr *low = load_elements(access, 0, half);
    VirInstr *high = load_elements(access, half - overlap, half);
    for (unsigned field = 0; field < access->field_count; field++) {
        unsigned picks[LANE_LIMIT];
        for (unsigned lane = 0; lane < lanes; lane++) {
            unsigned element = lane * step + field;
            picks[lane] = element < half ? element : element + overlap;
        }
        fields[field] = vir_shuffle(builder, low, high, lanes, picks);
    }
}

static void load_quads(const Access *access, VirInstr **pointers, VirInstr **fields)
{
    unsigned blocks = access->tile->tile.lanes / 4;
    for (unsigned i = 0; i < 4; i++) {
        VirInstr *records[LANE_LIMIT / 4];
        for (unsigned block = 0; block < blocks; block++) {
            records[block] = vir_load(access->builder, access->type, 4, pointers[4 * block + i],
                                      access->alignment);
        }
        fields[i] = vir_join(access->builder, records, blocks);
    }
    transpose_quads(access->builder, fields);
}

static void gather(const Access *access, VirInstr **fields);

// Three bytes lie within the four that start at the even address at or before them. Those cross no
// boundary of a page that the three do not.
static void gather_byte_triples(const Access *access, VirInstr **fields)
{
    VirBuilder *builder = access->builder;
    VirInstr *base =
        vir_convert(builder, IR_POINTER_TO_INT, builder->function->pointer_int, access->base);
    base = vir_splat(builder, vir_resize(builder, base, access->offsets->type, false),
                     access->offsets->lanes);
    VirInstr *is_odd =
        vir_binary_int(builder, IR_AND, vir_binary(builder, IR_XOR, access->offsets, base), 1);
    Access words = *access;
    words.type = IR_I32;
    words.field_count = 1;
    words.index = NULL;
    words.offsets = vir_binary(builder, IR_SUB, access->offsets, is_odd);
    gather(&words, fields);
    VirInstr *skipped =
        vir_binary_int(builder, IR_SHL, vir_resize(builder, is_odd, IR_I32, false), 3);
    fields[0] = vir_binary(builder, IR_LSHR, fields[0], skipped);
    unpack(builder, IR_I8, 3, fields);
}

static void load_each_lane(const Access *access, VirInstr **fields)
{
    VirBuilder *builder = access->builder;
    unsigned lanes = access->tile->tile.lanes;
    VirInstr *pointers[LANE_LIMIT];
    lane_pointers(access, pointers);
    if (is_quad(access) && !access->keeps_records) {
        load_quads(access, pointers, fields);
        return;
    }
    // A record is cut into pieces whose number of fields is a power of two.
    for (unsigned first = 0, count = 0; first < access->field_count; first += count) {
        count = 1U << floor_log2(access->field_count - first);
        VirInstr *pieces[LANE_LIMIT];
        for (unsigned lane = 0; lane < lanes; lane++) {
            VirInstr *address =
                vir_offset_by(builder, pointers[lane],
                              (int64_t)first * vir_type_size(builder->function, access->type));
            pieces[lane] = load_at(access, address, count);
        }
        deal_out(access, vir_join(builder, pieces, lanes), count, fields + first);
    }
}

static VirInstr *load_with_mask(const Access *access, unsigned op, uint32_t count,
                                VirInstr **operands)
{
    return vir_build(access->builder, (VirInstr){.op = op,
                                                 .type = access->type,
                                                 .lanes = access->mask->lanes,
                                                 .operand_count = count,
                                                 .operands = operands,
                                                 .fields.alignment = access->alignment});
}

static VirInstr *gather_with_mask(const Access *access)
{
    VirBuilder *builder = access->builder;
    VirInstr *base = access->base ? access->base : vir_constant(builder, IR_POINTER, 1, 0);
    VirInstr *offsets = access->offsets;
    if (access->is_regular) {
        bool is_near = magnitude(access->stride) < INT32_MAX / LANE_LIMIT;
        IrType type = is_near ? IR_I32 : builder->function->pointer_int;
        offsets = vir_series(builder, type, access->mask->lanes, 0, (uint64_t)access->stride);
    }
    return load_with_mask(access, VIR_GATHER, 3, (VirInstr *[]){base, offsets, access->mask});
}

static void load_part(const Access *access, VirInstr **fields);

// Follows a branch that leads to `otherwise` unless the first way is right.
static void load_either(const Access *first, const Access *second, VirBlock *otherwise,
                        void (*load_second)(const Access *, VirInstr **), VirInstr **fields)
{
    VirBuilder *builder = first->builder;
    unsigned count = first->keeps_records ? 1 : first->field_count;
    VirVariable *variables[BUNDLE_LIMIT];
    VirBlock *end = vir_block(builder);
    load_part(first, fields);
    for (unsigned field = 0; field < count; field++) {
        variables[field] = vir_variable_with(builder, fields[field]);
    }
    vir_jump(builder, end, otherwise);
    load_second(second, fields);
    for (unsigned field = 0; field < count; field++) {
        vir_set(builder, variables[field], fields[field]);
    }
    vir_begin(builder, end);
    for (unsigned field = 0; field < count; field++) {
        fields[field] = vir_get(builder, variables[field]);
    }
}

static void gather(const Access *access, VirInstr **fields)
{
    bool has_instruction = access->mask && has_masked_instruction(access);
    if (record_size(access) == 3 && access->base && !access->is_regular) {
        gather_byte_triples(access, fields);
    } else if (has_instruction && is_contiguous(access)) {
        fields[0] =
            load_with_mask(access, VIR_MASKED_LOAD, 2, (VirInstr *[]){access->base, access->mask});
    } else if (has_instruction && vir_type_size(access->builder->function, access->type) >= 4) {
        fields[0] = gather_with_mask(access);
    } else { // with all lanes on, this is faster than a gather instruction on many processors
        load_each_lane(access, fields);
    }
}

// On some processors a masked load that misses the cache holds up those after it.
static void load_unmasked_if_all_on(const Access *access, VirInstr **fields)
{
    VirBuilder *builder = access->builder;
    VirBlock *otherwise = vir_block(builder);
    Access whole = *access;
    whole.mask = NULL;
    vir_jump_unless(builder, vir_ask_mask(builder, VIR_ALL, access->mask), otherwise);
    load_either(&whole, access, otherwise, gather, fields);
}

static void load_irregular(const Access *access, VirInstr **fields)
{
    if (is_cheaper_unmasked(access)) {
        load_unmasked_if_all_on(access, fields);
    } else {
        gather(access, fields);
    }
}

static void load_part(const Access *access, VirInstr **fields)
{
    VirBuilder *builder = access->builder;
    VirBlock *otherwise = vir_block(builder);
    Access better = *access;
    better.mask = NULL;
    bool is_span = is_short_span(access);
    if (try_regular(access, &better, otherwise)) {
        bool is_scaled = form_of(access->tile->lanes, access->index).kind == SHAPE_SCALED;
        load_either(&better, access, otherwise, is_scaled ? load_irregular : gather, fields);
    } else if (!access->is_regular) {
        load_irregular(access, fields);
    } else if (access->mask && access->may_touch_others) {
        load_part(&better, fields);
    } else if (access->mask && (is_span || is_quad(access))) {
        load_unmasked_if_all_on(access, fields);
    } else if (is_span) {
        load_span(access, fields);
    } else if (access->stride == 0 && !access->keeps_records) {
        for (unsigned field = 0; field < access->field_count; field++) {
            fields[field] =
                vir_splat(builder, load_elements(access, field, 1), access->tile->tile.lanes);
        }
    } else {
        gather(access, fields);
    }
}

static void emit_uniform_load(TileBuilder *tile, const IrInstr *load, LaneForm form)
{
    Held *held = hold(tile, load);
    for (unsigned row = 0; row < held_count(tile, form); row++) {
        Access access = describe_access(tile, load, NULL, (Part){row, 0});
        VirInstr *address = form.by_row ? safe_in_row(tile, access.base, row) : access.base;
        held->parts[row] = load_at(&access, address, 1);
    }
}

static void emit_crossing_load(TileBuilder *tile, const IrInstr *load)
{
    Held *held = hold(tile, load);
    for (unsigned i = 0; i < part_count(tile, true); i++) {
        if (part_at(tile, i).row % 4 != 0) {
            continue;
        }
        Access access = describe_access(tile, load, NULL, part_at(tile, i));
        access.field_count = 4;
        VirInstr *fields[BUNDLE_LIMIT];
        load_each_lane(&access, fields);
        for (unsigned row = 0; row < 4; row++) {
            held->parts[i + row * tile->tile.columns] = fields[row];
        }
    }
}

void emit_load(TileBuilder *tile, const IrInstr *load)
{
    LaneForm form = form_of(tile->lanes, load);
    if (form.kind == SHAPE_UNIFORM) {
        emit_uniform_load(tile, load, form);
        return;
    }
    if (!tile->mask.parts && crosses_rows(tile->lanes, load)) {
        emit_crossing_load(tile, load);
        return;
    }
    const Bundle *bundle = useful_bundle(tile->lanes, load);
    if (bundle && bundle->leader != load) {
        return;
    }
    const Pack *pack = record_pack_of(tile->lanes, load);
    if (pack) {
        VirInstr **parts = hold_records(tile, pack);
        for (unsigned i = 0; i < held_count(tile, form); i++) {
            Access access = describe_access(tile, load, bundle, part_at(tile, i));
            load_part(&access, &parts[i]);
        }
        return;
    }
    unsigned count = bundle ? bundle->count : 1;
    Held *held[BUNDLE_LIMIT];
    for (unsigned field = 0; field < count; field++) {
        held[field] = hold(tile, bundle ? bundle->members[field] : load);
    }
    for (unsigned i = 0; i < held_count(tile, form); i++) {
        Access access = describe_access(tile, load, bundle, part_at(tile, i));
        VirInstr *fields[BUNDLE_LIMIT] = {0};
        load_part(&access, fields);
        unpack(tile->builder, load->type, access.packed_count, fields);
        for (unsigned field = 0; field < count; field++) {
            held[field]->parts[i] = fields[field];
        }
    }
}
