// requires: cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

constant half table[] = {0.1h, -(1.0h / 3), 70000.0f, 0x1.8p-24, 2049, HALF_MAX};

// test constants: global 6
//   out ushort 0x2e66 0xb555 0x7c00 2 0x6800 0x7bff
kernel void constants(global half *y)
{
    y[get_global_id(0)] = table[get_global_id(0)];
}

half twice(half x)
{
    return x + x;
}

// test rounding: global 1
//   value ushort 0x6800
//   out float 2048 2052 -4096 2048 2049 1 45.25 2050 2050 2048
kernel void rounding(half x, global float *y)
{
    half next = x;
    next++;
    y[0] = x + 1;
    y[1] = x + 3;
    y[2] = -twice(x);
    y[3] = next;
    y[4] = x + 1.0f;
    y[5] = x > 0 && (short)x == 2048;
    y[6] = sqrt(x);
    y[7] = nextafter(x, HALF_MAX);
    y[8] = convert_half_rtp((int)x + 1);
    y[9] = convert_int_sat_rte(x);
}

// test vectors: global 1
//   in  ushort 0x3c00 0x4000 0x7e00 1
//   out ushort 0x4200 0x4600 0 2
//   out short -1 -1 0 0 -1 0 0 -1
kernel void vectors(global const half *x, global half *y, global short4 *tests)
{
    half4 v = vload4(0, x);
    vstore4(select(mad(v, v, v * 2) - (half4)(0, 2, 0, 0), (half4)0, isnan(v)), 0, y);
    tests[0] = isnormal(v);
    tests[1] = v < 2;
}

// The exact sums lie on either side of a tie, which a float would round them onto.
// test fused: global 1
//   in  ushort 0x3c01 0x5e00 1
//   out ushort 0x5e02 0x5e01
kernel void fused(global const half *x, global half *y)
{
    y[0] = fma(x[0], x[1], x[2]);
    y[1] = fma(x[0], x[1], -x[2]);
}

// test pointers: global 1
//   in  ushort 0x8001 0xc100 0
//   out ushort 0x3bff 0xbc00 0xb800 0xc000 0 0x3c00 0xb900 2
kernel void pointers(global const half *x, global half *y)
{
    int exponent;
    y[0] = fract(x[0], &y[1]);
    y[2] = modf(x[1], &y[3]);
    y[4] = sincos(x[2], &y[5]);
    y[6] = frexp(x[1], &exponent);
    y[7] = as_half((short)exponent);
}

// Moving a half keeps its bits, even those of a signalling NaN.
// test moves: global 2, local 2
//   in  ushort 0x7c01 2 3 0xfc02
//   out ushort 0xfc02 0x7c01 0x7e05 2
kernel void moves(global const half *x, global half *y)
{
    local half copy[4];
    event_t copied = async_work_group_copy(copy, x, 4, 0);
    wait_group_events(1, &copied);
    if (get_global_id(0) == 0) {
        vstore2(shuffle(vload4(0, copy), (ushort2)(3, 0)), 0, y);
        y[2] = nan((ushort)5);
        y[3] = select(copy[0], copy[1], (short)1);
    }
}

// A GPU may compute two components at once. Here they also change places, and one is left over.
// test iterated: global 2
//   value int 3
//   inout ushort 0x3c00 0x4000 0x4200 0x4400 0x3800 0xbc00 0 0x3400 -> ?*8
//   out float 55 39 23 15  25 15 -1 11
//   out float 8 16 24  4 -8 0
kernel void iterated(int count, global half4 *x, global float4 *mixed, global float *doubled)
{
    size_t i = get_global_id(0);
    half4 v = x[i];
    half3 w = v.xyz;
    for (int k = 0; k < count; k++) {
        v = v.wzyx * (half)2 + (half)1;
        v.xy = k == 0 ? v.xy + (half2)(4, 2) : v.xy;
        w = w + w;
    }
    x[i] = v;
    mixed[i] = convert_float4(x[i]);
    vstore3(convert_float3(w), i, doubled);
}

// Across items, where a processor may have instructions for them: denormals, ties and overflow.
// test many: global 1024
//   in  ushort {31 * i}*1024
//   out ushort {i < 34 ? 62 * i : i < 991 ? 31 * i + 0x400 : 0x7c00}*1024
//   out ushort {i < 67 ? 31 * i / 2 + (31 * i % 4 == 3) : 31 * i - 0x400}*1024
kernel void many(global const half *x, global half *doubled, global half *halved)
{
    size_t i = get_global_id(0);
    doubled[i] = x[i] + x[i];
    vstore_half(vload_half(i, x) * 0.5f, i, halved);
}

// Pairs pass through an `if`, an inner loop and two ways out of the outer one.
// test nested: global 3
//   in  int 0 2 9
//   out float 1 2 3 4  5 6 11 12  20 22 50 52
kernel void nested(global const int *counts, global float4 *sums)
{
    int count = counts[get_global_id(0)];
    half4 v = (half4)(1, 2, 3, 4), step = (half4)(1, 1, 2, 2) * (half)(count > 0);
    for (int i = 0; i < count; i++) {
        for (int k = 0; k <= i; k++) {
            if (counts[k % 2] == 0) {
                v = v + step;
            } else {
                v = v + step * (half)2;
            }
        }
        if (i == 2) {
            v = (v + (half4)(1, 1, 6, 6)) * (half)2;
            break;
        }
    }
    sums[get_global_id(0)] = convert_float4(v);
}
