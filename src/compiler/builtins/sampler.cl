// The image ops, for lower_images.h: samplers, coordinates and filtering. An image is in linear
// memory, whose formats pixel.cl knows, or in a texture, for which texture.cl has overloads.
//
// `axes` is how many of the coordinates x, y and z the sampler applies to. No coordinate reaches
// memory outside the image.

#define NORMALIZED 1
#define ADDRESS_MASK 0xe
#define ADDRESS_CLAMP 4
#define ADDRESS_REPEAT 6
#define ADDRESS_MIRRORED_REPEAT 8
#define FILTER_LINEAR 0x20

#define IMAGE_IN_memory global uchar *
#define IMAGE_IN_texture uint

#define AXES_1d 1
#define AXES_1d_buffer 1
#define AXES_1d_array 1
#define AXES_2d 2
#define AXES_2d_array 2
#define AXES_3d 3

#define HAS_SLICES_1d 0
#define HAS_SLICES_1d_buffer 0
#define HAS_SLICES_1d_array 1
#define HAS_SLICES_2d 0
#define HAS_SLICES_2d_array 1
#define HAS_SLICES_3d 1

// Sizes that a kind of image lacks become constants, so that their tests fold away.
#pragma each I in ANY_IMAGE
uint8 __header_of_$I(uint8 header)
{
    return (uint8)(header.s012, AXES_$I > 1 ? header.s3 : 1u, HAS_SLICES_$I ? header.s4 : 1u,
                   header.s567);
}

// For the block reads and writes of sub_group.cl, which take an image as its bytes.
uint8 __header(image2d_t image)
{
    return (uint8)(__image_header(image, 0), __image_header(image, 1), __image_header(image, 2),
                   __image_header(image, 3), 1u, __image_header(image, 5),
                   __image_header(image, 6), __image_header(image, 7));
}

// The coordinates that a kind of image lacks become constants too.
#define USED_XYZ ($C3)(at.x, AXES_$I > 1 ? at.y : 0, HAS_SLICES_$I ? at.z : 0)

// Applies the addressing mode to an index. Only ADDRESS_CLAMP leaves one outside the image.
int __address(int index, int size, uint sampler)
{
    uint mode = sampler & ADDRESS_MASK;
    if (mode == ADDRESS_REPEAT) {
        index += index < 0 ? size : index >= size ? -size : 0;
    }
    return mode == ADDRESS_CLAMP ? index : clamp(index, 0, size - 1);
}

int3 __address(uint8 header, uint sampler, int axes, int3 at)
{
    int3 size = as_int3(header.SIZE);
    at.x = __address(at.x, size.x, sampler);
    at.y = axes > 1 ? __address(at.y, size.y, sampler) : 0;
    at.z = axes > 2 ? __address(at.z, size.z, sampler) : clamp(at.z, 0, size.z - 1);
    return at;
}

// Outside the image all channels are zero, which in every order makes the border colour.
uint4 __fetch(global uchar *pixels, uint8 header, uint sampler, int axes, int3 at)
{
    at = __address(header, sampler, axes, at);
    uint4 channels = 0;
    if (((sampler & ADDRESS_MASK) != ADDRESS_CLAMP) | __is_inside(header, at)) {
        channels = __load_channels(pixels, header, at);
    }
    return channels;
}

// A coordinate in pixels. The repeating modes bring it within a pixel of the image.
__elementwise float __unnormalize(float s, uint size, uint sampler)
{
    uint mode = sampler & ADDRESS_MASK;
    if (mode == ADDRESS_REPEAT) {
        s -= __ir_floor(s);
    } else if (mode == ADDRESS_MIRRORED_REPEAT) {
        s = __ir_fabs(s - 2 * __ir_rint(0.5f * s));
    }
    return sampler & NORMALIZED ? s * (float)(int)size : s;
}

// The position in pixels, with a layer rounded to the nearest.
float3 __position(uint8 header, uint sampler, int axes, float3 at)
{
    float3 position = __unnormalize(at, header.SIZE, sampler);
    position.z = axes > 2 ? position.z : __ir_rint(at.z);
    return position;
}

#pragma each T in float int uint, S in memory texture
$T4 __sample_$T(IMAGE_IN_$S image, uint8 header, uint sampler, int axes, int3 at)
{
    if (__ir_trait_checked() && (sampler & ADDRESS_MASK) == 0) {
        __expect_inside(image, header, (int3)(at.xy, axes > 2 ? at.z : 0));
    }
    return __colour_$T(header, __fetch(image, header, sampler, axes, at));
}

#pragma each T in int uint, S in memory texture
$T4 __sample_$T(IMAGE_IN_$S image, uint8 header, uint sampler, int axes, float3 at)
{
    int3 index = convert_int3_rtn(__position(header, sampler, axes, at));
    return __sample_$T(image, header, sampler, axes, index);
}

// Weighs the 2, 4 or 8 pixels round a position. A loop keeps the code small while the format is
// unknown.
#pragma each S in memory texture
float4 __weigh_pixels(IMAGE_IN_$S image, uint8 header, uint sampler, int axes, float3 position)
{
    float3 shifted = position - (float3)(0.5f, 0.5f, axes > 2 ? 0.5f : 0.0f);
    float3 whole = floor(shifted);
    float3 fraction = shifted - whole;
    int3 first = convert_int3(min(whole, 0x1p30f));
    float4 sum = 0;
    for (int corner = 0; corner < 1 << axes; corner++) {
        int3 step = (int3)(corner, corner >> 1, corner >> 2) & 1;
        float3 share = select(1 - fraction, fraction, -step);
        float weight = share.x * (axes > 1 ? share.y : 1.0f) * (axes > 2 ? share.z : 1.0f);
        uint4 channels = __fetch(image, header, sampler, axes, first + step);
        sum = mad(__decode_channels(header, channels), weight, sum);
    }
    return sum;
}

float4 __filter(global uchar *pixels, uint8 header, uint sampler, int axes, float3 position)
{
    return __weigh_pixels(pixels, header, sampler, axes, position);
}

#pragma each S in memory texture
float4 __sample_float(IMAGE_IN_$S image, uint8 header, uint sampler, int axes, float3 at)
{
    float3 position = __position(header, sampler, axes, at);
    float4 colour;
    if (sampler & FILTER_LINEAR) {
        colour = __to_colour(__filter(image, header, sampler, axes, position), header.ORDER);
    } else {
        colour = __sample_float(image, header, sampler, axes, convert_int3_rtn(position));
    }
    return colour;
}

#pragma each T in float int uint, I in SAMPLED_IMAGE, C in int float, S in memory texture
$T4 __image_sample_$T_$I_$C_in_$S(IMAGE_IN_$S image, uint8 header, $C3 at, uint sampler)
{
    return __sample_$T(image, __header_of_$I(header), sampler, AXES_$I, USED_XYZ);
}

// Testing the coordinates, unlike clamping them, leaves neighbouring items' addresses consecutive.
#pragma each T in float int uint, I in ANY_IMAGE, C in int, S in memory texture
$T4 __image_read_$T_$I_in_$S(IMAGE_IN_$S image, uint8 header, int3 at)
{
    __expect_inside(image, __header_of_$I(header), USED_XYZ);
    return __sample_$T(image, __header_of_$I(header), ADDRESS_CLAMP, AXES_$I, USED_XYZ);
}

#pragma each T in float int uint, I in ANY_IMAGE, C in int, S in memory texture
void __image_write_$T_$I_in_$S(IMAGE_IN_$S image, uint8 header, int3 at, $T4 colour)
{
    int3 index = USED_XYZ;
    header = __header_of_$I(header);
    index.z = AXES_$I > 2 ? index.z : clamp(index.z, 0, (int)header.SIZE.z - 1);
    __write_pixel(image, header, index, colour);
}
