// Item k handles pixel k of the last row, as floats (f), integers (i) or unsigned ones (ui).

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#if DIMENSIONS == 3
#define IMAGE image3d_t
#define PLACE (int4)((int)get_global_id(0), 1, 1, 0)
#else
#define IMAGE image2d_t
#define PLACE (int2)((int)get_global_id(0), 1)
#endif

#define KERNELS(kind)                                                                              \
    kernel void JOIN(read_, kind)(read_only IMAGE image, global float4 * out)                      \
    {                                                                                              \
        out[get_global_id(0)] = convert_float4(JOIN(read_image, kind)(image, nearest, PLACE));     \
    }                                                                                              \
    kernel void JOIN(copy_, kind)(read_only IMAGE from, write_only image2d_t to)                   \
    {                                                                                              \
        JOIN(write_image, kind)(to, (PLACE).xy, JOIN(read_image, kind)(from, nearest, PLACE));     \
    }

KERNELS(f)
KERNELS(i)
KERNELS(ui)
