// Float arithmetic beyond what the hardware gives: exact products, fma, remainders and roots.

float __upper_half(float x)
{
    return as_float(as_uint(x) & 0xfffff000u);
}

double __upper_half(double x)
{
    return as_double(as_ulong(x) >> 27 << 27);
}

// x * y - product, where `product` is near x * y. Halves of their bits multiply exactly.
#pragma each T in REAL
$T __product_error($T x, $T y, $T product)
{
    $T error;
    if (__ir_trait_fma()) {
        error = __ir_fma(x, y, -product);
    } else {
        $T x_high = __upper_half(x);
        $T y_high = __upper_half(y);
        error = __ir_fmad(x_high, y_high, -product);
        error = __ir_fmad(x_high, y - y_high, error);
        error = __ir_fmad(x - x_high, y_high, error);
        error = __ir_fmad(x - x_high, y - y_high, error);
    }
    return error;
}

// Applies a correction of a few ULP. Any larger one comes of an overflow or an underflow.
float __corrected(float estimate, float correction)
{
    float sum = estimate + correction;
    return __ir_fabs(correction) < __ir_fabs(estimate) * 0x1p-20f ? sum : estimate;
}

// Division and square root within about 1 ULP, even where the hardware's are looser.
float __close_divide(float x, float y)
{
    float quotient = x / y;
    if (__ir_trait_gpu_math()) {
        quotient = __corrected(quotient, __ir_fmad(-quotient, y, x) / y);
    }
    return quotient;
}

float __close_sqrt(float x)
{
    float root = __ir_fsqrt(x);
    if (__ir_trait_gpu_math()) {
        root = __corrected(root, __ir_fmad(-root, root, x) * (0.5f * __ir_gpu_rsqrt(x)));
    }
    return root;
}

// A finite number as (significand, exponent): an integer of 24 or 53 bits, times a power of two.
#pragma each T in REAL
$iT2 __unpack($T x)
{
    $iT magnitude = as_$uT(x) << 1 >> 1;
    int biased = max((int)(magnitude >> FRACTION_BITS_$T), 1);
    $iT significand = magnitude - (($iT)(biased - 1) << FRACTION_BITS_$T);
    int shift = (int)__ir_clz(significand) - ($bitsT - 1 - FRACTION_BITS_$T);
    return ($iT2)(significand << shift, biased - shift - (EXPONENT_BIAS_$T + FRACTION_BITS_$T));
}

// The float nearest to magnitude * 2^exponent, for a magnitude other than zero.
float __pack(ulong magnitude, int exponent)
{
    int zeros = (int)__ir_clz(magnitude);
    ulong aligned = magnitude << zeros;
    uint significand = (uint)(aligned >> 34) | (aligned << 30 != 0);
    int biased = exponent - zeros + 63 + 127;
    uint dropped = clamp(7 - biased, 6, 31);
    uint almost_half = (1u << (dropped - 1)) - 1 + (significand >> dropped & 1);
    uint bits = ((significand + almost_half) >> dropped) + (clamp(biased - 1, 0, 254) << 23);
    return as_float(min(bits, as_uint(INFINITY)));
}

// Shifts right, and marks in the last bit that some were lost.
ulong __shift_sticky(ulong x, int count)
{
    int bounded = min(count, 63);
    ulong shifted = x >> bounded;
    return shifted | (shifted << bounded != x);
}

float __fma_in_integers(float x, float y, float z)
{
    int2 a = __unpack(x);
    int2 b = __unpack(y);
    int2 c = __unpack(z);
    ulong product = upsample(mul_hi((uint)a.x << 7, (uint)b.x << 7), (uint)a.x * (uint)b.x << 14);
    ulong addend = upsample((uint)c.x << 6, 0u);
    int product_exponent = a.y + b.y - 14;
    int addend_exponent = c.x == 0 ? product_exponent : c.y - 38;
    uint product_sign = as_uint(x) ^ as_uint(y);

    bool product_leads = product_exponent >= addend_exponent;
    long leading = product_leads ? product : addend;
    int distance = abs(product_exponent - addend_exponent);
    long trailing = __shift_sticky(product_leads ? addend : product, distance);
    long sum = as_int(product_sign ^ as_uint(z)) < 0 ? leading - trailing : leading + trailing;
    uint sign = (product_leads ? product_sign : as_uint(z)) ^ (uint)(sum >> 32);
    float result = __flip_sign(__pack(abs(sum), max(product_exponent, addend_exponent)), sign);
    result = sum == 0 ? 0.0f : result;

    // With a zero, infinite or NaN factor the product is exact; otherwise it counts as finite.
    bool is_product_ordinary = (a.x != 0) & (b.x != 0) & isfinite(x) & isfinite(y);
    float plain = __ir_fmad(x, y, z);
    return is_product_ordinary ? (isfinite(z) ? result : z) : plain;
}

// The product is exact in a double. Rounding the sum to odd keeps the second rounding right.
float __fma_in_doubles(float x, float y, float z)
{
    double product = (double)x * (double)y;
    double sum = product + z;
    double from_z = sum - product;
    double error = (product - (sum - from_z)) + (z - from_z);
    long truncated = as_long(sum) + ((as_long(sum) ^ as_long(error)) >> 63);
    double odd = as_double(truncated | 1);
    return (float)(__ir_fabs(error) > 0 ? odd : sum);
}

__elementwise float fma(float x, float y, float z)
{
    float result;
    if (__ir_trait_fma()) {
        result = __ir_fma(x, y, z);
    } else if (__option_unsafe_math) {
        result = __ir_fmad(x, y, z);
    } else if (__ir_trait_fp64()) {
        result = __fma_in_doubles(x, y, z);
    } else {
        result = __fma_in_integers(x, y, z);
    }
    return result;
}

float __reciprocal(float x)
{
    return 1 / x;
}

// Within about 2 ULP, for a number of a float's range, without dividing doubles.
double __reciprocal(double x)
{
    double reciprocal = 1 / (float)x;
    reciprocal = __ir_fmad(reciprocal, __ir_fmad(-x, reciprocal, 1.0), reciprocal);
    return __ir_fmad(reciprocal, __ir_fmad(-x, reciprocal, 1.0), reciprocal);
}

// Divides (significand << shift) by another significand, and gives the remainder and the low bits
// of the quotient. A digit has 4 bits fewer than a significand, so its estimate is off by 1 at most.
#pragma each T in REAL
$iT2 __long_division($iT remainder, $iT divisor, int shift)
{
    $T reciprocal = __reciprocal(($T)divisor);
    $uT quotient = 0;
    do {
        int step = min(shift, FRACTION_BITS_$T - 3);
        $uT digit = ($iT)(($T)remainder * __power_of_two_$T(step) * reciprocal);
        remainder = (($uT)remainder << step) - digit * divisor;
        $iT adjustment = (remainder >= divisor) - (remainder < 0);
        remainder -= adjustment * divisor;
        quotient = (quotient << step) + digit + adjustment;
        shift -= step;
    } while (shift > 0);
    return ($iT2)(remainder, ($iT)quotient);
}

// The bits of what is left of |x| after taking multiples of |y|, and the low bits of their count.
#pragma each T in REAL
$iT2 __reduce_by($T x, $T y, bool to_nearest)
{
    $iT2 a = __unpack(x);
    $iT2 b = __unpack(y);
    // The divisor is doubled, so that an x between y / 2 and y needs no case of its own.
    int shift = a.y - b.y + 1;
    $iT divisor = 2 * max(b.x, ($iT)1 << FRACTION_BITS_$T);
    $iT2 division = __long_division(a.x, divisor, max(shift, 0));
    if (to_nearest) {
        bool goes_up = 2 * division.x + (division.y & 1) > divisor;
        division += ($iT2)(goes_up ? -divisor : 0, ($iT)goes_up);
    }
    $T left = ldexp(($T)division.x, (int)b.y - 1);
    bool is_untouched = (shift < 0) | isinf(y);
    bool is_invalid = !isfinite(x) | !(__ir_fabs(y) > 0);
    left = is_invalid ? NAN : is_untouched ? __ir_fabs(x) : left;
    return ($iT2)(as_$iT(left), is_invalid | is_untouched ? 0 : division.y);
}

__elementwise float fmod(float x, float y)
{
    return __flip_sign(as_float(__reduce_by(x, y, false).x), as_uint(x));
}

__elementwise float remainder(float x, float y)
{
    return __flip_sign(as_float(__reduce_by(x, y, true).x), as_uint(x));
}

__elementwise int __rounded_quotient(float x, float y)
{
    int low_bits = __reduce_by(x, y, true).y & 127;
    return (as_int(x) ^ as_int(y)) < 0 ? -low_bits : low_bits;
}

__elementwise float rsqrt(float x)
{
    return __ir_trait_gpu_math() ? __ir_gpu_rsqrt(x) : 1 / __ir_fsqrt(x);
}

// A third of a float's bits is nearly its cube root. One step of Halley's method follows, and one
// of Newton's.
__elementwise float cbrt(float x)
{
    bool is_small = __ir_fabs(x) < 1;
    float a = __ir_fabs(x) * (is_small ? 0x1p48f : 0x1p-48f);
    float root = as_float(__ir_umulhi(as_uint(a), 0x55555556u) + 0x2a510000u);
    float cube = root * root * root;
    root *= __ir_fmad(2.0f, a, cube) / __ir_fmad(2.0f, cube, a);
    float square = root * root;
    root -= __ir_fmad(square, root, -a) / (3 * square);
    root *= is_small ? 0x1p-16f : 0x1p16f;
    return copysign(isnormal(a) ? root : a, x);
}

__elementwise float hypot(float x, float y)
{
    float larger = max(__ir_fabs(x), __ir_fabs(y));
    float scale = larger > 0x1p60f ? 0x1p-70f : larger < 0x1p-40f ? 0x1p90f : 1.0f;
    float unscale = as_float(2 * as_uint(1.0f) - as_uint(scale));
    float2 scaled = (float2)(x, y) * scale;
    float result = __close_sqrt(dot(scaled, scaled)) * unscale;
    return isinf(x) | isinf(y) ? INFINITY : result;
}
