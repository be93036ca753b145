// Conversions with saturation and rounding modes. Both arguments are constants in every call, so
// all that is not asked for folds away.

#pragma each T in INTEGER, F in INTEGER
__elementwise $T __convert_$T($F x, int saturate, int mode)
{
    if (saturate && (long)$minF < (long)$minT) {
        x = max(x, ($F)$minT);
    }
    if (saturate && (ulong)$maxF > (ulong)$maxT) {
        x = min(x, ($F)$maxT);
    }
    return ($T)x;
}

// The IR's conversion always saturates.
#pragma each T in INTEGER, F in REAL
__elementwise $T __convert_$T($F x, int saturate, int mode)
{
    if (mode == ROUND_rte) {
        x = __ir_rint(x);
    } else if (mode == ROUND_rtp) {
        x = __ir_ceil(x);
    } else if (mode == ROUND_rtn) {
        x = __ir_floor(x);
    }
    return ($T)x;
}

bool __rounds_away_from_zero(int mode, bool is_negative)
{
    return mode == (is_negative ? ROUND_rtn : ROUND_rtp);
}

// From the nearest value to the one that a directed mode wants, given how its magnitude compares
// with the exact one.
#pragma each T in REAL
$T __redirect($T nearest, bool is_larger, bool is_smaller, int mode)
{
    $iT bits = as_$iT(nearest);
    return as_$T(__rounds_away_from_zero(mode, bits < 0) ? bits + is_smaller : bits - is_larger);
}

#pragma each T in REAL, F in INTEGER
__elementwise $T __convert_$T($F x, int saturate, int mode)
{
    $T result = ($T)x;
    if (mode > ROUND_rte && $bitsF > FRACTION_BITS_$T) {
        // Converting back saturates, and so hides that the largest integers round up.
        $uF rounded = abs(($F)result);
        bool is_larger = (rounded > abs(x)) | (result == ($T)$maxF);
        result = __redirect(result, is_larger, rounded < abs(x), mode);
    }
    return result;
}

__elementwise float __convert_float(double x, int saturate, int mode)
{
    float result = (float)x;
    if (mode > ROUND_rte) {
        double rounded = __ir_fabs((double)result);
        result = __redirect(result, rounded > __ir_fabs(x), rounded < __ir_fabs(x), mode);
    }
    return result;
}

__elementwise float __convert_float(float x, int saturate, int mode)
{
    return x;
}

#pragma each F in REAL
__elementwise double __convert_double($F x, int saturate, int mode)
{
    return x;
}

// Half precision, which is only a storage format.

#define HALF_INFINITY 0x7c00u
#define HALF_REBIAS (112u << 23)

float __half_to_float_by_bits(ushort stored)
{
    uint magnitude = stored & 0x7fffu;
    uint normal = (magnitude << 13) + HALF_REBIAS;
    uint subnormal = as_uint((float)(int)magnitude * 0x1p-24f);
    uint bits = magnitude >= HALF_INFINITY ? normal + HALF_REBIAS : normal;
    bits = magnitude < 0x400u ? subnormal : bits;
    return as_float(bits | (stored & 0x8000u) << 16);
}

float __half_to_float(ushort stored)
{
    return __ir_trait_half_conversions() ? __ir_half_to_float(float, stored)
                                         : __half_to_float_by_bits(stored);
}

ushort __to_half_by_bits(float x, int mode)
{
    uint magnitude = as_uint(x) & ~SIGN_BIT;
    int exponent = magnitude >> 23;
    uint dropped = clamp(126 - exponent, 13, 25);
    uint significand = magnitude - (clamp(exponent - 1, 0, 112) << 23);

    bool to_nearest = mode <= ROUND_rte;
    bool away = __rounds_away_from_zero(mode, as_int(x) < 0);
    uint almost_one = (1u << dropped) - 1;
    uint almost_half = (almost_one >> 1) + (significand >> dropped & 1);
    uint increment = to_nearest ? almost_half : away ? almost_one : 0u;
    uint rounded = (significand + increment) >> dropped;

    bool may_be_infinite = to_nearest | away | (magnitude == as_uint(INFINITY));
    uint finite = min(rounded, may_be_infinite ? HALF_INFINITY : HALF_INFINITY - 1);
    uint quiet_nan = 0x7e00u | (magnitude >> 13 & 0x3ffu);
    return (magnitude > as_uint(INFINITY) ? quiet_nan : finite) | (as_uint(x) >> 16 & 0x8000u);
}

ushort __to_half(float x, int mode)
{
    return __ir_trait_half_conversions() && mode <= ROUND_rte ? __ir_float_to_half(ushort, x)
                                                              : __to_half_by_bits(x, mode);
}

// Marking an inexact float in its last bit keeps the second rounding right.
ushort __to_half(double x, int mode)
{
    float truncated = __convert_float(x, 0, ROUND_rtz);
    return __to_half(as_float(as_uint(truncated) | (truncated != x)), mode);
}
