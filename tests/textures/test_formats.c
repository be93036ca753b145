// With textures wherever they can serve, the GPU reads and writes images as the CPU does. Each case
// costs a few shaders, so only TEST_EVERY_FORMAT=1 takes every format.
#include "images.h"

#include <stdlib.h>

#include "support/util.h"

static const cl_image_format rgba8 = {CL_RGBA, CL_UNORM_INT8};
static const cl_image_format rgba32f = {CL_RGBA, CL_FLOAT};

// Every driver has these, so the self-test has no excuse.
static void assert_works_in_textures(const Fixture *fixture, ImageCase image)
{
    take_texture_events();
    assert_same_as_cpu(fixture, &image);
    assert_true(take_texture_events().copies_to >= 1);
}

static void each_kind_of_image_has_a_texture(void **state)
{
    static const cl_mem_object_type kinds[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                               CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        assert_works_in_textures(
            *state, (ImageCase){kinds[i], rgba32f, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR, NULL});
    }
}

static void addressing_and_filtering_stay_exact(void **state)
{
    for (cl_addressing_mode mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT;
         mode++) {
        for (cl_filter_mode filter = CL_FILTER_NEAREST; filter <= CL_FILTER_LINEAR; filter++) {
            assert_works_in_textures(
                *state, (ImageCase){CL_MEM_OBJECT_IMAGE2D, rgba32f, mode, filter, NULL});
        }
    }
}

static void relaxed_maths_lets_the_unit_filter(void **state)
{
    for (cl_addressing_mode mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT;
         mode++) {
        assert_works_in_textures(*state, (ImageCase){CL_MEM_OBJECT_IMAGE2D, rgba32f, mode,
                                                     CL_FILTER_LINEAR, "-cl-fast-relaxed-math"});
    }
}

static void formats_keep_their_order_range_and_rounding(void **state)
{
    const Fixture *fixture = *state;
    cl_image_format formats[128] = {
        rgba8,
        {CL_BGRA, CL_UNORM_INT8},
        {CL_sRGBA, CL_UNORM_INT8},
        {CL_A, CL_UNORM_INT8},
        {CL_LUMINANCE, CL_SNORM_INT16},
        {CL_RGBA, CL_HALF_FLOAT},
        {CL_RG, CL_SIGNED_INT8},
        {CL_RGBA, CL_UNSIGNED_INT16},
    };
    cl_uint count = 8;
    if (getenv("TEST_EVERY_FORMAT")) {
        assert_ok(clGetSupportedImageFormats(fixture->context, CL_MEM_READ_WRITE,
                                             CL_MEM_OBJECT_IMAGE2D_ARRAY, COUNT_OF(formats),
                                             formats, &count));
    }
    for (size_t i = 0; i < count; i++) {
        if (formats[i].image_channel_order != CL_DEPTH) {
            assert_same_as_cpu(fixture, &(ImageCase){CL_MEM_OBJECT_IMAGE2D, formats[i],
                                                     CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL});
        }
    }
}

int main(void)
{
    if (!start_watching_textures()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_kind_of_image_has_a_texture),
        FIXTURE_TEST(addressing_and_filtering_stay_exact),
        FIXTURE_TEST(relaxed_maths_lets_the_unit_filter),
        FIXTURE_TEST(formats_keep_their_order_range_and_rounding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
