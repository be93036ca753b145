// Maths functions with exact results, written once for float and double: rounding, and taking
// numbers apart and putting them together.

// Multiplying by DENORMAL_SCALE, which is 2^DENORMAL_SHIFT, makes a denormal normal. On a device
// that flushes denormals it makes zero, so the functions agree with the arithmetic either way.
#define DENORMAL_SHIFT 64
#define DENORMAL_SCALE 0x1p64f

#define BELOW_HALF_float 0x1.fffffep-2f
#define BELOW_HALF_double 0x1.fffffffffffffp-2

#pragma each F in fabs floor ceil rint, T in REAL
__elementwise $T $F($T x)
{
    return __ir_$F(x);
}

#pragma each T in REAL
__elementwise $T trunc($T x)
{
    return __ir_ftrunc(x);
}

#pragma each T in REAL
__elementwise $T round($T x)
{
    if (__ir_trait_truncates()) {
        $T whole = __ir_ftrunc(x);
        return __ir_fabs(x - whole) >= ($T)0.5f ? whole + copysign(($T)1, x) : whole;
    }
    return __ir_ftrunc(x + copysign(BELOW_HALF_$T, x));
}

// Arithmetic that rounds toward zero stops at the largest number. This makes that infinite.
#pragma each T in REAL
$T __overflow($T x)
{
    return __ir_trait_truncates() & (__ir_fabs(x) == $maxT) ? copysign(($T)INFINITY, x) : x;
}

#pragma each T in REAL
__elementwise $T sqrt($T x)
{
    return __ir_fsqrt(x);
}

#pragma each F in fmin fmax, T in REAL
__elementwise $T $F($T x, $T y)
{
    return __ir_$F(x, y);
}

#pragma each T in REAL
__elementwise $T mad($T x, $T y, $T z)
{
    return __ir_fmad(x, y, z);
}

// x, negated if the top bit of `sign` is set.
#pragma each T in REAL
$T __flip_sign($T x, $uT sign)
{
    return as_$T(as_$uT(x) ^ (sign & ($uT)1 << ($bitsT - 1)));
}

#pragma each T in REAL
__elementwise $T copysign($T x, $T y)
{
    $uT sign_bit = ($uT)1 << ($bitsT - 1);
    return as_$T((as_$uT(x) & ~sign_bit) | (as_$uT(y) & sign_bit));
}

#pragma each T in REAL
__elementwise $T fdim($T x, $T y)
{
    $T difference = x - y;
    return x <= y ? ($T)0 : difference;
}

#pragma each T in REAL
__elementwise $T maxmag($T x, $T y)
{
    $T tie = __ir_fmax(x, y);
    return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : tie;
}

#pragma each T in REAL
__elementwise $T minmag($T x, $T y)
{
    $T tie = __ir_fmin(x, y);
    return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : tie;
}

#pragma each T in REAL half
__elementwise $T nan($uT code)
{
    return as_$T(($uT)(code | as_$uT(($T)NAN)));
}

// In integers, so that it steps through the denormals on every device.
#pragma each T in REAL
__elementwise $T nextafter($T x, $T y)
{
    $iT from = as_$iT(copysign(($T)0, x)) == 0 ? as_$iT(x) : as_$iT(($T)-0.0f) - as_$iT(x);
    $iT to = as_$iT(copysign(($T)0, y)) == 0 ? as_$iT(y) : as_$iT(($T)-0.0f) - as_$iT(y);
    $iT next = from < to ? from + 1 : from - 1;
    $T result = __flip_sign(as_$T(abs(next)), as_$uT(next | from));
    result = from == to ? y : result;
    return isunordered(x, y) ? ($T)NAN : result;
}

// 2^exponent, which must be a normal number.
#pragma each T in REAL
$T __power_of_two_$T(int exponent)
{
    return as_$T(($uT)(exponent + EXPONENT_BIAS_$T) << FRACTION_BITS_$T);
}

#pragma each T in REAL
$T __scale_denormal($T x)
{
    return x * (__ir_fabs(x) < $minT ? ($T)DENORMAL_SCALE : ($T)1);
}

// Neither zero, infinite nor NaN.
#pragma each T in REAL
bool __is_ordinary($T x)
{
    return isnormal(__scale_denormal(x));
}

// The exponent of an ordinary number.
#pragma each T in REAL
int __exponent($T x)
{
    int biased = (int)(as_$uT(__ir_fabs(__scale_denormal(x))) >> FRACTION_BITS_$T);
    return biased - (__ir_fabs(x) < $minT ? EXPONENT_BIAS_$T + DENORMAL_SHIFT : EXPONENT_BIAS_$T);
}

#pragma each T in REAL
__elementwise int __frexp_exponent($T x)
{
    int exponent = __exponent(x) + 1;
    return __is_ordinary(x) ? exponent : 0;
}

#pragma each T in REAL
__elementwise $T __frexp_fraction($T x)
{
    $T normal = __scale_denormal(x);
    $T fraction = bitselect(normal, ($T)0.5f, ($T)INFINITY);
    return __is_ordinary(x) ? fraction : normal;
}

#pragma each T in REAL, N in ANY_WIDTH, S in WRITABLE_SPACE
$T$N frexp($T$N x, $S int$N *exponent)
{
    *exponent = __frexp_exponent(x);
    return __frexp_fraction(x);
}

// FP_ILOGB0 is INT_MIN, and FP_ILOGBNAN is INT_MAX.
#pragma each T in REAL
__elementwise int ilogb($T x)
{
    int exponent = __exponent(x);
    int special = __ir_fabs(x) < 1 ? -0x7fffffff - 1 : 0x7fffffff;
    return __is_ordinary(x) ? exponent : special;
}

#pragma each T in REAL
__elementwise $T logb($T x)
{
    $T exponent = __exponent(x);
    $T special = __ir_fabs(x) < 1 ? ($T)-INFINITY : __ir_fabs(x);
    return __is_ordinary(x) ? exponent : special;
}

#pragma each T in REAL
__elementwise $T ldexp($T x, int n)
{
    int reach = EXPONENT_BIAS_$T - 1;
    if (abs(n) > (uint)reach) {
        // Two steps from a fraction: the first is exact, so there is only one rounding.
        int total = __frexp_exponent(x) + clamp(n, -4 * reach, 4 * reach);
        total = clamp(total, 2 - 2 * reach, 2 * reach);
        x = __frexp_fraction(x) * __power_of_two_$T(total >> 1);
        n = total - (total >> 1);
    }
    return x * __power_of_two_$T(n);
}

#pragma each T in REAL
__elementwise $T __above_floor($T x)
{
    $T fraction = min(x - __ir_floor(x), 2 * BELOW_HALF_$T);
    $T zero = copysign(($T)0, x);
    return (x == 0) | isinf(x) ? zero : fraction;
}

#pragma each T in REAL half, N in ANY_WIDTH, S in WRITABLE_SPACE
$T$N fract($T$N x, $S $T$N *whole)
{
    *whole = floor(x);
    return __above_floor(x);
}

#pragma each T in REAL
__elementwise $T __beyond_trunc($T x)
{
    $T fraction = x - __ir_ftrunc(x);
    return copysign(isinf(x) ? ($T)0 : fraction, x);
}

#pragma each T in REAL half, N in ANY_WIDTH, S in WRITABLE_SPACE
$T$N modf($T$N x, $S $T$N *whole)
{
    *whole = trunc(x);
    return __beyond_trunc(x);
}

#pragma each T in REAL, N in ANY_WIDTH, S in WRITABLE_SPACE
$T$N remquo($T$N x, $T$N y, $S int$N *quotient)
{
    *quotient = __rounded_quotient(x, y);
    return remainder(x, y);
}
