// What the host can ask about sub-groups, and Intel's block functions on images.
#include "fixture.h"

#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 10, // pixels of four bytes
    HEIGHT = 3,
    LANES = 8,
};

#define REQUIRING(size) "__attribute__((intel_reqd_sub_group_size(" #size "))) "

static size_t ask(cl_kernel kernel, cl_kernel_sub_group_info name, const size_t *input,
                  size_t count)
{
    size_t answer = SIZE_MAX;
    assert_ok(clGetKernelSubGroupInfo(kernel, NULL, name, count * sizeof *input, input,
                                      sizeof answer, &answer, NULL));
    return answer;
}

static void check_answers(const Fixture *fixture, const char *source, size_t required)
{
    static const size_t group[2] = {10, 7};
    cl_kernel kernel = make_kernel(fixture->context, source);
    cl_mem buffer = make_counting_buffer(fixture->context);
    cl_uint seen[2];
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 2, NULL, group, group, 0, NULL, NULL));
    assert_ok(
        clEnqueueReadBuffer(fixture->queue, buffer, true, 0, sizeof seen, seen, 0, NULL, NULL));
    assert_true(required == 0 || seen[0] == required);
    assert_int_equal(ask(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, NULL, 0), required);
    assert_int_equal(ask(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, group, 2), seen[0]);
    assert_int_equal(ask(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, group, 2), seen[1]);

    size_t count = ask(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, NULL, 0);
    assert_int_equal(ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &count, 1),
                     count * seen[0]);
    count++;
    assert_int_equal(ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &count, 1), 0);
    assert_int_equal(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 0,
                                             NULL, sizeof count, &count, NULL),
                     CL_INVALID_VALUE);
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
}

#define SIZES_KERNEL                                                                               \
    "kernel void k(global uint *v) { v[0] = get_max_sub_group_size(); v[1] = "                     \
    "get_num_sub_groups(); }"

static void queries_agree_with_the_kernel(void **state)
{
    check_answers(*state, SIZES_KERNEL, 0);
    check_answers(*state, REQUIRING(8) SIZES_KERNEL, 8);
    check_answers(*state, REQUIRING(32) SIZES_KERNEL, 32);
}

static void other_sizes_are_refused(void **state)
{
    const Fixture *fixture = *state;
    cl_program program = make_program(fixture->context, REQUIRING(12) SIZES_KERNEL);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_ok(clReleaseProgram(program));
}

static cl_mem make_image(cl_context context, uint8_t (*bytes)[4 * WIDTH])
{
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc description = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &description, bytes, NULL);
    assert_non_null(image);
    return image;
}

// The read starts at an odd byte and passes two edges. The write passes the right and the bottom.
static void blocks_of_images_stop_at_the_edges(void **state)
{
    const Fixture *fixture = *state;
    char extensions[4096];
    assert_ok(clGetDeviceInfo(fixture->device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions,
                              NULL));
    if (!strstr(extensions, "cl_intel_subgroups")) {
        assert_string_not_equal(getenv("ANYCL_DEVICES"), "cpu");
        skip();
    }
    uint8_t source[HEIGHT][4 * WIDTH];
    uint8_t result[HEIGHT][4 * WIDTH] = {0};
    for (size_t i = 0; i < sizeof source; i++) {
        source[i / sizeof *source][i % sizeof *source] = (uint8_t)(i + 1);
    }
    cl_mem images[] = {make_image(fixture->context, source), make_image(fixture->context, result)};
    cl_kernel kernel =
        make_kernel(fixture->context,
                    REQUIRING(8) "kernel void k(image2d_t a, write_only image2d_t b) {"
                                 "  uint4 rows = intel_sub_group_block_read4(a, (int2)(17, -1));"
                                 "  intel_sub_group_block_write4(b, (int2)(12, 0), rows); }");
    const size_t items = LANES;
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &images[0]));
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), &images[1]));
    assert_ok(
        clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    assert_ok(clEnqueueReadImage(fixture->queue, images[1], true, (size_t[3]){0},
                                 (size_t[]){WIDTH, HEIGHT, 1}, 0, 0, result, 0, NULL, NULL));
    for (size_t y = 0; y < HEIGHT; y++) {
        for (size_t x = 0; x < sizeof *result; x++) {
            size_t from = x + 5 < sizeof *source ? x + 5 : sizeof *source - 4 + (x + 5) % 4;
            assert_int_equal(result[y][x], x < 12 ? 0 : source[y ? y - 1 : 0][from]);
        }
    }
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseMemObject(images[0]));
    assert_ok(clReleaseMemObject(images[1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(queries_agree_with_the_kernel),
        FIXTURE_TEST(other_sizes_are_refused),
        FIXTURE_TEST(blocks_of_images_stop_at_the_edges),
    };
    return has_device() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED_STATUS;
}
