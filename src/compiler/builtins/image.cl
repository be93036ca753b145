// The image functions, as the IR's image ops. sampler.cl is what those do without texture units.
//
// Every kind of image is addressed as (x, y, z), with the layer of an array as z.

#define SAMPLED_IMAGE 1d 1d_array 2d 2d_array 3d
#define ANY_IMAGE SAMPLED_IMAGE 1d_buffer
#define DEPTH_IMAGE 2d_depth 2d_array_depth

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
#define COLOUR_i int4
#define COLOUR_ui uint4

#pragma each F in f i ui, I in SAMPLED_IMAGE, C in int float
COLOUR_$F read_image$F(read_only image$I_t image, sampler_t sampler, COORDINATES_$I at)
{
    return __ir_image_sample(COLOUR_$F, image, XYZ_$I, __sampler_bits(sampler));
}

#pragma each F in f i ui, I in ANY_IMAGE, C in int, A in read_only read_write
COLOUR_$F read_image$F($A image$I_t image, COORDINATES_$I at)
{
    return __ir_image_read(COLOUR_$F, image, XYZ_$I);
}

#pragma each F in f i ui, I in ANY_IMAGE, C in int, A in write_only read_write
void write_image$F($A image$I_t image, COORDINATES_$I at, COLOUR_$F colour)
{
    __ir_image_write(COLOUR_$F, image, XYZ_$I, colour);
}

#pragma each I in 2d 2d_array, C in int float
float read_imagef(read_only image$I_depth_t image, sampler_t sampler, COORDINATES_$I at)
{
    return __ir_image_sample(float4, image, XYZ_$I, __sampler_bits(sampler)).x;
}

#pragma each I in 2d 2d_array, C in int, A in read_only read_write
float read_imagef($A image$I_depth_t image, COORDINATES_$I at)
{
    return __ir_image_read(float4, image, XYZ_$I).x;
}

#pragma each I in 2d 2d_array, C in int, A in write_only read_write
void write_imagef($A image$I_depth_t image, COORDINATES_$I at, float depth)
{
    __ir_image_write(float4, image, XYZ_$I, (float4)depth);
}

#pragma each I in SAMPLED_IMAGE, C in int float
half4 read_imageh(read_only image$I_t image, sampler_t sampler, COORDINATES_$I at)
{
    return convert_half4(read_imagef(image, sampler, at));
}

#pragma each I in ANY_IMAGE, C in int, A in read_only read_write
half4 read_imageh($A image$I_t image, COORDINATES_$I at)
{
    return convert_half4(read_imagef(image, at));
}

#pragma each I in ANY_IMAGE, C in int, A in write_only read_write
void write_imageh($A image$I_t image, COORDINATES_$I at, half4 colour)
{
    write_imagef(image, at, convert_float4(colour));
}

#pragma each I in ANY_IMAGE DEPTH_IMAGE
int get_image_width(image$I_t image)
{
    return __ir_image_query_width(image);
}

#pragma each I in 2d 2d_array 3d DEPTH_IMAGE
int get_image_height(image$I_t image)
{
    return __ir_image_query_height(image);
}

int get_image_depth(image3d_t image)
{
    return __ir_image_query_depth(image);
}

#pragma each I in 1d_array 2d_array 2d_array_depth
size_t get_image_array_size(image$I_t image)
{
    return __ir_image_query_depth(image);
}

#pragma each I in 2d 2d_array DEPTH_IMAGE
int2 get_image_dim(image$I_t image)
{
    return (int2)(get_image_width(image), get_image_height(image));
}

int4 get_image_dim(image3d_t image)
{
    return (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0);
}

#pragma each I in ANY_IMAGE DEPTH_IMAGE
int get_image_channel_order(image$I_t image)
{
    return __ir_image_query_channel_order(image);
}

#pragma each I in ANY_IMAGE DEPTH_IMAGE
int get_image_channel_data_type(image$I_t image)
{
    return __ir_image_query_channel_type(image);
}
