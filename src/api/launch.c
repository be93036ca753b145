// The entry points that run a kernel.
#include "runtime/launch.h"

#include <CL/cl_ext.h>
#include <string.h>

#include "api/dispatch.h"
#include "api/emulation.h"
#include "api/memory.h"
#include "runtime/native_kernel.h"
#include "runtime/range.h"

enum {
    SUGGESTED_GROUP_ITEMS = 256, // where the device suggests nothing
};

static bool check_kernel(cl_int *status, cl_kernel kernel, const Queue *queue)
{
    return check_handle(status, kernel, OBJECT_KERNEL) &&
           REQUIRE(status, kernel->program->context == queue->context, CL_INVALID_CONTEXT,
                   "the kernel and the queue belong to different contexts") &&
           REQUIRE(status, kernel_built_for(kernel, queue->executor), CL_INVALID_PROGRAM_EXECUTABLE,
                   "the program has not been built for the queue's device");
}

static bool reaches_pointer(const Executor *device, Context *context, const void *pointer)
{
    cl_device_svm_capabilities capabilities = device->device.info.svm_capabilities;
    if (!pointer || capabilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) {
        return true;
    }
    Area area = svm_find_area(context, pointer);
    bool reaches = capabilities && (!area.memory || svm_suits(area.memory, device));
    svm_release_area(&area);
    return reaches;
}

static bool check_arguments(cl_int *status, const Kernel *kernel, const Executor *device)
{
    const char *name = kernel->signature->name;
    for (unsigned i = 0; i < kernel->argument_count; i++) {
        const KernelArgument *argument = &kernel->arguments[i];
        if (!REQUIRE(status, argument->is_set, CL_INVALID_KERNEL_ARGS,
                     "argument %u of kernel '%s' has not been set", i, name) ||
            !REQUIRE(
                status, reaches_pointer(device, kernel->program->context, argument->svm_pointer),
                CL_INVALID_OPERATION,
                "argument %u of kernel '%s' is in shared memory that the device lacks", i, name)) {
            return false;
        }
    }
    cl_ulong needed = kernel_local_memory_size(kernel, kernel_built_for(kernel, device));
    cl_ulong limit = device->device.info.local_memory_size;
    return REQUIRE(status, needed <= limit, CL_OUT_OF_RESOURCES,
                   "kernel '%s' needs %llu bytes of local memory, and the device has %llu", name,
                   (unsigned long long)needed, (unsigned long long)limit);
}

static bool read_range(cl_int *status, Launch *range, const size_t *offset, const size_t *size)
{
    if (!REQUIRE(status, range->dimensions >= 1 && range->dimensions <= 3,
                 CL_INVALID_WORK_DIMENSION, "a range has 1 to 3 dimensions, not %u",
                 range->dimensions)) {
        return false;
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_used = axis < range->dimensions;
        range->global_offset[axis] = is_used && offset ? offset[axis] : 0;
        range->global_size[axis] = 1;
        if (is_used) {
            range->global_size[axis] = size ? size[axis] : 0;
        }
        if (!REQUIRE(status, range->global_size[axis] <= SIZE_MAX - range->global_offset[axis],
                     CL_INVALID_GLOBAL_OFFSET, "the ids of dimension %u overflow size_t", axis)) {
            return false;
        }
    }
    return true;
}

static bool read_group_size(cl_int *status, Launch *range, const size_t *given,
                            const BuiltKernel *built)
{
    const IrKernel *kernel = built->ir;
    const DeviceInfo *device = &built->build->device->device.info;
    const uint32_t *required = kernel->required_size;
    if (!given && !required[0]) {
        return true;
    }
    size_t *size = range->local_size;
    uint64_t items = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        size[axis] = required[axis];
        if (given) {
            size[axis] = axis < range->dimensions ? given[axis] : 1;
        }
        if (!REQUIRE(status, size[axis] <= device->max_item_sizes[axis], CL_INVALID_WORK_ITEM_SIZE,
                     "a group is at most %zu items long in dimension %u, not %zu",
                     device->max_item_sizes[axis], axis, size[axis])) {
            return false;
        }
        items *= size[axis];
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!REQUIRE(status, !required[0] || size[axis] == required[axis],
                     CL_INVALID_WORK_GROUP_SIZE, "kernel '%s' requires groups of %u x %u x %u",
                     kernel->name, required[0], required[1], required[2]) ||
            !REQUIRE(status, size[axis] > 0, CL_INVALID_WORK_GROUP_SIZE,
                     "the group size is 0 in dimension %u", axis) ||
            !REQUIRE(status,
                     range->global_size[axis] % size[axis] == 0 || !build_why_uniform(built->build),
                     CL_INVALID_WORK_GROUP_SIZE,
                     "in dimension %u, the group size %zu does not divide the global size %zu: %s",
                     axis, size[axis], range->global_size[axis], build_why_uniform(built->build))) {
            return false;
        }
    }
    return REQUIRE(status, items <= device->max_group_size, CL_INVALID_WORK_GROUP_SIZE,
                   "a group has at most %zu items, not %llu", device->max_group_size,
                   (unsigned long long)items);
}

// False if memory runs out.
static bool suggest_group_size(BuiltKernel *built, Launch *range)
{
    const Device *device = &built->build->device->device;
    if (!device->ops->suggest_group_size) {
        range_fit_group(range, &device->info, SUGGESTED_GROUP_ITEMS, range->local_size);
        built->was_suggested_for = true;
        return true;
    }
    size_t size[3];
    range->kernel = &built->on_device.kernel;
    if (!device->ops->suggest_group_size(device, range, size)) {
        return false;
    }
    memcpy(range->local_size, size, sizeof size);
    return true;
}

static bool is_empty(const Launch *range)
{
    return !range->global_size[0] || !range->global_size[1] || !range->global_size[2];
}

cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue command_queue, cl_kernel kernel,
                                         cl_uint work_dim, const size_t *global_work_offset,
                                         const size_t *global_work_size,
                                         size_t *suggested_local_work_size)
{
    Launch range = {.dimensions = work_dim};
    cl_int status = CL_SUCCESS;
    if (!check_submission(&status, &(Submission){.queue = command_queue}) ||
        !check_kernel(&status, kernel, command_queue) ||
        !read_range(&status, &range, global_work_offset, global_work_size) ||
        !check_arguments(&status, kernel, command_queue->executor) ||
        !REQUIRE(&status, !is_empty(&range), CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty") ||
        !REQUIRE(&status, suggested_local_work_size, CL_INVALID_VALUE,
                 "there is nowhere to put the size")) {
        return status;
    }
    BuiltKernel *built = kernel_built_for(kernel, command_queue->executor);
    const uint32_t *required = built->ir->required_size;
    if (!required[0] && !suggest_group_size(built, &range)) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    for (unsigned axis = 0; axis < MIN(work_dim, 3); axis++) {
        suggested_local_work_size[axis] = required[0] ? required[axis] : range.local_size[axis];
    }
    return CL_SUCCESS;
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue command_queue, cl_kernel kernel,
                                            cl_uint work_dim, const size_t *global_work_offset,
                                            const size_t *global_work_size,
                                            size_t *suggested_local_work_size)
{
    return clGetKernelSuggestedLocalWorkSize(command_queue, kernel, work_dim, global_work_offset,
                                             global_work_size, suggested_local_work_size);
}

static cl_int enqueue_kernel(const Submission *submission, cl_kernel kernel, cl_uint dimensions,
                             const size_t *offset, const size_t *global_size,
                             const size_t *local_size)
{
    Launch range = {.dimensions = dimensions};
    cl_int status = CL_SUCCESS;
    if (!check_submission(&status, submission) ||
        !check_kernel(&status, kernel, submission->queue)) {
        return status;
    }
    const Executor *device = submission->queue->executor;
    BuiltKernel *built = kernel_built_for(kernel, device);
    if (read_range(&status, &range, offset, global_size) &&
        check_arguments(&status, kernel, device)) {
        if (is_empty(&range)) {
            return queue_submit_marker(submission);
        }
        if (!local_size && built->was_suggested_for) {
            suggest_group_size(built, &range);
        }
        if (read_group_size(&status, &range, local_size, built) &&
            emulation_check_launch(&status, kernel, &range)) {
            return launch_submit(submission, kernel, &range);
        }
    }
    emulation_note_refusal(built, status, local_size, dimensions);
    return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_NDRANGE_KERNEL, after, false, event};
    return enqueue_kernel(&submission, kernel, work_dim, global_work_offset, global_work_size,
                          local_work_size);
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                     cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                     cl_event *event)
{
    const size_t one = 1;
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_TASK, after, false, event};
    return enqueue_kernel(&submission, kernel, 1, NULL, &one, &one);
}

static bool check_native_buffers(cl_int *status, const NativeKernel *kernel, const Queue *queue)
{
    bool has_buffers = kernel->buffer_count > 0;
    bool is_sound = REQUIRE(
        status, has_buffers == (kernel->buffers != NULL) && has_buffers == (kernel->places != NULL),
        CL_INVALID_VALUE, "the buffers, their places and their number disagree");
    for (cl_uint i = 0; is_sound && i < kernel->buffer_count; i++) {
        size_t offset = (uintptr_t)kernel->places[i] - (uintptr_t)kernel->arguments;
        is_sound =
            REQUIRE(status, offset < kernel->size && kernel->size - offset >= sizeof(void *),
                    CL_INVALID_VALUE, "the place of buffer %u is not among the arguments", i) &&
            (!kernel->buffers[i] || check_buffer(status, kernel->buffers[i], queue));
    }
    return is_sound;
}

cl_int clEnqueueNativeKernel(cl_command_queue command_queue, void(CL_CALLBACK *user_func)(void *),
                             void *args, size_t cb_args, cl_uint num_mem_objects,
                             const cl_mem *mem_list, const void **args_mem_loc,
                             cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                             cl_event *event)
{
    WaitList after = {num_events_in_wait_list, event_wait_list};
    Submission submission = {command_queue, CL_COMMAND_NATIVE_KERNEL, after, false, event};
    NativeKernel kernel = {user_func, args, cb_args, num_mem_objects, mem_list, args_mem_loc};
    cl_int status = CL_SUCCESS;
    if (check_submission(&status, &submission) &&
        REQUIRE(&status, command_queue->executor->device.info.has_native_kernels,
                CL_INVALID_OPERATION, "the device has no native kernels") &&
        REQUIRE(&status, user_func, CL_INVALID_VALUE, "the function is null") &&
        REQUIRE(&status, (args != NULL) == (cb_args > 0), CL_INVALID_VALUE,
                "the arguments and their size disagree") &&
        check_native_buffers(&status, &kernel, command_queue)) {
        status = native_kernel_submit(&submission, &kernel);
    }
    return status;
}
