#include "solver/device.h"

#include <stdlib.h>
#include <string.h>

#include "solver/report.h"
#include "support/util.h"

enum {
    CPU_SLICE_ROWS = 16,
    CPU_GROUPS_PER_UNIT = 8,
    FEWEST_CPU_GROUP_ROWS = 1024, // less is not worth another thread
    GPU_SLICE_ROWS = 128,
    MOST_GPU_GROUPS = 2048,
    GATHER_ONLY_SLICE_ROWS = 16,
    STAGING_COUNT = 1 << 17, // reals converted at a time; they stay in the cache
};

// A fixed row may be out of all proportion to the others. It meets only zeros, so all that matters
// is that its values stay finite.
static const double largest_float = 1e37;

void device_note(SolverDevice *device, const char *call, cl_int status)
{
    if (status == CL_SUCCESS || device->has_failed) {
        return;
    }
    device->has_failed = true;
    bool lacks_memory =
        status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    report_stop(&device->failure,
                lacks_memory ? ANYCL_SOLVER_OUT_OF_MEMORY : ANYCL_SOLVER_DEVICE_ERROR,
                "%s failed with %s (%d)", call, anycl_opencl_error_name(status), status);
}

void device_out_of_memory(SolverDevice *device)
{
    if (!device->has_failed) {
        device->has_failed = true;
        report_out_of_memory(&device->failure);
    }
}

bool device_is_sound(SolverDevice *device, anycl_solver_report *report)
{
    bool has_failed = device->has_failed;
    device->has_failed = false;
    return !has_failed ||
           report_stop(report, device->failure.status, "%s", device->failure.message);
}

static void ask_queue(SolverDevice *device, cl_command_queue queue, cl_command_queue_info name,
                      size_t size, void *value)
{
    device_note(device, "clGetCommandQueueInfo",
                clGetCommandQueueInfo(queue, name, size, value, NULL));
}

static void adopt_queue(SolverDevice *device, cl_command_queue queue)
{
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    ask_queue(device, queue, CL_QUEUE_CONTEXT, sizeof context, &context);
    ask_queue(device, queue, CL_QUEUE_DEVICE, sizeof device->id, &device->id);
    ask_queue(device, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        device_note(device, "using an out-of-order queue", CL_INVALID_QUEUE_PROPERTIES);
    }
    if (!device->has_failed) {
        clRetainContext(context);
        clRetainCommandQueue(queue);
        device->context = context;
        device->queue = queue;
    }
}

static void create_queue(SolverDevice *device, cl_device_id id)
{
    cl_int status = CL_SUCCESS;
    if (!id) {
        cl_platform_id platform = NULL;
        status = clGetPlatformIDs(1, &platform, NULL);
        status = status ? status : clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, NULL);
        device_note(device, "finding a device", status);
    }
    device->id = id;
    if (status == CL_SUCCESS) {
        device->context = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
        device_note(device, "clCreateContext", status);
    }
    if (status == CL_SUCCESS) {
        device->queue = clCreateCommandQueue(device->context, id, 0, &status);
        device_note(device, "clCreateCommandQueue", status);
    }
}

static void ask_device(SolverDevice *device, cl_device_info name, size_t size, void *value)
{
    device_note(device, "clGetDeviceInfo", clGetDeviceInfo(device->id, name, size, value, NULL));
}

// Apple's M1 has no double, and yet prefers a width for it. So only the extension tells.
static bool lists_fp64(SolverDevice *device)
{
    size_t size = 0;
    clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    char *extensions = calloc(size + 1, 1);
    if (!extensions) {
        device_out_of_memory(device);
        return false;
    }
    ask_device(device, CL_DEVICE_EXTENSIONS, size, extensions);
    bool is_listed = strstr(extensions, "cl_khr_fp64") != NULL;
    free(extensions);
    return is_listed;
}

void device_open(SolverDevice *device, const anycl_solver_options *options)
{
    if (options->queue) {
        adopt_queue(device, options->queue);
    } else {
        create_queue(device, options->device);
    }
    if (device->has_failed) {
        return;
    }
    char name[1024] = "";
    cl_device_type type = 0;
    cl_uint units = 1;
    size_t largest_group = 1;
    ask_device(device, CL_DEVICE_NAME, sizeof name, name);
    ask_device(device, CL_DEVICE_TYPE, sizeof type, &type);
    ask_device(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units);
    ask_device(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest_group, &largest_group);
    ask_device(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof device->largest_buffer,
               &device->largest_buffer);

    bool is_cpu = type & CL_DEVICE_TYPE_CPU;
    device->is_cpu = is_cpu;
    device->has_double = lists_fp64(device);
    device->is_gather_only = strncmp(name, "gles2", strlen("gles2")) == 0;
    size_t wanted = is_cpu                   ? CPU_SLICE_ROWS
                    : device->is_gather_only ? GATHER_ONLY_SLICE_ROWS
                                             : GPU_SLICE_ROWS;
    device->slice_rows = MIN(wanted, (size_t)1 << floor_log2(MAX(largest_group, 1)));
    device->group_size = device->slice_rows;
    device->most_groups = is_cpu ? CPU_GROUPS_PER_UNIT * MAX(units, 1) : MOST_GPU_GROUPS;
    device->fewest_group_rows = is_cpu ? FEWEST_CPU_GROUP_ROWS : device->slice_rows;
}

void device_close(SolverDevice *device)
{
    device_release_since(device, 0);
    free(device->buffers);
    device_release_program(device);
    if (device->queue) {
        clReleaseCommandQueue(device->queue);
    }
    if (device->context) {
        clReleaseContext(device->context);
    }
}

size_t device_padded(const SolverDevice *device, size_t rows)
{
    return align_up(MAX(rows, 1), device->slice_rows);
}

size_t device_real_size(const SolverDevice *device)
{
    return device->is_double ? sizeof(cl_double) : sizeof(cl_float);
}

cl_mem device_create_buffer(SolverDevice *device, uint64_t size)
{
    if (!device->has_failed && size > MIN(device->largest_buffer, SIZE_MAX)) {
        device->has_failed = true;
        report_stop(&device->failure, ANYCL_SOLVER_OUT_OF_MEMORY,
                    "the system needs a buffer of %.1f MiB, and the device's "
                    "CL_DEVICE_MAX_MEM_ALLOC_SIZE is %.1f MiB",
                    (double)size / (1 << 20), (double)device->largest_buffer / (1 << 20));
    }
    cl_mem *buffers = realloc(device->buffers, (device->buffer_count + 1) * sizeof *buffers);
    if (buffers) {
        device->buffers = buffers;
    } else {
        device_out_of_memory(device);
    }
    if (device->has_failed) {
        return NULL;
    }
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, &status);
    device_note(device, "clCreateBuffer", status);
    if (buffer) {
        device->buffers[device->buffer_count++] = buffer;
    }
    return buffer;
}

cl_mem device_create_vector(SolverDevice *device, size_t rows)
{
    cl_mem vector = device_create_buffer(device, (uint64_t)device_padded(device, rows) *
                                                     device_real_size(device));
    device_run(device, STEP_CLEAR, rows, ARGUMENTS(BUFFER(vector)));
    return vector;
}

cl_mem device_create_scalar(SolverDevice *device)
{
    return device_create_buffer(device, device_real_size(device));
}

void device_release_since(SolverDevice *device, size_t buffer_count)
{
    while (device->buffer_count > buffer_count) {
        clReleaseMemObject(device->buffers[--device->buffer_count]);
    }
}

void device_write_bytes(SolverDevice *device, cl_mem to, size_t offset, size_t size,
                        const void *from)
{
    if (!device->has_failed && size > 0) {
        device_note(
            device, "clEnqueueWriteBuffer",
            clEnqueueWriteBuffer(device->queue, to, true, offset, size, from, 0, NULL, NULL));
    }
}

static void *create_staging(SolverDevice *device, size_t count)
{
    void *staging = malloc(MIN(MAX(count, 1), STAGING_COUNT) * device_real_size(device));
    if (!staging) {
        device_out_of_memory(device);
    }
    return staging;
}

void device_write(SolverDevice *device, cl_mem to, size_t first, size_t count, const double *from,
                  double scale)
{
    size_t size = device_real_size(device);
    if (device->is_double && scale == 1) {
        device_write_bytes(device, to, first * size, count * size, from);
        return;
    }
    void *staging = create_staging(device, count);
    for (size_t done = 0; !device->has_failed && done < count; done += STAGING_COUNT) {
        size_t part = MIN(count - done, STAGING_COUNT);
        for (size_t i = 0; device->is_double && i < part; i++) {
            ((double *)staging)[i] = from[done + i] * scale;
        }
        for (size_t i = 0; !device->is_double && i < part; i++) {
            ((float *)staging)[i] =
                (float)MAX(MIN(from[done + i] * scale, largest_float), -largest_float);
        }
        device_write_bytes(device, to, (first + done) * size, part * size, staging);
    }
    free(staging);
}

void device_read(SolverDevice *device, double *to, size_t count, cl_mem from, double scale)
{
    void *staging = create_staging(device, count);
    size_t size = device_real_size(device);
    for (size_t done = 0; !device->has_failed && done < count; done += STAGING_COUNT) {
        size_t part = MIN(count - done, STAGING_COUNT);
        device_note(device, "clEnqueueReadBuffer",
                    clEnqueueReadBuffer(device->queue, from, true, done * size, part * size,
                                        staging, 0, NULL, NULL));
        for (size_t i = 0; !device->has_failed && i < part; i++) {
            to[done + i] =
                scale * (device->is_double ? ((double *)staging)[i] : ((float *)staging)[i]);
        }
    }
    free(staging);
}

void device_copy(SolverDevice *device, cl_mem to, cl_mem from, size_t count)
{
    if (!device->has_failed) {
        device_note(device, "clEnqueueCopyBuffer",
                    clEnqueueCopyBuffer(device->queue, from, to, 0, 0,
                                        count * device_real_size(device), 0, NULL, NULL));
    }
}
