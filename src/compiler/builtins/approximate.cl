// The native_ and half_ functions. A GPU's own approximations serve where they are close enough.
// On a CPU the full functions are already about as fast as any that keep their special values.

#pragma each F in log2 sin cos
__elementwise float native_$F(float x)
{
    return __ir_trait_gpu_math() ? __ir_gpu_$F(x) : __$F(x);
}

__elementwise float native_exp(float x)
{
    return __ir_trait_gpu_math() ? __ir_gpu_exp2(x * LOG2_E) : exp(x);
}

__elementwise float native_exp10(float x)
{
    return __ir_trait_gpu_math() ? __ir_gpu_exp2(x * LOG2_10) : __exp10(x);
}

__elementwise float native_exp2(float x)
{
    return __ir_trait_gpu_math() ? __ir_gpu_exp2(x) : exp2(x);
}

// A GPU's own may lose NaN.
#pragma each F in exp exp2 exp10
__elementwise float half_$F(float x)
{
    float power = native_$F(x);
    return __ir_trait_gpu_math() & isnan(x) ? x : power;
}

__elementwise float native_log(float x)
{
    return __ir_trait_gpu_math() ? __ir_gpu_log2(x) * LN2_float : log(x);
}

__elementwise float native_log10(float x)
{
    return native_log2(x) * (LOG10_2_HEAD + LOG10_2_TAIL);
}

__elementwise float native_powr(float x, float y)
{
    return native_exp2(y * native_log2(x));
}

__elementwise float half_powr(float x, float y)
{
    return exp2(y * __log2(x));
}

__elementwise float native_tan(float x)
{
    return __ir_trait_gpu_math() ? __ir_gpu_sin(x) / __ir_gpu_cos(x) : tan(x);
}

// A GPU bounds only the absolute error of these, which near their zeros is too much.
#pragma each F in log2 sin cos
__elementwise float half_$F(float x)
{
    return __$F(x);
}

#pragma each F in log log10 tan
__elementwise float half_$F(float x)
{
    return $F(x);
}

#pragma each P in native half, F in sqrt rsqrt
__elementwise float $P_$F(float x)
{
    return $F(x);
}

#pragma each P in native half
__elementwise float $P_recip(float x)
{
    return 1 / x;
}

#pragma each P in native half
__elementwise float $P_divide(float x, float y)
{
    return x / y;
}
