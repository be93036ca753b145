// A device as the runtime drives it. One thread at a time owns an executor, and only that thread
// calls the device; scheduler.h decides which.
#pragma once

#include "runtime/device.h"
#include "runtime/monitor.h"
#include "runtime/object.h"

// Work for an executor's owner that is not a command. It goes ahead of them.
typedef struct Chore {
    void (*run)(Executor *executor, void *context);
    void *context;
    bool is_awaited;
    bool is_done;
    struct Chore *next;
} Chore;

typedef struct CommandList {
    Event *first;
    Event *last;
    size_t count;
} CommandList;

// The scheduler's, under its lock.
typedef struct Schedule {
    Chore *chores; // in order, so that memory is freed before more is asked for
    Chore *last_chore;
    uint64_t submitted_total; // of commands, since the process began
    uint64_t ended_total;
    uint64_t submitted_before_exit;
    size_t unissued_count;
    CommandList ready;
    CommandList issued; // the device has them, and may still be working on them

    unsigned owner_depth; // 0 while no thread owns the executor
    pthread_t owner;

    bool has_worker;
    Signal work_for_worker;
    bool is_nudged;         // the worker is to take over, unless a thread soon waits
    bool is_flushed;        // the worker issues whatever is ready
    bool completes_at_end;  // once nothing is ready, the issued commands are to be completed
    bool completes_at_once; // a thread waits for one of them

    bool is_listed;
    Executor *next_listed;
} Schedule;

// A kernel for which a device may hold state.
typedef struct ResidentKernel {
    DeviceKernel kernel;
    struct ResidentKernel *next;
    struct ResidentKernel **link; // NULL unless the device knows the kernel
} ResidentKernel;

// How a sub-device was made.
typedef struct Partition {
    cl_device_partition_property properties[DEVICE_LIST_LIMIT + 3];
    size_t length;
} Partition;

struct _cl_device_id {
    Object object;
    Device device;
    unsigned index;     // among the platform's devices; a sub-device has its root's
    Executor *fallback; // runs the launches that this device refuses; may be NULL
    Schedule schedule;
    bool is_orphaned; // in the child of a fork: the thread that had the device is not here

    // Of a sub-device; see sub_device.h.
    Executor *parent;
    Partition partition;
    Chore retirement;
    bool is_spare; // under the scheduler's lock

    // Only the owner changes these.
    atomic_bool is_started;
    ResidentKernel *kernels;
    size_t storage_count;
};

// The executor must be zeroed, but for its device.
void executor_init(Executor *executor, const Object *platform, unsigned index, Executor *fallback);

static inline bool executor_has_storage(const Executor *executor)
{
    return executor->device.ops->allocate != NULL;
}

static inline bool executor_checks_kernels(const Executor *executor)
{
    return executor->device.checks_kernels;
}

// The executors that are in use, linked by `next_listed`. Both need the scheduler's lock.
void executor_list(Executor *executor);
Executor *executor_first_listed(void);

// Needs the scheduler's lock.
static inline bool executor_is_owned_by_caller(const Executor *executor)
{
    return executor->schedule.owner_depth > 0 &&
           pthread_equal(executor->schedule.owner, pthread_self());
}

cl_int executor_fail_as_orphan(const Executor *executor, DeviceError *error);

// Returns `status`.
cl_int device_fail(DeviceError *error, cl_int status, const char *format, ...) PRINTF_LIKE(3, 4);

// The rest are for the owner.

// Unless it is started. A lost device starts afresh, once its last buffer is gone.
cl_int executor_start(Executor *executor, DeviceError *error);
// Does nothing while a buffer lives on the device. It can be started again.
void executor_stop(Executor *executor);

cl_int executor_launch(Executor *executor, ResidentKernel *kernel, Launch *launch,
                       DeviceError *error);
void executor_forget_kernel(Executor *executor, ResidentKernel *kernel);

cl_int executor_allocate(Executor *executor, size_t size, DeviceStorage **storage,
                         DeviceError *error);
void executor_free(Executor *executor, DeviceStorage *storage);
