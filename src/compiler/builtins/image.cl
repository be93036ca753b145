// The image functions: samplers, coordinates and queries. pixel.cl knows the formats.
//
// Every kind of image is addressed as (x, y, z), with the layer of an array as z. `axes` is how
// many of the three the sampler applies to. No coordinate reaches memory outside the image.

#define NORMALIZED 1
#define ADDRESS_MASK 0xe
#define ADDRESS_CLAMP 4
#define ADDRESS_REPEAT 6
#define ADDRESS_MIRRORED_REPEAT 8
#define FILTER_LINEAR 0x20

#define SAMPLED_IMAGE 1d 1d_array 2d 2d_array 3d
#define ANY_IMAGE SAMPLED_IMAGE 1d_buffer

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

// The type of each kind's coordinates, when their components are C.
#define COORDINATES_1d $C
#define COORDINATES_1d_buffer $C
#define COORDINATES_1d_array $C2
#define COORDINATES_2d $C2
#define COORDINATES_2d_array $C4
#define COORDINATES_3d $C4

#define XYZ_1d ($C3)(at, 0, 0)
#define XYZ_1d_buffer ($C3)(at, 0, 0)
#define XYZ_1d_array ($C3)(at.x, 0, at.y)
#define XYZ_2d ($C3)(at, 0)
#define XYZ_2d_array at.xyz
#define XYZ_3d at.xyz

#define COLOUR_f float4
#define COLOUR_h half4
#define COLOUR_i int4
#define COLOUR_ui uint4

// Sizes that a kind of image lacks are constants, so that their tests fold away.
#pragma each I in ANY_IMAGE
uint8 __header(image$I_t image)
{
    return (uint8)(__image_header(image, 0), __image_header(image, 1), __image_header(image, 2),
                   AXES_$I > 1 ? __image_header(image, 3) : 1u,
                   HAS_SLICES_$I ? __image_header(image, 4) : 1u, __image_header(image, 5),
                   __image_header(image, 6), __image_header(image, 7));
}

// Applies the addressing mode to an index. Only ADDRESS_CLAMP leaves one outside the image.
int __address(int index, int size, uint sampler)
{
    uint mode = sampler & ADDRESS_MASK;
    if (mode == ADDRESS_REPEAT) {
        index += index < 0 ? size : index >= size ? -size : 0;
    }
    return mode == ADDRESS_CLAMP ? index : clamp(index, 0, size - 1);
}

// Outside the image all channels are zero, which in every order makes the border colour.
uint4 __fetch(global uchar *pixels, uint8 header, uint sampler, int axes, int3 at)
{
    int3 size = as_int3(header.SIZE);
    at.x = __address(at.x, size.x, sampler);
    at.y = axes > 1 ? __address(at.y, size.y, sampler) : 0;
    at.z = axes > 2 ? __address(at.z, size.z, sampler) : clamp(at.z, 0, size.z - 1);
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

#pragma each T in float int uint
$T4 __sample_$T(global uchar *pixels, uint8 header, uint sampler, int axes, int3 at)
{
    if (__ir_trait_checked() && (sampler & ADDRESS_MASK) == 0) {
        __expect_inside(pixels, header, (int3)(at.xy, axes > 2 ? at.z : 0));
    }
    return __colour_$T(header, __fetch(pixels, header, sampler, axes, at));
}

#pragma each T in int uint
$T4 __sample_$T(global uchar *pixels, uint8 header, uint sampler, int axes, float3 at)
{
    int3 index = convert_int3_rtn(__position(header, sampler, axes, at));
    return __sample_$T(pixels, header, sampler, axes, index);
}

// Weighs the 2, 4 or 8 pixels round a position. A loop keeps the code small while the format is
// unknown.
float4 __filter(global uchar *pixels, uint8 header, uint sampler, int axes, float3 position)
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
        uint4 channels = __fetch(pixels, header, sampler, axes, first + step);
        sum = mad(__decode_float(channels, header.TYPE), weight, sum);
    }
    return __to_colour(sum, header.ORDER);
}

float4 __sample_float(global uchar *pixels, uint8 header, uint sampler, int axes, float3 at)
{
    float3 position = __position(header, sampler, axes, at);
    float4 colour;
    if (sampler & FILTER_LINEAR) {
        colour = __filter(pixels, header, sampler, axes, position);
    } else {
        colour = __sample_float(pixels, header, sampler, axes, convert_int3_rtn(position));
    }
    return colour;
}

#pragma each C in int float
half4 __sample_half(global uchar *pixels, uint8 header, uint sampler, int axes, $C3 at)
{
    return convert_half4(__sample_float(pixels, header, sampler, axes, at));
}

#define SAMPLE_f __sample_float
#define SAMPLE_h __sample_half
#define SAMPLE_i __sample_int
#define SAMPLE_ui __sample_uint

#pragma each F in f h i ui, I in SAMPLED_IMAGE, C in int float
COLOUR_$F read_image$F(read_only image$I_t image, sampler_t sampler, COORDINATES_$I at)
{
    return SAMPLE_$F(__image_pixels(image), __header(image), __sampler_bits(sampler), AXES_$I,
                     XYZ_$I);
}

// Testing the coordinates, unlike clamping them, leaves neighbouring items' addresses consecutive.
#pragma each F in f h i ui, I in ANY_IMAGE, C in int, A in read_only read_write
COLOUR_$F read_image$F($A image$I_t image, COORDINATES_$I at)
{
    __expect_inside(__image_pixels(image), __header(image), XYZ_$I);
    return SAMPLE_$F(__image_pixels(image), __header(image), ADDRESS_CLAMP, AXES_$I, XYZ_$I);
}

#pragma each F in f h i ui, I in ANY_IMAGE, C in int, A in write_only read_write
void write_image$F($A image$I_t image, COORDINATES_$I at, COLOUR_$F colour)
{
    uint8 header = __header(image);
    int3 index = XYZ_$I;
    index.z = AXES_$I > 2 ? index.z : clamp(index.z, 0, (int)header.SIZE.z - 1);
    __write_pixel(__image_pixels(image), header, index, colour);
}

#pragma each I in ANY_IMAGE
int get_image_width(image$I_t image)
{
    return __header(image).SIZE.x;
}

#pragma each I in 2d 2d_array 3d
int get_image_height(image$I_t image)
{
    return __header(image).SIZE.y;
}

int get_image_depth(image3d_t image)
{
    return __header(image).SIZE.z;
}

#pragma each I in 1d_array 2d_array
size_t get_image_array_size(image$I_t image)
{
    return __header(image).SIZE.z;
}

#pragma each I in 2d 2d_array
int2 get_image_dim(image$I_t image)
{
    return as_int2(__header(image).SIZE.xy);
}

int4 get_image_dim(image3d_t image)
{
    return (int4)(as_int3(__header(image).SIZE), 0);
}

#pragma each I in ANY_IMAGE
int get_image_channel_order(image$I_t image)
{
    return __header(image).ORDER;
}

#pragma each I in ANY_IMAGE
int get_image_channel_data_type(image$I_t image)
{
    return __header(image).TYPE;
}
