// When pixels move between an image's storage and its texture, and that nothing ever sees old ones.
#include "images.h"

#include <string.h>

#include "support/util.h"

enum {
    SIDE = 96, // so that nine reads of each pixel are worth a copy
    PIXELS = SIDE * SIDE,
    STEP_COUNT = 400,
};

static const size_t origin[3] = {0};
static const size_t whole[3] = {SIDE, SIDE, 1};

#define AT "int2 at = (int2)(get_global_id(0), get_global_id(1));"

static const char blur_source[] =
    "kernel void k(read_only image2d_t from, write_only image2d_t to) {" AT
    "  const sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST; uint sum = 0;"
    "  for (int i = 0; i < 9; i++) {"
    "    sum += read_imageui(from, sampler, at + (int2)(i % 3 - 1, i / 3 - 1)).x; }"
    "  write_imageui(to, at, sum); }";
static const char invert_source[] =
    "kernel void k(read_only image2d_t from, write_only image2d_t to) {" AT
    "  write_imageui(to, at, ~read_imageui(from, at)); }";
static const char increment_source[] = "kernel void k(read_write image2d_t image) {" AT
                                       "  write_imageui(image, at, read_imageui(image, at) + 1); }";

// An image, and what it must hold.
typedef struct Picture {
    cl_mem image;
    cl_mem buffer; // that it lies over, or NULL
    uint32_t pixels[SIDE][SIDE];
} Picture;

typedef struct Studio {
    cl_context context;
    cl_command_queue queues[2]; // of the GPU, and of the CPU if the context has it
    cl_kernel blur;
    cl_kernel invert;
    cl_kernel increment;
    Picture pictures[4]; // the last lies over a buffer
    uint32_t seed;
} Studio;

static Studio studio;

static void open_studio(cl_device_id gpu, cl_uint device_count)
{
    const cl_device_id devices[] = {gpu, cpu_device()};
    studio = (Studio){.context = clCreateContext(NULL, device_count, devices, NULL, NULL, NULL)};
    for (cl_uint i = 0; i < device_count; i++) {
        studio.queues[i] = make_queue(studio.context, devices[i], 0);
    }
    studio.blur = make_kernel(studio.context, blur_source);
    studio.invert = make_kernel(studio.context, invert_source);
    studio.increment = make_kernel_with(studio.context, increment_source, "-cl-std=CL3.0");
    studio.pictures[3].buffer = clCreateBuffer(studio.context, 0, PIXELS * 4, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(studio.pictures); i++) {
        Picture *picture = &studio.pictures[i];
        cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, SIDE, SIDE, .buffer = picture->buffer};
        picture->image = clCreateImage(
            studio.context, 0, &(cl_image_format){CL_R, CL_UNSIGNED_INT32}, &shape, NULL, NULL);
        assert_non_null(picture->image);
    }
}

static int close_studio(void **state)
{
    for (size_t i = 0; i < COUNT_OF(studio.pictures); i++) {
        clReleaseMemObject(studio.pictures[i].image);
    }
    clReleaseMemObject(studio.pictures[3].buffer);
    clReleaseKernel(studio.blur);
    clReleaseKernel(studio.invert);
    clReleaseKernel(studio.increment);
    for (size_t i = 0; i < COUNT_OF(studio.queues) && studio.queues[i]; i++) {
        clReleaseCommandQueue(studio.queues[i]);
    }
    clReleaseContext(studio.context);
    return fixture_tear_down(state);
}

static void paint(Picture *picture, size_t rows)
{
    for (size_t i = 0; i < rows * SIDE; i++) {
        picture->pixels[i / SIDE][i % SIDE] = next_random(&studio.seed);
    }
}

static void upload(Picture *picture, size_t rows)
{
    paint(picture, rows);
    assert_ok(clEnqueueWriteImage(studio.queues[0], picture->image, true, origin,
                                  (const size_t[3]){SIDE, rows, 1}, 0, 0, picture->pixels, 0, NULL,
                                  NULL));
}

static void check(const Picture *picture)
{
    static uint32_t found[SIDE][SIDE];
    if (picture->buffer) {
        assert_ok(clEnqueueReadBuffer(studio.queues[0], picture->buffer, true, 0, sizeof found,
                                      found, 0, NULL, NULL));
    } else {
        assert_ok(clEnqueueReadImage(studio.queues[0], picture->image, true, origin, whole, 0, 0,
                                     found, 0, NULL, NULL));
    }
    assert_true(memcmp(found, picture->pixels, sizeof found) == 0);
}

static void launch(cl_command_queue queue, cl_kernel kernel, const Picture *from, const Picture *to,
                   size_t rows)
{
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &from->image));
    if (to) {
        assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), &to->image));
    }
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (const size_t[2]){SIDE, rows}, NULL, 0,
                                     NULL, NULL));
}

static void blur(const Picture *from, Picture *to, size_t rows)
{
    launch(studio.queues[0], studio.blur, from, to, rows);
    for (size_t i = 0; i < rows * SIDE; i++) {
        uint32_t sum = 0;
        for (size_t tap = 0; tap < 9; tap++) {
            size_t x = i % SIDE + tap % 3 - 1;
            size_t y = i / SIDE + tap / 3 - 1;
            sum += x < SIDE && y < SIDE ? from->pixels[y][x] : 0;
        }
        to->pixels[i / SIDE][i % SIDE] = sum;
    }
}

static void invert(cl_command_queue queue, const Picture *from, Picture *to, size_t rows)
{
    launch(queue, studio.invert, from, to, rows);
    for (size_t i = 0; i < rows * SIDE; i++) {
        to->pixels[i / SIDE][i % SIDE] = ~from->pixels[i / SIDE][i % SIDE];
    }
}

static void invert_on_cpu(const Picture *from, Picture *to, size_t rows)
{
    assert_ok(clFinish(studio.queues[0]));
    invert(studio.queues[1], from, to, rows);
    assert_ok(clFinish(studio.queues[1]));
}

static void increment(Picture *picture, size_t rows)
{
    launch(studio.queues[0], studio.increment, picture, NULL, rows);
    for (size_t i = 0; i < rows * SIDE; i++) {
        picture->pixels[i / SIDE][i % SIDE]++;
    }
}

static void copy(const Picture *from, Picture *to, size_t rows)
{
    assert_ok(clEnqueueCopyImage(studio.queues[0], from->image, to->image, origin, origin,
                                 (const size_t[3]){SIDE, rows, 1}, 0, NULL, NULL));
    memcpy(to->pixels, from->pixels, rows * sizeof *to->pixels);
}

static void fill(Picture *picture, size_t rows)
{
    const cl_uint4 colour = {{0x07070707}};
    assert_ok(clEnqueueFillImage(studio.queues[0], picture->image, &colour, origin,
                                 (const size_t[3]){SIDE, rows, 1}, 0, NULL, NULL));
    memset(picture->pixels, 7, rows * sizeof *picture->pixels);
}

static void paint_mapped(Picture *picture, size_t rows)
{
    size_t pitch = 0;
    void *mapped =
        clEnqueueMapImage(studio.queues[0], picture->image, true, CL_MAP_READ | CL_MAP_WRITE,
                          origin, whole, &pitch, NULL, 0, NULL, NULL, NULL);
    assert_int_equal(pitch, sizeof *picture->pixels);
    assert_true(memcmp(mapped, picture->pixels, sizeof picture->pixels) == 0);
    paint(picture, rows);
    memcpy(mapped, picture->pixels, sizeof picture->pixels);
    assert_ok(clEnqueueUnmapMemObject(studio.queues[0], picture->image, mapped, 0, NULL, NULL));
}

static void assert_copies(unsigned to_textures, unsigned from_textures)
{
    assert_ok(clFinish(studio.queues[0]));
    TextureEvents events = take_texture_events();
    assert_int_equal(events.copies_to, to_textures);
    assert_int_equal(events.copies_from, from_textures);
}

static void a_chain_copies_only_at_its_ends(void **state)
{
    open_studio(((Fixture *)*state)->device, 1);
    Picture *pictures = studio.pictures;
    for (int frame = 0; frame < 3; frame++) {
        upload(&pictures[0], SIDE);
        blur(&pictures[0], &pictures[1], SIDE);
        for (int i = 0; i < 4; i++) {
            invert(studio.queues[0], &pictures[1], &pictures[2], SIDE);
            blur(&pictures[2], &pictures[1], SIDE);
        }
        check(&pictures[1]);
        if (frame == 0) {
            take_texture_events(); // which include those of the self-test
        } else {
            assert_copies(1, 1);
        }
    }
}

static void an_image_that_is_read_once_stays_in_its_storage(void **state)
{
    open_studio(((Fixture *)*state)->device, 1);
    take_texture_events();
    upload(&studio.pictures[0], SIDE);
    invert(studio.queues[0], &studio.pictures[0], &studio.pictures[1], SIDE);
    check(&studio.pictures[1]);
    assert_copies(0, 0);
}

// Only one picture is mapped, since that may keep it from being written as a texture for good.
static void take_random_step(void)
{
    Picture *pictures = studio.pictures;
    size_t first = next_random(&studio.seed) % 4;
    Picture *from = &pictures[first];
    Picture *to = &pictures[(first + 1 + next_random(&studio.seed) % 3) % 4];
    size_t rows = next_random(&studio.seed) % 3 ? SIDE : SIDE - 8;
    switch (next_random(&studio.seed) % 14) {
    case 0:
        upload(to, rows);
        break;
    case 1:
        copy(from, to, rows);
        break;
    case 2:
        fill(to, rows);
        break;
    case 3:
        increment(to, rows);
        break;
    case 4:
        paint_mapped(&pictures[0], rows);
        break;
    case 5:
        if (studio.queues[1]) {
            invert_on_cpu(from, to, rows);
        }
        break;
    case 6:
    case 7:
        check(from);
        break;
    case 8:
    case 9:
        invert(studio.queues[0], from, to, rows);
        break;
    default:
        blur(from, to, rows);
    }
}

static void take_random_steps(cl_device_id gpu, cl_uint device_count)
{
    open_studio(gpu, device_count);
    for (size_t i = 0; i < COUNT_OF(studio.pictures); i++) {
        upload(&studio.pictures[i], SIDE);
    }
    take_texture_events();
    for (int step = 0; step < STEP_COUNT; step++) {
        take_random_step();
    }
    for (size_t i = 0; i < COUNT_OF(studio.pictures); i++) {
        check(&studio.pictures[i]);
    }
    TextureEvents events = take_texture_events();
    assert_in_range(events.copies_to, 10, STEP_COUNT);
    assert_in_range(events.copies_from, 10, STEP_COUNT);
}

static void every_command_sees_the_newest_pixels(void **state)
{
    take_random_steps(((Fixture *)*state)->device, 1);
}

static void so_does_another_device(void **state)
{
    take_random_steps(((Fixture *)*state)->device, 2);
}

#define STUDIO_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, close_studio)

int main(void)
{
    if (!start_watching_textures()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        STUDIO_TEST(a_chain_copies_only_at_its_ends),
        STUDIO_TEST(an_image_that_is_read_once_stays_in_its_storage),
        STUDIO_TEST(every_command_sees_the_newest_pixels),
        STUDIO_TEST(so_does_another_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
