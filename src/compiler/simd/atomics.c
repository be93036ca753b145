// Atomics. Only one thread sees local memory, so there they are plain arithmetic. Lanes that all
// update one address combine their values first, and make a single update.
#include "compiler/simd/access.h"

static const struct {
    const char *update; // as atomicrmw spells it
    const char *op;     // an instruction or an intrinsic, and the reduction of that name
    bool is_intrinsic;
} kinds[IR_ATOMIC_COUNT] = {
    [IR_ATOMIC_ADD] = {"add", "add", false},      [IR_ATOMIC_AND] = {"and", "and", false},
    [IR_ATOMIC_OR] = {"or", "or", false},         [IR_ATOMIC_XOR] = {"xor", "xor", false},
    [IR_ATOMIC_SMIN] = {"min", "smin", true},     [IR_ATOMIC_SMAX] = {"max", "smax", true},
    [IR_ATOMIC_UMIN] = {"umin", "umin", true},    [IR_ATOMIC_UMAX] = {"umax", "umax", true},
    [IR_ATOMIC_EXCHANGE] = {"xchg", NULL, false},
};

static Value apply(Writer *writer, const IrInstr *atomic, Value a, Value b)
{
    const char *op = kinds[atomic->atomic].op;
    return kinds[atomic->atomic].is_intrinsic ? ll_intrinsic(writer, op, 2, (Value[]){a, b})
                                              : ll_binary(writer, op, a, b);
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

static Value update_plainly(Writer *writer, const IrInstr *atomic, Value address,
                            const Value *operands)
{
    unsigned alignment = ll_size(writer, atomic->type);
    Value old = ll_load(writer, atomic->type, 1, address, alignment);
    if (atomic->atomic == IR_ATOMIC_LOAD) {
        return old;
    }
    Value updated = operands[0];
    if (atomic->atomic == IR_ATOMIC_COMPARE_EXCHANGE) {
        updated =
            ll_select(writer, ll_compare(writer, "icmp eq", old, operands[0]), operands[1], old);
    } else if (atomic->atomic != IR_ATOMIC_EXCHANGE) {
        updated = apply(writer, atomic, old, operands[0]);
    }
    ll_store(writer, updated, address, alignment);
    return old;
}

// One update, of scalars. Returns the old value.
static Value update(Writer *writer, const IrInstr *atomic, Value address, const Value *operands)
{
    if (atomic->space != IR_GLOBAL) {
        return update_plainly(writer, atomic, address, operands);
    }
    if (atomic->atomic == IR_ATOMIC_LOAD) {
        return ll_value(writer, atomic->type, 1, "load atomic %s, ptr %s seq_cst, align %u",
                        ll_type(writer, atomic->type, 1), address.name,
                        ll_size(writer, atomic->type));
    }
    if (atomic->atomic != IR_ATOMIC_COMPARE_EXCHANGE) {
        return ll_value(writer, atomic->type, 1, "atomicrmw %s ptr %s, %s seq_cst",
                        kinds[atomic->atomic].update, address.name, ll_typed(writer, operands[0]));
    }
    Value pair =
        ll_value(writer, IR_VOID, 1, "cmpxchg ptr %s, %s, %s seq_cst seq_cst", address.name,
                 ll_typed(writer, operands[0]), ll_typed(writer, operands[1]));
    return ll_value(writer, atomic->type, 1, "extractvalue { %s, i1 } %s, 0",
                    ll_type(writer, atomic->type, 1), pair.name);
}

// Each lane gets what `distance` lanes before it had, or the identity.
static Value shift_lanes(Writer *writer, const IrInstr *atomic, Value vector, unsigned distance)
{
    unsigned picks[LANE_LIMIT];
    for (unsigned lane = 0; lane < vector.lanes; lane++) {
        picks[lane] = lane >= distance ? lane - distance : vector.lanes;
    }
    return ll_shuffle(writer, vector, ll_like(writer, vector, identity_of(atomic)), vector.lanes,
                      picks);
}

// A lane's old value is the row's, combined with the values of the lanes before it.
static void update_once(TileWriter *tile, const IrInstr *atomic, unsigned row, Value *results)
{
    Writer *writer = tile->writer;
    unsigned lanes = tile->tile.lanes;
    Value identity = ll_constant(writer, atomic->type, lanes, identity_of(atomic));
    Value total = ll_constant(writer, atomic->type, 1, identity_of(atomic));
    for (unsigned column = 0; column < tile->tile.columns; column++) {
        Part part = {row, column};
        Value scan = blend(writer, mask_part(tile, tile->mask, part),
                           lanes_of(tile, atomic->operands[1], part), identity);
        for (unsigned distance = 1; distance < lanes; distance *= 2) {
            scan = apply(writer, atomic, scan, shift_lanes(writer, atomic, scan, distance));
        }
        results[column] = apply(writer, atomic, shift_lanes(writer, atomic, scan, 1),
                                ll_splat(writer, total, lanes));
        total = apply(writer, atomic, total, ll_extract(writer, scan, lanes - 1));
    }
    Value address = safe_in_row(tile, first_lane(tile, atomic->operands[0], row), row);
    Value old = ll_splat(writer, update(writer, atomic, address, &total), lanes);
    for (unsigned column = 0; column < tile->tile.columns; column++) {
        results[column] = apply(writer, atomic, results[column], old);
    }
}

static Value update_lane(const Access *access, Value address, const Value *vectors, Value lane)
{
    Value operands[2] = {0};
    for (uint32_t i = 1; i < access->instr->operand_count; i++) {
        operands[i - 1] = ll_extract_at(access->writer, vectors[i - 1], lane);
    }
    return update(access->writer, access->instr, address, operands);
}

static Value update_each_lane(TileWriter *tile, const IrInstr *atomic, Part part)
{
    Writer *writer = tile->writer;
    Access access = describe_access(tile, atomic, NULL, part);
    Value vectors[2] = {0};
    for (uint32_t i = 1; i < atomic->operand_count; i++) {
        vectors[i - 1] = lanes_of(tile, atomic->operands[i], part);
    }
    bool is_used = tile->plan->values[atomic->id].last_user != NULL;
    Label partial = ll_label(writer);
    Label end = ll_label(writer);
    if (!is_used && atomic->space != IR_GLOBAL) { // so cheap that a loop would cost more
        if (access.mask.name) {
            ll_jump_unless(writer, all_lanes(writer, access.mask), partial);
        }
        Access whole = access;
        whole.mask = (Value){0};
        Value pointers[LANE_LIMIT];
        lane_pointers(&whole, pointers);
        for (unsigned lane = 0; lane < tile->tile.lanes; lane++) {
            update_lane(&access, pointers[lane], vectors, ll_constant(writer, IR_I32, 1, lane));
        }
        if (!access.mask.name) {
            return (Value){0};
        }
        ll_jump(writer, end, partial);
    }
    Value pointers = all_pointers(&access);
    LaneLoop loop = begin_lane_loop(tile, part, is_used ? atomic->type : IR_VOID);
    Value old =
        update_lane(&access, ll_extract_at(writer, pointers, loop.lane), vectors, loop.lane);
    Value results = end_lane_loop(tile, &loop, old);
    ll_begin(writer, end);
    return results;
}

void emit_atomic(TileWriter *tile, const IrInstr *atomic)
{
    Value *results = hold(tile, atomic)->parts;
    if (tile->tile.lanes == 1) {
        Value operands[3] = {0};
        for (uint32_t i = 0; i < atomic->operand_count; i++) {
            operands[i] = first_lane(tile, atomic->operands[i], 0);
        }
        results[0] = update(tile->writer, atomic, operands[0], operands + 1);
    } else if (form_of(tile->lanes, atomic->operands[0]).kind == FORM_UNIFORM &&
               kinds[atomic->atomic].op) {
        for (unsigned row = 0; row < tile->tile.rows; row++) {
            update_once(tile, atomic, row, results + (size_t)row * tile->tile.columns);
        }
    } else {
        for (unsigned i = 0; i < part_count(tile, true); i++) {
            results[i] = update_each_lane(tile, atomic, part_at(tile, i));
        }
    }
}
