// Made by polynomials.sollya. Each comment says what p approximates, and its relative error.

// e^x = 1 + x + x^2 p(x) for |x| < 0.347, within 2^-28.
float __exp_polynomial(float x)
{
    float p = 0x1.6a65c8p-10f;
    p = __ir_fmad(p, x, 0x1.12399cp-7f);
    p = __ir_fmad(p, x, 0x1.55589cp-5f);
    p = __ir_fmad(p, x, 0x1.555492p-3f);
    return __ir_fmad(p, x, 0x1.fffffcp-2f);
}

// 2^x = 1 + x p(x) for |x| <= 0.5, within 2^-27.
float __exp2_polynomial(float x)
{
    float p = 0x1.44196ap-13f;
    p = __ir_fmad(p, x, 0x1.5ef81cp-10f);
    p = __ir_fmad(p, x, 0x1.3b2a52p-7f);
    p = __ir_fmad(p, x, 0x1.c6af98p-5f);
    p = __ir_fmad(p, x, 0x1.ebfbep-3f);
    return __ir_fmad(p, x, 0x1.62e43p-1f);
}

// 10^x = 1 + x p(x) for |x| < 0.151, within 2^-27.
float __exp10_polynomial(float x)
{
    float p = 0x1.a8d78ep-3f;
    p = __ir_fmad(p, x, 0x1.1562bp-1f);
    p = __ir_fmad(p, x, 0x1.2bd782p0f);
    p = __ir_fmad(p, x, 0x1.046fa6p1f);
    p = __ir_fmad(p, x, 0x1.53524cp1f);
    return __ir_fmad(p, x, 0x1.26bb1cp1f);
}

// e^x - 1 = x + x^2 p(x) for |x| < 0.347, within 2^-30.
float __expm1_polynomial(float x)
{
    float p = 0x1.a2cb54p-13f;
    p = __ir_fmad(p, x, 0x1.6d309ap-10f);
    p = __ir_fmad(p, x, 0x1.110fc8p-7f);
    p = __ir_fmad(p, x, 0x1.5555p-5f);
    p = __ir_fmad(p, x, 0x1.555556p-3f);
    return __ir_fmad(p, x, 0x1p-1f);
}

// ln(1 + x) = x + x^2 p(x) for -0.293 < x < 0.415, within 2^-24.
float __log_polynomial(float x)
{
    float p = 0x1.66179ep-4f;
    p = __ir_fmad(p, x, -0x1.252084p-3f);
    p = __ir_fmad(p, x, 0x1.318282p-3f);
    p = __ir_fmad(p, x, -0x1.5358eap-3f);
    p = __ir_fmad(p, x, 0x1.98d2a6p-3f);
    p = __ir_fmad(p, x, -0x1.0004b4p-2f);
    p = __ir_fmad(p, x, 0x1.5556f4p-2f);
    return __ir_fmad(p, x, -0x1.fffffap-2f);
}

// ln(1 + x) = x + x^2 p(x) for -0.25 <= x <= 0.5, within 2^-27.
float __log1p_polynomial(float x)
{
    float p = -0x1.7271fp-5f;
    p = __ir_fmad(p, x, 0x1.ad6d0ep-4f);
    p = __ir_fmad(p, x, -0x1.0db938p-3f);
    p = __ir_fmad(p, x, 0x1.2883p-3f);
    p = __ir_fmad(p, x, -0x1.54eac2p-3f);
    p = __ir_fmad(p, x, 0x1.9968fep-3f);
    p = __ir_fmad(p, x, -0x1.00005p-2f);
    p = __ir_fmad(p, x, 0x1.5555a6p-2f);
    return __ir_fmad(p, x, -0x1p-1f);
}

// atanh s = s + s^3 p(s^2) for |s| < 0.172, within 2^-30.
float __atanh_polynomial(float x)
{
    float p = 0x1.31e10ap-3f;
    p = __ir_fmad(p, x, 0x1.995ed6p-3f);
    return __ir_fmad(p, x, 0x1.55557ap-2f);
}

// sin r = r + r^3 p(r^2) for |r| < 0.795, within 2^-27.
float __sin_polynomial(float x)
{
    float p = -0x1.991ad6p-13f;
    p = __ir_fmad(p, x, 0x1.1106c4p-7f);
    return __ir_fmad(p, x, -0x1.555544p-3f);
}

// cos r = 1 + r^2 p(r^2) for |r| < 0.795, within 2^-31.
float __cos_polynomial(float x)
{
    float p = 0x1.9a713cp-16f;
    p = __ir_fmad(p, x, -0x1.6c0e4ap-10f);
    p = __ir_fmad(p, x, 0x1.55554ep-5f);
    return __ir_fmad(p, x, -0x1p-1f);
}

// tan r = r + r^3 p(r^2) for |r| < 0.795, within 2^-29.
float __tan_polynomial(float x)
{
    float p = 0x1.254588p-8f;
    p = __ir_fmad(p, x, -0x1.b24b0ep-14f);
    p = __ir_fmad(p, x, 0x1.67df64p-7f);
    p = __ir_fmad(p, x, 0x1.5bcbeap-6f);
    p = __ir_fmad(p, x, 0x1.baf118p-5f);
    p = __ir_fmad(p, x, 0x1.110d1ap-3f);
    return __ir_fmad(p, x, 0x1.555562p-2f);
}

// asin s = s + s^3 p(s^2) for |s| <= 0.5, within 2^-27.
float __asin_polynomial(float x)
{
    float p = 0x1.594484p-5f;
    p = __ir_fmad(p, x, 0x1.8c57ap-6f);
    p = __ir_fmad(p, x, 0x1.74799ap-5f);
    p = __ir_fmad(p, x, 0x1.330212p-4f);
    return __ir_fmad(p, x, 0x1.5555c8p-3f);
}

// atan t = t + t^3 p(t^2) for |t| <= 1, within 2^-25.
float __atan_polynomial(float x)
{
    float p = 0x1.7eaa64p-9f;
    p = __ir_fmad(p, x, -0x1.0c192ap-6f);
    p = __ir_fmad(p, x, 0x1.61ef5ep-5f);
    p = __ir_fmad(p, x, -0x1.3551p-4f);
    p = __ir_fmad(p, x, 0x1.b4deb6p-4f);
    p = __ir_fmad(p, x, -0x1.230a94p-3f);
    p = __ir_fmad(p, x, 0x1.9978ecp-3f);
    return __ir_fmad(p, x, -0x1.5554dcp-2f);
}

// sinh a = a + a^3 p(a^2) for |a| <= 1, within 2^-25.
float __sinh_polynomial(float x)
{
    float p = 0x1.ab40f2p-13f;
    p = __ir_fmad(p, x, 0x1.10f764p-7f);
    return __ir_fmad(p, x, 0x1.555598p-3f);
}

// tanh a = a + a^3 p(a^2) for |a| <= 0.625, within 2^-27.
float __tanh_polynomial(float x)
{
    float p = -0x1.7527d8p-8f;
    p = __ir_fmad(p, x, 0x1.51fc6cp-6f);
    p = __ir_fmad(p, x, -0x1.b835dep-5f);
    p = __ir_fmad(p, x, 0x1.1106f6p-3f);
    return __ir_fmad(p, x, -0x1.555532p-2f);
}

// erf a = a p(a^2) for |a| <= 1, within 2^-24.
float __erf_polynomial(float x)
{
    float p = -0x1.2682bap-11f;
    p = __ir_fmad(p, x, 0x1.4205bp-8f);
    p = __ir_fmad(p, x, -0x1.b59302p-6f);
    p = __ir_fmad(p, x, 0x1.ce0776p-4f);
    p = __ir_fmad(p, x, -0x1.81266p-2f);
    return __ir_fmad(p, x, 0x1.20dd74p0f);
}

// erf(1 + x) = 1 - e^p(x) for 0 <= x <= 3, within 2^-26.
float __erfc_log_polynomial(float x)
{
    float p = 0x1.8104fap-13f;
    p = __ir_fmad(p, x, -0x1.dc22a8p-10f);
    p = __ir_fmad(p, x, 0x1.438344p-7f);
    p = __ir_fmad(p, x, -0x1.53d948p-5f);
    p = __ir_fmad(p, x, -0x1.afadfep-1f);
    p = __ir_fmad(p, x, -0x1.51c9a2p1f);
    return __ir_fmad(p, x, -0x1.d97fcp0f);
}

// (1 + 2a) e^(a^2) erfc a = 1 + u p(u), where u = a / (a + 2), for 0 <= a <= 10.2, within 2^-26.
float __erfc_polynomial(float x)
{
    float p = -0x1.a2dc78p-3f;
    p = __ir_fmad(p, x, 0x1.3658dep-1f);
    p = __ir_fmad(p, x, -0x1.a9ad5p-2f);
    p = __ir_fmad(p, x, -0x1.69ac1cp-4f);
    p = __ir_fmad(p, x, -0x1.c5aa78p-2f);
    p = __ir_fmad(p, x, 0x1.164b92p-1f);
    p = __ir_fmad(p, x, 0x1.abb366p0f);
    p = __ir_fmad(p, x, -0x1.a4536ap1f);
    return __ir_fmad(p, x, 0x1.be4524p0f);
}

// gamma(2 + x) = 1 + x p(x) for 0 <= x <= 1, within 2^-25.
float __gamma_polynomial(float x)
{
    float p = 0x1.8a4076p-10f;
    p = __ir_fmad(p, x, 0x1.6988aep-8f);
    p = __ir_fmad(p, x, 0x1.03786ep-8f);
    p = __ir_fmad(p, x, 0x1.28bea8p-4f);
    p = __ir_fmad(p, x, 0x1.4fd692p-4f);
    p = __ir_fmad(p, x, 0x1.a5ad9ap-2f);
    return __ir_fmad(p, x, 0x1.b0eedp-2f);
}
