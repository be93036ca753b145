// A transfer works on each object where it already is, so reading or writing a buffer that lives on
// a device goes straight between that device and the program's pointer.
#include "runtime/transfer.h"

#include <assert.h>
#include <string.h>

#include "runtime/coherence.h"
#include "runtime/command_facts.h"
#include "runtime/svm.h"
#include "support/heap.h"

enum {
    LONG_TRANSFER_SIZE = 1 << 20,
    FILL_SEED_SIZE = 16 << 10, // stays in the nearest cache; a multiple of every pattern
    STAGING_LIMIT = 16 << 20,
    DOWNLOAD_COST_IN_BYTES = 16 << 10,
};

// An area, found in one place.
typedef struct Side {
    Executor *place;
    DeviceStorage *storage; // NULL in host memory
    uint8_t *host;
    size_t offset;
    size_t row_pitch;
    size_t slice_pitch;
} Side;

size_t area_span(const Area *area, const size_t extent[3])
{
    return (extent[2] - 1) * area->slice_pitch + (extent[1] - 1) * area->row_pitch + extent[0];
}

static size_t volume(const size_t extent[3])
{
    return extent[0] * extent[1] * extent[2];
}

static Side side_of(const Area *area, Executor *place, const LaunchMemory *found)
{
    return (Side){place,           found->storage,   found->host, found->offset + area->offset,
                  area->row_pitch, area->slice_pitch};
}

// The program uses a fine-grained allocation unannounced, so no device may keep a copy of it.
static bool stays_on_host(const Area *area, const Executor *executor)
{
    return area->memory && area->memory->is_svm && executor && !svm_suits(area->memory, executor);
}

static cl_int find_source(Executor *executor, const Area *area, Side *side, DeviceError *error)
{
    executor = stays_on_host(area, executor) ? HOST : executor;
    LaunchMemory found = {.host = area->pointer};
    Executor *place = HOST;
    cl_int status = CL_SUCCESS;
    if (area->memory) {
        Memory *root = area->memory->root;
        if (memory_is_current(root, executor) || (memory_is_blank(root) && !root->host)) {
            place = executor;
        }
        status = memory_fetch(area->memory, place, &found, error);
    }
    *side = side_of(area, place, &found);
    return status;
}

static cl_int find_target(Executor *executor, const Area *area, const size_t extent[3], Side *side,
                          DeviceError *error)
{
    executor = stays_on_host(area, executor) ? HOST : executor;
    LaunchMemory found = {.host = area->pointer};
    Executor *place = HOST;
    cl_int status = CL_SUCCESS;
    Memory *memory = area->memory;
    if (memory && (volume(extent) == memory->root->size || memory_is_blank(memory))) {
        place = executor;
        status = memory_make_room(memory, place, &found, error);
    } else if (memory) {
        place = memory_is_current(memory, executor) ? executor : HOST;
        status = memory_fetch(memory, place, &found, error);
    }
    *side = side_of(area, place, &found);
    return status;
}

static size_t row_offset(const Side *side, size_t row, const size_t extent[3])
{
    return side->offset + row % extent[1] * side->row_pitch + row / extent[1] * side->slice_pitch;
}

// Makes rows as long as both sides allow.
static void join_rows(const Side *a, const Side *b, size_t extent[3])
{
    if (extent[1] == 1 || (a->row_pitch == extent[0] && b->row_pitch == extent[0])) {
        extent[0] *= extent[1];
        extent[1] = 1;
        if (a->slice_pitch == extent[0] && b->slice_pitch == extent[0]) {
            extent[0] *= extent[2];
            extent[2] = 1;
        }
    }
}

static cl_int copy_bytes(const Side *to, size_t to_offset, const Side *from, size_t from_offset,
                         size_t size, DeviceError *error)
{
    assert((to->place || !to->storage) && (from->place || !from->storage));
    if (to->storage) {
        Device *device = &to->place->device;
        return from->storage ? device->ops->copy(device, to->storage, to_offset, from->storage,
                                                 from_offset, size, error)
                             : device->ops->upload(device, to->storage, to_offset,
                                                   from->host + from_offset, size, error);
    }
    if (from->storage) {
        Device *device = &from->place->device;
        return device->ops->download(device, to->host + to_offset, from->storage, from_offset, size,
                                     error);
    }
    if (to->host + to_offset != from->host + from_offset) {
        memmove(to->host + to_offset, from->host + from_offset, size);
    }
    return CL_SUCCESS;
}

static cl_int copy_rows(const Side *to, const Side *from, const size_t extent[3],
                        DeviceError *error)
{
    cl_int status = CL_SUCCESS;
    for (size_t row = 0; row < extent[1] * extent[2] && status == CL_SUCCESS; row++) {
        status = copy_bytes(to, row_offset(to, row, extent), from, row_offset(from, row, extent),
                            extent[0], error);
    }
    return status;
}

// Each download waits for the device, so rows that lie close together come in one.
static cl_int copy_box(const Side *to, const Side *from, const size_t extent[3], DeviceError *error)
{
    size_t rows = extent[1] * extent[2];
    size_t span = row_offset(from, rows - 1, extent) + extent[0] - from->offset;
    Side staging = {.row_pitch = from->row_pitch, .slice_pitch = from->slice_pitch};
    if (from->storage && !to->storage && rows > 1 && span <= STAGING_LIMIT &&
        span / rows <= DOWNLOAD_COST_IN_BYTES) {
        staging.host = heap_resize(NULL, span);
    }
    if (!staging.host) {
        return copy_rows(to, from, extent, error);
    }
    cl_int status = copy_bytes(&staging, 0, from, from->offset, span, error);
    if (status == CL_SUCCESS) {
        status = copy_rows(to, &staging, extent, error);
    }
    heap_free(staging.host);
    return status;
}

cl_int transfer_now(Executor *executor, const Transfer *transfer, DeviceError *error)
{
    size_t extent[3] = {transfer->extent[0], transfer->extent[1], transfer->extent[2]};
    if (volume(extent) == 0) {
        return CL_SUCCESS;
    }
    Side from;
    Side to;
    cl_int status = find_source(executor, &transfer->from, &from, error);
    if (status == CL_SUCCESS) {
        status = find_target(executor, &transfer->to, extent, &to, error);
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    join_rows(&to, &from, extent);
    status = copy_box(&to, &from, extent, error);
    if (status == CL_SUCCESS && transfer->to.memory) {
        memory_mark_written(transfer->to.memory, to.place);
    }
    return status;
}

static cl_int run_transfer(Event *command, DeviceError *error)
{
    return transfer_now(command->queue->executor, command->payload, error);
}

static void describe_transfer(Event *command, CommandFacts *facts)
{
    Transfer *transfer = command->payload;
    facts->box = *transfer;
    facts->transfer_name = "copy";
    if (transfer->from.memory && !transfer->to.memory) {
        facts->transfer_name = "read";
        facts->destination = &transfer->to;
    } else if (transfer->to.memory && !transfer->from.memory) {
        facts->transfer_name = "write";
    }
}

cl_int transfer_submit(const Submission *submission, const Transfer *transfer)
{
    static const CommandOps ops = {.run = run_transfer, .describe = describe_transfer};
    CommandShape shape = {submission->type, &ops, 2, sizeof *transfer};
    Event *command = command_create(submission->queue, &shape, submission->after.count);
    if (!command) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    *(Transfer *)command->payload = *transfer;
    command->is_long = volume(transfer->extent) >= LONG_TRANSFER_SIZE;
    if (transfer->to.memory) {
        command_use(command, 0, transfer->to.memory, true);
    }
    if (transfer->from.memory) {
        command_use(command, 1, transfer->from.memory, false);
    }
    return queue_submit(submission, command);
}

// In host memory the seed is repeated. On a device it is sent once, and what is there is doubled.
static cl_int fill_row(const Side *to, size_t offset, size_t size, const Side *seed,
                       DeviceError *error)
{
    cl_int status = CL_SUCCESS;
    for (size_t done = 0, step = 0; done < size && status == CL_SUCCESS; done += step) {
        bool doubles = to->storage && done > 0;
        step = MIN(size - done, doubles ? done : FILL_SEED_SIZE);
        status =
            copy_bytes(to, offset + done, doubles ? to : seed, doubles ? offset : 0, step, error);
    }
    return status;
}

static cl_int run_fill(Event *command, DeviceError *error)
{
    const Fill *fill = command->payload;
    size_t extent[3] = {fill->extent[0], fill->extent[1], fill->extent[2]};
    Side to;
    cl_int status = find_target(command->queue->executor, &fill->to, extent, &to, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    join_rows(&to, &to, extent);

    uint8_t repeated[FILL_SEED_SIZE];
    memcpy(repeated, fill->pattern, fill->pattern_size);
    for (size_t size = fill->pattern_size; size < MIN(extent[0], sizeof repeated); size *= 2) {
        memcpy(repeated + size, repeated, size);
    }
    Side seed = {.host = repeated};
    for (size_t row = 0; row < extent[1] * extent[2] && status == CL_SUCCESS; row++) {
        status = fill_row(&to, row_offset(&to, row, extent), extent[0], &seed, error);
    }
    if (status == CL_SUCCESS && fill->to.memory) {
        memory_mark_written(fill->to.memory, to.place);
    }
    return status;
}

static void describe_fill(Event *command, CommandFacts *facts)
{
    const Fill *fill = command->payload;
    facts->transfer_name = "fill";
    facts->box.to = fill->to;
    memcpy(facts->box.extent, fill->extent, sizeof fill->extent);
}

cl_int fill_submit(const Submission *submission, const Fill *fill)
{
    static const CommandOps ops = {.run = run_fill, .describe = describe_fill};
    CommandShape shape = {submission->type, &ops, 1, sizeof *fill};
    Event *command = command_create(submission->queue, &shape, submission->after.count);
    if (!command) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    *(Fill *)command->payload = *fill;
    command->is_long = volume(fill->extent) >= LONG_TRANSFER_SIZE;
    if (fill->to.memory) {
        command_use(command, 0, fill->to.memory, true);
    }
    return queue_submit(submission, command);
}

static cl_int run_migration(Event *command, DeviceError *error)
{
    cl_mem_migration_flags flags = *(const cl_mem_migration_flags *)command->payload;
    Executor *place = flags & CL_MIGRATE_MEM_OBJECT_HOST ? HOST : command->queue->executor;
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; i < command->use_count && status == CL_SUCCESS; i++) {
        Memory *memory = command->uses[i].memory;
        LaunchMemory found;
        if ((flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) && memory == memory->root) {
            status = memory_make_room(memory, place, &found, error);
            if (status == CL_SUCCESS) {
                memory_mark_written(memory, place);
            }
        } else {
            status = memory_fetch(memory, place, &found, error);
        }
    }
    return status;
}

static void describe_migration(Event *command, CommandFacts *facts)
{
    (void)command;
    facts->transfer_name = "migrate";
}

cl_int migration_submit(const Submission *submission, Memory *const *objects, cl_uint count,
                        cl_mem_migration_flags flags)
{
    static const CommandOps ops = {.run = run_migration, .describe = describe_migration};
    CommandShape shape = {submission->type, &ops, count, sizeof flags};
    Event *command = command_create(submission->queue, &shape, submission->after.count);
    if (!command) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    *(cl_mem_migration_flags *)command->payload = flags;
    for (cl_uint i = 0; i < count; i++) {
        command_use(command, i, objects[i], true);
    }
    return queue_submit(submission, command);
}
