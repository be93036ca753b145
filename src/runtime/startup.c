#include "runtime/startup.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/scheduler.h"

static _Atomic pid_t starting_process;

static void stop(Executor *executor, void *context)
{
    (void)context;
    executor_stop(executor);
}

// Libraries that the devices use are about to be torn down, and the program's memory with them, so
// unattended work stops. The program's own exit handlers may still use the driver afterwards.
static void stop_at_exit(void)
{
    // A forked child has none of the threads.
    if (getpid() == starting_process) {
        scheduler_halt(stop);
    }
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
