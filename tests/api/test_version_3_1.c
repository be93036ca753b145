// What OpenCL 3.1 asks of the host's side, and 2D images over buffers.
#include <CL/cl_ext.h>
#include <string.h>

#include "api/dispatch.h"
#include "fixture.h"

static void launches_get_the_suggested_size(void **state)
{
    const Fixture *f = *state;
    cl_kernel kernel =
        make_kernel(f->context, "kernel void k(global int *sizes) {"
                                "    if (get_global_id(0) + get_global_id(1) == 0)"
                                "        vstore2((int2)(get_local_size(0),"
                                "                       get_local_size(1)), 0, sizes); }");
    cl_mem buffer = make_counting_buffer(f->context);
    const size_t ranges[][2] = {{4096, 1}, {97, 3}, {48, 60}};
    size_t suggested[2];
    assert_int_equal(
        clGetKernelSuggestedLocalWorkSize(f->queue, kernel, 2, NULL, ranges[0], suggested),
        CL_INVALID_KERNEL_ARGS);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_int_equal(clGetKernelSuggestedLocalWorkSize(f->queue, kernel, 2, NULL, NULL, suggested),
                     CL_INVALID_GLOBAL_WORK_SIZE);
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        assert_ok(
            clGetKernelSuggestedLocalWorkSizeKHR(f->queue, kernel, 2, NULL, ranges[i], suggested));
        assert_ok(
            clEnqueueNDRangeKernel(f->queue, kernel, 2, NULL, ranges[i], NULL, 0, NULL, NULL));
        int seen[2];
        assert_ok(
            clEnqueueReadBuffer(f->queue, buffer, CL_TRUE, 0, sizeof seen, seen, 0, NULL, NULL));
        assert_int_equal(seen[0], suggested[0]);
        assert_int_equal(seen[1], suggested[1]);
    }
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
}

static void a_new_loader_finds_its_function(void **state)
{
    const Fixture *f = *state;
    void *const *table = *(void *const **)f->queue;
    assert_ptr_equal(table[149], clGetKernelSuggestedLocalWorkSize);
}

static void the_uuids_are_set_and_differ(void **state)
{
    const Fixture *f = *state;
    cl_uchar device[CL_UUID_SIZE_KHR];
    cl_uchar driver[CL_UUID_SIZE_KHR];
    assert_ok(clGetDeviceInfo(f->device, CL_DEVICE_UUID_KHR, sizeof device, device, NULL));
    assert_ok(clGetDeviceInfo(f->device, CL_DRIVER_UUID_KHR, sizeof driver, driver, NULL));
    assert_memory_not_equal(device, driver, sizeof device);
    assert_memory_not_equal(device, (cl_uchar[CL_UUID_SIZE_KHR]){0}, sizeof device);
}

static void an_image_shares_its_buffers_bytes(void **state)
{
    const Fixture *f = *state;
    enum {
        WIDTH = 5,
        PITCH = 7,
        HEIGHT = 3,
        FIRST = 32
    };
    cl_mem buffer = make_counting_buffer(f->context);
    cl_mem part = make_sub_buffer(buffer, FIRST, (size_t)PITCH * HEIGHT);
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, WIDTH, HEIGHT + 1,
                           .image_row_pitch = PITCH * sizeof(int), .buffer = part};
    assert_refused(clCreateImage(f->context, 0, &format, &shape, NULL, &status),
                   CL_INVALID_IMAGE_SIZE);
    shape.image_height = HEIGHT;
    cl_mem image = clCreateImage(f->context, 0, &format, &shape, NULL, NULL);
    cl_kernel kernel = make_kernel_with(f->context,
                                        "kernel void k(read_write image2d_t image) {"
                                        "    int2 at = (int2)(get_global_id(0), get_global_id(1));"
                                        "    write_imagei(image, at, -read_imagei(image, at)); }",
                                        "-cl-std=CL3.0");
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &image));
    assert_ok(clEnqueueNDRangeKernel(f->queue, kernel, 2, NULL, (size_t[]){WIDTH, HEIGHT}, NULL, 0,
                                     NULL, NULL));
    int values[ITEMS];
    assert_ok(clEnqueueReadBuffer(f->queue, buffer, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
    for (int i = 0; i < ITEMS; i++) {
        bool is_pixel = i >= FIRST && i < FIRST + PITCH * HEIGHT && (i - FIRST) % PITCH < WIDTH;
        assert_int_equal(values[i], is_pixel ? -i : i);
    }
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseMemObject(image));
    assert_ok(clReleaseMemObject(part));
    assert_ok(clReleaseMemObject(buffer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(launches_get_the_suggested_size),
        FIXTURE_TEST(a_new_loader_finds_its_function),
        FIXTURE_TEST(the_uuids_are_set_and_differ),
        FIXTURE_TEST(an_image_shares_its_buffers_bytes),
    };
    return has_device() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED_STATUS;
}
