// A texture is a sampler if it is read, and an image if it is written.
#include "compiler/shader/glsl/printer.h"

static const char *const kind_names[TEXTURE_KIND_COUNT] = {
    [TEXTURE_2D] = "2D", [TEXTURE_ARRAY] = "2DArray", [TEXTURE_3D] = "3D"};

static const char *const channel_names[CHANNEL_SET_COUNT] = {
    [CHANNELS_R] = "r", [CHANNELS_RG] = "rg", [CHANNELS_RGBA] = "rgba"};

static const char *const type_names[CHANNEL_FORMAT_COUNT] = {
    [CHANNEL_UNORM8] = "8",         [CHANNEL_UNORM16] = "16",  [CHANNEL_SNORM8] = "8_snorm",
    [CHANNEL_SNORM16] = "16_snorm", [CHANNEL_HALF] = "16f",    [CHANNEL_FLOAT] = "32f",
    [CHANNEL_SINT8] = "8i",         [CHANNEL_SINT16] = "16i",  [CHANNEL_SINT32] = "32i",
    [CHANNEL_UINT8] = "8ui",        [CHANNEL_UINT16] = "16ui", [CHANNEL_UINT32] = "32ui",
};

static const struct {
    const char *prefix;
    const char *to_bits;
    const char *from_bits;
} texels[IR_TEXEL_COUNT] = {
    [IR_TEXEL_FLOAT] = {"", "floatBitsToUint", "uintBitsToFloat"},
    [IR_TEXEL_SINT] = {"i", "uvec4", "ivec4"},
    [IR_TEXEL_UINT] = {"u", "", ""},
};

void print_texture_extensions(Printer *printer)
{
    for (uint32_t unit = FIRST_STORE_UNIT; unit < TEXTURE_UNIT_LIMIT; unit++) {
        const TexturePlace *place = &printer->shader->textures[unit];
        if (place->kind != NO_TEXTURE && !is_always_storable(place->format)) {
            print_line(printer, "#extension GL_NV_image_formats : require");
            return;
        }
    }
}

void print_texture_declarations(Printer *printer)
{
    for (uint32_t unit = 0; unit < TEXTURE_UNIT_LIMIT; unit++) {
        const TexturePlace *place = &printer->shader->textures[unit];
        const char *prefix = texels[texel_of(place->format)].prefix;
        if (place->kind != NO_TEXTURE && unit < FIRST_STORE_UNIT) {
            print_line(printer, "layout(binding = %u) uniform highp %ssampler%s unit%u;", unit,
                       prefix, kind_names[place->kind], unit);
        } else if (place->kind != NO_TEXTURE) {
            print_line(printer,
                       "layout(%s%s, binding = %u) writeonly uniform highp %simage%s unit%u;",
                       channel_names[place->format.channels], type_names[place->format.type],
                       unit - FIRST_STORE_UNIT, prefix, kind_names[place->kind], unit);
        }
    }
}

// Of `count` operands, from the `first` on.
static const char *vector_of(Printer *printer, const IrInstr *instr, unsigned first, unsigned count)
{
    Text text = {.arena = printer->arena};
    text_printf(&text, "uvec%u(", count);
    for (unsigned i = 0; i < count; i++) {
        text_printf(&text, "%s%s", glsl_value(printer, instr->operands[first + i]),
                    i + 1 < count ? ", " : ")");
    }
    return text_string(&text);
}

void print_texture_op(Printer *printer, const IrInstr *instr)
{
    uint32_t unit = (uint32_t)instr->operands[0]->bits;
    const TexturePlace *place = &printer->shader->textures[unit];
    IrTexel texel = texel_of(place->format);
    unsigned axes = place->kind == TEXTURE_2D ? 2 : 3;
    const char *at = vector_of(printer, instr, IR_TEXTURE_COORDINATES, axes);
    if (instr->op == IR_TEXTURE_STORE) {
        print_line(printer, "imageStore(unit%u, ivec%u(%s), %s(%s));", unit, axes, at,
                   texels[texel].from_bits,
                   vector_of(printer, instr, IR_TEXTURE_CHANNELS, IR_CHANNEL_COUNT));
    } else if (instr->op == IR_FETCH_TEXEL) {
        print_line(printer, "uvec4 v%u = %s(texelFetch(unit%u, ivec%u(%s), 0));", instr->id,
                   texels[texel].to_bits, unit, axes, at);
    } else {
        print_line(printer, "uvec4 v%u = %s(textureLod(unit%u, uintBitsToFloat(%s), 0.0));",
                   instr->id, texels[texel].to_bits, unit, at);
    }
}
