// What a GPU lacks for doubles: the C library's functions, and correctly rounded arithmetic. Only
// shader/lower_missing_ops.c calls these. A double2 is one number in two parts, as in double.cl.

#define DOUBLE_INFINITY (double)INFINITY
#define DOUBLE_NAN (double)NAN

// Correctly rounded arithmetic

// The double nearest to magnitude * 2^exponent, for a magnitude other than zero.
double __pack_double(ulong magnitude, int exponent)
{
    int zeros = (int)__ir_clz(magnitude);
    ulong significand = __shift_sticky(magnitude << zeros, 2);
    int biased = exponent - zeros + 63 + 1023;
    int dropped = clamp(10 - biased, 9, 63);
    ulong almost_half = (1ul << (dropped - 1)) - 1 + (significand >> dropped & 1);
    ulong bits = ((significand + almost_half) >> dropped) + ((ulong)clamp(biased - 1, 0, 2046) << 52);
    return as_double(min(bits, as_ulong(DOUBLE_INFINITY)));
}

// As __shift_sticky, for an integer of 128 bits.
ulong2 __shift_wide_sticky(ulong2 x, int count)
{
    ulong2 bounded = (ulong2)(min(count, 127), 0);
    ulong2 shifted = __uint128_shift_right(x, bounded);
    ulong2 lost = __uint128_shift_left(shifted, bounded) ^ x;
    return (ulong2)(shifted.lo | ((lost.lo | lost.hi) != 0), shifted.hi);
}

// As __fma_in_integers, with twice the bits.
double __exact_fma(double x, double y, double z)
{
    long2 a = __unpack(x);
    long2 b = __unpack(y);
    long2 c = __unpack(z);
    ulong2 product = __uint128_multiply((ulong2)(a.x << 10, 0), (ulong2)(b.x << 10, 0));
    ulong2 addend = (ulong2)(0, c.x << 9);
    int product_exponent = a.y + b.y - 20;
    int addend_exponent = c.x == 0 ? product_exponent : c.y - 73;
    ulong product_sign = as_ulong(x) ^ as_ulong(y);

    bool product_leads = product_exponent >= addend_exponent;
    ulong2 leading = product_leads ? product : addend;
    int distance = abs(product_exponent - addend_exponent);
    ulong2 trailing = __shift_wide_sticky(product_leads ? addend : product, distance);
    ulong2 sum = (long)(product_sign ^ as_ulong(z)) < 0 ? __uint128_subtract(leading, trailing)
                                                        : __uint128_add(leading, trailing);
    ulong sign = (product_leads ? product_sign : as_ulong(z)) ^ sum.hi;
    sum = (long)sum.hi < 0 ? __uint128_subtract((ulong2)0, sum) : sum;
    int excess = 64 - (int)__ir_clz(sum.hi);
    ulong magnitude = __shift_wide_sticky(sum, excess).lo;
    double result = __pack_double(magnitude, max(product_exponent, addend_exponent) + excess);
    result = magnitude == 0 ? 0.0 : __flip_sign(result, sign);

    bool is_product_ordinary = (a.x != 0) & (b.x != 0) & isfinite(x) & isfinite(y);
    double plain = __ir_fmad(x, y, z);
    return is_product_ordinary ? (isfinite(z) ? result : z) : plain;
}

double __exact_divide(double x, double y)
{
    long2 a = __unpack(x);
    long2 b = __unpack(y);
    long2 division = __long_division(a.x, 2 * max(b.x, 1l << 52), 58);
    double quotient = __pack_double(division.y | (division.x != 0), a.y - b.y - 57);

    // With a zero, an infinity or NaN, it does not matter which ordinary number the other is.
    double special = (__is_ordinary(x) ? 1.0f : (float)x) / (__is_ordinary(y) ? 1.0f : (float)y);
    quotient = __is_ordinary(x) & __is_ordinary(y) ? quotient : __ir_fabs(special);
    return __flip_sign(quotient, as_ulong(x) ^ as_ulong(y));
}

// Finds the integer root of significand * 2^56. What an estimate leaves of that fits 64 bits.
double __exact_sqrt(double x)
{
    long2 a = __unpack(x);
    long significand = a.x << (a.y & 1);
    double square = (double)significand * 0x1p56;
    double estimate = __ir_fsqrt((float)square);
    double half_reciprocal = 0.5 * __reciprocal(estimate);
    for (int step = 0; step < 2; step++) {
        estimate += (square - estimate * estimate) * half_reciprocal;
    }
    long root = (long)estimate;
    root += (long)((double)((significand << 56) - root * root) * half_reciprocal);
    long rest = (significand << 56) - root * root;
    root += (rest > 2 * root) - (rest < 0);
    bool is_inexact = root * root != significand << 56;
    double result = __pack_double(2 * root | is_inexact, (int)(a.y >> 1) - 29);
    return x < 0 ? DOUBLE_NAN : __is_ordinary(x) ? result : x;
}

double __exact_trunc(double x)
{
    int exponent = (int)(as_ulong(x) >> 52 & 0x7ff) - 1023;
    ulong fraction = exponent < 0 ? LONG_MAX : 0xfffffffffffff >> min(exponent, 52);
    return as_double(as_ulong(x) & ~fraction);
}

double __exact_floor(double x)
{
    double whole = __exact_trunc(x);
    return x < whole ? whole - 1 : whole;
}

double __exact_ceil(double x)
{
    double whole = __exact_trunc(x);
    return whole < x ? whole + 1 : whole;
}

double __exact_rint(double x)
{
    double a = __ir_fabs(x);
    return a < 0x1p52 ? copysign(a + 0x1p52 - 0x1p52, x) : x;
}

// The C library's functions

#pragma each F in acos acosh asin asinh atan atanh cosh erf erfc exp exp2 expm1
double __own_$F(double x)
{
    return $F(x);
}

#pragma each F in log log10 log1p log2 sinh tanh
double __own_$F(double x)
{
    return $F(x);
}

double __own_atan2(double y, double x)
{
    return atan2(y, x);
}

double __own_fmod(double x, double y)
{
    return __flip_sign(as_double(__reduce_by(x, y, false).x), as_ulong(x));
}

double __own_remainder(double x, double y)
{
    return __flip_sign(as_double(__reduce_by(x, y, true).x), as_ulong(x));
}

double __own_hypot(double x, double y)
{
    double larger = max(__ir_fabs(x), __ir_fabs(y));
    double scale = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-400 ? 0x1p600 : 1.0;
    double unscale = as_double(2 * as_ulong(1.0) - as_ulong(scale));
    double2 scaled = (double2)(x, y) * scale;
    return isinf(x) | isinf(y) ? DOUBLE_INFINITY : __ir_fsqrt(dot(scaled, scaled)) * unscale;
}

// Two steps of Newton's method follow the root of a float.
double __own_cbrt(double x)
{
    int third = __frexp_exponent(x) / 3;
    double a = ldexp(x, -3 * third);
    float first = cbrt((float)a);
    double slope = 1 / (3 * first * first);
    double root = first;
    for (int step = 0; step < 2; step++) {
        root -= __ir_fmad(root * root, root, -a) * slope;
    }
    return __is_ordinary(x) ? root * __power_of_two_double(third) : x;
}

// The sum of two numbers in parts, whichever is larger.
double2 __sum_in_parts(double2 x, double2 y)
{
    bool x_leads = __ir_fabs(x.x) > __ir_fabs(y.x);
    double2 sum = __ordered_sum(x_leads ? x.x : y.x, x_leads ? y.x : x.x);
    return __ordered_sum(sum.x, sum.y + (x.y + y.y));
}

// As __log_in_parts, but with about 12 extra bits, which the largest powers need.
double2 __precise_log(double x)
{
    double2 split = __split_for_log(x);
    double f = split.x;
    double reciprocal = __reciprocal(2 + f);
    double2 s = (double2)(f * reciprocal, 0.0);
    s.y = -__product_error(s.x, f, __ir_fmad(-2.0, s.x, f)) * reciprocal;

    // atanh s = s + s^3 (1/3 + s^2/5 + s^4/7 + ...)
    double2 square = __product_in_parts(s, s);
    double series = 0;
    for (int odd = 25; odd >= 5; odd -= 2) {
        series = (series + 1.0 / odd) * square.x;
    }
    double2 third = __ordered_sum(0x1.5555555555555p-2, series + 0x1.5555555555555p-56);
    double2 rest = __product_in_parts(__product_in_parts(square, s), third);
    double2 whole = __ordered_sum(split.y * LN2_HEAD_double, split.y * LN2_TAIL_double);
    return __sum_in_parts(whole, 2 * __sum_in_parts(s, rest));
}

double __own_pow(double x, double y)
{
    double a = __ir_fabs(x);
    double2 logarithm = __precise_log(a);
    logarithm.x = __log_special_cases(a, logarithm.x);
    double2 exponent = __product_in_parts(logarithm, (double2)(y, 0.0));
    double power = __exp_scaled(exponent.x, __ir_fabs(exponent.x) < 800 ? exponent.y : 0.0, 0);
    return __power_of_signed(x, y, power);
}

// 64 bits of 1/(2 pi). 32 bits precede the point.
ulong __word_of_turns(uint index)
{
    ulong16 first = (ulong16)(0x28be60db, 0x9391054a7f09d5f4, 0x7d4d377036d8a566, 0x4f10e4107f9458ea,
                              0xf7aef1586dc91b8e, 0x909374b801924bba, 0x827464873f877ac7,
                              0x2c4a69cfba208d7d, 0x4baed1213a671c09, 0xad17df904e64758e,
                              0x60d4ce7d272117e2, 0xef7e4a0ec7fe25ff, 0xf7816603fbcbc462,
                              0xd6829b47db4d9fb3, 0xc9f2c26dd3d18fd9, 0xa797fa8b5d49eeb1);
    ulong4 last = (ulong4)(0xfaf97c5ecf41ce7d, 0xe294a4ba9afed7ec, 0x47e357421580cc11, 0);
    return __ir_select((bool)(index < 16), __component(first, index), __component(last, index));
}

// As for a float, with 192 bits of 1/(2 pi). No double is within 2^-62 of a multiple of pi/2.
double2 __reduce_large_angle(double a)
{
    ulong significand = (as_ulong(a) & 0xfffffffffffff) | 1ul << 52;
    uint skipped = (uint)(as_ulong(a) >> 52) - 1075 + 32;
    uint index = skipped / 64;
    ulong4 words = (ulong4)(__word_of_turns(index), __word_of_turns(index + 1),
                            __word_of_turns(index + 2), __word_of_turns(index + 3));
    ulong3 bits = words.xyz << (skipped % 64) | words.yzw >> 1 >> (63 - skipped % 64);
    ulong low = significand * bits.y + mul_hi(significand, bits.z);
    ulong high = significand * bits.x + mul_hi(significand, bits.y) + (low < significand * bits.y);

    ulong sign = (long)(high << 2) >> 63;
    ulong upper = (high << 2 | low >> 62) ^ sign;
    ulong lower = (low << 2) ^ sign;
    int zeros = (int)__ir_clz(upper);
    ulong radians = mul_hi(upper << zeros | lower >> (64 - zeros), 0xc90fdaa22168c235ul);
    double remainder = (double)(long)(radians >> 1) * __power_of_two_double(-62 - zeros);
    remainder = a < DOUBLE_INFINITY ? __flip_sign(remainder, sign) : DOUBLE_NAN;
    return (double2)(remainder, as_double(as_ulong(DOUBLE_ROUNDER) | (high + (1ul << 61)) >> 62));
}

#pragma each F in sin cos tan
double __own_$F(double x)
{
    double a = __ir_fabs(x);
    double2 reduced = a > LARGE_ANGLE ? __reduce_large_angle(a) : __reduce_angle(a);
    double r = reduced.x;
    uint quarters = (uint)as_ulong(reduced.y);
    return OF_REDUCED_$F;
}

// ln gamma(z) - ((z - 1/2) ln z - z), by Stirling's series, for z from STIRLING_FROM on.
double2 __stirling_rest(double z)
{
    double t = 1 / z;
    double series = __ir_fmad(t * t, -3617.0 / 122400, 1.0 / 156);
    series = __ir_fmad(t * t, series, -691.0 / 360360);
    series = __ir_fmad(t * t, series, 1.0 / 1188);
    series = __ir_fmad(t * t, series, -1.0 / 1680);
    series = __ir_fmad(t * t, series, 1.0 / 1260);
    series = __ir_fmad(t * t, series, -1.0 / 360);
    series = __ir_fmad(t * t, series, 1.0 / 12);
    return __ordered_sum(0x1.d67f1c864beb5p-1, __ir_fmad(t, series, -0x1.65b5a1b7ff5dfp-55));
}

// ln |gamma(x)|, where `a` is |x| and lies between 2^-60 and 2^60. A small one is raised by
// gamma(a + 1) = a gamma(a), and a negative x reflected.
double2 __log_gamma(double x, double a)
{
    double2 z = (double2)(a, 0.0);
    double2 divisor = (double2)(1.0, 0.0);
    while (z.x < STIRLING_FROM) {
        divisor = __product_in_parts(divisor, z);
        z = __sum_in_parts(z, (double2)(1.0, 0.0));
    }
    if (x < 0) {
        double sine = __ir_fabs(a * sinpi(x)) * (1 / PI_double);
        divisor = __product_in_parts(divisor, (double2)(1 / sine, 0.0));
    }
    double2 logarithm = __precise_log(z.x);
    double2 result = __product_in_parts(logarithm, __ordered_sum(z.x, -0.5));
    result = __sum_in_parts(result, (double2)(-z.x, z.y * (logarithm.x - 0.5 / z.x)));
    result = __sum_in_parts(result, __stirling_rest(z.x));
    result = __sum_in_parts(result, -__precise_log(divisor.x) - (double2)(0.0, divisor.y / divisor.x));
    return x < 0 ? -result : result;
}

double __own_tgamma(double x)
{
    double a = __ir_fabs(x);
    double2 logarithm = __log_gamma(x, clamp(a, 0x1p-60, 200.0));
    int sign = __gamma_sign(x);
    double result = sign == 0 ? DOUBLE_NAN : sign * __exp_scaled(logarithm.x, logarithm.y, 0);
    return a < 0x1p-60 ? 1 / x : result;
}

double __own_lgamma(double x)
{
    double a = __ir_fabs(x);
    double result = __log_gamma(x, clamp(a, 0x1p-60, 0x1p60)).x;
    if (!((a >= 0x1p-60) & (a <= 0x1p60))) {
        result = a < 1 ? -log(a) : a * (log(a) - 1);
    }
    result = (x == 1) | (x == 2) ? 0.0 : result;
    return (x <= 0) & (x == __ir_floor(x)) ? DOUBLE_INFINITY : result;
}
