#include "compiler/passes/lower_images.h"

#include <string.h>

#include "compiler/front/routines.h"
#include "compiler/passes/passes.h"

enum {
    CHANNEL_SIZE = sizeof(uint32_t),
    COLOUR_SIZE = IR_CHANNEL_COUNT * CHANNEL_SIZE,
    MOST_OPERANDS = IR_IMAGE_COLOUR + IR_CHANNEL_COUNT,
};

typedef struct ImageLowering {
    Routines *routines;
    ImageFinder *find;
    const void *context;
    // The last read, while nothing can have changed its pixel, and where its colour is. The reads
    // of a pixel's other channels follow it, and need no call of their own.
    const IrInstr *read;
    IrInstr *colour;
} ImageLowering;

// For example `__image_sample_float_2d_int_in_memory`.
static const char *routine_name(Arena *arena, const IrInstr *instr, const char *home)
{
    const char *coordinates = "";
    if (instr->op == IR_IMAGE_SAMPLE) {
        coordinates = instr->operands[IR_IMAGE_COORDINATES]->type == IR_F32 ? "_float" : "_int";
    }
    return text_format(arena, "__%s_%s_%s%s_in_%s", ir_ops[instr->op].name,
                       ir_texel_names[instr->image.texel], ir_image_kind_names[instr->image.kind],
                       coordinates, home);
}

bool reads_same_pixel(const IrInstr *a, const IrInstr *b)
{
    return a->op == b->op && a->image.kind == b->image.kind && a->image.texel == b->image.texel &&
           memcmp(a->operands, b->operands, a->operand_count * sizeof *a->operands) == 0;
}

// `arguments` are the routine's, with room for the colour before them.
static IrInstr *lower_read(ImageLowering *lowering, IrBuilder *builder, const IrInstr *read,
                           const char *home, IrInstr **arguments)
{
    if (!lowering->read || !reads_same_pixel(lowering->read, read)) {
        IrFunction *function = builder->function;
        lowering->read = read;
        lowering->colour = arguments[0] = ir_address(
            builder, ir_variable_create(function, "", IR_PRIVATE, COLOUR_SIZE, COLOUR_SIZE));
        call_routine(lowering->routines, builder, routine_name(function->arena, read, home),
                     arguments);
    }
    IrInstr *channel = ir_offset_by(builder, lowering->colour, read->image.channel * CHANNEL_SIZE);
    return ir_load(builder, read->type, IR_PRIVATE, channel, CHANNEL_SIZE);
}

// NULL keeps the op.
static IrInstr *lower_op(ImageLowering *lowering, IrBuilder *builder, const IrInstr *instr)
{
    if (instr->op == IR_IMAGE_QUERY) {
        return instr->operands[1];
    }
    IrInstr *arguments[1 + MOST_OPERANDS] = {0};
    IrInstr **operands = arguments + 1;
    memcpy(operands, instr->operands, instr->operand_count * sizeof *operands);
    const char *home = lowering->find(builder, instr, operands, lowering->context);
    if (!home) {
        return NULL;
    }
    if (instr->op != IR_IMAGE_WRITE) {
        return lower_read(lowering, builder, instr, home, arguments);
    }
    return call_routine(lowering->routines, builder,
                        routine_name(builder->function->arena, instr, home), operands);
}

bool replace_image_ops(IrFunction *function, const Variant *variant, ImageFinder *find,
                       const void *context)
{
    ImageLowering lowering = {.routines = routines_create(function->arena, function->pointer_int),
                              .find = find,
                              .context = context};
    bool progress = false;
    const IrBlock *block = NULL;
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->parent != block || ir_has(instr, IR_WRITES)) {
            lowering.read = NULL;
        }
        block = instr->parent;
        if (ir_ops[instr->op].rule != IR_RULE_IMAGE) {
            continue;
        }
        IrBuilder builder = ir_builder_before(function, instr);
        ir_resolve_operands(instr);
        IrInstr *value = lower_op(&lowering, &builder, instr);
        if (value) {
            ir_replace(instr, value);
            progress = true;
        }
    }
    if (progress) {
        ir_resolve_all(function);
        pass_inline(function, variant);
    }
    return progress;
}

static const char *find_in_memory(IrBuilder *builder, const IrInstr *op, IrInstr **operands,
                                  const void *context)
{
    (void)builder;
    (void)op;
    (void)operands;
    (void)context;
    return "memory";
}

bool pass_lower_images(IrFunction *function, const Variant *variant)
{
    return replace_image_ops(function, variant, find_in_memory, NULL);
}
