#include "typical.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    ITEMS = 1024,
    HALF = ITEMS / 2,
    BYTES = ITEMS * sizeof(float),
    IMAGE_WIDTH = 16,
    DEVICE_LIMIT = 4,
    BINARY_LIMIT = 1 << 16,
};

typedef enum Step {
    STEP_WRITE,
    STEP_FILL,
    STEP_SCALE,
    STEP_COPY,
    STEP_SUM,
    STEP_COUNT,
} Step;

static const char source[] =
    "constant float weights[] = {0.5f, 0.25f};\n"
    "kernel void scale(global float *y, global const float *x, float a) {\n"
    "    size_t i = get_global_id(0);\n"
    "    y[i] += a * x[i] * weights[i & 1] + SEED;\n"
    "}\n"
    "kernel void sum(global float *out, global const float *y, read_only image2d_t image, int n) "
    "{\n"
    "    int i = get_global_id(0);\n"
    "    float total = read_imageui(image, (int2)(i % 16, 0)).x;\n"
    "    for (int k = 0; k < n; k++) total += fabs(y[i + k * get_global_size(0)]);\n"
    "    out[i] = total;\n"
    "}\n";

typedef struct Run {
    cl_context context;
    int seed;
    cl_int status;
    cl_device_id devices[DEVICE_LIMIT];
    cl_uint device_count;
    cl_command_queue queues[2]; // on the first device, and on the last
    cl_program programs[2];     // from source, and from its binary
    cl_kernel scale;
    cl_kernel sum;
    cl_mem x;
    cl_mem y;
    cl_mem out;
    cl_mem half_of_out;
    cl_mem image;
    cl_event gate;
    cl_event events[STEP_COUNT];
    float input[ITEMS];
} Run;

static bool ok(Run *run, cl_int status)
{
    run->status = run->status == CL_SUCCESS ? status : run->status;
    return run->status == CL_SUCCESS;
}

static bool make_queues(Run *run)
{
    size_t size = 0;
    ok(run, clGetContextInfo(run->context, CL_CONTEXT_DEVICES, sizeof run->devices, run->devices,
                             &size));
    run->device_count = (cl_uint)(size / sizeof(cl_device_id));
    for (cl_uint i = 0; i < 2 && run->status == CL_SUCCESS; i++) {
        run->queues[i] =
            clCreateCommandQueue(run->context, run->devices[i * (run->device_count - 1)],
                                 i * CL_QUEUE_PROFILING_ENABLE, &run->status);
    }
    return run->status == CL_SUCCESS;
}

static bool copy_program(Run *run)
{
    static _Thread_local unsigned char binary[BINARY_LIMIT];
    unsigned char *binaries[DEVICE_LIMIT] = {binary};
    size_t sizes[DEVICE_LIMIT];
    cl_program first = run->programs[0];
    if (ok(run, clGetProgramInfo(first, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL)) &&
        ok(run, sizes[0] <= sizeof binary ? CL_SUCCESS : WRONG_RESULT) &&
        ok(run, clGetProgramInfo(first, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL))) {
        run->programs[1] =
            clCreateProgramWithBinary(run->context, 1, run->devices, sizes,
                                      (const unsigned char **)binaries, NULL, &run->status);
    }
    return run->programs[1] && ok(run, clBuildProgram(run->programs[1], 0, NULL, "", NULL, NULL));
}

static bool make_kernels(Run *run)
{
    char options[32];
    snprintf(options, sizeof options, "-DSEED=%d", run->seed);
    run->programs[0] =
        clCreateProgramWithSource(run->context, 1, &(const char *){source}, NULL, &run->status);
    return run->programs[0] &&
           ok(run, clBuildProgram(run->programs[0], 0, NULL, options, NULL, NULL)) &&
           copy_program(run) &&
           (run->scale = clCreateKernel(run->programs[1], "scale", &run->status)) &&
           (run->sum = clCreateKernel(run->programs[0], "sum", &run->status));
}

static void CL_CALLBACK ignore_release(cl_mem memory, void *user_data)
{
    (void)memory;
    (void)user_data;
}

static bool make_memory(Run *run)
{
    cl_context context = run->context;
    cl_int *status = &run->status;
    cl_uchar pixels[IMAGE_WIDTH * 4];
    for (size_t i = 0; i < sizeof pixels; i++) {
        pixels[i] = (cl_uchar)i;
    }
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = IMAGE_WIDTH, .image_height = 1};
    cl_buffer_region half = {BYTES / 2, BYTES / 2};
    return (run->x = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, status)) &&
           (run->y = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, status)) &&
           (run->out = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, status)) &&
           (run->half_of_out =
                clCreateSubBuffer(run->out, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, status)) &&
           (run->image =
                clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, status)) &&
           ok(run, clSetMemObjectDestructorCallback(run->x, ignore_release, NULL));
}

static bool set_arguments(Run *run)
{
    return ok(run, clSetKernelArg(run->scale, 0, sizeof(cl_mem), &run->y)) &&
           ok(run, clSetKernelArg(run->scale, 1, sizeof(cl_mem), &run->x)) &&
           ok(run, clSetKernelArg(run->scale, 2, sizeof(float), &(float){8})) &&
           ok(run, clSetKernelArg(run->sum, 0, sizeof(cl_mem), &run->half_of_out)) &&
           ok(run, clSetKernelArg(run->sum, 1, sizeof(cl_mem), &run->x)) &&
           ok(run, clSetKernelArg(run->sum, 2, sizeof(cl_mem), &run->image)) &&
           ok(run, clSetKernelArg(run->sum, 3, sizeof(int), &(int){2}));
}

static void CL_CALLBACK ignore_end(cl_event event, cl_int status, void *user_data)
{
    (void)event;
    (void)status;
    (void)user_data;
}

static bool enqueue(Run *run)
{
    cl_command_queue queue = run->queues[0];
    cl_event *events = run->events;
    for (int i = 0; i < ITEMS; i++) {
        run->input[i] = (float)i;
    }
    return (run->gate = clCreateUserEvent(run->context, &run->status)) &&
           ok(run, clEnqueueWriteBuffer(queue, run->x, CL_FALSE, 0, BYTES, run->input, 1,
                                        &run->gate, &events[STEP_WRITE])) &&
           ok(run, clEnqueueFillBuffer(queue, run->y, &(float){3}, sizeof(float), 0, BYTES, 0, NULL,
                                       &events[STEP_FILL])) &&
           ok(run, clEnqueueNDRangeKernel(queue, run->scale, 1, NULL, &(size_t){ITEMS}, NULL, 0,
                                          NULL, &events[STEP_SCALE])) &&
           ok(run, clEnqueueCopyBuffer(queue, run->y, run->x, 0, 0, BYTES, 0, NULL,
                                       &events[STEP_COPY])) &&
           ok(run,
              clEnqueueNDRangeKernel(run->queues[1], run->sum, 1, NULL, &(size_t){HALF},
                                     &(size_t){32}, 1, &events[STEP_COPY], &events[STEP_SUM])) &&
           ok(run, clSetEventCallback(events[STEP_SUM], CL_COMPLETE, ignore_end, NULL));
}

static void await_events(Run *run)
{
    if (run->gate) {
        ok(run, clSetUserEventStatus(run->gate, CL_COMPLETE));
    }
    for (Step step = 0; step < STEP_COUNT && run->events[step]; step++) {
        cl_int outcome = CL_COMPLETE;
        clWaitForEvents(1, &run->events[step]);
        clGetEventInfo(run->events[step], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome,
                       &outcome, NULL);
        ok(run, outcome);
    }
}

static int scaled(const Run *run, int i)
{
    return 3 + i * (i % 2 ? 2 : 4) + run->seed;
}

static void check_results(Run *run)
{
    cl_command_queue queue = run->queues[0];
    float y[ITEMS];
    if (!ok(run, clEnqueueReadBuffer(queue, run->y, CL_TRUE, 0, BYTES, y, 0, NULL, NULL))) {
        return;
    }
    float *out = clEnqueueMapBuffer(queue, run->half_of_out, CL_TRUE, CL_MAP_READ, 0, BYTES / 2, 0,
                                    NULL, NULL, &run->status);
    for (int i = 0; out && i < HALF; i++) {
        int total = i % IMAGE_WIDTH * 4 + scaled(run, i) + scaled(run, i + HALF);
        ok(run,
           y[i] == (float)scaled(run, i) && out[i] == (float)total ? CL_SUCCESS : WRONG_RESULT);
    }
    if (out) {
        ok(run, clEnqueueUnmapMemObject(queue, run->half_of_out, out, 0, NULL, NULL));
        ok(run, clFinish(queue));
    }
}

static void release_all(Run *run)
{
    cl_mem memories[] = {run->x, run->y, run->half_of_out, run->out, run->image};
    for (size_t i = 0; i < sizeof memories / sizeof(cl_mem); i++) {
        if (memories[i]) {
            clReleaseMemObject(memories[i]);
        }
    }
    for (Step step = 0; step < STEP_COUNT && run->events[step]; step++) {
        clReleaseEvent(run->events[step]);
    }
    if (run->gate) {
        clReleaseEvent(run->gate);
    }
    for (int i = 0; i < 2; i++) {
        cl_kernel kernel = i ? run->sum : run->scale;
        if (kernel) {
            clReleaseKernel(kernel);
        }
        if (run->programs[i]) {
            clReleaseProgram(run->programs[i]);
        }
        if (run->queues[i]) {
            clReleaseCommandQueue(run->queues[i]);
        }
    }
}

cl_int run_typical_program(cl_context context, int seed)
{
    Run run = {.context = context, .seed = seed};
    if (make_queues(&run) && make_kernels(&run) && make_memory(&run) && set_arguments(&run)) {
        enqueue(&run);
    }
    await_events(&run);
    if (run.status == CL_SUCCESS) {
        check_results(&run);
    }
    release_all(&run);
    return run.status;
}

cl_int run_typical_process(int seed)
{
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, &status);
    if (context) {
        status = run_typical_program(context, seed);
        clReleaseContext(context);
    }
    return status;
}
