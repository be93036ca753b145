// A mapping is open from the call that maps it to the call that unmaps it. One for writing is being
// written from when its map command has run until its unmap command has. Interval trees list the
// mappings in each state, by their offsets in the root, so that no call costs more with more of
// them.
#include "runtime/mapping.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/coherence.h"
#include "runtime/command_facts.h"
#include "support/heap.h"
#include "support/thread.h"

typedef struct Mapping {
    Transfer inward; // from the object to the mapped pointer
    cl_map_flags flags;

    unsigned references; // one for the map command, and one that passes to the unmap command
    bool is_being_written;
    bool has_ended; // nothing forces a program to order the two commands
    Interval open_in_object;
    Interval open_in_root;
    Interval being_written;
} Mapping;

// Guards every tree and the mappings' states.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

TAKE_AROUND_FORKS(lock)

static Memory *mapped_object(const Mapping *mapping)
{
    return mapping->inward.from.memory;
}

static bool is_for_writing(const Mapping *mapping)
{
    return mapping->flags != CL_MAP_READ;
}

// Where the program sees the root's first byte. NULL before the first mapping.
static uint8_t *mapped_base(const Memory *root)
{
    return root->user_pointer ? root->user_pointer : root->host;
}

// These need the lock.

static void open_mapping(Mapping *mapping)
{
    Memory *memory = mapped_object(mapping);
    interval_tree_add(&memory->open_mappings, &mapping->open_in_object);
    interval_tree_add(&memory->root->open_for[is_for_writing(mapping)], &mapping->open_in_root);
}

static void close_mapping(Mapping *mapping)
{
    Memory *memory = mapped_object(mapping);
    interval_tree_remove(&memory->open_mappings, &mapping->open_in_object);
    interval_tree_remove(&memory->root->open_for[is_for_writing(mapping)], &mapping->open_in_root);
}

static void release_mapping(Mapping *mapping)
{
    if (--mapping->references == 0) {
        heap_free(mapping);
    }
}

static void stop_writing(Mapping *mapping)
{
    if (mapping->is_being_written) {
        interval_tree_remove(&mapped_object(mapping)->root->being_written, &mapping->being_written);
    }
    mapping->is_being_written = false;
    mapping->has_ended = true;
}

static void end_mapping(Mapping *mapping)
{
    stop_writing(mapping);
    release_mapping(mapping);
}

// What a copy may overwrite

typedef struct Spared {
    ByteRange *items; // NULL while they are only counted
    size_t count;
} Spared;

static void spare(Spared *spared, size_t start, size_t end)
{
    if (spared->items) {
        spared->items[spared->count] = (ByteRange){start, end};
    }
    spared->count++;
}

static size_t row_start(size_t row, const size_t extent[3], size_t row_pitch, size_t slice_pitch)
{
    return row % extent[1] * row_pitch + row / extent[1] * slice_pitch;
}

static bool spare_mapped_rows(const Interval *interval, void *spared)
{
    const Mapping *mapping = interval->owner;
    const Area *area = &mapping->inward.from;
    const size_t *extent = mapping->inward.extent;
    for (size_t row = 0; row < extent[1] * extent[2]; row++) {
        size_t start = interval->start + row_start(row, extent, area->row_pitch, area->slice_pitch);
        spare(spared, start, start + extent[0]);
    }
    return false;
}

// The program may keep other things there, such as the rows of another image.
static void spare_gaps_between_rows(const Memory *root, Spared *spared)
{
    const ImageLayout *image = &root->image;
    size_t rows = image->extent[1] * image->extent[2];
    size_t row_size = image->extent[0] * image->pixel_size;
    for (size_t row = 0; row < rows && rows * row_size < root->size; row++) {
        size_t start = row_start(row, image->extent, image->row_pitch, image->slice_pitch);
        size_t next = row_start(row + 1, image->extent, image->row_pitch, image->slice_pitch);
        spare(spared, start + row_size, next);
    }
}

static void list_spared(const Memory *root, ByteRange within, Spared *spared)
{
    spared->count = 0;
    interval_tree_search(&root->being_written, within.start, within.end, spare_mapped_rows, spared);
    if (memory_is_image(root)) {
        spare_gaps_between_rows(root, spared);
    }
}

static int compare_starts(const void *left, const void *right)
{
    const ByteRange *a = left;
    const ByteRange *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

bool mapping_find_replaceable(const Memory *root, const uint8_t *target, ByteRange within,
                              ByteRanges *found)
{
    bool is_seen = target == mapped_base(root);
    Spared spared = {0};
    pthread_mutex_lock(&lock);
    if (is_seen) {
        list_spared(root, within, &spared);
    }
    spared.items = heap_alloc((spared.count + 1) * sizeof *spared.items);
    if (is_seen && spared.items) {
        list_spared(root, within, &spared);
    }
    pthread_mutex_unlock(&lock);
    if (!spared.items) {
        return false;
    }
    qsort(spared.items, spared.count, sizeof *spared.items, compare_starts);
    spare(&spared, within.end, within.end);

    // Each spared range gives at most one gap, which takes its place in the array.
    *found = (ByteRanges){.items = spared.items};
    size_t at = within.start;
    for (size_t i = 0; i < spared.count; i++) {
        ByteRange range = spared.items[i];
        size_t end = MIN(range.start, within.end);
        if (end > at) {
            found->items[found->count++] = (ByteRange){at, end};
        }
        at = MAX(at, range.end);
    }
    return true;
}

// The commands

// The long way round, for a region that overlaps one that the program is writing.
static cl_int fill_around_writes(const Mapping *mapping, DeviceError *error)
{
    Memory *root = mapped_object(mapping)->root;
    LaunchMemory on_host;
    cl_int status = memory_fetch(root, HOST, &on_host, error);
    uint8_t *base = mapped_base(root);
    if (status != CL_SUCCESS || base == on_host.host) {
        return status;
    }
    ByteRange span = {mapping->being_written.start, mapping->being_written.end};
    ByteRanges parts;
    if (!mapping_find_replaceable(root, base, span, &parts)) {
        return device_fail(error, CL_OUT_OF_HOST_MEMORY, "there is no memory to map a region");
    }
    for (size_t i = 0; i < parts.count; i++) {
        ByteRange part = parts.items[i];
        memcpy(base + part.start, root->host + part.start, part.end - part.start);
    }
    heap_free(parts.items);
    return CL_SUCCESS;
}

static cl_int fill_mapping(Executor *executor, const Mapping *mapping, DeviceError *error)
{
    Memory *root = mapped_object(mapping)->root;
    if (root->exposed_by) {
        // This waits for the device, since a later command may take the mapping as host memory.
        return memory_make_room(root, HOST, &(LaunchMemory){0}, error);
    }
    if (mapping->flags & CL_MAP_WRITE_INVALIDATE_REGION ||
        (mapped_base(root) == root->host && memory_is_current(root, HOST))) {
        return CL_SUCCESS;
    }
    const Interval *span = &mapping->being_written;
    pthread_mutex_lock(&lock);
    bool overlaps = interval_tree_search(&root->being_written, span->start, span->end, NULL, NULL);
    pthread_mutex_unlock(&lock);
    return overlaps ? fill_around_writes(mapping, error)
                    : transfer_now(executor, &mapping->inward, error);
}

static Mapping *mapping_of(const Event *command)
{
    return *(Mapping *const *)command->payload;
}

static cl_int run_map(Event *command, DeviceError *error)
{
    Mapping *mapping = mapping_of(command);
    cl_int status = fill_mapping(command->queue->executor, mapping, error);
    pthread_mutex_lock(&lock);
    if (status == CL_SUCCESS && is_for_writing(mapping) && !mapping->has_ended) {
        mapping->is_being_written = true;
        interval_tree_add(&mapped_object(mapping)->root->being_written, &mapping->being_written);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

static void describe_map(Event *command, CommandFacts *facts)
{
    facts->transfer_name = "map";
    facts->box = mapping_of(command)->inward;
    facts->map_flags = mapping_of(command)->flags;
}

static void discard_map(Event *command)
{
    pthread_mutex_lock(&lock);
    release_mapping(mapping_of(command));
    pthread_mutex_unlock(&lock);
}

static Transfer outward_transfer(const Mapping *mapping)
{
    Transfer outward = mapping->inward;
    outward.to = mapping->inward.from;
    outward.from = mapping->inward.to;
    return outward;
}

static cl_int write_back(Executor *executor, const Mapping *mapping, DeviceError *error)
{
    Memory *root = mapped_object(mapping)->root;
    if (root->exposed_by) {
        memory_mark_written(root, executor);
        return CL_SUCCESS;
    }
    Transfer outward = outward_transfer(mapping);
    return transfer_now(executor, &outward, error);
}

static cl_int run_unmap(Event *command, DeviceError *error)
{
    Mapping *mapping = mapping_of(command);
    if (!is_for_writing(mapping)) {
        return CL_SUCCESS;
    }
    cl_int status = write_back(command->queue->executor, mapping, error);
    // This must come before another device has its turn with the object, as discard_unmap does not.
    pthread_mutex_lock(&lock);
    stop_writing(mapping);
    pthread_mutex_unlock(&lock);
    return status;
}

static void describe_unmap(Event *command, CommandFacts *facts)
{
    const Mapping *mapping = mapping_of(command);
    facts->transfer_name = "unmap";
    facts->box = is_for_writing(mapping) ? outward_transfer(mapping) : (Transfer){0};
    facts->map_flags = mapping->flags;
}

static void discard_unmap(Event *command)
{
    pthread_mutex_lock(&lock);
    end_mapping(mapping_of(command));
    pthread_mutex_unlock(&lock);
}

static Event *create_command(const Submission *submission, const CommandOps *ops, Mapping *mapping)
{
    CommandShape shape = {submission->type, ops, 1, sizeof(Mapping *)};
    Event *command = command_create(submission->queue, &shape, submission->after.count);
    if (command) {
        *(Mapping **)command->payload = mapping;
        command_use(command, 0, mapped_object(mapping), is_for_writing(mapping));
    }
    return command;
}

cl_int map_submit(const Submission *submission, const Area *area, const size_t extent[3],
                  cl_map_flags flags, void **pointer)
{
    static const CommandOps ops = {run_map, discard_map, describe_map};
    Memory *root = area->memory->root;
    uint8_t *bytes = root->user_pointer ? root->user_pointer : memory_bytes_to_map(root);
    Mapping *mapping = bytes ? heap_alloc(sizeof *mapping) : NULL;
    if (!mapping) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    size_t start = area->memory->offset + area->offset;
    Area mapped = {
        .pointer = bytes + start, .row_pitch = area->row_pitch, .slice_pitch = area->slice_pitch};
    Interval span = {.start = start, .end = start + area_span(area, extent), .owner = mapping};
    *mapping = (Mapping){
        .inward = {mapped, *area, {extent[0], extent[1], extent[2]}},
        .flags = flags,
        .references = 2,
        .open_in_object = span,
        .open_in_root = span,
        .being_written = span,
    };
    Event *command = create_command(submission, &ops, mapping);
    if (!command) {
        heap_free(mapping);
        return CL_OUT_OF_HOST_MEMORY;
    }
    cl_int status = queue_submit(submission, command);
    pthread_mutex_lock(&lock);
    if (status == CL_SUCCESS) {
        open_mapping(mapping);
        *pointer = mapped.pointer;
    } else {
        end_mapping(mapping);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

cl_int unmap_submit(const Submission *submission, Memory *memory, const void *pointer)
{
    static const CommandOps ops = {run_unmap, discard_unmap, describe_unmap};
    size_t start = (uintptr_t)pointer - (uintptr_t)mapped_base(memory->root);
    pthread_mutex_lock(&lock);
    const Interval *found = interval_tree_find(&memory->open_mappings, start);
    Event *command = found ? create_command(submission, &ops, found->owner) : NULL;
    if (command) {
        close_mapping(found->owner);
    }
    pthread_mutex_unlock(&lock);
    if (!command) {
        return found ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_VALUE;
    }
    return queue_submit(submission, command);
}

cl_uint mapping_count(const Memory *memory)
{
    pthread_mutex_lock(&lock);
    size_t count = memory->open_mappings.count;
    pthread_mutex_unlock(&lock);
    return (cl_uint)count;
}

cl_map_flags mapping_open_flags(const Memory *memory)
{
    const IntervalTree *open_for = memory->root->open_for;
    size_t end = memory->offset + memory->size;
    pthread_mutex_lock(&lock);
    bool reads = interval_tree_search(&open_for[false], memory->offset, end, NULL, NULL);
    bool writes = interval_tree_search(&open_for[true], memory->offset, end, NULL, NULL);
    pthread_mutex_unlock(&lock);
    return (reads ? CL_MAP_READ : 0) | (writes ? CL_MAP_WRITE : 0);
}

void mapping_forget_all(Memory *memory)
{
    pthread_mutex_lock(&lock);
    while (memory->open_mappings.root) {
        Mapping *mapping = memory->open_mappings.root->owner;
        close_mapping(mapping);
        end_mapping(mapping);
    }
    pthread_mutex_unlock(&lock);
}
