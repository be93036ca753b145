// The code of one item's packs. The members are built as scalars too, for any user that comes
// before the last of them. Later users take lanes of the vector, so most scalars become dead code.
#include "compiler/simd/access.h"
#include "compiler/simd/packs.h"

const Pack *pack_ending_at(const TileBuilder *tile, const IrInstr *instr)
{
    const Pack *pack = tile->plan->values[instr->id].packs[PACK_OF_ITEM];
    return tile->tile.lanes == 1 && pack && pack->last == instr ? pack : NULL;
}

VirInstr *join_operands(TileBuilder *tile, const Pack *pack, uint32_t operand, unsigned row)
{
    VirInstr *scalars[LANE_LIMIT];
    uint64_t constants[LANE_LIMIT];
    bool are_same = true;
    bool are_constants = true;
    for (unsigned lane = 0; lane < pack->count; lane++) {
        scalars[lane] = first_lane(tile, pack->members[lane]->operands[operand], row);
        are_same &= scalars[lane] == scalars[0];
        are_constants &= vir_is_uniform_constant(scalars[lane], &constants[lane]);
    }
    if (are_constants) {
        return vir_constant_of(tile->builder->function, scalars[0]->type, pack->count, constants);
    }
    return are_same ? vir_splat(tile->builder, scalars[0], pack->count)
                    : vir_join(tile->builder, scalars, pack->count);
}

VirInstr *packed_operand(TileBuilder *tile, const Pack *pack, uint32_t operand)
{
    const Pack *source = operand_pack(tile->plan, pack, operand);
    return source ? tile->held[source->last->id].vector : join_operands(tile, pack, operand, 0);
}

void hold_pack(TileBuilder *tile, const Pack *pack, VirInstr *vector)
{
    tile->held[pack->last->id].vector = vector;
    // Loading a lane again is cheaper than extracting it, and no lane of a mask can be extracted.
    bool keeps_scalars = pack->last->op == IR_LOAD || vector->type == IR_BOOL;
    for (unsigned lane = 0; !keeps_scalars && lane < pack->count; lane++) {
        tile->held[pack->members[lane]->id].parts[0] = vir_extract(tile->builder, vector, lane);
    }
}

void emit_pack(TileBuilder *tile, const Pack *pack)
{
    VirBuilder *builder = tile->builder;
    const IrInstr *first = pack->members[0];
    if (!ir_is_access(first)) {
        VirInstr *operands[3] = {0};
        for (uint32_t i = 0; i < first->operand_count; i++) {
            operands[i] = packed_operand(tile, pack, i);
        }
        hold_pack(tile, pack, build_pure(builder, first, operands));
        return;
    }
    if (pack->is_scattered) {
        VirInstr *scalars[LANE_LIMIT];
        for (unsigned lane = 0; lane < pack->count; lane++) {
            scalars[lane] = first_lane(tile, pack->members[lane], 0);
        }
        hold_pack(tile, pack, vir_join(builder, scalars, pack->count));
        return;
    }
    Access access = describe_access(tile, first, NULL, (Part){0, 0});
    if (first->op == IR_STORE) {
        vir_store(builder, access.base, packed_operand(tile, pack, 1), access.alignment);
    } else {
        hold_pack(tile, pack,
                  vir_load(builder, first->type, pack->count, access.base, access.alignment));
    }
}
