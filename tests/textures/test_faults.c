// A driver whose textures are wrong, or cannot be had, still gives the right pixels. Each test has
// a format of its own, since the device remembers what its self-test found.
#include "../vulkan/mock_vulkan.h"
#include "images.h"

#include <spirv/unified1/spirv.h>

static TextureEvents run_with(const Fixture *fixture, cl_channel_type type, atomic_bool *fault)
{
    ImageCase image = {
        CL_MEM_OBJECT_IMAGE2D, {CL_RGBA, type}, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL};
    take_texture_events();
    *fault = true;
    assert_same_as_cpu(fixture, &image);
    *fault = false;
    return take_texture_events();
}

// The image is still fetched from its texture, and the shader supplies the border.
static void a_wrong_border_is_not_used(void **state)
{
    assert_int_equal(run_with(*state, CL_FLOAT, &mock_vulkan.has_white_borders).failed_tests, 1);
}

// With a border, by index, and as a store that is read again.
static void a_wrong_texture_is_not_used(void **state)
{
    assert_int_equal(run_with(*state, CL_UNSIGNED_INT8, &mock_vulkan.swaps_channels).failed_tests,
                     3);
}

static void an_image_does_without_a_texture_that_cannot_be_made(void **state)
{
    const Fixture *fixture = *state;
    static atomic_bool nothing;
    assert_int_equal(run_with(fixture, CL_SIGNED_INT32, &nothing).failed_tests, 0);
    TextureEvents events = run_with(fixture, CL_SIGNED_INT32, &mock_vulkan.refuses_textures);
    assert_int_equal(events.copies_to + events.copies_from, 0);
}

static void no_image_is_made_that_the_driver_lacks(void **state)
{
    TextureEvents events = run_with(*state, CL_SIGNED_INT16, &mock_vulkan.lacks_images);
    assert_int_equal(events.copies_to + events.copies_from, 0);
}

// The image's only pixels are in its texture when the buffer's first allocation fails.
static void textures_give_way_to_a_buffer(void **state)
{
    const Fixture *fixture = *state;
    const size_t one[3] = {1, 1, 1};
    cl_kernel kernel = make_kernel(
        fixture->context, "kernel void k(write_only image2d_t to) { write_imageui(to, 0, 7); }");
    cl_mem image =
        clCreateImage(fixture->context, 0, &(cl_image_format){CL_R, CL_UNSIGNED_INT32},
                      &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 1, .image_height = 1}, NULL, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &image));
    assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, one, NULL, 0, NULL, NULL));
    assert_ok(clFinish(fixture->queue));
    take_texture_events();

    cl_mem buffer = clCreateBuffer(fixture->context, 0, 8 << 20, NULL, NULL);
    uint32_t pixel = 0;
    mock_vulkan.fault = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    mock_vulkan.calls_to_fault = 1;
    assert_ok(clEnqueueCopyImageToBuffer(fixture->queue, image, buffer, (const size_t[3]){0}, one,
                                         0, 0, NULL, NULL));
    assert_ok(
        clEnqueueReadBuffer(fixture->queue, buffer, true, 0, sizeof pixel, &pixel, 0, NULL, NULL));
    assert_true(mock_vulkan.has_faulted);
    assert_int_equal(pixel, 7);
    assert_int_equal(take_texture_events().copies_from, 1);
    clReleaseMemObject(buffer);
    clReleaseMemObject(image);
    clReleaseKernel(kernel);
}

// The self-test has passed by then.
static void a_shader_that_is_refused_is_made_without_textures(void **state)
{
    ImageCase image = {
        CL_MEM_OBJECT_IMAGE2D, {CL_R, CL_UNSIGNED_INT8}, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL};
    assert_same_as_cpu(*state, &image);
    assert_int_not_equal(take_texture_events().copies_from, 0);
    mock_vulkan.refused_capability = SpvCapabilityStorageImageExtendedFormats;
    assert_same_as_cpu(*state, &image);
    mock_vulkan.refused_capability = 0;
    assert_int_equal(take_texture_events().copies_to, 0);
}

int main(void)
{
    if (!lend_mock_vulkan() || !start_watching_textures()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_wrong_border_is_not_used),
        FIXTURE_TEST(a_wrong_texture_is_not_used),
        FIXTURE_TEST(an_image_does_without_a_texture_that_cannot_be_made),
        FIXTURE_TEST(no_image_is_made_that_the_driver_lacks),
        FIXTURE_TEST(textures_give_way_to_a_buffer),
        FIXTURE_TEST(a_shader_that_is_refused_is_made_without_textures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
