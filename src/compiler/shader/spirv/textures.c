// A texture is a combined image and sampler if it is read, and a storage image if it is written.
#include "compiler/shader/spirv/printer.h"

enum {
    IS_SAMPLED = 1,
    IS_STORAGE = 2,
};

static const SpvImageFormat formats[CHANNEL_FORMAT_COUNT][CHANNEL_SET_COUNT] = {
    [CHANNEL_UNORM8] = {SpvImageFormatR8, SpvImageFormatRg8, SpvImageFormatRgba8},
    [CHANNEL_UNORM16] = {SpvImageFormatR16, SpvImageFormatRg16, SpvImageFormatRgba16},
    [CHANNEL_HALF] = {SpvImageFormatR16f, SpvImageFormatRg16f, SpvImageFormatRgba16f},
    [CHANNEL_FLOAT] = {SpvImageFormatR32f, SpvImageFormatRg32f, SpvImageFormatRgba32f},
    [CHANNEL_SINT8] = {SpvImageFormatR8i, SpvImageFormatRg8i, SpvImageFormatRgba8i},
    [CHANNEL_SINT16] = {SpvImageFormatR16i, SpvImageFormatRg16i, SpvImageFormatRgba16i},
    [CHANNEL_SINT32] = {SpvImageFormatR32i, SpvImageFormatRg32i, SpvImageFormatRgba32i},
    [CHANNEL_UINT8] = {SpvImageFormatR8ui, SpvImageFormatRg8ui, SpvImageFormatRgba8ui},
    [CHANNEL_UINT16] = {SpvImageFormatR16ui, SpvImageFormatRg16ui, SpvImageFormatRgba16ui},
    [CHANNEL_UINT32] = {SpvImageFormatR32ui, SpvImageFormatRg32ui, SpvImageFormatRgba32ui},
};

static uint32_t channel_type(SpirvModule *module, IrTexel texel)
{
    return texel == IR_TEXEL_SINT
               ? spirv_declare_type(module, SpvOpTypeInt, OPERANDS(32, true))
               : spirv_scalar_type(module, texel == IR_TEXEL_FLOAT ? IR_F32 : IR_I32);
}

static uint32_t vector_type(SpirvModule *module, IrTexel texel, unsigned count)
{
    return spirv_declare_type(module, SpvOpTypeVector,
                              OPERANDS(channel_type(module, texel), count));
}

static uint32_t image_type(SpirvModule *module, const TexturePlace *place)
{
    SpvImageFormat format = SpvImageFormatUnknown;
    if (is_store_access(place->access)) {
        format = formats[place->format.type][place->format.channels];
    }
    if (is_store_access(place->access) && !is_always_storable(place->format)) {
        spirv_require(module, SpvCapabilityStorageImageExtendedFormats, NULL);
    }
    return spirv_declare_type(module, SpvOpTypeImage,
                              OPERANDS(channel_type(module, texel_of(place->format)),
                                       place->kind == TEXTURE_3D ? SpvDim3D : SpvDim2D, false,
                                       place->kind == TEXTURE_ARRAY, false,
                                       is_store_access(place->access) ? IS_STORAGE : IS_SAMPLED,
                                       format));
}

static uint32_t load_texture(SpirvPrinter *printer, const TexturePlace *place)
{
    SpirvModule *module = printer->module;
    uint32_t type = image_type(module, place);
    if (!is_store_access(place->access)) {
        type = spirv_declare_type(module, SpvOpTypeSampledImage, OPERANDS(type));
    }
    uint32_t *variable =
        spirv_known_id(module, SpvOpImage, OPERANDS(printer->function, place->unit));
    if (!*variable) {
        *variable = spirv_variable(module, SpvStorageClassUniformConstant, type);
        spirv_bind(module, *variable, SPIRV_FIRST_TEXTURE_BINDING + place->unit);
        if (is_store_access(place->access)) {
            spirv_emit(module, SECTION_DECORATIONS, SpvOpDecorate,
                       OPERANDS(*variable, SpvDecorationNonReadable));
        }
    }
    return spirv_compute(printer, SpvOpLoad, type, OPERANDS(*variable));
}

// The bits of `count` operands, from the `first` on, as a vector of this type.
static uint32_t vector_of(SpirvPrinter *printer, const IrInstr *instr, unsigned first,
                          unsigned count, IrTexel type)
{
    uint32_t ids[IR_CHANNEL_COUNT] = {0};
    for (unsigned i = 0; i < count; i++) {
        ids[i] = spirv_value(printer, instr->operands[first + i]);
    }
    uint32_t words =
        spirv_compute(printer, SpvOpCompositeConstruct, spirv_words_type(printer->module, count),
                      (Operands){ids, count});
    return type == IR_TEXEL_UINT
               ? words
               : spirv_compute(printer, SpvOpBitcast, vector_type(printer->module, type, count),
                               OPERANDS(words));
}

void spirv_print_texture_op(SpirvPrinter *printer, const IrInstr *instr)
{
    SpirvModule *module = printer->module;
    const TexturePlace *place = &printer->shader->textures[instr->operands[0]->bits];
    IrTexel texel = texel_of(place->format);
    uint32_t texture = load_texture(printer, place);
    uint32_t at =
        vector_of(printer, instr, IR_TEXTURE_COORDINATES, place->kind == TEXTURE_2D ? 2 : 3,
                  instr->op == IR_SAMPLE_TEXEL ? IR_TEXEL_FLOAT : IR_TEXEL_SINT);
    if (instr->op == IR_TEXTURE_STORE) {
        uint32_t channels = vector_of(printer, instr, IR_TEXTURE_CHANNELS, IR_CHANNEL_COUNT, texel);
        spirv_emit(module, SECTION_CODE, SpvOpImageWrite, OPERANDS(texture, at, channels));
        return;
    }
    bool is_fetch = instr->op == IR_FETCH_TEXEL;
    if (is_fetch) {
        texture = spirv_compute(printer, SpvOpImage, image_type(module, place), OPERANDS(texture));
    }
    uint32_t level = spirv_constant(module, is_fetch ? IR_I32 : IR_F32, 0);
    uint32_t channels =
        spirv_compute(printer, is_fetch ? SpvOpImageFetch : SpvOpImageSampleExplicitLod,
                      vector_type(module, texel, IR_CHANNEL_COUNT),
                      OPERANDS(texture, at, SpvImageOperandsLodMask, level));
    spirv_define(printer, instr, texel == IR_TEXEL_UINT ? SpvOpCopyObject : SpvOpBitcast,
                 spirv_words_type(module, IR_CHANNEL_COUNT), OPERANDS(channels));
}
