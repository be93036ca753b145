#include "devices/gpu/addresses.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/memory.h"
#include "support/heap.h"

cl_int fill_host_addresses(const Launch *launch, uint8_t *block, DeviceError *error)
{
    const IrKernel *kernel = launch->kernel->kernel;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const LaunchMemory *memory = &launch->memory[i];
        if (!memory->storage) {
            BufferAddress stray = {.start = memory->pointer_offset};
            memcpy(block + buffer_address_offset(kernel, i), &stray, sizeof stray);
            continue;
        }
        const uint8_t *bytes = memory_host_bytes(memory->root);
        if (!bytes) {
            return fail_on_host(error);
        }
        if ((uintptr_t)bytes % BUFFER_ADDRESS_ALIGNMENT != 0) {
            error->cpu_may_run_it = true;
            return device_fail(error, CL_OUT_OF_RESOURCES,
                               "it keeps pointers in memory, and the host memory of '%s' is not "
                               "aligned to %d bytes",
                               kernel->arguments.items[i].name, BUFFER_ADDRESS_ALIGNMENT);
        }
        BufferAddress address = {(uintptr_t)(bytes + memory->offset + memory->pointer_offset),
                                 memory->size - memory->pointer_offset};
        memcpy(block + buffer_address_offset(kernel, i), &address, sizeof address);
    }
    return CL_SUCCESS;
}

static int compare_starts(const void *a, const void *b)
{
    uint64_t first = ((const ReachableBuffer *)a)->start;
    uint64_t second = ((const ReachableBuffer *)b)->start;
    return (first > second) - (first < second);
}

// Returns how many distinct allocations it has put in order.
static size_t sort_allocations(const Gpu *gpu, const LaunchMemory *memory, size_t memory_count,
                               ReachableBuffer *entries)
{
    size_t count = 0;
    for (size_t i = 0; i < memory_count; i++) {
        const Memory *root = memory[i].root;
        if (memory[i].storage && root && root->is_svm) {
            entries[count++] =
                (ReachableBuffer){.start = (uintptr_t)root->user_pointer,
                                  .size = root->size,
                                  .device_address = storage_address(gpu, memory[i].storage)};
        }
    }
    qsort(entries, count, sizeof *entries, compare_starts);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (distinct == 0 || entries[distinct - 1].start != entries[i].start) {
            entries[distinct++] = entries[i];
        }
    }
    return distinct;
}

cl_int list_reachable(Gpu *gpu, const Launch *launch, Reachable *table, DeviceError *error)
{
    size_t memory_count = launch->kernel->kernel->arguments.count + launch->indirect_count;
    ReachableBuffer *entries = heap_alloc((memory_count + 1) * sizeof *entries);
    if (!entries) {
        return fail_on_host(error);
    }
    table->count = sort_allocations(gpu, launch->memory, memory_count, entries);
    size_t size = MAX(table->count, 1) * sizeof *entries;
    cl_int status = storage_allocate(gpu, size, &table->storage, error);
    if (status == CL_SUCCESS) {
        status = storage_upload(gpu, table->storage, 0, entries, size, error);
    }
    heap_free(entries);
    return status;
}
