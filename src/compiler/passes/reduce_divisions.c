// Division by a constant as a high product and shifts, after Granlund and Montgomery's "Division by
// invariant integers using multiplication". It runs late, because it hides the ranges of results.
#include "compiler/analysis/range.h"
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

// The low 64 bits of 2^power / divisor + 1, by long division. The divisor is below 2^63.
static int64_t multiplier(unsigned power, uint64_t divisor)
{
    uint64_t quotient = 0;
    uint64_t remainder = 1;
    for (unsigned i = 0; i < power; i++) {
        remainder *= 2;
        quotient = 2 * quotient + (remainder >= divisor);
        remainder -= remainder >= divisor ? divisor : 0;
    }
    return (int64_t)(quotient + 1);
}

static IrInstr *build_quotient(IrBuilder *builder, IrInstr *x, uint64_t divisor, bool is_signed,
                               bool is_natural)
{
    unsigned width = ir_type_bits(x->type);
    unsigned shift = floor_log2(divisor - 1);
    if (is_natural) {
        IrInstr *high = ir_binary_int(builder, IR_UMULHI, x, multiplier(width + shift, divisor));
        return ir_binary_int(builder, IR_LSHR, high, shift);
    }
    // These multipliers have one bit too many, which adding x makes up for.
    if (is_signed) {
        IrInstr *high = ir_binary_int(builder, IR_SMULHI, x, multiplier(width + shift, divisor));
        IrInstr *floor =
            ir_binary_int(builder, IR_ASHR, ir_binary(builder, IR_ADD, high, x), shift);
        return ir_binary(builder, IR_SUB, floor, ir_binary_int(builder, IR_ASHR, x, width - 1));
    }
    IrInstr *high = ir_binary_int(builder, IR_UMULHI, x, multiplier(width + shift + 1, divisor));
    IrInstr *half_gap = ir_binary_int(builder, IR_LSHR, ir_binary(builder, IR_SUB, x, high), 1);
    return ir_binary_int(builder, IR_LSHR, ir_binary(builder, IR_ADD, high, half_gap), shift);
}

static IrInstr *build_signed_quotient_by_power(IrBuilder *builder, IrInstr *x, uint64_t divisor)
{
    // For 2, the bias is the sign bit itself, and the mask folds away.
    IrInstr *sign =
        ir_binary_int(builder, divisor == 2 ? IR_LSHR : IR_ASHR, x, ir_type_bits(x->type) - 1);
    IrInstr *bias = ir_binary_int(builder, IR_AND, sign, (int64_t)divisor - 1);
    return ir_binary_int(builder, IR_ASHR, ir_binary(builder, IR_ADD, x, bias),
                         floor_log2(divisor));
}

static IrInstr *reduce(IrFunction *function, RangeAnalysis *ranges, IrInstr *instr)
{
    bool is_signed = instr->op == IR_SDIV || instr->op == IR_SREM;
    bool is_unsigned = instr->op == IR_UDIV || instr->op == IR_UREM;
    if ((!is_signed && !is_unsigned) || !ir_is_constant(instr->operands[1])) {
        return NULL;
    }
    IrInstr *x = instr->operands[0];
    uint64_t divisor = instr->operands[1]->bits;
    if (ir_sign_extend(instr->type, divisor) < 2) {
        return NULL;
    }
    IrBuilder builder = ir_builder_before(function, instr);
    IrInstr *quotient = NULL;
    if (!is_power_of_two(divisor)) {
        quotient = build_quotient(&builder, x, divisor, is_signed, range_of(ranges, x).low >= 0);
    } else if (is_signed) {
        quotient = build_signed_quotient_by_power(&builder, x, divisor);
    } else {
        quotient = ir_binary_int(&builder, IR_LSHR, x, floor_log2(divisor));
    }
    if (instr->op == IR_SDIV || instr->op == IR_UDIV) {
        return quotient;
    }
    return ir_binary(&builder, IR_SUB, x,
                     ir_binary(&builder, IR_MUL, quotient, instr->operands[1]));
}

bool pass_reduce_divisions(IrFunction *function, const LaunchFacts *launch)
{
    Arena *scratch = arena_create_scratch(function->arena);
    RangeAnalysis *ranges = range_analysis_create(scratch, launch->local_size);
    bool progress = false;
    IrInstr *next = NULL;
    for (IrInstr *instr = function->body.first; instr; instr = next) {
        next = ir_walk(instr);
        IrInstr *value = reduce(function, ranges, instr);
        if (value) {
            ir_replace(instr, value);
            progress = true;
        }
    }
    ir_resolve_all(function);
    arena_destroy(scratch);
    return progress;
}
