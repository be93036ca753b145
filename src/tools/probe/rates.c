// How fast the device launches, computes and copies.
#include <math.h>

#include "support/log.h"
#include "tools/probe/experiments.h"
#include "tools/probe/spin.h"

static const char memory_source[] = {
#include "memory.inc"
};

enum {
    GROUP_SIZE = 256,
    FIRST_ITERATIONS = 32,
    MOST_ITEMS = 1 << 22,
    MOST_QUEUED = 500,
    QUEUE_TIMINGS = 5,
    LARGEST_COPY = 1 << 30,
};

static const double full_launch = 0.02; // seconds

static double time_queue(Lab *lab, cl_kernel kernel, unsigned count)
{
    const size_t one = 1;
    double start = seconds_now();
    bool is_queued = true;
    for (unsigned i = 0; is_queued && i < count; i++) {
        is_queued = clEnqueueNDRangeKernel(lab->queue, kernel, 1, NULL, &one, &one, 0, NULL,
                                           NULL) == CL_SUCCESS;
    }
    return clFinish(lab->queue) == CL_SUCCESS && is_queued ? seconds_now() - start : INFINITY;
}

void time_launches(Lab *lab)
{
    cl_kernel kernel = lab_kernel(lab_build(lab, memory_source, "%s", ""), "fill");
    if (!set_buffer(kernel, 0, lab_buffer(lab, sizeof(cl_float4), NULL))) {
        return;
    }
    double round_trip = lab_time(lab, kernel, (Range){1, 1});
    if (round_trip == 0) {
        return;
    }
    lab_measure(lab, "round_trip_microseconds", json_rounded(1e6 * round_trip), OBSERVED, "%s", "");
    unsigned count = (unsigned)MIN(0.05 / round_trip + 2, MOST_QUEUED);
    double best = INFINITY;
    for (int i = 0; i < QUEUE_TIMINGS && lab_has_time(lab, 0); i++) {
        best = fmin(best, time_queue(lab, kernel, count));
    }
    if (isfinite(best)) {
        lab_measure(lab, "launch_microseconds", json_rounded(1e6 * best / count), OBSERVED, "%s",
                    "");
    }
}

typedef struct NumberType {
    const char *name;
    const char *key;
    const char *extension;
    const char *width_query;
} NumberType;

// In thousands of millions of operations a second. More items come first, to fill any device.
static double peak_rate(Lab *lab, const NumberType *type, unsigned width)
{
    if (!lab_step(lab, "timing %s in vectors of %u", type->name, width)) {
        return 0;
    }
    Spin spin = {.kernel = lab_kernel(spin_build(lab, type->name, width, ""), "spin"),
                 .iterations = FIRST_ITERATIONS};
    size_t group_size = lab_group_size(lab, GROUP_SIZE);
    Range range = {group_size, group_size};

    double seconds = spin_time(lab, &spin, range);
    while (seconds == 0 && range.group_size > 1 && lab_has_time(lab, 0)) { // too many registers
        range.group_size /= 2;
        seconds = spin_time(lab, &spin, range);
    }
    while (seconds > 0 && seconds < full_launch / 2 && range.items < MOST_ITEMS) {
        range.items = MIN(range.items * (seconds < full_launch / 16 ? 16 : 4), MOST_ITEMS);
        seconds = spin_time(lab, &spin, range);
    }
    if (seconds > 0 && seconds < full_launch / 2) {
        seconds = spin_lengthen(lab, &spin, range, full_launch);
    }
    double operations = 2.0 * OPERATIONS_PER_ITERATION * spin.iterations * (double)range.items;
    log_message(LOG_DEBUG, "probe: %s x %u: %zu items, %u iterations, %g s", type->name, width,
                range.items, spin.iterations, seconds);
    return seconds > 0 ? 1e-9 * operations / seconds : 0;
}

// Most GPUs peak on scalars, and CPUs and older GPUs on vectors.
void time_arithmetic(Lab *lab)
{
    static const NumberType types[] = {
        {"float", "float_gflops", NULL, "CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT"},
        {"uint", "integer_gops", NULL, "CL_DEVICE_NATIVE_VECTOR_WIDTH_INT"},
        {"double", "double_gflops", "cl_khr_fp64", "CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE"},
        {"half", "half_gflops", "cl_khr_fp16", "CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF"},
    };
    for (const NumberType *type = types; type < types + COUNT_OF(types); type++) {
        if (type->extension && !lab_has_extension(lab, type->extension)) {
            lab_unknown(lab, type->key, "no %s", type->extension);
            continue;
        }
        double native = lab_query(lab, type->width_query);
        const unsigned widths[] = {1, native >= 16 ? 16 : native >= 8 ? 8 : 4};
        double best = 0;
        for (size_t i = 0; i < COUNT_OF(widths); i++) {
            double rate = peak_rate(lab, type, widths[i]);
            if (rate > best) {
                best = rate;
                lab_measure(lab, type->key, json_rounded(rate), OBSERVED, "%s",
                            widths[i] > 1 ? "on vectors" : "on scalars");
            }
        }
    }
}

static double time_copy(Lab *lab, cl_kernel fill, cl_kernel copy, size_t size)
{
    cl_mem buffers[] = {lab_buffer(lab, size, NULL), lab_buffer(lab, size, NULL)};
    Range range = {size / sizeof(cl_float4), lab_group_size(lab, GROUP_SIZE)};
    bool is_ready = set_buffer(fill, 0, buffers[1]) && lab_run(lab, fill, range) &&
                    set_buffer(copy, 0, buffers[0]) && set_buffer(copy, 1, buffers[1]);
    double seconds = is_ready ? lab_time(lab, copy, range) : 0;
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        if (buffers[i]) {
            clReleaseMemObject(buffers[i]);
        }
    }
    return seconds;
}

// The largest copy counts, and not the fastest, which may have stayed in a cache.
void time_bandwidth(Lab *lab)
{
    cl_program program = lab_build(lab, memory_source, "%s", "");
    cl_kernel fill = lab_kernel(program, "fill");
    cl_kernel copy = lab_kernel(program, "copy");
    double largest = fmin(fmin(lab_claimed(lab, "max_allocation_size"), LARGEST_COPY),
                          lab_query(lab, "CL_DEVICE_GLOBAL_MEM_SIZE") / 8);
    double seconds = 0;
    for (uint64_t next = 1 << 16; (double)next <= largest && seconds < 0.005; next *= 4) {
        size_t size = (size_t)next;
        seconds = lab_step(lab, "copying %zu bytes", size) ? time_copy(lab, fill, copy, size) : 0;
        if (seconds == 0) {
            return;
        }
        lab_measure(lab, "gigabytes_per_second", json_rounded(2e-9 * (double)size / seconds),
                    OBSERVED, "read and written in a copy of %.4g MiB", (double)size / (1 << 20));
    }
}
