// Maths functions of doubles, taken from the C library or composed from what it has.

#define LIBM_CIRCULAR sin cos tan asin acos atan
#define LIBM_HYPERBOLIC sinh cosh tanh asinh acosh atanh
#define LIBM_EXPONENTIAL exp exp2 expm1 log log2 log10 log1p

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
