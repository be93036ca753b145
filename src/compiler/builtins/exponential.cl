// Exponentials, logarithms and hyperbolic functions. None branches or reads a table.
// A float2 here is one number in two parts, the second far smaller than the first.

// Adding this rounds like ROUNDER, and leaves n + 254 in the low bits: two biased exponents' worth.
#define EXPONENT_ROUNDER (ROUNDER + 254)

#define SQRT_HALF_BITS 0x3f3504f3
#define LOG2_E_LOW 0x1.4ae0cp-26f
#define LOG10_E 0x1.bcb7b2p-2f
#define LOG10_E_LOW (-0x1.5b235ep-27f)

// Like clamp, but NaN passes through.
#pragma each T in REAL
$T __bound($T x, $T low, $T high)
{
    $T raised = low > x ? low : x;
    return high < raised ? high : raised;
}

// x * 2^n, from n + EXPONENT_ROUNDER. Taking two steps reaches the denormals and infinity.
float __scale(float x, uint rounded)
{
    uint first = rounded >> 1;
    return __overflow(x * as_float(first << 23) * as_float((rounded - first) << 23));
}

// e^(x + low) * 2^shift, for a shift from -1 to 64.
float __exp_scaled(float x, float low, int shift)
{
    x = __bound(x, -150, 100);
    float rounded = __ir_fmad(x, LOG2_E, EXPONENT_ROUNDER);
    float n = rounded - EXPONENT_ROUNDER;
    float r = __ir_fmad(n, -LN2_TAIL_float, __ir_fmad(n, -LN2_HEAD_float, x)) + low;
    float power = __ir_fmad(__ir_fmad(__exp_polynomial(r), r, 1.0f), r, 1.0f);
    return __scale(power, as_uint(rounded) + shift);
}

// Adding -0 changes nothing, and so folds away.
#define NO_LOW_PART (-0.0f)

// The GPU's 2^t, corrected by what rounding t lost.
float __exp_by_gpu(float x)
{
    float t = x * LOG2_E;
    float lost = __ir_fma(t, 0x1.05c61p-29f, __ir_fma(t, -LN2_float, x));
    float power = __ir_gpu_exp2(t);
    return __ir_fabs(t) < 128 ? __ir_fma(power, lost, power) : power;
}

__elementwise float exp(float x)
{
    if (RELAXED_GPU_MATH) {
        return __ir_gpu_exp2(x * LOG2_E);
    }
    if (__ir_trait_close_exp2() && __ir_trait_fma()) {
        return __exp_by_gpu(x);
    }
    return __exp_scaled(x, NO_LOW_PART, 0);
}

__elementwise float exp2(float x)
{
    if (RELAXED_GPU_MATH || __ir_trait_close_exp2()) {
        return __ir_gpu_exp2(x);
    }
    x = __bound(x, -200, 200);
    float rounded = x + EXPONENT_ROUNDER;
    float r = x - (rounded - EXPONENT_ROUNDER);
    return __scale(__ir_fmad(__exp2_polynomial(r), r, 1.0f), as_uint(rounded));
}

float __exp10(float x)
{
    x = __bound(x, -60, 60);
    float rounded = __ir_fmad(x, LOG2_10, EXPONENT_ROUNDER);
    float n = rounded - EXPONENT_ROUNDER;
    float r = __ir_fmad(n, -LOG10_2_TAIL, __ir_fmad(n, -LOG10_2_HEAD, x));
    return __scale(__ir_fmad(__exp10_polynomial(r), r, 1.0f), as_uint(rounded));
}

__elementwise float exp10(float x)
{
    return RELAXED_GPU_MATH ? native_exp10(x) : __exp10(x);
}

// 2^n (e^r - 1) + (2^n - 1), computed at half its size because 2^n itself may overflow.
__elementwise float expm1(float x)
{
    float bounded = __bound(x, -20, 89);
    float rounded = __ir_fmad(bounded, LOG2_E, ROUNDER + 126);
    float n = rounded - (ROUNDER + 126);
    float head = __ir_fmad(n, -LN2_HEAD_float, bounded);
    float tail = n * -LN2_TAIL_float;
    float r = head + tail;
    float rest = __ir_fmad(r * r, __expm1_polynomial(r), tail);
    float half_scale = as_float(as_uint(rounded) << 23);
    float result = 2 * __ir_fmad(half_scale, rest, __ir_fmad(half_scale, head, half_scale - 0.5f));
    return __ir_fabs(x) < 0x1p-25f ? x : result;
}

// A positive x as (f, e), where x = (1 + f) 2^e and 1 + f lies between sqrt(1/2) and sqrt(2).
float2 __split_for_log(float x)
{
    int shift = 0;
    if (__ir_trait_denormals()) {
        float scaled = x * 0x1p23f;
        shift = x < 0x1p-126f ? 23 : 0;
        x = x < 0x1p-126f ? scaled : x;
    }
    int offset = as_int(x) - SQRT_HALF_BITS;
    float f = as_float((offset & 0x7fffff) + SQRT_HALF_BITS) - 1;
    return (float2)(f, (float)((offset >> 23) - shift));
}

// Replaces a logarithm of x where x is zero, negative, infinite or NaN.
float __log_special_cases(float x, float logarithm)
{
    float least = __ir_trait_denormals() ? 0x1p-149f : 0x1p-126f;
    logarithm = x < INFINITY ? logarithm : x;
    logarithm = x < least ? -INFINITY : logarithm;
    return x <= -least ? NAN : logarithm;
}

// A denormal must count as itself or as zero, but Mesa's software renderers give about -127 for it.
float __relaxed_log2(float x)
{
    return __ir_fabs(x) < 0x1p-126f ? -INFINITY : __ir_gpu_log2(x);
}

__elementwise float log(float x)
{
    if (RELAXED_GPU_MATH) {
        return __relaxed_log2(x) * LN2_float;
    }
    float2 split = __split_for_log(x);
    float f = split.x;
    float fraction_log = __ir_fmad(f * f, __log_polynomial(f), f);
    return __log_special_cases(x, __ir_fmad(split.y, LN2_float, fraction_log));
}

float __log2(float x)
{
    float2 split = __split_for_log(x);
    float f = split.x;
    float small = f * __ir_fmad(f * LOG2_E, __log_polynomial(f), LOG2_E_LOW);
    return __log_special_cases(x, __ir_fmad(f, LOG2_E, small) + split.y);
}

__elementwise float log2(float x)
{
    return RELAXED_GPU_MATH ? __relaxed_log2(x) : __log2(x);
}

__elementwise float log10(float x)
{
    float2 split = __split_for_log(x);
    float f = split.x;
    float small = __ir_fmad(f * LOG10_E, __log_polynomial(f), LOG10_E_LOW);
    small = __ir_fmad(f, small, split.y * LOG10_2_TAIL);
    return __log_special_cases(x, __ir_fmad(split.y, LOG10_2_HEAD, __ir_fmad(f, LOG10_E, small)));
}

// 1 + x = (1 + f) 2^e with f in [-1/4, 1/2). The rounded sum only chooses e; f comes from x itself.
__elementwise float log1p(float x)
{
    float sum = 1 + x;
    int exponent = (as_int(sum) - as_int(0.75f)) >> 23;
    float scaled = as_float(as_uint(x) - ((uint)exponent << 23));
    float f = scaled + (__power_of_two_float(-min(exponent, 126)) - 1);
    float e = exponent;
    float small = __ir_fmad(f * f, __log1p_polynomial(f), e * LN2_TAIL_float);
    float result = __log_special_cases(sum, __ir_fmad(e, LN2_HEAD_float, f) + small);
    return __ir_fabs(x) < 0x1p-25f ? x : result;
}

// The sum in two parts, exactly. `small` must not have the larger exponent, unless `large` is zero.
#pragma each T in REAL
$T2 __ordered_sum($T large, $T small)
{
    $T sum = large + small;
    return ($T2)(sum, small - (sum - large));
}

// ln x with 5 or 6 extra bits, for a positive finite x: ln(1 + f) = 2 atanh(s), for s = f / (2 +
// f).
#pragma each T in REAL
$T2 __log_in_parts($T x)
{
    $T2 split = __split_for_log(x);
    $T f = split.x;
    $T reciprocal = 1 / (2 + f);
    $T s = f * reciprocal;
    $T s_low = -__product_error(s, f, __ir_fmad(($T)-2, s, f)) * reciprocal;
    $T square = s * s;
    $T rest = __ir_fmad(square, __ir_fmad(s, __atanh_polynomial(square), s_low), s_low);
    $T2 head = __ordered_sum(split.y * LN2_HEAD_$T, 2 * s);
    return __ordered_sum(head.x, __ir_fmad(($T)2, rest, __ir_fmad(split.y, LN2_TAIL_$T, head.y)));
}

// a^y for a >= 0. Where IEEE 754 gives 0 * infinity in y ln a, so does this: the result is NaN.
float __power(float a, float2 y)
{
    float2 logarithm = __log_in_parts(a);
    float high = __log_special_cases(a, logarithm.x);
    float product = y.x * high;
    float low = __ir_fmad(y.x, logarithm.y, __product_error(y.x, high, product));
    low = __ir_fmad(y.y, high, low);
    return __exp_scaled(product, __ir_fabs(product) < 128 ? low : 0.0f, 0);
}

__elementwise float powr(float x, float y)
{
    return RELAXED_GPU_MATH ? native_powr(x, y) : __power(x, (float2)(y, 0.0f));
}

// pow(x, y), given powr(|x|, y).
#pragma each T in REAL
$T __power_of_signed($T x, $T y, $T power)
{
    power = (__ir_fabs(x) == 1) | (y == 0) ? ($T)1 : power;
    bool is_integer = __ir_floor(y) == y;
    bool is_odd = is_integer & (__ir_floor(($T)0.5f * y) != ($T)0.5f * y);
    power = __flip_sign(power, is_odd ? as_$uT(x) : ($uT)0);
    return !is_integer & (x < 0) & (x > -INFINITY) ? NAN : power;
}

// The case of a square is there for a constant y, with which all the rest folds away.
#pragma each T in REAL
__elementwise $T pow($T x, $T y)
{
    $T result = __power_of_signed(x, y, powr(__ir_fabs(x), y));
    $T square = x * x;
    return y == 2 ? square : result;
}

__elementwise float pown(float x, int n)
{
    float result = __power(__ir_fabs(x), __ordered_sum((float)(n & ~255), (float)(n & 255)));
    result = __flip_sign(result, as_uint(x) & (uint)n << 31);
    float square = x * x;
    return n == 0 ? 1.0f : n == 2 ? square : result;
}

__elementwise float rootn(float x, int n)
{
    float reciprocal = 1 / (float)n;
    float low = -__product_error(reciprocal, (float)n, 1) * reciprocal;
    float result = __power(__ir_fabs(x), (float2)(reciprocal, low));
    result = __flip_sign(result, as_uint(x) & (uint)n << 31);
    return (n == 0) | ((x < 0) & !(n & 1)) ? NAN : result;
}

#pragma each T in REAL
__elementwise $T sinh($T x)
{
    $T a = __ir_fabs(x);
    $T half_exp = __exp_scaled(a, ($T)NO_LOW_PART, -1);
    $T large = half_exp - ($T)0.25f / min(half_exp, ($T)0x1p64f);
    $T small = __ir_fmad(a * (a * a), __sinh_polynomial(a * a), a);
    return copysign(a < 1 ? small : large, x);
}

#pragma each T in REAL
__elementwise $T cosh($T x)
{
    $T half_exp = __exp_scaled(__ir_fabs(x), ($T)NO_LOW_PART, -1);
    return half_exp + ($T)0.25f / min(half_exp, ($T)0x1p64f);
}

#pragma each T in REAL
__elementwise $T tanh($T x)
{
    $T a = __ir_fabs(x);
    $T large = 1 - 2 / (__exp_scaled(2 * min(a, ($T)20), ($T)NO_LOW_PART, 0) + 1);
    $T small = __ir_fmad(a * (a * a), __tanh_polynomial(a * a), a);
    return copysign(a < ($T)0.625f ? small : large, x);
}

// From here on, asinh x and acosh x are ln 2x.
#define HUGE_FOR_HYPERBOLIC 0x1p60f

#pragma each T in REAL
__elementwise $T asinh($T x)
{
    $T a = __ir_fabs(x);
    $T excess = a + __close_divide(a * a, 1 + __ir_fsqrt(__ir_fmad(a, a, ($T)1)));
    bool is_huge = a > HUGE_FOR_HYPERBOLIC;
    return copysign(log1p(is_huge ? a : excess) + (is_huge ? LN2_$T : ($T)0), x);
}

#pragma each T in REAL
__elementwise $T acosh($T x)
{
    $T t = x - 1;
    $T excess = t + __close_sqrt(__ir_fmad(t, t, 2 * t));
    bool is_huge = x > HUGE_FOR_HYPERBOLIC;
    $T result = log1p(is_huge ? x : excess) + (is_huge ? LN2_$T : ($T)0);
    return x < 1 ? NAN : result;
}

#pragma each T in REAL
__elementwise $T atanh($T x)
{
    $T a = __ir_fabs(x);
    $T result = ($T)0.5f * log1p(2 * (a + __close_divide(a * a, 1 - a)));
    return a > 1 ? NAN : copysign(result, x);
}
