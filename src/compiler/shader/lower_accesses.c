// Makes every access one of an aligned 32-bit word. Loads cut their bytes out of words. Stores that
// fill a word together become one; any other part of a word is stored by two atomics, since a
// neighbouring item may own the rest.
#include "compiler/analysis/origin.h"
#include "compiler/shader/accesses.h"
#include "compiler/shader/lowering.h"

enum {
    WORD_SIZE = 4,
};

typedef struct Lowering {
    IrBuilder builder;
    RangeAnalysis *ranges;
    Run **runs;
    uint32_t capabilities;
    IrInstrList unsigned_objects; // those with an unsigned atomic minimum or maximum
} Lowering;

// A byte's word, and how far up in it the byte is.
typedef struct Position {
    IrInstr *word;
    IrInstr *shift;
} Position;

static IrInstr *address_of(IrBuilder *builder, IrInstr *object, IrInstr *variable, int32_t constant)
{
    return address_of_place(builder, &(Place){object, variable, constant, 0});
}

static Position locate(Lowering *lowering, const Place *place, unsigned byte)
{
    IrBuilder *builder = &lowering->builder;
    uint32_t constant = (uint32_t)place->constant + byte;
    uint32_t within = constant % WORD_SIZE;
    int32_t whole = (int32_t)(constant - within);
    if (place->alignment >= WORD_SIZE) {
        return (Position){address_of(builder, place->object, place->variable, whole),
                          ir_int(builder, IR_I32, within * 8)};
    }
    // Leaving out a row's aligned start lets the accesses of several rows share the rest.
    IrInstr *offset = place->variable;
    IrInstr *row = ir_int(builder, IR_I32, 0);
    for (unsigned side = 0; side < 2 && place->variable->op == IR_ADD; side++) {
        if (range_of(lowering->ranges, place->variable->operands[side]).low_zeros >= 2) {
            row = place->variable->operands[side];
            offset = place->variable->operands[!side];
        }
    }
    offset = ir_binary_int(builder, IR_ADD, offset, within);
    IrInstr *word =
        ir_binary(builder, IR_ADD, row, ir_binary_int(builder, IR_AND, offset, -WORD_SIZE));
    // Shift counts are taken modulo 32, which drops the rest of the offset.
    return (Position){address_of(builder, place->object, word, whole),
                      ir_binary_int(builder, IR_SHL, offset, 3)};
}

static unsigned known_alignment(const IrInstr *access, const Place *place)
{
    uint32_t low_bits = (uint32_t)place->constant | place->alignment;
    return MAX(access->alignment, low_bits & -low_bits);
}

// Loads the word, or stores `value` there, in the manner of the original access.
static IrInstr *access_word(IrBuilder *builder, const IrInstr *original, IrInstr *address,
                            IrInstr *value)
{
    unsigned alignment = MAX(original->alignment, WORD_SIZE);
    IrInstr *access = value ? ir_store(builder, original->space, address, value, alignment)
                            : ir_load(builder, IR_I32, original->space, address, alignment);
    access->is_volatile = original->is_volatile;
    return access;
}

static IrInstr *as_word(IrBuilder *builder, IrInstr *value)
{
    if (value->type == IR_F32) {
        return ir_reinterpret(builder, IR_I32, value);
    }
    return ir_resize(builder, IR_I32, value, false);
}

static IrInstr *lower_load(Lowering *lowering, const IrInstr *load, const Place *place)
{
    IrBuilder *builder = &lowering->builder;
    unsigned size = ir_type_size(builder->function, load->type);
    unsigned alignment = known_alignment(load, place);
    IrInstr *word = NULL;
    if (alignment >= WORD_SIZE) {
        word = access_word(builder, load, load->operands[0], NULL);
    } else {
        Position start = locate(lowering, place, 0);
        word = access_word(builder, load, start.word, NULL);
        word = ir_binary(builder, IR_LSHR, word, start.shift);
        if (alignment < size) {
            IrInstr *next =
                access_word(builder, load, locate(lowering, place, size - 1).word, NULL);
            next = ir_binary_int(builder, IR_SHL, next, 1);
            next =
                ir_binary(builder, IR_SHL, next, ir_binary_int(builder, IR_XOR, start.shift, 31));
            word = ir_binary(builder, IR_OR, word, next);
        }
    }
    if (load->type == IR_F32) {
        return ir_reinterpret(builder, IR_F32, word);
    }
    return ir_resize(builder, load->type, word, false);
}

// Stores the bits of `value` that `mask` has; its others are zero.
static void store_bits(IrBuilder *builder, const IrInstr *store, IrInstr *address, IrInstr *value,
                       IrInstr *mask)
{
    IrInstr *others = ir_binary_int(builder, IR_XOR, mask, -1);
    if (store->space == IR_PRIVATE) {
        IrInstr *old = access_word(builder, store, address, NULL);
        old = ir_binary(builder, IR_AND, old, others);
        access_word(builder, store, address, ir_binary(builder, IR_OR, old, value));
        return;
    }
    // Bits that stay set are never cleared, so storing what is already there changes nothing.
    IrInstr *kept = ir_binary(builder, IR_OR, others, value);
    build_word_atomic(builder, IR_ATOMIC_AND, store->space, address, kept, NULL);
    build_word_atomic(builder, IR_ATOMIC_OR, store->space, address, value, NULL);
}

static void lower_store(Lowering *lowering, const IrInstr *store, const Place *place)
{
    IrBuilder *builder = &lowering->builder;
    unsigned size = ir_type_size(builder->function, store->operands[1]->type);
    unsigned piece_size = MIN(size, known_alignment(store, place));
    IrInstr *value = as_word(builder, store->operands[1]);
    if (piece_size == WORD_SIZE) {
        access_word(builder, store, store->operands[0], value);
        return;
    }
    IrInstr *mask = ir_int(builder, IR_I32, (1 << piece_size * 8) - 1);
    for (unsigned byte = 0; byte < size; byte += piece_size) {
        Position position = locate(lowering, place, byte);
        IrInstr *piece = ir_binary_int(builder, IR_LSHR, value, byte * 8);
        piece = ir_binary(builder, IR_AND, piece, mask);
        piece = ir_binary(builder, IR_SHL, piece, position.shift);
        store_bits(builder, store, position.word, piece,
                   ir_binary(builder, IR_SHL, mask, position.shift));
    }
}

static void lower_store_run(IrBuilder *builder, const Run *run)
{
    IrInstr *word = ir_int(builder, IR_I32, 0);
    uint32_t mask = 0;
    for (unsigned byte = 0; byte < WORD_SIZE; byte++) {
        if (run->at[byte]) {
            IrInstr *value = ir_resolve(run->at[byte]->operands[1]);
            IrInstr *bits = ir_binary_int(builder, IR_SHL, as_word(builder, value), byte * 8);
            word = ir_binary(builder, IR_OR, word, bits);
            mask |= (uint32_t)ir_type_mask(value->type) << byte * 8;
        }
    }
    IrInstr *address = address_of_place(builder, &run->chunk);
    IrInstr like = {.space = run->last->space, .alignment = WORD_SIZE};
    if (mask == UINT32_MAX) {
        access_word(builder, &like, address, word);
    } else {
        store_bits(builder, &like, address, word, ir_constant(builder->function, IR_I32, mask));
    }
}

static bool has_unsigned_extremes(const Lowering *lowering, const IrInstr *object)
{
    for (size_t i = 0; i < lowering->unsigned_objects.count; i++) {
        if (same_origin(lowering->unsigned_objects.items[i], object)) {
            return true;
        }
    }
    return false;
}

// An array is either signed or unsigned, so where both are needed the signed atomics retry.
static IrInstr *lower_signed_extreme(IrBuilder *builder, const IrInstr *atomic)
{
    IrFunction *function = builder->function;
    IrInstr *loop = ir_loop(builder);
    IrInstr *expected = ir_phi(function, loop, atomic->operands[1]);
    IrBuilder body = ir_builder_in(builder, loop, IR_BODY);
    IrOp op = atomic->atomic == IR_ATOMIC_SMIN ? IR_SMIN : IR_SMAX;
    IrInstr *extreme = ir_binary(&body, op, expected, atomic->operands[1]);
    IrInstr *found = build_word_atomic(&body, IR_ATOMIC_COMPARE_EXCHANGE, atomic->space,
                                       atomic->operands[0], expected, extreme);
    ir_exit(&body, ir_binary(&body, IR_EQ, found, expected));
    expected->operands[1] = found;
    return ir_result(function, loop, IR_I32, 1, &found);
}

// Whether the target can make this small access as it is. Stores that fill a word still become one.
static bool is_native(const Lowering *lowering, const IrInstr *access, const Place *place,
                      const Run *run)
{
    IrType type = ir_access_type(access);
    uint32_t needed = type == IR_I8    ? SHADER_BYTE_STORAGE
                      : type == IR_I16 ? SHADER_SHORT_STORAGE
                                       : 0;
    if (access->op == IR_STORE && run) {
        bool fills_word = run->covered == (1U << WORD_SIZE) - 1;
        uint32_t both = SHADER_BYTE_STORAGE | SHADER_SHORT_STORAGE;
        if (fills_word || (lowering->capabilities & both) != both) {
            return false;
        }
    }
    return lowering->capabilities & needed && place->object->op == IR_ARGUMENT &&
           known_alignment(access, place) * 8 >= ir_type_bits(type);
}

static void lower_access(Lowering *lowering, IrInstr *access)
{
    IrBuilder *builder = &lowering->builder;
    ir_resolve_operands(access);
    Place place = place_of_access(lowering->ranges, access);
    const Run *run = lowering->runs[access->id];
    if (is_native(lowering, access, &place, run)) {
        return;
    }
    if (access->op == IR_LOAD) {
        ir_replace(access, lower_load(lowering, access, &place));
    } else if (access->op == IR_STORE) {
        if (!run) {
            lower_store(lowering, access, &place);
        } else if (run->last == access) {
            lower_store_run(builder, run);
        }
        ir_remove(access);
    } else if ((access->atomic == IR_ATOMIC_SMIN || access->atomic == IR_ATOMIC_SMAX) &&
               has_unsigned_extremes(lowering, place.object)) {
        ir_replace(access, lower_signed_extreme(builder, access));
    }
}

static void survey(Lowering *lowering, IrFunction *function)
{
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_ATOMIC &&
            (instr->atomic == IR_ATOMIC_UMIN || instr->atomic == IR_ATOMIC_UMAX)) {
            IrInstr *object = place_of_access(lowering->ranges, instr).object;
            if (!has_unsigned_extremes(lowering, object)) {
                ARRAY_PUSH(function->arena, &lowering->unsigned_objects, object);
            }
        }
    }
}

void pass_lower_accesses(IrFunction *function, const LaunchFacts *launch, uint32_t capabilities)
{
    Lowering lowering = {.capabilities = capabilities,
                         .ranges = range_analysis_create(function->arena, launch->local_size)};
    survey(&lowering, function);
    lowering.runs = analyze_runs(function->arena, function, lowering.ranges, WORD_SIZE);
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (ir_is_access(instr)) {
            lowering.builder = ir_builder_before(function, instr);
            lower_access(&lowering, instr);
        }
    }
    ir_resolve_all(function);
}
