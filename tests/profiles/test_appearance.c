// What a program sees of version1.json, and what that device refuses.
#include <string.h>

#include "fixture.h"

static cl_int launch(const Fixture *fixture, cl_kernel kernel, size_t items)
{
    cl_event event = NULL;
    cl_int status =
        clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &items, &items, 0, NULL, &event);
    if (status == CL_SUCCESS) {
        clFinish(fixture->queue); // reports a failed launch too
        status = event_status(event);
        assert_ok(clReleaseEvent(event));
    }
    return status;
}

static void queries_follow_the_profile(void **state)
{
    const Fixture *fixture = *state;
    char name[32];
    cl_version version = 0;
    assert_ok(clGetPlatformInfo(NULL, CL_PLATFORM_NAME, sizeof name, name, NULL));
    assert_string_equal(name, "Example Platform");
    assert_ok(clGetDeviceInfo(fixture->device, CL_DEVICE_NAME, sizeof name, name, NULL));
    assert_string_equal(name, "Pebble");
    assert_int_equal(clGetDeviceInfo(fixture->device, CL_PLATFORM_NAME, sizeof name, name, NULL),
                     CL_INVALID_VALUE);
    assert_int_equal(
        clGetDeviceInfo(fixture->device, CL_DEVICE_NUMERIC_VERSION, sizeof version, &version, NULL),
        CL_INVALID_VALUE);
}

static void kernels_see_the_device(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel kernel = make_kernel(
        fixture->context,
        "kernel void k(global int *v) { v[0] = sizeof(size_t); v[1] = __OPENCL_VERSION__;"
        "v[2] = __PEBBLE__ + cl_example_gravel; }");
    cl_mem buffer = make_counting_buffer(fixture->context);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_ok(launch(fixture, kernel, 1));
    int seen[3];
    const int wanted[] = {4, 200, 2};
    assert_ok(
        clEnqueueReadBuffer(fixture->queue, buffer, CL_TRUE, 0, sizeof seen, seen, 0, NULL, NULL));
    assert_memory_equal(seen, wanted, sizeof seen);
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
}

static void assert_build_fails(const Fixture *fixture, const char *source, const char *options,
                               const char *message)
{
    cl_program program = make_program(fixture->context, source);
    assert_int_equal(clBuildProgram(program, 0, NULL, options, NULL, NULL),
                     CL_BUILD_PROGRAM_FAILURE);
    char log[2048];
    assert_ok(clGetProgramBuildInfo(program, fixture->device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                                    NULL));
    assert_non_null(strstr(log, message));
    assert_ok(clReleaseProgram(program));
}

static void builds_are_refused(void **state)
{
    assert_build_fails(*state, "kernel void k(global double *v) {}", "", "cl_khr_fp64");
    assert_build_fails(*state, "kernel void k() {}", "-cl-std=CL3.0", "OpenCL 2.0 device");
}

static void launches_are_refused(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel kernel =
        make_kernel(fixture->context, "kernel void k(constant int *c, local int *l) {}");
    cl_mem large = make_counting_buffer(fixture->context);
    cl_mem small = make_sub_buffer(large, 0, 128);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &small));
    assert_ok(clSetKernelArg(kernel, 1, 2048, NULL));
    assert_ok(launch(fixture, kernel, 64));
    const size_t square[] = {16, 16};
    assert_int_equal(
        clEnqueueNDRangeKernel(fixture->queue, kernel, 2, NULL, square, square, 0, NULL, NULL),
        CL_INVALID_WORK_GROUP_SIZE);
    assert_ok(clSetKernelArg(kernel, 1, 2049, NULL));
    assert_int_equal(launch(fixture, kernel, 1), CL_OUT_OF_RESOURCES);
    assert_ok(clSetKernelArg(kernel, 1, 4, NULL));
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &large));
    assert_int_equal(launch(fixture, kernel, 1), CL_OUT_OF_RESOURCES);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &small));
    assert_int_equal(launch(fixture, kernel, 128), CL_OUT_OF_RESOURCES); // claimed, but not true
    assert_ok(clReleaseMemObject(small));
    assert_ok(clReleaseMemObject(large));
    assert_ok(clReleaseKernel(kernel));
}

static size_t group_limit(cl_kernel kernel)
{
    size_t limit = 0;
    assert_ok(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
                                       &limit, NULL));
    return limit;
}

static void groups_shrink_with_register_use(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel light = make_affine_kernel(fixture->context);
    cl_kernel heavy = make_kernel(
        fixture->context,
        "kernel void k(global float16 *v, int n) {"
        "float16 a = v[0], b = v[1], c = v[2], d = v[3], e = v[4];"
        "for (int i = 0; i < n; i++) { a = a * b + c; b = b * c + d; c = c * d + e; d *= a; }"
        "v[0] = a + b + c + d; }");
    assert_int_equal(group_limit(light), 128);
    assert_int_equal(group_limit(heavy), 2048 / 64);
    assert_ok(clSetKernelArg(heavy, 0, sizeof(cl_mem), NULL));
    assert_ok(clSetKernelArg(heavy, 1, sizeof(int), &(int){0}));
    assert_int_equal(launch(fixture, heavy, 64), CL_INVALID_WORK_GROUP_SIZE);
    assert_ok(clReleaseKernel(light));
    assert_ok(clReleaseKernel(heavy));
}

static void objects_are_refused(void **state)
{
    const Fixture *fixture = *state;
    cl_context context = fixture->context;
    assert_refused(clCreateBuffer(context, 0, (1 << 20) + 1, NULL, &status),
                   CL_INVALID_BUFFER_SIZE);
    assert_refused(clCreateCommandQueue(context, fixture->device,
                                        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status),
                   CL_INVALID_QUEUE_PROPERTIES);
    cl_mem buffer = make_counting_buffer(context);
    const cl_buffer_region region = {256, 4};
    assert_refused(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status),
                   CL_MISALIGNED_SUB_BUFFER_OFFSET);
    assert_ok(clReleaseMemObject(buffer));
}

static void images_follow_the_profile(void **state)
{
    const Fixture *fixture = *state;
    cl_context context = fixture->context;
    const cl_image_format absent = {CL_RGBA, CL_FLOAT};
    cl_image_format format;
    cl_uint count = 0;
    assert_ok(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, 1, &format, &count));
    assert_int_equal(count, 1);
    assert_refused(clCreateImage2D(context, 0, &absent, 4, 4, 0, NULL, &status),
                   CL_IMAGE_FORMAT_NOT_SUPPORTED);
    assert_refused(clCreateImage2D(context, 0, &format, 65, 4, 0, NULL, &status),
                   CL_INVALID_IMAGE_SIZE);

    cl_mem image = clCreateImage2D(context, 0, &format, 64, 4, 0, NULL, NULL);
    cl_kernel kernel = make_kernel(context, "kernel void k(image2d_t a, image2d_t b) {}");
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &image));
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), &image));
    assert_int_equal(launch(fixture, kernel, 1), CL_OUT_OF_RESOURCES);
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseMemObject(image));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(queries_follow_the_profile),
        FIXTURE_TEST(kernels_see_the_device),
        FIXTURE_TEST(builds_are_refused),
        FIXTURE_TEST(launches_are_refused),
        FIXTURE_TEST(groups_shrink_with_register_use),
        FIXTURE_TEST(objects_are_refused),
        FIXTURE_TEST(images_follow_the_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
