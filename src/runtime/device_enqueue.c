// Each request becomes a task. A task is ready when the events that it waits for have completed,
// and completes when it has run and its children have completed. Ready tasks run in order of
// arrival, so a kernel that polls by enqueuing itself starves no other.
#include "runtime/device_enqueue.h"

#include <string.h>

#include "compiler/enqueue_format.h"
#include "runtime/transfer.h"
#include "support/heap.h"

typedef struct Task Task;

// An edge from an event to a task that waits for it. It is stored in the latter.
typedef struct Waiter {
    Task *task;
    struct Waiter *next;
} Waiter;

struct Task {
    Task *parent;    // NULL for a child of the host's launch
    Task *next;      // in the ready list
    Task *next_live; // among all that have not completed
    Task **live_link;
    uint32_t blocker_count;
    uint64_t unfinished_count; // itself and its children
    bool has_failed;
    uint64_t started;
    uint64_t ended;
    const EnqueueRequest *request; // it follows `waits`
    Waiter waits[];
};

typedef struct DeviceEvent {
    bool is_complete;
    bool has_failed;
    EventTimes times;
    uint32_t next_changed; // among those whose times the buffer lacks
    Waiter *waiters;       // the newest first
} DeviceEvent;

typedef struct Run {
    const Family *family;
    DeviceError *error;
    EnqueueHeader header;
    DeviceEvent *events; // by number; 0 stands for none
    size_t event_capacity;
    uint32_t first_changed;
    Task *first_ready;
    Task *last_ready;
    Task *live;
    bool has_terminated_task;
} Run;

static cl_int out_of_memory(const Run *run)
{
    return device_fail(run->error, CL_OUT_OF_HOST_MEMORY,
                       "there is no memory for enqueued kernels");
}

static void unblock(Run *run, Task *task)
{
    if (--task->blocker_count > 0) {
        return;
    }
    if (!run->first_ready) {
        run->first_ready = run->last_ready = task;
    } else if (task->request->kind == REQUEST_PROFILE) {
        task->next = run->first_ready;
        run->first_ready = task;
    } else {
        run->last_ready->next = task;
        run->last_ready = task;
    }
}

static void complete_event(Run *run, uint32_t number, bool has_failed)
{
    DeviceEvent *event = &run->events[number];
    if (number == 0 || event->is_complete) {
        return;
    }
    event->is_complete = true;
    event->has_failed = has_failed;
    Waiter *oldest = NULL;
    while (event->waiters) {
        Waiter *waiter = event->waiters;
        event->waiters = waiter->next;
        waiter->next = oldest;
        oldest = waiter;
    }
    for (; oldest; oldest = oldest->next) {
        oldest->task->has_failed |= has_failed;
        unblock(run, oldest->task);
    }
}

static void destroy_task(Task *task)
{
    *task->live_link = task->next_live;
    if (task->next_live) {
        task->next_live->live_link = task->live_link;
    }
    heap_free(task);
}

static void note_times(Run *run, const Task *task)
{
    uint32_t number = task->request->event;
    DeviceEvent *event = &run->events[number];
    if (number == 0 || event->is_complete) {
        return;
    }
    event->times.to_end = MAX(task->ended - task->started, 1);
    event->times.to_completion = MAX(monotonic_nanoseconds() - task->started, 1);
    event->next_changed = run->first_changed;
    run->first_changed = number;
}

// The task has run, or one of its children has completed.
static void finish_part(Run *run, Task *task)
{
    while (task && --task->unfinished_count == 0) {
        note_times(run, task);
        complete_event(run, task->request->event, task->has_failed);
        run->has_terminated_task |= task->has_failed;
        Task *parent = task->parent;
        if (parent) {
            parent->has_failed |= task->has_failed;
        }
        destroy_task(task);
        task = parent;
    }
}

static const uint32_t *wait_list(const EnqueueRequest *request)
{
    return (const uint32_t *)(request + 1);
}

static bool add_task(Run *run, Task *parent, const EnqueueRequest *request)
{
    size_t request_at =
        align_up(sizeof(Task) + request->wait_count * sizeof(Waiter), sizeof(uint64_t));
    Task *task = heap_alloc(request_at + request->size);
    if (!task) {
        return false;
    }
    task->request = memcpy((char *)task + request_at, request, request->size);
    task->parent = parent;
    task->unfinished_count = 1;
    if (parent) {
        parent->unfinished_count++;
    }
    task->next_live = run->live;
    task->live_link = &run->live;
    if (run->live) {
        run->live->live_link = &task->next_live;
    }
    run->live = task;

    task->blocker_count = 1;
    for (uint32_t i = 0; i < request->wait_count; i++) {
        DeviceEvent *event = &run->events[wait_list(request)[i]];
        task->has_failed |= event->has_failed;
        if (!event->is_complete) {
            task->waits[i] = (Waiter){task, event->waiters};
            event->waiters = &task->waits[i];
            task->blocker_count++;
        }
    }
    unblock(run, task);
    return true;
}

static bool is_launch(const EnqueueRequest *request)
{
    return request->kind == REQUEST_KERNEL || request->kind == REQUEST_PROFILE;
}

static bool is_sound_launch(const Run *run, const EnqueueRequest *request, uint64_t size_so_far)
{
    const Build *build = run->family->build;
    if ((uint32_t)request->value >= build->kernel_count || request->dimensions - 1 >= 3) {
        return false;
    }
    const IrKernel *kernel = build->kernels[request->value].ir;
    return kernel->is_block && size_so_far +
                                       (ir_visible_argument_count(kernel) - 1) * sizeof(uint32_t) +
                                       kernel->arguments.items[0].size <=
                                   request->size;
}

// A kernel may pass an event that is none, or write astray.
static bool is_sound(const Run *run, const EnqueueRequest *request, size_t room)
{
    if (room < sizeof *request || request->size > room || request->size % sizeof(uint64_t) != 0) {
        return false;
    }
    uint64_t size = sizeof *request + (uint64_t)request->wait_count * sizeof(uint32_t);
    bool is_so = size <= request->size && request->event <= run->header.event_count;
    for (uint32_t i = 0; is_so && i < request->wait_count; i++) {
        is_so = wait_list(request)[i] - 1 < run->header.event_count;
    }
    return is_so && (!is_launch(request) || is_sound_launch(run, request, size));
}

static bool make_room_for_events(Run *run)
{
    size_t needed = (size_t)run->header.event_count + 1;
    if (needed <= run->event_capacity) {
        return true;
    }
    size_t capacity = MAX(needed, 2 * run->event_capacity);
    DeviceEvent *events = capacity <= SIZE_MAX / sizeof *events
                              ? heap_resize(run->events, capacity * sizeof *events)
                              : NULL;
    if (events) {
        memset(events + run->event_capacity, 0, (capacity - run->event_capacity) * sizeof *events);
        run->events = events;
        run->event_capacity = capacity;
    }
    return events != NULL;
}

static cl_int accept_requests(Run *run, Task *parent, const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        const EnqueueRequest *request = (const EnqueueRequest *)(bytes + at);
        if (request->size == 0) {
            break;
        }
        if (!is_sound(run, request, size - at)) {
            return device_fail(
                run->error, CL_OUT_OF_RESOURCES,
                "a kernel has used an invalid event, or overwritten its device queue");
        }
        if (request->kind == REQUEST_STATUS) {
            complete_event(run, request->event, request->value < 0);
        } else if (!add_task(run, parent, request)) {
            return out_of_memory(run);
        }
        at += request->size;
    }
    return CL_SUCCESS;
}

static cl_int move_bytes(const Run *run, Area to, Area from, size_t size)
{
    Transfer transfer = {to, from, {size, 1, 1}};
    return transfer_now(run->family->command->queue->executor, &transfer, run->error);
}

static cl_int collect_requests(Run *run, Task *parent)
{
    Area buffer = {.memory = run->family->build->enqueue_buffer};
    EnqueueHeader after;
    cl_int status = move_bytes(run, (Area){.pointer = (uint8_t *)&after}, buffer, sizeof after);
    if (status != CL_SUCCESS) {
        return status;
    }
    if (after.has_lost_request) {
        return device_fail(run->error, CL_OUT_OF_RESOURCES,
                           "an event's status or times were lost, as the device queue is full");
    }
    run->header.event_count = MAX(run->header.event_count, after.event_count);
    size_t size = MIN(after.used, run->header.capacity);
    if (!make_room_for_events(run)) {
        return out_of_memory(run);
    }
    if (size == 0) {
        return CL_SUCCESS;
    }
    uint8_t *bytes = heap_resize(NULL, size);
    if (!bytes) {
        return out_of_memory(run);
    }
    buffer.offset = sizeof after;
    status = move_bytes(run, (Area){.pointer = bytes}, buffer, size);
    if (status == CL_SUCCESS) {
        status = accept_requests(run, parent, bytes, size);
    }
    heap_free(bytes);
    return status;
}

static size_t times_offset(const Run *run, size_t number)
{
    return sizeof run->header + run->header.capacity + number * sizeof(EventTimes);
}

static cl_int write_times(const Run *run, size_t number)
{
    Area place = {.memory = run->family->build->enqueue_buffer,
                  .offset = times_offset(run, number)};
    return move_bytes(run, place, (Area){.pointer = (uint8_t *)&run->events[number].times},
                      sizeof(EventTimes));
}

// A device's launches run one after another, so one buffer serves all of a build's.
static bool make_room_in_buffer(Run *run)
{
    Memory **buffer = &run->family->build->enqueue_buffer;
    size_t size = times_offset(run, run->event_capacity);
    if (*buffer && (*buffer)->size >= size) {
        return true;
    }
    if (*buffer) {
        memory_release(*buffer);
        *buffer = NULL;
    }
    run->header.timed_count = 0;
    return buffer_create(run->family->command->context, CL_MEM_READ_WRITE, size, NULL, buffer) ==
           CL_SUCCESS;
}

static cl_int prepare_buffer(Run *run)
{
    EnqueueHeader *header = &run->header;
    cl_int status = make_room_in_buffer(run) ? CL_SUCCESS : out_of_memory(run);
    while (status == CL_SUCCESS && run->first_changed != 0) {
        status = write_times(run, run->first_changed);
        run->first_changed = run->events[run->first_changed].next_changed;
    }
    while (status == CL_SUCCESS && run->events && header->timed_count <= header->event_count) {
        status = write_times(run, (size_t)header->timed_count++);
    }
    return status == CL_SUCCESS
               ? move_bytes(run, (Area){.memory = run->family->build->enqueue_buffer},
                            (Area){.pointer = (uint8_t *)header}, sizeof *header)
               : status;
}

// Without a task and a child, it is the host's launch.
static cl_int run_kernel(Run *run, Task *task, const ChildLaunch *child)
{
    const Family *family = run->family;
    bool may_enqueue = !child || ir_hidden_argument(child->kernel->ir, IR_HIDDEN_ENQUEUE);
    cl_int status = may_enqueue ? prepare_buffer(run) : CL_SUCCESS;
    if (status == CL_SUCCESS) {
        status = family->run(family->command, child, run->error);
    }
    return status == CL_SUCCESS && may_enqueue ? collect_requests(run, task) : status;
}

// False if there is nothing to run.
static bool describe_child(const Run *run, const EnqueueRequest *request, ChildLaunch *child)
{
    child->kernel = &run->family->build->kernels[request->value];
    child->local_sizes = wait_list(request) + request->wait_count;
    child->captures =
        (const uint8_t *)(child->local_sizes + ir_visible_argument_count(child->kernel->ir) - 1);
    child->range = (Launch){.dimensions = request->dimensions};
    bool has_items = true;
    for (unsigned d = 0; d < 3; d++) {
        child->range.global_offset[d] = (size_t)request->global_offset[d];
        child->range.global_size[d] = (size_t)request->global_size[d];
        child->range.local_size[d] = (size_t)request->local_size[d];
        has_items &= child->range.global_size[d] > 0;
    }
    return has_items;
}

static cl_int run_task(Run *run, Task *task)
{
    const EnqueueRequest *request = task->request;
    ChildLaunch child;
    cl_int status = CL_SUCCESS;
    task->started = monotonic_nanoseconds();
    if (!task->has_failed && is_launch(request) && describe_child(run, request, &child)) {
        status = run_kernel(run, task, &child);
    }
    task->ended = monotonic_nanoseconds();
    finish_part(run, task);
    return status;
}

static EnqueueHeader first_header(const Family *family)
{
    const Build *build = family->build;
    const DeviceInfo *info = &build->device->device.info;
    EnqueueHeader header = {
        .capacity = (uint32_t)align_up(MAX(family->queues.largest_size, USUAL_DEVICE_QUEUE_SIZE),
                                       sizeof(uint64_t)),
        .max_group_size = (uint32_t)info->max_group_size,
        .preferred_group_multiple = info->preferred_group_multiple,
        .sub_group_size = info->target.sub_group_size,
        .local_memory_size = (uint32_t)MIN(info->local_memory_size, UINT32_MAX),
        .allows_non_uniform_groups = !build_why_uniform(build),
        .default_queue = (uintptr_t)family->queues.default_queue,
    };
    for (unsigned d = 0; d < 3; d++) {
        header.max_item_sizes[d] = (uint32_t)info->max_item_sizes[d];
    }
    return header;
}

cl_int family_run(const Family *family, DeviceError *error)
{
    Run run = {.family = family, .error = error, .header = first_header(family)};
    cl_int status = run_kernel(&run, NULL, NULL);
    family->command->times[TIME_OWN_END] = monotonic_nanoseconds();
    while (status == CL_SUCCESS && run.first_ready) {
        Task *task = run.first_ready;
        run.first_ready = task->next;
        status = run_task(&run, task);
    }
    if (status == CL_SUCCESS && run.live) {
        status =
            device_fail(error, CL_OUT_OF_RESOURCES,
                        "an enqueued kernel waits for an event that nothing is left to complete");
    } else if (status == CL_SUCCESS && run.has_terminated_task) {
        status = device_fail(error, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                             "an enqueued kernel did not run, as a user event was given an error");
    }
    while (run.live) {
        Task *task = run.live;
        run.live = task->next_live;
        heap_free(task);
    }
    heap_free(run.events);
    return status;
}
