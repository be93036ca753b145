// A device's life in someone else's process, which may exit or fork at any moment.
#include "runtime/startup.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/scheduler.h"

// In nanoseconds.
enum {
    GLANCE = 1000 * 1000,
    FORK_PATIENCE = 200 * 1000 * 1000,
    EXIT_PATIENCE = 2000 * 1000 * 1000,
};

static pthread_once_t fork_once = PTHREAD_ONCE_INIT;
static _Atomic pid_t starting_process;
static atomic_bool is_out_of_patience;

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

// Needs the lock. Returns whether no other thread is inside the device any more.
static bool bring_to_rest(Executor *executor)
{
    Schedule *schedule = &executor->schedule;
    uint64_t deadline = monotonic_nanoseconds() + EXIT_PATIENCE;
    do {
        schedule->is_nudged = schedule->is_flushed = schedule->completes_at_end = false;
        if (schedule->owner_depth == 0) {
            return true;
        }
        monitor_pause(GLANCE);
    } while (!executor_is_owned_by_caller(executor) && monotonic_nanoseconds() < deadline);
    return false;
}

// Libraries that the devices use are about to be torn down, and the program's memory with them, so
// unattended work stops. The program's own exit handlers may still use the driver afterwards.
static void stop_at_exit(void)
{
    if (getpid() != starting_process) {
        return; // a child that was made without fork's handlers
    }
    monitor_lock();
    for (Executor *executor = scheduler_first_executor(); executor;
         executor = executor->schedule.next_listed) {
        bool is_at_rest = bring_to_rest(executor);
        if (!is_at_rest && executor->device.needs_own_thread) {
            is_out_of_patience = true;
            is_at_rest = bring_to_rest(executor);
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

static bool is_in_other_hands(const Executor *executor)
{
    return executor->schedule.owner_depth > 0 && !executor_is_owned_by_caller(executor);
}

// A worker may still be tidying up after commands that the program has seen end.
static void before_fork(void)
{
    monitor_lock();
    uint64_t deadline = monotonic_nanoseconds() + FORK_PATIENCE;
    for (Executor *executor = scheduler_first_executor(); executor;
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
    for (Executor *executor = scheduler_first_executor(); executor;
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
    if (result->status == CL_SUCCESS) {
        // Registered now, it runs before the handlers of the libraries that the device has opened.
        starting_process = getpid();
        atexit(stop_at_exit);
    }
}

cl_int start_device(Executor *executor, DeviceError *error)
{
    pthread_once(&fork_once, watch_forks);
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
