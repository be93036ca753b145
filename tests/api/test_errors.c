// A wrong call gets the code that the specification names.
#include <CL/cl_icd.h>
#include <anycl/extension.h>
#include <string.h>

#include "fixture.h"

static void the_dispatch_table_is_full(void **state)
{
    Fixture *f = *state;
    const cl_icd_dispatch *table = *(const cl_icd_dispatch **)f->queue;
    void *entries[sizeof *table / sizeof(void *)];
    memcpy(entries, table, sizeof entries);
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        assert_non_null(entries[i]);
    }
    assert_int_equal(table->clRetainContext((cl_context)f->queue), CL_INVALID_CONTEXT);
}

static void an_absent_device_has_a_reason(void **state)
{
    (void)state;
    cl_platform_id platform;
    assert_ok(clGetPlatformIDs(1, &platform, NULL));
    clGetAbsentDeviceANYCL_fn get_absent =
        (clGetAbsentDeviceANYCL_fn)clGetExtensionFunctionAddressForPlatform(
            platform, "clGetAbsentDeviceANYCL");
    const char *name;
    const char *reason;
    assert_ok(get_absent(platform, 0, &name, &reason));
    assert_string_equal(name, "vulkan");
    assert_non_null(strstr(reason, "ANYCL_DEVICES"));
    assert_int_equal(get_absent(platform, 99, &name, &reason), CL_INVALID_VALUE);
}

static void platforms_contexts_and_queues(void **state)
{
    Fixture *f = *state;
    cl_device_id device;
    char byte;
    assert_int_equal(clGetPlatformIDs(0, NULL, NULL), CL_INVALID_VALUE);
    assert_int_equal(clGetDeviceIDs(NULL, 0, 1, &device, NULL), CL_INVALID_DEVICE_TYPE);
    assert_int_equal(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, NULL),
                     CL_DEVICE_NOT_FOUND);
    assert_int_equal(clGetDeviceInfo(f->device, CL_DEVICE_NAME, 1, &byte, NULL), CL_INVALID_VALUE);
    assert_int_equal(clGetDeviceInfo(f->device, 0, 0, NULL, NULL), CL_INVALID_VALUE);
    assert_int_equal(clGetDeviceInfo(NULL, CL_DEVICE_NAME, 0, NULL, NULL), CL_INVALID_DEVICE);

    const cl_context_properties twice[] = {CL_CONTEXT_INTEROP_USER_SYNC, 0,
                                           CL_CONTEXT_INTEROP_USER_SYNC, 0, 0};
    const cl_context_properties foreign[] = {CL_CONTEXT_PLATFORM, 8, 0};
    assert_refused(clCreateContext(twice, 1, &f->device, NULL, NULL, &status), CL_INVALID_PROPERTY);
    assert_refused(clCreateContext(foreign, 1, &f->device, NULL, NULL, &status),
                   CL_INVALID_PLATFORM);
    assert_refused(clCreateContext(NULL, 1, &f->device, NULL, &byte, &status), CL_INVALID_VALUE);
    assert_refused(clCreateCommandQueue(f->context, NULL, 0, &status), CL_INVALID_DEVICE);
    assert_refused(clCreateCommandQueue(f->context, f->device, 1 << 20, &status), CL_INVALID_VALUE);
    assert_int_equal(clFinish(NULL), CL_INVALID_COMMAND_QUEUE);
    assert_refused(clCreateProgramWithIL(f->context, "x", 1, &status), CL_INVALID_VALUE);
}

static void wait_lists(void **state)
{
    Fixture *f = *state;
    cl_context other = clCreateContext(NULL, 1, &f->device, NULL, NULL, NULL);
    cl_event foreign = make_user_event(other);
    cl_event none = NULL;
    assert_int_equal(clEnqueueMarkerWithWaitList(f->queue, 1, NULL, NULL),
                     CL_INVALID_EVENT_WAIT_LIST);
    assert_int_equal(clEnqueueMarkerWithWaitList(f->queue, 1, &none, NULL),
                     CL_INVALID_EVENT_WAIT_LIST);
    assert_int_equal(clEnqueueMarkerWithWaitList(f->queue, 1, &foreign, NULL), CL_INVALID_CONTEXT);
    assert_int_equal(clWaitForEvents(1, &none), CL_INVALID_EVENT);
    assert_int_equal(clWaitForEvents(0, NULL), CL_INVALID_VALUE);
    assert_int_equal(clSetUserEventStatus(foreign, CL_RUNNING), CL_INVALID_VALUE);
    clReleaseEvent(foreign);
    clReleaseContext(other);
}

static void buffers(void **state)
{
    Fixture *f = *state;
    char bytes[8];
    assert_refused(clCreateBuffer(f->context, 0, 0, NULL, &status), CL_INVALID_BUFFER_SIZE);
    assert_refused(clCreateBuffer(f->context, 0, SIZE_MAX, NULL, &status), CL_INVALID_BUFFER_SIZE);
    assert_refused(clCreateBuffer(f->context, 0, 8, bytes, &status), CL_INVALID_HOST_PTR);
    assert_refused(
        clCreateBuffer(f->context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, NULL, &status),
        CL_INVALID_VALUE);

    cl_command_queue q = f->queue;
    cl_mem b =
        clCreateBuffer(f->context, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, 256, NULL, NULL);
    const cl_buffer_create_type region = CL_BUFFER_CREATE_TYPE_REGION;
    assert_refused(clCreateSubBuffer(b, 0, region, &(cl_buffer_region){4, 4}, &status),
                   CL_MISALIGNED_SUB_BUFFER_OFFSET);
    assert_refused(clCreateSubBuffer(b, 0, region, &(cl_buffer_region){128, 129}, &status),
                   CL_INVALID_VALUE);
    assert_refused(
        clCreateSubBuffer(b, CL_MEM_READ_WRITE, region, &(cl_buffer_region){0, 4}, &status),
        CL_INVALID_VALUE);
    assert_int_equal(clEnqueueReadBuffer(q, b, CL_TRUE, SIZE_MAX, 8, bytes, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueWriteBuffer(q, b, CL_TRUE, 0, 8, bytes, 0, NULL, NULL),
                     CL_INVALID_OPERATION);
    assert_refused(clEnqueueMapBuffer(q, b, CL_TRUE, CL_MAP_WRITE, 0, 8, 0, NULL, NULL, &status),
                   CL_INVALID_OPERATION);
    assert_int_equal(clEnqueueCopyBuffer(q, b, b, 0, 7, 8, 0, NULL, NULL), CL_MEM_COPY_OVERLAP);
    assert_int_equal(clEnqueueFillBuffer(q, b, bytes, 3, 0, 6, 0, NULL, NULL), CL_INVALID_VALUE);
    const size_t zeros[3] = {0};
    assert_int_equal(clEnqueueReadBufferRect(q, b, CL_TRUE, zeros, zeros, (size_t[]){1, 3, 1},
                                             SIZE_MAX / 2 + 1, 0, 0, 0, bytes, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    clReleaseMemObject(b);
}

static void images(void **state)
{
    Fixture *f = *state;
    const cl_image_format good = {CL_RGBA, CL_FLOAT};
    const cl_image_format undefined = {CL_BGRA, CL_FLOAT};
    const cl_image_format packed = {CL_RGB, CL_UNORM_SHORT_565};
    cl_image_desc square = {CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    cl_image_desc wide = {CL_MEM_OBJECT_IMAGE2D, .image_width = 1 << 20, .image_height = 1};
    assert_refused(clCreateImage(f->context, 0, &undefined, &square, NULL, &status),
                   CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    assert_refused(clCreateImage(f->context, 0, &packed, &square, NULL, &status),
                   CL_IMAGE_FORMAT_NOT_SUPPORTED);
    assert_refused(clCreateImage(f->context, 0, &good, NULL, NULL, &status),
                   CL_INVALID_IMAGE_DESCRIPTOR);
    assert_refused(clCreateImage(f->context, 0, &good, &wide, NULL, &status),
                   CL_INVALID_IMAGE_SIZE);
    assert_refused(clCreateSampler(f->context, CL_TRUE, 0, CL_FILTER_LINEAR, &status),
                   CL_INVALID_VALUE);

    cl_mem image = clCreateImage(f->context, 0, &good, &square, NULL, NULL);
    float color[4] = {0};
    assert_int_equal(clEnqueueFillImage(f->queue, image, color, (size_t[]){0, 0, 0},
                                        (size_t[]){4, 4, 2}, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueReadBuffer(f->queue, image, CL_TRUE, 0, 4, color, 0, NULL, NULL),
                     CL_INVALID_MEM_OBJECT);
    clReleaseMemObject(image);
}

static cl_int launch(const Fixture *f, cl_kernel kernel, size_t global, size_t local)
{
    return clEnqueueNDRangeKernel(f->queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
}

static void arguments_and_launches(void **state)
{
    Fixture *f = *state;
    cl_kernel k = make_kernel(f->context, "kernel void k(global int *g, local int *l, int3 v) {}");
    cl_int3 vector = {{0}};
    assert_int_equal(clSetKernelArg(k, 3, 4, &vector), CL_INVALID_ARG_INDEX);
    assert_int_equal(clSetKernelArg(k, 0, sizeof(cl_mem), &f->queue), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clSetKernelArg(k, 1, 4, &vector), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArg(k, 2, 12, &vector), CL_INVALID_ARG_SIZE);
    assert_int_equal(clSetKernelArg(k, 2, sizeof vector, NULL), CL_INVALID_ARG_VALUE);
    assert_ok(clSetKernelArg(k, 0, sizeof(cl_mem), NULL));
    assert_ok(clSetKernelArg(k, 1, SIZE_MAX, NULL));
    assert_int_equal(launch(f, k, 4, 4), CL_INVALID_KERNEL_ARGS);
    assert_ok(clSetKernelArg(k, 2, sizeof vector, &vector));
    assert_int_equal(launch(f, k, 4, 4), CL_OUT_OF_RESOURCES);
    assert_ok(clSetKernelArg(k, 1, 4, NULL));
    assert_int_equal(launch(f, k, 4, 3), CL_INVALID_WORK_GROUP_SIZE);
    assert_int_equal(launch(f, k, 4, 0), CL_INVALID_WORK_GROUP_SIZE);
    assert_int_equal(launch(f, k, 1 << 20, 1 << 20), CL_INVALID_WORK_ITEM_SIZE);
    assert_int_equal(clEnqueueNDRangeKernel(f->queue, k, 4, NULL, NULL, NULL, 0, NULL, NULL),
                     CL_INVALID_WORK_DIMENSION);
    assert_ok(launch(f, k, 0, 4));
    assert_ok(launch(f, k, 4, 4));
    clReleaseKernel(k);

    k = make_kernel(f->context, "kernel void k(sampler_t s) {}");
    assert_int_equal(clSetKernelArg(k, 0, sizeof(cl_sampler), NULL), CL_INVALID_SAMPLER);
    clReleaseKernel(k);

    k = make_kernel(f->context,
                    "kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k() {}");
    assert_int_equal(launch(f, k, 4, 4), CL_INVALID_WORK_GROUP_SIZE);
    assert_ok(launch(f, k, 4, 2));
    clReleaseKernel(k);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_dispatch_table_is_full),
        FIXTURE_TEST(an_absent_device_has_a_reason),
        FIXTURE_TEST(platforms_contexts_and_queues),
        FIXTURE_TEST(wait_lists),
        FIXTURE_TEST(buffers),
        FIXTURE_TEST(images),
        FIXTURE_TEST(arguments_and_launches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
