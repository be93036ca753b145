#include "devices/gpu/textures.h"

#include <string.h>

#include "devices/gpu/claims.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    TEXTURE_LIMIT = 1024, // each is an allocation, of which Vulkan promises only 4096
    TEXTURES_A_STORAGE = TEXTURE_UNIT_LIMIT + 8, // so the oldest is none of the launch at hand
    SHARE_OF_MEMORY = 4,
};

const TextureLimits *texture_limits(Gpu *gpu)
{
    if (gpu->texture_limits.read_units == 0) {
        gpu->texture_limits = gpu->api->textures->read_limits(gpu->driver, &gpu->facts.target);
    }
    return &gpu->texture_limits;
}

static size_t size_of_texels(const TextureShape *shape)
{
    return texel_size(shape->format) * shape->extent[0] * shape->extent[1] * shape->extent[2];
}

// From the first pixel in the storage to the end of the last.
static size_t span_of(const TextureShape *shape)
{
    size_t last_row = (size_t)(shape->extent[2] - 1) * shape->slice_height + shape->extent[1] - 1;
    return (last_row * shape->row_length + shape->extent[0]) * texel_size(shape->format);
}

static BufferRange bytes_of(const DeviceStorage *storage, const Texture *texture)
{
    return storage_range(storage, texture->offset, span_of(&texture->shape));
}

static void log_copy(const Gpu *gpu, const Texture *texture, const char *direction)
{
    const uint32_t *extent = texture->shape.extent;
    log_message(LOG_DEBUG, "%s: an image of %ux%ux%u is copied %s its texture", gpu->name,
                extent[0], extent[1], extent[2], direction);
}

static void write_back(Gpu *gpu, const DeviceStorage *storage, Texture *texture)
{
    if (texture->state == TEXTURE_NEWER) {
        log_copy(gpu, texture, "from");
        prepare_transfer(gpu);
        gpu->api->textures->read(gpu->driver, bytes_of(storage, texture), texture->handle,
                                 &texture->shape);
        texture->state = TEXTURE_CURRENT;
    }
}

void storage_will_be_read(Gpu *gpu, DeviceStorage *storage)
{
    for (Texture *texture = storage->textures; texture; texture = texture->next) {
        write_back(gpu, storage, texture);
    }
}

void storage_will_be_replaced(Gpu *gpu, DeviceStorage *storage, size_t offset, size_t size)
{
    storage->has_contents = true;
    for (Texture *texture = storage->textures; texture; texture = texture->next) {
        size_t end = texture->offset + span_of(&texture->shape);
        if (offset >= end || texture->offset >= offset + size) {
            continue;
        }
        if (offset > texture->offset || offset + size < end) {
            write_back(gpu, storage, texture);
        }
        texture->state = TEXTURE_STALE;
    }
}

// The host changes exposed storage without a word, so its textures last for one launch.
void texture_will_be_read(Gpu *gpu, DeviceStorage *storage, Texture *texture)
{
    if (texture->state != TEXTURE_STALE) {
        return;
    }
    storage_will_be_read(gpu, storage);
    log_copy(gpu, texture, "to");
    prepare_transfer(gpu);
    gpu->api->textures->write(gpu->driver, texture->handle, &texture->shape,
                              bytes_of(storage, texture));
    texture->state = storage->is_exposed ? TEXTURE_STALE : TEXTURE_CURRENT;
}

// The pixels that the launch leaves alone must stay as they are.
void texture_will_be_written(Gpu *gpu, DeviceStorage *storage, Texture *texture)
{
    if (storage->has_contents) {
        texture_will_be_read(gpu, storage, texture);
    }
    texture->state = TEXTURE_STALE; // so that it is not written back
    storage_will_be_replaced(gpu, storage, texture->offset, span_of(&texture->shape));
    texture->state = TEXTURE_NEWER;
}

Texture *texture_find(DeviceStorage *storage, size_t offset, const TextureShape *shape)
{
    for (Texture **link = &storage->textures; *link; link = &(*link)->next) {
        Texture *texture = *link;
        if (texture->offset == offset && memcmp(&texture->shape, shape, sizeof *shape) == 0) {
            *link = texture->next;
            texture->next = storage->textures;
            storage->textures = texture;
            return texture;
        }
    }
    return NULL;
}

static void destroy(Gpu *gpu, Texture **link)
{
    Texture *texture = *link;
    *link = texture->next;
    gpu->texture_count--;
    gpu->texture_bytes -= size_of_texels(&texture->shape);
    gpu->api->textures->destroy(gpu->driver, texture->handle);
    heap_free(texture);
}

// A program may lay any number of images over one buffer, one after another.
static void drop_oldest_if_many(Gpu *gpu, DeviceStorage *storage)
{
    Texture **link = &storage->textures;
    for (unsigned count = 1; *link && count < TEXTURES_A_STORAGE; count++) {
        link = &(*link)->next;
    }
    if (*link) {
        write_back(gpu, storage, *link);
        destroy(gpu, link);
    }
}

cl_int texture_create(Gpu *gpu, DeviceStorage *storage, size_t offset, const TextureShape *shape,
                      Texture **created, DeviceError *error)
{
    *created = NULL;
    drop_oldest_if_many(gpu, storage);
    size_t size = size_of_texels(shape);
    if (gpu->texture_count == TEXTURE_LIMIT ||
        gpu->texture_bytes + size > memory_size(&gpu->facts) / SHARE_OF_MEMORY) {
        return CL_SUCCESS;
    }
    // An error of earlier work must not be taken for this one's, and dropped.
    cl_int status = gpu->driver->ops->check(gpu->driver, "running kernels", false, error);
    Texture *texture = status == CL_SUCCESS ? heap_alloc(sizeof *texture) : NULL;
    if (!texture || gpu->api->textures->create(gpu->driver, shape, &texture->handle,
                                               &(DeviceError){0}) != CL_SUCCESS) {
        heap_free(texture);
        return status;
    }
    texture->shape = *shape;
    texture->offset = offset;
    texture->next = storage->textures;
    storage->textures = *created = texture;
    gpu->texture_count++;
    gpu->texture_bytes += size;
    return CL_SUCCESS;
}

void textures_discard(Gpu *gpu, DeviceStorage *storage)
{
    while (storage->textures) {
        destroy(gpu, &storage->textures);
    }
}

void textures_give_way(Gpu *gpu)
{
    for (const Slab *slab = gpu->slabs; slab; slab = slab->next) {
        for (DeviceStorage *storage = slab->first; storage; storage = storage->next) {
            storage_will_be_read(gpu, storage);
            textures_discard(gpu, storage);
        }
    }
}
