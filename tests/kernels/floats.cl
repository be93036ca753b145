// Single-precision arithmetic, tests and conversions.

// test arithmetic: global 50
//   value float 0.5
//   in  float 1..50
//   out float {i * i + 2 * i - 1}*50
//   out float 1..50 within 1e-6
kernel void arithmetic(float half_one, global const float *a, global float *exact,
                       global float *rounded)
{
    int i = get_global_id(0);
    exact[i] = fabs(-a[i]) * a[i] - 4 * half_one;
    rounded[i] = sqrt(a[i] * a[i] * 9) / 3;
}

// test rounding: global 6
//   in  float 0.5 1.5 -2.5 2.75 -7.25 1e20
//   out float 0 1 0 0  1 2 1 2  -3 -2 -2 -2  2 3 2 3  -8 -7 -7 -7  1e20*4
kernel void rounding(global const float *a, global float4 *out)
{
    float x = a[get_global_id(0)];
    out[get_global_id(0)] = (float4)(floor(x), ceil(x), trunc(x), rint(x));
}

// test unordered: global 5
//   in  float 1 2 nan 3 -inf
//   in  float 2 2 1 nan inf
//   out int 0x0b 0x26 0x08 0x08 0x0b
//   out float 1 2  2 2  1 1  3 3  -inf inf
kernel void unordered(global const float *a, global const float *b, global int *tests,
                      global float2 *extremes)
{
    int i = get_global_id(0);
    float x = a[i], y = b[i];
    tests[i] = (x < y) | (x <= y) << 1 | (x == y) << 2 | (x != y) << 3 | (x > y) << 4 | (x >= y) << 5;
    extremes[i] = (float2)(fmin(x, y), fmax(x, y));
}

// test to_integers: global 7
//   in  float -1.75 300.5 -3e9 3e9 nan 1e30 -200
//   out int   -1 300 -2147483648 2147483647 0 2147483647 -200
//   out uint  0 300 0 3000000000 0 0xffffffff 0
//   out char  -1 127 -128 127 0 127 -128
//   out long  -1 300 -3000000000 3000000000 0 0x7fffffffffffffff -200
kernel void to_integers(global const float *a, global int *s, global uint *u, global char *c,
                        global long *l)
{
    int i = get_global_id(0);
    s[i] = convert_int_sat(a[i]);
    u[i] = convert_uint_sat(a[i]);
    c[i] = convert_char_sat(a[i]);
    l[i] = convert_long_sat(a[i]);
}

// test from_integers: global 4
//   in  uint 16777217 16777219 0xffffffff 0x80000000
//   out float 16777216 16777216 0x1p56 1  16777220 16777220 0x1.000004p56 3
//             0x1p32 -1 0x1p64 -1  0x1p31 -0x1p31 0x1p63 0
kernel void from_integers(global const uint *a, global float4 *out)
{
    uint x = a[get_global_id(0)];
    out[get_global_id(0)] = (float4)((float)x, (float)(int)x, (float)((ulong)x << 32), (char)x);
}

// test fused: global 2
//   in  float 0x1.000002p0 3
//   out float 0x1p-46 0x1.fffffep2
kernel void fused(global const float *a, global float *out)
{
    int i = get_global_id(0);
    out[i] = fma(a[i], a[i], -(i ? 0x1.000008p0f : 0x1.000004p0f));
}

// The rounding error of a sum is lost to a compiler that reassociates.
// test sum_error: global 3
//   in  float 1 1.5 1024
//   in  float 1e-9 -3e-9 2e-6
//   out float 1e-9 -3e-9 2e-6
kernel void sum_error(global const float *big, global const float *small, global float *lost)
{
    int i = get_global_id(0);
    float sum = big[i] + small[i];
    lost[i] = small[i] - (sum - big[i]);
}

// test binade_edges: global 6
//   inout float 0x1.fffffep-41 0x1p-40 0x1.000002p-40 -0x1.fffffep49 0x1p50 -0x1.000002p50
//      -> 0x1.fffffep-39 0x1p-38 0x1.000002p-38 -0x1.fffffep51 0x1p52 -0x1.000002p52
kernel void binade_edges(global float *v)
{
    v[get_global_id(0)] *= 4;
}

// test library: global 3
//   in  float 0.25 1 7.5
//   out float 1.28402542 -1.38629436 0.247403959 0.125  2.71828183 0 0.841470985 1
//             1808.04241 2.01490302 0.937999977 20.5395959 within 3e-6
kernel void library(global const float *a, global float4 *out)
{
    float x = a[get_global_id(0)];
    out[get_global_id(0)] = (float4)(exp(x), log(x), sin(x), pow(x, 1.5f));
}

// test denormals_kept: global 2, requires denormals
//   inout float 0x1p-126 0x1p-130 -> 0x1p-127 0x1p-131
kernel void denormals_kept(global float *v)
{
    v[get_global_id(0)] *= 0.5f;
}

// Multiplying by the reciprocal of a shared divisor would round these down.
// test shared_divisor: global 70, requires cpu
//   value int 253
//   value float 41
//   inout int {253 * i}*70 -> 0..69
//   inout float {41 * i}*70 -> 0..69
kernel void shared_divisor(int whole, float real, global int *wholes, global float *reals)
{
    wholes[get_global_id(0)] /= whole;
    reals[get_global_id(0)] /= real;
}
