#include "devices/gpu/storage.h"

#include <stdlib.h>

#include "devices/gpu/claims.h"
#include "devices/gpu/textures.h"
#include "support/heap.h"

enum {
    SLAB_SIZE = 16 << 20,
    LARGEST_SHARING_PIECE = SLAB_SIZE / 4,
};

void order_dispatches(Gpu *gpu)
{
    gpu->api->barrier(gpu->driver, BARRIER_FOR_DISPATCHES);
    gpu->epoch++;
}

void prepare_transfer(Gpu *gpu)
{
    if (gpu->has_unseen_launches) {
        gpu->api->barrier(gpu->driver, BARRIER_FOR_ALL);
        gpu->epoch++;
        gpu->has_unseen_launches = false;
    }
}

static cl_int create_slab(Gpu *gpu, size_t size, Slab **created, DeviceError *error)
{
    Slab *slab = heap_alloc(sizeof *slab);
    if (!slab) {
        return fail_on_host(error);
    }
    cl_int status = gpu->api->create_buffer(gpu->driver, size, &slab->buffer, error);
    if (status != CL_SUCCESS) {
        heap_free(slab);
        return status;
    }
    slab->size = size;
    slab->next = gpu->slabs;
    gpu->slabs = *created = slab;
    return CL_SUCCESS;
}

static void destroy_slab(Gpu *gpu, Slab *slab)
{
    Slab **link = &gpu->slabs;
    while (*link != slab) {
        link = &(*link)->next;
    }
    *link = slab->next;
    gpu->api->destroy_buffer(gpu->driver, slab->buffer);
    heap_free(slab);
}

static size_t end_of(const DeviceStorage *piece)
{
    return piece ? piece->offset + piece->size : 0;
}

// Takes the last gap that is large enough, which is usually the slab's end.
static bool place_in(Slab *slab, DeviceStorage *piece)
{
    if (slab->size - slab->used < piece->size) {
        return false;
    }
    DeviceStorage *previous = slab->last;
    DeviceStorage *next = NULL;
    while ((next ? next->offset : slab->size) - end_of(previous) < piece->size) {
        if (!previous) {
            return false;
        }
        next = previous;
        previous = previous->previous;
    }
    piece->slab = slab;
    piece->offset = end_of(previous);
    piece->previous = previous;
    piece->next = next;
    *(previous ? &previous->next : &slab->first) = piece;
    *(next ? &next->previous : &slab->last) = piece;
    slab->used += piece->size;
    return true;
}

// The last ordinary slab is kept when it empties, for programs that make and free one buffer.
static void take_out(Gpu *gpu, DeviceStorage *piece)
{
    Slab *slab = piece->slab;
    *(piece->previous ? &piece->previous->next : &slab->first) = piece->next;
    *(piece->next ? &piece->next->previous : &slab->last) = piece->previous;
    slab->used -= piece->size;
    if (slab->used == 0 && (slab->size != SLAB_SIZE || gpu->slabs->next)) {
        destroy_slab(gpu, slab);
    }
}

static cl_int find_room(Gpu *gpu, DeviceStorage *piece, DeviceError *error)
{
    bool shares = piece->size <= LARGEST_SHARING_PIECE;
    for (Slab *slab = gpu->slabs; slab && shares; slab = slab->next) {
        if (place_in(slab, piece)) {
            return CL_SUCCESS;
        }
    }
    Slab *slab = NULL;
    cl_int status = create_slab(gpu, shares ? SLAB_SIZE : piece->size, &slab, error);
    if (slab) {
        place_in(slab, piece);
    }
    return status;
}

cl_int storage_allocate(Gpu *gpu, size_t size, DeviceStorage **storage, DeviceError *error)
{
    if (size > largest_buffer(&gpu->facts)) {
        return device_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                           "a buffer of %zu bytes is more than the driver allows", size);
    }
    DeviceStorage *piece = heap_alloc(sizeof *piece);
    if (!piece) {
        return fail_on_host(error);
    }
    piece->size = align_up(MAX(size, 1), gpu->facts.binding_alignment);
    piece->write_epoch = gpu->epoch; // a shader may still be using the bytes for their last owner
    cl_int status = find_room(gpu, piece, error);
    if (status != CL_SUCCESS) {
        heap_free(piece);
        return status;
    }
    *storage = piece;
    return CL_SUCCESS;
}

void storage_release(Gpu *gpu, DeviceStorage *storage)
{
    if (storage) {
        textures_discard(gpu, storage);
        take_out(gpu, storage);
        heap_free(storage);
    }
}

void storage_release_all(Gpu *gpu)
{
    while (gpu->slabs) {
        for (DeviceStorage *piece = gpu->slabs->first, *next; piece; piece = next) {
            next = piece->next;
            textures_discard(gpu, piece);
            heap_free(piece);
        }
        destroy_slab(gpu, gpu->slabs);
    }
}

BufferRange storage_range(const DeviceStorage *storage, size_t offset, size_t size)
{
    return (BufferRange){storage->slab->buffer, storage->offset + offset, size};
}

uint64_t storage_address(const Gpu *gpu, const DeviceStorage *storage)
{
    return gpu->api->buffer_address(storage->slab->buffer) + storage->offset;
}

// On such a GPU only a reset makes a copy fail, and the wait before the host's first use reports
// it.
uint8_t *storage_expose(Gpu *gpu, DeviceStorage *storage)
{
    storage_will_be_read(gpu, storage, &(DeviceError){0});
    storage_will_be_replaced(gpu, storage, 0, storage->size, &(DeviceError){0});
    storage->is_exposed = true;
    return gpu->api->buffer_bytes(storage->slab->buffer) + storage->offset;
}

static void move_piece(Gpu *gpu, DeviceStorage *piece, Slab *slab)
{
    prepare_transfer(gpu);
    gpu->api->copy(gpu->driver, (BufferRange){slab->buffer, slab->used, piece->size},
                   storage_range(piece, 0, piece->size));
    take_out(gpu, piece);
    place_in(slab, piece);
}

typedef struct Packing {
    DeviceStorage *piece;
    size_t bin;
} Packing;

static int larger_first(const void *a, const void *b)
{
    size_t first = ((const Packing *)a)->piece->size;
    size_t second = ((const Packing *)b)->piece->size;
    return (first < second) - (first > second);
}

// First fit, in decreasing order of size.
static bool pack(Packing *packings, size_t count, size_t *bins, size_t bin_count, size_t bin_size)
{
    qsort(packings, count, sizeof *packings, larger_first);
    for (Packing *packing = packings; packing < packings + count; packing++) {
        while (packing->bin < bin_count && bin_size - bins[packing->bin] < packing->piece->size) {
            packing->bin++;
        }
        if (packing->bin == bin_count) {
            return false;
        }
        bins[packing->bin] += packing->piece->size;
    }
    return true;
}

cl_int fail_for_lack_of_bindings(const Gpu *gpu, DeviceError *error)
{
    return device_fail(error, CL_OUT_OF_RESOURCES,
                       "its buffers do not fit the driver's %u bindings of %u MiB",
                       gpu->facts.target.block_count - 1, gpu->facts.target.binding_size >> 20);
}

cl_int storage_gather(Gpu *gpu, DeviceStorage *const *pieces, size_t count, size_t slab_limit,
                      DeviceError *error)
{
    Packing *packings = heap_alloc(count * sizeof *packings);
    if (!packings) {
        return fail_on_host(error);
    }
    for (size_t i = 0; i < count; i++) {
        packings[i].piece = pieces[i];
    }
    size_t bins[SHADER_BINDING_LIMIT] = {0};
    cl_int status = CL_SUCCESS;
    if (!pack(packings, count, bins, slab_limit, gpu->facts.target.binding_size)) {
        status = fail_for_lack_of_bindings(gpu, error);
    }
    for (size_t bin = 0; bin < slab_limit && bins[bin] > 0 && status == CL_SUCCESS; bin++) {
        Slab *slab = NULL;
        status = create_slab(gpu, bins[bin], &slab, error);
        for (size_t i = 0; i < count && slab; i++) {
            if (packings[i].bin == bin) {
                move_piece(gpu, packings[i].piece, slab);
            }
        }
    }
    heap_free(packings);
    return status == CL_SUCCESS
               ? gpu->driver->ops->check(gpu->driver, "moving buffers", false, error)
               : status;
}

cl_int storage_upload(Gpu *gpu, DeviceStorage *to, size_t offset, const void *from, size_t size,
                      DeviceError *error)
{
    cl_int status = storage_will_be_replaced(gpu, to, offset, size, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    prepare_transfer(gpu);
    return gpu->api->write(gpu->driver, storage_range(to, offset, size), from, error);
}

cl_int storage_download(Gpu *gpu, void *to, DeviceStorage *from, size_t offset, size_t size,
                        DeviceError *error)
{
    cl_int status = storage_will_be_read(gpu, from, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    prepare_transfer(gpu);
    return gpu->api->read(gpu->driver, to, storage_range(from, offset, size), error);
}

cl_int storage_copy(Gpu *gpu, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                    size_t from_offset, size_t size, DeviceError *error)
{
    cl_int status = storage_will_be_read(gpu, from, error);
    if (status == CL_SUCCESS) {
        status = storage_will_be_replaced(gpu, to, to_offset, size, error);
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    prepare_transfer(gpu);
    gpu->api->copy(gpu->driver, storage_range(to, to_offset, size),
                   storage_range(from, from_offset, size));
    return gpu->driver->ops->check(gpu->driver, "copying a buffer", false, error);
}
