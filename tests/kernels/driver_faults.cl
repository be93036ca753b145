// Code that a GPU's driver has been seen to miscompile; docs/internals/gpu.md lists the drivers.

// test negated_rotation: global 4
//   in  uint 1 2 0x100 0
//   out uint 0 0xff000000 0x1000000 1
//   out uint 0 0xff000000 0x1000000 1
kernel void negated_rotation(global const uint *x, global uint *y, global uint *z)
{
    size_t i = get_global_id(0);
    y[i] = x[0] + rotate(-x[i], 24u);
    z[i] = x[0] + rotate(~x[i] + 1, 24u);
}

// test crossing_bounds: global 4
//   in  float -100 0.75 100 nan
//   out float 1*4
//   out float 3*4
kernel void crossing_bounds(global const float *x, global float *y, global float *z)
{
    size_t i = get_global_id(0);
    y[i] = fmax(-60.0f, fmax(fmin(x[i], 0.5f), 1.0f));
    z[i] = fmin(fmax(fmin(x[i], 2.0f), 3.0f), 60.0f);
}

// SwiftShader folds a signed maximum of constants, as a negative one's magnitude is, as unsigned.
// test negative_constants: global 3
//   in  int -7 9 -1234567
//   out int -7 1 -7
//   out int 14 -11 0
kernel void negative_constants(global const int *in, global int *rest, global int *quotient)
{
    int i = get_global_id(0);
    rest[i] = in[i] % -8;
    quotient[i] = -100 / in[i];
}

// SwiftShader and Mesa 22's llvmpipe go on computing for an item that has left a loop, and give its
// loads 0.
// test last_load: global 4, local 4
//   in    uint 11 21 30 41 51 60 71 81
//   inout uint 1..16 -> 0 2..4 0 0 7 8 0 0 0 12 0*4
//   out   uint 30 30 30 60
//   out   uint 1 11 30 58
kernel void last_load(global const uint *in, global uint *cells, global uint *last,
                      global uint *sums)
{
    uint i = get_global_id(0), at = i, x;
    do {
        x = in[at++];
    } while (x & 1);
    last[i] = x;

    uint sum = 0, taken = 0;
    do {
        sum += atomic_xchg(&cells[4 * i + taken], 0);
    } while (taken++ < i);
    sums[i] = sum;
}

// SwiftShader takes twice as long to compile a loop for each `if` in it that has two arms.
// test many_arms: global 4
//   value uint 2
//   in    uint 0 1 0x55 0xffffffff
//   out   uint 0 2 8 64
//   inout uint 0*4 -> 64 62 56 0
kernel void many_arms(uint rounds, global const uint *in, global uint *ones, global uint *zeros)
{
#define BIT(n) if (in[i] >> (n) & 1) { ones[i] = ++count; } else { zeros[i]++; }
#define FOUR_BITS(n) BIT(n) BIT(n + 1) BIT(n + 2) BIT(n + 3)
    uint i = get_global_id(0), count = ones[i] = 0;
    for (uint round = 0; round < rounds; round++) {
        FOUR_BITS(0) FOUR_BITS(4) FOUR_BITS(8) FOUR_BITS(12)
        FOUR_BITS(16) FOUR_BITS(20) FOUR_BITS(24) FOUR_BITS(28)
    }
}

// Mesa 22's llvmpipe crashes if an atomic's operand was computed as a float.
// test float_operand: global 2
//   in    uint 3
//   inout uint 1 2 -> 0x40400001 0x40400002
kernel void float_operand(global const uint *in, global uint *out)
{
    atomic_or(&out[get_global_id(0)], as_uint((float)in[0]));
}
