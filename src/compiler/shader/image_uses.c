#include "compiler/shader/image_uses.h"

#include <string.h>

#include "compiler/analysis/loops.h"
#include "compiler/ir/clone.h"
#include "compiler/passes/lower_images.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/pipeline.h"

typedef struct Tally {
    unsigned texels; // a mask of IrTexel
    bool is_read;
    bool is_written;
    bool is_hidden; // the kernel takes its bytes, or chooses between it and another
    unsigned sampler_depth;
    const IrInstr *sampler;
} Tally;

static IrInstr *answer_query(IrBuilder *builder, IrInstr *instr, const void *context)
{
    (void)builder;
    (void)context;
    return instr->op == IR_IMAGE_QUERY ? instr->operands[1] : NULL;
}

IrFunction *expose_images(Arena *arena, const IrKernel *kernel, const ShaderTarget *target)
{
    const Variant variant = {.target.traits = shader_traits(target)};
    IrFunction *function = ir_clone_function(arena, kernel->entry);
    pass_inline(function, &variant);
    ir_rewrite(function, answer_query, NULL);
    optimize_callee(function, &variant);
    return function;
}

static size_t image_of_value(const IrKernel *kernel, const IrInstr *value)
{
    const IrArgument *argument = value->op == IR_ARGUMENT && value->type == IR_POINTER
                                     ? ir_argument_at(kernel, value->argument_offset)
                                     : NULL;
    return argument && argument->kind == IR_ARGUMENT_IMAGE
               ? (size_t)(argument - kernel->arguments.items)
               : SIZE_MAX;
}

size_t image_of_op(const IrKernel *kernel, const IrInstr *op)
{
    return ir_ops[op->op].rule == IR_RULE_IMAGE
               ? image_of_value(kernel, op->operands[IR_IMAGE_PIXELS])
               : SIZE_MAX;
}

static void note_op(IrFunction *function, Tally *tally, const IrInstr *op)
{
    tally->texels |= 1U << op->image.texel;
    if (op->op == IR_IMAGE_WRITE) {
        tally->is_written = true;
        return;
    }
    unsigned depth = count_loops_around(op);
    if (!tally->is_read || depth > tally->sampler_depth) {
        tally->sampler_depth = depth;
        tally->sampler = op->op == IR_IMAGE_SAMPLE
                             ? op->operands[IR_IMAGE_SAMPLER]
                             : ir_constant(function, IR_I32, IR_SAMPLER_CLAMP);
    }
    tally->is_read = true;
}

static Tally *tally_uses(Arena *arena, IrFunction *function, const IrKernel *kernel)
{
    Tally *tallies = ARENA_ARRAY(arena, Tally, kernel->arguments.count);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            size_t image = image_of_value(kernel, instr->operands[i]);
            if (image == SIZE_MAX) {
                continue;
            }
            if (image == image_of_op(kernel, instr)) {
                note_op(function, &tallies[image], instr);
            } else {
                tallies[image].is_hidden = true;
            }
        }
    }
    return tallies;
}

typedef struct AccessCounter {
    const IrKernel *kernel;
    size_t image;
} AccessCounter;

static double count_access(const IrInstr *instr, const void *context)
{
    const AccessCounter *counter = context;
    return image_of_op(counter->kernel, instr) == counter->image &&
           !(instr->previous && reads_same_pixel(instr->previous, instr));
}

// A shader's fences order its accesses to buffers, but not its stores to textures.
static bool has_global_fence(const IrFunction *function)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_ops[instr->op].field == IR_FIELD_FENCES && instr->fences & IR_FENCE_GLOBAL) {
            return true;
        }
    }
    return false;
}

static bool has_images(const IrKernel *kernel)
{
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        if (kernel->arguments.items[i].kind == IR_ARGUMENT_IMAGE) {
            return true;
        }
    }
    return false;
}

ImageUse *find_image_uses(Arena *arena, const IrKernel *kernel, const ShaderTarget *target)
{
    if (!has_images(kernel)) {
        return NULL;
    }
    IrFunction *function = expose_images(arena, kernel, target);
    const Tally *tallies = tally_uses(arena, function, kernel);
    bool orders_writes = has_global_fence(function);

    // Loops that run to a size of the launch are then seen to.
    const Variant plain = {.launch.whole_range = true};
    pass_specialize_launch(function, &plain.launch);
    optimize_callee(function, &plain);
    ir_renumber(function);

    ImageUse *uses = ARENA_ARRAY(arena, ImageUse, kernel->arguments.count);
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const Tally *tally = &tallies[i];
        if (tally->is_hidden || tally->is_read == tally->is_written ||
            !is_power_of_two(tally->texels) || (tally->is_written && orders_writes)) {
            continue;
        }
        const IrInstr *sampler = tally->sampler;
        bool is_known = sampler && (ir_is_constant(sampler) || sampler->op == IR_ARGUMENT);
        uses[i] = (ImageUse){.suits_texture = true,
                             .is_written = tally->is_written,
                             .texel = (IrTexel)floor_log2(tally->texels),
                             .sampler = is_known ? sampler : NULL};
        uses[i].accesses = model_steps(arena, function, count_access, &(AccessCounter){kernel, i});
    }
    return uses;
}

uint32_t sampler_of_use(const ImageUse *use, const uint8_t *arguments)
{
    uint32_t bits = 0;
    if (use->sampler && ir_is_constant(use->sampler)) {
        bits = (uint32_t)use->sampler->bits;
    } else if (use->sampler) {
        memcpy(&bits, arguments + use->sampler->argument_offset, sizeof bits);
    }
    return bits;
}
