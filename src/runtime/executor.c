#include "runtime/executor.h"

#include <stdarg.h>
#include <stdio.h>

static Executor *first_listed;

void executor_init(Executor *executor, const Object *platform, unsigned index, Executor *fallback)
{
    object_init(&executor->object, OBJECT_DEVICE, platform);
    executor->index = index;
    executor->fallback = fallback;
    pthread_cond_init(&executor->schedule.work_for_worker.condition, NULL);
}

void executor_list(Executor *executor)
{
    if (!executor->schedule.is_listed) {
        executor->schedule.is_listed = true;
        executor->schedule.next_listed = first_listed;
        first_listed = executor;
    }
}

Executor *executor_first_listed(void)
{
    return first_listed;
}

cl_int device_fail(DeviceError *error, cl_int status, const char *format, ...)
{
    char reason[sizeof error->reason]; // an argument may be the previous reason
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    snprintf(error->reason, sizeof error->reason, "%s", reason);
    return status;
}

cl_int executor_fail_as_orphan(const Executor *executor, DeviceError *error)
{
    return device_fail(error, CL_OUT_OF_RESOURCES,
                       "%s was in use when this process was forked, and stays with the parent",
                       executor->device.info.name);
}

cl_int executor_start(Executor *executor, DeviceError *error)
{
    const DeviceOps *ops = executor->device.ops;
    if (executor->is_started && ops->is_lost && ops->is_lost(&executor->device)) {
        executor_stop(executor);
    }
    if (executor->is_started) {
        return CL_SUCCESS;
    }
    cl_int status = ops->start(&executor->device, error);
    executor->is_started = status == CL_SUCCESS;
    return status != CL_SUCCESS && error->lacked_memory ? CL_OUT_OF_HOST_MEMORY : status;
}

void executor_stop(Executor *executor)
{
    if (!executor->is_started || executor->storage_count > 0) {
        return;
    }
    while (executor->kernels) {
        executor_forget_kernel(executor, executor->kernels);
    }
    executor->device.ops->stop(&executor->device);
    executor->is_started = false;
}

cl_int executor_launch(Executor *executor, ResidentKernel *kernel, Launch *launch,
                       DeviceError *error)
{
    cl_int status = executor_start(executor, error);
    if (status != CL_SUCCESS) {
        return status;
    }
    if (!kernel->link) {
        kernel->next = executor->kernels;
        kernel->link = &executor->kernels;
        if (kernel->next) {
            kernel->next->link = &kernel->next;
        }
        executor->kernels = kernel;
    }
    launch->kernel = &kernel->kernel;
    return executor->device.ops->launch(&executor->device, launch, error);
}

void executor_forget_kernel(Executor *executor, ResidentKernel *kernel)
{
    if (!kernel->link) {
        return;
    }
    *kernel->link = kernel->next;
    if (kernel->next) {
        kernel->next->link = kernel->link;
    }
    kernel->link = NULL;
    if (kernel->kernel.state) {
        executor->device.ops->forget_kernel(&executor->device, &kernel->kernel);
        kernel->kernel.state = NULL;
    }
}

cl_int executor_allocate(Executor *executor, size_t size, DeviceStorage **storage,
                         DeviceError *error)
{
    DeviceStorage *allocated = NULL;
    cl_int status = executor_start(executor, error);
    if (status == CL_SUCCESS) {
        status = executor->device.ops->allocate(&executor->device, size, &allocated, error);
    }
    if (status == CL_SUCCESS) {
        *storage = allocated;
        executor->storage_count++;
    }
    return status;
}

void executor_free(Executor *executor, DeviceStorage *storage)
{
    executor->device.ops->release(&executor->device, storage);
    executor->storage_count--;
}
