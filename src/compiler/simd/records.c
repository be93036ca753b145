// The code of packs in a tile of vectors; see record_packs.c. A part's records lie one after
// another in one long vector. Members are taken out only if something asks for them.
#include "compiler/simd/access.h"
#include "compiler/simd/packs.h"

// Moving lanes

// A mask's lanes cannot be moved as they are.
static VirInstr *to_movable(VirBuilder *builder, VirInstr *vector)
{
    return vector->type == IR_BOOL ? vir_convert(builder, IR_SEXT, IR_I32, vector) : vector;
}

static VirInstr *from_movable(VirBuilder *builder, VirInstr *vector, IrType type)
{
    return type == IR_BOOL ? vir_binary_int(builder, IR_SLT, vector, 0) : vector;
}

static VirInstr *permute(VirBuilder *builder, VirInstr *vector, unsigned lanes,
                         const unsigned *places)
{
    VirInstr *movable = to_movable(builder, vector);
    return from_movable(builder, vir_shuffle(builder, movable, movable, lanes, places),
                        vector->type);
}

VirInstr *spread_over_records(VirBuilder *builder, VirInstr *vector, unsigned count)
{
    unsigned places[VIR_LANE_LIMIT];
    for (unsigned lane = 0; lane < vector->lanes * count; lane++) {
        places[lane] = lane / count;
    }
    return permute(builder, vector, vector->lanes * count, places);
}

static VirInstr *field_of_records(VirBuilder *builder, VirInstr *records, unsigned count,
                                  unsigned field)
{
    unsigned lanes = records->lanes / count;
    if (count != 4) {
        return vir_pick(builder, records, lanes, (int)field, (int)count);
    }
    VirInstr *quads[4];
    for (unsigned i = 0; i < 4; i++) {
        VirInstr *blocks[LANE_LIMIT / 4];
        for (unsigned block = 0; block < lanes / 4; block++) {
            blocks[block] = vir_pick(builder, records, 4, (int)(16 * block + 4 * i), 1);
        }
        quads[i] = vir_join(builder, blocks, lanes / 4);
    }
    transpose_quads(builder, quads);
    return quads[field];
}

// What is held

static bool differs_by_row(const TileBuilder *tile, const Pack *pack)
{
    return form_of(tile->lanes, pack->last).by_row;
}

VirInstr **hold_records(TileBuilder *tile, const Pack *pack)
{
    unsigned count = part_count(tile, differs_by_row(tile, pack));
    tile->records[pack->last->id] = ARENA_ARRAY(tile->builder->arena, VirInstr *, count);
    return tile->records[pack->last->id];
}

static VirInstr *held_records(const TileBuilder *tile, const Pack *pack, Part part)
{
    unsigned row = differs_by_row(tile, pack) ? part.row : 0;
    return tile->records[pack->last->id][row * tile->tile.columns + part.column];
}

// A mask cannot be unpacked, nor a member that is needed before the last of its pack.
static bool must_be_computed(const TileBuilder *tile, const IrInstr *value)
{
    const Pack *pack = tile->held[value->id].parts ? NULL : record_pack_of(tile->lanes, value);
    return pack && (!tile->records[pack->last->id] || value->type == IR_BOOL);
}

// Its operands may be such members too, in a chain that is too long to follow by recursion.
static void compute_alone(TileBuilder *tile, const IrInstr *member)
{
    ARRAY(const IrInstr *) pending = {0};
    ARRAY_PUSH(tile->builder->arena, &pending, member);
    while (pending.count > 0) {
        const IrInstr *value = pending.items[pending.count - 1];
        uint32_t i = 0;
        while (i < value->operand_count && !must_be_computed(tile, value->operands[i])) {
            i++;
        }
        if (i < value->operand_count) {
            ARRAY_PUSH(tile->builder->arena, &pending, value->operands[i]);
        } else {
            emit_pure(tile, value);
            pending.count--;
        }
    }
}

void unpack_member(TileBuilder *tile, const Pack *pack, const IrInstr *member)
{
    if (must_be_computed(tile, member)) {
        compute_alone(tile, member);
        return;
    }
    Held *held = hold(tile, member);
    for (unsigned i = 0; i < part_count(tile, differs_by_row(tile, pack)); i++) {
        held->parts[i] = field_of_records(tile->builder, held_records(tile, pack, part_at(tile, i)),
                                          pack->count, lane_in(pack, member));
    }
}

// Operands

static VirInstr *swizzle(TileBuilder *tile, const Pack *pack, uint32_t operand, const Pack *source,
                         Part part)
{
    VirInstr *records = held_records(tile, source, part);
    if (operand_pack(tile->plan, pack, operand)) {
        return records;
    }
    unsigned places[VIR_LANE_LIMIT];
    for (unsigned lane = 0; lane < records->lanes; lane++) {
        unsigned field = lane % pack->count;
        places[lane] = lane - field + lane_in(source, pack->members[field]->operands[operand]);
    }
    return permute(tile->builder, records, records->lanes, places);
}

static bool are_operands_uniform(const TileBuilder *tile, const Pack *pack, uint32_t operand)
{
    for (unsigned field = 0; field < pack->count; field++) {
        const IrInstr *value = pack->members[field]->operands[operand];
        if (!ir_is_constant(value) && form_of(tile->lanes, value).kind != SHAPE_UNIFORM) {
            return false;
        }
    }
    return true;
}

static VirInstr *repeat_record(TileBuilder *tile, const Pack *pack, uint32_t operand, unsigned row)
{
    VirInstr *record = join_operands(tile, pack, operand, row);
    unsigned places[VIR_LANE_LIMIT];
    for (unsigned lane = 0; lane < tile->tile.lanes * pack->count; lane++) {
        places[lane] = lane % pack->count;
    }
    return permute(tile->builder, record, tile->tile.lanes * pack->count, places);
}

VirInstr *record_operand(TileBuilder *tile, const Pack *pack, uint32_t operand, Part part)
{
    VirBuilder *builder = tile->builder;
    const IrInstr *first = pack->members[0]->operands[operand];
    const Pack *source = source_pack(tile->plan, pack, operand);
    if (source && record_pack_of(tile->lanes, first) && tile->records[source->last->id]) {
        return swizzle(tile, pack, operand, source, part);
    }
    bool is_uniform = are_operands_uniform(tile, pack, operand);
    if (shares_operand(pack, operand)) {
        return is_uniform ? vir_splat(builder, first_lane(tile, first, part.row),
                                      tile->tile.lanes * pack->count)
                          : spread_over_records(builder, lanes_of(tile, first, part), pack->count);
    }
    if (is_uniform && first->type != IR_BOOL) {
        return repeat_record(tile, pack, operand, part.row);
    }
    VirInstr *fields[BUNDLE_LIMIT];
    for (unsigned i = 0; i < pack->count; i++) {
        fields[i] = to_movable(builder, lanes_of(tile, pack->members[i]->operands[operand], part));
    }
    return from_movable(builder, join_records(builder, fields, pack->count), first->type);
}

// What a branch computes is forgotten at its end, so each would repeat the member's whole chain.
static bool would_be_computed_in_branch(const TileBuilder *tile, const Pack *pack,
                                        const IrInstr *member)
{
    const IrInstr *user = tile->plan->values[member->id].first_nested_user;
    return user && (user->id < pack->last->id || member->type == IR_BOOL);
}

void emit_in_records(TileBuilder *tile, const Pack *pack, const IrInstr *member)
{
    tile->records[pack->last->id] = NULL;
    if (would_be_computed_in_branch(tile, pack, member)) {
        compute_alone(tile, member);
    }
    if (member != pack->last) {
        return;
    }
    VirInstr **parts = hold_records(tile, pack);
    for (unsigned i = 0; i < part_count(tile, differs_by_row(tile, pack)); i++) {
        VirInstr *operands[3] = {0};
        for (uint32_t k = 0; k < member->operand_count; k++) {
            operands[k] = record_operand(tile, pack, k, part_at(tile, i));
        }
        parts[i] = build_pure(tile->builder, member, operands);
    }
}
