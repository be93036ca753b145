#include "images.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/log.h"

enum {
    WIDTH = 13,
    HEIGHT = 7,
    DEPTH = 3,
    PIXELS = WIDTH * HEIGHT * DEPTH,
    LARGEST_PIXEL = 16,
    READS = 3, // by each item
};

static TextureEvents events;

static void note(LogLevel level, const char *message)
{
    events.copies_to += strstr(message, "copied to its texture") != NULL;
    events.copies_from += strstr(message, "copied from its texture") != NULL;
    bool has_failed = strstr(message, "fail the self-test") != NULL;
    events.failed_tests += has_failed;
    if (level <= LOG_WARN || has_failed || getenv("TEST_LOG")) {
        fprintf(stderr, "%s\n", message);
    }
}

bool start_watching_textures(void)
{
    cl_uint count = 0;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    log_redirect(LOG_DEBUG, note);
    return count == 2;
}

TextureEvents take_texture_events(void)
{
    TextureEvents taken = events;
    events = (TextureEvents){0};
    return taken;
}

cl_device_id cpu_device(void)
{
    cl_device_id device = NULL;
    assert_ok(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    return device;
}

uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

// Coordinates are eighths of a pixel, but never whole, so that no rounding picks another pixel.
static const char source[] =
    "kernel void k(read_only IMAGE from, write_only IMAGE to, sampler_t sampler,"
    "              global TEXEL *results, float4 scale, int4 size) {"
    "  int i = get_global_id(0);"
    "  int4 index = (int4)(i % size.x, i / size.x % size.y, i / size.x / size.y, 0);"
    "  int4 near = (int4)(i * 7 % 19 - 3, i * 5 % 11 - 2, i % 5 - 1, 0);"
    "  float4 at = (convert_float4(near) + (i % 3 + 1) / 8.0f) * scale;"
    "  results[3 * i] = READ(from, sampler, at.XYZ);"
    "  results[3 * i + 1] = READ(from, near.XYZ);"
    "  results[3 * i + 2] = READ(from, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST, near.XYZ);"
    "  if (i % 5 != 0 && index.z < size.z) { WRITE(to, index.XYZ, COLOUR); } }";

static const struct {
    cl_mem_object_type kind;
    const char *name;
    const char *coordinates;
    cl_int4 size;
} kinds[] = {
    {CL_MEM_OBJECT_IMAGE1D, "1d", "x", {{WIDTH, 1, 1}}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "1d_array", "xz", {{WIDTH, 1, DEPTH}}},
    {CL_MEM_OBJECT_IMAGE2D, "2d", "xy", {{WIDTH, HEIGHT, 1}}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "2d_array", "xyzw", {{WIDTH, HEIGHT, DEPTH}}},
    {CL_MEM_OBJECT_IMAGE3D, "3d", "xyzw", {{WIDTH, HEIGHT, DEPTH}}},
};

static size_t find_kind(const ImageCase *image)
{
    size_t i = 0;
    while (kinds[i].kind != image->kind) {
        i++;
    }
    return i;
}

static bool has_floats(const ImageCase *image)
{
    cl_channel_type type = image->format.image_channel_data_type;
    return type < CL_SIGNED_INT8 || type > CL_UNSIGNED_INT32;
}

// Colours reach past every channel's range, and floats are exact whatever the options.
static cl_kernel build(cl_context context, const ImageCase *image)
{
    bool is_signed = image->format.image_channel_data_type <= CL_SIGNED_INT32;
    const char *suffix = has_floats(image) ? "f" : is_signed ? "i" : "ui";
    const char *texel = has_floats(image) ? "float4" : is_signed ? "int4" : "uint4";
    const char *colour =
        has_floats(image) ? "convert_float4(near*i*9+i)*0x1p-13f" : "(TEXEL)(i,-i*i*9,i*i*i,99-i)";
    char options[512];
    snprintf(options, sizeof options,
             "-DIMAGE=image%s_t -DXYZ=%s -DREAD=read_image%s -DWRITE=write_image%s -DTEXEL=%s "
             "-DCOLOUR=%s %s",
             kinds[find_kind(image)].name, kinds[find_kind(image)].coordinates, suffix, suffix,
             texel, colour, image->options ? image->options : "");
    return make_kernel_with(context, source, options);
}

// As floats of either size, the pixels lie from -2 to 2.
static cl_mem make_image(cl_context context, const ImageCase *image)
{
    static uint8_t bytes[PIXELS * LARGEST_PIXEL];
    cl_channel_type type = image->format.image_channel_data_type;
    uint32_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++) {
        bool has_exponent = (type == CL_FLOAT && i % 4 == 3) || (type == CL_HALF_FLOAT && i % 2);
        bytes[i] = (uint8_t)next_random(&seed);
        bytes[i] = has_exponent ? (bytes[i] & 0x81) | 0x3e : bytes[i];
    }
    cl_int4 size = kinds[find_kind(image)].size;
    cl_image_desc shape = {image->kind, size.s[0], size.s[1], size.s[2],
                           .image_array_size = size.s[2]};
    cl_mem made = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &image->format, &shape, bytes, NULL);
    assert_non_null(made);
    return made;
}

typedef struct Outcome {
    float reads[PIXELS * READS * 4];
    uint8_t pixels[PIXELS * LARGEST_PIXEL];
} Outcome;

static void run(cl_context context, cl_command_queue queue, const ImageCase *image,
                Outcome *outcome)
{
    bool repeats =
        image->addressing == CL_ADDRESS_REPEAT || image->addressing == CL_ADDRESS_MIRRORED_REPEAT;
    cl_int4 size = kinds[find_kind(image)].size;
    cl_float4 scale = {{1, 1, 1, 1}};
    for (unsigned d = 0; repeats && d < (image->kind == CL_MEM_OBJECT_IMAGE3D ? 3 : 2); d++) {
        scale.s[d] /= (float)size.s[d];
    }
    cl_kernel kernel = build(context, image);
    cl_mem from = make_image(context, image);
    cl_mem to = make_image(context, image);
    cl_sampler sampler = clCreateSampler(context, repeats, image->addressing, image->filter, NULL);
    cl_mem results = clCreateBuffer(context, 0, sizeof outcome->reads, NULL, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &from));
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), &to));
    assert_ok(clSetKernelArg(kernel, 2, sizeof(cl_sampler), &sampler));
    assert_ok(clSetKernelArg(kernel, 3, sizeof(cl_mem), &results));
    assert_ok(clSetKernelArg(kernel, 4, sizeof scale, &scale));
    assert_ok(clSetKernelArg(kernel, 5, sizeof size, &size));
    assert_ok(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){PIXELS}, NULL, 0, NULL, NULL));
    assert_ok(clEnqueueReadBuffer(queue, results, true, 0, sizeof outcome->reads, outcome->reads, 0,
                                  NULL, NULL));
    size_t region[3] = {size.s[0], size.s[1], size.s[2]};
    if (image->kind == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
        region[1] = region[2];
        region[2] = 1;
    }
    assert_ok(clEnqueueReadImage(queue, to, true, (const size_t[3]){0}, region, 0, 0,
                                 outcome->pixels, 0, NULL, NULL));
    clReleaseMemObject(results);
    clReleaseSampler(sampler);
    clReleaseMemObject(to);
    clReleaseMemObject(from);
    clReleaseKernel(kernel);
}

static float tolerance_of(const ImageCase *image, size_t read)
{
    if (read != 0 || image->filter == CL_FILTER_NEAREST) {
        return 1e-6F;
    }
    return image->options ? 0.04F : 2e-5F;
}

void assert_same_as_cpu(const Fixture *fixture, const ImageCase *image)
{
    static Outcome found;
    static Outcome expected;
    found = expected = (Outcome){0};
    cl_device_id cpu = cpu_device();
    cl_context context = clCreateContext(NULL, 1, &cpu, NULL, NULL, NULL);
    cl_command_queue queue = make_queue(context, cpu, 0);
    run(context, queue, image, &expected);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    run(fixture->context, fixture->queue, image, &found);

    bool agree = memcmp(found.pixels, expected.pixels, sizeof found.pixels) == 0;
    for (size_t i = 0; agree && i < COUNT_OF(found.reads); i++) {
        agree =
            has_floats(image)
                ? fabsf(found.reads[i] - expected.reads[i]) <= tolerance_of(image, i / 4 % READS)
                : memcmp((uint8_t *)&found.reads[i], (uint8_t *)&expected.reads[i], 4) == 0;
    }
    if (!agree) {
        fail_msg("kind 0x%x, order 0x%x, type 0x%x, addressing 0x%x, filter 0x%x", image->kind,
                 image->format.image_channel_order, image->format.image_channel_data_type,
                 image->addressing, image->filter);
    }
}
