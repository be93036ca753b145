// Times kernels on the first OpenCL device, which should be gles2, against hand-written shaders on
// the same GL driver. The two take turns, and their results must agree.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "by_hand.h"

enum {
    ROUND_COUNT = 11,
    LAUNCH_COUNT = 1000,
};

typedef struct Case {
    const char *name;
    int side;
    cl_uint dimensions;
    const char *kernel; // f(a, b, out, n)
    const char *shader;
} Case;

#define KERNEL_HEAD                                                                                \
    "kernel void f(global const float *a, global const float *b, global float *out, int n)"

static const Case cases[] = {
    {"saxpy", 2048, 1, KERNEL_HEAD "{ size_t i = get_global_id(0); out[i] = 2.5f * a[i] + b[i]; }",
     "float compute() { return 2.5 * get(a, at) + get(b, at); }\n"},
    {"stencil", 1024, 2,
     KERNEL_HEAD "{ int x = get_global_id(0), y = get_global_id(1), i = y * n + x;\n"
                 "  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) { out[i] = a[i]; return; }\n"
                 "  out[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]); }",
     "float compute() {\n"
     "    const vec2 d = vec2(1.0 / float(SIDE), 0.0);\n"
     "    if (min(at.x, at.y) < d.x || max(at.x, at.y) > 1.0 - d.x) { return get(a, at); }\n"
     "    return 0.25 * (get(a, at - d) + get(a, at + d) + get(a, at - d.yx) + get(a, at + "
     "d.yx));\n"
     "}\n"},
    {"matmul_naive", 200, 2,
     KERNEL_HEAD "{ int x = get_global_id(0), y = get_global_id(1);\n"
                 "  float sum = 0;\n"
                 "  for (int k = 0; k < n; k++) { sum += a[y * n + k] * b[k * n + x]; }\n"
                 "  out[y * n + x] = sum; }",
     "float compute() {\n"
     "    float sum = 0.0;\n"
     "    for (int k = 0; k < SIDE; k++) {\n"
     "        float place = (float(k) + 0.5) / float(SIDE);\n"
     "        sum += get(a, vec2(place, at.y)) * get(b, vec2(at.x, place));\n"
     "    }\n"
     "    return sum;\n"
     "}\n"},
};

typedef struct Bench {
    GlDriver *driver;
    cl_context context;
    cl_command_queue queue;
} Bench;

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static void require(bool holds, const char *complaint)
{
    if (!holds) {
        fprintf(stderr, "bench_gles2: %s\n", complaint);
        exit(EXIT_FAILURE);
    }
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double times[ROUND_COUNT])
{
    qsort(times, ROUND_COUNT, sizeof *times, compare_times);
    return times[ROUND_COUNT / 2];
}

static cl_kernel build_kernel(const Bench *bench, const char *source)
{
    cl_program program = clCreateProgramWithSource(bench->context, 1, &source, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS, "a build failed");
    cl_kernel kernel = clCreateKernel(program, "f", NULL);
    clReleaseProgram(program);
    return kernel;
}

static double time_launches(const Bench *bench, cl_kernel kernel, cl_uint dimensions,
                            const size_t *sizes, int count)
{
    double start = milliseconds();
    for (int i = 0; i < count; i++) {
        clEnqueueNDRangeKernel(bench->queue, kernel, dimensions, NULL, sizes, NULL, 0, NULL, NULL);
    }
    require(clFinish(bench->queue) == CL_SUCCESS, "a launch failed");
    return milliseconds() - start;
}

static void run_case(Bench *bench, const Case *work)
{
    size_t side = (size_t)work->side;
    size_t count = side * side;
    float *values = malloc(3 * count * sizeof *values);
    require(values != NULL, "out of memory");
    for (size_t i = 0; i < 3 * count; i++) {
        values[i] = 0.25F + (float)((uint32_t)i * 2654435761U >> 8) * 0x1p-24F;
    }
    HandJob job;
    DeviceError error;
    require(hand_job_create(&job, bench->driver, work->shader, work->side, values, values + count,
                            &error),
            error.reason);
    cl_kernel kernel = build_kernel(bench, work->kernel);
    cl_mem buffers[3];
    for (cl_uint i = 0; i < 3; i++) {
        buffers[i] = clCreateBuffer(bench->context, CL_MEM_COPY_HOST_PTR, count * sizeof *values,
                                    values + i * count, NULL);
        clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    }
    clSetKernelArg(kernel, 3, sizeof work->side, &work->side);

    const size_t sizes[2] = {work->dimensions == 1 ? count : side, side};
    double ours[ROUND_COUNT];
    double theirs[ROUND_COUNT];
    for (int round = 0; round < ROUND_COUNT; round++) {
        ours[round] = time_launches(bench, kernel, work->dimensions, sizes, 1);
        double start = milliseconds();
        hand_job_run(&job);
        theirs[round] = milliseconds() - start;
    }
    hand_job_read(&job, values);
    clEnqueueReadBuffer(bench->queue, buffers[2], CL_TRUE, 0, count * sizeof *values,
                        values + count, 0, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        require(fabsf(values[i] - values[count + i]) <= 1e-5F * values[i], "the results differ");
    }
    printf("%-13s %4d x %-4d %9.2f %9.2f %7.2f\n", work->name, work->side, work->side, median(ours),
           median(theirs), median(ours) / median(theirs));

    for (int i = 0; i < 3; i++) {
        clReleaseMemObject(buffers[i]);
    }
    clReleaseKernel(kernel);
    hand_job_destroy(&job);
    free(values);
}

static void run_dependent_launches(const Bench *bench)
{
    cl_int values[1024] = {0};
    const size_t size = COUNT_OF(values);
    cl_kernel kernel =
        build_kernel(bench, "kernel void f(global int *v) { v[get_global_id(0)]++; }");
    cl_mem buffer =
        clCreateBuffer(bench->context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    time_launches(bench, kernel, 1, &size, 1);
    double time = time_launches(bench, kernel, 1, &size, LAUNCH_COUNT);
    clEnqueueReadBuffer(bench->queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    require(values[size - 1] == LAUNCH_COUNT + 1, "the count is wrong");
    printf("%d dependent launches: %.2f ms\n", LAUNCH_COUNT, time);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

int main(void)
{
    Bench bench;
    cl_platform_id platform;
    cl_device_id device = NULL;
    char name[128] = "";
    DeviceError error;
    require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
                clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS,
            "there is no GPU device; set ANYCL_DEVICES=gles2");
    bench.driver = (GlDriver *)gl_driver_ops.open(sizeof(GlDriver), 20, NULL, &error);
    require(bench.driver != NULL, error.reason);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    bench.context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    bench.queue = clCreateCommandQueue(bench.context, device, 0, NULL);
    printf("%s, %s\n", name, bench.driver->gl.identity.version_text);
    printf("%-25s %9s %9s %7s\n", "median ms", "OpenCL", "by hand", "ratio");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run_case(&bench, &cases[i]);
    }
    run_dependent_launches(&bench);
    clReleaseCommandQueue(bench.queue);
    clReleaseContext(bench.context);
    gl_driver_ops.close(&bench.driver->base);
    return EXIT_SUCCESS;
}
