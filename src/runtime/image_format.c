#include "runtime/image_format.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

#include "runtime/float_mode.h"
#include "support/util.h"

typedef enum Encoding {
    ENCODING_UNORM,
    ENCODING_SNORM,
    ENCODING_UNSIGNED,
    ENCODING_SIGNED,
    ENCODING_FLOAT,
} Encoding;

typedef struct ChannelType {
    cl_channel_type name;
    unsigned size;
    Encoding encoding;
} ChannelType;

typedef enum TypeRule {
    ANY_TYPE,
    BYTES_ONLY,
    NO_INTEGERS,
    SRGB,
    DEPTH,
} TypeRule;

typedef struct ChannelOrder {
    cl_channel_order name;
    TypeRule rule;
    unsigned count;
    uint8_t components[4]; // of the colour, in memory order
} ChannelOrder;

static const ChannelType types[] = {
    {CL_UNORM_INT8, 1, ENCODING_UNORM},        {CL_UNORM_INT16, 2, ENCODING_UNORM},
    {CL_SNORM_INT8, 1, ENCODING_SNORM},        {CL_SNORM_INT16, 2, ENCODING_SNORM},
    {CL_UNSIGNED_INT8, 1, ENCODING_UNSIGNED},  {CL_UNSIGNED_INT16, 2, ENCODING_UNSIGNED},
    {CL_UNSIGNED_INT32, 4, ENCODING_UNSIGNED}, {CL_SIGNED_INT8, 1, ENCODING_SIGNED},
    {CL_SIGNED_INT16, 2, ENCODING_SIGNED},     {CL_SIGNED_INT32, 4, ENCODING_SIGNED},
    {CL_HALF_FLOAT, 2, ENCODING_FLOAT},        {CL_FLOAT, 4, ENCODING_FLOAT},
};

static const ChannelOrder orders[] = {
    {CL_R, ANY_TYPE, 1, {0}},
    {CL_A, ANY_TYPE, 1, {3}},
    {CL_RG, ANY_TYPE, 2, {0, 1}},
    {CL_RGBA, ANY_TYPE, 4, {0, 1, 2, 3}},
    {CL_BGRA, BYTES_ONLY, 4, {2, 1, 0, 3}},
    {CL_ARGB, BYTES_ONLY, 4, {3, 0, 1, 2}},
    {CL_INTENSITY, NO_INTEGERS, 1, {0}},
    {CL_LUMINANCE, NO_INTEGERS, 1, {0}},
    {CL_sRGBA, SRGB, 4, {0, 1, 2, 3}},
    {CL_sBGRA, SRGB, 4, {2, 1, 0, 3}},
    {CL_DEPTH, DEPTH, 1, {0}},
};

static const ChannelType *find_type(cl_channel_type name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].name == name) {
            return &types[i];
        }
    }
    return NULL;
}

static const ChannelOrder *find_order(cl_channel_order name)
{
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i].name == name) {
            return &orders[i];
        }
    }
    return NULL;
}

static bool go_together(const ChannelOrder *order, const ChannelType *type)
{
    switch (order->rule) {
    case BYTES_ONLY:
        return type->size == 1;
    case NO_INTEGERS:
        return type->encoding != ENCODING_UNSIGNED && type->encoding != ENCODING_SIGNED;
    case SRGB:
        return type->name == CL_UNORM_INT8;
    case DEPTH:
        return type->name == CL_UNORM_INT16 || type->name == CL_FLOAT;
    default:
        return true;
    }
}

bool image_format_is_valid(cl_image_format format)
{
    cl_channel_order order = format.image_channel_order;
    cl_channel_type type = format.image_channel_data_type;
    bool has_three_channels = order == CL_RGB || order == CL_RGBx;
    if (type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010) {
        return has_three_channels;
    }
    if (type == CL_UNORM_INT_101010_2) {
        return order == CL_RGBA;
    }
    if (find_order(order) && find_type(type)) {
        return go_together(find_order(order), find_type(type));
    }
    return find_type(type) && order >= CL_R && order <= CL_ABGR && !has_three_channels;
}

size_t image_format_pixel_size(cl_image_format format)
{
    const ChannelOrder *order = find_order(format.image_channel_order);
    const ChannelType *type = find_type(format.image_channel_data_type);
    return order && type && go_together(order, type) ? order->count * type->size : 0;
}

static cl_channel_order plain_order(cl_channel_order order)
{
    switch (order) {
    case CL_sRGBA:
        return CL_RGBA;
    case CL_sBGRA:
        return CL_BGRA;
    case CL_DEPTH:
        return CL_R;
    default:
        return order;
    }
}

bool image_formats_share_pixels(cl_image_format a, cl_image_format b)
{
    return a.image_channel_data_type == b.image_channel_data_type &&
           plain_order(a.image_channel_order) == plain_order(b.image_channel_order);
}

cl_uint image_format_list(cl_image_format *formats, cl_uint capacity, bool with_depth)
{
    cl_uint count = 0;
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        for (size_t j = 0; j < COUNT_OF(types); j++) {
            if (!go_together(&orders[i], &types[j]) || (orders[i].rule == DEPTH && !with_depth)) {
                continue;
            }
            if (count < capacity) {
                formats[count] = (cl_image_format){orders[i].name, types[j].name};
            }
            count++;
        }
    }
    return count;
}

static uint32_t normalize(float value, int32_t lowest, int32_t one)
{
    float scaled = isnan(value) ? 0 : value * (float)one;
    return (uint32_t)lrintf(MIN(MAX(scaled, (float)lowest), (float)one));
}

static uint32_t encode(const ChannelType *type, uint32_t component)
{
    uint32_t unsigned_max = UINT32_MAX >> (32 - 8 * type->size);
    int32_t signed_max = (int32_t)(unsigned_max >> 1);
    float real;
    memcpy(&real, &component, sizeof real);
    switch (type->encoding) {
    case ENCODING_UNORM:
        return normalize(real, 0, (int32_t)unsigned_max);
    case ENCODING_SNORM:
        return normalize(real, -signed_max - 1, signed_max);
    case ENCODING_UNSIGNED:
        return MIN(component, unsigned_max);
    case ENCODING_SIGNED:
        return (uint32_t)MIN(MAX((int32_t)component, -signed_max - 1), signed_max);
    case ENCODING_FLOAT:
        break;
    }
    return type->size == sizeof real ? component : cl_half_from_float(real, CL_HALF_RTE);
}

static float to_srgb(float linear)
{
    return linear < 0.0031308F ? linear * 12.92F : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
}

void image_format_pack(cl_image_format format, const void *color, uint8_t *pixel)
{
    const ChannelOrder *order = find_order(format.image_channel_order);
    const ChannelType *type = find_type(format.image_channel_data_type);
    union {
        uint32_t words[4];
        float reals[4];
    } components = {0};
    memcpy(&components, color, order->rule == DEPTH ? sizeof(float) : sizeof components);
    fenv_t callers_mode;
    float_mode_enter(&callers_mode);
    for (unsigned i = 0; order->rule == SRGB && i < 3; i++) {
        components.reals[i] = to_srgb(components.reals[i]);
    }
    for (unsigned i = 0; i < order->count; i++) {
        uint32_t channel = encode(type, components.words[order->components[i]]);
        memcpy(pixel + i * type->size, &channel, type->size); // every target is little-endian
    }
    float_mode_leave(&callers_mode);
}
