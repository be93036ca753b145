// A mapping is listed in its root from the call that maps it until its unmap command has run.
#include "runtime/mapping.h"

#include "support/heap.h"
#include "support/thread.h"

struct Mapping {
    Transfer inward; // from the object to the mapped pointer
    cl_map_flags flags;
    bool is_active;  // its map command has run
    bool is_closing; // its unmap command is enqueued
    Mapping *next;
};

// Guards every list and the mappings' states.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

TAKE_AROUND_FORKS(lock)

static Memory *mapped_object(const Mapping *mapping)
{
    return mapping->inward.from.memory;
}

static bool is_for_writing(cl_map_flags flags)
{
    return flags != CL_MAP_READ;
}

static void remove_mapping(Mapping *mapping)
{
    Mapping **link = &mapped_object(mapping)->root->mappings;
    while (*link != mapping) {
        link = &(*link)->next;
    }
    *link = mapping->next;
    heap_free(mapping);
}

// Either command has its own copy of the mapping, as nothing forces a program to order the two.
typedef struct MapCommand {
    Transfer inward;
    cl_map_flags flags;
    Mapping *mapping;
} MapCommand;

static cl_int run_map(Event *command, DeviceError *error)
{
    const MapCommand *map = command->payload;
    cl_int status = CL_SUCCESS;
    if (!(map->flags & CL_MAP_WRITE_INVALIDATE_REGION)) {
        status = transfer_now(command->queue->executor, &map->inward, error);
    }
    pthread_mutex_lock(&lock);
    for (Mapping *each = map->inward.from.memory->root->mappings; each; each = each->next) {
        each->is_active |= each == map->mapping;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

static cl_int run_unmap(Event *command, DeviceError *error)
{
    const MapCommand *map = command->payload;
    if (!is_for_writing(map->flags)) {
        return CL_SUCCESS;
    }
    Transfer outward = map->inward;
    outward.to = map->inward.from;
    outward.from = map->inward.to;
    return transfer_now(command->queue->executor, &outward, error);
}

static void discard_unmap(Event *command)
{
    const MapCommand *map = command->payload;
    pthread_mutex_lock(&lock);
    remove_mapping(map->mapping);
    pthread_mutex_unlock(&lock);
}

static Event *create_command(const Submission *submission, const CommandOps *ops, Mapping *mapping)
{
    CommandShape shape = {submission->type, ops, 1, sizeof(MapCommand)};
    Event *command = command_create(submission->queue, &shape, submission->after.count);
    if (command) {
        *(MapCommand *)command->payload = (MapCommand){mapping->inward, mapping->flags, mapping};
        command_use(command, 0, mapped_object(mapping), is_for_writing(mapping->flags));
    }
    return command;
}

cl_int map_submit(const Submission *submission, const Area *area, const size_t extent[3],
                  cl_map_flags flags, void **pointer)
{
    static const CommandOps ops = {.run = run_map};
    Memory *root = area->memory->root;
    uint8_t *bytes = root->user_pointer ? root->user_pointer : memory_host_bytes(root);
    if (!bytes) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    bytes += area->memory->offset + area->offset;
    Area mapped = {
        .pointer = bytes, .row_pitch = area->row_pitch, .slice_pitch = area->slice_pitch};
    Mapping wanted = {.inward = {mapped, *area, {extent[0], extent[1], extent[2]}}, .flags = flags};
    Mapping *mapping = heap_copy(&wanted, sizeof wanted);
    Event *command = mapping ? create_command(submission, &ops, mapping) : NULL;
    if (!command) {
        heap_free(mapping);
        return CL_OUT_OF_HOST_MEMORY;
    }
    pthread_mutex_lock(&lock);
    mapping->next = root->mappings;
    root->mappings = mapping;
    pthread_mutex_unlock(&lock);

    cl_int status = queue_submit(submission, command);
    if (status == CL_SUCCESS) {
        *pointer = bytes;
    } else {
        pthread_mutex_lock(&lock);
        remove_mapping(mapping);
        pthread_mutex_unlock(&lock);
    }
    return status;
}

static bool is_open_on(const Mapping *mapping, const Memory *memory)
{
    return mapped_object(mapping) == memory && !mapping->is_closing;
}

cl_int unmap_submit(const Submission *submission, Memory *memory, const void *pointer)
{
    static const CommandOps ops = {.run = run_unmap, .discard = discard_unmap};
    pthread_mutex_lock(&lock);
    Mapping *mapping = memory->root->mappings;
    while (mapping && !(is_open_on(mapping, memory) && mapping->inward.to.pointer == pointer)) {
        mapping = mapping->next;
    }
    Event *command = mapping ? create_command(submission, &ops, mapping) : NULL;
    if (command) {
        mapping->is_closing = true;
    }
    pthread_mutex_unlock(&lock);
    if (!command) {
        return mapping ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_VALUE;
    }
    return queue_submit(submission, command);
}

cl_uint mapping_count(const Memory *memory)
{
    cl_uint count = 0;
    pthread_mutex_lock(&lock);
    for (const Mapping *mapping = memory->root->mappings; mapping; mapping = mapping->next) {
        count += is_open_on(mapping, memory);
    }
    pthread_mutex_unlock(&lock);
    return count;
}

cl_map_flags mapping_open_flags(const Memory *memory)
{
    cl_map_flags flags = 0;
    pthread_mutex_lock(&lock);
    for (const Mapping *each = memory->root->mappings; each; each = each->next) {
        size_t start = mapped_object(each)->offset + each->inward.from.offset;
        bool overlaps = start < memory->offset + memory->size &&
                        memory->offset < start + each->inward.extent[0];
        if (overlaps && !each->is_closing) {
            flags |= is_for_writing(each->flags) ? CL_MAP_WRITE : CL_MAP_READ;
        }
    }
    pthread_mutex_unlock(&lock);
    return flags;
}

void mapping_forget_all(const Memory *memory)
{
    pthread_mutex_lock(&lock);
    for (Mapping *mapping = memory->root->mappings, *next = NULL; mapping; mapping = next) {
        next = mapping->next;
        if (mapped_object(mapping) == memory) {
            remove_mapping(mapping);
        }
    }
    pthread_mutex_unlock(&lock);
}

ByteRange mapping_next_being_written(const Memory *root, size_t offset)
{
    ByteRange first = {root->size, root->size};
    if (root->user_pointer && root->user_pointer != root->host) {
        return first;
    }
    pthread_mutex_lock(&lock);
    for (const Mapping *mapping = root->mappings; mapping; mapping = mapping->next) {
        const Area *area = &mapping->inward.from;
        size_t start = area->memory->offset + area->offset;
        size_t end = start + area_span(area, mapping->inward.extent);
        if (mapping->is_active && is_for_writing(mapping->flags) && end > offset &&
            start < first.start) {
            first = (ByteRange){start, end};
        }
    }
    pthread_mutex_unlock(&lock);
    return first;
}
