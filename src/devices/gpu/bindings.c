#include "devices/gpu/bindings.h"

#include <string.h>

#include "devices/gpu/claims.h"
#include "runtime/memory.h"
#include "support/heap.h"

enum {
    WIDEST_ALIGNMENT = 16,
    LOCAL_SIZE_STEP = 256,
};

void fill_pointer_slots(const Gpu *gpu, const Bindings *bindings, const Launch *launch,
                        uint8_t *block)
{
    const IrKernel *kernel = launch->kernel->kernel;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const LaunchMemory *memory = &launch->memory[i];
        const ArgumentPlace *place = &bindings->places[i];
        uint8_t *slot = block + kernel->arguments.items[i].offset;
        if (place->binding == BY_ADDRESS) {
            uint64_t start = memory->storage ? storage_address(gpu, memory->storage) : 0;
            uint64_t address = start + memory->offset + memory->pointer_offset;
            memcpy(slot, &address, sizeof address);
        } else if (place->base_alignment != 0) {
            uint32_t base = (uint32_t)(memory->storage->offset + memory->offset -
                                       bindings->ranges[place->binding].offset);
            memcpy(slot, &base, sizeof base);
        }
    }
}

// Each size is a shader of its own, so sizes are rounded up, by an eighth at most.
static uint32_t round_local_size(size_t size)
{
    size_t step = MAX(LOCAL_SIZE_STEP, ((size_t)1 << floor_log2(MAX(size, 1))) / 8);
    return (uint32_t)align_up(size, step);
}

// The place of an argument that has no storage.
static ArgumentPlace empty_place(const Launch *launch, size_t argument)
{
    bool is_local = launch->kernel->kernel->arguments.items[argument].kind == IR_ARGUMENT_LOCAL;
    return (ArgumentPlace){.local_size =
                               is_local ? round_local_size(launch->memory[argument].size) : 0,
                           .binding = NO_BINDING};
}

static uint8_t alignment_of(size_t offset)
{
    return (uint8_t)(1U << __builtin_ctzll(offset | WIDEST_ALIGNMENT));
}

// Of storage that is too large for a binding, only the part that the arguments cover is bound.
static BufferRange range_to_bind(const Gpu *gpu, const Launch *launch, const DeviceStorage *storage)
{
    if (storage->size <= gpu->facts.target.binding_size) {
        return storage_range(storage, 0, storage->size);
    }
    size_t start = storage->size;
    size_t end = 0;
    for (size_t i = 0; i < launch->kernel->kernel->arguments.count; i++) {
        const LaunchMemory *memory = &launch->memory[i];
        if (memory->storage == storage) {
            start = MIN(start, memory->offset);
            end = MAX(end, memory->offset + memory->size);
        }
    }
    start -= start % gpu->facts.binding_alignment;
    return storage_range(storage, start, align_up(end - start, gpu->facts.binding_alignment));
}

static unsigned count_bindings(const Gpu *gpu, BufferRange range)
{
    return (unsigned)divide_up(range.size, gpu->facts.target.binding_size);
}

// Gives the first binding of the range, which it adds at `end` if need be; or NO_BINDING.
static unsigned bind(const Gpu *gpu, Bindings *bindings, BufferRange range, unsigned *end)
{
    for (unsigned binding = SERVICE_BINDING + 1; binding < *end; binding++) {
        const BufferRange *known = &bindings->ranges[binding];
        if (known->buffer == range.buffer && known->offset == range.offset) {
            return binding;
        }
    }
    unsigned first = *end;
    if (first + count_bindings(gpu, range) > gpu->facts.target.block_count) {
        return NO_BINDING;
    }
    size_t step = gpu->facts.target.binding_size;
    for (size_t done = 0; done < range.size; done += step) {
        bindings->ranges[(*end)++] =
            (BufferRange){range.buffer, range.offset + done, MIN(range.size - done, step)};
    }
    return first;
}

static bool try_assigning(const Gpu *gpu, const Launch *launch, Bindings *bindings,
                          bool binds_slabs)
{
    const IrKernel *kernel = launch->kernel->kernel;
    unsigned end = SERVICE_BINDING + 1;
    bindings->binds_slabs = binds_slabs;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const LaunchMemory *memory = &launch->memory[i];
        ArgumentPlace *place = &bindings->places[i];
        *place = empty_place(launch, i);
        if (!memory->storage) {
            continue;
        }
        const Slab *slab = memory->storage->slab;
        BufferRange range = binds_slabs && slab->size <= gpu->facts.target.binding_size
                                ? (BufferRange){slab->buffer, 0, slab->size}
                                : range_to_bind(gpu, launch, memory->storage);
        place->binding = (uint16_t)bind(gpu, bindings, range, &end);
        if (place->binding == NO_BINDING) {
            return false;
        }
        place->extra_bindings = (uint8_t)(count_bindings(gpu, range) - 1);
        if (binds_slabs || memory->offset != 0) {
            place->base_alignment = alignment_of(memory->offset);
        }
    }
    return true;
}

static bool is_first_use(const Launch *launch, size_t argument)
{
    for (size_t i = 0; i < argument; i++) {
        if (launch->memory[i].storage == launch->memory[argument].storage) {
            return false;
        }
    }
    return launch->memory[argument].storage != NULL;
}

// Moves the pieces that fit a binding into as many slabs as the others leave bindings for.
static cl_int gather_pieces(Gpu *gpu, const Launch *launch, DeviceError *error)
{
    size_t argument_count = launch->kernel->kernel->arguments.count;
    DeviceStorage **pieces = heap_alloc(argument_count * sizeof *pieces);
    if (!pieces) {
        return fail_on_host(error);
    }
    size_t count = 0;
    unsigned taken = SERVICE_BINDING + 1;
    for (size_t i = 0; i < argument_count; i++) {
        DeviceStorage *storage = launch->memory[i].storage;
        if (!is_first_use(launch, i)) {
            continue;
        }
        if (storage->size <= gpu->facts.target.binding_size && !storage->is_exposed) {
            pieces[count++] = storage;
        } else {
            taken += count_bindings(gpu, range_to_bind(gpu, launch, storage));
        }
    }
    unsigned limit = gpu->facts.target.block_count;
    cl_int status = taken < limit ? storage_gather(gpu, pieces, count, limit - taken, error)
                                  : fail_for_lack_of_bindings(gpu, error);
    heap_free(pieces);
    return status;
}

// Bindings are preferred: their offsets have 32 bits, and they tell the compiler what cannot alias.
static bool needs_real_pointers(const Gpu *gpu, const Launch *launch)
{
    bool needs =
        launch->indirect_count > 0 || launch->may_reach_large_memory || launch->has_stray_pointer;
    for (size_t i = 0; i < launch->kernel->kernel->arguments.count; i++) {
        const LaunchMemory *memory = &launch->memory[i];
        needs |= memory->storage && (memory->storage->size > gpu->facts.target.binding_size ||
                                     (memory->root && memory->root->is_svm));
    }
    return needs;
}

static void place_by_address(const Launch *launch, Bindings *bindings)
{
    for (size_t i = 0; i < launch->kernel->kernel->arguments.count; i++) {
        const LaunchMemory *memory = &launch->memory[i];
        bindings->places[i] = empty_place(launch, i);
        if (memory->storage || memory->pointer_offset != 0) {
            bindings->places[i].binding = BY_ADDRESS;
            bindings->places[i].base_alignment =
                alignment_of(memory->offset + memory->pointer_offset);
        }
    }
}

cl_int assign_bindings(Gpu *gpu, const Launch *launch, Bindings *bindings, DeviceError *error)
{
    if (has_real_pointers(&gpu->facts)) {
        if (needs_real_pointers(gpu, launch) || !try_assigning(gpu, launch, bindings, false)) {
            place_by_address(launch, bindings);
        }
        return CL_SUCCESS;
    }
    if (try_assigning(gpu, launch, bindings, false) || try_assigning(gpu, launch, bindings, true)) {
        return CL_SUCCESS;
    }
    cl_int status = gather_pieces(gpu, launch, error);
    if (status == CL_SUCCESS && !try_assigning(gpu, launch, bindings, true)) {
        return fail_for_lack_of_bindings(gpu, error);
    }
    return status;
}
