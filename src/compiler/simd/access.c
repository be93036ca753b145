#include "compiler/simd/access.h"

#include "compiler/group_function.h"

unsigned record_size(const Access *access)
{
    return access->field_count * vir_type_size(access->builder->function, access->type);
}

static void make_regular(Access *access, VirInstr *first, int64_t stride)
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
    TileBuilder *tile = access->tile;
    VirBuilder *builder = access->builder;
    const IrVariable *variable = tile->plan->origins[access->instr->operands[0]->id]->variable;
    VirInstr *copies;
    VirInstr *first = private_address(tile, variable, access->part, &copies);
    VirInstr *uniform = vir_like(builder, copies, (uint64_t)parts.constant);
    VirInstr *offsets = NULL;
    if (form_of(tile->lanes, parts.base).kind == SHAPE_UNIFORM) {
        VirInstr *base = first_lane(tile, parts.base, access->part.row);
        uniform = vir_binary(builder, IR_ADD,
                             vir_convert(builder, IR_POINTER_TO_INT, copies->type, base), uniform);
        offsets = parts.index ? lanes_of(tile, parts.index, access->part) : offsets;
    } else {
        offsets = vir_convert(builder, IR_POINTER_TO_INT, copies->type,
                              lanes_of(tile, parts.base, access->part));
    }
    first = vir_offset(builder, first, vir_binary(builder, IR_MUL, uniform, copies));
    if (!offsets) {
        make_regular(access, first, granule);
        return;
    }
    VirInstr *factor =
        vir_splat(builder, vir_resize(builder, copies, offsets->type, false), offsets->lanes);
    access->base = first;
    access->offsets = vir_binary(builder, IR_ADD, vir_binary(builder, IR_MUL, offsets, factor),
                                 vir_series(builder, offsets->type, offsets->lanes, 0, granule));
}

static void locate(Access *access)
{
    TileBuilder *tile = access->tile;
    VirBuilder *builder = access->builder;
    AddressParts parts = split_lane_address(tile->lanes, access->instr);
    unsigned granule = interleaving_of(tile->plan, access->instr);
    LaneForm form = form_of(tile->lanes, parts.base);
    if (granule) {
        locate_interleaved(access, parts, granule);
    } else if (form.kind == SHAPE_VARYING) {
        access->offsets =
            vir_offset_by(builder, lanes_of(tile, parts.base, access->part), parts.constant);
        access->index = parts.base;
    } else if (parts.index) {
        access->base =
            vir_offset_by(builder, first_lane(tile, parts.base, access->part.row), parts.constant);
        access->offsets = lanes_of(tile, parts.index, access->part);
        access->index = parts.index;
    } else {
        uint64_t skipped = (uint64_t)form.stride * access->part.column * tile->tile.lanes;
        VirInstr *first = first_lane(tile, parts.base, access->part.row);
        make_regular(access,
                     vir_offset_by(builder, first, (int64_t)(skipped + (uint64_t)parts.constant)),
                     form.stride);
    }
}

Access describe_access(TileBuilder *tile, const IrInstr *instr, const Bundle *bundle, Part part)
{
    Access access = {
        .tile = tile,
        .builder = tile->builder,
        .instr = bundle ? bundle->members[0] : instr,
        .part = part,
        .mask = mask_part(tile, tile->mask, part),
        .type = ir_access_type(instr),
        .field_count = bundle ? bundle->count : 1,
        .keeps_records = bundle && record_pack_of(tile->lanes, instr),
    };
    access.alignment =
        MAX(MIN(access.instr->alignment, vir_type_size(tile->builder->function, access.type)), 1);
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
static bool try_unit_step(const Access *access, Access *regular, VirBlock *otherwise)
{
    TileBuilder *tile = access->tile;
    VirBuilder *builder = access->builder;
    if (tile->loop_depth > 0 && !access->mask && !tile->full_loop) {
        return false;
    }
    VirInstr *step = step_of(tile, access->index);
    VirInstr *size = vir_like(builder, step, record_size(access));
    vir_jump_unless(builder, vir_binary(builder, IR_EQ, step, size), otherwise);
    VirInstr *first =
        vir_offset(builder, access->base, first_lane(tile, access->index, access->part.row));
    uint64_t skipped = (uint64_t)access->part.column * tile->tile.lanes * record_size(access);
    *regular = *access;
    make_regular(regular, vir_offset_by(builder, first, (int64_t)skipped), record_size(access));
    return true;
}

bool try_regular(const Access *access, Access *regular, VirBlock *otherwise)
{
    VirBuilder *builder = access->builder;
    if (access->is_regular || !access->index) {
        return false;
    }
    if (form_of(access->tile->lanes, access->index).kind == SHAPE_SCALED) {
        return try_unit_step(access, regular, otherwise);
    }
    LaneForm likely = form_of(access->tile->likely, access->index);
    bool is_uniform = likely.kind == SHAPE_UNIFORM && access->instr->op == IR_LOAD && !access->mask;
    if (!is_uniform && likely.stride != record_size(access)) {
        return false;
    }
    VirInstr *offsets = access->offsets;
    if (!access->base) {
        offsets = vir_convert(builder, IR_POINTER_TO_INT, builder->function->pointer_int, offsets);
    }
    VirInstr *steps =
        vir_series(builder, offsets->type, offsets->lanes, 0, (uint64_t)likely.stride);
    VirInstr *expected =
        vir_binary(builder, IR_ADD, vir_pick(builder, offsets, offsets->lanes, 0, 0), steps);
    VirInstr *agrees = vir_binary(builder, IR_EQ, offsets, expected);
    vir_jump_unless(builder, vir_ask_mask(builder, VIR_ALL, agrees), otherwise);

    *regular = *access;
    VirInstr *first = vir_extract(builder, access->offsets, 0);
    make_regular(regular, access->base ? vir_offset(builder, access->base, first) : first,
                 likely.stride);
    // The lanes that are on may all be in another part, at quite different addresses.
    regular->may_touch_others &= access->tile->tile.columns == 1;
    return true;
}

VirInstr *all_pointers(const Access *access)
{
    VirBuilder *builder = access->builder;
    if (access->is_regular) {
        return vir_offset(builder, access->base,
                          vir_series(builder, builder->function->pointer_int,
                                     access->tile->tile.lanes, 0, (uint64_t)access->stride));
    }
    return access->base ? vir_offset(builder, access->base, access->offsets) : access->offsets;
}

// Scalar arithmetic is cheaper than taking lanes out of a vector.
static bool step_through_lanes(const Access *access, VirInstr **pointers)
{
    TileBuilder *tile = access->tile;
    VirBuilder *builder = access->builder;
    unsigned lanes = tile->tile.lanes;
    if (access->is_regular) {
        for (unsigned lane = 0; lane < lanes; lane++) {
            pointers[lane] =
                vir_offset_by(builder, access->base, (int64_t)((uint64_t)access->stride * lane));
        }
        return true;
    }
    if (!access->index || form_of(tile->lanes, access->index).kind == SHAPE_VARYING) {
        return false;
    }
    // All lanes have valid addresses, so the step between them has not wrapped.
    VirInstr *step = step_of(tile, access->index);
    VirInstr *skipped =
        vir_binary_int(builder, IR_MUL, step, (uint64_t)access->part.column * lanes);
    VirInstr *first = first_lane(tile, access->index, access->part.row);
    pointers[0] = vir_offset(builder, access->base, vir_binary(builder, IR_ADD, first, skipped));
    for (unsigned lane = 1; lane < lanes; lane++) {
        pointers[lane] = vir_offset(builder, pointers[lane - 1], step);
    }
    return true;
}

// One lane of a vector. Loading input again costs less than moving it out of a vector register.
static VirInstr *lane_of(VirBuilder *builder, VirInstr *vector, unsigned lane)
{
    bool is_extension = vector->op == IR_ZEXT || vector->op == IR_SEXT;
    bool is_scaling = vector->op == IR_SHL && vir_is_uniform_constant(vector->operands[1], NULL);
    VirInstr *source = is_extension || is_scaling ? vector->operands[0] : vector;
    if (source->op == IR_ZEXT || source->op == IR_SEXT) {
        source = source->operands[0];
    }
    if (source->op != IR_LOAD || !source->fields.is_input) {
        return vir_extract(builder, vector, lane);
    }
    if (vector == source) {
        unsigned size = vir_type_size(builder->function, vector->type);
        VirInstr *address = vir_offset_by(builder, vector->operands[0], (int64_t)lane * size);
        return vir_load(builder, vector->type, 1, address, vector->fields.alignment);
    }
    VirInstr *scalar = lane_of(builder, vector->operands[0], lane);
    return is_scaling ? vir_binary_int(builder, IR_SHL, scalar, vir_element(vector->operands[1], 0))
                      : vir_convert(builder, vector->op, vector->type, scalar);
}

void lane_pointers(const Access *access, VirInstr **pointers)
{
    VirBuilder *builder = access->builder;
    unsigned lanes = access->tile->tile.lanes;
    if (!access->mask && step_through_lanes(access, pointers)) {
        return;
    }
    bool has_base = access->base && !access->mask;
    VirInstr *vector = has_base ? access->offsets : all_pointers(access);
    if (access->mask) {
        vector = blend(builder, access->mask, vector,
                       vir_splat(builder, access->tile->frame->sink, lanes));
    }
    for (unsigned lane = 0; lane < lanes; lane++) {
        VirInstr *element = lane_of(builder, vector, lane);
        pointers[lane] = has_base ? vir_offset(builder, access->base, element) : element;
    }
}

// Under a mask each lane needs a whole pointer, so that it can be the sink's.
bool is_cheaper_unmasked(const Access *access)
{
    const TileBuilder *tile = access->tile;
    bool has_instruction = access->instr->op == IR_LOAD && tile->plan->target->has_mask_registers;
    return access->mask && access->base && !access->is_regular && !has_instruction &&
           tile->lanes->speculation == SPECULATE_SAFELY;
}

bool has_masked_instruction(const Access *access)
{
    const VectorTarget *target = access->tile->plan->target;
    bool is_wide = vir_type_size(access->builder->function, access->type) >= 4;
    return access->field_count == 1 &&
           (target->has_mask_registers || (target->has_masked_access && is_wide));
}

bool is_quad(const Access *access)
{
    if (vir_type_size(access->builder->function, access->type) != 4) {
        return false;
    }
    // An aligned quad never straddles a page, so a fourth field that is not wanted can be read.
    bool is_padded = access->instr->op == IR_LOAD && access->instr->alignment >= 16;
    return access->field_count == 4 || (access->field_count == 3 && is_padded);
}

static VirInstr *shuffle_blocks(VirBuilder *builder, VirInstr *a, VirInstr *b,
                                const unsigned pattern[4])
{
    unsigned picks[LANE_LIMIT];
    for (unsigned lane = 0; lane < a->lanes; lane++) {
        unsigned pick = pattern[lane % 4];
        picks[lane] = lane / 4 * 4 + (pick < 4 ? pick : pick - 4 + a->lanes);
    }
    return vir_shuffle(builder, a, b, a->lanes, picks);
}

void transpose_quads(VirBuilder *builder, VirInstr *vectors[4])
{
    static const unsigned singles[2][4] = {{0, 4, 1, 5}, {2, 6, 3, 7}};
    static const unsigned pairs[2][4] = {{0, 1, 4, 5}, {2, 3, 6, 7}};
    VirInstr *halves[2][2];
    for (unsigned half = 0; half < 2; half++) {
        halves[half][0] = shuffle_blocks(builder, vectors[0], vectors[1], singles[half]);
        halves[half][1] = shuffle_blocks(builder, vectors[2], vectors[3], singles[half]);
    }
    for (unsigned i = 0; i < 4; i++) {
        vectors[i] = shuffle_blocks(builder, halves[i / 2][0], halves[i / 2][1], pairs[i % 2]);
    }
}
