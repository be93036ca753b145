// Reads, writes and queries of images, as the library's image functions.
#include "compiler/front/spirv/translator.h"

enum {
    IMAGE_SIGN_EXTENDS = 0x1000,
    IMAGE_ZERO_EXTENDS = 0x2000,
    IMAGE_HINTS = 0x4002, // Nontemporal, and Lod, which is 0 without mipmaps
};

static Value image_operand(Translator *translator, uint32_t index)
{
    Value image = value_operand(translator, index);
    if (image.type->op != OpTypeImage) {
        reject_op(translator, "%%%u is not an image", literal_operand(translator, index));
    }
    return image;
}

// Member 0 is the image, and 1 the sampler.
static Value part_of_sampled_image(Translator *translator, uint32_t member_index)
{
    Value pair = value_operand(translator, 0);
    reject_unless(translator, pair.type->op == OpTypeSampledImage,
                  "its operand is not a sampled image");
    Member member = member_of(translator, pair.type, member_index);
    return load_value(translator, site_at(pair.site, member.offset), member.type);
}

Value translate_op_sampled_image(Translator *translator)
{
    reject_unless(translator, result_type(translator)->op == OpTypeSampledImage,
                  "its result is not a sampled image");
    return translate_op_construct(translator);
}

Value translate_op_image(Translator *translator)
{
    return part_of_sampled_image(translator, 0);
}

// OpenCL C takes four coordinates where three count.
static const char *spell_coordinates(const Value *coordinates)
{
    return lane_count(coordinates->type) == 3 ? "a1.xyzz" : "a1";
}

static uint32_t image_flags(Translator *translator, uint32_t index)
{
    uint32_t flags = index < operand_count(translator) ? literal_operand(translator, index) : 0;
    reject_unless(translator, !(flags & ~(IMAGE_HINTS | IMAGE_SIGN_EXTENDS | IMAGE_ZERO_EXTENDS)),
                  "OpenCL does not have one of its image operands");
    return flags;
}

// Integers have no sign in SPIR-V. Unless the instruction gives one, the image's format does.
static const char *by_sign(Translator *translator, uint32_t flags, const char *if_signed,
                           const char *if_unsigned)
{
    if (flags & (IMAGE_SIGN_EXTENDS | IMAGE_ZERO_EXTENDS)) {
        return flags & IMAGE_SIGN_EXTENDS ? if_signed : if_unsigned;
    }
    return text_format(translator->scratch,
                       "__is_signed_format(get_image_channel_data_type(a0)) ? %s : %s", if_signed,
                       if_unsigned);
}

static char float_suffix(const SpirvType *colour)
{
    return type_has_half_lanes(colour->c) ? 'h' : 'f';
}

Value translate_op_image_read(Translator *translator)
{
    Arena *arena = translator->scratch;
    const SpirvType *colour = result_type(translator);
    bool has_sampler = current_op(translator) == OpImageSampleExplicitLod;
    Value arguments[3] = {
        has_sampler ? part_of_sampled_image(translator, 0) : image_operand(translator, 0),
        value_operand(translator, 1),
    };
    if (has_sampler) {
        arguments[2] = part_of_sampled_image(translator, 1);
    }
    uint32_t flags = image_flags(translator, 2);
    const char *list = text_format(arena, "(a0, %s%s)", has_sampler ? "a2, " : "",
                                   spell_coordinates(&arguments[1]));
    const char *expression =
        has_lanes_of(colour, OpTypeInt)
            ? by_sign(translator, flags, text_format(arena, "as_uint4(read_imagei%s)", list),
                      text_format(arena, "read_imageui%s", list))
            : text_format(arena, "read_image%c%s", float_suffix(colour), list);
    return call_library(translator, colour, (Formula){expression, "s"}, arguments, 2 + has_sampler);
}

Value translate_op_image_write(Translator *translator)
{
    Arena *arena = translator->scratch;
    Value arguments[] = {image_operand(translator, 0), value_operand(translator, 1),
                         value_operand(translator, 2)};
    const SpirvType *colour = arguments[2].type;
    uint32_t flags = image_flags(translator, 3);
    const char *at = spell_coordinates(&arguments[1]);
    const char *expression =
        has_lanes_of(colour, OpTypeInt)
            ? by_sign(translator, flags, text_format(arena, "write_imagei(a0, %s, a2)", at),
                      text_format(arena, "write_imageui(a0, %s, as_uint4(a2))", at))
            : text_format(arena, "write_image%c(a0, %s, a2)", float_suffix(colour), at);
    return call_library(translator, NULL, (Formula){expression, "s"}, arguments,
                        COUNT_OF(arguments));
}

static Value query_size(Translator *translator, Value image)
{
    static const char *const sizes[IR_IMAGE_KIND_COUNT][3] = {
        [IR_IMAGE_1D] = {"width"},
        [IR_IMAGE_1D_BUFFER] = {"width"},
        [IR_IMAGE_1D_ARRAY] = {"width", "array_size"},
        [IR_IMAGE_2D] = {"width", "height"},
        [IR_IMAGE_2D_ARRAY] = {"width", "height", "array_size"},
        [IR_IMAGE_3D] = {"width", "height", "depth"},
    };
    const char *const *names = sizes[image.type->outside->c->image_kind];
    Value size = blank_value(translator, result_type(translator));
    for (unsigned i = 0; i < size.parts.count; i++) {
        reject_unless(translator, i < COUNT_OF(sizes[0]) && names[i],
                      "the image has fewer dimensions");
        Formula formula = {text_format(translator->scratch, "get_image_%s(a0)", names[i]), "s"};
        size.parts.parts[i] =
            call_library(translator, lane_type(size.type), formula, &image, 1).parts.parts[0];
    }
    return size;
}

// SPIR-V numbers orders and types as OpenCL does, but from 0.
Value translate_op_image_query(Translator *translator)
{
    const SpirvType *type = result_type(translator);
    Value image = image_operand(translator, 0);
    reject_unless(translator, has_lanes_of(type, OpTypeInt), "its result is not an integer");
    Formula formula = {"1", "s"}; // of levels, or of samples
    switch (current_op(translator)) {
    case OpImageQuerySize:
    case OpImageQuerySizeLod:
        return query_size(translator, image);
    case OpImageQueryFormat:
        formula.expression = "get_image_channel_data_type(a0) - CLK_SNORM_INT8";
        break;
    case OpImageQueryOrder:
        formula.expression = "get_image_channel_order(a0) - CLK_R";
        break;
    default:
        break;
    }
    return call_library(translator, type, formula, &image, 1);
}

Value translate_op_image_block_access(Translator *translator)
{
    bool reads = current_op(translator) == OpSubgroupImageBlockReadINTEL;
    const SpirvType *block = reads ? result_type(translator) : value_operand(translator, 2).type;
    reject_unless(translator, types_match(lane_type(block), translator->word_type),
                  "only blocks of 32-bit integers are supported");
    Text name = {.arena = translator->scratch};
    text_printf(&name, "intel_sub_group_block_%s", reads ? "read" : "write");
    if (block->op == OpTypeVector) {
        text_printf(&name, "%u", lane_count(block));
    }
    uint32_t count = operand_count(translator);
    Formula formula = {format_call(translator, text_string(&name), count), "ssu"};
    return call_library(translator, reads ? block : NULL, formula, operands_from(translator, 0),
                        count);
}
