// What the compute engine asks of a graphics API for images in textures. The calls take effect in
// order with those of ComputeOps, and its barriers cover textures too.
#pragma once

#include "devices/gpu/compute.h"

typedef uint64_t DriverTexture; // the API's handle

typedef struct TextureLimits {
    uint32_t read_units; // in one shader
    uint32_t store_units;
    uint32_t extents[TEXTURE_KIND_COUNT][3];
} TextureLimits;

// A texture, and how its pixels lie in a buffer. It has no padding, and is compared as bytes.
typedef struct TextureShape {
    uint16_t kind; // a TextureKind
    TextureFormat format;
    uint32_t extent[3];
    uint32_t row_length;   // in pixels
    uint32_t slice_height; // in rows
} TextureShape;

typedef struct TextureBinding {
    DriverTexture texture;
    TexturePlace place;
} TextureBinding;

// What a unit's sampler makes of a coordinate outside the texture.
typedef enum TextureWrap {
    WRAP_TO_EDGE,
    WRAP_TO_BORDER, // of zeros
    WRAP_REPEAT,
    TEXTURE_WRAP_COUNT,
} TextureWrap;

static inline TextureWrap wrap_of(TextureAccess access)
{
    if (has_border(access)) {
        return WRAP_TO_BORDER;
    }
    return access == TEXTURE_FILTER_REPEAT ? WRAP_REPEAT : WRAP_TO_EDGE;
}

typedef struct TextureOps {
    TextureLimits (*read_limits)(GpuDriver *driver, const ShaderTarget *target);
    // What the driver says, which the engine does not rely on until it has tested it.
    bool (*claims)(GpuDriver *driver, TexturePlace use);

    // A texture serves every use that is claimed for its kind and format.
    cl_int (*create)(GpuDriver *driver, const TextureShape *shape, DriverTexture *texture,
                     DeviceError *error);
    void (*destroy)(GpuDriver *driver, DriverTexture texture); // commands may still use it

    // These are transfers, and keep every bit. Only a format that takes stores is ever read.
    void (*write)(GpuDriver *driver, DriverTexture to, const TextureShape *shape, BufferRange from);
    void (*read)(GpuDriver *driver, BufferRange to, DriverTexture from, const TextureShape *shape);

    // For the dispatches of one launch, which follow. Transfers in between do not undo it.
    void (*bind)(GpuDriver *driver, const TextureBinding *bindings, size_t count);
} TextureOps;
