#include "runtime/queue.h"

#include "runtime/context.h"
#include "runtime/scheduler.h"
#include "runtime/trace.h"
#include "runtime/watcher.h"
#include "support/heap.h"

Queue *queue_create(Context *context, Executor *executor, cl_command_queue_properties properties,
                    cl_uint size)
{
    Queue *queue = heap_alloc(sizeof *queue);
    if (queue) {
        object_init(&queue->object, OBJECT_QUEUE, &context->object);
        queue->context = object_retain(context);
        queue->executor = executor;
        queue->properties = properties;
        queue->size = size;
        monitor_lock();
        queue->next_in_context = context->queues;
        queue->link = &context->queues;
        if (context->queues) {
            context->queues->link = &queue->next_in_context;
        }
        context->queues = queue;
        monitor_unlock();
    }
    return queue;
}

void queue_release(Queue *queue)
{
    if (object_drop(&queue->object)) {
        monitor_lock();
        *queue->link = queue->next_in_context;
        if (queue->next_in_context) {
            queue->next_in_context->link = queue->link;
        }
        monitor_unlock();
        context_release(queue->context);
        heap_free(queue->watcher_notes);
        heap_free(queue);
    }
}

// Needs the lock.
static DeviceQueues survey_queues(const Context *context, const Executor *executor)
{
    DeviceQueues found = {0};
    for (Queue *queue = context->queues; queue; queue = queue->next_in_context) {
        if (queue->size > 0 && queue->executor == executor) {
            found.default_queue = queue->is_default ? queue : found.default_queue;
            found.largest_size = MAX(found.largest_size, queue->size);
        }
    }
    return found;
}

DeviceQueues queues_on_device(const Context *context, const Executor *executor)
{
    monitor_lock();
    DeviceQueues found = survey_queues(context, executor);
    monitor_unlock();
    return found;
}

// A queue stays in the list for a moment after its last release.
static bool retain_unless_released(Queue *queue)
{
    unsigned count = atomic_load(&queue->object.references);
    while (count > 0 &&
           !atomic_compare_exchange_weak(&queue->object.references, &count, count + 1)) {
    }
    return count > 0;
}

Queue *queue_find_default(const Context *context, const Executor *executor)
{
    monitor_lock();
    Queue *queue = survey_queues(context, executor).default_queue;
    queue = queue && retain_unless_released(queue) ? queue : NULL;
    monitor_unlock();
    return queue;
}

void queue_make_default(Queue *queue)
{
    monitor_lock();
    Queue *previous = survey_queues(queue->context, queue->executor).default_queue;
    if (previous) {
        previous->is_default = false;
    }
    queue->is_default = true;
    monitor_unlock();
}

cl_int queue_submit(const Submission *submission, Event *command)
{
    Queue *queue = submission->queue;
    if (!(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
        command->waits_for_turn = true;
        command->is_barrier = false;
    }
    // Nobody can ask for the times of a command without an event.
    if (submission->event && (queue->properties & CL_QUEUE_PROFILING_ENABLE)) {
        command->is_profiled = true;
        command->times[TIME_QUEUED] = monotonic_nanoseconds();
    }
    command->is_timed = command->is_profiled || trace_is_on();
    if (watcher) {
        watcher->note_submission(command, submission);
    }
    if (submission->blocks) {
        command->is_long = false;
    }
    bool is_kept = submission->blocks || submission->event;
    if (is_kept) {
        object_retain(command);
    }
    scheduler_submit(command, submission->after);

    cl_int status = CL_SUCCESS;
    if (submission->blocks) {
        cl_int outcome = scheduler_wait(command);
        cl_int earlier = atomic_exchange(&queue->unreported_failure, CL_SUCCESS);
        status = outcome != CL_SUCCESS ? outcome : earlier;
    }
    if (status == CL_SUCCESS && submission->event) {
        *submission->event = command;
    } else if (is_kept) {
        event_release(command);
    }
    return status;
}

cl_int queue_submit_marker(const Submission *submission)
{
    static const CommandOps no_work = {0};
    CommandShape shape = {.type = submission->type, .ops = &no_work};
    Event *command = command_create(submission->queue, &shape, submission->after.count);
    if (!command) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    command->is_barrier = submission->type == CL_COMMAND_BARRIER;
    command->waits_for_turn = submission->after.count == 0 &&
                              (command->is_barrier || submission->type == CL_COMMAND_MARKER);
    return queue_submit(submission, command);
}

cl_int queue_finish(Queue *queue)
{
    Submission submission = {.queue = queue, .type = CL_COMMAND_MARKER, .blocks = true};
    return queue_submit_marker(&submission);
}
