// Device memory. Small pieces are carved from shared buffers, the slabs, so that a kernel with
// more buffers than the driver has bindings can reach them all; a large piece is a slab by itself.
#pragma once

#include "devices/gpu/gpu.h"

typedef struct Slab {
    DriverBuffer buffer;
    size_t size;
    size_t used;
    DeviceStorage *first; // in order of offset
    DeviceStorage *last;
    struct Slab *next;
} Slab;

struct DeviceStorage {
    Slab *slab;
    size_t offset;
    size_t size; // a multiple of the binding alignment
    DeviceStorage *previous;
    DeviceStorage *next;
    uint64_t read_epoch; // when a shader last used it
    uint64_t write_epoch;
    bool is_exposed;          // to the host, so it must not move
    bool has_contents;        // something has written it
    struct Texture *textures; // see textures.h
};

cl_int storage_allocate(Gpu *gpu, size_t size, DeviceStorage **storage, DeviceError *error);
void storage_release(Gpu *gpu, DeviceStorage *storage);
void storage_release_all(Gpu *gpu);

BufferRange storage_range(const DeviceStorage *storage, size_t offset, size_t size);
// Each is only for a GPU whose facts say that it has such.
uint64_t storage_address(const Gpu *gpu, const DeviceStorage *storage);
uint8_t *storage_expose(Gpu *gpu, DeviceStorage *storage);

// Moves distinct pieces until they lie in no more than so many slabs, each of which fits a binding.
cl_int storage_gather(Gpu *gpu, DeviceStorage *const *pieces, size_t count, size_t slab_limit,
                      DeviceError *error);
cl_int fail_for_lack_of_bindings(const Gpu *gpu, DeviceError *error);

cl_int storage_upload(Gpu *gpu, DeviceStorage *to, size_t offset, const void *from, size_t size,
                      DeviceError *error);
cl_int storage_download(Gpu *gpu, void *to, DeviceStorage *from, size_t offset, size_t size,
                        DeviceError *error);
cl_int storage_copy(Gpu *gpu, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                    size_t from_offset, size_t size, DeviceError *error);

// Makes what earlier dispatches did visible to later ones.
void order_dispatches(Gpu *gpu);
// Makes it visible to transfers too.
void prepare_transfer(Gpu *gpu);
