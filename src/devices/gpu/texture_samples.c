#include "devices/gpu/texture_samples.h"

#include <CL/cl.h>
#include <math.h>
#include <string.h>

#include "devices/gpu/texture_ops.h"
#include "support/hash.h"

enum {
    SPECIAL_SHARE = 4, // one value in so many is from a table
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
};

static const float far_away = 0x1p30F;
static const float filter_tolerance = 1.0F / 64; // of channels from -1 to 1: weights of 7 bits

// The ends of each range, zeros, denormals, infinities and NaN.
static const uint16_t special_shorts[] = {0,      1,      0x03ff, 0x0400, 0x7bff, 0x7c00, 0x7c01,
                                          0x7e00, 0x7fff, 0x8000, 0x8001, 0xfc00, 0xffff};
// Likewise, and floats at which halves round to infinity, to a denormal and to zero.
static const uint32_t special_words[] = {0,          1,          0x007fffff, 0x33000000, 0x33000001,
                                         0x387fe000, 0x3f000000, 0x3f800000, 0x477fefff, 0x477ff000,
                                         0x7f800000, 0x7f800001, 0x7fc00000, 0x7fffffff, 0x80000000,
                                         0x80000001, 0xbf800000, 0xff800000, 0xffffffff};

static uint32_t noise(size_t seed)
{
    return (uint32_t)hash_bytes(&seed, sizeof seed);
}

static float as_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

IrImageHeader sample_header(TexturePlace use, const uint32_t extent[3])
{
    static const uint32_t orders[CHANNEL_SET_COUNT] = {CL_R, CL_RG, CL_RGBA};
    IrImageHeader header = {.channel_order = orders[use.format.channels],
                            .channel_type = channel_infos[use.format.type].name,
                            .width = extent[0],
                            .height = extent[1],
                            .depth = extent[2],
                            .pixel_size = (uint32_t)texel_size(use.format)};
    header.row_pitch = (header.width + 2) * header.pixel_size;
    header.slice_pitch = (header.height + 1) * header.row_pitch;
    return header;
}

uint32_t sample_sampler(TextureAccess access)
{
    static const uint32_t modes[TEXTURE_WRAP_COUNT] = {
        [WRAP_TO_EDGE] = IR_SAMPLER_CLAMP_TO_EDGE,
        [WRAP_TO_BORDER] = IR_SAMPLER_CLAMP,
        [WRAP_REPEAT] = IR_SAMPLER_REPEAT | IR_SAMPLER_NORMALIZED,
    };
    return modes[wrap_of(access)] |
           (is_filter_access(access) ? IR_SAMPLER_LINEAR : IR_SAMPLER_NEAREST);
}

// An axis of one pixel gets no ring. Nor do layers: they are clamped, so two items would write one
// pixel.
static void find_box(const IrImageHeader *header, bool has_layers, uint32_t box[3])
{
    box[0] = header->width + (header->width == 1 ? 0 : 2);
    box[1] = header->height + (header->height == 1 ? 0 : 2);
    box[2] = header->depth + (has_layers || header->depth == 1 ? 0 : 2);
}

size_t count_sample_inputs(TexturePlace use, const IrImageHeader *header)
{
    uint32_t box[3];
    find_box(header, use.kind == TEXTURE_ARRAY, box);
    return (size_t)box[0] * box[1] * box[2];
}

static float make_coordinate(TextureAccess access, int index, uint32_t size, uint32_t bits)
{
    float at = (float)index + (float)(bits & 0xff) / 256;
    if ((index < 0 || index >= (int)size) && bits & 0x100 && access != TEXTURE_FILTER_REPEAT) {
        at = index < 0 ? -far_away : far_away;
    }
    return access == TEXTURE_FILTER_REPEAT ? at / (float)size : at;
}

// Floats lie from 2^-30 to 2, and many are half way between two halves.
static uint32_t make_colour(TextureFormat format, uint32_t bits)
{
    if (bits % SPECIAL_SHARE == 0) {
        return special_words[bits / SPECIAL_SHARE % COUNT_OF(special_words)];
    }
    uint32_t more = noise(bits);
    if (texel_of(format) != IR_TEXEL_FLOAT) {
        return (uint32_t)((int32_t)more >> (bits >> 27));
    }
    uint32_t exponent = 127 - (bits & 4 ? bits >> 30 : bits >> 27);
    uint32_t value = (more & 0x807fffff) | exponent << 23;
    return bits & 8 ? value : (value & ~0x1fffU) | 0x1000;
}

void make_sample_inputs(TexturePlace use, const IrImageHeader *header, SampleInput *inputs)
{
    const uint32_t sizes[3] = {header->width, header->height, header->depth};
    uint32_t box[3];
    find_box(header, use.kind == TEXTURE_ARRAY, box);
    for (size_t i = 0; i < count_sample_inputs(use, header); i++) {
        size_t rest = i;
        for (unsigned d = 0; d < 3; rest /= box[d], d++) {
            int index = (int)(rest % box[d]);
            inputs[i].at[d] = box[d] == sizes[d] ? (float)index
                                                 : make_coordinate(use.access, index - 1, sizes[d],
                                                                   noise(8 * i + d));
        }
        for (unsigned channel = 0; channel < IR_CHANNEL_COUNT; channel++) {
            inputs[i].colour[channel] = make_colour(use.format, noise(8 * i + 4 + channel));
        }
    }
}

// Floats that are filtered lie from 0.5 to 1, with either sign.
static uint32_t make_channel(TexturePlace use, size_t number)
{
    unsigned size = channel_infos[use.format.type].size;
    uint32_t bits = noise(number);
    if (size == 1) {
        return (uint32_t)(number * 167 + number / 256 * 3);
    }
    if (is_filter_access(use.access) && use.format.type == CHANNEL_FLOAT) {
        return (bits & 0x807fffff) | 0x3f000000;
    }
    if (is_filter_access(use.access) && use.format.type == CHANNEL_HALF) {
        return (bits & 0x83ff) | 0x3800;
    }
    if (bits % SPECIAL_SHARE != 0) {
        return noise(bits);
    }
    bits /= SPECIAL_SHARE;
    return size == 2 ? special_shorts[bits % COUNT_OF(special_shorts)]
                     : special_words[bits % COUNT_OF(special_words)];
}

void make_sample_pixels(TexturePlace use, uint8_t *bytes, size_t size)
{
    unsigned step = channel_infos[use.format.type].size;
    for (size_t i = 0; i < size / step; i++) {
        uint32_t channel = make_channel(use, i);
        memcpy(bytes + i * step, &channel, step);
    }
}

// Without a fused multiply-add, our own quotient may be an ULP from the nearest, which units give.
static bool is_nearest_quotient(ChannelFormat type, float found, float expected)
{
    static const double largest[CHANNEL_FORMAT_COUNT] = {[CHANNEL_UNORM8] = UINT8_MAX,
                                                         [CHANNEL_UNORM16] = UINT16_MAX,
                                                         [CHANNEL_SNORM8] = INT8_MAX,
                                                         [CHANNEL_SNORM16] = INT16_MAX};
    return largest[type] > 0 && found == (float)(round(expected * largest[type]) / largest[type]);
}

bool reads_agree(TexturePlace use, uint32_t found, uint32_t expected)
{
    float a = as_float(found);
    float b = as_float(expected);
    return found == expected || is_nearest_quotient(use.format.type, a, b) ||
           (use.format.type == CHANNEL_HALF && isnan(a) && isnan(b)) ||
           (is_filter_access(use.access) && fabsf(a - b) <= filter_tolerance);
}

static bool is_half_nan(const uint8_t *bytes)
{
    uint16_t bits;
    memcpy(&bits, bytes, sizeof bits);
    return (bits & ~HALF_SIGN) > HALF_INFINITY;
}

bool stores_agree(TexturePlace use, const uint8_t *found, const uint8_t *expected)
{
    return memcmp(found, expected, channel_infos[use.format.type].size) == 0 ||
           (use.format.type == CHANNEL_HALF && is_half_nan(found) && is_half_nan(expected));
}
