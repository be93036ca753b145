#include "devices/gpu/bindings.h"

enum {
    WIDEST_ALIGNMENT = 16,
    LOCAL_SIZE_STEP = 256,
};

BoundRange range_of_storage(const DeviceStorage *storage)
{
    return (BoundRange){storage->slab->buffer, storage->offset, storage->size};
}

static bool is_same_range(BoundRange a, BoundRange b)
{
    return a.buffer == b.buffer && a.offset == b.offset && a.size == b.size;
}

void bind_range(Gpu *gpu, unsigned binding, BoundRange range)
{
    if (!is_same_range(gpu->bound[binding], range)) {
        gpu->bound[binding] = range;
        gpu->gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, binding, range.buffer,
                                (GLintptr)range.offset, (GLsizeiptr)range.size);
    }
}

size_t base_in_binding(const Bindings *bindings, const LaunchMemory *memory)
{
    return memory->offset + (bindings->are_slabs ? memory->storage->offset : 0);
}

// Each size is a shader of its own, so sizes are rounded up, by an eighth at most.
static uint32_t round_local_size(size_t size)
{
    size_t step = MAX(LOCAL_SIZE_STEP, ((size_t)1 << floor_log2(MAX(size, 1))) / 8);
    return (uint32_t)align_up(size, step);
}

static bool try_assigning(const Gpu *gpu, const Launch *launch, Bindings *bindings,
                          ArgumentPlace *places)
{
    const IrKernel *kernel = launch->kernel->kernel;
    unsigned end = SERVICE_BINDING + 1;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const LaunchMemory *memory = &launch->memory[i];
        IrArgumentKind kind = kernel->arguments.items[i].kind;
        places[i] = (ArgumentPlace){.binding = NO_BINDING};
        if (kind == IR_ARGUMENT_LOCAL) {
            places[i].local_size = round_local_size(memory->size);
        }
        if (!memory->storage) {
            continue;
        }
        const Slab *slab = memory->storage->slab;
        BoundRange range = bindings->are_slabs ? (BoundRange){slab->buffer, 0, slab->size}
                                               : range_of_storage(memory->storage);
        unsigned binding = SERVICE_BINDING + 1;
        while (binding < end && !is_same_range(bindings->ranges[binding], range)) {
            binding++;
        }
        if (binding == gpu->facts.target.block_count) {
            return false;
        }
        end = MAX(end, binding + 1);
        bindings->ranges[binding] = range;
        places[i].binding = (uint16_t)binding;
        if (bindings->are_slabs || memory->offset != 0) {
            places[i].base_alignment = 1U << __builtin_ctzll(memory->offset | WIDEST_ALIGNMENT);
        }
    }
    return true;
}

static size_t list_pieces(const Launch *launch, DeviceStorage **pieces)
{
    size_t count = 0;
    for (size_t i = 0; i < launch->kernel->kernel->arguments.count; i++) {
        DeviceStorage *storage = launch->memory[i].storage;
        size_t known = 0;
        while (known < count && pieces[known] != storage) {
            known++;
        }
        if (storage && known == count) {
            pieces[count++] = storage;
        }
    }
    return count;
}

cl_int assign_bindings(Gpu *gpu, const Launch *launch, Bindings *bindings, ArgumentPlace *places,
                       DeviceStorage **pieces, DeviceError *error)
{
    bindings->are_slabs = false;
    if (try_assigning(gpu, launch, bindings, places)) {
        return CL_SUCCESS;
    }
    bindings->are_slabs = true;
    if (try_assigning(gpu, launch, bindings, places)) {
        return CL_SUCCESS;
    }
    size_t count = list_pieces(launch, pieces);
    cl_int status = storage_gather(gpu, pieces, count, gpu->facts.target.block_count - 1, error);
    if (status == CL_SUCCESS) {
        try_assigning(gpu, launch, bindings, places);
    }
    return status;
}
