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

// e^x - 1 = x + x^2 p(x) for |x| < 0.347, within 2^-61.
double __expm1_polynomial(double x)
{
    double p = 0x1.1f1b48f64d879p-29;
    p = __ir_fmad(p, x, 0x1.af5fa6fe465p-26);
    p = __ir_fmad(p, x, 0x1.27e512ca78a78p-22);
    p = __ir_fmad(p, x, 0x1.71ddf7d3cad4dp-19);
    p = __ir_fmad(p, x, 0x1.a01a018e28abdp-16);
    p = __ir_fmad(p, x, 0x1.a01a01b015ca8p-13);
    p = __ir_fmad(p, x, 0x1.6c16c16c1aae8p-10);
    p = __ir_fmad(p, x, 0x1.111111110f639p-7);
    p = __ir_fmad(p, x, 0x1.555555555554dp-5);
    p = __ir_fmad(p, x, 0x1.5555555555559p-3);
    return __ir_fmad(p, x, 0x1p-1);
}

// atanh s = s + s^3 p(s^2) for |s| < 0.172, within 2^-65.
double __atanh_polynomial(double x)
{
    double p = 0x1.0e27c40193c8bp-4;
    p = __ir_fmad(p, x, 0x1.0f809807bab6dp-4);
    p = __ir_fmad(p, x, 0x1.3b1f086fc732dp-4);
    p = __ir_fmad(p, x, 0x1.745ce80fb3632p-4);
    p = __ir_fmad(p, x, 0x1.c71c7238c460ep-4);
    p = __ir_fmad(p, x, 0x1.2492492447p-3);
    p = __ir_fmad(p, x, 0x1.9999999999c9dp-3);
    return __ir_fmad(p, x, 0x1.5555555555555p-2);
}

// sin r = r + r^3 p(r^2) for |r| < 0.786, within 2^-57.
double __sin_polynomial(double x)
{
    double p = 0x1.5d8baab8ac3c1p-33;
    p = __ir_fmad(p, x, -0x1.ae5e4c4493c94p-26);
    p = __ir_fmad(p, x, 0x1.71de3555a9ec6p-19);
    p = __ir_fmad(p, x, -0x1.a01a019be941fp-13);
    p = __ir_fmad(p, x, 0x1.111111110f72fp-7);
    return __ir_fmad(p, x, -0x1.5555555555548p-3);
}

// cos r = 1 + r^2 p(r^2) for |r| < 0.786, within 2^-62.
double __cos_polynomial(double x)
{
    double p = -0x1.9000d0707c89ep-37;
    p = __ir_fmad(p, x, 0x1.1eea8de3a81d6p-29);
    p = __ir_fmad(p, x, -0x1.27e4f8fc94edap-22);
    p = __ir_fmad(p, x, 0x1.a01a019e06985p-16);
    p = __ir_fmad(p, x, -0x1.6c16c16c15f41p-10);
    p = __ir_fmad(p, x, 0x1.5555555555552p-5);
    return __ir_fmad(p, x, -0x1p-1);
}

// asin s = s + s^3 p(s^2) for |s| <= 0.5, within 2^-55.
double __asin_polynomial(double x)
{
    double p = 0x1.057029afe1508p-5;
    p = __ir_fmad(p, x, -0x1.09db0f4233b6fp-6);
    p = __ir_fmad(p, x, 0x1.3ff99e79cb3f6p-6);
    p = __ir_fmad(p, x, 0x1.abc8469523b13p-8);
    p = __ir_fmad(p, x, 0x1.8ec3c81cab71dp-7);
    p = __ir_fmad(p, x, 0x1.c6fda3f52eee4p-7);
    p = __ir_fmad(p, x, 0x1.1c6be3114dd26p-6);
    p = __ir_fmad(p, x, 0x1.6e89f42a08b14p-6);
    p = __ir_fmad(p, x, 0x1.f1c72c39c994p-6);
    p = __ir_fmad(p, x, 0x1.6db6db42784f6p-5);
    p = __ir_fmad(p, x, 0x1.333333336e82ep-4);
    return __ir_fmad(p, x, 0x1.555555555539p-3);
}

// atan t = t + t^3 p(t^2) for |t| <= 1, within 2^-57.
double __atan_polynomial(double x)
{
    double p = 0x1.bd8d895ee2e41p-17;
    p = __ir_fmad(p, x, -0x1.4035268f915b7p-13);
    p = __ir_fmad(p, x, 0x1.b51b3565ad01ep-11);
    p = __ir_fmad(p, x, -0x1.7b017fd566e9fp-9);
    p = __ir_fmad(p, x, 0x1.d876f034360e4p-8);
    p = __ir_fmad(p, x, -0x1.c8128f0a760b1p-7);
    p = __ir_fmad(p, x, 0x1.68805d7f15279p-6);
    p = __ir_fmad(p, x, -0x1.ea2f787b19313p-6);
    p = __ir_fmad(p, x, 0x1.2c3eac5975a8bp-5);
    p = __ir_fmad(p, x, -0x1.59abb8069e221p-5);
    p = __ir_fmad(p, x, 0x1.82ddab7ea8d9fp-5);
    p = __ir_fmad(p, x, -0x1.ae5f3e23f221ep-5);
    p = __ir_fmad(p, x, 0x1.e1bbd1a6aa75bp-5);
    p = __ir_fmad(p, x, -0x1.110e548d5d3a5p-4);
    p = __ir_fmad(p, x, 0x1.3b1366fc3e1b4p-4);
    p = __ir_fmad(p, x, -0x1.745d11b5ff0e8p-4);
    p = __ir_fmad(p, x, 0x1.c71c71802d2e7p-4);
    p = __ir_fmad(p, x, -0x1.2492492380988p-3);
    p = __ir_fmad(p, x, 0x1.99999999955ebp-3);
    return __ir_fmad(p, x, -0x1.5555555555526p-2);
}

// sinh a = a + a^3 p(a^2) for |a| <= 1, within 2^-61.
double __sinh_polynomial(double x)
{
    double p = 0x1.b5ff1d43f4842p-41;
    p = __ir_fmad(p, x, 0x1.61164740ba6d7p-33);
    p = __ir_fmad(p, x, 0x1.ae647197944b7p-26);
    p = __ir_fmad(p, x, 0x1.71de3a392e9c7p-19);
    p = __ir_fmad(p, x, 0x1.a01a01a0390cdp-13);
    p = __ir_fmad(p, x, 0x1.1111111111013p-7);
    return __ir_fmad(p, x, 0x1.5555555555556p-3);
}

// tanh a = a + a^3 p(a^2) for |a| <= 0.625, within 2^-56.
double __tanh_polynomial(double x)
{
    double p = -0x1.0d99ac9d5ca0fp-16;
    p = __ir_fmad(p, x, 0x1.438a172b37fa8p-14);
    p = __ir_fmad(p, x, -0x1.df52505047369p-13);
    p = __ir_fmad(p, x, 0x1.3365acb8772e2p-11);
    p = __ir_fmad(p, x, -0x1.7d689346db436p-10);
    p = __ir_fmad(p, x, 0x1.d6cf267af8412p-9);
    p = __ir_fmad(p, x, -0x1.226e161f44647p-7);
    p = __ir_fmad(p, x, 0x1.664f477a5d8bbp-6);
    p = __ir_fmad(p, x, -0x1.ba1ba1b5038eep-5);
    p = __ir_fmad(p, x, 0x1.111111110ac92p-3);
    return __ir_fmad(p, x, -0x1.55555555554ffp-2);
}

// erf a = a p(a^2) for |a| <= 1, within 2^-56.
double __erf_polynomial(double x)
{
    double p = -0x1.ab075f080e19p-31;
    p = __ir_fmad(p, x, 0x1.d6df059e5abaap-27);
    p = __ir_fmad(p, x, -0x1.5bfdc2eb8b63dp-23);
    p = __ir_fmad(p, x, 0x1.b97e2713591bdp-20);
    p = __ir_fmad(p, x, -0x1.f4ca1d668f9e2p-17);
    p = __ir_fmad(p, x, 0x1.f9a2b72673f94p-14);
    p = __ir_fmad(p, x, -0x1.c02db012c5de1p-11);
    p = __ir_fmad(p, x, 0x1.565bccf7d7744p-8);
    p = __ir_fmad(p, x, -0x1.b82ce311edc34p-6);
    p = __ir_fmad(p, x, 0x1.ce2f21a0408c6p-4);
    p = __ir_fmad(p, x, -0x1.812746b0379b2p-2);
    return __ir_fmad(p, x, 0x1.20dd750429b6dp0);
}

// (1 + 2a) e^(a^2) erfc a = p(u), where u = (a - 4) / (a + 4), for 0 <= a <= 27.3, within 2^-54.
double __erfc_polynomial(double x)
{
    double p = -0x1.bc30ea7e3b333p-30;
    p = __ir_fmad(p, x, -0x1.c2f88ea4a3c7p-27);
    p = __ir_fmad(p, x, -0x1.107ca46331889p-27);
    p = __ir_fmad(p, x, 0x1.e84f9da0a52c6p-24);
    p = __ir_fmad(p, x, 0x1.0b39e34fa0bd8p-24);
    p = __ir_fmad(p, x, -0x1.bf3ae85440587p-21);
    p = __ir_fmad(p, x, 0x1.44d76f80e856cp-22);
    p = __ir_fmad(p, x, 0x1.7f9e76d7e917cp-18);
    p = __ir_fmad(p, x, -0x1.78ad8aafb3814p-17);
    p = __ir_fmad(p, x, -0x1.9967ff5b07fc6p-16);
    p = __ir_fmad(p, x, 0x1.3be0fffe09bbap-13);
    p = __ir_fmad(p, x, -0x1.a1de94ae60aadp-13);
    p = __ir_fmad(p, x, -0x1.8d4aa3ace6179p-11);
    p = __ir_fmad(p, x, 0x1.49c671a97f684p-8);
    p = __ir_fmad(p, x, -0x1.0962387a671afp-6);
    p = __ir_fmad(p, x, 0x1.3079edf9aa17bp-5);
    p = __ir_fmad(p, x, -0x1.0fb06dfe8762dp-4);
    p = __ir_fmad(p, x, 0x1.7fee004df8ebap-4);
    p = __ir_fmad(p, x, -0x1.9ddb23c3e597ep-4);
    p = __ir_fmad(p, x, 0x1.16ecefcfa5f54p-4);
    p = __ir_fmad(p, x, 0x1.f7f5df66fcb73p-7);
    p = __ir_fmad(p, x, -0x1.1df1ad154a29bp-3);
    return __ir_fmad(p, x, 0x1.3ba5916e9fd7fp0);
}
