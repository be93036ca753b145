// Replaces each image op with the function of builtins/sampler.cl that does it in linear memory.
#include <string.h>

#include "compiler/front/routines.h"
#include "compiler/passes/passes.h"

enum {
    CHANNEL_SIZE = sizeof(uint32_t),
    COLOUR_SIZE = IR_CHANNEL_COUNT * CHANNEL_SIZE,
};

typedef struct ImageLowering {
    Routines *routines;
    // The last read, while nothing can have changed its pixel, and where its colour is. The reads
    // of a pixel's other channels follow it, and need no call of their own.
    const IrInstr *read;
    IrInstr *colour;
} ImageLowering;

// For example `__image_sample_float_2d_int`.
static const char *routine_name(Arena *arena, const IrInstr *instr)
{
    const char *coordinates = "";
    if (instr->op == IR_IMAGE_SAMPLE) {
        coordinates = instr->operands[IR_IMAGE_COORDINATES]->type == IR_F32 ? "_float" : "_int";
    }
    return text_format(arena, "__%s_%s_%s%s", ir_ops[instr->op].name,
                       ir_texel_names[instr->image.texel], ir_image_kind_names[instr->image.kind],
                       coordinates);
}

static bool reads_same_pixel(const IrInstr *a, const IrInstr *b)
{
    return a->op == b->op && a->image.kind == b->image.kind && a->image.texel == b->image.texel &&
           memcmp(a->operands, b->operands, a->operand_count * sizeof *a->operands) == 0;
}

static IrInstr *lower_read(ImageLowering *lowering, IrBuilder *builder, const IrInstr *read)
{
    if (!lowering->read || !reads_same_pixel(lowering->read, read)) {
        IrFunction *function = builder->function;
        lowering->read = read;
        lowering->colour = ir_address(
            builder, ir_variable_create(function, "", IR_PRIVATE, COLOUR_SIZE, COLOUR_SIZE));
        IrInstr *arguments[1 + IR_IMAGE_SAMPLER + 1] = {lowering->colour};
        memcpy(arguments + 1, read->operands, read->operand_count * sizeof *read->operands);
        call_routine(lowering->routines, builder, routine_name(function->arena, read), arguments);
    }
    IrInstr *channel = ir_offset_by(builder, lowering->colour, read->image.channel * CHANNEL_SIZE);
    return ir_load(builder, read->type, IR_PRIVATE, channel, CHANNEL_SIZE);
}

static IrInstr *lower_op(ImageLowering *lowering, IrBuilder *builder, const IrInstr *instr)
{
    switch (instr->op) {
    case IR_IMAGE_QUERY:
        return instr->operands[1];
    case IR_IMAGE_WRITE:
        return call_routine(lowering->routines, builder,
                            routine_name(builder->function->arena, instr), instr->operands);
    default:
        return lower_read(lowering, builder, instr);
    }
}

bool pass_lower_images(IrFunction *function, const Variant *variant)
{
    ImageLowering lowering = {.routines = routines_create(function->arena, function->pointer_int)};
    bool progress = false;
    const IrBlock *block = NULL;
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->parent != block || ir_has(instr, IR_WRITES)) {
            lowering.read = NULL;
        }
        block = instr->parent;
        if (ir_ops[instr->op].rule == IR_RULE_IMAGE) {
            IrBuilder builder = ir_builder_before(function, instr);
            ir_resolve_operands(instr);
            ir_replace(instr, lower_op(&lowering, &builder, instr));
            progress = true;
        }
    }
    if (progress) {
        ir_resolve_all(function);
        pass_inline(function, variant);
    }
    return progress;
}
