// A seed for the fuzzers, with one of each kind of call.
typedef struct {
    char tag;
    float3 place;
    int counts[2];
} Node;

constant sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant int primes[] = {2, 3, 5, 7};

kernel void k(read_only image2d_t in, write_only image2d_t out, global float *values, Node node,
              local uint *shared)
{
    int2 at = (int2)(get_global_id(0), get_local_id(1));
    int exponent;
    float4 colour = frexp(values[1], &exponent) * read_imagef(in, nearest, at);
    for (int i = 0; i < node.tag && colour.x < values[i]; i++) {
        switch (primes[i & 3]) {
        case 2:
            colour = select(colour, vload4(i, values), colour.wzyx > 0);
            break;
        case 5:
            atomic_max(shared, convert_uint_sat(colour.y));
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    write_imageui(out, at, (uint4)(*shared, exponent, get_image_width(in), colour.z));
    printf("%s %v2d\n", "at", at);
}
