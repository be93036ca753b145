// Images that a launch has in textures: what a device tells the compiler of each.
#pragma once

#include "compiler/ir/module.h"

// A texture that is read has a unit below FIRST_STORE_UNIT, and one that is written has one above.
enum {
    FIRST_STORE_UNIT = 16,
    TEXTURE_UNIT_LIMIT = 24,
};

// A 1D image is a texture with one row, and an array of them an array of such textures.
typedef enum TextureKind {
    NO_TEXTURE,
    TEXTURE_2D,
    TEXTURE_ARRAY,
    TEXTURE_3D,
    TEXTURE_KIND_COUNT,
} TextureKind;

typedef enum ChannelFormat {
    CHANNEL_UNORM8,
    CHANNEL_UNORM16,
    CHANNEL_SNORM8,
    CHANNEL_SNORM16,
    CHANNEL_HALF,
    CHANNEL_FLOAT,
    CHANNEL_SINT8,
    CHANNEL_SINT16,
    CHANNEL_SINT32,
    CHANNEL_UINT8,
    CHANNEL_UINT16,
    CHANNEL_UINT32,
    CHANNEL_FORMAT_COUNT,
} ChannelFormat;

// A texture has its channels in the order of memory. The shader makes a colour of them.
typedef enum ChannelSet {
    CHANNELS_R,
    CHANNELS_RG,
    CHANNELS_RGBA,
    CHANNEL_SET_COUNT,
} ChannelSet;

typedef struct TextureFormat {
    uint8_t type;     // a ChannelFormat
    uint8_t channels; // a ChannelSet
} TextureFormat;

// What the unit does for the shader. Any that reads can also fetch a texel by its index.
// builtins/texture.cl has the same numbers.
typedef enum TextureAccess {
    TEXTURE_FETCH,
    TEXTURE_BORDER, // it samples the nearest texel, and gives zeros outside
    TEXTURE_FILTER_EDGE,
    TEXTURE_FILTER_BORDER,
    TEXTURE_FILTER_REPEAT,
    TEXTURE_STORE,
    TEXTURE_ROUNDED_STORE, // of halves that the shader has rounded, as the unit would not to even
    TEXTURE_ACCESS_COUNT,
} TextureAccess;

// It has no padding, so it can be hashed as bytes.
typedef struct TexturePlace {
    uint8_t kind;   // a TextureKind
    uint8_t access; // a TextureAccess
    TextureFormat format;
    uint32_t unit;
} TexturePlace;

typedef struct ChannelInfo {
    uint32_t name; // as IrImageHeader.channel_type has it
    uint8_t size;
    IrTexel texel;
} ChannelInfo;

extern const ChannelInfo channel_infos[CHANNEL_FORMAT_COUNT];

static inline bool is_store_access(TextureAccess access)
{
    return access >= TEXTURE_STORE;
}

static inline bool is_filter_access(TextureAccess access)
{
    return access >= TEXTURE_FILTER_EDGE && access <= TEXTURE_FILTER_REPEAT;
}

static inline bool has_border(TextureAccess access)
{
    return access == TEXTURE_BORDER || access == TEXTURE_FILTER_BORDER;
}

static inline IrTexel texel_of(TextureFormat format)
{
    return channel_infos[format.type].texel;
}

static inline unsigned count_channels(TextureFormat format)
{
    return 1U << format.channels;
}

static inline size_t texel_size(TextureFormat format)
{
    return (size_t)channel_infos[format.type].size * count_channels(format);
}

// Whether OpenGL ES 3.1 and Vulkan 1.1 promise that a shader can write it.
bool is_always_storable(TextureFormat format);

// NO_TEXTURE if there is none for such an image.
TextureKind texture_kind_for(IrImageKind kind);
bool find_texture_format(const IrImageHeader *header, TextureFormat *format);

// What serves reads with these IrSamplerFlag bits best, if the unit may filter.
TextureAccess access_for_sampler(uint32_t sampler, bool may_filter);
