// A buffer is filled by its argument's name and type: `index` with ints below 256, `start` with
// rising ints, `bits` with extreme values among random ones, other floats with multiples of 1/8
// that sum exactly, and the rest with random bytes.
#include "comparison.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUFFER_SIZE = 61003,
    SUB_BUFFER_START = 1024,
    IMAGE_WIDTH = 33,
    IMAGE_HEIGHT = 21,
    ARGUMENT_LIMIT = 8,
};

typedef struct Run {
    Side *side;
    const TestLaunch *launch;
    cl_kernel kernel;
    unsigned value_count;
    cl_mem memory[ARGUMENT_LIMIT];
    cl_mem parts[ARGUMENT_LIMIT];
    bool is_image[ARGUMENT_LIMIT];
    uint8_t contents[ARGUMENT_LIMIT][BUFFER_SIZE];
} Run;

static void CL_CALLBACK keep_report(const char *text, const void *data, size_t size, void *side)
{
    (void)data;
    (void)size;
    snprintf(((Side *)side)->report, sizeof((Side *)side)->report, "%s", text);
}

bool open_sides(Side sides[2])
{
    cl_platform_id platform;
    cl_device_id devices[2];
    cl_uint count = 0;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count) != CL_SUCCESS ||
        count != 2) {
        return false;
    }
    for (int i = 0; i < 2; i++) {
        sides[i] = (Side){.device = devices[i]};
        sides[i].context = clCreateContext(NULL, 1, &devices[i], keep_report, &sides[i], NULL);
        sides[i].queue = clCreateCommandQueue(sides[i].context, devices[i], 0, NULL);
    }
    return true;
}

void close_sides(Side sides[2])
{
    for (int i = 0; i < 2; i++) {
        clReleaseProgram(sides[i].program);
        clReleaseCommandQueue(sides[i].queue);
        clReleaseContext(sides[i].context);
    }
}

bool build_on_sides(Side sides[2], const char *source)
{
    for (Side *side = sides; side < sides + 2; side++) {
        if (side->program) {
            clReleaseProgram(side->program);
        }
        side->program = clCreateProgramWithSource(side->context, 1, &source, NULL, NULL);
        if (clBuildProgram(side->program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL) != 0) {
            char log[4096] = "";
            clGetProgramBuildInfo(side->program, side->device, CL_PROGRAM_BUILD_LOG, sizeof log,
                                  log, NULL);
            puts(log);
            return false;
        }
    }
    return true;
}

static void fill(uint8_t *bytes, const char *name, const char *type, uint64_t state)
{
    static const uint32_t extremes[] = {0,      1,          UINT32_MAX, 0x80000000,
                                        0xffff, 0x7fffffff, 0x1000001,  0xff800001};
    uint32_t sum = 0;
    for (size_t at = 0; at < BUFFER_SIZE; at += 4) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        uint32_t word = (uint32_t)(state >> 32);
        unsigned choice = (unsigned)(state >> 24) % 32;
        if (strcmp(name, "index") == 0) {
            word %= 256;
        } else if (strcmp(name, "start") == 0) {
            word = sum += word % 9;
        } else if (strcmp(name, "bits") == 0) {
            word = choice < 8 ? extremes[choice] : choice < 16 ? word >> (word % 32) : word;
        } else if (strncmp(type, "float", 5) == 0) {
            float number = (float)((int)(word % 65) - 32) / 8;
            memcpy(&word, &number, sizeof word);
        }
        memcpy(bytes + at, &word, at + 4 <= BUFFER_SIZE ? 4 : BUFFER_SIZE - at);
    }
}

// The size of a value is found by asking the driver to take it.
static cl_int set_value(Run *run, cl_uint index, const char *type)
{
    if (strcmp(type, "float") == 0) {
        return clSetKernelArg(run->kernel, index, sizeof(float), &(float){-2.5F});
    }
    const cl_int *values = &run->launch->values[run->value_count];
    unsigned count = 1;
    while (count < 4 && clSetKernelArg(run->kernel, index, 4 * count, values) != CL_SUCCESS) {
        count *= 2;
    }
    run->value_count += count;
    return clSetKernelArg(run->kernel, index, 4 * count, values);
}

static cl_int set_argument(Run *run, cl_uint index)
{
    char name[64];
    char type[64];
    clGetKernelArgInfo(run->kernel, index, CL_KERNEL_ARG_NAME, sizeof name, name, NULL);
    clGetKernelArgInfo(run->kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    run->is_image[index] = strcmp(type, "image2d_t") == 0;
    if (!run->is_image[index] && !strchr(type, '*')) {
        return set_value(run, index, type);
    }
    if (run->launch->is_aliased && index > 0) {
        return clSetKernelArg(run->kernel, index, sizeof(cl_mem), &run->memory[0]);
    }
    uint8_t *bytes = run->contents[index];
    fill(bytes, name, type, index);
    cl_context context = run->side->context;
    cl_mem *passed = &run->memory[index];
    *passed = run->is_image[index]
                  ? clCreateImage2D(context, CL_MEM_COPY_HOST_PTR,
                                    &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, IMAGE_WIDTH,
                                    IMAGE_HEIGHT, 0, bytes, NULL)
                  : clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BUFFER_SIZE, bytes, NULL);
    if (run->launch->uses_sub_buffers) {
        cl_buffer_region region = {SUB_BUFFER_START * (index + 1), BUFFER_SIZE / 2};
        run->parts[index] =
            clCreateSubBuffer(*passed, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
        passed = &run->parts[index];
    }
    return clSetKernelArg(run->kernel, index, sizeof(cl_mem), passed);
}

static void collect(Run *run, cl_uint index)
{
    cl_command_queue queue = run->side->queue;
    if (run->is_image[index]) {
        clEnqueueReadImage(queue, run->memory[index], CL_TRUE, (size_t[3]){0},
                           (size_t[3]){IMAGE_WIDTH, IMAGE_HEIGHT, 1}, 0, 0, run->contents[index], 0,
                           NULL, NULL);
    } else {
        clEnqueueReadBuffer(queue, run->memory[index], CL_TRUE, 0, BUFFER_SIZE,
                            run->contents[index], 0, NULL, NULL);
    }
    if (run->parts[index]) {
        clReleaseMemObject(run->parts[index]);
    }
    clReleaseMemObject(run->memory[index]);
}

static bool run_on_side(Run *run, cl_kernel kernel)
{
    const TestLaunch *launch = run->launch;
    run->kernel = kernel;
    cl_uint count = 0;
    cl_int status = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++) {
        status = set_argument(run, i);
    }
    cl_event event = NULL;
    if (status == CL_SUCCESS) {
        status = clEnqueueNDRangeKernel(run->side->queue, kernel, launch->dimensions,
                                        launch->offset, launch->global,
                                        launch->local[0] ? launch->local : NULL, 0, NULL, &event);
    }
    if (status == CL_SUCCESS) {
        status = clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
    clFinish(run->side->queue);
    for (cl_uint i = 0; i < count; i++) {
        if (run->memory[i]) {
            collect(run, i);
        }
    }
    return status == CL_SUCCESS;
}

static const char *find_difference(const Run runs[2])
{
    static char text[128];
    for (size_t argument = 0; argument < ARGUMENT_LIMIT; argument++) {
        for (size_t at = 0; at < BUFFER_SIZE; at++) {
            if (runs[0].contents[argument][at] != runs[1].contents[argument][at]) {
                snprintf(text, sizeof text, "byte %zu of argument %zu is 0x%02x, not 0x%02x", at,
                         argument, runs[0].contents[argument][at], runs[1].contents[argument][at]);
                return text;
            }
        }
    }
    return NULL;
}

const char *compare_launch(Side sides[2], const TestLaunch *launch)
{
    Run *runs = calloc(2, sizeof *runs);
    const char *fault = runs ? NULL : "out of memory";
    for (int i = 0; !fault && i < 2; i++) {
        runs[i].side = &sides[i];
        runs[i].launch = launch;
        cl_kernel kernel = clCreateKernel(sides[i].program, launch->kernel, NULL);
        fault = run_on_side(&runs[i], kernel) ? NULL : sides[i].report;
        clReleaseKernel(kernel);
    }
    fault = fault ? fault : find_difference(runs);
    free(runs);
    return fault;
}
