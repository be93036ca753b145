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
    int64_t size = ll_size(access->writer, access->type);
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

static Value load_elements(const Access *access, int64_t first, unsigned count)
{
    Writer *writer = access->writer;
    Value address = ll_offset_by(writer, access->base, first * ll_size(writer, access->type));
    return ll_load(writer, access->type, count, address, access->alignment);
}

static void load_span(const Access *access, Value *fields)
{
    Writer *writer = access->writer;
    unsigned lanes = access->tile->tile.lanes;
    if (access->stride < 0) {
        fields[0] = ll_pick(writer, load_elements(access, 1 - (int64_t)lanes, lanes), lanes,
                            (int)lanes - 1, -1);
        return;
    }
    unsigned step = (unsigned)access->stride / ll_size(writer, access->type);
    if (step == access->field_count) {
        Value span = load_elements(access, 0, lanes * step);
        for (unsigned field = 0; field < step; field++) {
            fields[field] = ll_pick(writer, span, lanes, (int)field, (int)step);
        }
        return;
    }
    // Two halves, which overlap so that the second ends with the last lane's record.
    unsigned half = lanes * step / 2;
    unsigned overlap = step - access->field_count;
    Value low = load_elements(access, 0, half);
    Value high = load_elements(access, half - overlap, half);
    for (unsigned field = 0; field < access->field_count; field++) {
        unsigned picks[LANE_LIMIT];
        for (unsigned lane = 0; lane < lanes; lane++) {
            unsigned element = lane * step + field;
            picks[lane] = element < half ? element : element + overlap;
        }
        fields[field] = ll_shuffle(writer, low, high, lanes, picks);
    }
}

static void load_quads(const Access *access, const Value *pointers, Value *fields)
{
    unsigned blocks = access->tile->tile.lanes / 4;
    for (unsigned i = 0; i < 4; i++) {
        Value records[LANE_LIMIT / 4];
        for (unsigned block = 0; block < blocks; block++) {
            records[block] = ll_load(access->writer, access->type, 4, pointers[4 * block + i],
                                     access->alignment);
        }
        fields[i] = ll_join(access->writer, records, blocks);
    }
    transpose_quads(access->writer, fields);
}

static void load_each_lane(const Access *access, Value *fields)
{
    Writer *writer = access->writer;
    unsigned lanes = access->tile->tile.lanes;
    Value pointers[LANE_LIMIT];
    lane_pointers(access, pointers);
    if (is_quad(access)) {
        load_quads(access, pointers, fields);
        return;
    }
    // A record is cut into pieces whose number of fields is a power of two.
    for (unsigned first = 0, count = 0; first < access->field_count; first += count) {
        count = 1U << floor_log2(access->field_count - first);
        Value pieces[LANE_LIMIT];
        for (unsigned lane = 0; lane < lanes; lane++) {
            Value address = ll_offset_by(writer, pointers[lane],
                                         (int64_t)first * ll_size(writer, access->type));
            pieces[lane] = ll_load(writer, access->type, count, address, access->alignment);
        }
        Value all = ll_join(writer, pieces, lanes);
        for (unsigned field = 0; field < count; field++) {
            fields[first + field] = ll_pick(writer, all, lanes, (int)field, (int)count);
        }
    }
}

static Value load_with_mask(const Access *access, const char *kind, Value pointers)
{
    Writer *writer = access->writer;
    unsigned lanes = access->tile->tile.lanes;
    Value zero = ll_constant(writer, access->type, lanes, 0);
    Value arguments[] = {pointers, ll_constant(writer, IR_I32, 1, access->alignment),
                         access->mask.name ? is_on(writer, access->mask)
                                           : ll_constant(writer, IR_BOOL, lanes, true),
                         zero};
    const char *name = text_format(writer->arena, "llvm.masked.%s.%s.%s", kind,
                                   ll_suffix(writer, zero), ll_suffix(writer, pointers));
    return ll_call(writer, access->type, lanes, name, COUNT_OF(arguments), arguments);
}

static void load_part(const Access *access, Value *fields);

// Follows a branch that leads to `otherwise` unless the first way is right.
static void load_either(const Access *first, const Access *second, Label otherwise,
                        void (*load_second)(const Access *, Value *), Value *fields)
{
    Writer *writer = first->writer;
    Value slots[BUNDLE_LIMIT];
    Label end = ll_label(writer);
    load_part(first, fields);
    for (unsigned field = 0; field < first->field_count; field++) {
        slots[field] = ll_slot_with(writer, fields[field]);
    }
    ll_jump(writer, end, otherwise);
    load_second(second, fields);
    for (unsigned field = 0; field < first->field_count; field++) {
        ll_set(writer, slots[field], fields[field]);
    }
    ll_begin(writer, end);
    for (unsigned field = 0; field < first->field_count; field++) {
        fields[field] = ll_get(writer, slots[field]);
    }
}

static void gather(const Access *access, Value *fields)
{
    bool has_instruction = access->mask.name && has_masked_instruction(access);
    if (has_instruction && is_contiguous(access)) {
        fields[0] = load_with_mask(access, "load", access->base);
    } else if (has_instruction && ll_size(access->writer, access->type) >= 4) {
        fields[0] = load_with_mask(access, "gather", all_pointers(access));
    } else { // with all lanes on, this is faster than a gather instruction on many processors
        load_each_lane(access, fields);
    }
}

static void load_part(const Access *access, Value *fields)
{
    Writer *writer = access->writer;
    Label otherwise = ll_label(writer);
    Access better = *access;
    better.mask = (Value){0};
    bool is_span = is_short_span(access);
    if (try_regular(access, &better, otherwise)) {
        load_either(&better, access, otherwise, gather, fields);
    } else if (!access->is_regular) {
        gather(access, fields);
    } else if (access->mask.name && access->may_touch_others) {
        load_part(&better, fields);
    } else if (access->mask.name && (is_span || is_quad(access))) {
        // On some processors a masked load that misses the cache holds up those after it.
        ll_jump_unless(writer, all_lanes(writer, access->mask), otherwise);
        load_either(&better, access, otherwise, gather, fields);
    } else if (is_span) {
        load_span(access, fields);
    } else if (access->stride == 0) {
        for (unsigned field = 0; field < access->field_count; field++) {
            fields[field] =
                ll_splat(writer, load_elements(access, field, 1), access->tile->tile.lanes);
        }
    } else {
        gather(access, fields);
    }
}

static void unpack(const Access *access, IrType type, Value *fields)
{
    Value packed = fields[0];
    for (unsigned field = 0; field < access->packed_count; field++) {
        Value shifted =
            ll_binary_int(access->writer, "lshr", packed, (uint64_t)field * ir_type_bits(type));
        fields[field] = ll_resize(access->writer, shifted, type, false);
    }
}

static void emit_uniform_load(TileWriter *tile, const IrInstr *load, LaneForm form)
{
    Held *held = hold(tile, load);
    for (unsigned row = 0; row < held_count(tile, form); row++) {
        Access access = describe_access(tile, load, NULL, (Part){row, 0});
        Value address = form.by_row ? safe_in_row(tile, access.base, row) : access.base;
        held->parts[row] = ll_load(tile->writer, load->type, 1, address, access.alignment);
    }
}

static void emit_crossing_load(TileWriter *tile, const IrInstr *load)
{
    Held *held = hold(tile, load);
    for (unsigned i = 0; i < part_count(tile, true); i++) {
        if (part_at(tile, i).row % 4 != 0) {
            continue;
        }
        Access access = describe_access(tile, load, NULL, part_at(tile, i));
        access.field_count = 4;
        Value fields[BUNDLE_LIMIT];
        load_each_lane(&access, fields);
        for (unsigned row = 0; row < 4; row++) {
            held->parts[i + row * tile->tile.columns] = fields[row];
        }
    }
}

void emit_load(TileWriter *tile, const IrInstr *load)
{
    LaneForm form = form_of(tile->lanes, load);
    if (form.kind == FORM_UNIFORM) {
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
    unsigned count = bundle ? bundle->count : 1;
    Held *held[BUNDLE_LIMIT];
    for (unsigned field = 0; field < count; field++) {
        held[field] = hold(tile, bundle ? bundle->members[field] : load);
    }
    for (unsigned i = 0; i < held_count(tile, form); i++) {
        Access access = describe_access(tile, load, bundle, part_at(tile, i));
        Value fields[BUNDLE_LIMIT] = {0};
        load_part(&access, fields);
        unpack(&access, load->type, fields);
        for (unsigned field = 0; field < count; field++) {
            held[field]->parts[i] = fields[field];
        }
    }
}
