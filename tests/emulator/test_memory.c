// What the checks cost in memory: the growth of the process's peak, over the size of the buffers.
// A peak never falls, so each run has one case: the argument is the type that the kernel stores.
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "api/fixture.h"

enum {
    SMALL_SIZE = 4096,
    LARGE_SIZE = 4 << 20,
};

static const char *type;

static double peak_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

// One byte is never written, so that every kind of record is kept. The host maps the result.
static void use_buffer(const Fixture *fixture, cl_kernel kernel, size_t size, size_t element_size)
{
    cl_mem buffer = clCreateBuffer(fixture->context, CL_MEM_READ_WRITE, size + 1, NULL, NULL);
    const size_t items = size / element_size;
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    for (int round = 0; round < 2; round++) {
        assert_ok(
            clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
        char *bytes = clEnqueueMapBuffer(fixture->queue, buffer, CL_TRUE, CL_MAP_READ, 0, size, 0,
                                         NULL, NULL, NULL);
        assert_int_equal(bytes[size - element_size], 7);
        assert_ok(clEnqueueUnmapMemObject(fixture->queue, buffer, bytes, 0, NULL, NULL));
    }
    assert_ok(clFinish(fixture->queue));
    clReleaseMemObject(buffer);
}

static void checks_take_what_the_manual_says(void **state)
{
    char source[128];
    snprintf(source, sizeof source, "kernel void k(global %s *x) { x[get_global_id(0)] = 7; }",
             type);
    bool is_bytes = strcmp(type, "char") == 0;
    const Fixture *fixture = *state;
    cl_kernel kernel = make_kernel(fixture->context, source);
    use_buffer(fixture, kernel, SMALL_SIZE, is_bytes ? 1 : 4);
    double before = peak_bytes();
    use_buffer(fixture, kernel, LARGE_SIZE, is_bytes ? 1 : 4);
    double ratio = (peak_bytes() - before) / LARGE_SIZE;
    printf("%.2f times the buffer\n", ratio);
    assert_in_range(lround(ratio), 1, is_bytes ? 16 : 7);
    clReleaseKernel(kernel);
}

int main(int argc, char **argv)
{
    type = argc > 1 ? argv[1] : "int";
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); // huge pages would round each allocation up
    const struct CMUnitTest tests[] = {FIXTURE_TEST(checks_take_what_the_manual_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
