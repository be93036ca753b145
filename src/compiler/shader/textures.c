#include "compiler/shader/textures.h"

enum {
    ADDRESS_MASK = 0xe,
};

const ChannelInfo channel_infos[CHANNEL_FORMAT_COUNT] = {
    [CHANNEL_SNORM8] = {0x10d0, 1, IR_TEXEL_FLOAT}, [CHANNEL_SNORM16] = {0x10d1, 2, IR_TEXEL_FLOAT},
    [CHANNEL_UNORM8] = {0x10d2, 1, IR_TEXEL_FLOAT}, [CHANNEL_UNORM16] = {0x10d3, 2, IR_TEXEL_FLOAT},
    [CHANNEL_SINT8] = {0x10d7, 1, IR_TEXEL_SINT},   [CHANNEL_SINT16] = {0x10d8, 2, IR_TEXEL_SINT},
    [CHANNEL_SINT32] = {0x10d9, 4, IR_TEXEL_SINT},  [CHANNEL_UINT8] = {0x10da, 1, IR_TEXEL_UINT},
    [CHANNEL_UINT16] = {0x10db, 2, IR_TEXEL_UINT},  [CHANNEL_UINT32] = {0x10dc, 4, IR_TEXEL_UINT},
    [CHANNEL_HALF] = {0x10dd, 2, IR_TEXEL_FLOAT},   [CHANNEL_FLOAT] = {0x10de, 4, IR_TEXEL_FLOAT},
};

bool is_always_storable(TextureFormat format)
{
    if (format.channels == CHANNELS_RGBA) {
        return format.type != CHANNEL_UNORM16 && format.type != CHANNEL_SNORM16;
    }
    return format.channels == CHANNELS_R && channel_infos[format.type].size == sizeof(uint32_t);
}

TextureKind texture_kind_for(IrImageKind kind)
{
    static const TextureKind kinds[IR_IMAGE_KIND_COUNT] = {
        [IR_IMAGE_1D] = TEXTURE_2D, [IR_IMAGE_1D_ARRAY] = TEXTURE_ARRAY,
        [IR_IMAGE_2D] = TEXTURE_2D, [IR_IMAGE_2D_ARRAY] = TEXTURE_ARRAY,
        [IR_IMAGE_3D] = TEXTURE_3D,
    };
    return kinds[kind];
}

bool find_texture_format(const IrImageHeader *header, TextureFormat *format)
{
    for (unsigned type = 0; type < CHANNEL_FORMAT_COUNT; type++) {
        for (unsigned channels = 0; channels < CHANNEL_SET_COUNT; channels++) {
            *format = (TextureFormat){(uint8_t)type, (uint8_t)channels};
            if (channel_infos[type].name == header->channel_type &&
                texel_size(*format) == header->pixel_size) {
                return true;
            }
        }
    }
    return false;
}

// The shader folds a mirrored coordinate into the image, and only its edge is then left to clamp.
TextureAccess access_for_sampler(uint32_t sampler, bool may_filter)
{
    uint32_t mode = sampler & ADDRESS_MASK;
    bool filters = may_filter && sampler & IR_SAMPLER_LINEAR;
    if (mode == IR_SAMPLER_CLAMP) {
        return filters ? TEXTURE_FILTER_BORDER : TEXTURE_BORDER;
    }
    if (!filters) {
        return TEXTURE_FETCH;
    }
    return mode == IR_SAMPLER_REPEAT ? TEXTURE_FILTER_REPEAT : TEXTURE_FILTER_EDGE;
}
