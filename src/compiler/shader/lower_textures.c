// Replaces the ops on images that are in textures, and later makes one op of a texel's channels.
#include "compiler/passes/lower_images.h"
#include "compiler/shader/finishing.h"
#include "compiler/shader/image_uses.h"

enum {
    ACCESS_SHIFT = 8, // see builtins/texture.cl
    TYPE_OPERAND = IR_IMAGE_HEADER + offsetof(IrImageHeader, channel_type) / sizeof(uint32_t),
};

typedef struct Placing {
    const IrKernel *kernel;
    const ArgumentPlace *places;
} Placing;

static const char *find_texture(IrBuilder *builder, const IrInstr *op, IrInstr **operands,
                                const void *context)
{
    static const ChannelFormat wide_types[IR_TEXEL_COUNT] = {[IR_TEXEL_FLOAT] = CHANNEL_FLOAT,
                                                             [IR_TEXEL_SINT] = CHANNEL_SINT32,
                                                             [IR_TEXEL_UINT] = CHANNEL_UINT32};
    const Placing *placing = context;
    size_t image = image_of_op(placing->kernel, op);
    if (image == SIZE_MAX || placing->places[image].texture.kind == NO_TEXTURE) {
        return NULL;
    }
    TexturePlace place = placing->places[image].texture;
    ChannelFormat type =
        is_store_access(place.access) ? place.format.type : wide_types[op->image.texel];
    operands[IR_IMAGE_PIXELS] = ir_int(builder, IR_I32, place.access << ACCESS_SHIFT | place.unit);
    operands[TYPE_OPERAND] = ir_int(builder, IR_I32, channel_infos[type].name);
    return "texture";
}

void pass_lower_textures(IrFunction *function, const IrKernel *kernel, const ArgumentPlace *places,
                         const Variant *variant)
{
    // No option may keep a routine from being inlined, since its texture must become a constant.
    const Variant plain = {.target = variant->target};
    replace_image_ops(function, &plain, find_texture, &(Placing){kernel, places});
}

typedef struct TexelKey {
    const IrBlock *block;
    const IrInstr *coordinates[3];
    uint32_t op;
    uint32_t unit;
} TexelKey;

void pass_gather_texels(IrFunction *function)
{
    Map texels = {0};
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        next = ir_walk(instr);
        if (instr->op != IR_TEXTURE_FETCH && instr->op != IR_TEXTURE_SAMPLE) {
            continue;
        }
        IrBuilder builder = ir_builder_before(function, instr);
        IrInstr **operands = instr->operands;
        uint32_t channel = (uint32_t)operands[0]->bits;
        TexelKey key = {instr->parent,
                        {operands[1], operands[2], operands[3]},
                        instr->op,
                        channel / IR_CHANNEL_COUNT};
        IrInstr *texel = map_get(&texels, &key, sizeof key);
        if (!texel) {
            IrOp op = instr->op == IR_TEXTURE_FETCH ? IR_FETCH_TEXEL : IR_SAMPLE_TEXEL;
            texel = ir_build(&builder, op, IR_I32, instr->operand_count, operands);
            texel->operands[0] = ir_int(&builder, IR_I32, key.unit);
            map_put(function->arena, &texels, &key, sizeof key, texel);
        }
        ir_replace(instr, ir_binary_int(&builder, IR_COMPONENT, texel, channel % IR_CHANNEL_COUNT));
    }
    ir_resolve_all(function);
}
