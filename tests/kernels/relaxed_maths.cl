// Relaxed maths loosens the built-in functions, but no driver may rearrange their steps.
// options: -cl-fast-relaxed-math

// test functions: global 1
//   in  float 0.3
//   out float 1.349859 1.231144 0.349859 1.045339  0.309336 0.295520 -1.203973 0.049295 within 1e-3
kernel void functions(global const float *in, global float4 *out)
{
    float x = *in;
    out[0] = (float4)(exp(x), exp2(x), expm1(x), cosh(x));
    out[1] = (float4)(tan(x), sin(x), log(x), pow(x, 2.5f));
}

// A denormal counts as itself or as zero. Its bits are not those of a number near 2^-127.
// test denormal_logarithms: global 2
//   in  uint 0x00000001 0x00000200
//   in  float -149 -140
//   out int 1 1 1 1
kernel void denormal_logarithms(global const uint *bits, global const float *exponents,
                                global int2 *out)
{
    size_t i = get_global_id(0);
    float x = as_float(bits[i]);
    float2 logarithms = (float2)(log2(x), log(x));
    float2 exact = exponents[i] * (float2)(1, M_LN2_F);
    out[i] = -(as_uint2(logarithms) == 0xff800000 | fabs(logarithms - exact) < 1e-3f);
}
