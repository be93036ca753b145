// Each vector becomes pieces that fill a register. Beside them it has a view, which says where each
// lane first came from. Slices and joins only rearrange views, so that lanes which are cut up and
// put together again move once, if at all.
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

enum {
    REGISTER_LANE_LIMIT = 16,
    LEAST_VECTOR_ACCESS = 4, // in bytes
};

typedef struct Lane {
    VirInstr *source; // a scalar, or a vector that fits a register; NULL if any value will do
    unsigned index;
} Lane;

typedef struct Split {
    Lane *view;        // NULL for a value that stays as it is
    VirInstr **pieces; // NULL unless its lanes are a power of two
} Split;

typedef struct Splitter {
    VirBuilder builder;
    Arena *scratch;
    unsigned register_bytes;
    Split *values; // by the id of the original
    uint32_t id_count;
} Splitter;

// A mask register has a bit for each 32-bit lane.
static unsigned lanes_in_register(const Splitter *splitter, IrType type)
{
    return splitter->register_bytes / (ir_type_bits(type) == 64 ? 8 : 4);
}

static unsigned piece_lanes(const Splitter *splitter, const VirInstr *value)
{
    return MIN(value->lanes, lanes_in_register(splitter, value->type));
}

// Putting lanes together

static bool is_aligned_run(const Lane *lanes, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (lanes[i].source != lanes[0].source || lanes[i].index != lanes[0].index + i) {
            return false;
        }
    }
    return lanes[0].source && lanes[0].index % count == 0;
}

static unsigned widest_source(const Lane *lanes, unsigned count)
{
    unsigned widest = 0;
    for (unsigned i = 0; i < count; i++) {
        widest = lanes[i].source ? MAX(widest, lanes[i].source->lanes) : widest;
    }
    return widest;
}

static bool is_joined_from_runs(const Lane *lanes, unsigned count)
{
    unsigned length = widest_source(lanes, count);
    for (unsigned first = 0; length < count && first < count; first += length) {
        if (!is_aligned_run(lanes + first, length)) {
            return false;
        }
    }
    return length < count;
}

static VirInstr *widened(VirBuilder *builder, VirInstr *source, unsigned width)
{
    if (source->lanes == 1) {
        return vir_splat(builder, source, width);
    }
    while (source->lanes < width) {
        source = vir_join(builder, (VirInstr *[]){source, source}, 2);
    }
    return source;
}

// Moves the lanes of two sources into one new vector, and makes `lanes` say so. They go to their
// final places, or if `only_blends` is set they keep their indices.
static void combine(VirBuilder *builder, Lane *lanes, unsigned width, VirInstr *a, VirInstr *b,
                    bool only_blends)
{
    unsigned places[REGISTER_LANE_LIMIT];
    bool is_identity = true;
    for (unsigned i = 0; i < width; i++) {
        places[i] = VIR_ANY_LANE;
    }
    for (unsigned i = 0; i < width; i++) {
        if (lanes[i].source == a || lanes[i].source == b) {
            unsigned place = only_blends ? lanes[i].index : i;
            places[place] = lanes[i].index + (lanes[i].source == a ? 0 : width);
            is_identity &= places[place] == place;
        }
    }
    VirInstr *result = widened(builder, a, width);
    if (!is_identity) {
        result = vir_shuffle(builder, result, widened(builder, b, width), width, places);
    }
    for (unsigned i = 0; i < width; i++) {
        if (lanes[i].source == a || lanes[i].source == b) {
            lanes[i] = (Lane){result, only_blends ? lanes[i].index : i};
        }
    }
}

static unsigned list_sources(const Lane *lanes, unsigned width, VirInstr **sources)
{
    unsigned count = 0;
    for (unsigned i = 0; i < width; i++) {
        unsigned known = 0;
        while (known < count && sources[known] != lanes[i].source) {
            known++;
        }
        if (lanes[i].source && known == count) {
            sources[count++] = lanes[i].source;
        }
    }
    return count;
}

static bool have_distinct_indices(const Lane *lanes, unsigned width)
{
    unsigned seen = 0;
    for (unsigned i = 0; i < width; i++) {
        if (lanes[i].source && seen >> lanes[i].index & 1) {
            return false;
        }
        seen |= lanes[i].source ? 1U << lanes[i].index : 0;
    }
    return true;
}

// Many sources become two, a pair at a time. Blending them is cheapest, where no lanes collide.
static VirInstr *shuffle_together(VirBuilder *builder, const Lane *wanted, unsigned count)
{
    unsigned width = MAX(count, widest_source(wanted, count));
    Lane lanes[REGISTER_LANE_LIMIT] = {0};
    for (unsigned i = 0; i < count; i++) {
        lanes[i] = wanted[i];
    }
    VirInstr *sources[REGISTER_LANE_LIMIT] = {0};
    unsigned source_count = list_sources(lanes, width, sources);
    bool only_blends = have_distinct_indices(lanes, width);
    while (source_count > 2) {
        for (unsigned k = 0; k + 1 < source_count; k += 2) {
            combine(builder, lanes, width, sources[k], sources[k + 1], only_blends);
        }
        source_count = list_sources(lanes, width, sources);
    }
    combine(builder, lanes, width, sources[0], sources[source_count - 1], false);
    list_sources(lanes, width, sources);
    return vir_pick(builder, sources[0], count, 0, 1);
}

static VirInstr *assemble(VirBuilder *builder, const Lane *lanes, unsigned count)
{
    if (is_aligned_run(lanes, count)) {
        return vir_pick(builder, lanes[0].source, count, (int)lanes[0].index, 1);
    }
    if (!is_joined_from_runs(lanes, count)) {
        return shuffle_together(builder, lanes, count);
    }
    VirInstr *parts[REGISTER_LANE_LIMIT];
    unsigned part_count = widest_source(lanes, count) == 1 ? count : 2;
    for (unsigned k = 0; k < part_count; k++) {
        parts[k] = assemble(builder, lanes + k * (count / part_count), count / part_count);
    }
    return vir_join(builder, parts, part_count);
}

// Operands

static const Split *split_of(const Splitter *splitter, const VirInstr *value)
{
    const Split *split = value->id < splitter->id_count ? &splitter->values[value->id] : NULL;
    return split && split->view ? split : NULL;
}

static Lane lane_of(Splitter *splitter, VirInstr *value, unsigned index)
{
    if (split_of(splitter, value)) {
        return split_of(splitter, value)->view[index];
    }
    unsigned lanes = MIN(piece_lanes(splitter, value), value->lanes & -value->lanes);
    VirInstr *piece = vir_pick(&splitter->builder, value, lanes, (int)(index / lanes * lanes), 1);
    return (Lane){piece, index % lanes}; // only a constant is really cut here
}

static VirInstr *piece_of(Splitter *splitter, VirInstr *value, unsigned first, unsigned count)
{
    const Split *split = split_of(splitter, value);
    if (!split) {
        return vir_pick(&splitter->builder, value, count, (int)first, 1);
    }
    if (split->pieces && count == piece_lanes(splitter, value)) {
        return split->pieces[first / count];
    }
    return assemble(&splitter->builder, split->view + first, count);
}

// Results

static Lane *open_view(Splitter *splitter, const VirInstr *instr)
{
    splitter->values[instr->id].view = ARENA_ARRAY(splitter->scratch, Lane, instr->lanes);
    return splitter->values[instr->id].view;
}

static void fill_view(Lane *view, VirInstr *source)
{
    for (unsigned i = 0; i < source->lanes; i++) {
        view[i] = (Lane){source, i};
    }
}

// The pieces are made where the value was, and are removed again if nothing uses them.
static void close_view(Splitter *splitter, const VirInstr *instr)
{
    Split *split = &splitter->values[instr->id];
    if (!is_power_of_two(instr->lanes)) {
        return;
    }
    unsigned lanes = piece_lanes(splitter, instr);
    split->pieces = ARENA_ARRAY(splitter->scratch, VirInstr *, instr->lanes / lanes);
    for (unsigned first = 0; first < instr->lanes; first += lanes) {
        split->pieces[first / lanes] = assemble(&splitter->builder, split->view + first, lanes);
    }
}

// Instructions

static bool takes_address(const VirInstr *instr)
{
    return instr->op == IR_LOAD || instr->op == IR_STORE || instr->op == VIR_MASKED_LOAD ||
           instr->op == VIR_MASKED_STORE;
}

// The vector that it makes or stores.
static const VirInstr *data_of(const VirInstr *instr)
{
    return instr->type == IR_VOID ? instr->operands[1] : instr;
}

static unsigned size_in_memory(const VirInstr *access)
{
    IrType narrow = access->fields.narrow_type;
    return ir_type_bits(narrow ? narrow : data_of(access)->type) / 8;
}

static unsigned lanes_at_once(const Splitter *splitter, const VirInstr *instr, unsigned left)
{
    unsigned lanes = MIN(1U << floor_log2(left), lanes_in_register(splitter, instr->type));
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        if (instr->operands[i]->lanes > 1) {
            lanes = MIN(lanes, lanes_in_register(splitter, instr->operands[i]->type));
        }
    }
    return takes_address(instr) && lanes * size_in_memory(instr) < LEAST_VECTOR_ACCESS ? 1 : lanes;
}

// For any op that treats its lanes apart.
static void repeat_for_pieces(Splitter *splitter, VirInstr *instr, Lane *view)
{
    unsigned all = data_of(instr)->lanes;
    VirInstr model = *instr;
    VirInstr *operands[3];
    model.operands = operands;
    for (unsigned first = 0, count = 0; first < all; first += count) {
        count = lanes_at_once(splitter, instr, all - first);
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            VirInstr *operand = instr->operands[i];
            operands[i] = operand->lanes > 1 ? piece_of(splitter, operand, first, count) : operand;
        }
        if (takes_address(instr)) {
            int64_t skipped = (int64_t)first * size_in_memory(instr);
            operands[0] = vir_offset_by(&splitter->builder, operands[0], skipped);
        }
        model.lanes = view ? count : 1;
        VirInstr *piece = vir_build(&splitter->builder, model);
        if (view) {
            fill_view(view + first, piece);
        }
    }
}

// A shuffle starts from its operands' pieces: their views might have a source for every lane.
static Lane shuffled_lane(Splitter *splitter, const VirInstr *shuffle, unsigned lane)
{
    unsigned place = (unsigned)vir_element(shuffle->operands[2], lane);
    VirInstr *source = shuffle->operands[place >= shuffle->operands[0]->lanes];
    place %= source->lanes;
    if (!is_power_of_two(source->lanes)) {
        return lane_of(splitter, source, place);
    }
    unsigned lanes = piece_lanes(splitter, source);
    return (Lane){piece_of(splitter, source, place / lanes * lanes, lanes), place % lanes};
}

static void split_shuffle(Splitter *splitter, const VirInstr *shuffle, Lane *view)
{
    for (unsigned lane = 0; lane < shuffle->lanes; lane++) {
        view[lane] = shuffled_lane(splitter, shuffle, lane);
    }
    for (unsigned first = 0, count = 0; first < shuffle->lanes; first += count) {
        count = MIN(1U << floor_log2(shuffle->lanes - first), piece_lanes(splitter, shuffle));
        fill_view(view + first, assemble(&splitter->builder, view + first, count));
    }
}

// The low halves are every other 32-bit lane.
static void split_truncation(Splitter *splitter, const VirInstr *trunc, Lane *view)
{
    VirInstr *wide = trunc->operands[0];
    unsigned lanes = piece_lanes(splitter, wide);
    for (unsigned first = 0; first < trunc->lanes; first += lanes) {
        VirInstr *halves =
            vir_bitcast(&splitter->builder, IR_I32, piece_of(splitter, wide, first, lanes));
        for (unsigned i = 0; i < lanes; i++) {
            view[first + i] = (Lane){halves, 2 * i};
        }
    }
    lanes = piece_lanes(splitter, trunc);
    for (unsigned first = 0; first < trunc->lanes; first += lanes) {
        fill_view(view + first, assemble(&splitter->builder, view + first, lanes));
    }
}

static void split_phi(Splitter *splitter, const VirInstr *phi, Lane *view)
{
    VirInstr model = *phi;
    model.lanes = piece_lanes(splitter, phi);
    for (unsigned first = 0; first < phi->lanes; first += model.lanes) {
        fill_view(view + first, vir_build(&splitter->builder, model));
    }
}

static void split_vector(Splitter *splitter, VirInstr *instr)
{
    Lane *view = open_view(splitter, instr);
    unsigned part_lanes = instr->operands[0]->lanes;
    switch (instr->op) {
    case VIR_SLICE:
        for (unsigned i = 0; i < instr->lanes; i++) {
            view[i] = lane_of(splitter, instr->operands[0], instr->fields.first_lane + i);
        }
        break;
    case VIR_JOIN:
        for (unsigned i = 0; i < instr->lanes; i++) {
            view[i] = lane_of(splitter, instr->operands[i / part_lanes], i % part_lanes);
        }
        break;
    case VIR_SHUFFLE:
        split_shuffle(splitter, instr, view);
        break;
    case IR_TRUNC:
        split_truncation(splitter, instr, view);
        break;
    case VIR_PHI:
        split_phi(splitter, instr, view);
        break;
    default:
        repeat_for_pieces(splitter, instr, view);
    }
    close_view(splitter, instr);
}

static VirInstr *ask_pieces(Splitter *splitter, unsigned op, VirInstr *mask)
{
    VirBuilder *builder = &splitter->builder;
    unsigned lanes = piece_lanes(splitter, mask);
    VirInstr *sum = NULL;
    for (unsigned first = 0; first < mask->lanes; first += lanes) {
        VirInstr *piece = piece_of(splitter, mask, first, lanes);
        if (op == VIR_MASK_BITS) {
            piece = vir_binary_int(builder, IR_SHL, vir_ask_mask(builder, op, piece), first);
        }
        sum = sum ? vir_binary(builder, op == VIR_ALL ? IR_AND : IR_OR, sum, piece) : piece;
    }
    return op == VIR_MASK_BITS ? sum : vir_ask_mask(builder, op, sum);
}

// Whether it can stay as it is, once its operands have become their only pieces.
static bool fits(const Splitter *splitter, const VirInstr *instr)
{
    bool moves_lanes = instr->op == VIR_SLICE || instr->op == VIR_JOIN ||
                       instr->op == VIR_SHUFFLE || instr->op == IR_TRUNC;
    unsigned lanes = data_of(instr)->lanes;
    if (instr->op == VIR_PHI) {
        return lanes == piece_lanes(splitter, instr);
    }
    return !moves_lanes && lanes_at_once(splitter, instr, lanes) == lanes;
}

static void split_instr(Splitter *splitter, VirInstr *instr)
{
    splitter->builder = vir_builder_before(splitter->builder.function, instr);
    vir_resolve_operands(instr);
    bool is_store = instr->op == IR_STORE || instr->op == VIR_MASKED_STORE;
    if (instr->op == VIR_EXTRACT) {
        unsigned lane = (unsigned)vir_element(instr->operands[1], 0);
        vir_replace(instr, piece_of(splitter, instr->operands[0], lane, 1));
    } else if (instr->op == VIR_ANY || instr->op == VIR_ALL || instr->op == VIR_MASK_BITS) {
        vir_replace(instr, ask_pieces(splitter, instr->op, instr->operands[0]));
    } else if ((is_store ? instr->operands[1] : instr)->lanes == 1) {
        return;
    } else if (fits(splitter, instr)) {
        for (uint32_t i = 0; instr->op != VIR_PHI && i < instr->operand_count; i++) {
            instr->operands[i] =
                piece_of(splitter, instr->operands[i], 0, instr->operands[i]->lanes);
        }
    } else if (is_store) {
        repeat_for_pieces(splitter, instr, NULL);
        vir_remove(instr);
    } else {
        split_vector(splitter, instr);
        vir_remove(instr);
    }
}

static void close_phi(Splitter *splitter, VirInstr *phi)
{
    unsigned lanes = piece_lanes(splitter, phi);
    for (unsigned first = 0; first < phi->lanes; first += lanes) {
        VirInstr *piece = piece_of(splitter, phi, first, lanes);
        for (uint32_t i = 0; i < phi->operand_count; i++) {
            piece->operands[i] = piece_of(splitter, phi->operands[i], first, lanes);
        }
    }
}

void vir_split(VirFunction *function, unsigned register_bytes)
{
    Arena *scratch = arena_create_scratch(function->arena);
    VirInstrList instrs = vir_list_instrs(scratch, function);
    Splitter splitter = {
        .builder.function = function,
        .scratch = scratch,
        .register_bytes = register_bytes,
        .values = ARENA_ARRAY(scratch, Split, function->id_count),
        .id_count = function->id_count,
    };
    for (size_t i = 0; i < instrs.count; i++) {
        split_instr(&splitter, instrs.items[i]);
    }
    for (size_t i = 0; i < instrs.count; i++) {
        if (instrs.items[i]->op == VIR_PHI && instrs.items[i]->lanes > 1) {
            close_phi(&splitter, instrs.items[i]);
        }
    }
    vir_resolve_all(function);
    arena_destroy(scratch);
    vir_check_after(function, "split");
}
