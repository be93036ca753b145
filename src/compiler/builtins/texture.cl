// What sampler.cl needs of an image that is in a texture, for pass_lower_textures.
//
// Such an image is a constant, with its unit below its TextureAccess. The unit converts channels to
// and from 32 bits, so a read is given a header of such a type, and decodes nothing but sRGB.

#define TEXTURE_UNIT (texture & 0xff)
#define TEXTURE_ACCESS (texture >> 8)

#define TEXTURE_BORDER 1
#define TEXTURE_FILTER_EDGE 2
#define TEXTURE_FILTER_BORDER 3
#define TEXTURE_FILTER_REPEAT 4
#define TEXTURE_ROUNDED_STORE 6

// No device that checks accesses has textures.
void __expect_inside(uint texture, uint8 header, int3 at)
{
}

#pragma each O in fetch sample
uint4 __texture_$O(uint texture, uint3 at)
{
    uint red = TEXTURE_UNIT * 4;
    return (uint4)(__ir_texture_$O(red, at.x, at.y, at.z), __ir_texture_$O(red + 1, at.x, at.y, at.z),
                   __ir_texture_$O(red + 2, at.x, at.y, at.z),
                   __ir_texture_$O(red + 3, at.x, at.y, at.z));
}

// A unit takes coordinates from 0 to 1, and a layer as it is.
uint4 __sample_with_unit(uint texture, uint8 header, int axes, float3 position, float offset)
{
    float3 step = native_recip(convert_float3(as_int3(header.SIZE)));
    float3 at = mad(position, step, offset * step);
    at.y = axes > 1 ? at.y : 0.5f;
    at.z = axes > 2 ? at.z : position.z;
    return __texture_sample(texture, as_uint3(at));
}

// A sample at the centre of a texel is exact, since a unit knows its place to a sixteenth.
uint4 __fetch(uint texture, uint8 header, uint sampler, int axes, int3 at)
{
    at = __address(header, sampler, axes, at);
    bool has_border = (sampler & ADDRESS_MASK) == ADDRESS_CLAMP;
    uint4 channels;
    if (!has_border) {
        channels = __texture_fetch(texture, as_uint3(at));
    } else if (TEXTURE_ACCESS == TEXTURE_BORDER) {
        channels = __sample_with_unit(texture, header, axes, convert_float3(at), 0.5f);
    } else {
        channels = __texture_fetch(texture, min(as_uint3(at), header.SIZE - 1));
        channels = __is_inside(header, at) ? channels : 0u;
    }
    return channels;
}

float4 __filter(uint texture, uint8 header, uint sampler, int axes, float3 position)
{
    uint mode = sampler & ADDRESS_MASK;
    uint access = mode == ADDRESS_CLAMP    ? TEXTURE_FILTER_BORDER
                  : mode == ADDRESS_REPEAT ? TEXTURE_FILTER_REPEAT
                                           : TEXTURE_FILTER_EDGE;
    float4 channels;
    if ((TEXTURE_ACCESS == access) & !__is_srgb(header.ORDER)) {
        channels = as_float4(__sample_with_unit(texture, header, axes, position, -0.0f));
    } else {
        channels = __weigh_pixels(texture, header, sampler, axes, position);
    }
    return channels;
}

// Units round in their own ways, so they are given a value that the channel can hold.
__elementwise float __round_to_channel(float value, uint type, uint access)
{
    if ((type == UNORM_INT8) | (type == UNORM_INT16)) {
        value = __ir_rint(clamp(value, 0.0f, 1.0f) * (float)__channel_mask(type)) *
                (type == UNORM_INT8 ? 1.0f / 255 : 1.0f / 65535);
    } else if (access == TEXTURE_ROUNDED_STORE) {
        value = __half_to_float((ushort)__to_half(value, ROUND_rte));
    }
    return value;
}

uint4 __texel_of_colour(uint texture, uint8 header, float4 colour)
{
    if (__is_srgb(header.ORDER)) {
        colour.xyz = __to_srgb(colour.xyz);
    }
    return as_uint4(__round_to_channel(colour, header.TYPE, TEXTURE_ACCESS));
}

#pragma each T in int uint
uint4 __texel_of_colour(uint texture, uint8 header, $T4 colour)
{
    return __encode_colour(header, colour);
}

#pragma each T in float int uint
void __write_pixel(uint texture, uint8 header, int3 at, $T4 colour)
{
    if (__is_inside(header, at)) {
        uint4 texel = __from_colour(__texel_of_colour(texture, header, colour), header.ORDER);
        __ir_texture_store(TEXTURE_UNIT, at.x, at.y, at.z, texel.x, texel.y, texel.z, texel.w);
    }
}
