// Reads and writes one pixel of an image, in any format.
//
// An image is its pixels and a uint8 that holds its IrImageHeader. Devices specialise a launch on
// the format, and then no test of it is left.

#define ORDER s0
#define TYPE s1
#define SIZE s234
#define ROW_PITCH s5
#define SLICE_PITCH s6
#define PIXEL_SIZE s7

#define ORDER_R 0x10b0
#define ORDER_A 0x10b1
#define ORDER_RG 0x10b2
#define ORDER_BGRA 0x10b6
#define ORDER_ARGB 0x10b7
#define ORDER_INTENSITY 0x10b8
#define ORDER_LUMINANCE 0x10b9
#define ORDER_DEPTH 0x10bd
#define ORDER_SRGBA 0x10c1
#define ORDER_SBGRA 0x10c2

#define SNORM_INT8 0x10d0
#define SNORM_INT16 0x10d1
#define UNORM_INT8 0x10d2
#define UNORM_INT16 0x10d3
#define SIGNED_INT8 0x10d7
#define SIGNED_INT16 0x10d8
#define UNSIGNED_INT8 0x10da
#define UNSIGNED_INT16 0x10db
#define HALF_FLOAT 0x10dd

uint __channel_bits(uint type)
{
    bool is_byte = (type == SNORM_INT8) | (type == UNORM_INT8) | (type == SIGNED_INT8) |
                   (type == UNSIGNED_INT8);
    bool is_short = (type == SNORM_INT16) | (type == UNORM_INT16) | (type == SIGNED_INT16) |
                    (type == UNSIGNED_INT16) | (type == HALF_FLOAT);
    return is_byte ? 8u : is_short ? 16u : 32u;
}

uint __channel_mask(uint type)
{
    return ~0u >> (32 - __channel_bits(type));
}

bool __is_inside(uint8 header, int3 at)
{
    uint3 size = header.SIZE;
    return ((uint)at.x < size.x) & ((uint)at.y < size.y) & ((uint)at.z < size.z);
}

// On a device that checks accesses, shows it coordinates that give an undefined result.
void __expect_inside(global uchar *pixels, uint8 header, int3 at)
{
    if (__ir_trait_checked() && !__is_inside(header, at)) {
        (void)((volatile global uchar *)pixels)[-1];
    }
}

global uchar *__pixel_address(global uchar *pixels, uint8 header, int3 at)
{
    size_t row = (size_t)at.z * header.SLICE_PITCH + (size_t)at.y * header.ROW_PITCH;
    return pixels + (row + (size_t)at.x * header.PIXEL_SIZE);
}

// The channels as they are stored, each zero-extended.
uint4 __load_channels(global uchar *pixels, uint8 header, int3 at)
{
    global uchar *address = __pixel_address(pixels, header, at);
    uint4 words = 0;
    if (header.PIXEL_SIZE == 1) {
        words.x = *address;
    } else if (header.PIXEL_SIZE == 2) {
        words.x = *(global ushort *)address;
    } else {
        words.x = ((global uint *)address)[0];
        if (header.PIXEL_SIZE >= 8) {
            words.y = ((global uint *)address)[1];
        }
        if (header.PIXEL_SIZE == 16) {
            words.zw = vload2(1, (global uint *)address);
        }
    }
    uint bits = __channel_bits(header.TYPE);
    if (bits == 8) {
        words = words.xxxx >> (uint4)(0, 8, 16, 24);
    } else if (bits == 16) {
        words = words.xxyy >> (uint4)(0, 16, 0, 16);
    }
    return words & __channel_mask(header.TYPE);
}

void __store_channels(global uchar *pixels, uint8 header, int3 at, uint4 channels)
{
    uint4 words = channels & __channel_mask(header.TYPE);
    uint bits = __channel_bits(header.TYPE);
    if (bits == 8) {
        words.x |= words.y << 8 | words.z << 16 | words.w << 24;
    } else if (bits == 16) {
        words.xy = words.xz | words.yw << 16;
    }
    global uchar *address = __pixel_address(pixels, header, at);
    if (header.PIXEL_SIZE == 1) {
        *address = (uchar)words.x;
    } else if (header.PIXEL_SIZE == 2) {
        *(global ushort *)address = (ushort)words.x;
    } else {
        ((global uint *)address)[0] = words.x;
        if (header.PIXEL_SIZE >= 8) {
            ((global uint *)address)[1] = words.y;
        }
        if (header.PIXEL_SIZE == 16) {
            vstore2(words.zw, 1, (global uint *)address);
        }
    }
}

__elementwise uint __decode_uint(uint channel, uint type)
{
    return channel;
}

__elementwise int __decode_int(uint channel, uint type)
{
    uint spare = 32 - __channel_bits(type);
    return (int)(channel << spare) >> spare;
}

// A texture unit gives the nearest float to the quotient, and programs that truncate such values on a
// GPU depend on that. It takes the reciprocal in two parts.
__elementwise float __normalize_channel(int channel, float head, float tail)
{
    float x = (float)channel;
    return __ir_trait_gpu_math() & __ir_trait_fma() ? __ir_fmad(x, head, x * tail) : x * head;
}

__elementwise float __decode_float(uint channel, uint type)
{
    float value = as_float(channel);
    if ((type == UNORM_INT8) | (type == UNORM_INT16)) {
        value = __normalize_channel((int)channel, type == UNORM_INT8 ? 1.0f / 255 : 1.0f / 65535,
                                    type == UNORM_INT8 ? -0x1.fdfdfep-33f : 0x1.0001p-48f);
    } else if ((type == SNORM_INT8) | (type == SNORM_INT16)) {
        float unit = type == SNORM_INT8 ? 1.0f / 127 : 1.0f / 32767;
        value = max((float)__decode_int(channel, type) * unit, -1.0f);
    } else if (type == HALF_FLOAT) {
        value = __half_to_float((ushort)channel);
    }
    return value;
}

__elementwise uint __encode(uint value, uint type)
{
    return min(value, __channel_mask(type));
}

__elementwise uint __encode(int value, uint type)
{
    int largest = __channel_mask(type) >> 1;
    return clamp(value, -largest - 1, largest);
}

// Only the channel's own bits are kept, so what ROUNDER leaves above them does no harm.
__elementwise uint __encode(float value, uint type)
{
    uint channel = as_uint(value);
    if ((type == UNORM_INT8) | (type == UNORM_INT16)) {
        channel = as_uint(clamp(value, 0.0f, 1.0f) * (float)__channel_mask(type) + ROUNDER);
    } else if ((type == SNORM_INT8) | (type == SNORM_INT16)) {
        float largest = __channel_mask(type) >> 1;
        float scaled = clamp(value * largest, -largest - 1, largest);
        channel = isnan(value) ? 0u : as_uint(scaled + ROUNDER);
    } else if (type == HALF_FLOAT) {
        channel = __to_half(value, ROUND_rte);
    }
    return channel;
}

// From channels in the order of memory to red, green, blue and alpha.
#pragma each T in float int uint
$T4 __to_colour($T4 channels, uint order)
{
    $T4 colour = channels;
    if ((order == ORDER_R) | (order == ORDER_DEPTH)) {
        colour.yzw = ($T3)(0, 0, 1);
    } else if (order == ORDER_RG) {
        colour.zw = ($T2)(0, 1);
    } else if (order == ORDER_A) {
        colour = ($T4)(0, 0, 0, channels.x);
    } else if ((order == ORDER_BGRA) | (order == ORDER_SBGRA)) {
        colour = channels.zyxw;
    } else if (order == ORDER_ARGB) {
        colour = channels.yzwx;
    } else if (order == ORDER_INTENSITY) {
        colour = channels.xxxx;
    } else if (order == ORDER_LUMINANCE) {
        colour = ($T4)(channels.xxx, 1);
    }
    return colour;
}

uint4 __from_colour(uint4 colour, uint order)
{
    uint4 channels = colour;
    if ((order == ORDER_BGRA) | (order == ORDER_SBGRA)) {
        channels = colour.zyxw;
    } else if ((order == ORDER_ARGB) | (order == ORDER_A)) {
        channels = colour.wxyz;
    }
    return channels;
}

bool __is_srgb(uint order)
{
    return (order == ORDER_SRGBA) | (order == ORDER_SBGRA);
}

// The power 2.4 is x * x times a polynomial in the root, within 4e-6 and exact at 1.
__elementwise float __from_srgb(float encoded)
{
    float x = __ir_fmad(encoded - 1, 1 / 1.055f, 1.0f);
    float t = __ir_fsqrt(x) - 1;
    float high = __ir_fmad(__ir_fmad(-0.11552212f, t, -0.14960408f), t, -0.11494068f);
    float sum = __ir_fmad(__ir_fmad(__ir_fmad(high, t, 0.0042012195f), t, -0.083552776f), t, 0.79984936f);
    return encoded <= 0.04045f ? encoded * (1 / 12.92f) : x * x * __ir_fmad(sum, t, 1.0f);
}

// The power 1 / 2.4 is a polynomial in the fourth root, within 3e-5.
__elementwise float __to_srgb(float linear)
{
    float x = clamp(linear, 0.0f, 1.0f);
    float t = __ir_fsqrt(__ir_fsqrt(x)) - 1;
    float high = __ir_fmad(__ir_fmad(-0.075297195f, t, -0.069164491f), t, -0.10930561f);
    float sum = __ir_fmad(__ir_fmad(high, t, 0.54494393f), t, 1.6658861f);
    return x < 0.0031308f ? x * 12.92f : __ir_fmad(1.055f * sum, t, 1.0f);
}

// In the order of memory, and linear.
float4 __decode_channels(uint8 header, uint4 channels)
{
    float4 values = __decode_float(channels, header.TYPE);
    if (__is_srgb(header.ORDER)) {
        values.xyz = __from_srgb(values.xyz);
    }
    return values;
}

float4 __colour_float(uint8 header, uint4 channels)
{
    return __to_colour(__decode_channels(header, channels), header.ORDER);
}

#pragma each T in int uint
$T4 __colour_$T(uint8 header, uint4 channels)
{
    return __to_colour(__decode_$T(channels, header.TYPE), header.ORDER);
}

uint4 __encode_colour(uint8 header, float4 colour)
{
    if (__is_srgb(header.ORDER)) {
        colour.xyz = __to_srgb(colour.xyz);
    }
    return __encode(colour, header.TYPE);
}

#pragma each T in int uint
uint4 __encode_colour(uint8 header, $T4 colour)
{
    return __encode(colour, header.TYPE);
}

// A write outside the image is dropped, as it is on GPUs.
#pragma each T in float int uint
void __write_pixel(global uchar *pixels, uint8 header, int3 at, $T4 colour)
{
    __expect_inside(pixels, header, at);
    if (__is_inside(header, at)) {
        uint4 channels = __from_colour(__encode_colour(header, colour), header.ORDER);
        __store_channels(pixels, header, at, channels);
    }
}
