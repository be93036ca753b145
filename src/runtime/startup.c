// A device's life in someone else's process, which may exit or fork at any moment.
#include "runtime/startup.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/schedule.h"
#include "runtime/scheduler.h"
#include "support/log.h"
#include "support/thread.h"

// In nanoseconds.
enum {
    GLANCE = 1000 * 1000,
    TIDYING_PATIENCE = 200 * 1000 * 1000,
    EXIT_PATIENCE = 2000 * 1000 * 1000,
};

static pthread_once_t fork_once = PTHREAD_ONCE_INIT;
static _Atomic pid_t starting_process;
static atomic_bool is_out_of_patience;
static uint64_t exit_waited; // in all; under the lock

bool exit_is_waiting(void)
{
    return is_out_of_patience;
}

static void stop(Executor *executor, void *context)
{
    (void)context;
    executor_stop(executor);
    const DeviceOps *ops = executor->device.ops;
    if (executor->is_started && ops->finish) {
        ops->finish(&executor->device, &(DeviceError){0});
    }
}

static bool is_in_other_hands(const Executor *executor)
{
    return executor->schedule.owner_depth > 0 && !executor_is_owned_by_caller(executor);
}

// Needs the lock, as do the next two. False once exit has waited that long in all.
static bool pause_exit(uint64_t patience)
{
    if (exit_waited >= patience) {
        return false;
    }
    uint64_t start = monotonic_nanoseconds();
    monitor_pause(GLANCE);
    exit_waited += monotonic_nanoseconds() - start;
    return true;
}

// Commands that other threads enqueue during the exit are not waited for.
static bool is_finishing_flushed_work(const Executor *executor)
{
    const Schedule *schedule = &executor->schedule;
    if (executor->is_orphaned || schedule->ended_total >= schedule->submitted_before_exit) {
        return false;
    }
    if (schedule->owner_depth > 0) {
        return is_in_other_hands(executor);
    }
    return schedule->has_worker && schedule_has_unattended_work(schedule);
}

// Returns whether no other thread is inside the device any more.
static bool bring_to_rest(Executor *executor, uint64_t patience)
{
    Schedule *schedule = &executor->schedule;
    do {
        schedule->is_nudged = schedule->is_flushed = schedule->completes_at_end = false;
    } while (is_in_other_hands(executor) && pause_exit(patience));
    return schedule->owner_depth == 0;
}

// What the program has flushed must run, with its callbacks: it may print, or write a mapped file.
static void finish_flushed_work(void *unused)
{
    (void)unused;
    if (getpid() != starting_process) {
        return;
    }
    monitor_lock();
    for (Executor *executor = executor_first_listed(); executor;
         executor = executor->schedule.next_listed) {
        executor->schedule.submitted_before_exit = executor->schedule.submitted_total;
    }
    bool had_patience = exit_waited < EXIT_PATIENCE;
    const Executor *busy = NULL;
    do {
        busy = executor_first_listed();
        while (busy && !is_finishing_flushed_work(busy)) {
            busy = busy->schedule.next_listed;
        }
    } while ((busy || callbacks_are_pending()) && pause_exit(EXIT_PATIENCE));
    monitor_unlock();
    if (busy && had_patience) {
        log_message(
            LOG_WARN,
            "the program exits with unfinished commands on %s; clFinish would wait for them",
            busy->device.info.name);
    }
}

// The work may need a GL driver's compiler, whose exit handlers can be newer than ours.
__attribute__((constructor)) static void watch_exit(void)
{
    thread_call_first_at_exit(finish_flushed_work);
}

// Libraries that the devices use are about to be torn down, and the program's memory with them, so
// unattended work stops. The program's own exit handlers may still use the driver afterwards.
static void stop_at_exit(void)
{
    if (getpid() != starting_process) {
        return; // a child that was made without fork's handlers
    }
    finish_flushed_work(NULL);
    monitor_lock();
    for (Executor *executor = executor_first_listed(); executor;
         executor = executor->schedule.next_listed) {
        bool is_at_rest = bring_to_rest(executor, exit_waited + TIDYING_PATIENCE);
        if (!is_at_rest && executor->device.needs_own_thread) {
            is_out_of_patience = true;
            is_at_rest = bring_to_rest(executor, exit_waited + EXIT_PATIENCE);
            is_out_of_patience = false;
        }
        if (is_at_rest) {
            monitor_unlock();
            scheduler_call(executor, stop, NULL);
            monitor_lock();
        }
    }
    monitor_unlock();
}

// A worker may still be tidying up after commands that the program has seen end.
static void before_fork(void)
{
    monitor_lock();
    uint64_t deadline = monotonic_nanoseconds() + TIDYING_PATIENCE;
    for (Executor *executor = executor_first_listed(); executor;
         executor = executor->schedule.next_listed) {
        while (!executor->device.needs_own_thread && executor->schedule.unissued_count == 0 &&
               is_in_other_hands(executor) && monotonic_nanoseconds() < deadline) {
            monitor_pause(GLANCE);
        }
    }
}

static void in_child_of_fork(void)
{
    starting_process = getpid();
    for (Executor *executor = executor_first_listed(); executor;
         executor = executor->schedule.next_listed) {
        executor->is_orphaned |= executor->device.needs_own_thread || is_in_other_hands(executor);
    }
    scheduler_forget_threads();
    monitor_unlock();
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, monitor_unlock, in_child_of_fork);
}

typedef struct Start {
    cl_int status;
    DeviceError *error;
} Start;

static void start(Executor *executor, void *context)
{
    Start *result = context;
    if (executor->is_started) {
        return;
    }
    result->status = executor_start(executor, result->error);
    if (result->status == CL_SUCCESS && !executor->parent) {
        // Registered now, it runs before the handlers of the libraries that the device has opened.
        starting_process = getpid();
        atexit(stop_at_exit);
    }
}

static cl_int start_executor(Executor *executor, DeviceError *error)
{
    if (executor->is_orphaned) {
        return executor_fail_as_orphan(executor, error);
    }
    if (!scheduler_add(executor)) {
        return device_fail(error, CL_OUT_OF_HOST_MEMORY, "cannot start a thread for %s",
                           executor->device.info.name);
    }
    Start result = {CL_SUCCESS, error};
    if (!executor->is_started) {
        scheduler_call(executor, start, &result);
    }
    return result.status;
}

cl_int start_device(Executor *executor, DeviceError *error)
{
    pthread_once(&fork_once, watch_forks);
    Executor *root = executor;
    while (root->parent) {
        root = root->parent;
    }
    cl_int status = root != executor ? start_executor(root, error) : CL_SUCCESS;
    return status == CL_SUCCESS ? start_executor(executor, error) : status;
}
