// bench_reduction LOG2_COUNT: times a dot product whose groups add up their terms by hand, and one
// that leaves that to work_group_reduce_add. They take turns, on the first device.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common.h"
#include "median.h"

enum {
    GROUP_SIZE = 128,
    KERNEL_COUNT = 2,
    RUNS = 101,
    LARGEST_EXPONENT = 28,
};

static const double warm_up_seconds = 1.5; // for background compilers and tuners

static const char *const names[KERNEL_COUNT] = {"by_hand", "built_in"};
static const char source[] =
    "#define ARGUMENTS global const float *x, global const float *y, global float *sums\n"
    "kernel void by_hand(ARGUMENTS, local float *s) {\n"
    "    int i = get_global_id(0), l = get_local_id(0);\n"
    "    s[l] = x[i] * y[i];\n"
    "    for (int k = get_local_size(0) / 2; k > 0; k >>= 1) {\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        if (l < k) s[l] += s[l + k];\n"
    "    }\n"
    "    if (l == 0) sums[get_group_id(0)] = s[0];\n"
    "}\n"
    "kernel void built_in(ARGUMENTS) {\n"
    "    int i = get_global_id(0);\n"
    "    float sum = work_group_reduce_add(x[i] * y[i]);\n"
    "    if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;\n"
    "}\n";

static void build_kernels(Example *example, size_t count)
{
    cl_int status = CL_SUCCESS;
    example->program =
        clCreateProgramWithSource(example->context, 1, (const char *[]){source}, NULL, &status);
    check(status, "clCreateProgramWithSource");
    check(clBuildProgram(example->program, 0, NULL, "-cl-std=CL3.0", NULL, NULL), "clBuildProgram");
    for (size_t k = 0; k < KERNEL_COUNT; k++) {
        cl_kernel kernel = make_kernel(example, names[k]);
        cl_mem sums = make_buffer(example, count / GROUP_SIZE * sizeof(float), NULL);
        SET_ARGUMENT(kernel, 0, example->buffers[0]);
        SET_ARGUMENT(kernel, 1, example->buffers[1]);
        SET_ARGUMENT(kernel, 2, sums);
    }
    check(clSetKernelArg(example->kernels[0], 3, GROUP_SIZE * sizeof(float), NULL),
          "clSetKernelArg");
}

static double run_once(const Example *example, size_t kernel, size_t count)
{
    double start = seconds_now();
    launch_1d(example, example->kernels[kernel], count, GROUP_SIZE);
    check(clFinish(example->queue), "clFinish");
    return seconds_now() - start;
}

static bool has_right_sums(Example *example, size_t kernel, float *const *inputs, size_t count)
{
    float *sums = make_array(example, count / GROUP_SIZE, sizeof *sums);
    read_buffer(example, example->buffers[2 + kernel], count / GROUP_SIZE * sizeof *sums, sums);
    bool is_right = true;
    for (size_t group = 0; group < count / GROUP_SIZE; group++) {
        double sum = 0;
        for (size_t i = group * GROUP_SIZE; i < (group + 1) * GROUP_SIZE; i++) {
            sum += (double)inputs[0][i] * inputs[1][i];
        }
        is_right &= fabs(sums[group] - sum) <= 1e-5 * sum;
    }
    return is_right;
}

int main(int argc, char **argv)
{
    long exponent = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (exponent > LARGEST_EXPONENT || exponent < 0 || 1L << exponent < GROUP_SIZE) {
        fputs("usage: bench_reduction LOG2_COUNT, from 7 to 28\n", stderr);
        return 2;
    }
    size_t count = (size_t)1 << exponent;
    Example example = example_start("reduction", NULL);
    float *inputs[2];
    for (size_t side = 0; side < 2; side++) {
        inputs[side] = make_array(&example, count, sizeof(float));
        for (size_t i = 0; i < count; i++) {
            inputs[side][i] = random_fraction();
        }
        make_buffer(&example, count * sizeof(float), inputs[side]);
    }
    build_kernels(&example, count);
    for (double spent = 0; spent < warm_up_seconds;) {
        spent += run_once(&example, 0, count) + run_once(&example, 1, count);
    }
    double times[KERNEL_COUNT][RUNS];
    for (size_t run = 0; run < (size_t)KERNEL_COUNT * RUNS; run++) {
        times[run % KERNEL_COUNT][run / KERNEL_COUNT] =
            run_once(&example, run % KERNEL_COUNT, count);
    }
    bool is_right = true;
    for (size_t k = 0; k < KERNEL_COUNT; k++) {
        printf("%-10s %.3f ms\n", names[k], 1e3 * median(times[k], RUNS));
        is_right &= has_right_sums(&example, k, inputs, count);
    }
    return example_finish(&example, is_right, median(times[1], RUNS));
}
