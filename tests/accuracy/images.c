// Checks the image functions against the specification's formulas, worked in doubles: each channel
// type and order, written and read back, and each sampler on each kind of image.
#include <CL/cl_half.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

enum {
    PIXEL_COUNT = 60,
    POSITION_COUNT = 256,
};

typedef struct ChannelType {
    cl_channel_type type;
    unsigned bits;
    bool is_signed;
    const char *suffix; // of the functions that read and write it
} ChannelType;

static const ChannelType channel_types[] = {
    {CL_UNORM_INT8, 8, false, "f"},       {CL_UNORM_INT16, 16, false, "f"},
    {CL_SNORM_INT8, 8, true, "f"},        {CL_SNORM_INT16, 16, true, "f"},
    {CL_HALF_FLOAT, 16, false, "f"},      {CL_FLOAT, 32, false, "f"},
    {CL_SIGNED_INT8, 8, true, "i"},       {CL_SIGNED_INT16, 16, true, "i"},
    {CL_SIGNED_INT32, 32, true, "i"},     {CL_UNSIGNED_INT8, 8, false, "ui"},
    {CL_UNSIGNED_INT16, 16, false, "ui"}, {CL_UNSIGNED_INT32, 32, false, "ui"},
};

typedef struct Order {
    cl_channel_order order;
    const char *stored; // the components that memory holds
    const char *read;   // what each component reads as
} Order;

// Every type is tried with the first order, and the first type with every order.
static const Order orders[] = {
    {CL_RGBA, "rgba", "rgba"},   {CL_R, "r", "r001"},         {CL_RG, "rg", "rg01"},
    {CL_A, "a", "000a"},         {CL_BGRA, "bgra", "rgba"},   {CL_ARGB, "argb", "rgba"},
    {CL_INTENSITY, "r", "rrrr"}, {CL_LUMINANCE, "r", "rrr1"},
};

typedef struct Kind {
    const char *name;
    cl_mem_object_type type;
    int axes;
    int size[3];
    const char *coordinates; // as a swizzle of (x, y, z)
} Kind;

static const Kind kinds[] = {
    {"image2d_t", CL_MEM_OBJECT_IMAGE2D, 2, {10, 6, 1}, "xy"},
    {"image1d_t", CL_MEM_OBJECT_IMAGE1D, 1, {PIXEL_COUNT, 1, 1}, "x"},
    {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, {20, 1, 3}, "xz"},
    {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, {5, 4, 3}, "xyzw"},
    {"image3d_t", CL_MEM_OBJECT_IMAGE3D, 3, {5, 4, 3}, "xyzw"},
};

typedef struct Sampler {
    bool is_normalized;
    cl_addressing_mode mode;
    cl_filter_mode filter;
} Sampler;

static const Sampler samplers[] = {
    {false, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR},
    {true, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR},
    {true, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST},
    {false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST},
    {true, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR},
    {true, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST},
    {true, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST},
    {true, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR},
};

static cl_mem create_image(const Client *client, const Kind *kind, cl_image_format format,
                           void *pixels)
{
    cl_image_desc description = {
        .image_type = kind->type,
        .image_width = kind->size[0],
        .image_height = kind->size[1],
        .image_depth = kind->size[2],
        .image_array_size = kind->size[2],
    };
    cl_int status;
    cl_mem image = clCreateImage(client->context, pixels ? CL_MEM_COPY_HOST_PTR : 0, &format,
                                 &description, pixels, &status);
    client_check(status, "clCreateImage");
    return image;
}

static double limited(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

// The bits that a channel stores for a value, and through `read` the value that they stand for.
static uint32_t encode(const ChannelType *type, float value, double *read)
{
    if (type->type == CL_FLOAT) {
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        *read = value;
        return bits;
    }
    if (type->type == CL_HALF_FLOAT) {
        cl_half half = cl_half_from_float(value, CL_HALF_RTE);
        *read = cl_half_to_float(half);
        return half;
    }
    double largest = ldexp(1, (int)type->bits - type->is_signed) - 1;
    double unit = type->suffix[0] == 'f' ? largest : 1;
    double integer =
        limited(rintf(value * (float)unit), type->is_signed ? -largest - 1 : 0, largest);
    *read = unit == 1 ? integer : fmax(integer / unit, -1);
    return (uint32_t)(int64_t)integer & (UINT32_MAX >> (32 - type->bits));
}

// Writes the colours to a 2D image, or replaces them with what it holds.
static void transfer(const Client *client, cl_mem image, const ChannelType *type, bool is_write,
                     float colours[PIXEL_COUNT][4])
{
    const char *component = type->suffix[0] == 'f' ? "float" : type->is_signed ? "int" : "uint";
    Source source;
    source_open(&source);
    fprintf(source.stream,
            "kernel void test(%s image2d_t image, global float4 *colours) {\n"
            "    int i = get_global_id(0), width = get_image_width(image);\n"
            "    int2 at = (int2)(i %% width, i / width);\n",
            is_write ? "write_only" : "read_only");
    if (is_write) {
        fprintf(source.stream, "    write_image%s(image, at, convert_%s4(colours[i]));\n}\n",
                type->suffix, component);
    } else {
        fprintf(source.stream, "    colours[i] = convert_float4(read_image%s(image, at));\n}\n",
                type->suffix);
    }
    cl_kernel kernel = client_build(client, &source);
    const Argument arguments[] = {
        {.image = image},
        {.data = colours, .size = PIXEL_COUNT * sizeof colours[0]},
    };
    client_run(client, kernel, PIXEL_COUNT, arguments, COUNT_OF(arguments));
    clReleaseKernel(kernel);
}

static float random_component(const ChannelType *type)
{
    if (type->suffix[0] == 'f') {
        return (float)random_between(-1.25, 1.25);
    }
    double reach = fmin(ldexp(1.25, (int)type->bits), 0x1p30);
    return (float)rint(random_between(type->is_signed ? -reach : 0, reach));
}

static size_t component_index(char letter)
{
    const char *letters = "rgba";
    return (size_t)(strchr(letters, letter) - letters);
}

static bool check_pixel(const Order *order, const ChannelType *type, const float *written,
                        const uint8_t *stored, const float *read)
{
    double expected;
    for (size_t i = 0; order->stored[i]; i++) {
        uint32_t bits = 0;
        memcpy(&bits, stored + i * type->bits / 8, type->bits / 8);
        if (bits != encode(type, written[component_index(order->stored[i])], &expected)) {
            return false;
        }
    }
    for (size_t i = 0; i < 4; i++) {
        char letter = order->read[i];
        expected = letter == '1';
        if (letter > '1') {
            encode(type, written[component_index(letter)], &expected);
        }
        if (!(fabs(read[i] - expected) <= 0x1p-23 * fabs(expected))) {
            return false;
        }
    }
    return true;
}

static bool check_format(const Client *client, const Order *order, const ChannelType *type)
{
    const Kind *kind = &kinds[0];
    float written[PIXEL_COUNT][4];
    float read[PIXEL_COUNT][4] = {0};
    uint8_t stored[sizeof written];
    for (size_t i = 0; i < 4 * PIXEL_COUNT; i++) {
        written[i / 4][i % 4] = random_component(type);
    }
    cl_mem image = create_image(client, kind, (cl_image_format){order->order, type->type}, NULL);
    transfer(client, image, type, true, written);
    transfer(client, image, type, false, read);
    const size_t origin[3] = {0};
    const size_t region[3] = {kind->size[0], kind->size[1], 1};
    client_check(clEnqueueReadImage(client->queue, image, CL_TRUE, origin, region, 0, 0, stored, 0,
                                    NULL, NULL),
                 "clEnqueueReadImage");
    clReleaseMemObject(image);

    size_t pixel_size = strlen(order->stored) * type->bits / 8;
    for (size_t i = 0; i < PIXEL_COUNT; i++) {
        if (!check_pixel(order, type, written[i], stored + i * pixel_size, read[i])) {
            printf("Pixel %zu of order %#x and type %#x is wrong\n", i, order->order, type->type);
            return false;
        }
    }
    return true;
}

// How much the pixels at `index` along one axis contribute to a sample at `s`.
static double weight_along(const Sampler *sampler, int size, double s, int index)
{
    if (sampler->mode == CL_ADDRESS_REPEAT) {
        s -= floor(s);
    } else if (sampler->mode == CL_ADDRESS_MIRRORED_REPEAT) {
        s = fabs(s - 2 * rint(s / 2));
    }
    bool is_linear = sampler->filter == CL_FILTER_LINEAR;
    double u = (sampler->is_normalized ? s * size : s) - (is_linear ? 0.5 : 0);
    double second_share = is_linear ? u - floor(u) : 0;
    double weight = 0;
    for (int step = 0; step < 2; step++) {
        int at = (int)floor(u) + step;
        if (sampler->mode == CL_ADDRESS_REPEAT) {
            at = (at + size) % size;
        } else if (sampler->mode != CL_ADDRESS_CLAMP) {
            at = (int)limited(at, 0, size - 1);
        }
        weight += at != index ? 0 : step == 1 ? second_share : 1 - second_share;
    }
    return weight;
}

static double expected_sample(const Kind *kind, const Sampler *sampler, const float *pixels,
                              const float *position)
{
    double sum = 0;
    for (int i = 0; i < PIXEL_COUNT; i++) {
        double weight = 1;
        for (int axis = 0, rest = i; axis < 3; rest /= kind->size[axis++]) {
            int size = kind->size[axis];
            weight *= axis < kind->axes
                          ? weight_along(sampler, size, position[axis], rest % size)
                          : rest % size == limited(rintf(position[axis]), 0, size - 1);
        }
        sum += weight * pixels[i];
    }
    return sum;
}

static bool check_sampler(const Client *client, const Kind *kind, const Sampler *sampler)
{
    float pixels[PIXEL_COUNT];
    float positions[POSITION_COUNT][4] = {0};
    for (size_t i = 0; i < PIXEL_COUNT; i++) {
        pixels[i] = (float)random_between(0, 1);
    }
    // Multiples of 1/64 keep the arithmetic exact, and often fall on the edge of a pixel.
    for (int i = 0; i < 3 * POSITION_COUNT; i++) {
        int axis = i % 3;
        double extent = sampler->is_normalized && axis < kind->axes ? 1 : kind->size[axis];
        positions[i / 3][axis] = (float)rint(random_between(-0.6, 1.6) * extent * 64) / 64;
    }
    Source source;
    source_open(&source);
    fprintf(source.stream,
            "kernel void test(read_only %s image, sampler_t sampler, global float4 *at) {\n"
            "    at += get_global_id(0);\n"
            "    (*at).w = read_imagef(image, sampler, (*at).%s).x;\n"
            "}\n",
            kind->name, kind->coordinates);
    cl_kernel kernel = client_build(client, &source);
    cl_int status;
    const Argument arguments[] = {
        {.image = create_image(client, kind, (cl_image_format){CL_R, CL_FLOAT}, pixels)},
        {.sampler = clCreateSampler(client->context, sampler->is_normalized, sampler->mode,
                                    sampler->filter, &status)},
        {.data = positions, .size = sizeof positions},
    };
    client_check(status, "clCreateSampler");
    client_run(client, kernel, POSITION_COUNT, arguments, COUNT_OF(arguments));
    clReleaseMemObject(arguments[0].image);
    clReleaseSampler(arguments[1].sampler);
    clReleaseKernel(kernel);

    for (size_t i = 0; i < POSITION_COUNT; i++) {
        const float *at = positions[i];
        double expected = expected_sample(kind, sampler, pixels, at);
        if (!(fabs(at[3] - expected) < 1e-6)) {
            printf("%s with mode %#x and filter %#x at (%g, %g, %g) gave %g, not %g\n", kind->name,
                   sampler->mode, sampler->filter, at[0], at[1], at[2], at[3], expected);
            return false;
        }
    }
    return true;
}

int main(void)
{
    Client client = client_open();
    bool passed = true;
    for (size_t i = 0; i < COUNT_OF(channel_types); i++) {
        passed &= check_format(&client, &orders[0], &channel_types[i]);
    }
    for (size_t i = 1; i < COUNT_OF(orders); i++) {
        passed &= check_format(&client, &orders[i], &channel_types[0]);
    }
    // The kinds share the samplers' code, so all but the first take only some.
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (size_t j = 0; j < (i == 0 ? COUNT_OF(samplers) : 3); j++) {
            passed &= check_sampler(&client, &kinds[i], &samplers[j]);
        }
    }
    client_close(&client);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
