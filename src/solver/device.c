#include "solver/device.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "solver/report.h"
#include "support/util.h"

enum {
    CPU_SLICE_ROWS = 16,
    GPU_SLICE_ROWS = 128,
    CPU_GROUPS_PER_UNIT = 8,
    MOST_GPU_GROUPS = 2048,
    FOLD_FACTOR = 32,
    STAGING_COUNT = 1 << 18, // floats converted at a time; they stay in the cache
};

static const char source[] = {
#include "solver_kernels.inc"
};

static const char *const step_names[STEP_COUNT] = {
    [STEP_MULTIPLY] = "multiply",
    [STEP_DOT_PRODUCT] = "dot_product",
    [STEP_FOLD] = "fold",
    [STEP_BEGIN] = "begin",
    [STEP_UPDATE_RESIDUAL] = "update_residual",
    [STEP_UPDATE_DIRECTION] = "update_direction",
    [STEP_CHEBYSHEV] = "chebyshev_step",
};

void device_note(SolverDevice *device, const char *call, cl_int status)
{
    if (status != CL_SUCCESS && device->status == CL_SUCCESS) {
        device->status = status;
        device->failed_call = call;
    }
}

bool device_is_sound(SolverDevice *device, anycl_solver_report *report)
{
    cl_int status = device->status;
    device->status = CL_SUCCESS;
    if (status == CL_OUT_OF_HOST_MEMORY) {
        return report_out_of_memory(report);
    }
    return status == CL_SUCCESS ||
           report_stop(report, ANYCL_SOLVER_DEVICE_ERROR, "%s failed with OpenCL error %d",
                       device->failed_call, status);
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
    if (device->status == CL_SUCCESS) {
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

void device_open(SolverDevice *device, const anycl_solver_options *options, size_t rows)
{
    if (options->queue) {
        adopt_queue(device, options->queue);
    } else {
        create_queue(device, options->device);
    }
    if (device->status != CL_SUCCESS) {
        return;
    }
    char name[1024] = "";
    cl_device_type type = 0;
    cl_uint units = 1;
    cl_uint double_width = 0;
    size_t largest_group = 1;
    ask_device(device, CL_DEVICE_NAME, sizeof name, name);
    ask_device(device, CL_DEVICE_TYPE, sizeof type, &type);
    ask_device(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units);
    ask_device(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, sizeof double_width, &double_width);
    ask_device(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest_group, &largest_group);

    bool is_cpu = type & CL_DEVICE_TYPE_CPU;
    device->has_double = double_width > 0;
    device->is_gather_only = strncmp(name, "gles2", strlen("gles2")) == 0;
    device->slice_rows = is_cpu ? CPU_SLICE_ROWS : GPU_SLICE_ROWS;
    device->slice_rows = MIN(device->slice_rows, (size_t)1 << floor_log2(MAX(largest_group, 1)));
    device->slice_count = (cl_int)divide_up(rows, device->slice_rows);
    device->padded_rows = (size_t)device->slice_count * device->slice_rows;
    size_t most_groups = is_cpu ? CPU_GROUPS_PER_UNIT * MAX(units, 1) : MOST_GPU_GROUPS;
    device->group_count =
        divide_up(device->slice_count, divide_up(device->slice_count, most_groups));
}

static size_t partial_count(const SolverDevice *device)
{
    return device->is_gather_only ? device->padded_rows : device->group_count;
}

void device_build(SolverDevice *device, bool is_double, bool is_chebyshev)
{
    if (device->status != CL_SUCCESS) {
        return;
    }
    device->is_double = is_double;
    char options[128];
    snprintf(options, sizeof options, "-DSLICE=%zu -DFOLD=%d%s%s%s", device->slice_rows,
             FOLD_FACTOR, is_double ? " -DUSE_DOUBLE" : "", is_chebyshev ? " -DCHEBYSHEV" : "",
             device->is_gather_only ? " -DGATHER_ONLY" : "");
    const char *text = source;
    cl_int status = CL_SUCCESS;
    device->program = clCreateProgramWithSource(device->context, 1, &text, NULL, &status);
    status = status ? status : clBuildProgram(device->program, 1, &device->id, options, NULL, NULL);
    for (int step = 0; step < STEP_COUNT && status == CL_SUCCESS; step++) {
        device->kernels[step] = clCreateKernel(device->program, step_names[step], &status);
    }
    device_note(device, "building the solver's kernels", status);
    device->partials[0] = device_create_reals(device, partial_count(device), NULL);
    device->partials[1] =
        device_create_reals(device, divide_up(partial_count(device), FOLD_FACTOR), NULL);
}

void device_close(SolverDevice *device)
{
    for (size_t i = 0; i < device->buffer_count; i++) {
        clReleaseMemObject(device->buffers[i]);
    }
    for (int step = 0; step < STEP_COUNT && device->kernels[step]; step++) {
        clReleaseKernel(device->kernels[step]);
    }
    if (device->program) {
        clReleaseProgram(device->program);
    }
    if (device->queue) {
        clReleaseCommandQueue(device->queue);
    }
    if (device->context) {
        clReleaseContext(device->context);
    }
}

static cl_mem create_buffer(SolverDevice *device, size_t size)
{
    if (device->status != CL_SUCCESS) {
        return NULL;
    }
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, &status);
    device_note(device, "clCreateBuffer", status);
    if (buffer) {
        assert(device->buffer_count < MOST_BUFFERS);
        device->buffers[device->buffer_count++] = buffer;
    }
    return buffer;
}

static void write_bytes(SolverDevice *device, cl_mem to, size_t offset, size_t size,
                        const void *from)
{
    if (device->status == CL_SUCCESS && size > 0) {
        device_note(
            device, "clEnqueueWriteBuffer",
            clEnqueueWriteBuffer(device->queue, to, true, offset, size, from, 0, NULL, NULL));
    }
}

static size_t real_size(const SolverDevice *device)
{
    return device->is_double ? sizeof(cl_double) : sizeof(cl_float);
}

cl_mem device_create_ints(SolverDevice *device, size_t count, const cl_int *contents)
{
    cl_mem buffer = create_buffer(device, MAX(count, 1) * sizeof *contents);
    write_bytes(device, buffer, 0, count * sizeof *contents, contents);
    return buffer;
}

cl_mem device_create_reals(SolverDevice *device, size_t count, const double *contents)
{
    cl_mem buffer = create_buffer(device, MAX(count, 1) * real_size(device));
    device_write(device, buffer, count, contents, 1);
    return buffer;
}

static void *create_staging(SolverDevice *device, size_t count)
{
    void *staging = calloc(MIN(MAX(count, 1), STAGING_COUNT), real_size(device));
    device_note(device, "calloc", staging ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    return staging;
}

void device_write(SolverDevice *device, cl_mem to, size_t count, const double *from, double scale)
{
    void *staging = create_staging(device, count);
    for (size_t done = 0; staging && done < count; done += STAGING_COUNT) {
        size_t part = MIN(count - done, STAGING_COUNT);
        for (size_t i = 0; from && device->is_double && i < part; i++) {
            ((double *)staging)[i] = from[done + i] * scale;
        }
        for (size_t i = 0; from && !device->is_double && i < part; i++) {
            ((float *)staging)[i] = (float)(from[done + i] * scale);
        }
        write_bytes(device, to, done * real_size(device), part * real_size(device), staging);
    }
    free(staging);
}

void device_read(SolverDevice *device, double *to, size_t count, cl_mem from, double scale)
{
    void *staging = create_staging(device, count);
    size_t size = real_size(device);
    for (size_t done = 0; staging && device->status == CL_SUCCESS && done < count;
         done += STAGING_COUNT) {
        size_t part = MIN(count - done, STAGING_COUNT);
        device_note(device, "clEnqueueReadBuffer",
                    clEnqueueReadBuffer(device->queue, from, true, done * size, part * size,
                                        staging, 0, NULL, NULL));
        for (size_t i = 0; i < part; i++) {
            to[done + i] =
                scale * (device->is_double ? ((double *)staging)[i] : ((float *)staging)[i]);
        }
    }
    free(staging);
}

static void launch(SolverDevice *device, SolverStep step, size_t items, cl_uint first_index,
                   const StepArgument *arguments, size_t count)
{
    cl_kernel kernel = device->kernels[step];
    for (cl_uint i = 0; i < count && device->status == CL_SUCCESS; i++) {
        device_note(device, "clSetKernelArg",
                    clSetKernelArg(kernel, first_index + i, arguments[i].size, arguments[i].value));
    }
    if (device->status == CL_SUCCESS) {
        const size_t *group = device->is_gather_only ? NULL : &device->slice_rows;
        device_note(
            device, "clEnqueueNDRangeKernel",
            clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &items, group, 0, NULL, NULL));
    }
}

void device_run(SolverDevice *device, SolverStep step, const StepArgument *arguments, size_t count)
{
    if (device->status == CL_SUCCESS) {
        device_note(device, "clSetKernelArg",
                    clSetKernelArg(device->kernels[step], 0, sizeof(cl_int), &device->slice_count));
    }
    size_t items =
        device->is_gather_only ? device->padded_rows : device->group_count * device->slice_rows;
    launch(device, step, items, 1, arguments, count);
}

void device_fold(SolverDevice *device, cl_mem sum)
{
    cl_int count = (cl_int)partial_count(device);
    for (int stage = 0; count > 0; stage++) {
        cl_int left = device->is_gather_only ? (cl_int)divide_up(count, FOLD_FACTOR) : 1;
        cl_mem to = left == 1 ? sum : device->partials[(stage + 1) % 2];
        const StepArgument arguments[] = {
            BUFFER(device->partials[stage % 2]),
            {sizeof count, &count},
            BUFFER(to),
        };
        size_t items = device->is_gather_only ? (size_t)left : device->slice_rows;
        launch(device, STEP_FOLD, items, 0, arguments, COUNT_OF(arguments));
        count = left == 1 ? 0 : left;
    }
}
