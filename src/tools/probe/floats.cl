#ifdef REAL

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Every word of `ones` is 1, which the compiler cannot know, so it folds and shares nothing.
#define ONE(i) ((REAL)ones[i])

// (1 + e)(1 - e) - 1, scaled to stay normal, is 0 unless the product is kept whole.
#define FUSED_OPERANDS(i) (ONE(i) + e) * 1024, ONE(i + 1) - e, ONE(i + 2) * -1024
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define APPLY(function, operands) function(operands)

// The bits are those of Behaviour, in floats.c.
kernel void behave(global uint *out, global const float *ones)
{
    REAL e = EPSILON;
    REAL denormal = ones[17] > 0 ? ONE(0) * SMALLEST * (ONE(1) / 2) : e; // a choice stops algebra
    REAL infinity = ONE(2) * LARGEST * (ONE(3) * 2);
    REAL not_a_number = infinity * (ONE(4) - ONE(5));
    REAL most = (REAL)0.75f * e, tie = (REAL)0.5f * e;
    bool is_nearest = ONE(6) + most == 1 + e && -ONE(7) - most == -1 - e && ONE(8) + tie == 1 &&
                      ONE(9) * (1 + e) + tie == 1 + 2 * e;
    bool is_truncated = ONE(6) + most == 1 && -ONE(7) - most == -1;
    REAL whole = e * -1024 * e;
    uint bits = denormal * (ONE(10) * 2) == SMALLEST ? 1 : 0;
    bits += infinity > LARGEST && not_a_number != not_a_number ? 2 : 0;
    bits += is_nearest ? 4 : is_truncated ? 8 : 0;
    bits += APPLY(fma, FUSED_OPERANDS(11)) == whole ? 16 : 0;
    bits += APPLY(MULTIPLY_ADD, FUSED_OPERANDS(14)) == whole ? 32 : 0;
    out[get_global_id(0)] = bits;
}

#else

// Each stretch of POINTS items has a function, in the order of the table in floats.c.
kernel void approximate(global float *out, global const float *in)
{
    float x = in[get_global_id(0)];
    int function = get_global_id(0) / POINTS;
    out[get_global_id(0)] = function == 0   ? native_sin(x)
                            : function == 1 ? native_cos(x)
                            : function == 2 ? native_tan(x)
                            : function == 3 ? native_exp(x)
                            : function == 4 ? native_exp2(x)
                            : function == 5 ? native_exp10(x)
                            : function == 6 ? native_log(x)
                            : function == 7 ? native_log2(x)
                            : function == 8 ? native_log10(x)
                            : function == 9 ? native_sqrt(x)
                            : function == 10 ? native_rsqrt(x)
                            : function == 11 ? native_recip(x)
                            : function == 12 ? native_divide(3.0f, x)
                                             : native_powr(x, 2.5f);
}

#endif
