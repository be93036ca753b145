// Gives float ops the results of ops.def where shading languages leave them undefined: for NaN,
// signed zeros, and operands out of range. The guards test bits, which drivers do not second-guess.
#include <math.h>

#include "compiler/shader/finishing.h"

bool is_ordinary_float(const IrInstr *value)
{
    if (!ir_is_constant(value) || !ir_type_is_float(value->type)) {
        return false;
    }
    double size = fabs(ir_float_value(value->type, value->bits));
    return size >= 0x1p-126 && size <= 0x1p126;
}

// The device claims no denormals. Drivers that keep some should at least agree on constants.
void pass_flush_constants(IrFunction *function)
{
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        bool is_arithmetic = ir_ops[instr->op].rule == IR_RULE_FLOAT && instr->type == IR_F32 &&
                             instr->operand_count > 1;
        for (uint32_t i = 0; is_arithmetic && i < instr->operand_count; i++) {
            const IrInstr *operand = instr->operands[i];
            if (ir_is_constant(operand) && (operand->bits & 0x7f800000) == 0) {
                instr->operands[i] = ir_constant(function, IR_F32, operand->bits & 0x80000000);
            }
        }
    }
}

// The self-test tries these guarantees on floats and words only.
static bool holds_for(const ShaderContext *context, ShaderGuarantee guarantee, const IrInstr *instr)
{
    return is_guaranteed(context, guarantee) && ir_type_bits(instr->type) == 32 &&
           instr->operands[0]->type == IR_F32;
}

static IrInstr *expand_extreme(IrBuilder *builder, IrInstr *instr, const void *opaque)
{
    const ShaderContext *context = opaque;
    if (instr->op != IR_FMIN && instr->op != IR_FMAX) {
        return NULL;
    }
    IrInstr *a = instr->operands[0];
    IrInstr *b = instr->operands[1];
    bool lacks_two_zeros = is_ordinary_float(a) || is_ordinary_float(b);
    if (context->relaxed_math ||
        (lacks_two_zeros && holds_for(context, SHADER_MIN_DROPS_NAN, instr))) {
        return NULL;
    }
    IrInstr *is_better =
        instr->op == IR_FMIN ? ir_binary(builder, IR_FLT, b, a) : ir_binary(builder, IR_FLT, a, b);
    IrInstr *takes_b = ir_binary(builder, IR_OR, is_better, ir_binary(builder, IR_FNE, a, a));
    IrInstr *choice = ir_ternary(builder, IR_SELECT, takes_b, b, a);
    if (instr->type != IR_F32) {
        return choice;
    }
    // Adding -0 flushes a denormal if the test did, so the wrong one of two is never the result.
    return ir_binary(builder, IR_FADD, choice, ir_float(builder, instr->type, -0.0));
}

void pass_expand_extremes(IrFunction *function, const ShaderContext *context)
{
    ir_rewrite(function, expand_extreme, context);
}

static IrInstr *bits_of(IrBuilder *builder, IrInstr *number)
{
    return ir_reinterpret(builder, ir_integer_type(ir_type_bits(number->type)), number);
}

// The bits of a number in this float type, as an integer constant.
static IrInstr *pattern(IrBuilder *builder, IrType type, double number)
{
    return ir_constant(builder->function, ir_integer_type(ir_type_bits(type)),
                       ir_float_bits(type, number));
}

static IrInstr *sign_bit(IrBuilder *builder, IrInstr *bits, IrType type)
{
    return ir_binary(builder, IR_AND, bits, pattern(builder, type, -0.0));
}

static IrInstr *without_sign(IrBuilder *builder, IrInstr *bits)
{
    return ir_binary_int(builder, IR_AND, bits, (int64_t)(ir_type_mask(bits->type) >> 1));
}

// Zeros and denormals give a zero of their sign. Infinity gives itself, and negative numbers NaN.
static IrInstr *guard_root(IrBuilder *builder, IrInstr *x)
{
    IrInstr *bits = bits_of(builder, x);
    IrInstr *infinity = pattern(builder, x->type, INFINITY);
    IrInstr *is_infinite = ir_binary(builder, IR_EQ, bits, infinity);
    IrInstr *special =
        ir_ternary(builder, IR_SELECT, is_infinite, bits, pattern(builder, x->type, NAN));
    IrInstr *root = bits_of(builder, ir_unary(builder, IR_FSQRT, x));
    root =
        ir_ternary(builder, IR_SELECT, ir_binary(builder, IR_ULT, bits, infinity), root, special);
    IrInstr *size = x->type == IR_F32 ? ir_binary(builder, IR_AND, bits, infinity)
                                      : without_sign(builder, bits); // doubles keep denormals
    IrInstr *is_zero = ir_binary_int(builder, IR_EQ, size, 0);
    return ir_ternary(builder, IR_SELECT, is_zero, sign_bit(builder, bits, x->type), root);
}

// The bits of the result of an op that must keep the sign of a zero.
static IrInstr *guard_sign(IrBuilder *builder, IrOp op, IrInstr *x)
{
    if (op == IR_FSQRT) {
        return guard_root(builder, x);
    }
    IrInstr *bits = bits_of(builder, x);
    if (op == IR_FNEG) {
        return ir_binary(builder, IR_XOR, bits, pattern(builder, x->type, -0.0));
    }
    if (op == IR_FABS) {
        return without_sign(builder, bits);
    }
    IrInstr *size = without_sign(builder, bits_of(builder, ir_unary(builder, op, x)));
    return ir_binary(builder, IR_OR, size, sign_bit(builder, bits, x->type));
}

// A GPU multiplies by the reciprocal, which is flushed to zero for the largest divisors.
static IrInstr *guard_division(IrBuilder *builder, IrInstr *a, IrInstr *b)
{
    IrInstr *is_huge = ir_binary(builder, IR_FLT, ir_float(builder, IR_F32, 8.0e37),
                                 ir_unary(builder, IR_FABS, b));
    IrInstr *scale = ir_ternary(builder, IR_SELECT, is_huge, ir_float(builder, IR_F32, 0.25),
                                ir_float(builder, IR_F32, 1));
    IrInstr *dividend = ir_binary(builder, IR_FMUL, a, scale);
    return ir_binary(builder, IR_FDIV, dividend, ir_binary(builder, IR_FMUL, b, scale));
}

// For an unsigned result, negative numbers count as NaN does: their bits are above infinity's.
static IrInstr *guard_conversion(IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *x = instr->operands[0];
    IrType type = instr->type;
    bool is_signed = instr->op == IR_FLOAT_TO_SINT;
    IrInstr *bits = bits_of(builder, x);
    IrInstr *size = is_signed ? without_sign(builder, bits) : bits;
    IrInstr *limit = ir_constant(builder->function, type, ir_type_mask(type) >> is_signed);
    if (is_signed) {
        IrInstr *sign = ir_binary_int(builder, IR_LSHR, bits, ir_type_bits(x->type) - 1);
        limit = ir_binary(builder, IR_ADD, limit, ir_resize(builder, type, sign, false));
    }
    IrInstr *is_nan = ir_binary(builder, IR_ULT, pattern(builder, x->type, INFINITY), size);
    IrInstr *outside = ir_ternary(builder, IR_SELECT, is_nan, ir_int(builder, type, 0), limit);
    double end = ldexp(1, (int)ir_type_bits(type) - is_signed);
    IrInstr *fits = ir_binary(builder, IR_ULT, size, pattern(builder, x->type, end));
    return ir_ternary(builder, IR_SELECT, fits, ir_convert(builder, instr->op, type, x), outside);
}

// Some drivers round twice from 2^31 on. Here both parts are exact, and only their sum rounds.
static IrInstr *convert_in_parts(IrBuilder *builder, IrInstr *word)
{
    IrInstr *high = ir_binary_int(builder, IR_LSHR, word, 8);
    IrInstr *low = ir_binary_int(builder, IR_AND, word, UINT8_MAX);
    high = ir_convert(builder, IR_SINT_TO_FLOAT, IR_F32, high);
    low = ir_convert(builder, IR_SINT_TO_FLOAT, IR_F32, low);
    return ir_ternary(builder, IR_FMAD, high, ir_float(builder, IR_F32, 256), low);
}

static IrInstr *guard(IrBuilder *builder, IrInstr *instr, const void *opaque)
{
    const ShaderContext *context = opaque;
    switch (instr->op) {
    case IR_FSQRT:
    case IR_FNEG:
    case IR_FABS:
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_RINT:
        if (holds_for(context, SHADER_EXACT_SIGNS, instr) ||
            (context->relaxed_math && instr->op != IR_FSQRT) ||
            ((instr->op == IR_FNEG || instr->op == IR_FABS) && instr->type != IR_F32 &&
             keeps_specials(context, instr->type))) {
            return NULL;
        }
        return ir_reinterpret(builder, instr->type,
                              guard_sign(builder, instr->op, instr->operands[0]));
    case IR_FDIV:
        if (is_guaranteed(context, SHADER_FULL_RANGE_DIVISION) || context->relaxed_math ||
            instr->type != IR_F32 || is_ordinary_float(instr->operands[1])) {
            return NULL;
        }
        return guard_division(builder, instr->operands[0], instr->operands[1]);
    case IR_UINT_TO_FLOAT:
        if (instr->type != IR_F32 || instr->operands[0]->type != IR_I32 ||
            !needs_workaround(context, SHADER_SPLIT_UNSIGNED_CONVERSIONS)) {
            return NULL;
        }
        return convert_in_parts(builder, instr->operands[0]);
    case IR_FLOAT_TO_SINT:
    case IR_FLOAT_TO_UINT:
        return holds_for(context, SHADER_SATURATING_CONVERSIONS, instr)
                   ? NULL
                   : guard_conversion(builder, instr);
    default:
        return NULL;
    }
}

void pass_guard_floats(IrFunction *function, const ShaderContext *context)
{
    ir_rewrite(function, guard, context);
}
