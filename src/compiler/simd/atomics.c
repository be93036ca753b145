// Atomics. Only one thread sees local memory, so there they are plain arithmetic. Lanes that all
// update one address combine their values first, and make a single update.
#include "compiler/simd/access.h"

#include "compiler/ir/evaluate.h"

static bool can_combine(const IrInstr *atomic)
{
    return atomic->atomic != IR_ATOMIC_EXCHANGE && atomic->atomic != IR_ATOMIC_COMPARE_EXCHANGE &&
           atomic->atomic != IR_ATOMIC_LOAD;
}

static VirInstr *apply(VirBuilder *builder, const IrInstr *atomic, VirInstr *a, VirInstr *b)
{
    return vir_binary(builder, ir_atomic_op(atomic->atomic), a, b);
}

static uint64_t identity_of(const IrInstr *atomic)
{
    uint64_t ones = ir_type_mask(atomic->type);
    switch (atomic->atomic) {
    case IR_ATOMIC_AND:
    case IR_ATOMIC_UMIN:
        return ones;
    case IR_ATOMIC_SMIN:
        return ones / 2;
    case IR_ATOMIC_SMAX:
        return ones / 2 + 1;
    default:
        return 0;
    }
}

static VirInstr *update_plainly(VirBuilder *builder, const IrInstr *atomic, VirInstr *address,
                                VirInstr **operands)
{
    unsigned alignment = vir_type_size(builder->function, atomic->type);
    VirInstr *old = vir_load(builder, atomic->type, 1, address, alignment);
    if (atomic->atomic == IR_ATOMIC_LOAD) {
        return old;
    }
    VirInstr *updated = operands[0];
    if (atomic->atomic == IR_ATOMIC_COMPARE_EXCHANGE) {
        updated =
            vir_select(builder, vir_binary(builder, IR_EQ, old, operands[0]), operands[1], old);
    } else if (atomic->atomic != IR_ATOMIC_EXCHANGE) {
        updated = apply(builder, atomic, old, operands[0]);
    }
    vir_store(builder, address, updated, alignment);
    return old;
}

// One update, of scalars. Returns the old value.
static VirInstr *update(VirBuilder *builder, const IrInstr *atomic, VirInstr *address,
                        VirInstr **operands)
{
    if (atomic->space != IR_GLOBAL) {
        return update_plainly(builder, atomic, address, operands);
    }
    VirInstr *all[] = {address, operands[0], atomic->operand_count > 2 ? operands[1] : NULL};
    return vir_build(builder, (VirInstr){.op = IR_ATOMIC,
                                         .type = atomic->type,
                                         .lanes = 1,
                                         .operand_count = atomic->operand_count,
                                         .operands = all,
                                         .fields.atomic = atomic->atomic});
}

// Each lane gets what `distance` lanes before it had, or the identity.
static VirInstr *shift_lanes(VirBuilder *builder, const IrInstr *atomic, VirInstr *vector,
                             unsigned distance)
{
    unsigned picks[LANE_LIMIT];
    for (unsigned lane = 0; lane < vector->lanes; lane++) {
        picks[lane] = lane >= distance ? lane - distance : vector->lanes;
    }
    return vir_shuffle(builder, vector, vir_like(builder, vector, identity_of(atomic)),
                       vector->lanes, picks);
}

// A lane's old value is the row's, combined with the values of the lanes before it.
static void update_once(TileBuilder *tile, const IrInstr *atomic, unsigned row, VirInstr **results)
{
    VirBuilder *builder = tile->builder;
    unsigned lanes = tile->tile.lanes;
    VirInstr *identity = vir_constant(builder, atomic->type, lanes, identity_of(atomic));
    VirInstr *total = vir_constant(builder, atomic->type, 1, identity_of(atomic));
    for (unsigned column = 0; column < tile->tile.columns; column++) {
        Part part = {row, column};
        VirInstr *scan = blend(builder, mask_part(tile, tile->mask, part),
                               lanes_of(tile, atomic->operands[1], part), identity);
        for (unsigned distance = 1; distance < lanes; distance *= 2) {
            scan = apply(builder, atomic, scan, shift_lanes(builder, atomic, scan, distance));
        }
        results[column] = apply(builder, atomic, shift_lanes(builder, atomic, scan, 1),
                                vir_splat(builder, total, lanes));
        total = apply(builder, atomic, total, vir_extract(builder, scan, lanes - 1));
    }
    VirInstr *address = safe_in_row(tile, first_lane(tile, atomic->operands[0], row), row);
    VirInstr *old = vir_splat(builder, update(builder, atomic, address, &total), lanes);
    for (unsigned column = 0; column < tile->tile.columns; column++) {
        results[column] = apply(builder, atomic, results[column], old);
    }
}

static VirInstr *update_lane(const Access *access, VirInstr *address, VirInstr **vectors,
                             VirInstr *lane)
{
    VirInstr *operands[2] = {0};
    for (uint32_t i = 1; i < access->instr->operand_count; i++) {
        operands[i - 1] = vir_extract_at(access->builder, vectors[i - 1], lane);
    }
    return update(access->builder, access->instr, address, operands);
}

static VirInstr *update_each_lane(TileBuilder *tile, const IrInstr *atomic, Part part)
{
    VirBuilder *builder = tile->builder;
    Access access = describe_access(tile, atomic, NULL, part);
    VirInstr *vectors[2] = {0};
    for (uint32_t i = 1; i < atomic->operand_count; i++) {
        vectors[i - 1] = lanes_of(tile, atomic->operands[i], part);
    }
    bool is_used = tile->plan->values[atomic->id].is_used;
    VirBlock *partial = vir_block(builder);
    VirBlock *end = vir_block(builder);
    if (!is_used && atomic->space != IR_GLOBAL) { // so cheap that a loop would cost more
        if (access.mask) {
            vir_jump_unless(builder, vir_ask_mask(builder, VIR_ALL, access.mask), partial);
        }
        Access whole = access;
        whole.mask = NULL;
        VirInstr *pointers[LANE_LIMIT];
        lane_pointers(&whole, pointers);
        for (unsigned lane = 0; lane < tile->tile.lanes; lane++) {
            update_lane(&access, pointers[lane], vectors, vir_constant(builder, IR_I32, 1, lane));
        }
        if (!access.mask) {
            return NULL;
        }
        vir_jump(builder, end, partial);
    }
    VirInstr *pointers = all_pointers(&access);
    LaneLoop loop = begin_lane_loop(tile, part, is_used ? atomic->type : IR_VOID);
    VirInstr *old =
        update_lane(&access, vir_extract_at(builder, pointers, loop.lane), vectors, loop.lane);
    VirInstr *results = end_lane_loop(tile, &loop, old);
    vir_begin(builder, end);
    return results;
}

void emit_atomic(TileBuilder *tile, const IrInstr *atomic)
{
    VirInstr **results = hold(tile, atomic)->parts;
    if (tile->tile.lanes == 1) {
        VirInstr *operands[3] = {0};
        for (uint32_t i = 0; i < atomic->operand_count; i++) {
            operands[i] = first_lane(tile, atomic->operands[i], 0);
        }
        results[0] = update(tile->builder, atomic, operands[0], operands + 1);
    } else if (form_of(tile->lanes, atomic->operands[0]).kind == SHAPE_UNIFORM &&
               can_combine(atomic)) {
        for (unsigned row = 0; row < tile->tile.rows; row++) {
            update_once(tile, atomic, row, results + (size_t)row * tile->tile.columns);
        }
    } else {
        for (unsigned i = 0; i < part_count(tile, true); i++) {
            results[i] = update_each_lane(tile, atomic, part_at(tile, i));
        }
    }
}
