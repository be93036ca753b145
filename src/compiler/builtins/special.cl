// The error and gamma functions, mostly of floats.

#define HALF_LOG_TWO_PI 0x1.d67f1cp-1f
#define STIRLING_FROM 12

// erfc a for a >= 0. The error in rounding a^2 would be magnified, so it is carried along.
float __erfc_positive(float a)
{
    a = min(a, 10.2f);
    float u = a / (a + 2);
    float factor = __ir_fmad(u, __erfc_polynomial(u), 1.0f) / __ir_fmad(2.0f, a, 1.0f);
    float square = a * a;
    return factor * __exp_scaled(-square, -__product_error(a, a, square), 0);
}

#pragma each T in REAL
__elementwise $T erfc($T x)
{
    $T tail = __erfc_positive(__ir_fabs(x));
    return x < 0 ? 2 - tail : tail;
}

__elementwise float erf(float x)
{
    float a = __ir_fabs(x);
    float small = a * __erf_polynomial(a * a);
    float large = 1 - __exp_scaled(__erfc_log_polynomial(min(a, 4.0f) - 1), NO_LOW_PART, 0);
    return copysign(a < 1 ? small : large, x);
}

// gamma(2 + r) - 1, where r is the fraction of a.
float __gamma_excess(float a)
{
    float r = a - __ir_floor(a);
    return r * __gamma_polynomial(r);
}

// gamma(1 + a) / gamma(2 + r) for a below STIRLING_FROM: a (a - 1) ... (2 + r), each factor exact.
float __gamma_steps(float a)
{
    float product = a < 1 ? 1 / (1 + a) : 1.0f;
    for (float factor = a; factor >= 2; factor -= 1) {
        product *= factor;
    }
    return product;
}

// ln gamma(a) - ((a - 1/2) ln a - a)
float __stirling_rest(float a)
{
    float t = 1 / min(a, 0x1p64f);
    return __ir_fmad(t, __ir_fmad(t * t, -1.0f / 360, 1.0f / 12), HALF_LOG_TWO_PI);
}

// ln gamma(a) in two parts, for a from STIRLING_FROM on.
float2 __stirling_in_parts(float a)
{
    float2 logarithm = __log_in_parts(a);
    float weight = a - 0.5f;
    float product = weight * logarithm.x;
    float low = __ir_fmad(weight, logarithm.y, __product_error(weight, logarithm.x, product));
    float2 difference = __ordered_sum(product, -a);
    return __ordered_sum(difference.x, (difference.y + low) + __stirling_rest(a));
}

// A negative x is reflected: gamma(x) = pi / (sin(pi x) gamma(1 - x)).
__elementwise float tgamma(float x)
{
    float a = __ir_fabs(x);
    bool is_negative = x < 0;
    float sine = sinpi(x);
    float result;
    if (a < STIRLING_FROM) {
        float steps = __gamma_steps(a);
        float factorial = __ir_fmad(steps, __gamma_excess(a), steps);
        result =
            __close_divide(is_negative ? PI_float : factorial, is_negative ? sine * factorial : x);
    } else {
        float2 logarithm = __stirling_in_parts(min(a, 50.0f));
        logarithm = is_negative ? -logarithm : logarithm;
        float power = __exp_scaled(logarithm.x, logarithm.y, is_negative ? 64 : 0);
        result = is_negative ? __close_divide(PI_float * power, a * sine) * 0x1p-64f : power;
    }
    return is_negative & (x == __ir_floor(x)) ? NAN : result;
}

// OpenCL sets no bound. The error is small beside the larger of the result and 1.
__elementwise float lgamma(float x)
{
    float a = __ir_fabs(x);
    float log_a = log(a);
    float result;
    if (a < STIRLING_FROM) {
        // Leaving out the factor a, where there is one, keeps the zeros at 1 and 2 exact.
        float rest = a < 2 ? -log_a : log(__gamma_steps(a - 1));
        result = log1p(__gamma_excess(a)) + (a < 1 ? rest - log1p(a) : rest);
    } else {
        result = __ir_fmad(a - 0.5f, log_a - 1, __stirling_rest(a) - 0.5f);
    }
    if (x < 0 && a > 0x1p-30f) {
        result = log(PI_float / __ir_fabs(a * sinpi(a))) - result;
    }
    return (x <= 0) & (x == __ir_floor(x)) ? INFINITY : result;
}

// The sign of gamma(x), or 0 at its poles.
#pragma each T in REAL
__elementwise int __gamma_sign($T x)
{
    $T whole = __ir_floor(x);
    int between_poles = __ir_floor(($T)0.5f * whole) == ($T)0.5f * whole ? 1 : -1;
    return x > 0 ? 1 : x > whole ? between_poles : 0;
}

#pragma each T in REAL, N in ANY_WIDTH, S in WRITABLE_SPACE
$T$N lgamma_r($T$N x, $S int$N *sign)
{
    *sign = __gamma_sign(x);
    return lgamma(x);
}
