// Makes every access one of an aligned 32-bit word, unless the target has the smaller one. Loads
// cut their bytes out of words. Stores that fill a word together become one; any other part of a
// word is stored by atomics, since a neighbouring item may own the rest. Neighbours whose place
// in their word is not known share their two words.
#include "compiler/analysis/origin.h"
#include "compiler/shader/accesses.h"
#include "compiler/shader/lowering.h"

enum {
    WORD_SIZE = 4,
    DEEPEST_CLAMP = 3,
};

typedef struct ArrayUse {
    bool is_loaded;
    unsigned
        sizes; // the sum of those of its accesses, where one that is not aligned counts as a word
} ArrayUse;

typedef struct Lowering {
    IrBuilder builder;
    RangeAnalysis *ranges;
    Run **runs;
    Bundle **bundles;      // of the small accesses whose place in their word is not known
    IrInstr **bundle_bits; // by the id of a bundle's leading load
    uint32_t capabilities;
    StoreRaces races;
    ArrayUse *arrays;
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

static bool is_aligned(Lowering *lowering, const IrInstr *offset)
{
    return range_of(lowering->ranges, offset).low_zeros >= 2;
}

static bool is_extreme(const IrInstr *value)
{
    return value->op == IR_SMIN || value->op == IR_SMAX || value->op == IR_UMIN ||
           value->op == IR_UMAX;
}

// Rounding down keeps the order, so the word of a clamped offset is a clamped word. Neighbours then
// have one word although each has its own clamp. NULL unless no masking is left.
static IrInstr *word_of_clamp(Lowering *lowering, IrInstr *offset, unsigned depth)
{
    IrBuilder *builder = &lowering->builder;
    offset = ir_resolve(offset);
    if (ir_is_constant(offset)) {
        return ir_constant(builder->function, IR_I32, offset->bits & -WORD_SIZE);
    }
    if (is_aligned(lowering, offset)) {
        return offset;
    }
    bool is_sum = offset->op == IR_ADD && is_aligned(lowering, offset->operands[0]);
    if (depth == 0 || !(is_sum || is_extreme(offset))) {
        return NULL;
    }
    IrInstr *first = word_of_clamp(lowering, offset->operands[0], depth - 1);
    IrInstr *second = first ? word_of_clamp(lowering, offset->operands[1], depth - 1) : NULL;
    return second ? ir_binary(builder, offset->op, first, second) : NULL;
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
        if (is_aligned(lowering, place->variable->operands[side])) {
            row = place->variable->operands[side];
            offset = place->variable->operands[!side];
        }
    }
    IrInstr *word = within == 0 ? word_of_clamp(lowering, offset, DEEPEST_CLAMP) : NULL;
    offset = ir_binary_int(builder, IR_ADD, offset, within);
    word = word ? word : ir_binary_int(builder, IR_AND, offset, -WORD_SIZE);
    word = ir_binary(builder, IR_ADD, row, word);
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

// The bits that a shift by `count` drops, as the next word has them. They are none if that is 0.
static IrInstr *shift_out(IrBuilder *builder, IrOp opposite, IrInstr *word, IrInstr *count)
{
    word = ir_binary_int(builder, opposite, word, 1);
    return ir_binary(builder, opposite, word, ir_binary_int(builder, IR_XOR, count, 31));
}

// A word whose lowest `size` bytes are those at the place.
static IrInstr *load_bytes(Lowering *lowering, const IrInstr *load, const Place *place,
                           unsigned size)
{
    IrBuilder *builder = &lowering->builder;
    Position start = locate(lowering, place, 0);
    IrInstr *word = access_word(builder, load, start.word, NULL);
    word = ir_binary(builder, IR_LSHR, word, start.shift);
    if (known_alignment(load, place) >= size) {
        return word;
    }
    IrInstr *next = access_word(builder, load, locate(lowering, place, size - 1).word, NULL);
    return ir_binary(builder, IR_OR, word, shift_out(builder, IR_SHL, next, start.shift));
}

static IrInstr *lower_load(Lowering *lowering, const IrInstr *load, const Place *place)
{
    IrBuilder *builder = &lowering->builder;
    IrInstr *word = known_alignment(load, place) >= WORD_SIZE
                        ? access_word(builder, load, load->operands[0], NULL)
                        : load_bytes(lowering, load, place, element_size_of_access(load));
    if (load->type == IR_F32) {
        return ir_reinterpret(builder, IR_F32, word);
    }
    return ir_resize(builder, load->type, word, false);
}

// Where the bundle starts, given the place of one member.
static Place place_of_bundle(const Bundle *bundle, const IrInstr *member, Place place)
{
    for (unsigned i = 0; bundle->members[i] != member; i++) {
        place.constant = (int32_t)((uint32_t)place.constant - element_size_of_access(member));
    }
    return place;
}

static IrInstr *lower_bundled_load(Lowering *lowering, const IrInstr *load, const Place *place)
{
    IrBuilder *builder = &lowering->builder;
    const Bundle *bundle = lowering->bundles[load->id];
    Place start = place_of_bundle(bundle, load, *place);
    IrInstr **bits = &lowering->bundle_bits[bundle->leader->id];
    if (load == bundle->leader) {
        *bits = load_bytes(lowering, bundle->members[0], &start,
                           bundle->count * element_size_of_access(load));
    }
    uint32_t byte = (uint32_t)place->constant - (uint32_t)start.constant;
    return ir_resize(builder, load->type, ir_binary_int(builder, IR_LSHR, *bits, byte * 8), false);
}

// Replaces the bits under the mask in one step, and tries again while other items change the word.
static void swap_bits(IrBuilder *builder, IrSpace space, IrInstr *address, IrInstr *value,
                      IrInstr *mask, IrInstr *likely_word)
{
    IrInstr *others = ir_binary_int(builder, IR_XOR, mask, -1);
    IrInstr *loop = ir_loop(builder);
    IrInstr *expected = ir_phi(builder->function, loop, likely_word);
    IrBuilder body = ir_builder_in(builder, loop, IR_BODY);
    IrInstr *word = ir_binary(&body, IR_OR, ir_binary(&body, IR_AND, expected, others), value);
    IrInstr *found =
        build_word_atomic(&body, IR_ATOMIC_COMPARE_EXCHANGE, space, address, expected, word);
    IrInstr *has_swapped = ir_binary(&body, IR_EQ, found, expected);
    IrInstr *was_there = ir_binary(&body, IR_EQ, ir_binary(&body, IR_AND, found, mask), value);
    ir_exit(&body, ir_binary(&body, IR_OR, has_swapped, was_there));
    expected->operands[1] = found;
}

// Stores the bits of `value` that `mask` has, as `store` does. The other bits of `value` are zero.
static void store_bits(Lowering *lowering, const IrInstr *store, IrInstr *address, IrInstr *value,
                       IrInstr *mask)
{
    IrBuilder *builder = &lowering->builder;
    IrSpace space = store->space;
    IrInstr *others = ir_binary_int(builder, IR_XOR, mask, -1);
    if (space == IR_PRIVATE) {
        IrInstr *old = access_word(builder, store, address, NULL);
        old = ir_binary(builder, IR_AND, old, others);
        access_word(builder, store, address, ir_binary(builder, IR_OR, old, value));
        return;
    }
    uint32_t array = array_of_access(store);
    bool may_race = array < SHADER_BINDING_LIMIT ? lowering->races.bindings >> array & 1
                                                 : lowering->races.in_local_memory;
    if (store->is_volatile || (may_race && lowering->arrays[array].is_loaded)) {
        // Another item may look at the bits at any time, so they must never be half stored.
        swap_bits(builder, space, address, value, mask, ir_int(builder, IR_I32, 0));
        return;
    }
    // Bits that stay set are never cleared, so storing what is already there changes nothing.
    IrInstr *kept = ir_binary(builder, IR_OR, others, value);
    build_word_atomic(builder, IR_ATOMIC_AND, space, address, kept, NULL);
    IrInstr *old = build_word_atomic(builder, IR_ATOMIC_OR, space, address, value, NULL);
    if (may_race) {
        // Stray bits come from a store between those two steps. Whichever item is the last to set
        // bits either finds none or repairs the mixture.
        IrInstr *strays = ir_binary(builder, IR_AND, old, ir_binary_int(builder, IR_XOR, kept, -1));
        IrInstr *is_mixed = ir_binary_int(builder, IR_NE, strays, 0);
        IrBuilder repair = ir_builder_in(builder, ir_if(builder, is_mixed), IR_THEN);
        swap_bits(&repair, space, address, value, mask, ir_binary(&repair, IR_OR, old, value));
    }
}

// The same, for bits that move up by `shift` and so may reach into the next word.
static void store_across(Lowering *lowering, const IrInstr *store, Position start, IrInstr *value,
                         IrInstr *mask)
{
    IrBuilder outside = lowering->builder;
    IrBuilder *builder = &lowering->builder;
    IrInstr *rest = shift_out(builder, IR_LSHR, mask, start.shift);
    IrInstr *branch = ir_if(builder, ir_binary_int(builder, IR_NE, rest, 0));
    *builder = ir_builder_in(&outside, branch, IR_THEN);
    store_bits(lowering, store,
               ir_binary(builder, IR_OFFSET, start.word, ir_int(builder, IR_I32, WORD_SIZE)),
               shift_out(builder, IR_LSHR, value, start.shift), rest);
    if (mask->bits == UINT32_MAX) {
        IrBuilder aligned = ir_builder_in(&outside, branch, IR_ELSE);
        access_word(&aligned, store, start.word, value);
    } else {
        *builder = outside;
    }
    IrInstr *low = ir_binary(builder, IR_SHL, value, start.shift);
    store_bits(lowering, store, start.word, low, ir_binary(builder, IR_SHL, mask, start.shift));
    *builder = outside;
}

// Stores the lowest `size` bytes of the word, whose others are zero.
static void store_bytes(Lowering *lowering, const IrInstr *store, const Place *place,
                        IrInstr *value, unsigned size)
{
    IrBuilder *builder = &lowering->builder;
    IrInstr *mask = ir_constant(builder->function, IR_I32, UINT32_MAX >> (32 - size * 8));
    Position start = locate(lowering, place, 0);
    if (known_alignment(store, place) < size) {
        store_across(lowering, store, start, value, mask);
        return;
    }
    value = ir_binary(builder, IR_SHL, value, start.shift);
    store_bits(lowering, store, start.word, value, ir_binary(builder, IR_SHL, mask, start.shift));
}

static void lower_store(Lowering *lowering, const IrInstr *store, const Place *place)
{
    unsigned size = element_size_of_access(store);
    IrInstr *value = as_word(&lowering->builder, store->operands[1]);
    if (MIN(size, known_alignment(store, place)) == WORD_SIZE) {
        access_word(&lowering->builder, store, store->operands[0], value);
    } else {
        store_bytes(lowering, store, place, value, size);
    }
}

static void lower_store_bundle(Lowering *lowering, const Bundle *bundle, const Place *place)
{
    IrBuilder *builder = &lowering->builder;
    unsigned size = element_size_of_access(bundle->leader);
    IrInstr *word = ir_int(builder, IR_I32, 0);
    for (unsigned i = 0; i < bundle->count; i++) {
        IrInstr *value = as_word(builder, ir_resolve(bundle->members[i]->operands[1]));
        word = ir_binary(builder, IR_OR, word, ir_binary_int(builder, IR_SHL, value, i * size * 8));
    }
    Place start = place_of_bundle(bundle, bundle->leader, *place);
    store_bytes(lowering, bundle->members[0], &start, word, bundle->count * size);
}

static void lower_store_run(Lowering *lowering, const Run *run)
{
    IrBuilder *builder = &lowering->builder;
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
    if (mask == UINT32_MAX) {
        ir_store(builder, run->last->space, address, word, WORD_SIZE);
    } else {
        store_bits(lowering, run->last, address, word,
                   ir_constant(builder->function, IR_I32, mask));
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

// Whether the target can make this small access as it is. In a buffer, loads of one word and stores
// that fill one still become a single access. A variable can have only one type of element.
static bool is_native(const Lowering *lowering, const IrInstr *access, const Place *place,
                      const Run *run)
{
    unsigned size = element_size_of_access(access);
    if (size >= WORD_SIZE || known_alignment(access, place) < size) {
        return false;
    }
    if (place->object->op == IR_ADDRESS) {
        return lowering->capabilities & (size == 1 ? SHADER_INT8 : SHADER_INT16) &&
               lowering->arrays[array_of_access(access)].sizes == size;
    }
    if (run && (access->op == IR_LOAD || run->covered == (1U << WORD_SIZE) - 1)) {
        return false;
    }
    uint32_t needed = run         ? SHADER_BYTE_STORAGE | SHADER_SHORT_STORAGE
                      : size == 1 ? SHADER_BYTE_STORAGE
                                  : SHADER_SHORT_STORAGE;
    return (lowering->capabilities & needed) == needed;
}

static unsigned most_in_bundle(const void *context, const IrInstr *access)
{
    const Lowering *lowering = context;
    Place place = place_of_access(lowering->ranges, access);
    bool is_adrift = access->op != IR_ATOMIC && place.alignment < WORD_SIZE &&
                     !lowering->runs[access->id] && !is_native(lowering, access, &place, NULL);
    return is_adrift ? WORD_SIZE / element_size_of_access(access) : 1;
}

static void lower_access(Lowering *lowering, IrInstr *access)
{
    IrBuilder *builder = &lowering->builder;
    ir_resolve_operands(access);
    Place place = place_of_access(lowering->ranges, access);
    const Run *run = lowering->runs[access->id];
    const Bundle *bundle = lowering->bundles[access->id];
    if (is_native(lowering, access, &place, run)) {
        return;
    }
    if (access->op == IR_LOAD) {
        bool saves_loads = bundle && bundle->count > 2;
        ir_replace(access,
                   (saves_loads ? lower_bundled_load : lower_load)(lowering, access, &place));
    } else if (access->op == IR_STORE) {
        if (!run && !bundle) {
            lower_store(lowering, access, &place);
        } else if (bundle && bundle->leader == access) {
            lower_store_bundle(lowering, bundle, &place);
        } else if (run && run->last == access) {
            lower_store_run(lowering, run);
        }
        ir_remove(access);
    } else if ((access->atomic == IR_ATOMIC_SMIN || access->atomic == IR_ATOMIC_SMAX) &&
               access->type == IR_I32 && has_unsigned_extremes(lowering, place.object)) {
        ir_replace(access, lower_signed_extreme(builder, access));
    }
}

static void survey(Lowering *lowering, IrFunction *function)
{
    lowering->arrays =
        ARENA_ARRAY(function->arena, ArrayUse, SHADER_BINDING_LIMIT + function->variables.count);
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (!ir_is_access(instr)) {
            continue;
        }
        ArrayUse *use = &lowering->arrays[array_of_access(instr)];
        unsigned size = element_size_of_access(instr);
        use->is_loaded |= instr->op == IR_LOAD;
        use->sizes |= instr->alignment >= size ? size : WORD_SIZE;
        if (instr->op == IR_ATOMIC &&
            (instr->atomic == IR_ATOMIC_UMIN || instr->atomic == IR_ATOMIC_UMAX)) {
            IrInstr *object = place_of_access(lowering->ranges, instr).object;
            if (!has_unsigned_extremes(lowering, object)) {
                ARRAY_PUSH(function->arena, &lowering->unsigned_objects, object);
            }
        }
    }
}

static IrInstr *access_half_as_bits(IrBuilder *builder, IrInstr *instr, const void *context)
{
    (void)context;
    if (!ir_is_access(instr) || ir_access_type(instr) != IR_F16) {
        return NULL;
    }
    if (instr->op == IR_STORE) {
        instr->operands[1] = ir_reinterpret(builder, IR_I16, instr->operands[1]);
        return NULL;
    }
    IrInstr *load = ir_copy_access(builder, instr, instr->space);
    load->type = IR_I16;
    return ir_reinterpret(builder, IR_F16, load);
}

void pass_lower_accesses(IrFunction *function, const LaunchFacts *launch, uint32_t capabilities,
                         StoreRaces races)
{
    ir_rewrite(function, access_half_as_bits, NULL);
    ir_renumber(function);
    Lowering lowering = {.races = races,
                         .capabilities = capabilities,
                         .ranges = range_analysis_create(function->arena, launch->local_size)};
    survey(&lowering, function);
    lowering.runs = analyze_runs(function->arena, function, lowering.ranges, WORD_SIZE);
    BundleRules rules = {analyze_origins(function->arena, function), launch->distinct_buffers,
                         most_in_bundle, &lowering};
    lowering.bundles = analyze_bundles(function->arena, function, &rules);
    lowering.bundle_bits = ARENA_ARRAY(function->arena, IrInstr *, function->id_count);
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (ir_is_access(instr)) {
            lowering.builder = ir_builder_before(function, instr);
            lower_access(&lowering, instr);
        }
    }
    ir_resolve_all(function);
}
