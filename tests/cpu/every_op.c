#include "every_op.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "compiler/ir/builder.h"
#include "compiler/ir/evaluate.h"
#include "devices/cpu/native/native.h"

enum {
    ROUNDS = 24,
    RESULT = 3, // the place of the results among the arguments
};

typedef struct Case {
    IrOp op;
    IrType type;
    IrType operand_type;
    unsigned varying; // a bit for each operand
    const OpEngine *engine;
} Case;

static uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}

static uint64_t random_operand(uint64_t *state, IrType type)
{
    static const double edges[] = {0,      0.5,    1,        1.5,    2.5,    127.5,   128,
                                   255.5,  32768,  65536,    0x1p23, 0x1p31, 0x1p32,  0x1p52,
                                   0x1p63, 0x1p64, 0x1p-149, 1e-310, NAN,    INFINITY};
    uint64_t choice = next_random(state);
    uint64_t bits = next_random(state);
    bool is_negative = choice & 4;
    if (choice % 4 == 0 || type == IR_BOOL) {
        return bits & ir_type_mask(type);
    }
    if (ir_type_is_integer(type)) {
        bits = ((uint64_t)1 << bits % ir_type_bits(type)) + (choice >> 8) % 3 - 1;
        return (is_negative ? -bits : bits) & ir_type_mask(type);
    }
    double wide = edges[bits % COUNT_OF(edges)] * (is_negative ? -1 : 1);
    float single = (float)wide;
    bits = 0;
    memcpy(&bits, type == IR_F32 ? (void *)&single : &wide, ir_type_bits(type) / 8);
    return (bits + (choice % 4 == 1 ? (choice >> 8) % 3 - 1 : 0)) & ir_type_mask(type);
}

static IrType type_of_operand(const Case *test, int index)
{
    return test->op == IR_SELECT && index == 0 ? IR_BOOL : test->operand_type;
}

static IrInstr *slot(IrBuilder *builder, unsigned argument, bool is_varying)
{
    IrInstr *array = ir_argument(builder, IR_POINTER, argument * sizeof(uint64_t));
    if (!is_varying) {
        return array;
    }
    IrInstr *item = ir_launch_value(builder, IR_GLOBAL_ID, IR_I32, 0);
    return ir_binary(builder, IR_OFFSET, array, ir_binary_int(builder, IR_SHL, item, 3));
}

// Results are widened before they are stored, so that stray high bits show.
static IrFunction *build_kernel(Arena *arena, const Case *test)
{
    IrFunction *function = ir_function_create(arena, "test", ir_integer_type(8 * sizeof(void *)));
    IrBuilder builder = ir_builder_at_end(function, &function->body);
    IrInstr *operands[3];
    int count = ir_ops[test->op].operand_count;
    for (int k = 0; k < count; k++) {
        IrType type = type_of_operand(test, k);
        IrInstr *address = slot(&builder, k, test->varying >> k & 1);
        operands[k] = ir_load(&builder, type == IR_BOOL ? IR_I8 : type, IR_GLOBAL, address, 8);
        if (type == IR_BOOL) {
            operands[k] = ir_binary_int(&builder, IR_NE, operands[k], 0);
        }
    }
    IrInstr *result = ir_build(&builder, test->op, test->type, count, operands);
    if (!ir_type_is_float(test->type) && test->type != IR_I64) {
        result = ir_convert(&builder, IR_ZEXT, IR_I64, result);
    }
    ir_store(&builder, IR_GLOBAL, slot(&builder, RESULT, true), result, 8);
    return function;
}

static bool is_nan(IrType type, uint64_t bits)
{
    uint64_t unequal = 0;
    return ir_type_is_float(type) &&
           ir_evaluate(IR_FNE, IR_BOOL, type, (uint64_t[]){bits, bits}, &unequal) && unequal;
}

// ARMv7 flushes denormal floats in its vector unit, and keeps them in its scalar one.
static bool may_be_flushed(IrType type, uint64_t bits)
{
    bool is_denormal = type == IR_F32 && (bits & 0x7F800000) == 0 && (bits & 0x7FFFFF) != 0;
    return is_denormal && !(native_traits() & 1U << IR_TRAIT_DENORMALS);
}

static void compare(const Case *test, uint64_t data[][ITEM_COUNT], size_t item)
{
    uint64_t operands[3];
    for (int k = 0; k < 3; k++) {
        operands[k] = data[k][test->varying >> k & 1 ? item : 0];
    }
    uint64_t wanted = 0;
    uint64_t got = data[RESULT][item];
    assert_true(ir_evaluate(test->op, test->type, type_of_operand(test, 0), operands, &wanted));
    bool is_open = may_be_flushed(test->type, wanted);
    for (int k = 0; k < ir_ops[test->op].operand_count; k++) {
        is_open |= may_be_flushed(type_of_operand(test, k), operands[k]);
    }
    if (got != wanted && !is_open && !(is_nan(test->type, got) && is_nan(test->type, wanted))) {
        fail_msg("%s %s of %s %" PRIx64 ", %" PRIx64 " gave %" PRIx64 ", not %" PRIx64 " (form %u)",
                 ir_ops[test->op].name, ir_type_name(test->type), ir_type_name(test->operand_type),
                 operands[0], operands[1], got, wanted, test->varying);
    }
}

static void run_case(Arena *arena, void *context)
{
    const Case *test = context;
    size_t scratch_size = test->engine->translate(arena, build_kernel(arena, test));

    uint64_t data[RESULT + 1][ITEM_COUNT];
    uint64_t arguments[] = {(uintptr_t)data[0], (uintptr_t)data[1], (uintptr_t)data[2],
                            (uintptr_t)data[RESULT]};
    uint8_t *scratch = arena_alloc(arena, scratch_size + 128);
    GroupContext launch = {
        .global_size = {ITEM_COUNT, 1, 1},
        .local_size = {ITEM_COUNT, 1, 1},
        .group_count = {1, 1, 1},
        .arguments = (const uint8_t *)arguments,
        .scratch = scratch + -(uintptr_t)scratch % 128,
    };
    uint64_t random = 0x9e3779b97f4a7c15;
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (size_t item = 0; item < ITEM_COUNT; item++) {
            for (int k = 0; k < 3; k++) {
                data[k][item] = random_operand(&random, type_of_operand(test, k));
            }
            data[RESULT][item] = 0;
        }
        test->engine->run(&launch);
        for (size_t item = 0; item < ITEM_COUNT; item++) {
            compare(test, data, item);
        }
    }
}

static bool is_conversion(IrOp op, IrType to, IrType from)
{
    switch (op) {
    case IR_TRUNC:
        return ir_type_is_integer(to) && ir_type_is_integer(from) && to < from;
    case IR_ZEXT:
    case IR_SEXT:
        return ir_type_is_integer(to) && from < to;
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT:
        return ir_type_is_integer(to) && ir_type_is_float(from);
    case IR_SINT_TO_FLOAT:
    case IR_UINT_TO_FLOAT:
        return ir_type_is_float(to) && ir_type_is_integer(from);
    case IR_FLOAT_RESIZE:
        return ir_type_is_float(to) && ir_type_is_float(from) && to != from;
    default:
        return op == IR_BITCAST && to != from && ir_type_bits(to) == ir_type_bits(from);
    }
}

static bool exists(IrOp op, IrType type, IrType operand_type)
{
    bool is_same = type == operand_type;
    switch (ir_ops[op].rule) {
    case IR_RULE_INTEGER:
        return is_same && ir_type_is_integer(type) && (ir_ops[op].properties & IR_PURE);
    case IR_RULE_BITWISE:
        return is_same && !ir_type_is_float(type);
    case IR_RULE_FLOAT:
        return is_same && ir_type_is_float(type) && op != IR_FMAD && op < IR_LIBM;
    case IR_RULE_INTEGER_TEST:
        return type == IR_BOOL && ir_type_is_integer(operand_type);
    case IR_RULE_FLOAT_TEST:
        return type == IR_BOOL && ir_type_is_float(operand_type);
    case IR_RULE_CONVERSION:
        return is_conversion(op, type, operand_type);
    default:
        return is_same && op == IR_SELECT;
    }
}

static void run_forms(Case test)
{
    unsigned all = (1U << ir_ops[test.op].operand_count) - 1;
    for (; test.varying <= all; test.varying += test.engine->mixes_operands ? 1 : all) {
        Arena *arena = arena_create();
        if (arena_guard(arena, run_case, &test) != ARENA_OK) {
            fail_msg("%s", arena_failure_reason(arena));
        }
        arena_destroy(arena);
    }
}

void check_every_op(const OpEngine *engine)
{
    for (IrOp op = 0; op < IR_OP_COUNT; op++) {
        for (IrType type = IR_BOOL; type <= IR_F64; type++) {
            for (IrType operand_type = IR_BOOL; operand_type <= IR_F64; operand_type++) {
                bool is_lowered = type == IR_F16 || operand_type == IR_F16 || op == IR_CHECK;
                if (!is_lowered && exists(op, type, operand_type)) {
                    run_forms((Case){op, type, operand_type, 0, engine});
                }
            }
        }
    }
}
