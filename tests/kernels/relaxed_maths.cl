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
