// Replaces questions about the target, the launch and the arguments with what the variant knows.
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

static bool has_trait(const Variant *variant, IrTrait trait)
{
    return (variant->traits >> trait) & 1;
}

static IrInstr *ask_launch(IrBuilder *builder, const Variant *variant, IrOp op, IrType type,
                           uint32_t dimension)
{
    IrInstr *value = ir_indexed(builder, op, variant->narrow_ids ? IR_I32 : type, dimension);
    return ir_resize(builder, type, value, false);
}

static IrInstr *specialize_launch_value(IrBuilder *builder, const Variant *variant, IrInstr *instr)
{
    IrOp op = instr->op;
    IrType type = instr->type;
    if (op == IR_DIMENSIONS) {
        return variant->dimensions ? ir_int(builder, type, variant->dimensions) : NULL;
    }
    uint32_t dimension = instr->index;
    uint32_t local_size = variant->local_size[dimension];
    if (variant->dimensions && dimension >= variant->dimensions) {
        return ir_int(builder, type,
                      op == IR_GLOBAL_SIZE || op == IR_LOCAL_SIZE || op == IR_GROUP_COUNT);
    }
    if (op == IR_LOCAL_SIZE && local_size) {
        return ir_int(builder, type, local_size);
    }
    if ((op == IR_LOCAL_ID && local_size == 1) ||
        (op == IR_GLOBAL_OFFSET && variant->zero_offset)) {
        return ir_int(builder, type, 0);
    }
    if (variant->narrow_ids && type != IR_I32) {
        return ask_launch(builder, variant, op, type, dimension);
    }
    return NULL;
}

static IrInstr *specialize_range_rest(IrBuilder *builder, const Variant *variant, IrInstr *instr)
{
    if (variant->whole_range) {
        return ir_int(builder, instr->type, 0);
    }
    if (variant->narrow_ids && instr->type != IR_I32) {
        return ask_launch(builder, variant, IR_RANGE_REST, instr->type, instr->index);
    }
    return NULL;
}

static IrInstr *specialize_argument(IrBuilder *builder, const Variant *variant, IrInstr *instr)
{
    if (instr->type != IR_I32 && instr->type != IR_F32) {
        return NULL;
    }
    for (unsigned i = 0; i < variant->known_word_count; i++) {
        const KnownWord *word = &variant->known_words[i];
        if (word->offset == instr->index) {
            IrInstr *value = ir_indexed(builder, IR_ARGUMENT, IR_I32, word->offset);
            value = ir_binary_int(builder, IR_AND, value, ~word->mask);
            value = ir_binary_int(builder, IR_OR, value, word->bits);
            return ir_reinterpret(builder, instr->type, value);
        }
    }
    return NULL;
}

static IrInstr *specialize_fmad(IrBuilder *builder, const Variant *variant, IrInstr *instr)
{
    IrInstr **operands = instr->operands;
    if (has_trait(variant, IR_TRAIT_GPU_MATH)) {
        return NULL;
    }
    if (has_trait(variant, IR_TRAIT_FMA)) {
        return ir_build(builder, IR_FMA, instr->type, 3, operands);
    }
    IrInstr *product = ir_binary(builder, IR_FMUL, operands[0], operands[1]);
    return ir_binary(builder, IR_FADD, product, operands[2]);
}

static IrInstr *specialize(IrBuilder *builder, const Variant *variant, IrInstr *instr)
{
    switch (instr->op) {
    case IR_TRAIT:
        return ir_bool(builder, has_trait(variant, (IrTrait)instr->index));
    case IR_ARGUMENT:
        return specialize_argument(builder, variant, instr);
    case IR_RANGE_REST:
        return specialize_range_rest(builder, variant, instr);
    case IR_FMAD:
        return specialize_fmad(builder, variant, instr);
    default:
        return ir_is_launch_value(instr) ? specialize_launch_value(builder, variant, instr) : NULL;
    }
}

bool pass_specialize(IrFunction *function, const Variant *variant)
{
    bool progress = false;
    IrInstr *next = NULL;
    for (IrInstr *instr = function->body.first; instr; instr = next) {
        next = ir_walk(instr);
        IrBuilder builder = ir_builder_before(function, instr);
        IrInstr *value = specialize(&builder, variant, instr);
        if (value) {
            ir_replace(instr, value);
            progress = true;
        }
    }
    ir_resolve_all(function);
    return progress;
}
