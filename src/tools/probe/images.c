// Tries each image format that the driver lists. Pixel k of a row has only its k-th channel set,
// so what a kernel reads shows both the channels' order and their scale.
#include <math.h>
#include <string.h>

#include "emulator/profile/queries.h"
#include "tools/probe/experiments.h"

static const char source[] = {
#include "images.inc"
};

enum {
    WIDTH = 4,
    HEIGHT = 2,
    DEPTH = 2,
    LARGEST_PIXEL = 16,
    MOST_FORMATS = 512,
    NAME_SIZE = 64,
};

typedef struct Order {
    cl_channel_order order;
    const char *components; // where each channel in memory lands: '0' is x
} Order;

// Depth images are another type in a kernel, and a vendor's own layouts are unknown.
static const Order orders[] = {
    {CL_R, "0"},         {CL_A, "3"},         {CL_RG, "01"},     {CL_RA, "03"},
    {CL_RGB, "012"},     {CL_RGBA, "0123"},   {CL_BGRA, "2103"}, {CL_ARGB, "3012"},
    {CL_ABGR, "3210"},   {CL_Rx, "0"},        {CL_RGx, "01"},    {CL_RGBx, "012"},
    {CL_INTENSITY, "0"}, {CL_LUMINANCE, "0"}, {CL_sRGB, "012"},  {CL_sRGBx, "012"},
    {CL_sRGBA, "0123"},  {CL_sBGRA, "2103"},
};

typedef struct Type {
    cl_channel_type type;
    const char *kind;
    size_t size; // of a channel; 0 if they are packed
    uint32_t bits;
    float value;
} Type;

static const Type types[] = {
    {CL_SNORM_INT8, "f", 1, 0x81, -1},
    {CL_SNORM_INT16, "f", 2, 0x8001, -1},
    {CL_UNORM_INT8, "f", 1, 0xff, 1},
    {CL_UNORM_INT16, "f", 2, 0xffff, 1},
    {CL_UNORM_SHORT_565, "f", 0, 0, 1},
    {CL_UNORM_SHORT_555, "f", 0, 0, 1},
    {CL_UNORM_INT_101010, "f", 0, 0, 1},
    {CL_UNORM_INT_101010_2, "f", 0, 0, 1},
    {CL_SIGNED_INT8, "i", 1, 0x9c, -100},
    {CL_SIGNED_INT16, "i", 2, 0xfc18, -1000},
    {CL_SIGNED_INT32, "i", 4, 0xfffe7960, -100000},
    {CL_UNSIGNED_INT8, "ui", 1, 200, 200},
    {CL_UNSIGNED_INT16, "ui", 2, 50000, 50000},
    {CL_UNSIGNED_INT32, "ui", 4, 100000, 100000},
    {CL_HALF_FLOAT, "f", 2, 0xc100, -2.5F},
    {CL_FLOAT, "f", 4, 0xc0200000, -2.5F},
};

typedef struct Use {
    const char *key;
    cl_mem_object_type image_type;
    cl_mem_flags access;
} Use;

typedef struct Trial {
    const Use *use;
    cl_program program;
    cl_image_format format;
    const char *components;
    const Type *type;
} Trial;

static cl_mem create_image(Lab *lab, const Trial *trial, cl_mem_flags access)
{
    if (trial->use->image_type == CL_MEM_OBJECT_IMAGE3D) {
        return clCreateImage3D(lab->context, access, &trial->format, WIDTH, HEIGHT, DEPTH, 0, 0,
                               NULL, NULL);
    }
    return clCreateImage2D(lab->context, access, &trial->format, WIDTH, HEIGHT, 0, NULL, NULL);
}

// Packed formats get one pixel with every bit set.
static cl_mem create_pattern(Lab *lab, const Trial *trial)
{
    cl_mem image = create_image(lab, trial, CL_MEM_READ_ONLY);
    size_t pixel_size = 0;
    if (image) {
        clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_size, &pixel_size, NULL);
    }
    if (pixel_size == 0 || pixel_size > LARGEST_PIXEL) {
        return NULL;
    }
    const size_t origin[3] = {0};
    const size_t region[] = {WIDTH, HEIGHT,
                             trial->use->image_type == CL_MEM_OBJECT_IMAGE3D ? DEPTH : 1};
    unsigned char bytes[WIDTH * HEIGHT * DEPTH * LARGEST_PIXEL] = {0};
    unsigned char *row = bytes + (HEIGHT * region[2] - 1) * WIDTH * pixel_size;
    const Type *type = trial->type;
    memset(row, 0xff, type->size ? 0 : pixel_size);
    for (size_t k = 0; trial->components[k]; k++) {
        memcpy(row + k * (pixel_size + type->size), &type->bits, type->size);
    }
    cl_int status =
        clEnqueueWriteImage(lab->queue, image, CL_TRUE, origin, region, 0, 0, bytes, 0, NULL, NULL);
    return status == CL_SUCCESS ? image : NULL;
}

static bool run_on(Lab *lab, const Trial *trial, const char *verb, cl_mem from, cl_mem to)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s_%s", verb, trial->type->kind);
    cl_kernel kernel = lab_kernel(trial->program, name);
    return set_buffer(kernel, 0, from) && set_buffer(kernel, 1, to) &&
           lab_run(lab, kernel, (Range){WIDTH, 1});
}

static bool shows_pattern(const Trial *trial, const cl_float4 *pixels)
{
    bool is_right = true;
    for (size_t k = 0; trial->components[k]; k++) {
        for (size_t channel = 0; trial->components[channel]; channel++) {
            bool is_set = trial->type->size ? channel == k : k == 0;
            float value = pixels[k].s[trial->components[channel] - '0'];
            is_right &= fabsf(value - (is_set ? trial->type->value : 0)) < 0.002F;
        }
    }
    return is_right;
}

static bool format_works(Lab *lab, const Trial *trial)
{
    cl_mem image = create_pattern(lab, trial);
    if (trial->use->access == CL_MEM_WRITE_ONLY) {
        cl_mem copy = create_image(lab, trial, CL_MEM_READ_WRITE);
        image = run_on(lab, trial, "copy", image, copy) ? copy : NULL;
    }
    cl_float4 pixels[WIDTH] = {0};
    cl_mem out = lab_buffer(lab, sizeof pixels, pixels);
    return run_on(lab, trial, "read", image, out) && lab_read(lab, out, sizeof pixels, pixels) &&
           shows_pattern(trial, pixels);
}

static json_t *format_name(cl_image_format format)
{
    const char *order = symbol_name(channel_orders, format.image_channel_order);
    const char *type = symbol_name(channel_types, format.image_channel_data_type);
    return order && type ? json_sprintf("%s %s", order, type)
                         : json_sprintf("0x%x 0x%x", format.image_channel_order,
                                        format.image_channel_data_type);
}

static void try_format(Lab *lab, Trial trial, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i].order == trial.format.image_channel_order) {
            trial.components = orders[i].components;
        }
    }
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].type == trial.format.image_channel_data_type) {
            trial.type = &types[i];
        }
    }
    const char *key = trial.use->key;
    bool is_tried = json_object_get(report_get(lab->report, "measured", key), name) != NULL;
    if (trial.components && trial.type && !is_tried && lab_has_time(lab, 0)) {
        bool works = lab_step(lab, "%s among %s", name, key) && format_works(lab, &trial);
        lab_measure(lab, key, json_pack("{sb}", name, works), OBSERVED, "%s", "");
    }
}

static void try_use(Lab *lab, const Use *use)
{
    cl_image_format formats[MOST_FORMATS];
    cl_uint count = 0;
    clGetSupportedImageFormats(lab->context, use->access, use->image_type, MOST_FORMATS, formats,
                               &count);
    json_t *names = json_array();
    for (size_t i = 0; i < MIN(count, MOST_FORMATS); i++) {
        json_array_append_new(names, format_name(formats[i]));
    }
    lab_record(lab, "claimed", use->key, json_incref(names));
    if (count > 0 && lab_step(lab, "building the kernels for %s", use->key)) {
        int dimensions = use->image_type == CL_MEM_OBJECT_IMAGE3D ? 3 : 2;
        Trial trial = {.use = use,
                       .program = lab_build(lab, source, "-D DIMENSIONS=%d", dimensions)};
        for (size_t i = 0; i < json_array_size(names); i++) {
            trial.format = formats[i];
            try_format(lab, trial, json_string_value(json_array_get(names, i)));
        }
    }
    json_decref(names);
}

void try_images(Lab *lab)
{
    static const Use uses[] = {
        {"image_formats_2d", CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_ONLY},
        {"image_formats_3d", CL_MEM_OBJECT_IMAGE3D, CL_MEM_READ_ONLY},
        {"writable_image_formats_2d", CL_MEM_OBJECT_IMAGE2D, CL_MEM_WRITE_ONLY},
    };
    for (const Use *use = uses; use < uses + COUNT_OF(uses); use++) {
        bool has_size = use->image_type == CL_MEM_OBJECT_IMAGE2D ||
                        lab_query(lab, "CL_DEVICE_IMAGE3D_MAX_DEPTH") > 0; // optional if embedded
        if (lab_query(lab, "CL_DEVICE_IMAGE_SUPPORT") && has_size) {
            try_use(lab, use);
        } else {
            lab_record(lab, "claimed", use->key, json_array());
        }
    }
}
