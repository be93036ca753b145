// A pointer that one launch stores in a buffer means the same buffer in the next.
#include "fixture.h"

#include <stdio.h>

static void launch_one_item(const Fixture *fixture, const char *source, const cl_mem *buffers,
                            cl_uint count)
{
    cl_kernel kernel = make_kernel(fixture->context, source);
    for (cl_uint i = 0; i < count; i++) {
        assert_ok(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    }
    assert_ok(
        clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    clReleaseKernel(kernel);
}

static int item_of(const Fixture *fixture, cl_mem buffer, size_t index)
{
    int item = 0;
    assert_ok(clEnqueueReadBuffer(fixture->queue, buffer, CL_TRUE, index * sizeof item, sizeof item,
                                  &item, 0, NULL, NULL));
    return item;
}

// In the second launch, another buffer has the place that the pointer's had in the first.
static void a_kept_pointer_reaches_its_own_buffer(void **state)
{
    const Fixture *fixture = *state;
    static const struct {
        const char *keep;
        const char *fetch;
    } forms[] = {
        {"t[0] = (ulong)(x + 3)", "(global int *)t[0]"},
        {"((global Link *)t)->to = x + 3", "((global Link *)t)->to"},
        {"t[0] = ~(ulong)x", "(global int *)~t[0] + 3"},
        {"((global uint2 *)t)[0] = as_uint2((ulong)(x + 3))", "(global int *)t[0]"},
    };
    static const char link[] = "typedef struct { global int *to; } Link;";
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        cl_mem table = make_counting_buffer(fixture->context);
        cl_mem whole = make_counting_buffer(fixture->context);
        cl_mem x = make_sub_buffer(whole, 64, 64);
        cl_mem y = make_counting_buffer(fixture->context);
        char source[256];
        snprintf(source, sizeof source, "%s kernel void k(global ulong *t, global int *x) { %s; }",
                 link, forms[i].keep);
        launch_one_item(fixture, source, (cl_mem[]){table, x}, 2);
        snprintf(source, sizeof source,
                 "%s kernel void k(global ulong *t, global int *y, global int *whole) {"
                 "  *(%s) += 1000; }",
                 link, forms[i].fetch);
        launch_one_item(fixture, source, (cl_mem[]){table, y, whole}, 3);
        assert_int_equal(item_of(fixture, whole, 67), 1067);
        assert_affine(fixture->queue, y, 1, 0);
        cl_mem buffers[] = {table, x, whole, y};
        for (size_t k = 0; k < sizeof buffers / sizeof(cl_mem); k++) {
            clReleaseMemObject(buffers[k]);
        }
    }
}

int main(void)
{
    if (!has_device()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_kept_pointer_reaches_its_own_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
