#include "common.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <anycl/solver.h> // for the names of errors

enum {
    MOST_DEVICES = 16,
    TRIAL_ITEMS = 1 << 16,
    SMALLEST_TRUE_LIMIT = 16,
};

void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %s\n", what, anycl_opencl_error_name(status));
        exit(EXIT_FAILURE);
    }
}

void require(bool holds, const char *subject, const char *problem)
{
    if (!holds) {
        fprintf(stderr, "%s: %s\n", subject, problem);
        exit(EXIT_FAILURE);
    }
}

void example_build(Example *example, const char *source, const char *options)
{
    cl_int status = CL_SUCCESS;
    example->program = clCreateProgramWithSource(example->context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(example->program, 1, &example->device, options, NULL, NULL);
    if (status != CL_SUCCESS) {
        char log[16384] = "";
        clGetProgramBuildInfo(example->program, example->device, CL_PROGRAM_BUILD_LOG, sizeof log,
                              log, NULL);
        fputs(log, stderr);
    }
    check(status, "clBuildProgram");
}

cl_device_id pick_device(int index)
{
    cl_platform_id platform = NULL;
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count),
          "clGetDeviceIDs");
    return devices[(cl_uint)index % (count < MOST_DEVICES ? count : MOST_DEVICES)];
}

Example example_open(const char *name, cl_device_id device, const cl_context_properties *properties)
{
    Example example = {.name = name, .device = device};
    cl_int status = CL_SUCCESS;
    example.context = clCreateContext(properties, 1, &example.device, NULL, NULL, &status);
    check(status, "clCreateContext");
    example.queue = clCreateCommandQueue(example.context, example.device, 0, &status);
    check(status, "clCreateCommandQueue");
    return example;
}

Example example_start(const char *name, const char *source)
{
    Example example = example_open(name, pick_device(0), NULL);
    if (source) {
        example_build(&example, source, "");
    }
    return example;
}

static void release_objects(Example *example)
{
    while (example->kernel_count) {
        clReleaseKernel(example->kernels[--example->kernel_count]);
    }
    while (example->buffer_count) {
        clReleaseMemObject(example->buffers[--example->buffer_count]);
    }
    while (example->array_count) {
        free(example->arrays[--example->array_count]);
    }
    if (example->program) {
        clReleaseProgram(example->program);
    }
}

// Some GPUs report more than they can run, but their drivers choose no more when left to it.
size_t usable_group_size(const Example *example, size_t wanted)
{
    Example trial = {
        .device = example->device, .context = example->context, .queue = example->queue};
    example_build(&trial,
                  "kernel void report(global uint *size) {"
                  "    if (get_global_id(0) == 0) *size = get_local_size(0); }",
                  "");
    cl_kernel kernel = make_kernel(&trial, "report");
    cl_uint chosen = 0;
    cl_mem buffer = make_buffer(&trial, sizeof chosen, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    launch_1d(&trial, kernel, TRIAL_ITEMS, 0);
    read_buffer(&trial, buffer, sizeof chosen, &chosen);
    size_t reported = 1;
    check(clGetKernelWorkGroupInfo(kernel, trial.device, CL_KERNEL_WORK_GROUP_SIZE, sizeof reported,
                                   &reported, NULL),
          "clGetKernelWorkGroupInfo");
    release_objects(&trial);
    while (wanted > reported || (wanted > chosen && wanted > SMALLEST_TRUE_LIMIT)) {
        wanted /= 2;
    }
    return wanted;
}

void example_close(Example *example)
{
    release_objects(example);
    clReleaseCommandQueue(example->queue);
    clReleaseContext(example->context);
}

int example_finish(Example *example, bool is_right, double seconds)
{
    char device[256] = "";
    clGetDeviceInfo(example->device, CL_DEVICE_NAME, sizeof device, device, NULL);
    printf("%-16s %-6s %9.1f ms  %s\n", example->name, is_right ? "right" : "WRONG", 1e3 * seconds,
           device);
    example_close(example);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}

void *make_array(Example *example, size_t count, size_t size)
{
    void *array = calloc(count, size);
    check(array ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
    example->arrays[example->array_count++] = array;
    return array;
}

cl_mem make_buffer(Example *example, size_t size, const void *contents)
{
    cl_ulong largest = 0;
    clGetDeviceInfo(example->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    require(size <= largest, example->name,
            "it needs a buffer larger than the device's CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    cl_int status = CL_SUCCESS;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    cl_mem buffer = clCreateBuffer(example->context, flags, size, (void *)contents, &status);
    check(status, "clCreateBuffer");
    example->buffers[example->buffer_count++] = buffer;
    return buffer;
}

cl_kernel make_kernel(Example *example, const char *name)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(example->program, name, &status);
    check(status, "clCreateKernel");
    example->kernels[example->kernel_count++] = kernel;
    return kernel;
}

void set_arguments(cl_kernel kernel, cl_uint first, const Argument *arguments)
{
    for (cl_uint i = 0; arguments[i].size; i++) {
        check(clSetKernelArg(kernel, first + i, arguments[i].size, arguments[i].value),
              "clSetKernelArg");
    }
}

void launch_1d(const Example *example, cl_kernel kernel, size_t size, size_t local_size)
{
    check(clEnqueueNDRangeKernel(example->queue, kernel, 1, NULL, &size,
                                 local_size ? &local_size : NULL, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
}

void launch_2d(const Example *example, cl_kernel kernel, size_t width, size_t height,
               size_t local_side)
{
    const size_t size[] = {width, height};
    const size_t local_size[] = {local_side, local_side};
    check(clEnqueueNDRangeKernel(example->queue, kernel, 2, NULL, size,
                                 local_side ? local_size : NULL, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
}

void read_buffer(const Example *example, cl_mem buffer, size_t size, void *to)
{
    check(clEnqueueReadBuffer(example->queue, buffer, CL_TRUE, 0, size, to, 0, NULL, NULL),
          "clEnqueueReadBuffer");
}

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

char *numbered_path(const char *prefix, int number, const char *extension)
{
    char *path = NULL;
    int length = asprintf(&path, "%s%04d.%s", prefix, number, extension);
    check(length > 0 ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "asprintf");
    return path;
}

uint32_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(state >> 32);
}

float random_fraction(void)
{
    return (float)(random_bits() >> 8) * 0x1p-24F;
}

static int compare_keys(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

bool is_sorted_copy(const uint32_t *sorted, uint32_t *keys, size_t count)
{
    qsort(keys, count, sizeof *keys, compare_keys);
    return memcmp(sorted, keys, count * sizeof *keys) == 0;
}
