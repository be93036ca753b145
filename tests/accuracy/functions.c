// References follow MPFR's convention: they round as asked, and return the sign of the error.
#include "functions.h"

#include <math.h>

#include "client.h"

enum {
    QUOTIENT_MODULUS = 128,
    ILOGB_LIMIT = 9999,
};

static bool is_ordinary(mpfr_srcptr x)
{
    return mpfr_regular_p(x) != 0;
}

static int true_rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, mode) : mpfr_rec_sqrt(result, x, mode);
}

static int true_reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    return mpfr_ui_div(result, 1, x, mode);
}

static int true_lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    int sign;
    return mpfr_lgamma(result, &sign, x, mode);
}

static int true_gamma_sign(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    int sign;
    mpfr_lgamma(result, &sign, x, mode);
    bool has_none = !(mpfr_sgn(x) > 0) && (!mpfr_number_p(x) || mpfr_integer_p(x));
    return mpfr_set_si(result, has_none ? 0 : sign, mode);
}

static int true_logb(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    return mpfr_set_d(result, logb(mpfr_get_d(x, mode)), mode);
}

static int true_ilogb(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    long special = mpfr_zero_p(x) ? -ILOGB_LIMIT : ILOGB_LIMIT;
    return mpfr_set_si(result, is_ordinary(x) ? mpfr_get_exp(x) - 1 : special, mode);
}

static int true_frexp(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    mpfr_exp_t exponent;
    return mpfr_frexp(&exponent, result, x, mode);
}

static int true_frexp_exponent(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    return mpfr_set_si(result, is_ordinary(x) ? mpfr_get_exp(x) : 0, mode);
}

static int true_modf(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    double whole;
    return mpfr_set_d(result, modf(mpfr_get_d(x, mode), &whole), mode);
}

static int true_fract(mpfr_ptr result, const Operands *in, mpfr_rnd_t mode)
{
    double x = mpfr_get_d(in->x, mode);
    double below_one = in->is_double ? nextafter(1, 0) : nextafterf(1, 0);
    double fraction = isnan(x) ? x : fmin(x - floor(x), below_one);
    return mpfr_set_d(result, x == 0 || isinf(x) ? copysign(0, x) : fraction, mode);
}

static int true_nextafter(mpfr_ptr result, const Operands *in, mpfr_rnd_t mode)
{
    double x = mpfr_get_d(in->x, mode);
    double y = mpfr_get_d(in->y, mode);
    return mpfr_set_d(result, in->is_double ? nextafter(x, y) : nextafterf(x, y), mode);
}

static int true_maxmag(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    int order = mpfr_cmpabs(x, y);
    return order == 0 ? mpfr_max(result, x, y, mode) : mpfr_set(result, order > 0 ? x : y, mode);
}

static int true_minmag(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    int order = mpfr_cmpabs(x, y);
    return order == 0 ? mpfr_min(result, x, y, mode) : mpfr_set(result, order < 0 ? x : y, mode);
}

static int true_quotient(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    long quotient = 0;
    mpfr_remquo(result, &quotient, x, y, mode);
    return mpfr_set_si(result, mpfr_nan_p(result) ? 0 : quotient % QUOTIENT_MODULUS, mode);
}

// MPFR lets powr(1, NaN) be 1, and OpenCL does not.
static int true_powr(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    return mpfr_nan_p(y) ? mpfr_set(result, y, mode) : mpfr_powr(result, x, y, mode);
}

static int true_fma(mpfr_ptr result, const Operands *in, mpfr_rnd_t mode)
{
    return mpfr_fma(result, in->x, in->y, in->z, mode);
}

static int true_ldexp(mpfr_ptr result, const Operands *in, mpfr_rnd_t mode)
{
    return mpfr_mul_2si(result, in->x, in->n, mode);
}

static int true_pown(mpfr_ptr result, const Operands *in, mpfr_rnd_t mode)
{
    return mpfr_pow_si(result, in->x, in->n, mode);
}

static int true_rootn(mpfr_ptr result, const Operands *in, mpfr_rnd_t mode)
{
    return mpfr_rootn_si(result, in->x, in->n, mode);
}

#define HALF 8192, .flags = FLOAT_ONLY | FLUSHES

const Function functions[] = {
    {"acos(x)", 4, .unary = mpfr_acos},
    {"acosh(x)", 4, .unary = mpfr_acosh},
    {"acospi(x)", 5, .unary = mpfr_acospi},
    {"asin(x)", 4, .unary = mpfr_asin},
    {"asinh(x)", 4, .unary = mpfr_asinh},
    {"asinpi(x)", 5, .unary = mpfr_asinpi},
    {"atan(x)", 5, .unary = mpfr_atan},
    {"atan2(x, y)", 6, .binary = mpfr_atan2},
    {"atan2pi(x, y)", 6, .binary = mpfr_atan2pi},
    {"atanh(x)", 5, .unary = mpfr_atanh},
    {"atanpi(x)", 5, .unary = mpfr_atanpi},
    {"cbrt(x)", 2, .unary = mpfr_cbrt},
    {"cos(x)", 4, .unary = mpfr_cos},
    {"cosh(x)", 4, .unary = mpfr_cosh},
    {"cospi(x)", 4, .unary = mpfr_cospi},
    {"erf(x)", 16, .unary = mpfr_erf},
    {"erfc(x)", 16, .unary = mpfr_erfc},
    {"exp(x)", 3, .unary = mpfr_exp},
    {"exp2(x)", 3, .unary = mpfr_exp2},
    {"exp10(x)", 3, .unary = mpfr_exp10},
    {"expm1(x)", 3, .unary = mpfr_expm1},
    {"hypot(x, y)", 4, .binary = mpfr_hypot},
    {"lgamma(x)", 32, ABSOLUTE | ANY_ZERO, .unary = true_lgamma}, // OpenCL sets no bound
    {"log(x)", 3, .unary = mpfr_log},
    {"log2(x)", 3, .unary = mpfr_log2},
    {"log10(x)", 3, .unary = mpfr_log10},
    {"log1p(x)", 2, .unary = mpfr_log1p},
    {"pow(x, y)", 16, POWER, .binary = mpfr_pow},
    {"pown(x, n)", 16, POWER, .general = true_pown},
    {"powr(x, y)", 16, POWER, .binary = true_powr},
    {"rootn(x, n)", 16, .general = true_rootn},
    {"rsqrt(x)", 2, .unary = true_rsqrt},
    {"sin(x)", 4, .unary = mpfr_sin},
    {"sinh(x)", 4, .unary = mpfr_sinh},
    {"sinpi(x)", 4, .unary = mpfr_sinpi},
    {"sqrt(x)", 3, EXACT_IN_DOUBLE, .unary = mpfr_sqrt},
    {"tan(x)", 5, .unary = mpfr_tan},
    {"tanh(x)", 5, .unary = mpfr_tanh},
    {"tanpi(x)", 6, .unary = mpfr_tanpi},
    {"tgamma(x)", 16, .unary = mpfr_gamma},
    {"x / y", 2.5, EXACT_IN_DOUBLE, .binary = mpfr_div},
    {"sincos(x, &other), other", 4, .unary = mpfr_cos},

    {"ceil(x)", 0, .unary = mpfr_rint_ceil},
    {"copysign(x, y)", 0, .binary = mpfr_copysign},
    {"fabs(x)", 0, .unary = mpfr_abs},
    {"fdim(x, y)", 0, .binary = mpfr_dim},
    {"floor(x)", 0, .unary = mpfr_rint_floor},
    {"fma(x, y, z)", 0, .general = true_fma},
    {"fmax(x, y)", 0, ANY_ZERO, .binary = mpfr_max},
    {"fmin(x, y)", 0, ANY_ZERO, .binary = mpfr_min},
    {"fmod(x, y)", 0, .binary = mpfr_fmod},
    {"fract(x, &other)", 0, .general = true_fract},
    {"frexp(x, &count)", 0, .unary = true_frexp},
    {"frexp(x, &count), count", 0, .unary = true_frexp_exponent},
    {"clamp(ilogb(x), -9999, 9999)", 0, .unary = true_ilogb},
    {"ldexp(x, n)", 0, .general = true_ldexp},
    {"lgamma_r(x, &count), count", 0, .unary = true_gamma_sign},
    {"logb(x)", 0, .unary = true_logb},
    {"maxmag(x, y)", 0, ANY_ZERO, .binary = true_maxmag},
    {"minmag(x, y)", 0, ANY_ZERO, .binary = true_minmag},
    {"modf(x, &other)", 0, .unary = true_modf},
    {"nextafter(x, y)", 0, .general = true_nextafter},
    {"remainder(x, y)", 0, .binary = mpfr_remainder},
    {"remquo(x, y, &count), count", 0, .binary = true_quotient},
    {"rint(x)", 0, .unary = mpfr_rint_roundeven},
    {"round(x)", 0, .unary = mpfr_rint_round},
    {"trunc(x)", 0, .unary = mpfr_rint_trunc},

    {"half_cos(x)", HALF | SMALL_ANGLE, .unary = mpfr_cos},
    {"half_divide(x, y)", HALF, .binary = mpfr_div},
    {"half_exp(x)", HALF, .unary = mpfr_exp},
    {"half_exp2(x)", HALF, .unary = mpfr_exp2},
    {"half_exp10(x)", HALF, .unary = mpfr_exp10},
    {"half_log(x)", HALF, .unary = mpfr_log},
    {"half_log2(x)", HALF, .unary = mpfr_log2},
    {"half_log10(x)", HALF, .unary = mpfr_log10},
    {"half_powr(x, y)", HALF | POWER, .binary = true_powr},
    {"half_recip(x)", HALF, .unary = true_reciprocal},
    {"half_rsqrt(x)", HALF, .unary = true_rsqrt},
    {"half_sin(x)", HALF | SMALL_ANGLE, .unary = mpfr_sin},
    {"half_sqrt(x)", HALF, .unary = mpfr_sqrt},
    {"half_tan(x)", HALF | SMALL_ANGLE, .unary = mpfr_tan},
};

const size_t function_count = COUNT_OF(functions);
