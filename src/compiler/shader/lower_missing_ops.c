// A GPU that has a type does not have every op on it, or not with the precision that ops.def asks
// for. A function of the built-in library then does the op.
#include "compiler/front/routines.h"
#include "compiler/ir/evaluate.h"
#include "compiler/passes/passes.h"
#include "compiler/shader/lowering.h"

typedef struct Lowering {
    Routines *routines;
    uint32_t guarantees;
} Lowering;

static IrInstr *call_own_libm(IrBuilder *builder, IrInstr *instr, const void *context)
{
    const Lowering *lowering = context;
    if (instr->op != IR_LIBM) {
        return NULL;
    }
    const char *name =
        text_format(builder->function->arena, "__own_%s", ir_libm_functions[instr->libm].name);
    return call_routine(lowering->routines, builder, name, instr->operands);
}

// The routines take and give a half as its bits.
static IrInstr *call_for(const Lowering *lowering, IrBuilder *builder, const IrInstr *instr,
                         const char *name)
{
    IrInstr *operands[3] = {0};
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        IrInstr *operand = instr->operands[i];
        operands[i] = operand->type == IR_F16 ? ir_reinterpret(builder, IR_I16, operand) : operand;
    }
    return ir_reinterpret(builder, instr->type,
                          call_routine(lowering->routines, builder, name, operands));
}

static const char *const double_routines[IR_OP_COUNT] = {
    [IR_FDIV] = "__exact_divide", [IR_FSQRT] = "__exact_sqrt", [IR_FTRUNC] = "__exact_trunc",
    [IR_FLOOR] = "__exact_floor", [IR_CEIL] = "__exact_ceil",  [IR_RINT] = "__exact_rint",
};

static const char *exact_routine(const IrInstr *instr, uint32_t guarantees)
{
    bool is_loose = instr->type == IR_F64 && !(guarantees & SHADER_EXACT_DOUBLES);
    switch (instr->op) {
    case IR_FMA:
        if (instr->type == IR_F64) {
            return guarantees & SHADER_FUSED_DOUBLE_FMA ? NULL : "__exact_fma";
        }
        return instr->type == IR_F32 || guarantees & SHADER_FUSED_HALF_FMA ? NULL : "__half_fma";
    case IR_FLOAT_RESIZE: // drivers round to a float first
        return instr->type == IR_F16 && ir_uses_type(instr, IR_F64) ? "__half_from_double" : NULL;
    default:
        return is_loose ? double_routines[instr->op] : NULL;
    }
}

static IrInstr *call_exact_routine(IrBuilder *builder, IrInstr *instr, const void *context)
{
    const Lowering *lowering = context;
    const char *name = exact_routine(instr, lowering->guarantees);
    return name ? call_for(lowering, builder, instr, name) : NULL;
}

static IrInstr *call_high_product(IrBuilder *builder, IrInstr *instr, const void *lowering)
{
    if ((instr->op != IR_SMULHI && instr->op != IR_UMULHI) || instr->type != IR_I64) {
        return NULL;
    }
    return call_for(lowering, builder, instr,
                    instr->op == IR_SMULHI ? "__long_mul_hi" : "__ulong_mul_hi");
}

static void call_routines(IrFunction *function, const Variant *variant, const Lowering *lowering,
                          IrRewrite *call)
{
    if (ir_rewrite(function, call, lowering)) {
        pass_inline(function, variant);
        pass_specialize_target(function, &variant->target);
        optimize_function(function, variant);
    }
}

// Each step's routines use only the ops of later steps.
void pass_lower_missing_ops(IrFunction *function, const Variant *variant,
                            const ShaderTarget *target)
{
    Lowering lowering = {routines_create(function->arena, function->pointer_int),
                         target->guarantees};
    call_routines(function, variant, &lowering, call_own_libm);
    call_routines(function, variant, &lowering, call_exact_routine);
    if (shader_has_type(target, IR_I64)) {
        call_routines(function, variant, &lowering, call_high_product);
    }
}
