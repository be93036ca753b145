// One lock guards every Schedule and the graph of commands. Static functions are entered with it
// held.
#include "runtime/scheduler.h"

#include "runtime/context.h"
#include "runtime/graph.h"
#include "runtime/log_callback.h"
#include "runtime/memory.h"
#include "runtime/queue.h"
#include "runtime/schedule.h"
#include "runtime/watcher.h"
#include "support/heap.h"
#include "support/thread.h"

enum {
    // In nanoseconds. Threads spin only for a device that they cannot run themselves.
    NUDGE_DELAY = 1000 * 1000,
    WORKER_SPIN = 500 * 1000,
    WAITER_SPIN = 2000 * 1000,
    READ_PATIENCE = 2000 * 1000 * 1000,
};

static bool caller_may_own(const Executor *executor)
{
    return (executor->schedule.owner_depth == 0 && !executor->device.needs_own_thread) ||
           executor_is_owned_by_caller(executor);
}

static _Noreturn void *run_worker(void *context)
{
    Executor *executor = context;
    Schedule *schedule = &executor->schedule;
    monitor_lock();
    for (;;) {
        if (schedule->owner_depth == 0 && schedule_has_unattended_work(schedule)) {
            schedule_work_as_owner(executor, NULL);
        } else if (schedule->is_nudged) {
            signal_wait_at_most(&schedule->work_for_worker, NUDGE_DELAY);
            schedule->is_flushed |= schedule->is_nudged && schedule->unissued_count > 0;
            schedule->is_nudged = false;
        } else {
            signal_wait(&schedule->work_for_worker,
                        executor->device.needs_own_thread ? WORKER_SPIN : 0);
        }
    }
}

static bool start_worker(Executor *executor)
{
    pthread_t thread;
    if (!executor->schedule.has_worker && !executor->is_orphaned &&
        thread_start(&thread, run_worker, executor)) {
        pthread_detach(thread);
        executor->schedule.has_worker = true;
    }
    return executor->schedule.has_worker;
}

static void flush(Executor *executor)
{
    Schedule *schedule = &executor->schedule;
    if (schedule->unissued_count == 0 && schedule->issued.count == 0) {
        return;
    }
    schedule->is_flushed = schedule->unissued_count > 0;
    schedule->completes_at_end = true;
    if (start_worker(executor)) {
        schedule_announce_work(executor);
    } else if (schedule->owner_depth == 0 && !executor->is_orphaned) {
        schedule_work_as_owner(executor, NULL);
    }
}

static void nudge(Executor *executor)
{
    Schedule *schedule = &executor->schedule;
    if (schedule->unissued_count > 0 && !schedule->is_nudged && !schedule->is_flushed &&
        start_worker(executor)) {
        schedule->is_nudged = true;
        signal_raise(&schedule->work_for_worker);
    }
}

void scheduler_flush(Executor *executor)
{
    monitor_lock();
    flush(executor);
    monitor_unlock();
}

void scheduler_nudge(Executor *executor)
{
    monitor_lock();
    nudge(executor);
    monitor_unlock();
}

void scheduler_submit(Event *command, WaitList after)
{
    Executor *executor = event_executor(command);
    Schedule *schedule = &executor->schedule;
    CommandList unblocked = {0};
    monitor_lock();
    graph_add(command, after, &unblocked);
    schedule->unissued_count++;
    command->number = schedule->submitted_total++;
    if (executor->device.needs_own_thread) {
        schedule->is_flushed = true;
    } else if (command->is_long || schedule->unissued_count >= LONG_BACKLOG) {
        nudge(executor);
    }
    schedule_make_ready(&unblocked);
    for (cl_uint i = 0; i < after.count; i++) {
        Executor *other = event_executor(after.events[i]);
        if (other && other != executor && !event_has_ended(after.events[i])) {
            flush(other);
        }
    }
    monitor_unlock();
}

static void wait_for_command(Event *command)
{
    Executor *executor = event_executor(command);
    Schedule *schedule = &executor->schedule;
    bool needs_worker = executor->device.needs_own_thread;
    while (!event_has_ended(command)) {
        schedule->completes_at_once |= command->is_issued && schedule->issued.count > 0;
        if (caller_may_own(executor) && schedule_has_work(schedule)) {
            schedule_work_as_owner(executor, command);
            continue;
        }
        if (needs_worker) {
            schedule->is_flushed = schedule->unissued_count > 0;
            schedule_announce_work(executor);
        }
        schedule_wait_for_progress(needs_worker ? WAITER_SPIN : 0);
    }
}

cl_int scheduler_wait(Event *event)
{
    if (!event_has_ended(event) && event->queue && event_executor(event)->is_orphaned) {
        DeviceError error = {0};
        cl_int status = executor_fail_as_orphan(event_executor(event), &error);
        context_report(event->context, error.reason);
        return status;
    }
    if (!event_has_ended(event)) {
        monitor_lock();
        event->is_awaited = true;
        if (event->queue) {
            wait_for_command(event);
        }
        while (!event_has_ended(event)) {
            schedule_wait_for_progress(0);
        }
        monitor_unlock();
    }
    watcher_note_end(event);
    callbacks_await(&event->context->callbacks);
    log_callback_await();
    return event->status;
}

bool scheduler_wait_for_all(WaitList list)
{
    // This thread can work for one device only, and the others should not stand idle.
    const Executor *driven = event_executor(list.events[list.count - 1]);
    for (cl_uint i = 0; i < list.count; i++) {
        Executor *executor = event_executor(list.events[i]);
        if (executor && executor != driven && !event_has_ended(list.events[i])) {
            scheduler_flush(executor);
        }
    }
    // The last is likely to end last, and then one batch completes them all.
    bool succeeded = true;
    for (cl_uint i = list.count; i-- > 0;) {
        succeeded &= scheduler_wait(list.events[i]) == CL_COMPLETE;
    }
    return succeeded;
}

static bool may_use(const Event *command, const Memory *allocation)
{
    bool uses = command->indirect_kinds & 1U << allocation->usm.kind;
    for (unsigned i = 0; i < command->use_count && !uses; i++) {
        uses = command->uses[i].memory == allocation;
    }
    return uses;
}

// The newest such command of some queue, among the executor's first `count`. Retained, or NULL.
static Event *find_user(const Executor *executor, uint64_t count, const Memory *allocation)
{
    for (Queue *queue = allocation->context->queues; queue; queue = queue->next_in_context) {
        Event *command = queue->executor == executor ? queue->newest : NULL;
        for (; command; command = command->previous_in_queue) {
            if (command->number < count && may_use(command, allocation)) {
                return object_retain(command);
            }
        }
    }
    return NULL;
}

// Commands that the device has been given are in no queue.
static Event *last_issued(const Executor *executor)
{
    Event *command = executor->schedule.issued.last;
    return command ? object_retain(command) : NULL;
}

void scheduler_wait_for_users(const Memory *allocation)
{
    const DeviceList *devices = &allocation->context->made_with.devices;
    for (unsigned i = 0; i < devices->count; i++) {
        const Executor *executor = devices->items[i];
        monitor_lock();
        uint64_t count = executor->schedule.submitted_total;
        for (bool is_last = executor->is_orphaned; !is_last;) {
            Event *command = find_user(executor, count, allocation);
            is_last = !command;
            command = is_last ? last_issued(executor) : command;
            monitor_unlock();
            if (command) {
                scheduler_wait(command);
                event_release(command);
            }
            monitor_lock();
        }
        monitor_unlock();
    }
}

static bool is_read(const Event *command)
{
    return command->type == CL_COMMAND_READ_BUFFER ||
           command->type == CL_COMMAND_READ_BUFFER_RECT || command->type == CL_COMMAND_READ_IMAGE;
}

static bool is_making_progress(const Executor *executor)
{
    const Schedule *schedule = &executor->schedule;
    return !executor->is_orphaned && !executor_is_owned_by_caller(executor) &&
           (schedule->owner_depth > 0 || schedule_has_unattended_work(schedule));
}

void scheduler_await_reads(Queue *queue)
{
    monitor_lock();
    Event *read = queue->newest;
    while (read && !is_read(read)) {
        read = read->previous_in_queue;
    }
    if (!read) {
        monitor_unlock();
        return;
    }
    object_retain(read);
    uint64_t deadline = monotonic_nanoseconds() + READ_PATIENCE;
    while (!event_has_ended(read) && is_making_progress(queue->executor) &&
           monotonic_nanoseconds() < deadline) {
        monitor_pause(NUDGE_DELAY);
    }
    monitor_unlock();
    callbacks_await(&queue->context->callbacks);
    event_release(read);
}

static void flush_all(const DeviceList *devices)
{
    for (unsigned i = 0; i < devices->count; i++) {
        flush(devices->items[i]);
    }
}

bool scheduler_end_user_event(Event *event, cl_int status)
{
    if (watcher) {
        watcher->note_end(event);
    }
    monitor_lock();
    bool is_first = !event_has_ended(event);
    if (is_first) {
        CommandList ended = {0};
        command_list_push(&ended, object_retain(event));
        event->outcome = status;
        DeviceList affected =
            event->dependents ? event->context->made_with.devices : (DeviceList){0};
        if (event->callbacks) {
            flush_all(&affected); // they run on this thread, and may block
        }
        schedule_end_events(ended);
        flush_all(&affected);
    }
    monitor_unlock();
    return is_first;
}

bool scheduler_add_callback(Event *event, EventCallback callback)
{
    EventCallback *added = heap_copy(&callback, sizeof callback);
    if (!added) {
        return false;
    }
    object_retain(event); // the callback may release it
    monitor_lock();
    added->next = event->callbacks;
    event->callbacks = added;
    if (event->status <= callback.status) {
        schedule_call_due_callbacks(event);
    }
    if (event->queue && !event_has_ended(event)) {
        flush(event_executor(event));
    }
    monitor_unlock();
    event_release(event);
    return true;
}

static void post(Executor *executor, Chore *chore)
{
    Schedule *schedule = &executor->schedule;
    chore->next = NULL;
    *(schedule->chores ? &schedule->last_chore->next : &schedule->chores) = chore;
    schedule->last_chore = chore;
    if (caller_may_own(executor)) {
        schedule_do_chores(executor);
    } else {
        schedule_announce_work(executor);
        signal_raise(&scheduler_progress);
    }
}

void scheduler_post(Executor *executor, Chore *chore)
{
    if (!executor->is_orphaned) {
        monitor_lock();
        post(executor, chore);
        monitor_unlock();
    }
}

bool scheduler_call(Executor *executor, void (*run)(Executor *executor, void *context),
                    void *context)
{
    if (executor->is_orphaned) {
        return false;
    }
    Chore chore = {.run = run, .context = context, .is_awaited = true};
    monitor_lock();
    post(executor, &chore);
    while (!chore.is_done) {
        schedule_wait_for_progress(executor->device.needs_own_thread ? WAITER_SPIN : 0);
    }
    monitor_unlock();
    return true;
}

void scheduler_forget_threads(void)
{
    signal_forget_waiters(&scheduler_progress);
    callbacks_forget_threads();
    for (Executor *executor = executor_first_listed(); executor;
         executor = executor->schedule.next_listed) {
        Schedule *schedule = &executor->schedule;
        signal_forget_waiters(&schedule->work_for_worker);
        schedule->has_worker = schedule->is_nudged = false;
        if (executor->is_orphaned) {
            schedule->owner_depth = 0;
        }
    }
}

bool scheduler_add(Executor *executor)
{
    monitor_lock();
    if (executor->fallback) {
        executor_list(executor->fallback);
    }
    executor_list(executor);
    bool has_thread = !executor->device.needs_own_thread || start_worker(executor);
    monitor_unlock();
    return has_thread;
}
