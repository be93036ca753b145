// Images that share a storage, and stores that must keep their order, with textures wherever they
// can serve.
#include "images.h"

#include <stdio.h>

#include "support/util.h"

enum {
    SIDE = 16,
    PIXELS = SIDE * SIDE,
    MANY = 32, // a storage keeps no more textures
};

#define AT "int2 at = (int2)(get_global_id(0), get_global_id(1));"

static const size_t whole[3] = {SIDE, SIDE, 1};

// Item i is i.
static cl_mem make_long_buffer(cl_context context)
{
    uint32_t items[3 * PIXELS];
    for (uint32_t i = 0; i < COUNT_OF(items); i++) {
        items[i] = i;
    }
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof items, items, NULL);
}

// It lies over the first, second or third part of such a buffer.
static cl_mem make_view(cl_context context, cl_mem buffer, size_t part, size_t width, size_t height)
{
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, width, height,
                           .image_row_pitch = SIDE * sizeof(uint32_t),
                           .buffer = make_sub_buffer(buffer, part * PIXELS, PIXELS)};
    cl_mem image =
        clCreateImage(context, 0, &(cl_image_format){CL_R, CL_UNSIGNED_INT32}, &shape, NULL, NULL);
    assert_non_null(image);
    clReleaseMemObject(shape.buffer);
    return image;
}

static void launch(const Fixture *fixture, cl_kernel kernel, const cl_mem *arguments, cl_uint count)
{
    for (cl_uint i = 0; i < count; i++) {
        assert_ok(clSetKernelArg(kernel, i, sizeof(cl_mem), &arguments[i]));
    }
    assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 2, NULL, whole,
                                     (const size_t[2]){SIDE, 1}, 0, NULL, NULL));
}

// Pixel i of the part must be i * factor + addend.
static void assert_part(const Fixture *fixture, cl_mem buffer, size_t part, uint32_t factor,
                        uint32_t addend)
{
    uint32_t found[PIXELS];
    assert_ok(clEnqueueReadBuffer(fixture->queue, buffer, true, part * sizeof found, sizeof found,
                                  found, 0, NULL, NULL));
    for (uint32_t i = 0; i < PIXELS; i++) {
        assert_int_equal(found[i], i * factor + addend);
    }
}

static void release_all(cl_kernel kernel, cl_mem buffer, const cl_mem *images, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        clReleaseMemObject(images[i]);
    }
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void one_launch_reads_and_writes_parts_of_a_buffer(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel kernel = make_kernel(
        fixture->context,
        "kernel void k(read_only image2d_t a, write_only image2d_t b, write_only image2d_t c) {" AT
        "  write_imageui(b, at, read_imageui(a, at) * 2);"
        "  write_imageui(c, at, read_imageui(a, at) * 3); }");
    cl_mem buffer = make_long_buffer(fixture->context);
    cl_mem images[3];
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        images[i] = make_view(fixture->context, buffer, i, SIDE, SIDE);
    }
    launch(fixture, kernel, images, COUNT_OF(images));
    assert_ok(clFinish(fixture->queue));
    take_texture_events();
    for (uint32_t i = 0; i < COUNT_OF(images); i++) {
        assert_part(fixture, buffer, i, i + 1, 0);
    }
    assert_int_equal(take_texture_events().copies_from, 2);
    release_all(kernel, buffer, images, COUNT_OF(images));
}

// No barrier of a shader orders its stores to a texture.
static void stores_on_both_sides_of_a_barrier_go_to_memory(void **state)
{
    const Fixture *fixture = *state;
    cl_kernel kernel = make_kernel_with(fixture->context,
                                        "kernel void k(write_only image2d_t image) {" AT
                                        "  write_imageui(image, (int2)(15 - at.x, at.y), 0);"
                                        "  work_group_barrier(CLK_IMAGE_MEM_FENCE);"
                                        "  write_imageui(image, at, 7); }",
                                        "-cl-std=CL3.0");
    cl_mem buffer = make_long_buffer(fixture->context);
    cl_mem image = make_view(fixture->context, buffer, 0, SIDE, SIDE);
    take_texture_events();
    launch(fixture, kernel, &image, 1);
    assert_part(fixture, buffer, 0, 0, 7);
    assert_int_equal(take_texture_events().copies_from, 0);
    release_all(kernel, buffer, &image, 1);
}

// It adds the first pixels of MANY + 1 images, and writes the sum far from those.
static cl_kernel make_summing_kernel(cl_context context)
{
    char source[4096] = "kernel void k(global uint *sum";
    char *end = source + sizeof "kernel void k(global uint *sum" - 1;
    for (int i = 0; i <= MANY; i++) {
        end += sprintf(end, ", read_only image2d_t i%d", i);
    }
    end += sprintf(end, ") { sum[%d] = 0", PIXELS - 1);
    for (int i = 0; i <= MANY; i++) {
        end += sprintf(end, " + read_imageui(i%d, (int2)0).x", i);
    }
    sprintf(end, "; }");
    return make_kernel(context, source);
}

// All images but the last have a texture. The launch writes the part under those in the middle, so
// it uses none of theirs, and the last then takes the place of one.
static void a_new_texture_never_displaces_one_of_its_launch(void **state)
{
    const Fixture *fixture = *state;
    cl_context context = fixture->context;
    cl_mem buffer = make_long_buffer(context);
    cl_mem arguments[MANY + 2] = {make_sub_buffer(buffer, PIXELS, PIXELS)};
    cl_mem *images = arguments + 1;
    cl_kernel peek = make_kernel(context, "kernel void k(global uint *to, read_only image2d_t a) {"
                                          "  *to = read_imageui(a, (int2)0).x; }");
    cl_mem scratch = make_counting_buffer(context);
    for (size_t i = 0; i < MANY; i++) {
        images[i] = make_view(context, buffer, i > 0, 1 + i % 8, 1 + i / 8);
        launch(fixture, peek, (const cl_mem[]){scratch, images[i]}, 2);
    }
    images[MANY] = make_view(context, buffer, 2, SIDE, SIDE);
    cl_kernel sum = make_summing_kernel(context);
    launch(fixture, sum, arguments, COUNT_OF(arguments));
    uint32_t found = 0;
    assert_ok(clEnqueueReadBuffer(fixture->queue, arguments[0], true, (PIXELS - 1) * sizeof found,
                                  sizeof found, &found, 0, NULL, NULL));
    assert_int_equal(found, (MANY + 1) * PIXELS);
    release_all(peek, scratch, NULL, 0);
    release_all(sum, buffer, arguments, COUNT_OF(arguments));
}

int main(void)
{
    if (!start_watching_textures()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(one_launch_reads_and_writes_parts_of_a_buffer),
        FIXTURE_TEST(stores_on_both_sides_of_a_barrier_go_to_memory),
        FIXTURE_TEST(a_new_texture_never_displaces_one_of_its_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
