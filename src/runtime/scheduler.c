// One lock guards every Schedule and the graph of commands. Static functions are entered with it
// held. They let go of it around whatever calls a device or the program, and releasing an object
// may do both.
#include "runtime/scheduler.h"

#include "runtime/coherence.h"
#include "runtime/context.h"
#include "runtime/float_mode.h"
#include "runtime/graph.h"
#include "runtime/queue.h"
#include "support/heap.h"
#include "support/thread.h"

enum {
    LONG_BACKLOG = 2048, // commands

    // In nanoseconds. Threads spin only for a device that they cannot run themselves.
    NUDGE_DELAY = 1000 * 1000,
    WORKER_SPIN = 500 * 1000,
    WAITER_SPIN = 2000 * 1000,
};

// Raised when something happens that a thread other than an idle worker may be waiting for.
static Signal progress = {.condition = PTHREAD_COND_INITIALIZER};
static Executor *listed_executors;

static bool caller_may_own(const Executor *executor)
{
    return (executor->schedule.owner_depth == 0 && !executor->device.needs_own_thread) ||
           executor_is_owned_by_caller(executor);
}

static bool should_complete(const Schedule *schedule)
{
    return schedule->issued.count > 0 &&
           (schedule->completes_at_once || schedule->issued.count >= LONG_BACKLOG ||
            (schedule->completes_at_end && schedule->ready.count == 0));
}

static bool has_work(const Schedule *schedule)
{
    return schedule->chores || schedule->ready.count > 0 || should_complete(schedule);
}

static bool has_work_for_worker(const Schedule *schedule)
{
    return schedule->chores || (schedule->is_flushed && schedule->ready.count > 0) ||
           should_complete(schedule);
}

// An owner looks for more work by itself.
static void announce_work(Executor *executor)
{
    Schedule *schedule = &executor->schedule;
    if (schedule->owner_depth > 0) {
        return;
    }
    if (has_work_for_worker(schedule)) {
        signal_raise(&schedule->work_for_worker);
    }
    if (!executor->device.needs_own_thread) {
        signal_raise(&progress);
    }
}

static void make_ready(CommandList *unblocked)
{
    while (unblocked->count > 0) {
        Event *command = command_list_pop(unblocked);
        if (command->is_profiled) {
            command->times[TIME_SUBMITTED] = monotonic_nanoseconds();
        }
        atomic_store_explicit(&command->status, CL_SUBMITTED, memory_order_relaxed);
        command_list_push(&event_executor(command)->schedule.ready, command);
        announce_work(event_executor(command));
    }
}

static void call_due_callbacks(Event *event)
{
    EventCallback *due = event->callbacks ? graph_take_due_callbacks(event) : NULL;
    if (!due) {
        return;
    }
    cl_int status = event->status;
    monitor_unlock();
    while (due) {
        EventCallback *callback = due;
        due = callback->next;
        callback->listener(event, status < 0 ? status : callback->status, callback->user_data);
        heap_free(callback);
    }
    monitor_lock();
}

// Consumes one reference to each event.
static void end_events(CommandList ended)
{
    CommandList unblocked = {0};
    bool is_awaited = false;
    for (Event *event = ended.first; event; event = event->next) {
        graph_mark_ended(event, &unblocked);
        is_awaited |= event->is_awaited;
    }
    make_ready(&unblocked);
    if (is_awaited) {
        signal_raise(&progress);
    }
    for (Event *event = ended.first; event; event = event->next) {
        call_due_callbacks(event);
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
        signal_raise(&progress);
    }
}

// Two devices may each need a buffer from the other, so an owner does its chores while it waits.
static void wait_for_progress(uint64_t spin_nanoseconds)
{
    for (Executor *executor = listed_executors; executor;
         executor = executor->schedule.next_listed) {
        if (executor->schedule.chores && executor_is_owned_by_caller(executor)) {
            run_chore(executor);
            return;
        }
    }
    signal_wait(&progress, spin_nanoseconds);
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

static void complete_issued(Executor *executor)
{
    Schedule *schedule = &executor->schedule;
    CommandList batch = schedule->issued;
    schedule->issued = (CommandList){0};
    schedule->completes_at_once = false;
    schedule->completes_at_end &= schedule->unissued_count > 0;
    if (!executor->device.ops->finish) {
        end_events(batch);
        return;
    }
    monitor_unlock();
    DeviceError error = {0};
    cl_int status = finish_device(executor, &error);
    if (status != CL_SUCCESS) {
        report_failure(batch.last, status, &error);
    }
    monitor_lock();
    // Nothing says which of them failed.
    for (Event *command = batch.first; command && status != CL_SUCCESS; command = command->next) {
        command->outcome = status;
        atomic_store(&command->queue->unreported_failure, status);
    }
    end_events(batch);
}

// Without the lock.
static cl_int run_command(Event *command)
{
    DeviceError error;
    error.reason[0] = '\0';
    error.cpu_may_run_it = error.lacked_memory = false;
    if (command->is_profiled) {
        command->times[TIME_STARTED] = monotonic_nanoseconds();
    }
    cl_int status = command->ops->run ? command->ops->run(command, &error) : CL_SUCCESS;
    if (command->is_profiled && status == CL_SUCCESS) {
        status = finish_device(event_executor(command), &error);
        command->times[TIME_ENDED] = monotonic_nanoseconds();
    }
    if (status != CL_SUCCESS) {
        report_failure(command, status, &error);
    }
    return status;
}

static void run_and_discard(Event *command)
{
    cl_int outcome = command->outcome;
    bool claims = outcome == CL_SUCCESS && command->context->moves_memory;
    while (claims && !memory_try_claim(command)) {
        wait_for_progress(0);
    }
    monitor_unlock();
    if (outcome == CL_SUCCESS) {
        outcome = run_command(command);
    }
    if (claims) {
        monitor_lock();
        memory_end_claim(command);
        signal_raise(&progress);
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
    call_due_callbacks(command);
    run_and_discard(command);

    CommandList unblocked = {0};
    graph_mark_issued(command, &unblocked);
    make_ready(&unblocked);
    command_list_push(&schedule->issued, command);
    if (--schedule->unissued_count == 0) {
        schedule->is_flushed = false;
    }
    if (command->is_awaited || command->is_profiled || !executor->device.ops->finish) {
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
               (schedule->issued.count > 0 && schedule->ready.first->is_profiled)) {
        complete_issued(executor);
    } else {
        issue_command(executor);
    }
}

// Owns the executor until `awaited` has ended or, without one, until only unflushed work is left.
static void work_as_owner(Executor *executor, Event *awaited)
{
    Schedule *schedule = &executor->schedule;
    fenv_t callers_mode;
    float_mode_enter(&callers_mode);
    schedule->owner = pthread_self();
    schedule->owner_depth++;
    while (schedule->chores || (awaited ? !event_has_ended(awaited) && has_work(schedule)
                                        : has_work_for_worker(schedule))) {
        do_some_work(executor);
    }
    schedule->owner_depth--;
    announce_work(executor);
    float_mode_leave(&callers_mode);
}

static void do_chores_as_owner(Executor *executor)
{
    // Waiting for an event that has ended leaves just the chores.
    Event ended = {.status = CL_COMPLETE};
    work_as_owner(executor, &ended);
}

static _Noreturn void *run_worker(void *context)
{
    Executor *executor = context;
    Schedule *schedule = &executor->schedule;
    monitor_lock();
    for (;;) {
        if (schedule->owner_depth == 0 && has_work_for_worker(schedule)) {
            work_as_owner(executor, NULL);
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
        announce_work(executor);
    } else if (schedule->owner_depth == 0 && !executor->is_orphaned) {
        work_as_owner(executor, NULL);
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
    if (executor->device.needs_own_thread) {
        schedule->is_flushed = true;
    } else if (command->is_long || schedule->unissued_count >= LONG_BACKLOG) {
        nudge(executor);
    }
    make_ready(&unblocked);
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
        if (caller_may_own(executor) && has_work(schedule)) {
            work_as_owner(executor, command);
            continue;
        }
        if (needs_worker) {
            schedule->is_flushed = schedule->unissued_count > 0;
            announce_work(executor);
        }
        wait_for_progress(needs_worker ? WAITER_SPIN : 0);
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
            wait_for_progress(0);
        }
        monitor_unlock();
    }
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

bool scheduler_end_user_event(Event *event, cl_int status)
{
    monitor_lock();
    bool is_first = !event_has_ended(event);
    if (is_first) {
        CommandList ended = {0};
        command_list_push(&ended, object_retain(event));
        event->outcome = status;
        bool has_dependents = event->dependents != NULL;
        DeviceList devices = event->context->made_with.devices;
        end_events(ended);
        for (unsigned i = 0; has_dependents && i < devices.count; i++) {
            flush(devices.items[i]);
        }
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
    call_due_callbacks(event);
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
        do_chores_as_owner(executor);
    } else {
        announce_work(executor);
        signal_raise(&progress);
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
        wait_for_progress(executor->device.needs_own_thread ? WAITER_SPIN : 0);
    }
    monitor_unlock();
    return true;
}

Executor *scheduler_first_executor(void)
{
    return listed_executors;
}

void scheduler_forget_threads(void)
{
    signal_forget_waiters(&progress);
    for (Executor *executor = listed_executors; executor;
         executor = executor->schedule.next_listed) {
        Schedule *schedule = &executor->schedule;
        signal_forget_waiters(&schedule->work_for_worker);
        schedule->has_worker = schedule->is_nudged = false;
        if (executor->is_orphaned) {
            schedule->owner_depth = 0;
        }
    }
}

static void list_executor(Executor *executor)
{
    if (!executor->schedule.is_listed) {
        executor->schedule.is_listed = true;
        executor->schedule.next_listed = listed_executors;
        listed_executors = executor;
    }
}

bool scheduler_add(Executor *executor)
{
    monitor_lock();
    if (executor->fallback) {
        list_executor(executor->fallback);
    }
    list_executor(executor);
    bool has_thread = !executor->device.needs_own_thread || start_worker(executor);
    monitor_unlock();
    return has_thread;
}
