// The common and geometric functions.

#pragma each T in REAL
__elementwise $T max($T x, $T y)
{
    return x < y ? y : x;
}

#pragma each T in REAL
__elementwise $T min($T x, $T y)
{
    return y < x ? y : x;
}

// The ops test their first operand for NaN, which costs nothing when it is a constant bound.
#pragma each T in REAL
__elementwise $T clamp($T x, $T low, $T high)
{
    return __ir_fmin(high, __ir_fmax(low, x));
}

#pragma each T in REAL
__elementwise $T degrees($T angle)
{
    return angle * ($T)57.295779513082320877;
}

#pragma each T in REAL
__elementwise $T radians($T angle)
{
    return angle * ($T)0.017453292519943295769;
}

#pragma each T in REAL
__elementwise $T mix($T x, $T y, $T weight)
{
    return __ir_fmad(y - x, weight, x);
}

#pragma each T in REAL
__elementwise $T step($T edge, $T x)
{
    return x < edge ? ($T)0 : ($T)1;
}

#pragma each T in REAL
__elementwise $T smoothstep($T low, $T high, $T x)
{
    $T t = clamp((x - low) / (high - low), ($T)0, ($T)1);
    return t * t * __ir_fmad(t, ($T)-2, ($T)3);
}

#pragma each T in REAL
__elementwise $T sign($T x)
{
    $T magnitude = x == 0 ? ($T)0 : ($T)1;
    $T result = copysign(magnitude, x);
    return x != x ? ($T)0 : result;
}

// Geometry

#define SPATIAL 2 3 4

// A sum of squares below SMALL_SQUARE has lost bits to underflow. Scaling the components by GROW
// brings it into range, as SHRINK does one that overflowed.
#define SMALL_SQUARE_float 0x1p-100f
#define SMALL_SQUARE_double 0x1p-900
#define GROW_float 0x1p100f
#define GROW_double 0x1p700
#define SHRINK_float 0x1p-70f
#define SHRINK_double 0x1p-600

#pragma each T in REAL
$T dot($T p, $T q)
{
    return p * q;
}

#pragma each T in REAL
$T dot($T2 p, $T2 q)
{
    return __ir_fmad(p.y, q.y, p.x * q.x);
}

#pragma each T in REAL
$T dot($T3 p, $T3 q)
{
    return __ir_fmad(p.z, q.z, dot(p.xy, q.xy));
}

#pragma each T in REAL
$T dot($T4 p, $T4 q)
{
    return __ir_fmad(p.w, q.w, dot(p.xyz, q.xyz));
}

// Not fused, so that the product of a vector with itself is exactly zero.
#pragma each T in REAL
$T3 cross($T3 p, $T3 q)
{
    return p.yzx * q.zxy - p.zxy * q.yzx;
}

#pragma each T in REAL
$T4 cross($T4 p, $T4 q)
{
    return ($T4)(cross(p.xyz, q.xyz), ($T)0);
}

// A GPU that rounds toward zero stops at the largest number instead of overflowing.
#pragma each T in REAL
bool __is_out_of_range($T square)
{
    return !__option_fast_relaxed_math & ((square < SMALL_SQUARE_$T) | (square >= $maxT));
}

#pragma each T in REAL
$T length($T p)
{
    return __ir_fabs(p);
}

#pragma each T in REAL, N in SPATIAL
$T length($T$N p)
{
    $T square = dot(p, p);
    $T unscale = 1;
    if (__is_out_of_range(square)) {
        $T$N scaled = p * (square < 1 ? GROW_$T : SHRINK_$T);
        unscale = square < 1 ? 1 / GROW_$T : 1 / SHRINK_$T;
        square = dot(scaled, scaled);
    }
    return __ir_fsqrt(square) * unscale;
}

#pragma each T in REAL, N in "" SPATIAL
$T distance($T$N p, $T$N q)
{
    return length(p - q);
}

#pragma each T in REAL
$T normalize($T p)
{
    $T unit = copysign(($T)1, p);
    return __ir_fabs(p) > 0 ? unit : p;
}

#pragma each T in REAL
__elementwise $T __direction_of_infinity($T x)
{
    return copysign(isinf(x) ? ($T)1 : ($T)0, x);
}

// Shrinking comes last and growing first, so that neither takes bits from a small component.
#pragma each T in REAL, N in SPATIAL
$T$N __normalize_extreme($T$N p, bool is_small)
{
    $T last_factor = is_small ? ($T)1 : SHRINK_$T;
    p *= is_small ? GROW_$T : ($T)1;
    $T square = dot(p * last_factor, p * last_factor);
    if (square >= $maxT) {
        p = __direction_of_infinity(p);
        square = dot(p, p);
        last_factor = 1;
    }
    return p * rsqrt(square == 0 ? ($T)1 : square) * last_factor;
}

#pragma each T in REAL, N in SPATIAL
$T$N normalize($T$N p)
{
    $T square = dot(p, p);
    $T$N unit = p * rsqrt(square == 0 ? ($T)1 : square);
    if (__is_out_of_range(square)) {
        unit = __normalize_extreme(p, square < 1);
    }
    return unit;
}

#pragma each N in "" SPATIAL
float fast_length(float$N p)
{
    return __ir_fsqrt(dot(p, p));
}

#pragma each N in "" SPATIAL
float fast_distance(float$N p, float$N q)
{
    return fast_length(p - q);
}

#pragma each N in "" SPATIAL
float$N fast_normalize(float$N p)
{
    float square = dot(p, p);
    return p * rsqrt(square == 0 ? 1.0f : square);
}
