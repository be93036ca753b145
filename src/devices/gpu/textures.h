// Textures that hold a copy of an image in a storage. Either may be the newer, and bytes move
// between them only when the other is wanted. So all that is outside the engine sees only storage.
#pragma once

#include "devices/gpu/storage.h"
#include "devices/gpu/texture_ops.h"

typedef enum TextureState {
    TEXTURE_STALE,
    TEXTURE_CURRENT, // as the storage is
    TEXTURE_NEWER,   // than the storage; then no other texture of those bytes is current
} TextureState;

typedef struct Texture {
    DriverTexture handle;
    TextureShape shape;
    size_t offset; // in the storage
    TextureState state;
    struct Texture *next; // of the same storage, and less recently used
} Texture;

const TextureLimits *texture_limits(Gpu *gpu);

// NULL if the storage has no such texture.
Texture *texture_find(const DeviceStorage *storage, size_t offset, const TextureShape *shape);
// The launch at hand uses it, so none that is made for that launch takes its place.
void texture_keep(DeviceStorage *storage, Texture *texture);
// Leaves `created` NULL if there is no room, which is no error.
cl_int texture_create(Gpu *gpu, DeviceStorage *storage, size_t offset, const TextureShape *shape,
                      Texture **created, DeviceError *error);

// Those below that return a status may copy pixels. If that fails, nothing is lost.

// Goes before a dispatch that reads the texture, or that leaves some of its pixels as they are.
cl_int texture_update(Gpu *gpu, DeviceStorage *storage, Texture *texture, DeviceError *error);
// Goes right before a dispatch, since any later copy would take the texture for written already.
void texture_will_be_written(DeviceStorage *storage, Texture *texture);

// These go before anything else uses a storage's bytes. What may change only some of a range calls
// both.
cl_int storage_will_be_read(Gpu *gpu, DeviceStorage *storage, DeviceError *error);
cl_int storage_will_be_replaced(Gpu *gpu, DeviceStorage *storage, size_t offset, size_t size,
                                DeviceError *error);

// For a storage that is released.
void textures_discard(Gpu *gpu, DeviceStorage *storage);
// Frees the memory of every texture, and loses nothing. No launch may be on its way.
cl_int textures_give_way(Gpu *gpu, DeviceError *error);
