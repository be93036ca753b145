// `current_places` has a bit for host memory and one for each device. Bytes pass from one device to
// another through the host.
#include "runtime/coherence.h"

#include <string.h>

#include "runtime/context.h"
#include "runtime/graph.h"
#include "runtime/mapping.h"
#include "runtime/scheduler.h"
#include "support/heap.h"

enum {
    HOST_BIT = 1U << DEVICE_LIMIT,
    STAGING_SIZE = 1 << 20,
};

static unsigned place_bit(const Executor *place)
{
    return place && executor_has_storage(place) ? 1U << place->index : HOST_BIT;
}

static unsigned current_places(const Memory *memory)
{
    return atomic_load_explicit(&memory->root->current_places, memory_order_acquire);
}

bool memory_is_current(const Memory *memory, const Executor *place)
{
    return (current_places(memory) & place_bit(place)) != 0;
}

bool memory_is_blank(const Memory *memory)
{
    return current_places(memory) == 0;
}

void memory_mark_written(Memory *memory, const Executor *place)
{
    atomic_store_explicit(&memory->root->current_places, place_bit(place), memory_order_release);
}

cl_int memory_make_room(Memory *memory, Executor *place, LaunchMemory *found, DeviceError *error)
{
    Memory *root = memory->root;
    if (place_bit(place) == HOST_BIT) {
        uint8_t *bytes = memory_host_bytes(root);
        if (!bytes) {
            return device_fail(error, CL_OUT_OF_HOST_MEMORY,
                               "there is no host memory for a buffer of %zu bytes", root->size);
        }
        *found = (LaunchMemory){.host = bytes + memory->offset, .size = memory->size};
        // The device may still be at work on these very bytes. The caller owns it.
        Device *sharer = root->exposed_by ? &root->exposed_by->device : NULL;
        return sharer ? sharer->ops->finish(sharer, error) : CL_SUCCESS;
    }
    DeviceCopy *copy = &root->copies[place->index];
    cl_int status = CL_SUCCESS;
    if (!copy->storage) {
        copy->executor = place;
        status = executor_allocate(place, root->size, &copy->storage, error);
        if (status == CL_SUCCESS && root->is_svm && place->device.ops->share) {
            place->device.ops->share(&place->device, copy->storage, root->user_pointer,
                                     root->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
        }
    }
    *found = (LaunchMemory){
        .storage = copy->storage, .root = root, .offset = memory->offset, .size = memory->size};
    return status;
}

static void expose_storage(Executor *executor, void *context)
{
    Memory *root = context;
    LaunchMemory found;
    if (root->host || memory_make_room(root, executor, &found, &(DeviceError){0}) != CL_SUCCESS) {
        return;
    }
    uint8_t *bytes = executor->device.ops->expose(&executor->device, found.storage);
    if (atomic_compare_exchange_strong(&root->host, &(uint8_t *){NULL}, bytes)) {
        root->exposed_by = executor;
    }
}

uint8_t *memory_bytes_to_map(Memory *root)
{
    Executor *device = root->context->made_with.devices.items[0];
    if (!root->host && !root->context->moves_memory && device->device.info.shares_host_memory) {
        scheduler_call(device, expose_storage, root);
    }
    return memory_host_bytes(root);
}

typedef struct Download {
    Memory *root;
    cl_int status;
    DeviceError *error;
} Download;

static cl_int download_bytes(Executor *executor, const Download *download, uint8_t *to,
                             ByteRange range)
{
    DeviceStorage *storage = download->root->copies[executor->index].storage;
    return executor->device.ops->download(&executor->device, to, storage, range.start,
                                          range.end - range.start, download->error);
}

// Each download waits for the device, so parts that lie close together come in one. Returns how
// many it has dealt with.
static size_t download_some_parts(Executor *executor, Download *download, const ByteRange *parts,
                                  size_t count)
{
    size_t taken = 1;
    while (taken < count && parts[taken].end - parts[0].start <= STAGING_SIZE) {
        taken++;
    }
    ByteRange span = {parts[0].start, parts[taken - 1].end};
    uint8_t *host = download->root->host;
    uint8_t *staging = taken > 1 ? heap_resize(NULL, span.end - span.start) : NULL;
    if (!staging) {
        download->status = download_bytes(executor, download, host + span.start, parts[0]);
        return 1;
    }
    download->status = download_bytes(executor, download, staging, span);
    for (size_t i = 0; i < taken && download->status == CL_SUCCESS; i++) {
        memcpy(host + parts[i].start, staging + (parts[i].start - span.start),
               parts[i].end - parts[i].start);
    }
    heap_free(staging);
    return taken;
}

// What the program is writing through a mapping is newer than the device's copy.
static void download_unmapped_parts(Executor *executor, void *context)
{
    Download *download = context;
    Memory *root = download->root;
    ByteRanges parts;
    if (!mapping_find_replaceable(root, root->host, (ByteRange){0, root->size}, &parts)) {
        download->status = device_fail(download->error, CL_OUT_OF_HOST_MEMORY,
                                       "there is no memory to move a buffer");
        return;
    }
    for (size_t done = 0; done < parts.count && download->status == CL_SUCCESS;) {
        done += download_some_parts(executor, download, parts.items + done, parts.count - done);
    }
    heap_free(parts.items);
}

static cl_int bring_contents(Memory *root, Executor *place, DeviceError *error)
{
    if (place_bit(place) == HOST_BIT) {
        Executor *source = root->copies[__builtin_ctz(current_places(root))].executor;
        Download download = {root, CL_SUCCESS, error};
        return scheduler_call(source, download_unmapped_parts, &download)
                   ? download.status
                   : executor_fail_as_orphan(source, error);
    }
    LaunchMemory on_host;
    cl_int status = memory_fetch(root, HOST, &on_host, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    return place->device.ops->upload(&place->device, root->copies[place->index].storage, 0,
                                     root->host, root->size, error);
}

cl_int memory_fetch(Memory *memory, Executor *place, LaunchMemory *found, DeviceError *error)
{
    cl_int status = memory_make_room(memory, place, found, error);
    if (status != CL_SUCCESS || memory_is_current(memory, place)) {
        return status;
    }
    if (!memory_is_blank(memory) && !memory->root->exposed_by) {
        status = bring_contents(memory->root, place, error);
    }
    if (status == CL_SUCCESS) {
        atomic_fetch_or(&memory->root->current_places, place_bit(place));
    }
    return status;
}

static unsigned *claims_like(const MemoryUse *use)
{
    Memory *root = use->memory->root;
    return use->is_exclusive ? &root->exclusive_claims : &root->shared_claims;
}

bool memory_try_claim(Event *command)
{
    for (unsigned i = 0; i < command->use_count; i++) {
        MemoryUse *use = &command->uses[i];
        if (use->memory) {
            const Memory *root = use->memory->root;
            use->is_exclusive = use->writes || !memory_is_current(root, event_executor(command));
            if (root->exclusive_claims > 0 || (use->is_exclusive && root->shared_claims > 0)) {
                return false;
            }
        }
    }
    for (unsigned i = 0; i < command->use_count; i++) {
        if (command->uses[i].memory) {
            ++*claims_like(&command->uses[i]);
        }
    }
    return true;
}

void memory_end_claim(Event *command)
{
    for (unsigned i = 0; i < command->use_count; i++) {
        if (command->uses[i].memory) {
            --*claims_like(&command->uses[i]);
        }
    }
}
