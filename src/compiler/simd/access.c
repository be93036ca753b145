#include "compiler/simd/access.h"

#include "compiler/group_function.h"

unsigned record_size(const Access *access)
{
    return access->field_count * ll_size(access->writer, access->type);
}

static void make_regular(Access *access, Value first, int64_t stride)
{
    access->is_regular = true;
    access->base = first;
    access->stride = stride;
    access->may_touch_others =
        (access->instr->space == IR_LOCAL || access->instr->space == IR_PRIVATE) &&
        !access->tile->mask.by_row &&
        magnitude(stride) <= GROUP_LOCAL_MARGIN / tile_width(access->tile->tile);
}

// Byte n of the variable lies n times the number of copies from the lane's first granule.
static void locate_interleaved(Access *access, AddressParts parts, unsigned granule)
{
    TileWriter *tile = access->tile;
    Writer *writer = access->writer;
    const IrVariable *variable = tile->plan->origins[access->instr->operands[0]->id]->variable;
    Value copies;
    Value first = private_address(tile, variable, access->part, &copies);
    Value uniform = ll_like(writer, copies, (uint64_t)parts.constant);
    Value offsets = {0};
    if (form_of(tile->lanes, parts.base).kind == FORM_UNIFORM) {
        Value base = first_lane(tile, parts.base, access->part.row);
        uniform = ll_binary(writer, "add", ll_cast(writer, "ptrtoint", base, copies.type), uniform);
        offsets = parts.index ? lanes_of(tile, parts.index, access->part) : offsets;
    } else {
        offsets =
            ll_cast(writer, "ptrtoint", lanes_of(tile, parts.base, access->part), copies.type);
    }
    first = ll_offset(writer, first, ll_binary(writer, "mul", uniform, copies));
    if (!offsets.name) {
        make_regular(access, first, granule);
        return;
    }
    Value factor = ll_splat(writer, ll_resize(writer, copies, offsets.type, false), offsets.lanes);
    access->base = first;
    access->offsets = ll_binary(writer, "add", ll_binary(writer, "mul", offsets, factor),
                                ll_series(writer, offsets.type, offsets.lanes, 0, granule));
}

static void locate(Access *access)
{
    TileWriter *tile = access->tile;
    Writer *writer = access->writer;
    AddressParts parts = split_lane_address(tile->lanes, access->instr);
    unsigned granule = interleaving_of(tile->plan, access->instr);
    LaneForm form = form_of(tile->lanes, parts.base);
    if (granule) {
        locate_interleaved(access, parts, granule);
    } else if (form.kind == FORM_VARYING) {
        access->offsets =
            ll_offset_by(writer, lanes_of(tile, parts.base, access->part), parts.constant);
        access->index = parts.base;
    } else if (parts.index) {
        access->base =
            ll_offset_by(writer, first_lane(tile, parts.base, access->part.row), parts.constant);
        access->offsets = lanes_of(tile, parts.index, access->part);
        access->index = parts.index;
    } else {
        uint64_t skipped = (uint64_t)form.stride * access->part.column * tile->tile.lanes;
        Value first = first_lane(tile, parts.base, access->part.row);
        make_regular(access,
                     ll_offset_by(writer, first, (int64_t)(skipped + (uint64_t)parts.constant)),
                     form.stride);
    }
}

Access describe_access(TileWriter *tile, const IrInstr *instr, const Bundle *bundle, Part part)
{
    Access access = {
        .tile = tile,
        .writer = tile->writer,
        .instr = bundle ? bundle->members[0] : instr,
        .part = part,
        .mask = mask_part(tile, tile->mask, part),
        .type = ir_access_type(instr),
        .field_count = bundle ? bundle->count : 1,
    };
    access.alignment = MAX(MIN(access.instr->alignment, ll_size(tile->writer, access.type)), 1);
    unsigned size = record_size(&access);
    if (size == 3 && instr->op == IR_LOAD && access.instr->alignment >= 4) {
        size = 4; // as for a padded quad
    }
    if (bundle && (size == 2 || size == 4)) {
        access.packed_count = access.field_count;
        access.field_count = 1;
        access.type = ir_integer_type(8 * size);
    }
    locate(&access);
    return access;
}

// A stride that the program passes in, like BLAS's `incx`, is usually 1. One that a uniform loop
// walks along is a matrix's pitch.
static bool try_unit_step(const Access *access, Access *regular, Label otherwise)
{
    TileWriter *tile = access->tile;
    Writer *writer = access->writer;
    if (tile->loop_depth > 0 && !access->mask.name) {
        return false;
    }
    Value step = step_of(tile, access->index);
    Value size = ll_like(writer, step, record_size(access));
    ll_jump_unless(writer, ll_compare(writer, "icmp eq", step, size), otherwise);
    Value first =
        ll_offset(writer, access->base, first_lane(tile, access->index, access->part.row));
    uint64_t skipped = (uint64_t)access->part.column * tile->tile.lanes * record_size(access);
    *regular = *access;
    make_regular(regular, ll_offset_by(writer, first, (int64_t)skipped), record_size(access));
    return true;
}

bool try_regular(const Access *access, Access *regular, Label otherwise)
{
    Writer *writer = access->writer;
    if (access->is_regular || !access->index) {
        return false;
    }
    if (form_of(access->tile->lanes, access->index).kind == FORM_SCALED) {
        return try_unit_step(access, regular, otherwise);
    }
    LaneForm likely = form_of(access->tile->likely, access->index);
    bool is_uniform =
        likely.kind == FORM_UNIFORM && access->instr->op == IR_LOAD && !access->mask.name;
    if (!is_uniform && likely.stride != record_size(access)) {
        return false;
    }
    Value offsets = access->offsets;
    if (!access->base.name) {
        offsets = ll_cast(writer, "ptrtoint", offsets, writer->pointer_int);
    }
    Value steps = ll_series(writer, offsets.type, offsets.lanes, 0, (uint64_t)likely.stride);
    Value expected = ll_binary(writer, "add", ll_pick(writer, offsets, offsets.lanes, 0, 0), steps);
    Value agrees =
        ll_cast(writer, "sext", ll_compare(writer, "icmp eq", offsets, expected), IR_I32);
    ll_jump_unless(writer, all_lanes(writer, agrees), otherwise);

    *regular = *access;
    Value first = ll_extract(writer, access->offsets, 0);
    make_regular(regular, access->base.name ? ll_offset(writer, access->base, first) : first,
                 likely.stride);
    // The lanes that are on may all be in another part, at quite different addresses.
    regular->may_touch_others &= access->tile->tile.columns == 1;
    return true;
}

Value all_pointers(const Access *access)
{
    Writer *writer = access->writer;
    if (access->is_regular) {
        return ll_offset(writer, access->base,
                         ll_series(writer, writer->pointer_int, access->tile->tile.lanes, 0,
                                   (uint64_t)access->stride));
    }
    return access->base.name ? ll_offset(writer, access->base, access->offsets) : access->offsets;
}

// Scalar arithmetic is cheaper than taking lanes out of a vector.
static bool step_through_lanes(const Access *access, Value *pointers)
{
    TileWriter *tile = access->tile;
    Writer *writer = access->writer;
    unsigned lanes = tile->tile.lanes;
    if (access->is_regular) {
        for (unsigned lane = 0; lane < lanes; lane++) {
            pointers[lane] =
                ll_offset_by(writer, access->base, (int64_t)((uint64_t)access->stride * lane));
        }
        return true;
    }
    if (!access->index || form_of(tile->lanes, access->index).kind == FORM_VARYING) {
        return false;
    }
    // All lanes have valid addresses, so the step between them has not wrapped.
    Value step = step_of(tile, access->index);
    Value skipped = ll_binary_int(writer, "mul", step, (uint64_t)access->part.column * lanes);
    Value first = first_lane(tile, access->index, access->part.row);
    pointers[0] = ll_offset(writer, access->base, ll_binary(writer, "add", first, skipped));
    for (unsigned lane = 1; lane < lanes; lane++) {
        pointers[lane] = ll_offset(writer, pointers[lane - 1], step);
    }
    return true;
}

void lane_pointers(const Access *access, Value *pointers)
{
    Writer *writer = access->writer;
    unsigned lanes = access->tile->tile.lanes;
    if (!access->mask.name && step_through_lanes(access, pointers)) {
        return;
    }
    bool has_base = access->base.name && !access->mask.name;
    Value vector = has_base ? access->offsets : all_pointers(access);
    if (access->mask.name) {
        vector =
            blend(writer, access->mask, vector, ll_splat(writer, access->tile->frame->sink, lanes));
    }
    for (unsigned lane = 0; lane < lanes; lane++) {
        Value element = ll_extract(writer, vector, lane);
        pointers[lane] = has_base ? ll_offset(writer, access->base, element) : element;
    }
}

bool has_masked_instruction(const Access *access)
{
    const LlvmTarget *target = access->tile->plan->target;
    bool is_wide = ll_size(access->writer, access->type) >= 4;
    return access->field_count == 1 &&
           (target->has_mask_registers || (target->has_masked_access && is_wide));
}

bool is_quad(const Access *access)
{
    if (ll_size(access->writer, access->type) != 4) {
        return false;
    }
    // An aligned quad never straddles a page, so a fourth field that is not wanted can be read.
    bool is_padded = access->instr->op == IR_LOAD && access->instr->alignment >= 16;
    return access->field_count == 4 || (access->field_count == 3 && is_padded);
}

static Value shuffle_blocks(Writer *writer, Value a, Value b, const unsigned pattern[4])
{
    unsigned picks[LANE_LIMIT];
    for (unsigned lane = 0; lane < a.lanes; lane++) {
        unsigned pick = pattern[lane % 4];
        picks[lane] = lane / 4 * 4 + (pick < 4 ? pick : pick - 4 + a.lanes);
    }
    return ll_shuffle(writer, a, b, a.lanes, picks);
}

void transpose_quads(Writer *writer, Value vectors[4])
{
    static const unsigned singles[2][4] = {{0, 4, 1, 5}, {2, 6, 3, 7}};
    static const unsigned pairs[2][4] = {{0, 1, 4, 5}, {2, 3, 6, 7}};
    Value halves[2][2];
    for (unsigned half = 0; half < 2; half++) {
        halves[half][0] = shuffle_blocks(writer, vectors[0], vectors[1], singles[half]);
        halves[half][1] = shuffle_blocks(writer, vectors[2], vectors[3], singles[half]);
    }
    for (unsigned i = 0; i < 4; i++) {
        vectors[i] = shuffle_blocks(writer, halves[i / 2][0], halves[i / 2][1], pairs[i % 2]);
    }
}
