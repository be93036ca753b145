// bench_kernels CHART.svg: times every case on every device of every platform, checks the results,
// prints a table and draws the chart.
#include <math.h>
#include <stdlib.h>

#include <clblast_c.h>

#include "../median.h"
#include "chart.h"
#include "common.h"

enum {
    MOST_DEVICES = 16,
    RUNS = 7,
    CHECKED_ELEMENTS = 2000
};

static const double warm_up_seconds = 0.3; // lets clocks rise and background compilers finish

static double run_once(Example *example, const Case *bench, cl_kernel kernel)
{
    double start = seconds_now();
    size_t n = (size_t)bench->n;
    const cl_mem *buffers = example->buffers;
    if (kernel) {
        const size_t *local_size = bench->local_size[0] ? bench->local_size : NULL;
        check(clEnqueueNDRangeKernel(example->queue, kernel, bench->global_size[1] > 1 ? 2 : 1,
                                     NULL, bench->global_size, local_size, 0, NULL, NULL),
              "clEnqueueNDRangeKernel");
    } else {
        check(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n,
                           1, buffers[0], 0, n, buffers[1], 0, n, 0, buffers[2], 0, n,
                           &example->queue, NULL),
              "CLBlastSgemm");
    }
    check(clFinish(example->queue), "clFinish");
    return seconds_now() - start;
}

static double median_time(Example *example, const Case *bench)
{
    cl_kernel kernel = bench->global_size[0] ? make_kernel(example, bench->name) : NULL;
    for (cl_uint i = 0; kernel && i < 3; i++) {
        SET_ARGUMENT(kernel, i, example->buffers[i]);
    }
    if (kernel) {
        SET_ARGUMENT(kernel, 3, bench->n);
    }
    run_once(example, bench, kernel);
    for (double spent = 0; spent < warm_up_seconds;) {
        spent += run_once(example, bench, kernel);
    }
    double times[RUNS];
    for (int i = 0; i < RUNS; i++) {
        times[i] = run_once(example, bench, kernel);
    }
    return median(times, RUNS);
}

static double measure(cl_device_id device, const Case *bench)
{
    Example example = example_start_on(device, bench->name, case_source);
    float *inputs[2];
    for (int side = 0; side < 2; side++) {
        inputs[side] = make_array(&example, bench->input_count, sizeof(float));
        for (size_t i = 0; i < bench->input_count; i++) {
            inputs[side][i] = random_fraction();
        }
        make_buffer(&example, bench->input_count * sizeof(float), inputs[side]);
    }
    float *out = make_array(&example, bench->output_count, sizeof *out);
    cl_mem out_buffer = make_buffer(&example, bench->output_count * sizeof *out, out);
    double seconds = median_time(&example, bench);

    read_buffer(&example, out_buffer, bench->output_count * sizeof *out, out);
    bool is_right = true;
    for (int i = 0; i < CHECKED_ELEMENTS; i++) {
        size_t index = random_bits() % bench->output_count;
        double expected = bench->expected(inputs[0], inputs[1], (size_t)bench->n, index);
        is_right &= fabs(out[index] - expected) <= 1e-4 * fabs(expected);
    }
    CLBlastClearCache();
    example_finish(&example, is_right, seconds);
    return is_right ? seconds : 0;
}

static void name_device(cl_platform_id platform, cl_device_id device, Results *results)
{
    char platform_name[100] = "";
    char device_name[150] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL);
    snprintf(results->name, sizeof results->name, "%s, %s", platform_name, device_name);
}

int main(int argc, char **argv)
{
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count = 0;
    check(clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count), "clGetPlatformIDs");
    static Results results[MOST_DEVICES];
    size_t count = 0;
    bool is_right = true;
    for (cl_uint i = 0; i < platform_count && i < MOST_DEVICES; i++) {
        cl_device_id devices[MOST_DEVICES];
        cl_uint device_count = 0;
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &device_count);
        for (cl_uint k = 0; k < device_count && count < MOST_DEVICES; k++, count++) {
            name_device(platforms[i], devices[k], &results[count]);
            for (size_t index = 0; index < CASE_COUNT; index++) {
                results[count].seconds[index] = measure(devices[k], &cases[index]);
                is_right &= results[count].seconds[index] > 0;
            }
        }
    }
    putchar('\n');
    write_table(stdout, results, count);
    const char *chart_path = argc > 1 ? argv[1] : "bench.svg";
    FILE *chart = fopen(chart_path, "w");
    if (!chart) {
        perror(chart_path);
        return EXIT_FAILURE;
    }
    write_chart(chart, results, count);
    return fclose(chart) == 0 && is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
