// The operators of 128-bit integers, which front/opencl_c/lower/int128.c calls. Such an integer is
// passed as two words, just as a ulong2 is, so each function takes whichever type suits it.
//
// Most of these integers are small, and are wide only because a literal ends in LL. The formulas
// are chosen so that the optimiser, which knows each value's range, reduces them to 64-bit code.

// How far the high word is from repeating the low word's sign. It folds to 0 for an extended long.
long __int128_excess(ulong2 x)
{
    return x.hi - ((long)x.lo >> 63);
}

ulong2 __int128_with_excess(long low, long excess)
{
    return (ulong2)(low, excess + (low >> 63));
}

bool __int128_are_longs(ulong2 x, ulong2 y)
{
    return (__int128_excess(x) | __int128_excess(y)) == 0;
}

// What a signed sum or difference carries out of 64 bits, given half of its exact value.
long __int128_signed_carry(long halved)
{
    return ((halved >> 62) + 1) >> 1;
}

ulong2 __uint128_add(ulong2 x, ulong2 y)
{
    return (ulong2)(x.lo + y.lo, x.hi + y.hi + (ULONG_MAX - x.lo < y.lo));
}

ulong2 __int128_add(ulong2 x, ulong2 y)
{
    long halved = ((long)x.lo >> 1) + ((long)y.lo >> 1) + (x.lo & y.lo & 1);
    long excess = __int128_excess(x) + __int128_excess(y) + __int128_signed_carry(halved);
    return __int128_with_excess(x.lo + y.lo, excess);
}

ulong2 __uint128_subtract(ulong2 x, ulong2 y)
{
    return (ulong2)(x.lo - y.lo, x.hi - y.hi - (x.lo < y.lo));
}

ulong2 __int128_subtract(ulong2 x, ulong2 y)
{
    long halved = ((long)x.lo >> 1) - ((long)y.lo >> 1) - (~x.lo & y.lo & 1);
    long excess = __int128_excess(x) - __int128_excess(y) + __int128_signed_carry(halved);
    return __int128_with_excess(x.lo - y.lo, excess);
}

ulong2 __uint128_multiply(ulong2 x, ulong2 y)
{
    return (ulong2)(x.lo * y.lo, __ir_umulhi(x.lo, y.lo) + x.hi * y.lo + x.lo * y.hi);
}

ulong2 __int128_multiply(ulong2 x, ulong2 y)
{
    ulong crossed = __int128_excess(x) * y.lo + x.lo * __int128_excess(y);
    return (ulong2)(x.lo * y.lo, __ir_smulhi(x.lo, y.lo) + crossed);
}

// A shift of a word takes its count modulo 64, and these take theirs modulo 128.
ulong2 __uint128_shift_left(ulong2 x, ulong2 count)
{
    uint n = count.lo;
    bool is_near = (n & 64) == 0;
    ulong low = x.lo << n;
    ulong high = x.hi << n | x.lo >> 1 >> (63 - n);
    return (ulong2)(is_near ? low : 0, is_near ? high : low);
}

ulong2 __uint128_shift_right(ulong2 x, ulong2 count)
{
    uint n = count.lo;
    bool is_near = (n & 64) == 0;
    ulong low = x.lo >> n | x.hi << 1 << (63 - n);
    ulong high = x.hi >> n;
    return (ulong2)(is_near ? low : high, is_near ? high : 0);
}

ulong2 __int128_shift_right(ulong2 x, ulong2 count)
{
    uint n = count.lo;
    bool is_near = (n & 64) == 0;
    long low = ((long)x.lo >> n) + (__int128_excess(x) << 1 << (63 - n));
    long high = (long)x.hi >> n;
    return (ulong2)(is_near ? low : high, is_near ? high : (long)x.hi >> 63);
}

bool __uint128_equal(ulong2 x, ulong2 y)
{
    return __ir_and((bool)(x.lo == y.lo), __int128_are_longs(x, y) | (x.hi == y.hi));
}

#pragma each U in "" u
bool __$Uint128_less(ulong2 x, ulong2 y)
{
    bool is_less = __ir_select(x.hi == y.hi, (bool)(x.lo < y.lo), ($Ulong)x.hi < ($Ulong)y.hi);
    return __ir_select(__int128_are_longs(x, y), (bool)(($Ulong)x.lo < ($Ulong)y.lo), is_less);
}

// One 32-bit digit of a long division by a divisor whose top bit is set. The estimate from the
// divisor's leading digit is at most 2 too large.
ulong __uint128_quotient_digit(__uint128_t rest, ulong divisor)
{
    ulong digit = min((ulong)(rest >> 32) / (divisor >> 32), 0xfffffffful);
    __uint128_t left = rest - (__uint128_t)digit * divisor;
    return digit - (ulong)(left >> 127) - (ulong)((left + divisor) >> 127);
}

// The divisor's top bit is set, and the quotient fits 64 bits.
ulong __uint128_divide_normalized(__uint128_t x, ulong divisor)
{
    ulong upper = __uint128_quotient_digit(x >> 32, divisor);
    __uint128_t rest = x - ((__uint128_t)upper * divisor << 32);
    return upper << 32 | __uint128_quotient_digit(rest, divisor);
}

// A divisor of one word takes two steps of long division. For a longer one, its leading 64 bits
// give the quotient, or one more. The two cases share a step, which is most of the code.
__uint128_t __uint128_long_division(__uint128_t x, __uint128_t y)
{
    bool is_short = y >> 64 == 0;
    ulong leading = is_short ? y : y >> 64;
    uint shift = clz(leading);
    ulong upper = is_short ? (ulong)(x >> 64) / leading : 0;
    __uint128_t rest = is_short ? (x - ((__uint128_t)(upper * leading) << 64)) << shift : x >> 1;
    ulong lower = __uint128_divide_normalized(rest, is_short ? leading << shift : y << shift >> 64);
    if (is_short) {
        return y == 0 ? 0 : (__uint128_t)upper << 64 | lower;
    }
    ulong estimate = sub_sat(lower >> (63 - shift), 1ul);
    return estimate + (x - estimate * y >= y);
}

// As for the narrower types, x / 0 and x % 0 are 0.
__uint128_t __uint128_divide(__uint128_t x, __uint128_t y)
{
    return (x | y) >> 64 == 0 ? (ulong)x / (ulong)y : __uint128_long_division(x, y);
}

__uint128_t __uint128_remainder(__uint128_t x, __uint128_t y)
{
    if ((x | y) >> 64 == 0) {
        return (ulong)x % (ulong)y;
    }
    return y == 0 ? 0 : x - __uint128_long_division(x, y) * y;
}

__uint128_t __uint128_negate_if(bool condition, __uint128_t x)
{
    return condition ? -x : x;
}

__uint128_t __int128_magnitude(__int128_t x)
{
    return __uint128_negate_if(x < 0, x);
}

__int128_t __int128_long_division(__int128_t x, __int128_t y)
{
    __uint128_t size = __uint128_long_division(__int128_magnitude(x), __int128_magnitude(y));
    return __uint128_negate_if((x ^ y) < 0, size);
}

__int128_t __int128_divide(__int128_t x, __int128_t y)
{
    bool overflows_long = ((long)x == LONG_MIN) & ((long)y == -1);
    if (__int128_are_longs(as_ulong2(x), as_ulong2(y)) & !overflows_long) {
        return (long)x / (long)y;
    }
    return __int128_long_division(x, y);
}

__int128_t __int128_remainder(__int128_t x, __int128_t y)
{
    if (__int128_are_longs(as_ulong2(x), as_ulong2(y))) {
        return (long)x % (long)y;
    }
    return y == 0 ? 0 : x - __int128_long_division(x, y) * y;
}

// Keeps the leading 64 bits, the lowest of which also says whether any others were set.
#pragma each T in REAL
$T __uint128_to_$T(__uint128_t x)
{
    if (x >> 64 == 0) {
        return (ulong)x;
    }
    uint dropped = 64 - clz((ulong)(x >> 64));
    ulong leading = (ulong)(x >> dropped) | ((ulong)x << (64 - dropped) != 0);
    return ($T)leading * as_$T(($uT)(EXPONENT_BIAS_$T + dropped) << FRACTION_BITS_$T);
}

#pragma each T in REAL
$T __int128_to_$T(__int128_t x)
{
    if (x == (long)x) {
        return (long)x;
    }
    $T size = __uint128_to_$T(__int128_magnitude(x));
    return x < 0 ? -size : size;
}

// As for the narrower types, these saturate, and NaN gives 0. No step rounds.
#pragma each T in REAL
__uint128_t __uint128_from_$T($T x)
{
    if (!(x >= 0x1p64f)) {
        return (ulong)x;
    }
    $T high = __ir_ftrunc(x * 0x1p-64f);
    ulong low = high < 0x1p64f ? (ulong)(x - high * 0x1p64f) : ULONG_MAX;
    return (__uint128_t)(ulong)high << 64 | low;
}

#pragma each T in REAL
__int128_t __int128_from_$T($T x)
{
    if (!(fabs(x) >= 0x1p63f)) {
        return (long)x;
    }
    __uint128_t size = __uint128_from_$T(fabs(x));
    __uint128_t limit = (~0ULL >> 1) + (x < 0);
    return __uint128_negate_if(x < 0, size < limit ? size : limit);
}
