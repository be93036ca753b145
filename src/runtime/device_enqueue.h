// Runs what a kernel has enqueued. A launch's children start when it has ended, one after another
// on the same thread, and it completes when they all have.
#pragma once

#include "runtime/build.h"
#include "runtime/queue.h"

// A block to run as a kernel.
typedef struct ChildLaunch {
    BuiltKernel *kernel;
    Launch range;
    const uint32_t *local_sizes; // of its arguments after the first
    const uint8_t *captures;     // the first
} ChildLaunch;

typedef struct Family {
    Event *command; // the host's launch
    Build *build;
    DeviceQueues queues;
    // Runs that launch itself if `child` is NULL. Either finds Build.enqueue_buffer ready.
    cl_int (*run)(Event *command, const ChildLaunch *child, DeviceError *error);
} Family;

// For the executor's owner.
cl_int family_run(const Family *family, DeviceError *error);
