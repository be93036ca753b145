// Built-in functions on a GPU that rounds toward zero. The first test shows that this one does.

// test sum: global 1
//   inout float 1 0x1.8p-24 -> 1 0x1.8p-24
kernel void sum(global float *x)
{
    x[0] += x[1];
}

// test reductions: global 2
//   in  float -1.5 2.2
//   out float -14.10141995 -1.37382279 within 1e-6
//   out float -0.99749499 0.80849638 within 1e-6
//   out float 0.22313016 9.02501393 within 1e-6
kernel void reductions(global const float *x, global float *tangent, global float *sine,
                       global float *power)
{
    size_t i = get_global_id(0);
    tangent[i] = tan(x[i]);
    sine[i] = sin(x[i]);
    power[i] = exp(x[i]);
}

// test rounding: global 9
//   in  float 0.5 -0.5 0x1.fffffep-2 2.5 -0.25 8388609 1.5 -3.5 -2.75
//   out float 1 -1 0 3 -0.0 8388609 2 -4 -3
//   out int 0 0 0 2 0 8388609 2 -4 -3
kernel void rounding(global const float *x, global float *away, global int *even)
{
    size_t i = get_global_id(0);
    away[i] = round(x[i]);
    even[i] = convert_int_rte(x[i]);
}

// test conversions: global 6
//   in  int 0x1000001 0x1000003 -0x1000003 0x7fffffff -0x80000000 -1
//   out float 0x1p24 0x1.000004p24 -0x1.000004p24 0x1p31 -0x1p31 -1
//   out float 0x1p24 0x1.000004p24 0x1.fep31 0x1p31 0x1p31 0x1p32
//   out float 0x1p24 0x1.000002p24 -0x1.000004p24 0x1.fffffep30 -0x1p31 -1
kernel void conversions(global const int *x, global float *nearest, global float *as_unsigned,
                        global float *down)
{
    size_t i = get_global_id(0);
    nearest[i] = convert_float_rte(x[i]);
    as_unsigned[i] = convert_float_rte((uint)x[i]);
    down[i] = convert_float_rtn(x[i]);
}

// test division: global 4
//   in  uint 0xffffffff 16777215 4999999 21
//   in  uint 3 4095 1000 7
//   out uint 0x55555555 4097 4999 3
kernel void division(global const uint *a, global const uint *b, global uint *quotient)
{
    size_t i = get_global_id(0);
    quotient[i] = a[i] / b[i];
}

// test overflow: global 1
//   inout float 100 3e38 -> inf 3e38 within 1e-6
kernel void overflow(global float *x)
{
    x[0] = exp(x[0]);
    x[1] = length((float2)(x[1], 1));
}
