// Checks vload_half on every half, and vstore_half in every rounding mode on each half, on the
// ties between halves, and on their neighbours. Khronos' cl_half.h is the reference.
#include <CL/cl_half.h>
#include <math.h>
#include <stdlib.h>

#include "client.h"

enum {
    HALF_COUNT = 1 << 16,
    PROBES_PER_HALF = 4,
    PROBE_COUNT = HALF_COUNT * PROBES_PER_HALF,
    MODE_COUNT = 4,
};

static bool are_same(float a, float b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static bool check_loads(const Client *client)
{
    cl_half *halves = client_allocate(HALF_COUNT, sizeof(cl_half));
    float *floats = client_allocate(HALF_COUNT, sizeof(float));
    for (size_t i = 0; i < HALF_COUNT; i++) {
        halves[i] = (cl_half)i;
    }
    Source source;
    source_open(&source);
    fputs("kernel void test(global const half *in, global float4 *out) {\n"
          "    out[get_global_id(0)] = vload_half4(get_global_id(0), in);\n"
          "}\n",
          source.stream);
    cl_kernel kernel = client_build(client, &source);
    const Argument arguments[] = {
        {.data = halves, .size = HALF_COUNT * sizeof(cl_half)},
        {.data = floats, .size = HALF_COUNT * sizeof(float)},
    };
    client_run(client, kernel, HALF_COUNT / 4, arguments, COUNT_OF(arguments));
    clReleaseKernel(kernel);

    bool passed = true;
    for (size_t i = 0; passed && i < HALF_COUNT; i++) {
        passed = are_same(floats[i], cl_half_to_float(halves[i]));
        if (!passed) {
            printf("vload_half of %#zx gave %a\n", i, floats[i]);
        }
    }
    free(halves);
    free(floats);
    return passed;
}

static double probe(size_t index, bool is_double)
{
    cl_half half = (cl_half)(index / PROBES_PER_HALF);
    double value = cl_half_to_float(half);
    double spacing = ldexp(1, ilogb(fmax(fabs(value), 0x1p-14)) - 10);
    double tie = value + copysign(spacing / 2, value);
    double direction = index % 2 == 0 ? INFINITY : -INFINITY;
    if (index % PROBES_PER_HALF < 2) {
        return index % 2 == 0 ? value : tie;
    }
    return is_double ? nextafter(tie, direction) : nextafterf((float)tie, (float)direction);
}

static bool check_stores(const Client *client, bool is_double)
{
    size_t size = is_double ? sizeof(double) : sizeof(float);
    void *values = client_allocate(PROBE_COUNT, size);
    cl_half *halves = client_allocate(PROBE_COUNT * MODE_COUNT, sizeof(cl_half));
    for (size_t i = 0; i < PROBE_COUNT; i++) {
        if (is_double) {
            ((double *)values)[i] = probe(i, true);
        } else {
            ((float *)values)[i] = (float)probe(i, false);
        }
    }
    Source source;
    source_open(&source);
    fprintf(source.stream,
            "kernel void test(global const %s *in, global half *out) {\n"
            "    size_t i = get_global_id(0);\n"
            "    vstore_half(in[i], 4 * i, out);\n"
            "    vstore_half_rtz(in[i], 4 * i + 1, out);\n"
            "    vstore_half_rtp(in[i], 4 * i + 2, out);\n"
            "    vstore_half_rtn(in[i], 4 * i + 3, out);\n"
            "}\n",
            is_double ? "double" : "float");
    cl_kernel kernel = client_build(client, &source);
    const Argument arguments[] = {
        {.data = values, .size = PROBE_COUNT * size},
        {.data = halves, .size = sizeof(cl_half) * PROBE_COUNT * MODE_COUNT},
    };
    client_run(client, kernel, PROBE_COUNT, arguments, COUNT_OF(arguments));
    clReleaseKernel(kernel);

    const cl_half_rounding_mode modes[] = {CL_HALF_RTE, CL_HALF_RTZ, CL_HALF_RTP, CL_HALF_RTN};
    bool passed = true;
    for (size_t i = 0; passed && i < PROBE_COUNT * MODE_COUNT; i++) {
        size_t index = i / MODE_COUNT;
        double value = is_double ? ((double *)values)[index] : ((float *)values)[index];
        cl_half expected = cl_half_from_double(value, modes[i % MODE_COUNT]);
        passed = are_same(cl_half_to_float(halves[i]), cl_half_to_float(expected));
        if (!passed) {
            printf("vstore_half of %a in mode %zu gave %#x, not %#x\n", value, i % MODE_COUNT,
                   halves[i], expected);
        }
    }
    free(values);
    free(halves);
    return passed;
}

int main(void)
{
    Client client = client_open();
    bool passed = check_loads(&client);
    passed &= check_stores(&client, false);
    passed &= !client.has_doubles || check_stores(&client, true);
    client_close(&client);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
