#include "devices/gpu/textures.h"

#include <string.h>

#include "devices/gpu/claims.h"
#include "support/heap.h"
#include "support/log.h"

enum {
    TEXTURE_LIMIT = 1024, // each is an allocation, of which Vulkan promises only 4096
    TEXTURES_A_STORAGE = TEXTURE_UNIT_LIMIT + 8, // so the oldest is none of the launch at hand
    SHARE_OF_MEMORY = 4,

    // The self-test goes as far as these.
    LONGEST_SIDE = 16384,
    LONGEST_DEPTH = 2048,
    // Vulkan promises no larger allocation, and a driver's copies may count bytes in 31 bits.
    LARGEST_SPAN = 1 << 30,
};

const TextureLimits *texture_limits(Gpu *gpu)
{
    TextureLimits *limits = &gpu->texture_limits;
    if (limits->read_units == 0) {
        *limits = gpu->api->textures->read_limits(gpu->driver, &gpu->facts.target);
        for (unsigned kind = 0; kind < TEXTURE_KIND_COUNT; kind++) {
            for (unsigned d = 0; d < 3; d++) {
                uint32_t *extent = &limits->extents[kind][d];
                *extent = MIN(*extent, d < 2 ? LONGEST_SIDE : LONGEST_DEPTH);
            }
        }
    }
    return limits;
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

// A driver may run out of memory in a copy, and the texture's state must then stay as it is.
static cl_int end_copy(const Gpu *gpu, const Texture *texture, const char *direction,
                       DeviceError *error)
{
    const uint32_t *extent = texture->shape.extent;
    log_message(LOG_DEBUG, "%s: an image of %ux%ux%u is copied %s its texture", gpu->name,
                extent[0], extent[1], extent[2], direction);
    return gpu->driver->ops->check(gpu->driver, "copying an image", false, error);
}

static cl_int write_back(Gpu *gpu, const DeviceStorage *storage, Texture *texture,
                         DeviceError *error)
{
    if (texture->state != TEXTURE_NEWER) {
        return CL_SUCCESS;
    }
    prepare_transfer(gpu);
    gpu->api->textures->read(gpu->driver, bytes_of(storage, texture), texture->handle,
                             &texture->shape);
    cl_int status = end_copy(gpu, texture, "from", error);
    if (status == CL_SUCCESS) {
        texture->state = TEXTURE_CURRENT;
    }
    return status;
}

cl_int storage_will_be_read(Gpu *gpu, DeviceStorage *storage, DeviceError *error)
{
    cl_int status = CL_SUCCESS;
    for (Texture *texture = storage->textures; texture && status == CL_SUCCESS;
         texture = texture->next) {
        status = write_back(gpu, storage, texture, error);
    }
    return status;
}

static size_t count_shared_bytes(const Texture *texture, size_t offset, size_t size)
{
    size_t start = MAX(offset, texture->offset);
    size_t end = MIN(offset + size, texture->offset + span_of(&texture->shape));
    return end > start ? end - start : 0;
}

static void outdate_textures(DeviceStorage *storage, size_t offset, size_t size)
{
    storage->has_contents = true;
    for (Texture *texture = storage->textures; texture; texture = texture->next) {
        if (count_shared_bytes(texture, offset, size) > 0) {
            texture->state = TEXTURE_STALE;
        }
    }
}

cl_int storage_will_be_replaced(Gpu *gpu, DeviceStorage *storage, size_t offset, size_t size,
                                DeviceError *error)
{
    for (Texture *texture = storage->textures; texture; texture = texture->next) {
        size_t shared = count_shared_bytes(texture, offset, size);
        bool is_partly_kept = shared > 0 && shared < span_of(&texture->shape);
        cl_int status = is_partly_kept ? write_back(gpu, storage, texture, error) : CL_SUCCESS;
        if (status != CL_SUCCESS) {
            return status;
        }
    }
    outdate_textures(storage, offset, size);
    return CL_SUCCESS;
}

// The host changes exposed storage without a word, so its textures last for one launch.
cl_int texture_update(Gpu *gpu, DeviceStorage *storage, Texture *texture, DeviceError *error)
{
    if (texture->state != TEXTURE_STALE) {
        return CL_SUCCESS;
    }
    cl_int status = storage_will_be_read(gpu, storage, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    prepare_transfer(gpu);
    gpu->api->textures->write(gpu->driver, texture->handle, &texture->shape,
                              bytes_of(storage, texture));
    status = end_copy(gpu, texture, "to", error);
    if (status == CL_SUCCESS && !storage->is_exposed) {
        texture->state = TEXTURE_CURRENT;
    }
    return status;
}

// It is up to date, or the storage is blank, so no other texture has pixels that would be lost.
void texture_will_be_written(DeviceStorage *storage, Texture *texture)
{
    outdate_textures(storage, texture->offset, span_of(&texture->shape));
    texture->state = TEXTURE_NEWER;
}

Texture *texture_find(const DeviceStorage *storage, size_t offset, const TextureShape *shape)
{
    for (Texture *texture = storage->textures; texture; texture = texture->next) {
        if (texture->offset == offset && memcmp(&texture->shape, shape, sizeof *shape) == 0) {
            return texture;
        }
    }
    return NULL;
}

void texture_keep(DeviceStorage *storage, Texture *texture)
{
    Texture **link = &storage->textures;
    while (*link != texture) {
        link = &(*link)->next;
    }
    *link = texture->next;
    texture->next = storage->textures;
    storage->textures = texture;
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
static cl_int drop_oldest_if_many(Gpu *gpu, DeviceStorage *storage, DeviceError *error)
{
    Texture **link = &storage->textures;
    for (unsigned count = 1; *link && count < TEXTURES_A_STORAGE; count++) {
        link = &(*link)->next;
    }
    cl_int status = *link ? write_back(gpu, storage, *link, error) : CL_SUCCESS;
    if (*link && status == CL_SUCCESS) {
        destroy(gpu, link);
    }
    return status;
}

cl_int texture_create(Gpu *gpu, DeviceStorage *storage, size_t offset, const TextureShape *shape,
                      Texture **created, DeviceError *error)
{
    *created = NULL;
    cl_int status = drop_oldest_if_many(gpu, storage, error);
    size_t size = size_of_texels(shape);
    if (status != CL_SUCCESS || span_of(shape) > LARGEST_SPAN ||
        gpu->texture_count == TEXTURE_LIMIT ||
        gpu->texture_bytes + size > memory_size(&gpu->facts) / SHARE_OF_MEMORY) {
        return status;
    }
    // An error of earlier work must not be taken for this one's, and dropped.
    status = gpu->driver->ops->check(gpu->driver, "running kernels", false, error);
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

// A driver keeps a texture's memory until the commands that use it have ended.
cl_int textures_give_way(Gpu *gpu, DeviceError *error)
{
    for (const Slab *slab = gpu->slabs; slab; slab = slab->next) {
        for (DeviceStorage *storage = slab->first; storage; storage = storage->next) {
            cl_int status = storage_will_be_read(gpu, storage, error);
            if (status != CL_SUCCESS) {
                return status;
            }
            textures_discard(gpu, storage);
        }
    }
    gpu->driver->ops->wait(gpu->driver);
    return CL_SUCCESS;
}
