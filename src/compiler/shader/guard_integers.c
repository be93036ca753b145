// Gives integer ops the results of ops.def where shading languages leave them undefined.
#include "compiler/analysis/range.h"
#include "compiler/shader/finishing.h"

typedef struct Guards {
    RangeAnalysis *ranges;
    uint32_t driver_sub_group_size;
} Guards;

static IrInstr *negate(IrBuilder *builder, IrInstr *value)
{
    return ir_binary(builder, IR_SUB, ir_int(builder, value->type, 0), value);
}

// SwiftShader would fold a signed maximum of two constants as an unsigned one.
static IrInstr *magnitude(IrBuilder *builder, IrInstr *value)
{
    if (ir_is_constant(value)) {
        bool is_negative = ir_sign_extend(value->type, value->bits) < 0;
        uint64_t bits = is_negative ? 0 - value->bits : value->bits;
        return ir_constant(builder->function, value->type, bits & ir_type_mask(value->type));
    }
    return ir_binary(builder, IR_SMAX, value, negate(builder, value));
}

static IrInstr *negate_if_negative(IrBuilder *builder, IrInstr *value, IrInstr *sign)
{
    IrInstr *is_negative = ir_binary_int(builder, IR_SLT, sign, 0);
    return ir_ternary(builder, IR_SELECT, is_negative, negate(builder, value), value);
}

// Divides by 1 instead of 0, which already gives the right remainder.
static IrInstr *guard_division(IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *a = instr->operands[0];
    IrInstr *b = instr->operands[1];
    bool is_signed = instr->op == IR_SDIV || instr->op == IR_SREM;
    bool is_quotient = instr->op == IR_SDIV || instr->op == IR_UDIV;
    IrInstr *dividend = is_signed ? magnitude(builder, a) : a;
    IrInstr *divisor = ir_binary_int(builder, IR_UMAX, is_signed ? magnitude(builder, b) : b, 1);
    IrInstr *result = ir_binary(builder, is_quotient ? IR_UDIV : IR_UREM, dividend, divisor);
    if (is_signed) {
        IrInstr *sign = is_quotient ? ir_binary(builder, IR_XOR, a, b) : a;
        result = negate_if_negative(builder, result, sign);
    }
    if (!is_quotient) {
        return result;
    }
    IrInstr *is_by_zero = ir_binary_int(builder, IR_EQ, b, 0);
    return ir_ternary(builder, IR_SELECT, is_by_zero, ir_int(builder, b->type, 0), result);
}

// One of the driver's sub-groups may hold several of the kernel's, in the order of the local ids.
static IrInstr *first_driver_lane(IrBuilder *builder, const Guards *guards)
{
    IrInstr *id = ir_launch_value(builder, IR_LOCAL_ID, IR_I32, 0);
    return ir_binary_int(builder, IR_AND, id,
                         guards->driver_sub_group_size - builder->function->sub_group_size);
}

static IrInstr *driver_lane(IrBuilder *builder, const Guards *guards, IrInstr *lane)
{
    uint32_t size = builder->function->sub_group_size;
    IrInstr *within = ir_binary_int(builder, IR_AND, lane, size - 1);
    if (size == guards->driver_sub_group_size) {
        return within;
    }
    return ir_binary(builder, IR_OR, within, first_driver_lane(builder, guards));
}

// The kernel's sub-groups have at most 32 items, so their votes lie in one word of the driver's.
static IrInstr *own_votes(IrBuilder *builder, const Guards *guards, const IrInstr *ballot)
{
    uint32_t size = builder->function->sub_group_size;
    if (ballot->operands[1]->bits != 0) {
        return ir_int(builder, IR_I32, 0);
    }
    if (size == guards->driver_sub_group_size) {
        return NULL;
    }
    IrInstr *first = first_driver_lane(builder, guards);
    IrInstr *votes = ir_binary_int(builder, IR_BALLOT, ballot->operands[0], 0);
    for (uint32_t word = 1; word * 32 < guards->driver_sub_group_size; word++) {
        IrInstr *later = ir_binary_int(builder, IR_BALLOT, ballot->operands[0], word);
        IrInstr *is_earlier = ir_binary_int(builder, IR_ULT, first, word * 32);
        votes = ir_ternary(builder, IR_SELECT, is_earlier, votes, later);
    }
    votes = ir_binary(builder, IR_LSHR, votes, ir_binary_int(builder, IR_AND, first, 31));
    return ir_binary_int(builder, IR_AND, votes, UINT32_MAX >> (32 - size));
}

static IrInstr *guard(IrBuilder *builder, IrInstr *instr, const void *context)
{
    const Guards *guards = context;
    switch (instr->op) {
    case IR_SDIV:
    case IR_SREM:
        return guard_division(builder, instr);
    case IR_UDIV:
    case IR_UREM: {
        Range divisor = range_of(guards->ranges, instr->operands[1]);
        return divisor.low > 0 || divisor.high < 0 ? NULL : guard_division(builder, instr);
    }
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: {
        Range count = range_of(guards->ranges, instr->operands[1]);
        int64_t largest = ir_type_bits(instr->type) - 1;
        if (count.low < 0 || count.high > largest) {
            instr->operands[1] = ir_binary_int(builder, IR_AND, instr->operands[1], largest);
        }
        return NULL;
    }
    case IR_BALLOT:
        return own_votes(builder, guards, instr);
    case IR_SHUFFLE:
        instr->operands[1] = driver_lane(builder, guards, instr->operands[1]);
        return NULL;
    default:
        return NULL;
    }
}

void pass_guard_integers(IrFunction *function, const ShaderContext *context)
{
    Arena *scratch = arena_create_scratch(function->arena);
    Guards guards = {range_analysis_create(scratch, context->launch->local_size),
                     context->target->sub_group_size};
    ir_rewrite(function, guard, &guards);
    arena_destroy(scratch);
}
