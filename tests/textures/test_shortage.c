// GL may run out of memory in any copy to or from a texture. The command may then be repeated.
#include "../faults/mock_gl.h"
#include "images.h"

enum {
    SIDE = 16,
    PIXELS = SIDE * SIDE,
};

static const size_t origin[3] = {0};
static const size_t whole[3] = {SIDE, SIDE, 1};

static cl_int launch(const Fixture *fixture, cl_kernel kernel)
{
    cl_event event = NULL;
    assert_ok(
        clEnqueueNDRangeKernel(fixture->queue, kernel, 2, NULL, whole, NULL, 0, NULL, &event));
    cl_int status = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    return status;
}

static cl_int download(const Fixture *fixture, cl_mem image, uint32_t *pixels)
{
    return clEnqueueReadImage(fixture->queue, image, true, origin, whole, 0, 0, pixels, 0, NULL,
                              NULL);
}

// So many calls into a launch and a read, one fails. Returns whether there were that many.
static bool survives_fault(const Fixture *fixture, cl_kernel kernel, const cl_mem images[2],
                           uint32_t calls)
{
    uint32_t pixels[PIXELS];
    for (uint32_t i = 0; i < PIXELS; i++) {
        pixels[i] = calls * PIXELS + i;
    }
    assert_ok(clEnqueueWriteImage(fixture->queue, images[0], true, origin, whole, 0, 0, pixels, 0,
                                  NULL, NULL));
    mock_gl.has_faulted = false;
    mock_gl.calls_to_fault = calls;
    if (launch(fixture, kernel) != CL_SUCCESS) {
        assert_ok(launch(fixture, kernel));
    }
    if (download(fixture, images[1], pixels) != CL_SUCCESS) {
        assert_ok(download(fixture, images[1], pixels));
    }
    mock_gl.calls_to_fault = 0;
    for (uint32_t i = 0; i < PIXELS; i++) {
        assert_int_equal(pixels[i], calls * PIXELS + i + 1);
    }
    return mock_gl.has_faulted;
}

static void a_copy_that_failed_is_made_again(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel kernel = make_kernel(
        fixture->context, "kernel void k(read_only image2d_t from, write_only image2d_t to) {"
                          "  int2 at = (int2)(get_global_id(0), get_global_id(1));"
                          "  write_imageui(to, at, read_imageui(from, at) + 1); }");
    cl_mem images[2];
    for (cl_uint i = 0; i < 2; i++) {
        images[i] = clCreateImage(
            fixture->context, 0, &(cl_image_format){CL_R, CL_UNSIGNED_INT32},
            &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, SIDE, .image_height = SIDE}, NULL, NULL);
        assert_ok(clSetKernelArg(kernel, i, sizeof(cl_mem), &images[i]));
    }
    survives_fault(fixture, kernel, images, 0); // the self-test runs undisturbed
    take_texture_events();
    uint32_t calls = 1;
    while (survives_fault(fixture, kernel, images, calls)) {
        calls++;
    }
    TextureEvents events = take_texture_events();
    assert_true(events.copies_to > calls && events.copies_from > calls);
    clReleaseMemObject(images[0]);
    clReleaseMemObject(images[1]);
    clReleaseKernel(kernel);
}

int main(void)
{
    if (!start_watching_textures()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {FIXTURE_TEST(a_copy_that_failed_is_made_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
