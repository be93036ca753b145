// Rules for integer arithmetic and logic. Constants move outward through sums and products, so that
// neighbouring addresses differ only in their last operand.
#include "compiler/passes/simplify/simplifier.h"

static bool is_negation(const IrInstr *value)
{
    return value->op == IR_SUB && has_value(value->operands[0], 0);
}

static IrInstr *simplify_add(Simplifier *simplifier, IrInstr *a, IrInstr *b)
{
    if (has_value(b, 0)) {
        return a;
    }
    if (a->op == IR_XOR && has_value(a->operands[1], UINT64_MAX) && has_value(b, 1)) {
        return make_binary(simplifier, IR_SUB, make_constant(simplifier, a->type, 0),
                           a->operands[0]);
    }
    if (is_op_by_constant(a, IR_ADD) && ir_is_constant(b)) {
        return make_binary_constant(simplifier, IR_ADD, a->operands[0],
                                    a->operands[1]->bits + b->bits);
    }
    for (int side = 0; side < 2; side++) {
        IrInstr *one = side ? b : a;
        IrInstr *other = side ? a : b;
        if (is_op_by_constant(one, IR_ADD)) {
            IrInstr *inner = make_binary(simplifier, IR_ADD, one->operands[0], other);
            return make_binary(simplifier, IR_ADD, inner, one->operands[1]);
        }
        if (is_negation(one) && !ir_is_constant(other)) {
            return make_binary(simplifier, IR_SUB, other, one->operands[1]);
        }
        if (one->op == IR_SUB && one->operands[1] == other) {
            return one->operands[0];
        }
    }
    return NULL;
}

static IrInstr *simplify_sub(Simplifier *simplifier, IrInstr *a, IrInstr *b)
{
    if (a == b) {
        return make_constant(simplifier, a->type, 0);
    }
    if (ir_is_constant(b)) {
        return make_binary_constant(simplifier, IR_ADD, a, 0 - b->bits);
    }
    if (is_negation(b)) {
        return make_binary(simplifier, IR_ADD, a, b->operands[1]);
    }
    if (is_op_by_constant(a, IR_ADD)) {
        IrInstr *inner = make_binary(simplifier, IR_SUB, a->operands[0], b);
        return make_binary(simplifier, IR_ADD, inner, a->operands[1]);
    }
    if (is_op_by_constant(b, IR_ADD) && ir_is_constant(a)) {
        return make_binary(simplifier, IR_SUB, make_binary(simplifier, IR_SUB, a, b->operands[1]),
                           b->operands[0]);
    }
    if (is_op_by_constant(b, IR_ADD)) {
        IrInstr *inner = make_binary(simplifier, IR_SUB, a, b->operands[0]);
        return make_binary(simplifier, IR_SUB, inner, b->operands[1]);
    }
    if (a->op == IR_ADD && (a->operands[0] == b || a->operands[1] == b)) {
        return a->operands[a->operands[0] == b];
    }
    if (has_value(a, 0) && b->op == IR_ZEXT && is_extended_bool(b)) {
        return make_unary(simplifier, IR_SEXT, b->type, b->operands[0]);
    }
    return NULL;
}

// For a product by a constant, however it is written.
static IrInstr *simplify_scaling(Simplifier *simplifier, IrInstr *a, uint64_t factor)
{
    if (is_op_by_constant(a, IR_ADD)) {
        IrInstr *inner = make_binary_constant(simplifier, IR_MUL, a->operands[0], factor);
        return make_binary_constant(simplifier, IR_ADD, inner, a->operands[1]->bits * factor);
    }
    if (is_op_by_constant(a, IR_MUL)) {
        return make_binary_constant(simplifier, IR_MUL, a->operands[0],
                                    a->operands[1]->bits * factor);
    }
    if (is_op_by_constant(a, IR_SHL)) {
        uint64_t count = a->operands[1]->bits & (ir_type_bits(a->type) - 1);
        return make_binary_constant(simplifier, IR_MUL, a->operands[0], factor << count);
    }
    return NULL;
}

static IrInstr *simplify_mul(Simplifier *simplifier, IrInstr *a, IrInstr *b)
{
    if (!ir_is_constant(b)) {
        return NULL;
    }
    if (b->bits == 0) {
        return b;
    }
    if (is_power_of_two(b->bits)) {
        return make_binary_constant(simplifier, IR_SHL, a, floor_log2(b->bits));
    }
    if (has_value(b, UINT64_MAX)) {
        return make_binary(simplifier, IR_SUB, make_constant(simplifier, a->type, 0), a);
    }
    return simplify_scaling(simplifier, a, b->bits);
}

// Above a product that cannot overflow there is only its sign.
static IrInstr *simplify_high_product(Simplifier *simplifier, IrOp op, IrInstr *a, IrInstr *b)
{
    Range first = known_range(simplifier, a);
    Range second = known_range(simplifier, b);
    Range product = range_from_operands(
        &(IrInstr){.op = IR_MUL, .type = a->type, .operands = (IrInstr *[]){a, b}}, first, second);
    Range all = range_of_type(a->type);
    bool may_overflow = product.low == all.low && product.high == all.high;
    if (has_value(b, 0) || (op == IR_UMULHI && has_value(b, 1))) {
        return make_constant(simplifier, a->type, 0);
    }
    if (may_overflow || (op == IR_UMULHI && (first.low < 0 || second.low < 0))) {
        return NULL;
    }
    return make_binary_constant(simplifier, IR_ASHR, make_binary(simplifier, IR_MUL, a, b),
                                ir_type_bits(a->type) - 1);
}

// Whether an i64 is an i32 shifted into the high half, as optimisers write `(long)(int)x`.
static bool is_in_high_half(const IrInstr *value)
{
    if (is_op_by_constant(value, IR_ADD) && (uint32_t)value->operands[1]->bits == 0) {
        value = value->operands[0];
    }
    if (is_op_by_constant(value, IR_SHL)) {
        return value->operands[1]->bits >= 32 && value->operands[1]->bits < 64;
    }
    return is_op_by_constant(value, IR_MUL) && (uint32_t)value->operands[1]->bits == 0;
}

static IrInstr *high_half(Simplifier *simplifier, const IrInstr *value)
{
    uint64_t bits = value->operands[1]->bits;
    IrInstr *rest = value->op == IR_ADD
                        ? high_half(simplifier, value->operands[0])
                        : make_resize(simplifier, IR_I32, value->operands[0], false);
    return make_binary_constant(simplifier, value->op, rest,
                                value->op == IR_SHL ? bits - 32 : bits >> 32);
}

// Portable code writes `mul_hi` as (ulong)a * b >> 32.
static IrInstr *simplify_upper_product(Simplifier *simplifier, IrOp op, IrInstr *product,
                                       uint64_t count)
{
    bool is_signed = op == IR_ASHR;
    for (int i = 0; i < 2; i++) {
        Range range = known_range(simplifier, product->operands[i]);
        if (!range_within(range, is_signed ? INT32_MIN : 0, is_signed ? INT32_MAX : UINT32_MAX)) {
            return NULL;
        }
    }
    IrInstr *a = make_resize(simplifier, IR_I32, product->operands[0], false);
    IrInstr *b = make_resize(simplifier, IR_I32, product->operands[1], false);
    IrInstr *high = make_binary(simplifier, is_signed ? IR_SMULHI : IR_UMULHI, a, b);
    return make_resize(simplifier, IR_I64, make_binary_constant(simplifier, op, high, count - 32),
                       is_signed);
}

static IrInstr *simplify_right_shift(Simplifier *simplifier, IrOp op, IrInstr *a, uint64_t count)
{
    unsigned width = ir_type_bits(a->type);
    IrInstr *upper =
        a->op == IR_MUL && count >= 32 ? simplify_upper_product(simplifier, op, a, count) : NULL;
    if (upper) {
        return upper;
    }
    if (is_op_by_constant(a, op) && a->operands[1]->bits < width) {
        uint64_t total = count + a->operands[1]->bits;
        if (total >= width && op == IR_LSHR) {
            return make_constant(simplifier, a->type, 0);
        }
        return make_binary_constant(simplifier, op, a->operands[0], MIN(total, width - 1));
    }
    if (op == IR_ASHR && a->type == IR_I64 && count <= 32 && is_in_high_half(a)) {
        IrInstr *extended = make_resize(simplifier, IR_I64, high_half(simplifier, a), true);
        return make_binary_constant(simplifier, IR_SHL, extended, 32 - count);
    }
    if (op == IR_ASHR) {
        return NULL;
    }
    if (is_op_by_constant(a, IR_SHL) && a->operands[1]->bits == count) {
        return make_binary_constant(simplifier, IR_AND, a->operands[0],
                                    ir_type_mask(a->type) >> count);
    }
    if (a->op == IR_ZEXT && a->operands[0]->type == IR_I32 && count < 32) {
        IrInstr *narrow = make_binary_constant(simplifier, IR_LSHR, a->operands[0], count);
        return make_resize(simplifier, a->type, narrow, false);
    }
    // Takes a part back out of a value that was put together from parts.
    for (int side = 0; a->op == IR_OR && side < 2; side++) {
        Range range = known_range(simplifier, a->operands[side]);
        if (range.low >= 0 && range.high >> count == 0) {
            return make_binary_constant(simplifier, IR_LSHR, a->operands[!side], count);
        }
    }
    return NULL;
}

static IrInstr *simplify_shift(Simplifier *simplifier, IrOp op, IrInstr *a, IrInstr *b)
{
    uint64_t count_mask = ir_type_bits(a->type) - 1;
    if (has_value(a, 0) || has_value(b, 0)) {
        return a;
    }
    if (is_op_by_constant(b, IR_AND) && (b->operands[1]->bits & count_mask) == count_mask) {
        return make_binary(simplifier, op, a, b->operands[0]);
    }
    if (op == IR_ASHR && known_range(simplifier, a).low >= 0) {
        return make_binary(simplifier, IR_LSHR, a, b);
    }
    if (!ir_is_constant(b)) {
        return NULL;
    }
    if (b->bits > count_mask) {
        return make_binary_constant(simplifier, op, a, b->bits & count_mask);
    }
    if (op != IR_SHL) {
        return simplify_right_shift(simplifier, op, a, b->bits);
    }
    if (a->op == IR_LSHR && a->operands[1] == b) {
        return make_binary_constant(simplifier, IR_AND, a->operands[0], UINT64_MAX << b->bits);
    }
    return simplify_scaling(simplifier, a, (uint64_t)1 << b->bits);
}

// The bits that may be set.
static uint64_t possible_bits(Simplifier *simplifier, const IrInstr *value)
{
    Range range = known_range(simplifier, value);
    uint64_t bits = ir_type_mask(value->type);
    if (range.low >= 0) {
        bits = UINT64_MAX >> (63 - floor_log2((uint64_t)range.high | 1));
    }
    return range.low_zeros < 64 ? bits >> range.low_zeros << range.low_zeros : 0;
}

static IrInstr *invert_test(Simplifier *simplifier, const IrInstr *test)
{
    static const IrOp opposites[IR_OP_COUNT] = {
        [IR_EQ] = IR_NE,   [IR_NE] = IR_EQ,   [IR_SLT] = IR_SLE, [IR_SLE] = IR_SLT,
        [IR_ULT] = IR_ULE, [IR_ULE] = IR_ULT, [IR_FEQ] = IR_FNE, [IR_FNE] = IR_FEQ,
    };
    if (opposites[test->op] == IR_CONSTANT) {
        return NULL;
    }
    return make_binary(simplifier, opposites[test->op], test->operands[1], test->operands[0]);
}

static IrInstr *simplify_bitwise_by_constant(Simplifier *simplifier, IrOp op, IrInstr *a,
                                             IrInstr *b)
{
    bool is_ones = has_value(b, UINT64_MAX);
    if (b->bits == 0) {
        return op == IR_AND ? b : a;
    }
    if (is_ones && op != IR_XOR) {
        return op == IR_AND ? a : b;
    }
    if (is_op_by_constant(a, op)) {
        return make_binary(simplifier, op, a->operands[0],
                           make_binary(simplifier, op, a->operands[1], b));
    }
    if (a->type == IR_BOOL) {
        return invert_test(simplifier, a);
    }
    if (is_extended_bool(a) && (a->op == IR_SEXT ? is_ones : b->bits == 1) && op == IR_XOR) {
        return make_unary(simplifier, a->op, a->type, make_not(simplifier, a->operands[0]));
    }
    uint64_t possible = possible_bits(simplifier, a);
    if (op == IR_AND && (possible & ~b->bits) == 0) {
        return a;
    }
    if ((possible & b->bits) != 0) {
        return NULL;
    }
    if (op == IR_AND) {
        return make_constant(simplifier, a->type, 0);
    }
    // Setting low bits that are clear is how an index is often stepped.
    bool sets_low_bits = known_range(simplifier, a).low_zeros > floor_log2(b->bits);
    return sets_low_bits ? make_binary(simplifier, IR_ADD, a, b) : NULL;
}

// Whether `narrow` is the low half of `wide`. A truncation does not stay, so it is made again.
static bool is_low_half(Simplifier *simplifier, const IrInstr *narrow, IrInstr *wide)
{
    return narrow->op == IR_ZEXT && narrow->operands[0]->type == IR_I32 &&
           narrow->operands[0] == make_resize(simplifier, IR_I32, wide, false);
}

// Code for 32-bit machines takes an i64 apart, and puts its halves together again or swaps them.
static IrInstr *simplify_halves(Simplifier *simplifier, IrInstr *high, IrInstr *low)
{
    if (is_op_by_constant(high, IR_AND) && high->operands[1]->bits == UINT64_MAX << 32 &&
        is_low_half(simplifier, low, high->operands[0])) {
        return high->operands[0];
    }
    if (is_op_by_constant(high, IR_SHL) && high->operands[1]->bits == 32 &&
        is_op_by_constant(low, IR_LSHR) && low->operands[1]->bits == 32 &&
        is_low_half(simplifier, high->operands[0], low->operands[0])) {
        IrInstr *raised = make_binary_constant(simplifier, IR_SHL, low->operands[0], 32);
        return make_binary(simplifier, IR_OR, low, raised);
    }
    return NULL;
}

static IrInstr *simplify_bitwise(Simplifier *simplifier, IrOp op, IrInstr *a, IrInstr *b)
{
    if (ir_is_constant(b)) {
        return simplify_bitwise_by_constant(simplifier, op, a, b);
    }
    if (a == b) {
        return op == IR_XOR ? make_constant(simplifier, a->type, 0) : a;
    }
    if ((is_not(a) && a->operands[0] == b) || (is_not(b) && b->operands[0] == a)) {
        return make_constant(simplifier, a->type, op == IR_AND ? 0 : UINT64_MAX);
    }
    if (is_extension(a) && b->op == a->op && a->operands[0]->type == b->operands[0]->type &&
        (is_extended_bool(a) || a->operands[0]->type == IR_I32)) {
        IrInstr *narrow = make_binary(simplifier, op, a->operands[0], b->operands[0]);
        return make_unary(simplifier, a->op, a->type, narrow);
    }
    if (op == IR_OR && a->type == IR_I64) {
        IrInstr *whole = simplify_halves(simplifier, a, b);
        return whole ? whole : simplify_halves(simplifier, b, a);
    }
    return NULL;
}

static IrInstr *simplify_division(Simplifier *simplifier, IrOp op, IrInstr *a, IrInstr *b)
{
    bool is_remainder = op == IR_SREM || op == IR_UREM;
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    IrOp unsigned_op = is_remainder ? IR_UREM : IR_UDIV;
    Range dividend = known_range(simplifier, a);
    Range divisor = known_range(simplifier, b);
    if (has_value(b, 0) || (is_remainder && has_value(b, 1))) {
        return make_constant(simplifier, a->type, 0);
    }
    if (has_value(b, 1)) {
        return a;
    }
    if (is_signed && dividend.low >= 0 && divisor.low >= 0) {
        return make_binary(simplifier, unsigned_op, a, b);
    }
    if (dividend.low >= 0 && dividend.high < divisor.low) {
        return is_remainder ? a : make_constant(simplifier, a->type, 0);
    }
    if (!is_signed && ir_is_constant(b) && is_power_of_two(b->bits)) {
        return is_remainder ? make_binary_constant(simplifier, IR_AND, a, b->bits - 1)
                            : make_binary_constant(simplifier, IR_LSHR, a, floor_log2(b->bits));
    }
    if (a->type != IR_I64) {
        return NULL;
    }
    // Read as unsigned, a negative divisor exceeds such a dividend at either width.
    bool fits = range_within(dividend, is_signed ? -INT32_MAX : 0, INT32_MAX) &&
                range_within(divisor, INT32_MIN, INT32_MAX);
    bool fits_unsigned =
        range_within(dividend, 0, UINT32_MAX) && range_within(divisor, 0, UINT32_MAX);
    if (!fits && !fits_unsigned) {
        return NULL;
    }
    IrInstr *narrow_a = make_resize(simplifier, IR_I32, a, false);
    IrInstr *narrow_b = make_resize(simplifier, IR_I32, b, false);
    return make_resize(simplifier, IR_I64, make_binary(simplifier, op, narrow_a, narrow_b),
                       is_signed);
}

static IrInstr *simplify_extreme(Simplifier *simplifier, IrOp op, IrInstr *a, IrInstr *b)
{
    bool is_minimum = op == IR_SMIN || op == IR_UMIN;
    bool is_signed = op == IR_SMIN || op == IR_SMAX;
    Range first = known_range(simplifier, a);
    Range second = known_range(simplifier, b);
    if (a == b) {
        return a;
    }
    if (!is_signed && (first.low < 0 || second.low < 0)) {
        return NULL;
    }
    if (first.high <= second.low) {
        return is_minimum ? a : b;
    }
    if (second.high <= first.low) {
        return is_minimum ? b : a;
    }
    if (a->type == IR_I64 && range_within(first, INT32_MIN, INT32_MAX) &&
        range_within(second, INT32_MIN, INT32_MAX)) {
        IrInstr *narrow_a = make_resize(simplifier, IR_I32, a, true);
        IrInstr *narrow_b = make_resize(simplifier, IR_I32, b, true);
        return make_resize(simplifier, IR_I64, make_binary(simplifier, op, narrow_a, narrow_b),
                           true);
    }
    return NULL;
}

IrInstr *simplify_integer(Simplifier *simplifier, IrInstr *instr)
{
    Range range = known_range(simplifier, instr);
    if (range.low == range.high) {
        return make_constant(simplifier, instr->type, (uint64_t)range.low);
    }
    IrInstr *a = instr->operands[0];
    IrInstr *b = instr->operands[instr->operand_count - 1];
    switch (instr->op) {
    case IR_ADD:
        return simplify_add(simplifier, a, b);
    case IR_SUB:
        return simplify_sub(simplifier, a, b);
    case IR_MUL:
        return simplify_mul(simplifier, a, b);
    case IR_SMULHI:
    case IR_UMULHI:
        return simplify_high_product(simplifier, instr->op, a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return simplify_shift(simplifier, instr->op, a, b);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return simplify_bitwise(simplifier, instr->op, a, b);
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return simplify_division(simplifier, instr->op, a, b);
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
        return simplify_extreme(simplifier, instr->op, a, b);
    default:
        return NULL;
    }
}
