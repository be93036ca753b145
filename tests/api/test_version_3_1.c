// What OpenCL 3.1 asks of the host's side, and the images that came with 2.0.
#include <CL/cl_ext.h>
#include <math.h>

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

static void the_version_is_told_alike_everywhere(void **state)
{
    const Fixture *f = *state;
    cl_version version = 0;
    char text[64];
    assert_ok(
        clGetDeviceInfo(f->device, CL_DEVICE_NUMERIC_VERSION, sizeof version, &version, NULL));
    assert_int_equal(version, CL_MAKE_VERSION(3, 1, 0));
    assert_ok(clGetDeviceInfo(f->device, CL_DEVICE_VERSION, sizeof text, text, NULL));
    assert_memory_equal(text, "OpenCL 3.1 ", sizeof "OpenCL 3.1");
    assert_ok(clGetPlatformInfo(NULL, CL_PLATFORM_VERSION, sizeof text, text, NULL));
    assert_memory_equal(text, "OpenCL 3.1 ", sizeof "OpenCL 3.1");
    assert_ok(clReleaseKernel(make_kernel(
        f->context, "_Static_assert(__OPENCL_VERSION__ == 310, \"\"); kernel void k() {}")));
}

static void a_local_argument_may_be_empty(void **state)
{
    const Fixture *f = *state;
    cl_kernel kernel = make_kernel(f->context, "kernel void k(global int *v, local int *spare) {"
                                               "    int i = get_global_id(0), x = v[i];"
                                               "    if (x < 0) spare[get_local_id(0)] = x;"
                                               "    barrier(CLK_LOCAL_MEM_FENCE);"
                                               "    v[i] = x < 0 ? spare[0] : 2 * x; }");
    cl_mem buffer = make_counting_buffer(f->context);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_ok(clSetKernelArg(kernel, 1, 0, NULL));
    assert_ok(
        clEnqueueNDRangeKernel(f->queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
    assert_affine(f->queue, buffer, 2, 0);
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

static void srgb_and_depth_are_read_and_written(void **state)
{
    const Fixture *f = *state;
    uint8_t pixels[ITEMS][4];
    for (int i = 0; i < ITEMS * 4; i++) {
        pixels[i / 4][i % 4] = (uint8_t)(i / 4 + i % 4 * 50);
    }
    const cl_image_format srgb = {CL_sBGRA, CL_UNORM_INT8};
    cl_mem images[] = {
        clCreateImage2D(f->context, CL_MEM_COPY_HOST_PTR, &srgb, ITEMS, 1, 0, pixels, NULL),
        clCreateImage2D(f->context, 0, &srgb, ITEMS, 1, 0, NULL, NULL),
        clCreateImage2D(f->context, 0, &(cl_image_format){CL_DEPTH, CL_FLOAT}, ITEMS, 1, 0, NULL,
                        NULL),
    };
    cl_kernel kernel =
        make_kernel(f->context, "kernel void k(image2d_t from, write_only image2d_t copy,"
                                "              write_only image2d_depth_t blue) {"
                                "    int2 at = (int2)(get_global_id(0), 0);"
                                "    write_imagef(copy, at, read_imagef(from, at));"
                                "    write_imagef(blue, at, read_imagef(from, at).z); }");
    for (cl_uint i = 0; i < 3; i++) {
        assert_ok(clSetKernelArg(kernel, i, sizeof(cl_mem), &images[i]));
    }
    const size_t origin[3] = {0};
    const size_t size[] = {ITEMS, 1, 1};
    uint8_t copy[ITEMS][4];
    float blue[ITEMS];
    assert_ok(clEnqueueNDRangeKernel(f->queue, kernel, 1, NULL, size, NULL, 0, NULL, NULL));
    assert_ok(
        clEnqueueReadImage(f->queue, images[1], CL_TRUE, origin, size, 0, 0, copy, 0, NULL, NULL));
    assert_ok(
        clEnqueueReadImage(f->queue, images[2], CL_TRUE, origin, size, 0, 0, blue, 0, NULL, NULL));
    assert_memory_equal(copy, pixels, sizeof copy);
    for (int i = 0; i < ITEMS; i++) {
        double linear = i <= 10 ? i / 255.0 / 12.92 : pow((i / 255.0 + 0.055) / 1.055, 2.4);
        assert_true(fabs(blue[i] - linear) <= 5e-6 * linear);
    }
    for (int i = 0; i < 3; i++) {
        assert_ok(clReleaseMemObject(images[i]));
    }
    assert_ok(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(launches_get_the_suggested_size),
        FIXTURE_TEST(the_version_is_told_alike_everywhere),
        FIXTURE_TEST(a_local_argument_may_be_empty),
        FIXTURE_TEST(a_new_loader_finds_its_function),
        FIXTURE_TEST(the_uuids_are_set_and_differ),
        FIXTURE_TEST(an_image_shares_its_buffers_bytes),
        FIXTURE_TEST(srgb_and_depth_are_read_and_written),
    };
    return has_device() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED_STATUS;
}
