// Each op that some processor lacks has one recipe here, in terms of simpler ops. A recipe's own
// instructions are looked at in turn, so it may use what the processor lacks too. The last resort
// is to take a vector's lanes one by one.
#include <math.h>

#include "compiler/codegen/ir/known_bits.h"
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

// An op whose operands are known to be in its range. `b` may be NULL.
static VirInstr *in_range(VirBuilder *builder, unsigned op, IrType type, VirInstr *a, VirInstr *b)
{
    VirInstr model = {.op = op, .type = type, .lanes = a->lanes, .fields.is_in_range = true};
    VirInstr *operands[] = {a, b};
    model.operand_count = b ? 2 : 1;
    model.operands = operands;
    return vir_build(builder, model);
}

static VirInstr *lane_by_lane(VirBuilder *builder, const VirInstr *instr)
{
    if (instr->lanes == 1 || !vir_is_lanewise(instr)) {
        arena_fail(builder->arena, "native code has no '%s' of %s", vir_op_name(instr->op),
                   ir_type_name(instr->type));
    }
    VirInstr *results[VIR_LANE_LIMIT];
    for (unsigned lane = 0; lane < instr->lanes; lane++) {
        VirInstr *operands[3];
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            operands[i] = vir_extract(builder, instr->operands[i], lane);
        }
        VirInstr model = *instr;
        model.lanes = 1;
        model.operands = operands;
        results[lane] = vir_build(builder, model);
    }
    return vir_join(builder, results, instr->lanes);
}

static uint64_t sign_bit(IrType type)
{
    return (uint64_t)1 << (ir_type_bits(type) - 1);
}

// Division

// Divisors that could trap become 1, which already gives the remainder that they should.
static VirInstr *guard_division(VirBuilder *builder, unsigned op, VirInstr *a, VirInstr *b)
{
    VirInstr *zero = vir_like(builder, a, 0);
    VirInstr *is_special = vir_binary(builder, IR_EQ, b, zero);
    VirInstr *special = zero;
    if (ir_is_signed_op(op)) {
        VirInstr *is_minus_one = vir_binary_int(builder, IR_EQ, b, UINT64_MAX);
        is_special = vir_binary(builder, IR_OR, is_special, is_minus_one);
        special = vir_binary(builder, IR_AND, vir_binary(builder, IR_SUB, zero, a), b);
    }
    VirInstr *divisor = vir_select(builder, is_special, vir_like(builder, b, 1), b);
    VirInstr *result = in_range(builder, op, a->type, a, divisor);
    bool is_remainder = op == IR_SREM || op == IR_UREM;
    return is_remainder ? result : vir_select(builder, is_special, special, result);
}

// No processor divides vectors of integers, but a float twice as wide gives the exact quotient.
static VirInstr *divide_through_floats(VirBuilder *builder, unsigned op, VirInstr *a, VirInstr *b)
{
    bool is_signed = ir_is_signed_op(op);
    IrType real = a->type == IR_I32 ? IR_F64 : IR_F32;
    IrOp widen = is_signed ? IR_SINT_TO_FLOAT : IR_UINT_TO_FLOAT;
    VirInstr *dividend = vir_convert(builder, widen, real, a);
    VirInstr *exact = vir_binary(builder, IR_FDIV, dividend, vir_convert(builder, widen, real, b));
    return in_range(builder, is_signed ? IR_FLOAT_TO_SINT : IR_FLOAT_TO_UINT, a->type, exact, NULL);
}

static VirInstr *negated_where(VirBuilder *builder, VirInstr *a, VirInstr *signs)
{
    return vir_binary(builder, IR_SUB, vir_binary(builder, IR_XOR, a, signs), signs);
}

// The reciprocal is rounded down, so the first estimate of the quotient is at most 1 too small.
static VirInstr *divide_by_reciprocal(VirBuilder *builder, bool is_remainder, VirInstr *a,
                                      VirInstr *scalar)
{
    VirInstr *reciprocal =
        vir_binary(builder, IR_UDIV, vir_like(builder, scalar, UINT32_MAX), scalar);
    VirInstr *b = vir_splat(builder, scalar, a->lanes);
    VirInstr *estimate =
        vir_binary(builder, IR_UMULHI, a, vir_splat(builder, reciprocal, a->lanes));
    VirInstr *left = vir_binary(builder, IR_SUB, a, vir_binary(builder, IR_MUL, estimate, b));
    VirInstr *result = vir_binary(builder, IR_UMIN, left, vir_binary(builder, IR_SUB, left, b));
    if (!is_remainder) {
        VirInstr *is_exact = vir_binary(builder, IR_EQ, result, left);
        result = vir_binary(builder, IR_ADD, vir_binary_int(builder, IR_ADD, estimate, 1),
                            vir_convert(builder, IR_SEXT, IR_I32, is_exact));
    }
    VirInstr *unless_zero =
        vir_convert(builder, IR_SEXT, IR_I32, vir_binary_int(builder, IR_NE, scalar, 0));
    return vir_binary(builder, IR_AND, result, vir_splat(builder, unless_zero, a->lanes));
}

// What depends on the divisor alone is scalar code, which usually leaves the loop.
static VirInstr *divide_by_scalar(VirBuilder *builder, unsigned op, VirInstr *a, VirInstr *scalar)
{
    bool is_remainder = op == IR_SREM || op == IR_UREM;
    if (!ir_is_signed_op(op)) {
        return divide_by_reciprocal(builder, is_remainder, a, scalar);
    }
    VirInstr *signs = vir_binary_int(builder, IR_ASHR, a, 31);
    VirInstr *scalar_sign = vir_binary_int(builder, IR_ASHR, scalar, 31);
    VirInstr *result = divide_by_reciprocal(builder, is_remainder, negated_where(builder, a, signs),
                                            negated_where(builder, scalar, scalar_sign));
    if (!is_remainder) {
        signs = vir_binary(builder, IR_XOR, signs, vir_splat(builder, scalar_sign, a->lanes));
    }
    return negated_where(builder, result, signs);
}

static VirInstr *expand_division(VirBuilder *builder, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[1];
    if (instr->lanes > 1 && instr->type == IR_I64) {
        return NULL;
    }
    if (instr->type == IR_I32 && b->op == VIR_SPLAT) {
        return divide_by_scalar(builder, instr->op, a, b->operands[0]);
    }
    if (!instr->fields.is_in_range) {
        return guard_division(builder, instr->op, a, b);
    }
    if (instr->op == IR_SDIV || instr->op == IR_UDIV) {
        return divide_through_floats(builder, instr->op, a, b);
    }
    VirInstr *quotient = in_range(builder, instr->op == IR_SREM ? IR_SDIV : IR_UDIV, a->type, a, b);
    return vir_binary(builder, IR_SUB, a, vir_binary(builder, IR_MUL, quotient, b));
}

// Products of 64 bits, from those of their halves

static VirInstr *high_half(VirBuilder *builder, VirInstr *a)
{
    return vir_binary_int(builder, IR_LSHR, a, 32);
}

// The product of one value's high half and another's low half.
static VirInstr *cross_product(VirBuilder *builder, VirInstr *high, VirInstr *low)
{
    if (vir_unsigned_bits(high) <= 32) {
        return vir_like(builder, high, 0);
    }
    return vir_binary(builder, VIR_MUL_HALVES, high_half(builder, high), low);
}

static bool is_signed_half(const VirInstr *value)
{
    uint64_t bits = 0;
    if (vir_is_uniform_constant(value, &bits)) {
        return (int64_t)bits == (int32_t)bits;
    }
    return value->op == VIR_SPLAT ? is_signed_half(value->operands[0])
                                  : value->op == IR_SEXT || vir_unsigned_bits(value) < 32;
}

static VirInstr *multiply_long(VirBuilder *builder, VirInstr *a, VirInstr *b)
{
    uint64_t factor = 0;
    if (vir_is_uniform_constant(b, &factor) && factor > 2 &&
        (is_power_of_two(factor - 1) || is_power_of_two(factor + 1))) {
        bool adds = is_power_of_two(factor - 1);
        VirInstr *near = vir_binary_int(builder, IR_SHL, a, floor_log2(factor) + !adds);
        return vir_binary(builder, adds ? IR_ADD : IR_SUB, near, a);
    }
    if (is_signed_half(a) && is_signed_half(b)) {
        VirInstr model = {.op = VIR_MUL_HALVES, .type = a->type, .lanes = a->lanes};
        model.operand_count = 2;
        model.operands = (VirInstr *[]){a, b};
        model.fields.is_signed = true;
        return vir_build(builder, model);
    }
    VirInstr *low = vir_binary(builder, VIR_MUL_HALVES, a, b);
    VirInstr *first_cross = cross_product(builder, a, b);
    VirInstr *crosses = vir_binary(builder, IR_ADD, first_cross, cross_product(builder, b, a));
    return vir_binary(builder, IR_ADD, low, vir_binary_int(builder, IR_SHL, crosses, 32));
}

static VirInstr *multiply_long_high(VirBuilder *builder, VirInstr *a, VirInstr *b)
{
    VirInstr *carry = high_half(builder, vir_binary(builder, VIR_MUL_HALVES, a, b));
    VirInstr *middle = vir_binary(builder, IR_ADD, cross_product(builder, a, b), carry);
    VirInstr *rest = vir_binary_int(builder, IR_AND, middle, UINT32_MAX);
    VirInstr *other = vir_binary(builder, IR_ADD, cross_product(builder, b, a), rest);
    VirInstr *high = cross_product(builder, a, high_half(builder, b));
    high = vir_binary(builder, IR_ADD, high, high_half(builder, middle));
    return vir_binary(builder, IR_ADD, high, high_half(builder, other));
}

// Read as unsigned, a negative factor is 2^width too large, which adds the other to the high half.
static VirInstr *multiply_signed_high(VirBuilder *builder, VirInstr *a, VirInstr *b)
{
    VirInstr *product = vir_binary(builder, IR_UMULHI, a, b);
    for (int turn = 0; turn < 2; turn++) {
        VirInstr *sign = vir_binary_int(builder, IR_ASHR, turn ? b : a, ir_type_bits(a->type) - 1);
        product =
            vir_binary(builder, IR_SUB, product, vir_binary(builder, IR_AND, sign, turn ? a : b));
    }
    return product;
}

// Bits

static VirInstr *expand_shift(VirBuilder *builder, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *count = instr->operands[1];
    if (!instr->fields.is_in_range) {
        count = vir_binary_int(builder, IR_AND, count, ir_type_bits(instr->type) - 1);
        return in_range(builder, instr->op, a->type, a, count);
    }
    // An arithmetic shift is a logical one of the value's magnitude, in one's complement.
    VirInstr *is_negative = vir_binary_int(builder, IR_SLT, a, 0);
    VirInstr *sign = vir_convert(builder, IR_SEXT, a->type, is_negative);
    if (vir_equals(count, ir_type_bits(a->type) - 1)) {
        return sign;
    }
    VirInstr *magnitude = vir_binary(builder, IR_XOR, a, sign);
    return vir_binary(builder, IR_XOR, in_range(builder, IR_LSHR, a->type, magnitude, count), sign);
}

static VirInstr *add_shifted(VirBuilder *builder, VirInstr *a, unsigned distance)
{
    return vir_binary(builder, IR_ADD, a, vir_binary_int(builder, IR_LSHR, a, distance));
}

// Sums neighbouring fields of 1, 2, 4 and then 8 bits.
static VirInstr *count_bits(VirBuilder *builder, VirInstr *a)
{
    VirInstr *odd = vir_binary_int(builder, IR_LSHR, a, 1);
    a = vir_binary(builder, IR_SUB, a, vir_binary_int(builder, IR_AND, odd, UINT64_MAX / 3));
    VirInstr *high = vir_binary_int(builder, IR_LSHR, a, 2);
    high = vir_binary_int(builder, IR_AND, high, UINT64_MAX / 5);
    a = vir_binary(builder, IR_ADD, vir_binary_int(builder, IR_AND, a, UINT64_MAX / 5), high);
    a = vir_binary_int(builder, IR_AND, add_shifted(builder, a, 4), UINT64_MAX / 17);
    for (unsigned distance = 8; distance < ir_type_bits(a->type); distance *= 2) {
        a = add_shifted(builder, a, distance);
    }
    return vir_binary_int(builder, IR_AND, a, 127);
}

static VirInstr *count_leading_zeros(VirBuilder *builder, VirInstr *a)
{
    if (a->type == IR_I64) {
        VirInstr *high = vir_resize(builder, high_half(builder, a), IR_I32, false);
        VirInstr *low = vir_unary(builder, IR_CLZ, vir_resize(builder, a, IR_I32, false));
        low = vir_binary_int(builder, IR_ADD, low, 32);
        VirInstr *is_short = vir_binary_int(builder, IR_EQ, high, 0);
        VirInstr *count = vir_select(builder, is_short, low, vir_unary(builder, IR_CLZ, high));
        return vir_resize(builder, count, IR_I64, false);
    }
    // A float's exponent tells. Clearing the bit 8 below the highest keeps it from rounding up, and
    // a negative number's sign bit makes the count negative.
    VirInstr *guard = vir_not(builder, vir_binary_int(builder, IR_LSHR, a, 8));
    VirInstr *real =
        vir_convert(builder, IR_SINT_TO_FLOAT, IR_F32, vir_binary(builder, IR_AND, a, guard));
    VirInstr *exponent = vir_binary_int(builder, IR_LSHR, vir_bitcast(builder, IR_I32, real), 23);
    VirInstr *count = vir_binary(builder, IR_SUB, vir_like(builder, a, 127 + 31), exponent);
    return vir_binary_int(builder, IR_SMIN, vir_binary_int(builder, IR_SMAX, count, 0), 32);
}

// Comparisons

static VirInstr *expand_test(VirBuilder *builder, unsigned op, VirInstr *a, VirInstr *b)
{
    switch (op) {
    case IR_NE:
        return vir_not(builder, vir_binary(builder, IR_EQ, a, b));
    case IR_FNE:
        return vir_not(builder, vir_binary(builder, IR_FEQ, a, b));
    case IR_SLE:
        return vir_not(builder, vir_binary(builder, IR_SLT, b, a));
    case IR_ULT:
        return vir_not(builder, vir_binary(builder, IR_ULE, b, a));
    default:
        break;
    }
    if (a->type != IR_I64) {
        return vir_binary(builder, IR_EQ, vir_binary(builder, IR_UMIN, a, b), a);
    }
    VirInstr *moved = vir_binary_int(builder, IR_XOR, a, sign_bit(a->type));
    return vir_binary(builder, IR_SLE, moved,
                      vir_binary_int(builder, IR_XOR, b, sign_bit(a->type)));
}

static VirInstr *integer_extreme(VirBuilder *builder, unsigned op, VirInstr *a, VirInstr *b)
{
    bool is_minimum = op == IR_SMIN || op == IR_UMIN;
    VirInstr *is_less = vir_binary(builder, op == IR_SMIN || op == IR_SMAX ? IR_SLT : IR_ULT, a, b);
    return vir_select(builder, is_less, is_minimum ? a : b, is_minimum ? b : a);
}

static bool is_nonzero_number(const VirInstr *value)
{
    uint64_t bits = 0;
    if (!vir_is_uniform_constant(value, &bits)) {
        return false;
    }
    bits &= ~sign_bit(value->type);
    return bits != 0 && bits <= ir_float_bits(value->type, INFINITY);
}

// `a` if it beats `b`, else `b`. This is one instruction on x86-64.
static VirInstr *better_of(VirBuilder *builder, unsigned op, VirInstr *a, VirInstr *b)
{
    VirInstr *beats = vir_binary(builder, IR_FLT, op == IR_FMIN ? a : b, op == IR_FMIN ? b : a);
    return vir_select(builder, beats, a, b);
}

static VirInstr *float_extreme(VirBuilder *builder, unsigned op, VirInstr *a, VirInstr *b)
{
    if (is_nonzero_number(b)) { // a tie cannot show
        return better_of(builder, op, a, b);
    }
    if (vir_equals(b, 0)) { // `a` wins a tie, and loses if it is NaN
        VirInstr *stays = vir_binary(builder, IR_FLE, op == IR_FMIN ? a : b, op == IR_FMIN ? b : a);
        return vir_select(builder, stays, a, b);
    }
    VirInstr *better = better_of(builder, op, b, a);
    return vir_select(builder, vir_binary(builder, IR_FEQ, a, a), better, b);
}

// Conversions

static VirInstr *saturate(VirBuilder *builder, unsigned op, IrType type, VirInstr *a)
{
    bool is_signed = op == IR_FLOAT_TO_SINT;
    double limit = ldexp(1, (int)ir_type_bits(type) - is_signed);
    VirInstr *lowest = vir_float_like(builder, a, is_signed ? -limit : 0);
    VirInstr *result = in_range(builder, op, type, better_of(builder, IR_FMAX, a, lowest), NULL);
    VirInstr *is_large = vir_binary(builder, IR_FLE, vir_float_like(builder, a, limit), a);
    VirInstr *highest = vir_like(builder, result, ir_type_mask(type) >> is_signed);
    result = vir_select(builder, is_large, highest, result);
    if (!is_signed) {
        return result;
    }
    VirInstr *is_number = vir_binary(builder, IR_FEQ, a, a);
    return vir_select(builder, is_number, result, vir_like(builder, result, 0));
}

// The upper half of the range is moved down, converted as signed, and moved up again.
static VirInstr *float_to_unsigned(VirBuilder *builder, IrType type, VirInstr *a)
{
    VirInstr *half = vir_float_like(builder, a, (double)sign_bit(type));
    VirInstr *is_high = vir_binary(builder, IR_FLE, half, a);
    VirInstr *step = vir_select(builder, is_high, half, vir_like(builder, a, 0));
    VirInstr *low =
        in_range(builder, IR_FLOAT_TO_SINT, type, vir_binary(builder, IR_FSUB, a, step), NULL);
    VirInstr *top = vir_select(builder, is_high, vir_like(builder, low, sign_bit(type)),
                               vir_like(builder, low, 0));
    return vir_binary(builder, IR_XOR, low, top);
}

// Put into the mantissa of 2^power, a small integer is that much more. The result is exact.
static VirInstr *as_mantissa(VirBuilder *builder, VirInstr *small, int power, double excess)
{
    uint64_t exponent = ir_float_bits(IR_F64, ldexp(1, power));
    VirInstr *sum = vir_bitcast(builder, IR_F64, vir_binary_int(builder, IR_XOR, small, exponent));
    return vir_binary(builder, IR_FSUB, sum,
                      vir_float_like(builder, sum, ldexp(1, power) + excess));
}

static VirInstr *long_to_double(VirBuilder *builder, VirInstr *a, bool is_signed)
{
    VirInstr *high = high_half(builder, a);
    high = vir_binary_int(builder, IR_XOR, high, is_signed ? sign_bit(IR_I32) : 0);
    high = as_mantissa(builder, high, 84, is_signed ? 0x1p63 : 0);
    VirInstr *low = as_mantissa(builder, vir_binary_int(builder, IR_AND, a, UINT32_MAX), 52, 0);
    return vir_binary(builder, IR_FADD, high, low);
}

// A value with the top bit is halved first. Its lowest bit is kept, so that it rounds the same way.
static VirInstr *unsigned_by_halving(VirBuilder *builder, IrType type, VirInstr *a)
{
    VirInstr *is_high = vir_binary_int(builder, IR_SLT, a, 0);
    VirInstr *half = vir_binary_int(builder, IR_LSHR, a, 1);
    half = vir_binary(builder, IR_OR, half, vir_binary_int(builder, IR_AND, a, 1));
    VirInstr *real =
        vir_convert(builder, IR_SINT_TO_FLOAT, type, vir_select(builder, is_high, half, a));
    return vir_select(builder, is_high, vir_binary(builder, IR_FADD, real, real), real);
}

static VirInstr *integer_to_float(VirBuilder *builder, bool is_signed, IrType type, VirInstr *a)
{
    if (!is_signed && vir_unsigned_bits(a) < ir_type_bits(a->type)) {
        return vir_convert(builder, IR_SINT_TO_FLOAT, type, a);
    }
    if (a->type == IR_I64) {
        if (type == IR_F64) {
            return long_to_double(builder, a, is_signed);
        }
        return is_signed || a->lanes > 1 ? NULL : unsigned_by_halving(builder, type, a);
    }
    if (is_signed || a->lanes == 1) {
        return vir_convert(builder, IR_SINT_TO_FLOAT, type,
                           vir_resize(builder, a, IR_I64, is_signed));
    }
    if (type == IR_F64) {
        return as_mantissa(builder, vir_resize(builder, a, IR_I64, false), 52, 0);
    }
    // Both halves are exact, so only their sum rounds.
    VirInstr *high =
        vir_convert(builder, IR_SINT_TO_FLOAT, type, vir_binary_int(builder, IR_LSHR, a, 16));
    VirInstr *low =
        vir_convert(builder, IR_SINT_TO_FLOAT, type, vir_binary_int(builder, IR_AND, a, 0xFFFF));
    high = vir_binary(builder, IR_FMUL, high, vir_float_like(builder, high, 0x1p16));
    return vir_binary(builder, IR_FADD, high, low);
}

static VirInstr *float_to_integer(VirBuilder *builder, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    if (!instr->fields.is_in_range) {
        return saturate(builder, instr->op, instr->type, a);
    }
    return instr->op == IR_FLOAT_TO_UINT ? float_to_unsigned(builder, instr->type, a) : NULL;
}

// Through the stack, for a lane that is not a constant.
static VirInstr *extract_from_memory(VirBuilder *builder, VirInstr *vector, VirInstr *lane)
{
    IrType pointer_int = builder->function->pointer_int;
    unsigned size = vir_type_size(builder->function, vector->type);
    VirInstr *copy = vir_stack(builder, size * vector->lanes);
    copy->type = pointer_int; // only targets that have promoted pointers lack this op
    vir_store(builder, copy, vector, size);
    VirInstr *offset =
        vir_binary_int(builder, IR_MUL, vir_resize(builder, lane, pointer_int, false), size);
    return vir_load(builder, vector->type, 1, vir_offset(builder, copy, offset), size);
}

static VirInstr *permute_each_lane(VirBuilder *builder, VirInstr *vector, VirInstr *places)
{
    VirInstr *results[VIR_LANE_LIMIT];
    for (unsigned lane = 0; lane < vector->lanes; lane++) {
        results[lane] = vir_extract_at(builder, vector, vir_extract(builder, places, lane));
    }
    return vir_join(builder, results, vector->lanes);
}

// NULL if there is no recipe.
static VirInstr *follow_recipe(VirBuilder *builder, const VirInstr *instr)
{
    VirInstr *a = instr->operands[0];
    VirInstr *b = instr->operands[instr->operand_count - 1];
    switch (instr->op) {
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return expand_division(builder, instr);
    case IR_MUL:
        return multiply_long(builder, a, b);
    case IR_UMULHI:
        return multiply_long_high(builder, a, b);
    case IR_SMULHI:
        return multiply_signed_high(builder, a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return expand_shift(builder, instr);
    case IR_POPCOUNT:
        return count_bits(builder, a);
    case IR_CLZ:
        return count_leading_zeros(builder, a);
    case IR_NE:
    case IR_FNE:
    case IR_SLE:
    case IR_ULT:
    case IR_ULE:
        return expand_test(builder, instr->op, a, b);
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
        return integer_extreme(builder, instr->op, a, b);
    case IR_FMIN:
    case IR_FMAX:
        return float_extreme(builder, instr->op, a, b);
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT:
        return float_to_integer(builder, instr);
    case IR_SINT_TO_FLOAT:
    case IR_UINT_TO_FLOAT:
        return integer_to_float(builder, instr->op == IR_SINT_TO_FLOAT, instr->type, a);
    case VIR_EXTRACT:
        return extract_from_memory(builder, a, b);
    case VIR_PERMUTE:
        return permute_each_lane(builder, a, b);
    default:
        return NULL;
    }
}

void vir_expand(VirFunction *function, VirHasInstr *has, const void *processor)
{
    for (size_t i = 0; i < function->blocks.count; i++) {
        VirBlock *block = function->blocks.items[i];
        for (VirInstr *instr = block->first; instr;) {
            vir_resolve_operands(instr);
            if (has(instr, processor)) {
                instr = instr->next;
                continue;
            }
            VirInstr *previous = instr->previous;
            VirBuilder builder = vir_builder_before(function, instr);
            VirInstr *value = follow_recipe(&builder, instr);
            vir_replace(instr, value ? value : lane_by_lane(&builder, instr));
            instr = previous ? previous->next : block->first;
        }
    }
    vir_resolve_all(function);
    vir_check_after(function, "expand");
}
