// Replaces questions about the target, the launch and the arguments with what is known.
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

static IrInstr *narrow(IrBuilder *builder, const IrInstr *instr)
{
    IrInstr *value = ir_leaf(builder, instr->op, IR_I32);
    value->fields = instr->fields;
    return ir_resize(builder, instr->type, value, false);
}

static IrInstr *specialize_launch_value(IrBuilder *builder, const LaunchFacts *launch,
                                        IrInstr *instr)
{
    IrOp op = instr->op;
    IrType type = instr->type;
    if (op == IR_DIMENSIONS) {
        return launch->dimensions ? ir_int(builder, type, launch->dimensions) : NULL;
    }
    uint32_t dimension = instr->dimension;
    uint32_t local_size = launch->local_size[dimension];
    if (launch->dimensions && dimension >= launch->dimensions) {
        return ir_int(builder, type,
                      op == IR_GLOBAL_SIZE || op == IR_LOCAL_SIZE || op == IR_GROUP_COUNT);
    }
    if (op == IR_LOCAL_SIZE && local_size) {
        return ir_int(builder, type, local_size);
    }
    if ((op == IR_LOCAL_ID && local_size == 1) || (op == IR_GLOBAL_OFFSET && launch->zero_offset)) {
        return ir_int(builder, type, 0);
    }
    if (launch->narrow_ids && type != IR_I32) {
        return narrow(builder, instr);
    }
    return NULL;
}

static IrInstr *specialize_range_rest(IrBuilder *builder, const LaunchFacts *launch, IrInstr *instr)
{
    if (launch->whole_range) {
        return ir_int(builder, instr->type, 0);
    }
    if (launch->narrow_ids && instr->type != IR_I32) {
        return narrow(builder, instr);
    }
    return NULL;
}

static IrInstr *specialize_argument(IrBuilder *builder, const LaunchFacts *launch, IrInstr *instr)
{
    if (instr->type != IR_I32 && instr->type != IR_F32) {
        return NULL;
    }
    for (unsigned i = 0; i < launch->known_word_count; i++) {
        const KnownWord *word = &launch->known_words[i];
        if (word->offset == instr->argument_offset) {
            IrInstr *value = ir_argument(builder, IR_I32, word->offset);
            value = ir_binary_int(builder, IR_AND, value, ~word->mask);
            value = ir_binary_int(builder, IR_OR, value, word->bits);
            return ir_reinterpret(builder, instr->type, value);
        }
    }
    return NULL;
}

static IrInstr *specialize_fmad(IrBuilder *builder, const TargetTraits *target, IrInstr *instr)
{
    IrInstr **operands = instr->operands;
    if (target_has(target, IR_TRAIT_GPU_MATH)) {
        return NULL;
    }
    if (target_has(target, IR_TRAIT_FMA)) {
        return ir_build(builder, IR_FMA, instr->type, 3, operands);
    }
    IrInstr *product = ir_binary(builder, IR_FMUL, operands[0], operands[1]);
    return ir_binary(builder, IR_FADD, product, operands[2]);
}

static IrInstr *specialize_for_target(IrBuilder *builder, IrInstr *instr, const void *target)
{
    switch (instr->op) {
    case IR_TRAIT:
        return ir_bool(builder, target_has(target, instr->trait));
    case IR_FMAD:
        return specialize_fmad(builder, target, instr);
    case IR_CHECK:
        return target_has(target, IR_TRAIT_CHECKED) ? NULL : instr->operands[1];
    default:
        return NULL;
    }
}

static IrInstr *specialize_for_launch(IrBuilder *builder, IrInstr *instr, const void *launch)
{
    switch (instr->op) {
    case IR_ARGUMENT:
        return specialize_argument(builder, launch, instr);
    case IR_RANGE_REST:
        return specialize_range_rest(builder, launch, instr);
    default:
        return ir_is_launch_value(instr) ? specialize_launch_value(builder, launch, instr) : NULL;
    }
}

bool pass_specialize_target(IrFunction *function, const TargetTraits *target)
{
    return ir_rewrite(function, specialize_for_target, target);
}

bool pass_specialize_launch(IrFunction *function, const LaunchFacts *launch)
{
    return ir_rewrite(function, specialize_for_launch, launch);
}
