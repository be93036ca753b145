// Statements: stores, variables, branches and loops.
#include <string.h>

#include "generator.h"

enum {
    EXPRESSION_DEPTH = 3,
    NESTING_LIMIT = 3,
};

// Where `break` and `continue` go.
typedef struct Nest {
    int depth;
    VirBlock *exit;
    VirBlock *next;
} Nest;

static void add_statements(Generator *generator, unsigned count, Nest nest);

static Shape random_shape(Generator *generator)
{
    IrType type = one_in(generator, 8) ? IR_BOOL : random_type(generator);
    return (Shape){type, one_in(generator, 2) ? 1 : generator->width};
}

static VirInstr *random_expression(Generator *generator, Shape shape)
{
    return random_value(generator, shape, 1 + (int)below(generator, EXPRESSION_DEPTH));
}

static void keep(Generator *generator, VirInstr *value)
{
    ARRAY_PUSH(generator->builder.arena, &generator->values, value);
}

// Stores

static unsigned bytes_of(const VirInstr *value)
{
    return value->lanes * ir_type_bits(value->type) / 8;
}

static void log_value(Generator *generator, VirInstr *value)
{
    VirBuilder *builder = &generator->builder;
    if (value->type == IR_BOOL) {
        value = add_instr(generator, IR_ZEXT, (Shape){IR_I8, value->lanes}, value, NULL, NULL);
    }
    unsigned alignment = ir_type_bits(value->type) / 8;
    unsigned place = (unsigned)align_up(generator->log_length, alignment);
    place = place + bytes_of(value) > LOG_SIZE ? 0 : place;
    generator->log_length = place + bytes_of(value);
    value = with_certain_bits(generator, value);
    vir_store(builder, vir_offset_by(builder, generator->log, place), value, alignment);
}

static void add_store(Generator *generator)
{
    VirBuilder *builder = &generator->builder;
    unsigned counts[] = {1, generator->width, generator->width, 2 + below(generator, 3),
                         2 + below(generator, VIR_LANE_LIMIT - 1)};
    Shape shape = {.lanes = PICK(generator, counts)};
    shape.type = random_type(generator);
    VirInstr *value = with_certain_bits(generator, random_expression(generator, shape));
    if (can_mask(generator, shape) && one_in(generator, 2)) {
        MaskedPlace place = random_masked_place(generator, shape.type, 1);
        add_instr(generator, VIR_MASKED_STORE, (Shape){IR_VOID, 1}, place.address, value,
                  place.mask);
        return;
    }
    bool is_streaming = generator->target->has_streaming_stores && one_in(generator, 8);
    unsigned alignment = is_streaming ? VIR_STACK_ALIGNMENT : ir_type_bits(shape.type) / 8;
    VirInstr *address =
        random_address(generator, below(generator, WINDOW_CONSTANT), bytes_of(value), alignment);
    vir_store(builder, address, value, alignment)->fields.is_streaming = is_streaming;
}

static void add_atomic(Generator *generator)
{
    Shape shape = {one_in(generator, 2) ? IR_I32 : IR_I64, 1};
    unsigned size = ir_type_bits(shape.type) / 8;
    IrAtomic kind = below(generator, IR_ATOMIC_COUNT);
    VirInstr *address = random_address(generator, below(generator, WINDOW_CONSTANT), size, size);
    VirInstr *value = kind == IR_ATOMIC_LOAD ? vir_constant(&generator->builder, shape.type, 1, 0)
                                             : random_value(generator, shape, 1);
    VirInstr *replacement = NULL;
    if (kind == IR_ATOMIC_COMPARE_EXCHANGE) {
        replacement = random_value(generator, shape, 1);
        value = one_in(generator, 2) ? value
                                     : vir_load(&generator->builder, shape.type, 1, address, size);
    }
    VirInstr *atomic = add_instr(generator, IR_ATOMIC, shape, address, value, replacement);
    atomic->fields.atomic = kind;
    if (one_in(generator, 3)) {
        vir_fence(&generator->builder, below(generator, VIR_FENCE_STREAMING + 1));
    } else {
        keep(generator, atomic);
        log_value(generator, atomic);
    }
}

// Variables

static VirVariable *random_variable(Generator *generator)
{
    return generator->variables.items[below(generator, generator->variables.count)];
}

static void add_assignment(Generator *generator)
{
    VirBuilder *builder = &generator->builder;
    VirVariable *variable = random_variable(generator);
    keep(generator, vir_get(builder, variable));
    vir_set(builder, variable,
            random_expression(generator, (Shape){variable->type, variable->lanes}));
}

// In a loop, this makes a cycle of moves.
static void rotate_variables(Generator *generator)
{
    VirBuilder *builder = &generator->builder;
    VirVariable *first = random_variable(generator);
    VirInstr *passed = vir_get(builder, first);
    for (size_t i = 0; i < generator->variables.count; i++) {
        VirVariable *variable = generator->variables.items[i];
        if (variable != first && variable->type == first->type && variable->lanes == first->lanes) {
            VirInstr *old = vir_get(builder, variable);
            vir_set(builder, variable, passed);
            passed = old;
        }
    }
    vir_set(builder, first, passed);
}

// Control flow

static void add_branch(Generator *generator, VirBlock *target)
{
    VirInstr *condition = random_expression(generator, (Shape){IR_BOOL, 1});
    if (one_in(generator, 4)) {
        vir_expect(&generator->builder, condition, target);
    } else {
        (one_in(generator, 2) ? vir_jump_if : vir_jump_unless)(&generator->builder, condition,
                                                               target);
    }
}

static void add_scope(Generator *generator, Nest nest)
{
    size_t outer_count = generator->values.count;
    nest.depth++;
    add_statements(generator, below(generator, 7), nest);
    generator->values.count = outer_count;
}

static void add_if(Generator *generator, Nest nest)
{
    VirBuilder *builder = &generator->builder;
    VirBlock *otherwise = vir_block(builder);
    VirBlock *end = vir_block(builder);
    add_branch(generator, otherwise);
    add_scope(generator, nest);
    vir_jump(builder, end, otherwise);
    if (one_in(generator, 2)) {
        add_scope(generator, nest);
    }
    vir_begin(builder, end);
}

static void add_loop(Generator *generator, Nest nest)
{
    VirBuilder *builder = &generator->builder;
    VirInstr *end = vir_binary_int(builder, IR_XOR, generator->zero, 1 + below(generator, 4));
    VirCounter counter = vir_begin_counter(builder, vir_like(builder, end, 0), end, 1);
    bool tests_first = one_in(generator, 2);
    nest.exit = vir_block(builder);
    nest.next = counter.next;
    keep(generator, counter.index);
    if (tests_first) {
        vir_jump_unless(builder, vir_binary(builder, IR_ULT, counter.index, end), nest.exit);
    }
    add_scope(generator, nest);
    if (tests_first) {
        vir_begin(builder, counter.next);
        vir_set(builder, counter.variable, vir_binary_int(builder, IR_ADD, counter.index, 1));
        vir_jump(builder, counter.header, nest.exit);
    } else {
        vir_end_counter(builder, &counter);
        vir_begin(builder, nest.exit);
    }
}

static void add_statements(Generator *generator, unsigned count, Nest nest)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned kind = below(generator, nest.depth < NESTING_LIMIT ? 20 : 16);
        if (kind < 4) {
            log_value(generator, random_expression(generator, random_shape(generator)));
        } else if (kind < 6) {
            keep(generator, random_expression(generator, random_shape(generator)));
        } else if (kind < 9) {
            add_store(generator);
        } else if (kind < 13) {
            add_assignment(generator);
        } else if (kind == 13) {
            rotate_variables(generator);
        } else if (kind == 14) {
            add_atomic(generator);
        } else if (kind == 15 && nest.exit) {
            add_branch(generator, one_in(generator, 2) ? nest.exit : nest.next);
        } else if (kind > 15) {
            (kind < 18 ? add_if : add_loop)(generator, nest);
        }
    }
}

// The function

void fill_at_random(uint8_t *window, uint64_t seed)
{
    Generator generator = {.state = seed, .favourite = IR_I32};
    for (unsigned place = 0; place < WINDOW_SIZE; place += 8) {
        IrType type = random_type(&generator);
        unsigned size = ir_type_bits(type) / 8;
        for (unsigned i = 0; i < 8; i += size) {
            uint64_t bits = random_number(&generator, type);
            memcpy(window + place + i, &bits, size);
        }
    }
}

// The stack's window lies at the end of a frame that may be too large for short displacements.
static void open_windows(Generator *generator)
{
    static const unsigned paddings[] = {0, 0, 0, 3072, 32000, 70016};
    VirBuilder *builder = &generator->builder;
    VirInstr *parameters[PARAMETER_COUNT];
    for (unsigned i = 0; i < PARAMETER_COUNT; i++) {
        Shape shape = {i == PARAMETER_ZERO ? IR_I64 : IR_POINTER, 1};
        parameters[i] = add_instr(generator, IR_PARAMETER, shape, NULL, NULL, NULL);
        parameters[i]->fields.parameter = i;
    }
    generator->log = parameters[PARAMETER_LOG];
    generator->zero = parameters[PARAMETER_ZERO];
    VirInstr **windows = generator->windows;
    windows[WINDOW_LOW] = parameters[PARAMETER_LOW_WINDOW];
    windows[WINDOW_HIGH] = parameters[PARAMETER_HIGH_WINDOW];
    unsigned padding = PICK(generator, paddings);
    windows[WINDOW_STACK] =
        vir_offset_by(builder, vir_stack(builder, padding + WINDOW_SIZE), padding);
    windows[WINDOW_CONSTANT] =
        add_instr(generator, VIR_CONSTANT_DATA, (Shape){IR_POINTER, 1}, NULL, NULL, NULL);

    VirData *data = &builder->function->data;
    *data = (VirData){arena_alloc(builder->arena, WINDOW_SIZE), WINDOW_SIZE, .alignment = 8};
    fill_at_random(data->bytes, random_bits(generator));
    VirCounter counter = vir_begin_counter(builder, generator->zero,
                                           vir_like(builder, generator->zero, WINDOW_SIZE), 8);
    VirInstr *word =
        vir_load(builder, IR_I64, 1, vir_offset(builder, windows[WINDOW_LOW], counter.index), 8);
    vir_store(builder, vir_offset(builder, windows[WINDOW_STACK], counter.index), word, 8);
    vir_end_counter(builder, &counter);
}

VirFunction *random_function(Arena *arena, uint64_t seed, const VectorTarget *target)
{
    static const IrType favourites[] = {IR_I8, IR_I32, IR_I32, IR_I64, IR_F32, IR_F64};
    static const unsigned widths[] = {4, 4, 8, 8, 16, 16, 32};
    VirFunction *function = vir_function_create(arena, IR_I64, 1 << 20);
    Generator state = {vir_builder_create(function), target, .state = seed};
    Generator *generator = &state;
    generator->width = PICK(generator, widths);
    generator->favourite = PICK(generator, favourites);
    generator->reuse_odds = 2 + below(generator, 6);
    open_windows(generator);

    // Small functions make a fault easy to find, and large ones run out of registers.
    unsigned size = 1U << below(generator, 6);
    for (unsigned i = 1 + below(generator, 2 * size); i > 0; i--) {
        VirInstr *first = random_value(generator, random_shape(generator), 0);
        ARRAY_PUSH(arena, &generator->variables, vir_variable_with(&generator->builder, first));
    }
    add_statements(generator, size, (Nest){0});
    for (size_t i = 0; i < generator->variables.count; i++) {
        log_value(generator, vir_get(&generator->builder, generator->variables.items[i]));
    }
    for (size_t i = 0; i < generator->values.count; i += 3) {
        log_value(generator, generator->values.items[i]);
    }
    vir_finish(&generator->builder);
    return function;
}
