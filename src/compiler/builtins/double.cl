// Maths functions of doubles, where they differ from those of floats. A call of the C library is
// made lane by lane, so it serves only rare functions and rare arguments.
// A double2 here is one number in two parts, the second far smaller than the first.

#pragma each F in lgamma tgamma
__elementwise double $F(double x)
{
    return __ir_libm_$F(x);
}

#pragma each F in fmod remainder
__elementwise double $F(double x, double y)
{
    return __ir_libm_$F(x, y);
}

double __close_divide(double x, double y)
{
    return x / y;
}

double __close_sqrt(double x)
{
    return __ir_fsqrt(x);
}

// (x.x + x.y) (y.x + y.y)
double2 __product_in_parts(double2 x, double2 y)
{
    double product = x.x * y.x;
    double error = __product_error(x.x, y.x, product);
    return (double2)(product, __ir_fmad(x.x, y.y, __ir_fmad(x.y, y.x, error)));
}

#define DOUBLE_LOG2_E 0x1.71547652b82fep0
#define DOUBLE_ROUNDER 0x1.8p52

// ln 2 and ln 10, and their reciprocals, in parts.
#define LOG_OF_2 (double2)(LN2_double, 0x1.abc9e3b39803fp-56)
#define LOG_OF_10 (double2)(0x1.26bb1bbb55516p1, -0x1.f48ad494ea3e9p-53)
#define OVER_LOG_OF_2 (double2)(DOUBLE_LOG2_E, 0x1.777d0ffda0d24p-56)
#define OVER_LOG_OF_10 (double2)(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57)

// 2^k for a whole k of the normal range.
double __double_power_of_two(double k)
{
    return as_double((as_ulong(k + DOUBLE_ROUNDER) + 1023) << 52);
}

double __nearest_integer(double x, double factor)
{
    return __ir_fmad(x, factor, DOUBLE_ROUNDER) - DOUBLE_ROUNDER;
}

// e^(x + low) * 2^shift. Only the last sum rounds much, so powers that are doubles come out exact.
double __exp_scaled(double x, double low, int shift)
{
    x = __bound(x, -800.0, 800.0);
    double k = __nearest_integer(x, DOUBLE_LOG2_E);
    double head = __ir_fmad(k, -LN2_HEAD_double, x);
    double tail = __ir_fmad(k, -LN2_TAIL_double, low);
    double r = head + tail;
    double2 first = __ordered_sum(1.0, head);
    double power = first.x + __ir_fmad(r * r, __expm1_polynomial(r), first.y + tail);
    // In two steps, so that the result overflows or becomes denormal with one rounding.
    double half_k = __nearest_integer(k, 0.5);
    return power * __double_power_of_two(half_k) * __double_power_of_two(k - half_k + shift);
}

__elementwise double exp(double x)
{
    return __exp_scaled(x, (double)NO_LOW_PART, 0);
}

#pragma each B in 2 10
__elementwise double exp$B(double x)
{
    double2 exponent = __product_in_parts((double2)(__bound(x, -1100.0, 1100.0), 0.0), LOG_OF_$B);
    return __exp_scaled(exponent.x, exponent.y, 0);
}

// As for a float.
__elementwise double expm1(double x)
{
    double bounded = __bound(x, -40.0, 710.0);
    double k = __nearest_integer(bounded, DOUBLE_LOG2_E);
    double head = __ir_fmad(k, -LN2_HEAD_double, bounded);
    double tail = k * -LN2_TAIL_double;
    double r = head + tail;
    double rest = __ir_fmad(r * r, __expm1_polynomial(r), tail);
    double half_scale = __double_power_of_two(k - 1);
    double result = 2 * __ir_fmad(half_scale, rest, __ir_fmad(half_scale, head, half_scale - 0.5));
    return __ir_fabs(x) < 0x1p-54 ? x : result;
}

// A positive x as (f, e), where x = (1 + f) 2^e and 1 + f lies between sqrt(1/2) and sqrt(2).
double2 __split_for_log(double x)
{
    const ulong root_of_half = 0x3fe6a09e667f3bcd;
    bool is_tiny = x < 0x1p-1022;
    ulong bits = as_ulong(is_tiny ? x * 0x1p54 : x) + (as_ulong(1.0) - root_of_half);
    double e =
        as_double((bits >> 52) | as_ulong(0x1p52)) - (is_tiny ? 0x1p52 + 1077 : 0x1p52 + 1023);
    return (double2)(as_double((bits & 0x000fffffffffffff) + root_of_half) - 1, e);
}

double __log_special_cases(double x, double logarithm)
{
    double special = x == 0 ? -(double)INFINITY : x > 0 ? x : (double)NAN;
    return (x > 0) & (x < (double)INFINITY) ? logarithm : special;
}

// ln x + addend, for a small addend. ln(1 + f) = 2 atanh(s), where s = f / (2 + f).
double __log_plus(double x, double addend)
{
    double2 split = __split_for_log(x);
    double f = split.x;
    double s = f / (2 + f);
    double series = 2 * (s * s) * __atanh_polynomial(s * s);
    double small = __ir_fmad(s, series - f, __ir_fmad(split.y, LN2_TAIL_double, addend));
    return __log_special_cases(x, __ir_fmad(split.y, LN2_HEAD_double, f + small));
}

__elementwise double log(double x)
{
    return __log_plus(x, (double)NO_LOW_PART);
}

__elementwise double log1p(double x)
{
    double sum = 1 + x;
    double result = __log_plus(sum, (x - (sum - 1)) / sum);
    return __ir_fabs(x) < 0x1p-54 ? x : result;
}

#pragma each B in 2 10
__elementwise double log$B(double x)
{
    double2 logarithm = __product_in_parts(__log_in_parts(x), OVER_LOG_OF_$B);
    return __log_special_cases(x, logarithm.x + logarithm.y);
}

// The logarithm's error grows with the exponent, so the library takes the extreme results.
__elementwise double powr(double x, double y)
{
    double2 exponent = __product_in_parts(__log_in_parts(x), (double2)(y, 0.0));
    double result = __exp_scaled(exponent.x, exponent.y, 0);
    bool is_ordinary = (x > 0) & (x < (double)INFINITY) & (__ir_fabs(exponent.x) < 128);
    if (!is_ordinary) {
        bool is_indeterminate = (((x == 0) | isinf(x)) & (y == 0)) | ((x == 1) & isinf(y));
        result = __ir_libm_pow(__ir_fabs(x), y);
        result = is_indeterminate | (x < 0) | isunordered(x, y) ? (double)NAN : result;
    }
    return result;
}

__elementwise double pown(double x, int n)
{
    return pow(x, (double)n);
}

// erfc a for a >= 0, as for a float.
double __erfc_positive(double a)
{
    a = min(a, 27.3);
    double factor = __erfc_polynomial((a - 4) / (a + 4)) / __ir_fmad(2.0, a, 1.0);
    double square = a * a;
    return factor * __exp_scaled(-square, -__product_error(a, a, square), 0);
}

__elementwise double erf(double x)
{
    double a = __ir_fabs(x);
    return copysign(a < 1 ? a * __erf_polynomial(a * a) : 1 - __erfc_positive(a), x);
}

__elementwise double hypot(double x, double y)
{
    double square = __ir_fmad(x, x, y * y);
    double result = __ir_fsqrt(square);
    if (!((square > 0x1p-900) & (square < (double)INFINITY))) {
        result = __ir_libm_hypot(x, y);
    }
    return result;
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

// tan(r + quarters * pi/2)
double __tan_in_quadrant(double r, uint quarters)
{
    double sine = __sin_near_zero(r);
    double cosine = __cos_near_zero(r);
    return (quarters & 1 ? -cosine : sine) / (quarters & 1 ? sine : cosine);
}

// Takes multiples of pi/2 from a >= 0, in pieces whose products are exact up to LARGE_ANGLE. Gives
// the remainder, and a number whose low bits count the quarter-turns.
#define LARGE_ANGLE 0x1p20

double2 __reduce_angle(double a)
{
    double rounded = __ir_fmad(a, 0x1.45f306dc9c883p-1, DOUBLE_ROUNDER);
    double n = rounded - DOUBLE_ROUNDER;
    double r = __ir_fmad(n, -0x1.921fb544p0, a);
    r = __ir_fmad(n, -0x1.0b4611a6p-34, r);
    r = __ir_fmad(n, -0x1.3198a2ep-69, r);
    return (double2)(__ir_fmad(n, -0x1.b839a252049c1p-104, r), rounded);
}

#define OF_REDUCED_sin __flip_sign(__sin_in_quadrant(r, quarters), as_ulong(x))
#define OF_REDUCED_cos __sin_in_quadrant(r, quarters + 1)
#define OF_REDUCED_tan __flip_sign(__tan_in_quadrant(r, quarters), as_ulong(x))

#pragma each F in sin cos tan
__elementwise double $F(double x)
{
    double2 reduced = __reduce_angle(__ir_fabs(x));
    double r = reduced.x;
    uint quarters = (uint)as_ulong(reduced.y);
    double result = OF_REDUCED_$F;
    if (__ir_fabs(x) > LARGE_ANGLE) {
        result = __ir_libm_$F(x);
    }
    return result;
}

double __to_half_turns(double angle)
{
    return angle / PI_double;
}
