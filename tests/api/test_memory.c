// Buffers and images: what each command leaves in them.
#include <stdatomic.h>

#include "fixture.h"

static const size_t origin[3];

static void read_all(cl_command_queue queue, cl_mem buffer, void *bytes, size_t size)
{
    assert_ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
}

static void a_sub_buffer_is_part_of_its_parent(void **state)
{
    Fixture *f = *state;
    cl_kernel kernel = make_affine_kernel(f->context);
    cl_mem buffer = make_counting_buffer(f->context);
    cl_mem part = make_sub_buffer(buffer, 64, 32);
    enqueue_affine(f->queue, kernel, part, -1, 0, NULL, NULL);
    int items[ITEMS];
    read_all(f->queue, buffer, items, sizeof items);
    for (int i = 0; i < ITEMS; i++) {
        assert_int_equal(items[i], i >= 64 && i < 96 ? -i : i);
    }
    clReleaseMemObject(buffer);
    assert_affine(f->queue, part, -1, -64);
    clReleaseMemObject(part);
    clReleaseKernel(kernel);
}

static void a_host_pointer_is_what_gets_mapped_however_it_is_aligned(void **state)
{
    Fixture *f = *state;
    cl_kernel kernel = make_affine_kernel(f->context);
    for (int skew = 0; skew < 2; skew++) {
        _Alignas(16) int storage[ITEMS + 1];
        int *items = storage + skew;
        for (int i = 0; i < ITEMS; i++) {
            items[i] = i;
        }
        cl_mem buffer = clCreateBuffer(f->context, CL_MEM_USE_HOST_PTR, BYTES, items, NULL);
        enqueue_affine(f->queue, kernel, buffer, 2, 0, NULL, NULL);
        int *mapped = clEnqueueMapBuffer(f->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                         sizeof(int), 2 * sizeof(int), 0, NULL, NULL, NULL);
        assert_ptr_equal(mapped, items + 1);
        assert_int_equal(mapped[1], 4);
        mapped[0] = -1;
        assert_ok(clEnqueueUnmapMemObject(f->queue, buffer, mapped, 0, NULL, NULL));
        assert_int_equal(clEnqueueUnmapMemObject(f->queue, buffer, mapped, 0, NULL, NULL),
                         CL_INVALID_VALUE);
        int result[4];
        read_all(f->queue, buffer, result, sizeof result);
        assert_memory_equal(result, ((int[]){0, -1, 4, 6}), sizeof result);
        clReleaseMemObject(buffer);
    }
    clReleaseKernel(kernel);
}

static void a_host_pointer_from_any_malloc_is_used_in_place(void **state)
{
    Fixture *f = *state;
    cl_device_type type = 0;
    assert_ok(clGetDeviceInfo(f->device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    _Alignas(16) int storage[ITEMS + 2] = {0};
    cl_kernel kernel = make_affine_kernel(f->context);
    cl_mem buffer = clCreateBuffer(f->context, CL_MEM_USE_HOST_PTR, BYTES, storage + 2, NULL);
    enqueue_affine(f->queue, kernel, buffer, 1, 9, NULL, NULL);
    assert_affine(f->queue, buffer, 0, 9);
    assert_int_equal(storage[2], type & CL_DEVICE_TYPE_CPU ? 9 : 0);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void fills_repeat_the_pattern_and_stop_at_the_edges(void **state)
{
    Fixture *f = *state;
    enum {
        SIZE = 100000,
    };
    static uint8_t bytes[SIZE];
    uint8_t pattern[128];
    for (size_t i = 0; i < sizeof pattern; i++) {
        pattern[i] = (uint8_t)(i + 1);
    }
    cl_mem buffer = clCreateBuffer(f->context, 0, SIZE, NULL, NULL);
    for (size_t size = 1; size <= sizeof pattern; size *= 2) {
        size_t end = (SIZE - 1) / size * size;
        assert_ok(clEnqueueFillBuffer(f->queue, buffer, "", 1, 0, SIZE, 0, NULL, NULL));
        assert_ok(
            clEnqueueFillBuffer(f->queue, buffer, pattern, size, size, end - size, 0, NULL, NULL));
        read_all(f->queue, buffer, bytes, SIZE);
        for (size_t i = 0; i < SIZE; i++) {
            assert_int_equal(bytes[i], i >= size && i < end ? i % size + 1 : 0);
        }
    }
    clReleaseMemObject(buffer);
}

static void rectangles_are_read_and_copied(void **state)
{
    Fixture *f = *state;
    cl_mem buffer = make_counting_buffer(f->context); // as 4 slices of 8 x 8 ints
    const size_t region[] = {2 * sizeof(int), 2, 2};
    const size_t from[] = {sizeof(int), 2, 1};
    const size_t beside[] = {3 * sizeof(int), 2, 1};
    const size_t across[] = {2 * sizeof(int), 3, 2};
    assert_int_equal(clEnqueueCopyBufferRect(f->queue, buffer, buffer, from, across, region, 32,
                                             256, 32, 256, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);
    assert_ok(clEnqueueCopyBufferRect(f->queue, buffer, buffer, from, beside, region, 32, 256, 32,
                                      256, 0, NULL, NULL));
    int box[8];
    assert_ok(clEnqueueReadBufferRect(f->queue, buffer, CL_TRUE, beside, origin, region, 32, 256, 0,
                                      0, box, 0, NULL, NULL));
    assert_memory_equal(box, ((int[]){81, 82, 89, 90, 145, 146, 153, 154}), sizeof box);
    clReleaseMemObject(buffer);
}

static cl_mem make_image(cl_context context, cl_image_format format, cl_image_desc description,
                         cl_mem_flags flags, void *pixels)
{
    cl_mem image = clCreateImage(context, flags, &format, &description, pixels, NULL);
    assert_non_null(image);
    return image;
}

static void a_fill_colour_is_converted_to_the_format(void **state)
{
    Fixture *f = *state;
    const struct {
        cl_image_format format;
        const void *color;
        uint8_t pixel[4];
    } cases[] = {
        {{CL_BGRA, CL_UNORM_INT8}, (float[]){0.5F, 2, -1, 0.2F}, {0, 255, 128, 51}},
        {{CL_ARGB, CL_SIGNED_INT8}, (int[]){1, 300, -300, 4}, {4, 1, 127, 128}},
        {{CL_RG, CL_HALF_FLOAT}, (float[]){1, -2, 0, 0}, {0x00, 0x3c, 0x00, 0xc0}},
        {{CL_RG, CL_SNORM_INT16}, (float[]){-1, 9, 0, 0}, {0x01, 0x80, 0xff, 0x7f}},
        {{CL_A, CL_UNSIGNED_INT32}, (unsigned[]){1, 2, 3, 0x01020304}, {4, 3, 2, 1}},
    };
    const size_t one[] = {1, 1, 1};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 1};
        cl_mem image = make_image(f->context, cases[i].format, description, 0, NULL);
        uint8_t pixel[4];
        assert_ok(clEnqueueFillImage(f->queue, image, cases[i].color, origin, one, 0, NULL, NULL));
        assert_ok(
            clEnqueueReadImage(f->queue, image, CL_TRUE, origin, one, 0, 0, pixel, 0, NULL, NULL));
        assert_memory_equal(pixel, cases[i].pixel, sizeof pixel);
        clReleaseMemObject(image);
    }
}

static void a_kernel_reads_a_pitched_array_through_a_sampler(void **state)
{
    Fixture *f = *state;
    _Alignas(16) int pixels[3][8] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
    cl_image_desc description = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY,
        .image_width = 3,
        .image_array_size = 3,
        .image_row_pitch = 4 * sizeof(int),
        .image_slice_pitch = sizeof *pixels,
    };
    cl_kernel kernel = make_kernel(
        f->context, "kernel void k(read_only image1d_array_t a, sampler_t s, global int *v) {"
                    "  v[0] = read_imagei(a, s, (int2)(1, 2)).x;"
                    "  v[1] = read_imagei(a, s, (int2)(7, 1)).x; }");
    cl_sampler sampler =
        clCreateSampler(f->context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    cl_mem buffer = make_counting_buffer(f->context);
    const cl_mem_flags flags[] = {CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR};
    for (size_t i = 0; i < 2; i++) {
        cl_mem image = make_image(f->context, (cl_image_format){CL_R, CL_SIGNED_INT32}, description,
                                  flags[i], pixels);
        assert_ok(clSetKernelArg(kernel, 0, sizeof image, &image));
        assert_ok(clSetKernelArg(kernel, 1, sizeof sampler, &sampler));
        assert_ok(clSetKernelArg(kernel, 2, sizeof buffer, &buffer));
        assert_ok(clEnqueueTask(f->queue, kernel, 0, NULL, NULL));
        assert_ok(clEnqueueCopyImageToBuffer(f->queue, image, buffer, (size_t[]){0, 1, 0},
                                             (size_t[]){1, 2, 1}, 2 * sizeof(int), 0, NULL, NULL));
        int result[4];
        read_all(f->queue, buffer, result, sizeof result);
        assert_memory_equal(result, ((int[]){8, 6, 4, 7}), sizeof result);
        clReleaseMemObject(image);
    }
    clReleaseMemObject(buffer);
    clReleaseSampler(sampler);
    clReleaseKernel(kernel);
}

static void CL_CALLBACK double_it(cl_mem memory, void *number)
{
    (void)memory;
    *(atomic_int *)number *= 2;
}

static void CL_CALLBACK add_one(cl_mem memory, void *number)
{
    (void)memory;
    *(atomic_int *)number += 1;
}

static void destructors_run_newest_first_once_commands_are_done(void **state)
{
    Fixture *f = *state;
    atomic_int number = 0;
    cl_mem buffer = make_counting_buffer(f->context);
    assert_ok(clSetMemObjectDestructorCallback(buffer, double_it, &number));
    assert_ok(clSetMemObjectDestructorCallback(buffer, add_one, &number));
    cl_event gate = make_user_event(f->context);
    assert_ok(clEnqueueFillBuffer(f->queue, buffer, "", 1, 0, BYTES, 1, &gate, NULL));
    clReleaseMemObject(buffer);
    assert_int_equal(number, 0);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clFinish(f->queue));
    assert_int_equal(number, 2);
    clReleaseEvent(gate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_sub_buffer_is_part_of_its_parent),
        FIXTURE_TEST(a_host_pointer_is_what_gets_mapped_however_it_is_aligned),
        FIXTURE_TEST(a_host_pointer_from_any_malloc_is_used_in_place),
        FIXTURE_TEST(fills_repeat_the_pattern_and_stop_at_the_edges),
        FIXTURE_TEST(rectangles_are_read_and_copied),
        FIXTURE_TEST(a_fill_colour_is_converted_to_the_format),
        FIXTURE_TEST(a_kernel_reads_a_pitched_array_through_a_sampler),
        FIXTURE_TEST(destructors_run_newest_first_once_commands_are_done),
    };
    return has_device() ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED_STATUS;
}
