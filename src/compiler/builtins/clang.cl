// Clang's __builtin_ functions, as far as they can be written in OpenCL C. A name that is here
// exists for programs and for __has_builtin; front/opencl_c/builtin_names.c lists the others.

// The types that a name's suffix stands for.
#define UNSIGNED_OF_b uchar
#define UNSIGNED_OF_s ushort
#define UNSIGNED_OF_ uint
#define UNSIGNED_OF_l ulong
#define UNSIGNED_OF_ll __uint128_t
#define UNSIGNED_OF_8 uchar
#define UNSIGNED_OF_16 ushort
#define UNSIGNED_OF_32 uint
#define UNSIGNED_OF_64 ulong
#define SIGNED_OF_ int
#define SIGNED_OF_l long
#define SIGNED_OF_ll __int128_t
#define REAL_OF_f16 half
#define REAL_OF_f float
#define REAL_OF_ double

#define LONGS "" l ll
#define PRECISIONS f16 f ""

// Bits. Counting the zeros of 0 gives the width, where Clang leaves it undefined.

#pragma each F in clz ctz popcount, W in s "" l
int __builtin_$F$W(UNSIGNED_OF_$W x)
{
    return $F(x);
}

int __builtin_clzll(__uint128_t x)
{
    ulong high = x >> 64;
    return clz(high) + (high == 0 ? clz((ulong)x) : 0);
}

int __builtin_ctzll(__uint128_t x)
{
    ulong low = x;
    return ctz(low) + (low == 0 ? ctz((ulong)(x >> 64)) : 0);
}

int __builtin_popcountll(__uint128_t x)
{
    return popcount((ulong)x) + popcount((ulong)(x >> 64));
}

#pragma each W in LONGS
int __builtin_parity$W(UNSIGNED_OF_$W x)
{
    return __builtin_popcount$W(x) & 1;
}

#pragma each W in LONGS
int __builtin_ffs$W(SIGNED_OF_$W x)
{
    return x == 0 ? 0 : __builtin_ctz$W(x) + 1;
}

#pragma each W in LONGS
int __builtin_clrsb$W(SIGNED_OF_$W x)
{
    return __builtin_clz$W(x < 0 ? ~x : x) - 1;
}

#pragma each W in LONGS
SIGNED_OF_$W __builtin_$Wabs(SIGNED_OF_$W x)
{
    return x < 0 ? -x : x;
}

uchar __reverse_bytes(uchar x)
{
    return x;
}

ushort __reverse_bytes(ushort x)
{
    return rotate(x, (ushort)8);
}

uint __reverse_bytes(uint x)
{
    return rotate(x & 0x00ff00ffu, 24u) | rotate(x & 0xff00ff00u, 8u);
}

ulong __reverse_bytes(ulong x)
{
    return upsample(__reverse_bytes((uint)x), __reverse_bytes((uint)(x >> 32)));
}

#pragma each W in 16 32 64
UNSIGNED_OF_$W __builtin_bswap$W(UNSIGNED_OF_$W x)
{
    return __reverse_bytes(x);
}

#pragma each T in UNSIGNED
$T __reverse_bits($T value)
{
    $T x = __reverse_bytes(value);
    x = (x >> 4 & ($T)0x0f0f0f0f0f0f0f0f) | (x & ($T)0x0f0f0f0f0f0f0f0f) << 4;
    x = (x >> 2 & ($T)0x3333333333333333) | (x & ($T)0x3333333333333333) << 2;
    return (x >> 1 & ($T)0x5555555555555555) | (x & ($T)0x5555555555555555) << 1;
}

#pragma each W in 8 16 32 64
UNSIGNED_OF_$W __builtin_bitreverse$W(UNSIGNED_OF_$W x)
{
    return __reverse_bits(x);
}

#pragma each W in 8 16 32 64
UNSIGNED_OF_$W __builtin_rotateleft$W(UNSIGNED_OF_$W x, UNSIGNED_OF_$W count)
{
    return rotate(x, count);
}

#pragma each W in 8 16 32 64
UNSIGNED_OF_$W __builtin_rotateright$W(UNSIGNED_OF_$W x, UNSIGNED_OF_$W count)
{
    return rotate(x, (UNSIGNED_OF_$W)(0 - count));
}

// Overflow. The front end calls these when the operands fit the result's type.

#pragma each T in SIGNED
bool __add_overflows($T x, $T y)
{
    $T sum = __ir_add(x, y);
    return ((sum ^ x) & (sum ^ y)) < 0;
}

#pragma each T in SIGNED
bool __sub_overflows($T x, $T y)
{
    return ((x ^ y) & (x ^ __ir_sub(x, y))) < 0;
}

#pragma each T in SIGNED
bool __mul_overflows($T x, $T y)
{
    return mul_hi(x, y) != __ir_mul(x, y) >> ($bitsT - 1);
}

#pragma each T in UNSIGNED
bool __add_overflows($T x, $T y)
{
    return __ir_add(x, y) < x;
}

#pragma each T in UNSIGNED
bool __sub_overflows($T x, $T y)
{
    return x < y;
}

#pragma each T in UNSIGNED
bool __mul_overflows($T x, $T y)
{
    return mul_hi(x, y) != 0;
}

// It calls these for any other types. Each number is 128 bits, and a 129th that is set if it is
// negative.

bool __add_differs(__uint128_t x, int x_sign, __uint128_t y, int y_sign, __uint128_t z, int z_sign)
{
    return (x + y != z) | (x_sign + y_sign - (x + y < x) != z_sign);
}

bool __sub_differs(__uint128_t x, int x_sign, __uint128_t y, int y_sign, __uint128_t z, int z_sign)
{
    return (x - y != z) | (x_sign - y_sign + (x < y) != z_sign);
}

bool __mul_differs(__uint128_t x, int x_sign, __uint128_t y, int y_sign, __uint128_t z, int z_sign)
{
    __uint128_t a = __uint128_negate_if(x_sign, x);
    __uint128_t b = __uint128_negate_if(y_sign, y);
    __uint128_t middle = (a >> 64) * (ulong)b + (b >> 64) * (ulong)a + mul_hi((ulong)a, (ulong)b);
    bool is_huge = ((a >> 64 != 0) & (b >> 64 != 0)) | (middle >> 64 != 0);
    return is_huge | (x * y != z) | (((x_sign ^ y_sign) & (z != 0)) != z_sign);
}

#define INTEGER_OF_s SIGNED_OF_$W
#define INTEGER_OF_u UNSIGNED_OF_$W

#pragma each U in s u, F in add sub mul, W in LONGS, S in WRITABLE_SPACE
bool __builtin_$U$F$W_overflow(INTEGER_OF_$U x, INTEGER_OF_$U y, $S INTEGER_OF_$U *result)
{
    return __builtin_$F_overflow(x, y, result);
}

#pragma each F in add sub, W in b s LONGS, S in WRITABLE_SPACE
UNSIGNED_OF_$W __builtin_$Fc$W(UNSIGNED_OF_$W x, UNSIGNED_OF_$W y, UNSIGNED_OF_$W carry,
                               $S UNSIGNED_OF_$W *carry_out)
{
    bool carries = __builtin_$F_overflow(x, y, &x);
    *carry_out = carries | __builtin_$F_overflow(x, carry, &x);
    return x;
}

// Memory. The front end itself copies a constant number of bytes. `are_words` says that the
// pointers are aligned to 4.

#pragma each D in WRITABLE_SPACE, S in ANY_SPACE
void __copy_bytes($D uchar *to, const $S uchar *from, size_t size, bool are_words)
{
    size_t words = are_words ? size / 4 : 0;
    for (size_t i = 0; i < words; i++) {
        (($D uint *)to)[i] = ((const $S uint *)from)[i];
    }
    for (size_t i = 4 * words; i < size; i++) {
        to[i] = from[i];
    }
}

// Only for pointers that may share memory.
#pragma each D in WRITABLE_SPACE, S in WRITABLE_SPACE
void __move_bytes($D uchar *to, const $S uchar *from, size_t size, bool are_words)
{
    if ((size_t)to - (size_t)from >= size) {
        __copy_bytes(to, from, size, are_words);
        return;
    }
    size_t words = are_words ? size / 4 : 0;
    for (size_t i = size; i > 4 * words; i--) {
        to[i - 1] = from[i - 1];
    }
    for (size_t i = words; i > 0; i--) {
        (($D uint *)to)[i - 1] = ((const $S uint *)from)[i - 1];
    }
}

#pragma each D in WRITABLE_SPACE
void __fill_bytes($D uchar *to, uchar value, size_t size, bool are_words)
{
    size_t words = are_words ? size / 4 : 0;
    for (size_t i = 0; i < words; i++) {
        (($D uint *)to)[i] = value * 0x01010101u;
    }
    for (size_t i = 4 * words; i < size; i++) {
        to[i] = value;
    }
}

#pragma each F in memcmp bcmp, A in ANY_SPACE, B in ANY_SPACE
int __builtin_$F(const $A void *x, const $B void *y, size_t size)
{
    int difference = 0;
    for (size_t i = 0; (i < size) & (difference == 0); i++) {
        difference = ((const $A uchar *)x)[i] - ((const $B uchar *)y)[i];
    }
    return difference;
}

#pragma each S in ANY_SPACE
size_t __builtin_strlen(const $S char *string)
{
    size_t length = 0;
    while (string[length]) {
        length++;
    }
    return length;
}

#pragma each P in f "", S in ANY_SPACE
REAL_OF_$P __builtin_load_half$P(const $S half *p)
{
    return vload_half(0, p);
}

#pragma each P in f "", S in WRITABLE_SPACE
void __builtin_store_half$P(REAL_OF_$P x, $S half *p)
{
    vstore_half(x, 0, p);
}

// Maths, under the C library's names.

#define TRIGONOMETRY sin cos tan asin acos atan sinh cosh tanh
#define EXPONENTIALS exp exp2 exp10 log log2 log10
#define ROUNDINGS ceil floor trunc round rint
#define SPECIAL_FUNCTIONS erf erfc lgamma tgamma

#pragma each F in TRIGONOMETRY EXPONENTIALS ROUNDINGS sqrt fabs, P in PRECISIONS
REAL_OF_$P __builtin_$F$P(REAL_OF_$P x)
{
    return $F(x);
}

#pragma each F in SPECIAL_FUNCTIONS asinh acosh atanh cbrt expm1 log1p logb, P in f ""
REAL_OF_$P __builtin_$F$P(REAL_OF_$P x)
{
    return $F(x);
}

#pragma each F in nearbyint roundeven, P in PRECISIONS
REAL_OF_$P __builtin_$F$P(REAL_OF_$P x)
{
    return rint(x);
}

#pragma each W in l ll, F in round rint, P in f ""
SIGNED_OF_$W __builtin_$W$F$P(REAL_OF_$P x)
{
    return $F(x);
}

#pragma each F in ilogb signbit, P in f ""
int __builtin_$F$P(REAL_OF_$P x)
{
    return $F(x);
}

#pragma each F in atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder, P in PRECISIONS
REAL_OF_$P __builtin_$F$P(REAL_OF_$P x, REAL_OF_$P y)
{
    return $F(x, y);
}

#pragma each P in PRECISIONS
REAL_OF_$P __builtin_fma$P(REAL_OF_$P x, REAL_OF_$P y, REAL_OF_$P z)
{
    return fma(x, y, z);
}

#pragma each F in ldexp scalbn, P in PRECISIONS
REAL_OF_$P __builtin_$F$P(REAL_OF_$P x, int n)
{
    return ldexp(x, n);
}

#pragma each P in f ""
REAL_OF_$P __builtin_powi$P(REAL_OF_$P x, int n)
{
    return pown(x, n);
}

#pragma each P in PRECISIONS, S in WRITABLE_SPACE
REAL_OF_$P __builtin_frexp$P(REAL_OF_$P x, $S int *exponent)
{
    return frexp(x, exponent);
}

#pragma each P in f "", S in WRITABLE_SPACE
REAL_OF_$P __builtin_modf$P(REAL_OF_$P x, $S REAL_OF_$P *whole)
{
    return modf(x, whole);
}

#pragma each P in f "", S in WRITABLE_SPACE
REAL_OF_$P __builtin_remquo$P(REAL_OF_$P x, REAL_OF_$P y, $S int *quotient)
{
    return remquo(x, y, quotient);
}

// The rest take any of several types. The front end first gives their scalars a common one.

#pragma each F in isfinite isinf isnan isnormal, T in REAL half
int __builtin_$F($T x)
{
    return $F(x);
}

#pragma each F in INEQUALITIES isunordered, T in REAL
int __builtin_$F($T x, $T y)
{
    return $F(x, y);
}

#pragma each T in REAL
int __builtin_isinf_sign($T x)
{
    return isinf(x) ? (x < 0 ? -1 : 1) : 0;
}

#pragma each T in REAL half
int __builtin_fpclassify(int nan, int infinite, int normal, int subnormal, int zero, $T x)
{
    int tiny = ($uT)(as_$uT(x) << 1) == 0 ? zero : subnormal;
    return isnan(x) ? nan : isinf(x) ? infinite : isnormal(x) ? normal : tiny;
}

#pragma each F in TRIGONOMETRY EXPONENTIALS ROUNDINGS sqrt, T in REAL
__elementwise $T __builtin_elementwise_$F($T x)
{
    return $F(x);
}

#pragma each F in nearbyint roundeven, T in REAL
__elementwise $T __builtin_elementwise_$F($T x)
{
    return rint(x);
}

#pragma each F in atan2 copysign fmod pow, T in REAL
__elementwise $T __builtin_elementwise_$F($T x, $T y)
{
    return $F(x, y);
}

#pragma each T in REAL half
__elementwise $T __builtin_elementwise_fma($T x, $T y, $T z)
{
    return fma(x, y, z);
}

#pragma each T in REAL
__elementwise $T __builtin_elementwise_abs($T x)
{
    return fabs(x);
}

#pragma each T in SIGNED
__elementwise $T __builtin_elementwise_abs($T x)
{
    return abs(x);
}

#pragma each T in INTEGER
__elementwise $T __builtin_elementwise_bitreverse($T x)
{
    return __reverse_bits(($uT)x);
}

#pragma each T in INTEGER
__elementwise $T __builtin_elementwise_popcount($T x)
{
    return popcount(x);
}

#pragma each F in max min, T in REAL
__elementwise $T __builtin_elementwise_$F($T x, $T y)
{
    return f$F(x, y);
}

#pragma each F in max min add_sat sub_sat, T in INTEGER
__elementwise $T __builtin_elementwise_$F($T x, $T y)
{
    return $F(x, y);
}

#define REDUCTION_add +
#define REDUCTION_mul *
#define REDUCTION_and &
#define REDUCTION_or |
#define REDUCTION_xor ^

#pragma each F in add mul and or xor, T in INTEGER, N in VECTOR
$T __builtin_reduce_$F($T$N x)
{
    $T result = x[0];
    result = $K == 0 ? result : result REDUCTION_$F x[$K];
    return result;
}

#pragma each F in max min, T in NUMBER, N in VECTOR
$T __builtin_reduce_$F($T$N x)
{
    $T result = x[0];
    result = __builtin_elementwise_$F(result, x[$K]);
    return result;
}
