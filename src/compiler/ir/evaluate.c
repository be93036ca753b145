// Floats are computed in double. That is exact for f16 and f32 too: a sum, product, quotient or
// root rounded to double and then to float equals the one rounded once. Only fma needs care.
#include "compiler/ir/evaluate.h"

#include <math.h>

static uint64_t unsigned_high_product(IrType type, uint64_t a, uint64_t b)
{
    if (type != IR_I64) {
        return a * b >> ir_type_bits(type);
    }
    uint64_t a_low = (uint32_t)a;
    uint64_t b_low = (uint32_t)b;
    uint64_t middle = (a >> 32) * b_low + (a_low * b_low >> 32);
    uint64_t other_middle = a_low * (b >> 32) + (uint32_t)middle;
    return (a >> 32) * (b >> 32) + (middle >> 32) + (other_middle >> 32);
}

static uint64_t evaluate_integer(IrOp op, IrType type, uint64_t a, uint64_t b)
{
    unsigned width = ir_type_bits(type);
    int64_t signed_a = ir_sign_extend(type, a);
    int64_t signed_b = ir_sign_extend(type, b);
    switch (op) {
    case IR_ADD:
        return a + b;
    case IR_SUB:
        return a - b;
    case IR_MUL:
        return a * b;
    case IR_UMULHI:
        return unsigned_high_product(type, a, b);
    case IR_SMULHI:
        return unsigned_high_product(type, a, b) - (signed_a < 0 ? b : 0) - (signed_b < 0 ? a : 0);
    case IR_SDIV:
        if (signed_b == -1) {
            return 0 - a;
        }
        return b ? (uint64_t)(signed_a / signed_b) : 0;
    case IR_SREM:
        return b && signed_b != -1 ? (uint64_t)(signed_a % signed_b) : 0;
    case IR_UDIV:
        return b ? a / b : 0;
    case IR_UREM:
        return b ? a % b : 0;
    case IR_AND:
        return a & b;
    case IR_OR:
        return a | b;
    case IR_XOR:
        return a ^ b;
    case IR_SHL:
        return a << (b & (width - 1));
    case IR_LSHR:
        return a >> (b & (width - 1));
    case IR_ASHR:
        return (uint64_t)(signed_a >> (b & (width - 1)));
    case IR_SMIN:
        return (uint64_t)MIN(signed_a, signed_b);
    case IR_SMAX:
        return (uint64_t)MAX(signed_a, signed_b);
    case IR_UMIN:
        return MIN(a, b);
    case IR_UMAX:
        return MAX(a, b);
    case IR_CLZ:
        return a ? width - 1 - floor_log2(a) : width;
    case IR_POPCOUNT:
        return (uint64_t)__builtin_popcountll(a);
    case IR_EQ:
        return a == b;
    case IR_NE:
        return a != b;
    case IR_SLT:
        return signed_a < signed_b;
    case IR_SLE:
        return signed_a <= signed_b;
    case IR_ULT:
        return a < b;
    default:
        return a <= b;
    }
}

static bool evaluate_float(IrOp op, IrType type, const uint64_t *operands, uint64_t *result)
{
    int count = ir_ops[op].operand_count;
    if (count < 0) {
        return false;
    }
    double a = ir_float_value(type, operands[0]);
    double b = count > 1 ? ir_float_value(type, operands[1]) : 0;
    double c = count > 2 ? ir_float_value(type, operands[2]) : 0;
    uint64_t sign = (uint64_t)1 << (ir_type_bits(type) - 1);
    switch (op) {
    case IR_FADD:
        *result = ir_float_bits(type, a + b);
        return true;
    case IR_FSUB:
        *result = ir_float_bits(type, a - b);
        return true;
    case IR_FMUL:
        *result = ir_float_bits(type, a * b);
        return true;
    case IR_FDIV:
        *result = ir_float_bits(type, a / b);
        return true;
    case IR_FSQRT:
        *result = ir_float_bits(type, sqrt(a));
        return true;
    case IR_FMA:
        *result =
            ir_float_bits(type, type == IR_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c));
        return true;
    case IR_FLOOR:
        *result = ir_float_bits(type, floor(a));
        return true;
    case IR_CEIL:
        *result = ir_float_bits(type, ceil(a));
        return true;
    case IR_FTRUNC:
        *result = ir_float_bits(type, trunc(a));
        return true;
    case IR_RINT:
        *result = ir_float_bits(type, rint(a));
        return true;
    case IR_FNEG:
        *result = operands[0] ^ sign;
        return true;
    case IR_FABS:
        *result = operands[0] & ~sign;
        return true;
    case IR_FMIN:
        *result = operands[b < a || isnan(a)];
        return true;
    case IR_FMAX:
        *result = operands[a < b || isnan(a)];
        return true;
    default:
        return false;
    }
}

static bool evaluate_float_test(IrOp op, double a, double b)
{
    switch (op) {
    case IR_FEQ:
        return a == b;
    case IR_FNE:
        return a != b;
    case IR_FLT:
        return a < b;
    default:
        return a <= b;
    }
}

static uint64_t float_to_signed(IrType type, double value)
{
    uint64_t largest = ir_type_mask(type) >> 1;
    double limit = ldexp(1, (int)ir_type_bits(type) - 1);
    if (isnan(value)) {
        return 0;
    }
    if (value >= limit) {
        return largest;
    }
    return value <= -limit ? ~largest : (uint64_t)(int64_t)value;
}

static uint64_t float_to_unsigned(IrType type, double value)
{
    if (value >= ldexp(1, (int)ir_type_bits(type))) {
        return UINT64_MAX;
    }
    return value > 0 ? (uint64_t)value : 0;
}

static uint64_t evaluate_conversion(IrOp op, IrType to, IrType from, uint64_t a)
{
    int64_t signed_a = ir_sign_extend(from, a);
    switch (op) {
    case IR_SEXT:
        return (uint64_t)signed_a;
    case IR_FLOAT_TO_SINT:
        return float_to_signed(to, ir_float_value(from, a));
    case IR_FLOAT_TO_UINT:
        return float_to_unsigned(to, ir_float_value(from, a));
    case IR_SINT_TO_FLOAT:
        return ir_float_bits(to, to == IR_F32 ? (float)signed_a : (double)signed_a);
    case IR_UINT_TO_FLOAT:
        return ir_float_bits(to, to == IR_F32 ? (float)a : (double)a);
    case IR_FLOAT_RESIZE:
        return ir_float_bits(to, ir_float_value(from, a));
    case IR_HALF_TO_FLOAT:
        return ir_float_bits(to, ir_float_value(IR_F16, a));
    case IR_FLOAT_TO_HALF:
        return ir_float_bits(IR_F16, ir_float_value(from, a));
    default:
        return a;
    }
}

bool ir_evaluate(IrOp op, IrType type, IrType operand_type, const uint64_t *operands,
                 uint64_t *result)
{
    switch (ir_ops[op].rule) {
    case IR_RULE_INTEGER:
    case IR_RULE_BITWISE:
    case IR_RULE_INTEGER_TEST: {
        uint64_t second = ir_ops[op].operand_count > 1 ? operands[1] : 0;
        *result = evaluate_integer(op, operand_type, operands[0], second) & ir_type_mask(type);
        return true;
    }
    case IR_RULE_FLOAT:
        return evaluate_float(op, type, operands, result);
    case IR_RULE_FLOAT_TEST:
        *result = evaluate_float_test(op, ir_float_value(operand_type, operands[0]),
                                      ir_float_value(operand_type, operands[1]));
        return true;
    case IR_RULE_CONVERSION:
        *result = evaluate_conversion(op, type, operand_type, operands[0]) & ir_type_mask(type);
        return true;
    case IR_RULE_SELECT:
        *result = operands[0] ? operands[1] : operands[2];
        return true;
    default:
        return false;
    }
}

IrOp ir_atomic_op(IrAtomic kind)
{
    static const IrOp ops[] = {
        [IR_ATOMIC_ADD] = IR_ADD,   [IR_ATOMIC_AND] = IR_AND,   [IR_ATOMIC_OR] = IR_OR,
        [IR_ATOMIC_XOR] = IR_XOR,   [IR_ATOMIC_SMIN] = IR_SMIN, [IR_ATOMIC_SMAX] = IR_SMAX,
        [IR_ATOMIC_UMIN] = IR_UMIN, [IR_ATOMIC_UMAX] = IR_UMAX, [IR_ATOMIC_LOAD] = IR_OR,
    };
    return ops[kind];
}

uint64_t ir_evaluate_atomic(IrAtomic kind, IrType type, uint64_t old, const uint64_t *operands)
{
    if (kind == IR_ATOMIC_EXCHANGE) {
        return operands[0];
    }
    if (kind == IR_ATOMIC_COMPARE_EXCHANGE) {
        return old == operands[0] ? operands[1] : old;
    }
    return evaluate_integer(ir_atomic_op(kind), type, old, operands[0]) & ir_type_mask(type);
}

const IrLibmInfo ir_libm_functions[IR_LIBM_COUNT] = {
#define LIBM(enumerator, name, arity) {#name, arity},
#include "compiler/ir/libm.def"
#undef LIBM
};

static const struct {
    double (*of_1)(double);
    double (*of_2)(double, double);
} libm_addresses[IR_LIBM_COUNT] = {
#define LIBM(enumerator, name, arity) {.of_##arity = (name)},
#include "compiler/ir/libm.def"
#undef LIBM
};

double ir_call_libm(IrLibm function, double a, double b)
{
    if (function == IR_LIBM_LGAMMA) {
        int sign = 0; // lgamma itself would write it to a global
        return lgamma_r(a, &sign);
    }
    if (libm_addresses[function].of_1) {
        return libm_addresses[function].of_1(a);
    }
    return libm_addresses[function].of_2(a, b);
}
