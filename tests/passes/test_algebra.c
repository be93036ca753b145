// Seeded random expressions must evaluate to the same bits before and after optimisation. Inputs
// and constants favour the edges where rewrite rules and range analysis go wrong.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "compiler/ir/clone.h"
#include "compiler/ir/evaluate.h"
#include "compiler/ir/text_form.h"
#include "compiler/passes/passes.h"

enum {
    INPUT_COUNT = 4,
    OPS_PER_EXPRESSION = 14,
    TRIALS_PER_EXPRESSION = 24,
};

static uint64_t expression_count = 8000;

typedef struct Generator {
    uint64_t state;
    IrBuilder builder;
    IrInstrList values;
} Generator;

static uint64_t next_random(Generator *generator)
{
    generator->state = generator->state * 6364136223846793005 + 1442695040888963407;
    return (generator->state ^ generator->state >> 32) * 0x9e3779b97f4a7c15;
}

static unsigned below(Generator *generator, size_t limit)
{
    return (unsigned)((next_random(generator) >> 32) % limit);
}

static uint64_t edgy_bits(Generator *generator)
{
    uint64_t nudge = (uint64_t)below(generator, 3) - 1;
    switch (below(generator, 6)) {
    case 0:
        return nudge;
    case 1:
        return below(generator, 40);
    case 2:
        return ((uint64_t)1 << below(generator, 64)) + nudge;
    case 3:
        return ((uint64_t)1 << ((8U << below(generator, 4)) - 1)) + nudge;
    case 4:
        return 0 - ((uint64_t)1 << below(generator, 40));
    default:
        return next_random(generator);
    }
}

static IrInstr *recent_value(Generator *generator)
{
    size_t count = generator->values.count;
    return generator->values.items[count - 1 - below(generator, MIN(count, 4))];
}

static IrInstr *operand_of_type(Generator *generator, IrType type)
{
    IrBuilder *builder = &generator->builder;
    if (below(generator, 3) == 0) {
        return ir_constant(builder->function, type, edgy_bits(generator));
    }
    IrInstr *value = recent_value(generator);
    if (type == IR_BOOL && value->type != IR_BOOL) {
        IrOp test = (IrOp)(IR_EQ + below(generator, IR_ULE - IR_EQ + 1));
        return ir_binary(builder, test, value, operand_of_type(generator, value->type));
    }
    return ir_resize(builder, type, value, below(generator, 2));
}

static IrInstr *random_op(Generator *generator)
{
    static const IrType types[] = {IR_BOOL, IR_I8, IR_I16, IR_I32, IR_I32, IR_I32, IR_I64, IR_I64};
    IrBuilder *builder = &generator->builder;
    IrType type = below(generator, 2) ? recent_value(generator)->type
                                      : types[below(generator, COUNT_OF(types))];
    IrInstr *a = operand_of_type(generator, type);
    IrInstr *b = operand_of_type(generator, type);
    if (below(generator, 8) == 0) {
        return ir_ternary(builder, IR_SELECT, operand_of_type(generator, IR_BOOL), a, b);
    }
    if (type == IR_BOOL) {
        return ir_binary(builder, (IrOp)(IR_AND + below(generator, 3)), a, b);
    }
    if (below(generator, 16) == 0) {
        IrOp to_float = below(generator, 2) ? IR_SINT_TO_FLOAT : IR_UINT_TO_FLOAT;
        return ir_reinterpret(builder, IR_I32, ir_convert(builder, to_float, IR_F32, a));
    }
    IrOp op = (IrOp)(IR_ADD + below(generator, IR_ULE - IR_ADD + 1));
    return ir_ops[op].operand_count == 1 ? ir_unary(builder, op, a) : ir_binary(builder, op, a, b);
}

// Every value is stored, so that none of them hides another's error.
static IrFunction *generate(Arena *arena, Generator *generator)
{
    IrFunction *function = ir_function_create(arena, "random", IR_I64);
    IrBuilder *builder = &generator->builder;
    *builder = ir_builder_at_end(function, &function->body);
    for (uint32_t i = 0; i < INPUT_COUNT; i++) {
        IrInstr *input = ir_argument(builder, (IrType)(IR_I8 + i), i);
        ARRAY_PUSH(arena, &generator->values, input);
    }
    for (int i = 0; i < OPS_PER_EXPRESSION; i++) {
        IrInstr *value = random_op(generator);
        ARRAY_PUSH(arena, &generator->values, value);
        IrInstr *address = ir_constant(function, IR_POINTER, 0);
        IrType stored_type = MAX(value->type, IR_I8);
        ir_store(builder, IR_GLOBAL, address, ir_resize(builder, stored_type, value, false), 1);
    }
    return function;
}

static void run(const IrFunction *function, const uint64_t *inputs, uint64_t *stored)
{
    uint64_t *values = calloc(function->id_count, sizeof *values);
    for (const IrInstr *instr = function->body.first; instr; instr = instr->next) {
        uint64_t operands[3] = {0};
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            const IrInstr *operand = instr->operands[i];
            operands[i] = ir_is_constant(operand) ? operand->bits : values[operand->id];
        }
        if (instr->op == IR_ARGUMENT) {
            values[instr->id] = inputs[instr->argument_offset] & ir_type_mask(instr->type);
        } else if (instr->op == IR_STORE) {
            *stored++ = operands[1];
        } else {
            assert_true(ir_evaluate(instr->op, instr->type, instr->operands[0]->type, operands,
                                    &values[instr->id]));
        }
    }
    free(values);
}

static void check_expression(Arena *arena, void *seed)
{
    Generator generator = {.state = *(uint64_t *)seed};
    IrFunction *original = generate(arena, &generator);
    IrFunction *optimized = ir_clone_function(arena, original);
    const Variant variant = {0};
    optimize_function(optimized, &variant);
    pass_reduce_divisions(optimized, &variant.launch);
    optimize_function(optimized, &variant);
    for (int trial = 0; trial < TRIALS_PER_EXPRESSION; trial++) {
        uint64_t inputs[INPUT_COUNT];
        for (int i = 0; i < INPUT_COUNT; i++) {
            inputs[i] = edgy_bits(&generator);
        }
        uint64_t expected[OPS_PER_EXPRESSION] = {0};
        uint64_t got[OPS_PER_EXPRESSION] = {0};
        run(original, inputs, expected);
        run(optimized, inputs, got);
        for (int i = 0; i < OPS_PER_EXPRESSION; i++) {
            if (expected[i] != got[i]) {
                Text text = {.arena = arena};
                ir_print_function(original, &text);
                ir_print_function(optimized, &text);
                fputs(text_string(&text), stderr);
                arena_fail(arena, "store %d differs", i);
            }
        }
    }
}

static void optimising_keeps_values(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < expression_count; seed++) {
        Arena *arena = arena_create();
        if (arena_guard(arena, check_expression, &seed) != ARENA_OK) {
            fail_msg("seed %llu: %s", (unsigned long long)seed, arena_failure_reason(arena));
        }
        arena_destroy(arena);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        expression_count = strtoull(argv[1], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(optimising_keeps_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
