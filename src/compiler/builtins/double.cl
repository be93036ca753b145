// Maths functions of doubles, taken from the C library or composed from what it has. A call of the
// library is made lane by lane, so the commonest, exp and log, are written out here.

#define LIBM_CIRCULAR sin cos tan asin acos atan
#define LIBM_HYPERBOLIC sinh cosh tanh asinh acosh atanh
#define LIBM_EXPONENTIAL exp2 expm1 log2 log10 log1p

#pragma each F in LIBM_CIRCULAR LIBM_HYPERBOLIC LIBM_EXPONENTIAL erf erfc lgamma tgamma
__elementwise double $F(double x)
{
    return __ir_libm_$F(x);
}

#pragma each F in atan2 fmod hypot pow remainder
__elementwise double $F(double x, double y)
{
    return __ir_libm_$F(x, y);
}

// The high part has 32 bits, so that its products with exponents are exact.
#define DOUBLE_LN2_HIGH 0x1.62e42feep-1
#define DOUBLE_LN2_LOW 0x1.a39ef35793c76p-33
#define DOUBLE_ROUNDER 0x1.8p52

// 2^k for a whole k of the normal range.
double __double_power_of_two(double k)
{
    return as_double((as_ulong(k + DOUBLE_ROUNDER) + 1023) << 52);
}

__elementwise double exp(double x)
{
    x = x < -750.0 ? -750.0 : x > 710.0 ? 710.0 : x;
    double k = __ir_fmad(x, 0x1.71547652b82fep0, DOUBLE_ROUNDER) - DOUBLE_ROUNDER;
    double r = __ir_fmad(k, -DOUBLE_LN2_LOW, __ir_fmad(k, -DOUBLE_LN2_HIGH, x));
    double factorial = 6227020800.0; // of 13, the degree of Taylor's series
    double sum = 1 / factorial;
    for (int degree = 13; degree > 0; degree--) {
        factorial /= degree;
        sum = __ir_fmad(sum, r, 1 / factorial);
    }
    // In two steps, so that the result overflows or becomes denormal with one rounding.
    double half_k = __ir_fmad(k, 0.5, DOUBLE_ROUNDER) - DOUBLE_ROUNDER;
    return sum * __double_power_of_two(half_k) * __double_power_of_two(k - half_k);
}

// x = 2^k (1 + f) with 1 + f near 1, and log(1 + f) = 2 atanh(s) for s = f / (2 + f).
__elementwise double log(double x)
{
    const ulong root_of_half = 0x3fe6a09e667f3bcd;
    bool is_tiny = x < 0x1p-1022;
    ulong bits = as_ulong(is_tiny ? x * 0x1p54 : x) + (as_ulong(1.0) - root_of_half);
    double k =
        as_double((bits >> 52) | as_ulong(0x1p52)) - (is_tiny ? 0x1p52 + 1077 : 0x1p52 + 1023);
    double f = as_double((bits & 0x000fffffffffffff) + root_of_half) - 1;
    double s = f / (2 + f);
    double square = s * s;
    double sum = 2.0 / 21;
    for (int odd = 19; odd > 1; odd -= 2) {
        sum = __ir_fmad(sum, square, 2.0 / odd);
    }
    double correction = __ir_fmad(s, __ir_fmad(-sum, square, f), -k * DOUBLE_LN2_LOW);
    double result = __ir_fmad(k, DOUBLE_LN2_HIGH, f - correction);
    double special = x == 0 ? -(double)INFINITY : x > 0 ? x : (double)NAN;
    return (x > 0) & (x < (double)INFINITY) ? result : special;
}

__elementwise double fma(double x, double y, double z)
{
    return __ir_fma(x, y, z);
}

__elementwise double rsqrt(double x)
{
    return 1 / __ir_fsqrt(x);
}

// C libraries miss OpenCL's 2 ULP, so a step of Newton's method follows.
__elementwise double cbrt(double x)
{
    double root = __ir_libm_cbrt(x);
    double refined = root - (root - x / (root * root)) * (1.0 / 3);
    return isnormal(root) ? refined : root;
}

__elementwise double exp10(double x)
{
    return __ir_libm_pow(10.0, x);
}

__elementwise double pown(double x, int n)
{
    return __ir_libm_pow(x, (double)n);
}

__elementwise double powr(double x, double y)
{
    double result = __ir_libm_pow(__ir_fabs(x), y);
    bool is_indeterminate = (((x == 0) | isinf(x)) & (y == 0)) | ((x == 1) & isinf(y));
    return is_indeterminate | (x < 0) | isunordered(x, y) ? (double)NAN : result;
}

// Rounding 1/n by d multiplies the root by a^d, which is 1 + d ln a.
__elementwise double rootn(double x, int n)
{
    double a = __ir_fabs(x);
    double reciprocal = 1 / (double)n;
    double root = __ir_libm_pow(a, reciprocal);
    double lost = __ir_fma(-reciprocal, (double)n, 1.0) * reciprocal;
    double refined = __ir_fmad(root, lost * __ir_libm_log(a), root);
    root = __flip_sign(isnormal(root) ? refined : root, as_ulong(x) & (ulong)n << 63);
    return (n == 0) | ((x < 0) & !(n & 1)) ? (double)NAN : root;
}

// Taking multiples of 128 y from x leaves the low seven bits of the quotient as they were.
__elementwise int __rounded_quotient(double x, double y)
{
    double divisor = __ir_fabs(y);
    double dividend = __ir_libm_fmod(__ir_fabs(x), 128 * divisor);
    double quotient = dividend / divisor - __ir_libm_remainder(dividend, divisor) / divisor;
    int low_bits = (int)__ir_rint(quotient) & 127;
    return (as_long(x) ^ as_long(y)) < 0 ? -low_bits : low_bits;
}

// What the functions in half-turns are built on.

#pragma each F in sin cos
double __$F_near_zero(double r)
{
    return __ir_libm_$F(r);
}

double __tan_in_quadrant(double r, uint quarters)
{
    double tangent = __ir_libm_tan(r);
    return quarters & 1 ? -1 / tangent : tangent;
}

double __to_half_turns(double angle)
{
    return angle / PI_double;
}
