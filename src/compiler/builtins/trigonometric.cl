// Trigonometric functions and their inverses. double.cl reduces the angles of doubles.
//
// An angle is reduced to a float2: a remainder within about pi/4 of zero, and the bits of a count
// of quarter-turns, of which only the last two matter.

#define TWO_OVER_PI 0x1.45f306p-1f
#define ONE_OVER_PI 0x1.45f306p-2f

// Counting sets the low bits of ROUNDER, so the count is a normal float on every device.
float2 __reduced_angle(float remainder, uint quarters)
{
    return (float2)(remainder, as_float(as_uint(ROUNDER) | (quarters & 3)));
}

// 32 bits of 1/(2 pi), from the bit `shift` of the word `index` on. Two words precede the point.
uint __turns_per_radian(uint index, uint shift)
{
    uint8 words = (uint8)(0u, 0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u,
                          0x4f10e410u);
    return __component(words, index) << shift | __component(words, index + 1) >> 1 >> (31 - shift);
}

// Payne and Hanek's reduction. Bits of 1/(2 pi) that would give whole turns are skipped, and the
// next 96 give the fraction of a turn to 64 bits. No float is within 2^-30 of a multiple of pi/2.
float2 __reduce_large_angle(float a)
{
    uint significand = (as_uint(a) & 0x7fffffu) | 0x800000u;
    uint skipped = (as_uint(a) >> 23) - 150 + 64;
    uint first = __turns_per_radian(skipped / 32, skipped % 32);
    uint second = __turns_per_radian(skipped / 32 + 1, skipped % 32);
    uint third = __turns_per_radian(skipped / 32 + 2, skipped % 32);
    uint low = significand * second + mul_hi(significand, third);
    uint high = significand * first + mul_hi(significand, second) + (low < significand * second);

    // What is left of the nearest quarter-turn, as a sign and a magnitude.
    uint sign = as_int(high << 2) >> 31;
    uint upper = (high << 2 | low >> 30) ^ sign;
    uint lower = (low << 2) ^ sign;
    uint zeros = __ir_clz(upper);
    uint radians = mul_hi(upper << zeros | lower >> (32 - zeros), 0xc90fdaa2u);
    float remainder = (float)(int)(radians >> 1) * __power_of_two_float(-30 - (int)zeros);
    remainder = a < INFINITY ? __flip_sign(remainder, sign) : NAN;
    return __reduced_angle(remainder, (high + 0x20000000u) >> 30);
}

// Takes multiples of pi/2 from a >= 0, in pieces. Without fma the pieces must be short enough for
// their products to be exact.
float2 __reduce_angle(float a)
{
    float rounded = __ir_fmad(a, TWO_OVER_PI, ROUNDER);
    float n = rounded - ROUNDER;
    float r;
    if (__ir_trait_fma()) {
        r = __ir_fma(n, -PI_float / 2, a);
        r = __ir_fma(n, -PI_LOW_float / 2, r);
        r = __ir_fma(n, 0x1.ee59dap-50f, r);
    } else {
        r = __ir_fmad(n, -0x1.92p0f, a);
        r = __ir_fmad(n, -0x1.fb4p-12f, r);
        r = __ir_fmad(n, -0x1.444p-24f, r);
        r = __ir_fmad(n, -0x1.68c234p-39f, r);
    }
    float2 reduced = (float2)(r, rounded);
    if (a > (__ir_trait_fma() ? 0x1p17f : 0x1p13f)) {
        reduced = __reduce_large_angle(a);
    }
    return reduced;
}

#pragma each T in REAL
$T __sin_near_zero($T r)
{
    return __ir_fmad(r * (r * r), __sin_polynomial(r * r), r);
}

#pragma each T in REAL
$T __cos_near_zero($T r)
{
    return __ir_fmad(r * r, __cos_polynomial(r * r), ($T)1);
}

// tan(r + quarters * pi/2)
float __tan_in_quadrant(float r, uint quarters)
{
    float tangent = __ir_fmad(r * (r * r), __tan_polynomial(r * r), r);
    float cotangent = __close_divide(-1, tangent);
    return quarters & 1 ? cotangent : tangent;
}

// sin(r + quarters * pi/2)
#pragma each T in REAL
$T __sin_in_quadrant($T r, uint quarters)
{
    $T sine = __sin_near_zero(r);
    $T cosine = __cos_near_zero(r);
    return __flip_sign(quarters & 1 ? cosine : sine, ($uT)quarters << ($bitsT - 2));
}

float __sin(float x)
{
    float2 reduced = __reduce_angle(__ir_fabs(x));
    return __flip_sign(__sin_in_quadrant(reduced.x, as_uint(reduced.y)), as_uint(x));
}

float __cos(float x)
{
    float2 reduced = __reduce_angle(__ir_fabs(x));
    return __sin_in_quadrant(reduced.x, as_uint(reduced.y) + 1);
}

#pragma each F in sin cos
__elementwise float $F(float x)
{
    return RELAXED_GPU_MATH ? __ir_gpu_$F(x) : __$F(x);
}

__elementwise float tan(float x)
{
    float2 reduced = __reduce_angle(__ir_fabs(x));
    return __flip_sign(__tan_in_quadrant(reduced.x, as_uint(reduced.y)), as_uint(x));
}

#pragma each T in REAL half, N in ANY_WIDTH, S in WRITABLE_SPACE
$T$N sincos($T$N x, $S $T$N *cosine)
{
    *cosine = cos(x);
    return sin(x);
}

// Half-turns reduce exactly. This is |x| less its whole turns.
#pragma each T in REAL
$T __within_turn($T x)
{
    $T a = __ir_fabs(x);
    return a - 2 * __ir_floor(($T)0.5f * a);
}

#pragma each T in REAL
uint __nearest_quarter($T x)
{
    return as_uint((float)__ir_rint(2 * __within_turn(x)) + ROUNDER) & 7;
}

// The angle from the nearest quarter-turn, in radians.
#pragma each T in REAL
$T __past_quarter($T x)
{
    $T a = __within_turn(x);
    $T r = a - ($T)0.5f * __ir_rint(2 * a);
    return __ir_fmad(r, PI_$T, r * PI_LOW_$T);
}

// sin(pi |x| + quarters * pi/2), whose zeros are all +0.
#pragma each T in REAL
$T __sinpi_ahead($T x, uint quarters)
{
    $T sine = __sin_in_quadrant(__past_quarter(x), __nearest_quarter(x) + quarters);
    return as_$T(sine == 0 ? ($uT)0 : as_$uT(sine));
}

#pragma each T in REAL
__elementwise $T sinpi($T x)
{
    return __flip_sign(__sinpi_ahead(x, 0), as_$uT(x));
}

#pragma each T in REAL
__elementwise $T cospi($T x)
{
    return __sinpi_ahead(x, 1);
}

// At the quarter-turns the values are +0, +infinity, -0 and -infinity.
#pragma each T in REAL
__elementwise $T tanpi($T x)
{
    $T r = __past_quarter(x);
    uint quarters = __nearest_quarter(x);
    $T exact = __flip_sign(quarters & 1 ? ($T)INFINITY : ($T)0, ($uT)quarters << ($bitsT - 2));
    $T tangent = __tan_in_quadrant(r, quarters);
    return __flip_sign(r == 0 ? exact : tangent, as_$uT(x));
}

// asin a up to a = 1/2, and beyond it asin sqrt((1 - a) / 2), which is half of acos a.
#pragma each T in REAL
$T __asin_folded($T a)
{
    $T folded = __ir_fmad(a, ($T)-0.5f, ($T)0.5f);
    $T root = __close_sqrt(folded);
    $T square = a > ($T)0.5f ? folded : a * a;
    $T s = a > ($T)0.5f ? root : a;
    return __ir_fmad(s * square, __asin_polynomial(square), s);
}

#pragma each T in REAL
__elementwise $T asin($T x)
{
    $T a = __ir_fabs(x);
    $T angle = __asin_folded(a);
    $T unfolded = __ir_fmad(($T)-2, angle, PI_$T / 2) + PI_LOW_$T / 2;
    return copysign(a > ($T)0.5f ? unfolded : angle, x);
}

#pragma each T in REAL
__elementwise $T acos($T x)
{
    $T a = __ir_fabs(x);
    $T angle = copysign(__asin_folded(a), x);
    $T near_end = __ir_fmad(($T)2, angle, x < 0 ? PI_$T : ($T)0);
    $T near_middle = PI_$T / 2 - (angle - PI_LOW_$T / 2);
    return a > ($T)0.5f ? near_end : near_middle;
}

// half_turns * pi + atan t, for t from -1 to 1.
#pragma each T in REAL
$T __atan_from($T half_turns, $T t)
{
    $T angle = __ir_fmad(t * (t * t), __atan_polynomial(t * t), t);
    return __ir_fmad(half_turns, PI_$T, __ir_fmad(half_turns, PI_LOW_$T, angle));
}

#pragma each T in REAL
__elementwise $T atan($T x)
{
    $T a = __ir_fabs(x);
    $T reciprocal = -1 / min(a, ($T)0x1p64f);
    return copysign(__atan_from(a > 1 ? ($T)0.5f : ($T)0, a > 1 ? reciprocal : a), x);
}

// Measures from the nearest axis.
#pragma each T in REAL
__elementwise $T atan2($T y, $T x)
{
    $T across = __ir_fabs(x);
    $T up = __ir_fabs(y);
    bool is_steep = up > across;
    bool is_left = as_$iT(x) < 0;
    $T quotient = __close_divide(is_steep ? across : up, is_steep ? up : across);
    $T diagonal = up == 0 ? ($T)0 : ($T)1; // two zeros or two infinities have no quotient
    $T t = up == across ? diagonal : quotient;
    $T axis = is_steep ? ($T)0.5f : is_left ? ($T)1 : ($T)0;
    return copysign(__atan_from(axis, is_steep != is_left ? -t : t), y);
}

float __to_half_turns(float angle)
{
    return angle * ONE_OVER_PI;
}

#pragma each F in asin acos atan, T in REAL
__elementwise $T $Fpi($T x)
{
    return __to_half_turns($F(x));
}

#pragma each T in REAL
__elementwise $T atan2pi($T y, $T x)
{
    return __to_half_turns(atan2(y, x));
}
