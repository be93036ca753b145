// A driver's optimiser applies rules that are wrong for some values. To hide a value is to combine
// its bits with a uniform that holds 0. The value stays the same, but the driver can no longer
// match a pattern across it.
#include "compiler/shader/finishing.h"

typedef struct Hider {
    const ShaderContext *context;
    IrInstr *zero;
    IrInstr *never;   // a bool that is false
    bool *is_negated; // by id: some user may take the opposite of this bool
    bool *is_exposed; // by id: a driver could rearrange this float with its users
} Hider;

static Hider create_hider(IrFunction *function, const ShaderContext *context)
{
    IrBuilder builder = {function, &function->body, function->body.first, {0}};
    IrInstr *zero = ir_argument(&builder, IR_I32, context->zero_offset);
    return (Hider){context, zero, ir_binary_int(&builder, IR_NE, zero, 0), NULL, NULL};
}

static IrInstr *combine_with_zero(const Hider *hider, IrBuilder *builder, IrOp op, IrInstr *value)
{
    IrType type = ir_integer_type(ir_type_bits(value->type));
    IrInstr *bits = ir_is_constant(value) ? ir_constant(builder->function, type, value->bits)
                                          : ir_reinterpret(builder, type, value);
    bits = ir_binary(builder, op, bits, ir_resize(builder, type, hider->zero, false));
    return ir_reinterpret(builder, value->type, bits);
}

static IrInstr *hide(const Hider *hider, IrBuilder *builder, IrInstr *value)
{
    return value->type == IR_BOOL ? ir_binary(builder, IR_XOR, value, hider->never)
                                  : combine_with_zero(hider, builder, IR_XOR, value);
}

// For an operand that may also be hidden as a result, where two `xor`s would cancel.
static IrInstr *hide_again(const Hider *hider, IrBuilder *builder, IrInstr *value)
{
    return combine_with_zero(hider, builder, IR_OR, value);
}

static IrInstr *hide_copy(const Hider *hider, IrBuilder *builder, const IrInstr *instr)
{
    return hide(hider, builder,
                ir_build(builder, instr->op, instr->type, instr->operand_count, instr->operands));
}

// x - x, x / x and x == x are not what an optimiser takes them for.
static bool repeats_float(const IrInstr *instr)
{
    IrRule rule = ir_ops[instr->op].rule;
    return (rule == IR_RULE_FLOAT || rule == IR_RULE_FLOAT_TEST) && instr->operand_count == 2 &&
           instr->operands[0] == instr->operands[1] && instr->op != IR_FMUL;
}

// Drivers drop a conversion to a smaller float and back, although it rounds.
static bool undoes_rounding(const IrInstr *instr)
{
    const IrInstr *small = instr->op == IR_FLOAT_RESIZE ? instr->operands[0] : instr;
    return small->op == IR_FLOAT_RESIZE && small->type < instr->type &&
           small->type < small->operands[0]->type;
}

static IrInstr *hide_operands(IrBuilder *builder, IrInstr *instr, const void *opaque)
{
    const Hider *hider = opaque;
    const ShaderContext *context = hider->context;
    IrInstr **operands = instr->operands;
    if (instr->op == IR_SUB && needs_workaround(context, SHADER_HIDE_NEGATIONS)) {
        if (ir_is_constant(operands[0]) && operands[0]->bits == 0) {
            operands[0] = ir_resize(builder, instr->type, hider->zero, false);
        }
    } else if (undoes_rounding(instr)) {
        operands[0] = hide_again(hider, builder, operands[0]);
    } else if (instr->op == IR_UINT_TO_FLOAT &&
               needs_workaround(context, SHADER_HIDE_UNSIGNED_CONVERSIONS)) {
        operands[0] = hide(hider, builder, operands[0]);
    } else if ((instr->op == IR_SMULHI || instr->op == IR_UMULHI) &&
               needs_workaround(context, SHADER_HIDE_FACTORS)) {
        operands[0] = hide(hider, builder, operands[0]);
        operands[1] = hide(hider, builder, operands[1]);
    } else if (instr->op == IR_ATOMIC && !ir_is_constant(operands[1]) &&
               needs_workaround(context, SHADER_HIDE_ATOMIC_OPERANDS)) {
        operands[1] = hide_again(hider, builder, operands[1]);
    } else if (repeats_float(instr) && !is_guaranteed(context, SHADER_PRECISE)) {
        operands[1] = hide(hider, builder, operands[1]);
    }
    return NULL;
}

void pass_hide_operands(IrFunction *function, const ShaderContext *context)
{
    Hider hider = create_hider(function, context);
    ir_rewrite(function, hide_operands, &hider);
}

static bool *find_negated(const IrFunction *function)
{
    bool *is_negated = ARENA_ARRAY(function->arena, bool, function->id_count);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        bool is_positive = instr->op == IR_AND || instr->op == IR_OR || instr->op == IR_EXIT ||
                           (instr->op == IR_IF && instr->blocks[IR_THEN].first) ||
                           (instr->op == IR_SELECT && ir_type_is_float(instr->type));
        for (uint32_t i = 0; i < instr->operand_count && !is_positive; i++) {
            is_negated[instr->operands[i]->id] = true;
        }
    }
    return is_negated;
}

// Even in precise arithmetic, drivers turn !(a < b) into a >= b.
static IrInstr *hide_test(IrBuilder *builder, IrInstr *instr, const void *opaque)
{
    const Hider *hider = opaque;
    if (ir_ops[instr->op].rule != IR_RULE_FLOAT_TEST ||
        keeps_specials(hider->context, instr->operands[0]->type) ||
        (is_guaranteed(hider->context, SHADER_PLAIN_TESTS) && !hider->is_negated[instr->id])) {
        return NULL;
    }
    return hide_copy(hider, builder, instr);
}

void pass_hide_tests(IrFunction *function, const ShaderContext *context)
{
    if (!context->relaxed_math) {
        Hider hider = create_hider(function, context);
        hider.is_negated = find_negated(function);
        ir_rewrite(function, hide_test, &hider);
    }
}

// Vulkan's float controls do not bind the extended instructions to keep special values.
static bool sees_specials(const ShaderContext *context, const IrInstr *instr, IrType type)
{
    bool may_be_fused = instr->op == IR_FMA || instr->op == IR_FMAD || instr->op == IR_PAIR;
    return keeps_specials(context, type) && !may_be_fused;
}

// Even in precise arithmetic, drivers drop sums and products with 0, and mistreat NaN constants.
static IrInstr *hide_constants(IrBuilder *builder, IrInstr *instr, const void *opaque)
{
    const Hider *hider = opaque;
    if (ir_ops[instr->op].rule == IR_RULE_PHI) {
        *builder = ir_builder_before(builder->function, instr->parent->owner);
    }
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        IrInstr *operand = instr->operands[i];
        if (ir_is_constant(operand) && ir_type_is_float(operand->type) &&
            !sees_specials(hider->context, instr, operand->type) && !is_ordinary_float(operand) &&
            !(operand->bits == 0 && hider->context->relaxed_math)) {
            instr->operands[i] = hide(hider, builder, operand);
        }
    }
    return NULL;
}

static bool is_sum(const IrInstr *instr)
{
    return instr->op == IR_FADD || instr->op == IR_FSUB || instr->op == IR_FMAD ||
           instr->op == IR_FMA;
}

// Even under relaxed maths, the built-in functions round by adding a constant and subtracting it
// again, and take the error of a rounded product. Both need a term of a sum to stay as it is.
static bool *find_cancelling(const IrFunction *function)
{
    const uint32_t *uses = ir_count_uses(function->arena, function);
    bool *may_cancel = ARENA_ARRAY(function->arena, bool, function->id_count);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        for (uint32_t i = 0; is_sum(instr) && i < instr->operand_count; i++) {
            const IrInstr *term = instr->operands[i];
            while (term->op == IR_FNEG) {
                term = term->operands[0];
            }
            bool is_shared_product =
                term->op == IR_FMUL && (uses[term->id] > 1 || term != instr->operands[i]);
            may_cancel[term->id] |= is_sum(term) || is_shared_product;
        }
    }
    return may_cancel;
}

// All but the values whose bits are only stored, to a binding from which nothing brings them back.
static bool *find_used(const IrFunction *function)
{
    uint32_t loaded = find_loaded_bindings(function);
    bool *is_used = ARENA_ARRAY(function->arena, bool, function->id_count);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        bool is_last_use = instr->op == IR_BITCAST || is_final_store(instr, loaded);
        for (uint32_t i = 0; i < instr->operand_count && !is_last_use; i++) {
            const IrInstr *operand = instr->operands[i];
            is_used[operand->id] = true;
            while (operand->op == IR_BITCAST) {
                operand = operand->operands[0];
                is_used[operand->id] = true;
            }
        }
    }
    return is_used;
}

static IrInstr *split_fmad(IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *product = ir_binary(builder, IR_FMUL, instr->operands[0], instr->operands[1]);
    return ir_binary(builder, IR_FADD, product, instr->operands[2]);
}

static IrInstr *hide_result(IrBuilder *builder, IrInstr *instr, const void *opaque)
{
    const Hider *hider = opaque;
    if (!hider->is_exposed[instr->id]) {
        return instr->op == IR_FMAD ? split_fmad(builder, instr) : NULL;
    }
    switch (instr->op) {
    case IR_FMAD:
        return hide(hider, builder, split_fmad(builder, instr));
    case IR_FMA:
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV:
    case IR_FSQRT:
    case IR_FMIN:
    case IR_FMAX:
    case IR_GPU_RSQRT:
    case IR_GPU_EXP2:
    case IR_GPU_LOG2:
    case IR_SINT_TO_FLOAT:
    case IR_UINT_TO_FLOAT:
    case IR_FLOAT_RESIZE:
        return hide_copy(hider, builder, instr);
    default:
        return NULL;
    }
}

void pass_hide_floats(IrFunction *function, const ShaderContext *context)
{
    Hider hider = create_hider(function, context);
    ir_rewrite(function, hide_constants, &hider);
    if (!is_guaranteed(context, SHADER_PRECISE)) {
        hider.is_exposed = context->relaxed_math ? find_cancelling(function) : find_used(function);
        ir_rewrite(function, hide_result, &hider);
    }
}
