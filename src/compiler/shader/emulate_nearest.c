// On a GPU that rounds toward zero, ordinary arithmetic is merely less accurate. This pass restores
// rounding to the nearest in the places where code depends on it.
#include <math.h>

#include "compiler/analysis/range.h"
#include "compiler/ir/builder.h"
#include "compiler/shader/lowering.h"

enum {
    SIGNIFICAND_BITS = 24,
    LARGEST_EXACT_INTEGER = 1 << SIGNIFICAND_BITS,
};

// The floats from 2^23 to 2^24 are the integers, so adding one of them is the usual way to round.
static bool is_rounding_constant(const IrInstr *value)
{
    if (!ir_is_constant(value) || value->type != IR_F32) {
        return false;
    }
    double size = fabs(ir_float_value(IR_F32, value->bits));
    return size >= 0x1p23 && size < 0x1p24;
}

// The driver's own op may follow the rounding mode. Every step here is exact.
static IrInstr *round_to_even(IrBuilder *builder, IrInstr *x)
{
    IrInstr *half = ir_float(builder, IR_F32, 0.5);
    IrInstr *whole = ir_unary(builder, IR_FTRUNC, x);
    IrInstr *rest = ir_binary(builder, IR_FSUB, x, whole);
    IrInstr *size = ir_unary(builder, IR_FABS, rest);
    IrInstr *halved = ir_binary(builder, IR_FMUL, whole, half);
    IrInstr *is_odd = ir_binary(builder, IR_FLT, ir_unary(builder, IR_FLOOR, halved), halved);
    IrInstr *goes_on = ir_binary(builder, IR_AND, is_odd, ir_binary(builder, IR_FLE, half, size));
    goes_on = ir_binary(builder, IR_OR, goes_on, ir_binary(builder, IR_FLT, half, size));
    IrInstr *step = ir_unary(builder, IR_FTRUNC, ir_binary(builder, IR_FADD, rest, rest));
    return ir_ternary(builder, IR_SELECT, goes_on, ir_binary(builder, IR_FADD, whole, step), whole);
}

// A sum that is too small to round `term` to an integer stays as it is.
static IrInstr *add_rounded(IrBuilder *builder, IrInstr *term, IrInstr *constant)
{
    IrInstr *plain = ir_binary(builder, IR_FADD, term, constant);
    IrInstr *rounded = ir_binary(builder, IR_FADD, round_to_even(builder, term), constant);
    IrInstr *is_small = ir_binary(builder, IR_FLT, ir_unary(builder, IR_FABS, plain),
                                  ir_float(builder, IR_F32, 0x1p23));
    return ir_ternary(builder, IR_SELECT, is_small, plain, rounded);
}

// Rounds the integer to 24 bits first, so that converting and scaling it are exact.
static IrInstr *convert_magnitude(IrBuilder *builder, IrInstr *magnitude)
{
    IrType type = magnitude->type;
    IrInstr *spare = ir_int(builder, type, ir_type_bits(type) - SIGNIFICAND_BITS);
    IrInstr *dropped = ir_binary(builder, IR_SUB, spare, ir_unary(builder, IR_CLZ, magnitude));
    IrInstr *unit = ir_binary(builder, IR_SHL, ir_int(builder, type, 1), dropped);
    IrInstr *kept = ir_binary(builder, IR_LSHR, magnitude, dropped);
    IrInstr *rest = ir_binary(builder, IR_AND, magnitude, ir_binary_int(builder, IR_SUB, unit, 1));
    rest =
        ir_binary(builder, IR_ADD, rest, ir_binary_int(builder, IR_AND, kept, 1)); // ties to even
    IrInstr *goes_up = ir_binary(builder, IR_ULT, ir_binary_int(builder, IR_LSHR, unit, 1), rest);
    kept = ir_binary(builder, IR_ADD, kept, ir_resize(builder, type, goes_up, false));
    IrInstr *number = ir_convert(builder, IR_UINT_TO_FLOAT, IR_F32, kept);
    return ir_binary(builder, IR_FMUL, number, ir_convert(builder, IR_UINT_TO_FLOAT, IR_F32, unit));
}

static IrInstr *convert(IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *value = instr->operands[0];
    IrInstr *plain = ir_convert(builder, instr->op, IR_F32, value);
    IrInstr *is_negative = instr->op == IR_SINT_TO_FLOAT ? ir_binary_int(builder, IR_SLT, value, 0)
                                                         : ir_bool(builder, false);
    IrInstr *opposite = ir_binary(builder, IR_SUB, ir_int(builder, value->type, 0), value);
    IrInstr *magnitude = ir_ternary(builder, IR_SELECT, is_negative, opposite, value);
    IrInstr *number = convert_magnitude(builder, magnitude);
    number =
        ir_ternary(builder, IR_SELECT, is_negative, ir_unary(builder, IR_FNEG, number), number);
    IrInstr *is_exact = ir_binary_int(builder, IR_ULE, magnitude, LARGEST_EXACT_INTEGER);
    return ir_ternary(builder, IR_SELECT, is_exact, plain, number);
}

static bool may_round(RangeAnalysis *ranges, const IrInstr *conversion)
{
    const IrInstr *value = conversion->operands[0];
    Range range = range_of(ranges, value);
    int64_t least = conversion->op == IR_SINT_TO_FLOAT ? -LARGEST_EXACT_INTEGER : 0;
    return conversion->type == IR_F32 && ir_type_bits(value->type) > SIGNIFICAND_BITS &&
           (range.low < least || range.high > LARGEST_EXACT_INTEGER);
}

static IrInstr *emulate(IrBuilder *builder, IrInstr *instr, const void *context)
{
    RangeAnalysis *const *ranges = context;
    IrInstr *const *operands = instr->operands;
    switch (instr->op) {
    case IR_FADD:
        return is_rounding_constant(operands[1]) ? add_rounded(builder, operands[0], operands[1])
                                                 : NULL;
    case IR_RINT:
        return instr->type == IR_F32 ? round_to_even(builder, operands[0]) : NULL;
    case IR_FMA:
    case IR_FMAD:
        if (!is_rounding_constant(operands[2])) {
            return NULL;
        }
        return add_rounded(builder, ir_binary(builder, IR_FMUL, operands[0], operands[1]),
                           operands[2]);
    case IR_SINT_TO_FLOAT:
    case IR_UINT_TO_FLOAT:
        return may_round(*ranges, instr) ? convert(builder, instr) : NULL;
    default:
        return NULL;
    }
}

void pass_emulate_nearest(IrFunction *function, const LaunchFacts *launch)
{
    Arena *scratch = arena_create_scratch(function->arena);
    RangeAnalysis *ranges = range_analysis_create(scratch, launch->local_size);
    ir_rewrite(function, emulate, &ranges);
    arena_destroy(scratch);
}
