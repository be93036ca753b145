// Times every launch, and has snapshots taken of each kernel's largest ones.
#include "recorder.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    SNAPSHOTS_PER_SIZE = 8,
};

// Every queue is in order, and has profiling.
static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    (void)properties;
    return below->clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, status);
}

static cl_command_queue create_queue_with(cl_context context, cl_device_id device,
                                          const cl_queue_properties *properties, cl_int *status)
{
    (void)properties;
    return create_queue(context, device, 0, status);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_int status = below->clSetKernelArg(kernel, index, size, value);
    if (status == CL_SUCCESS) {
        require(index < MOST_ARGUMENTS, "keep so many arguments");
        Argument *argument = &note_of(kernel)->arguments[index];
        free(argument->value);
        *argument = (Argument){size, value ? memcpy(allocate(size), value, size) : NULL};
    }
    return status;
}

static uint64_t source_of(cl_kernel kernel)
{
    cl_program program = NULL;
    below->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
    return note_of(program)->source;
}

static size_t count_items(const Range *range)
{
    if (!range->global_size) {
        return 0;
    }
    size_t items = 1;
    for (cl_uint i = 0; i < range->dimensions; i++) {
        items *= range->global_size[i];
    }
    return items;
}

// Counts the snapshot as taken, if it is wanted.
static bool wants_snapshot(uint64_t source, const char *name, size_t items)
{
    Note *history = note_by_key(hash(source, name, strlen(name)));
    if (items > history->most_items) {
        history->most_items = items;
        history->snapshot_count = 0;
    }
    return source && items == history->most_items && history->snapshot_count++ < SNAPSHOTS_PER_SIZE;
}

static uint64_t nanoseconds_of(cl_event event)
{
    cl_ulong start = 0;
    cl_ulong end = 0;
    below->clWaitForEvents(1, &event);
    below->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    below->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    return end - start;
}

static cl_int record_launch(cl_command_queue queue, cl_kernel kernel, const Range *range,
                            cl_event *event)
{
    char name[256] = "";
    below->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    uint64_t source = source_of(kernel);
    size_t items = count_items(range);
    int snapshot = wants_snapshot(source, name, items) ? save_snapshot(queue, kernel, range) : -1;
    cl_int status =
        below->clEnqueueNDRangeKernel(queue, kernel, range->dimensions, range->offset,
                                      range->global_size, range->local_size, 0, NULL, event);
    if (status == CL_SUCCESS) {
        FILE *log = open_file("a", "launches");
        fprintf(log, "%" PRIx64 " %s %zu %" PRIu64 "e-9 %d\n", source, name, items,
                nanoseconds_of(*event), snapshot);
        require(fclose(log) == 0, "write a file");
    }
    return status;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global_size, const size_t *local_size,
                     cl_uint wait_count, const cl_event *waits, cl_event *event_out)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    cl_int status = wait_count ? below->clWaitForEvents(wait_count, waits) : CL_SUCCESS;
    if (status != CL_SUCCESS) {
        return status;
    }
    const Range range = {dimensions, offset, global_size, local_size};
    cl_event event = NULL;
    pthread_mutex_lock(&lock);
    status = record_launch(queue, kernel, &range, event_out ? event_out : &event);
    pthread_mutex_unlock(&lock);
    if (event) {
        below->clReleaseEvent(event);
    }
    return status;
}

void intercept_launches(cl_icd_dispatch *layer)
{
    layer->clCreateCommandQueue = create_queue;
    layer->clCreateCommandQueueWithProperties = create_queue_with;
    layer->clSetKernelArg = set_argument;
    layer->clEnqueueNDRangeKernel = launch;
}
