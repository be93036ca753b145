// Functions let go of the lock around whatever calls a device or the program, and releasing an
// object may do both.
#include "runtime/schedule.h"

#include "runtime/coherence.h"
#include "runtime/context.h"
#include "runtime/float_mode.h"
#include "runtime/graph.h"
#include "runtime/queue.h"
#include "runtime/trace.h"
#include "runtime/watcher.h"
#include "support/heap.h"

const Watcher *watcher;

Signal scheduler_progress = {.condition = PTHREAD_COND_INITIALIZER};

static bool should_complete(const Schedule *schedule)
{
    return schedule->issued.count > 0 &&
           (schedule->completes_at_once || schedule->issued.count >= LONG_BACKLOG ||
            (schedule->completes_at_end && schedule->ready.count == 0));
}

bool schedule_has_work(const Schedule *schedule)
{
    return schedule->chores || schedule->ready.count > 0 || should_complete(schedule);
}

bool schedule_has_unattended_work(const Schedule *schedule)
{
    return schedule->chores || (schedule->is_flushed && schedule->ready.count > 0) ||
           should_complete(schedule);
}

// An owner looks for more work by itself.
void schedule_announce_work(Executor *executor)
{
    Schedule *schedule = &executor->schedule;
    if (schedule->owner_depth > 0) {
        return;
    }
    if (schedule_has_unattended_work(schedule)) {
        signal_raise(&schedule->work_for_worker);
    }
    if (!executor->device.needs_own_thread) {
        signal_raise(&scheduler_progress);
    }
}

void schedule_make_ready(CommandList *unblocked)
{
    while (unblocked->count > 0) {
        Event *command = command_list_pop(unblocked);
        if (command->is_timed) {
            command->times[TIME_SUBMITTED] = monotonic_nanoseconds();
        }
        atomic_store_explicit(&command->status, CL_SUBMITTED, memory_order_relaxed);
        command_list_push(&event_executor(command)->schedule.ready, command);
        schedule_announce_work(event_executor(command));
    }
}

static void notify_of_event(void *argument)
{
    EventCallback *callback = argument;
    if (callback->status <= CL_COMPLETE) {
        watcher_note_end(callback->event);
    }
    callback->listener(callback->event, callback->status, callback->user_data);
    event_release(callback->event);
    heap_free(callback);
}

void schedule_call_due_callbacks(Event *event)
{
    EventCallback *due = event->callbacks ? graph_take_due_callbacks(event) : NULL;
    cl_int status = event->status;
    while (due) {
        EventCallback *callback = due;
        due = callback->next;
        callback->event = object_retain(event);
        callback->status = status < 0 ? status : callback->status;
        callback->call = (Callback){.run = notify_of_event, .argument = callback};
        if (!callback_defer(&event->context->callbacks, &callback->call)) {
            monitor_unlock();
            notify_of_event(callback);
            monitor_lock();
        }
    }
}

void schedule_end_events(CommandList ended)
{
    CommandList unblocked = {0};
    bool is_awaited = false;
    for (Event *event = ended.first; event; event = event->next) {
        graph_mark_ended(event, &unblocked);
        is_awaited |= event->is_awaited;
    }
    schedule_make_ready(&unblocked);
    if (is_awaited) {
        signal_raise(&scheduler_progress);
    }
    for (Event *event = ended.first; event; event = event->next) {
        schedule_call_due_callbacks(event);
    }
    monitor_unlock();
    while (ended.count > 0) {
        event_release(command_list_pop(&ended));
    }
    monitor_lock();
}

static void run_chore(Executor *executor)
{
    Chore *chore = executor->schedule.chores;
    executor->schedule.chores = chore->next;
    bool is_awaited = chore->is_awaited;
    monitor_unlock();
    chore->run(executor, chore->context);
    monitor_lock();
    if (is_awaited) {
        chore->is_done = true;
        signal_raise(&scheduler_progress);
    }
}

// Two devices may each need a buffer from the other, so an owner does its chores while it waits.
void schedule_wait_for_progress(uint64_t spin_nanoseconds)
{
    for (Executor *executor = executor_first_listed(); executor;
         executor = executor->schedule.next_listed) {
        if (executor->schedule.chores && executor_is_owned_by_caller(executor)) {
            run_chore(executor);
            return;
        }
    }
    signal_wait(&scheduler_progress, spin_nanoseconds);
}

// Without the lock.
static cl_int finish_device(Executor *executor, DeviceError *error)
{
    const DeviceOps *ops = executor->device.ops;
    return ops->finish && executor->is_started ? ops->finish(&executor->device, error) : CL_SUCCESS;
}

// Without the lock.
static void report_failure(Event *command, cl_int status, const DeviceError *error)
{
    atomic_store(&command->queue->unreported_failure, status);
    context_report(command->context, error->reason);
}

// Without the lock, after the device has finished.
static void read_device_times(Event *command)
{
    Executor *executor = event_executor(command);
    TimeSpan span;
    if (command->timing_ticket && executor->is_started &&
        executor->device.ops->read_timing(&executor->device, command->timing_ticket, &span)) {
        command->times[TIME_STARTED] = span.start;
        command->times[TIME_ENDED] = span.end;
    }
    command->timing_ticket = 0;
}

// A command that the host timed may have spent its first part waiting for those before it.
static void settle_times(CommandList batch)
{
    cl_ulong previous_end = 0;
    for (Event *command = batch.first; command; command = command->next) {
        if (command->is_timed) {
            read_device_times(command);
            cl_ulong *times = command->times;
            times[TIME_STARTED] = MAX(times[TIME_STARTED], previous_end);
            previous_end = times[TIME_ENDED] = MAX(times[TIME_ENDED], times[TIME_STARTED]);
        }
    }
}

static void complete_issued(Executor *executor)
{
    Schedule *schedule = &executor->schedule;
    CommandList batch = schedule->issued;
    schedule->issued = (CommandList){0};
    schedule->completes_at_once = false;
    schedule->completes_at_end &= schedule->unissued_count > 0;
    cl_int status = CL_SUCCESS;
    if (executor->device.ops->finish) {
        monitor_unlock();
        DeviceError error = {0};
        status = finish_device(executor, &error);
        if (status != CL_SUCCESS) {
            report_failure(batch.last, status, &error);
        }
        settle_times(batch);
        monitor_lock();
    }
    schedule->ended_total += batch.count;
    // Nothing says which of them failed.
    for (Event *command = batch.first; command && status != CL_SUCCESS; command = command->next) {
        command->outcome = status;
        atomic_store(&command->queue->unreported_failure, status);
    }
    schedule_end_events(batch);
}

static cl_int run_plainly(Event *command, DeviceError *error)
{
    return command->ops->run ? command->ops->run(command, error) : CL_SUCCESS;
}

// Without the lock. A command that its device times is not waited for, unless the trace needs it.
static cl_int run_and_time(Event *command, DeviceError *error)
{
    if (!command->is_timed) {
        return run_plainly(command, error);
    }
    Executor *executor = event_executor(command);
    Device *device = &executor->device;
    command->times[TIME_STARTED] = monotonic_nanoseconds();
    if (device->ops->begin_timing && executor->is_started) {
        device->ops->begin_timing(device);
    }
    cl_int status = run_plainly(command, error);
    if (device->ops->end_timing && executor->is_started) {
        command->timing_ticket = device->ops->end_timing(device);
    }
    bool waits = status == CL_SUCCESS && (!command->timing_ticket || trace_is_on());
    if (waits) {
        status = finish_device(executor, error);
    }
    command->times[TIME_ENDED] = monotonic_nanoseconds();
    if (waits) {
        read_device_times(command);
    }
    return status;
}

// Without the lock.
static cl_int run_command(Event *command)
{
    DeviceError error;
    error.reason[0] = '\0';
    error.cpu_may_run_it = error.lacked_memory = false;
    cl_int status = watcher ? watcher->run(command, &error) : run_and_time(command, &error);
    if (status != CL_SUCCESS) {
        report_failure(command, status, &error);
    } else if (command->is_timed && trace_is_on()) {
        trace_command(command);
    }
    return status;
}

static void run_and_discard(Event *command)
{
    cl_int outcome = command->outcome;
    bool claims = outcome == CL_SUCCESS && (command->context->moves_memory || command->uses_pipe);
    while (claims && !memory_try_claim(command)) {
        schedule_wait_for_progress(0);
    }
    monitor_unlock();
    if (outcome == CL_SUCCESS) {
        outcome = run_command(command);
    }
    if (claims) {
        monitor_lock();
        memory_end_claim(command);
        signal_raise(&scheduler_progress);
        monitor_unlock();
    }
    command_discard_work(command);
    monitor_lock();
    command->outcome = outcome;
}

static void issue_command(Executor *executor)
{
    Schedule *schedule = &executor->schedule;
    Event *command = command_list_pop(&schedule->ready);
    atomic_store_explicit(&command->status, CL_RUNNING, memory_order_relaxed);
    schedule_call_due_callbacks(command);
    run_and_discard(command);

    CommandList unblocked = {0};
    graph_mark_issued(command, &unblocked);
    schedule_make_ready(&unblocked);
    command_list_push(&schedule->issued, command);
    if (--schedule->unissued_count == 0) {
        schedule->is_flushed = false;
    }
    bool was_waited_for = command->is_timed && !command->timing_ticket;
    if (command->is_awaited || was_waited_for || !executor->device.ops->finish) {
        complete_issued(executor);
    }
}

// There must be work.
static void do_some_work(Executor *executor)
{
    Schedule *schedule = &executor->schedule;
    if (schedule->chores) {
        run_chore(executor);
    } else if (should_complete(schedule) ||
               (schedule->issued.count > 0 && schedule->ready.first->is_timed &&
                !schedule->issued.last->timing_ticket)) {
        complete_issued(executor);
    } else {
        issue_command(executor);
    }
}

void schedule_work_as_owner(Executor *executor, Event *awaited)
{
    Schedule *schedule = &executor->schedule;
    fenv_t callers_mode;
    float_mode_enter(&callers_mode);
    schedule->owner = pthread_self();
    schedule->owner_depth++;
    callbacks_begin_deferring();
    while (schedule->chores || (awaited ? !event_has_ended(awaited) && schedule_has_work(schedule)
                                        : schedule_has_unattended_work(schedule))) {
        do_some_work(executor);
    }
    callbacks_end_deferring();
    schedule->owner_depth--;
    schedule_announce_work(executor);
    float_mode_leave(&callers_mode);
}

void schedule_do_chores(Executor *executor)
{
    // Waiting for an event that has ended leaves just the chores.
    Event ended = {.status = CL_COMPLETE};
    schedule_work_as_owner(executor, &ended);
}
