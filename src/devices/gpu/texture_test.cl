// Each kernel does the same to an image in a texture and to one in its storage. texture_test.c
// defines IMAGE, COORDINATES, TEXEL, READ and WRITE.

kernel void read(read_only IMAGE texture, read_only IMAGE memory, global const float4 *inputs,
                 global uint4 *results, sampler_t sampler)
{
    const sampler_t clamping = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    size_t i = get_global_id(0);
    float4 at = inputs[2 * i];
    int4 index = convert_int4(at);
    results[4 * i] = as_uint4(READ(texture, sampler, at.COORDINATES));
    results[4 * i + 1] = as_uint4(READ(memory, sampler, at.COORDINATES));
    results[4 * i + 2] = as_uint4(READ(texture, clamping, index.COORDINATES));
    results[4 * i + 3] = as_uint4(READ(memory, clamping, index.COORDINATES));
}

// It leaves some pixels as they are.
kernel void write(write_only IMAGE texture, write_only IMAGE memory, global const float4 *inputs,
                  global uint4 *results, sampler_t sampler)
{
    size_t i = get_global_id(0);
    int4 index = convert_int4(floor(inputs[2 * i]));
    TEXEL colour = ((global const TEXEL *)inputs)[2 * i + 1];
    if (i % 8 != 0) {
        WRITE(texture, index.COORDINATES, colour);
        WRITE(memory, index.COORDINATES, colour);
    }
}
