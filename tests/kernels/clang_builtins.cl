// Clang's __builtin_ functions.

#define BIT_FUNCTIONS(x)                                                                           \
    {                                                                                              \
        __builtin_popcount(x), __builtin_popcountl(x), __builtin_parity(x), __builtin_clz(x),      \
            __builtin_clzs(x), __builtin_clzll(x), __builtin_ctzl(x),                              \
            __builtin_ctzll((unsigned long long)(x) << 64), __builtin_ffs(x), __builtin_clrsb(x),  \
            __builtin_bswap16(x), __builtin_bswap32(x), __builtin_bswap64(x),                      \
            __builtin_bitreverse8(x), __builtin_bitreverse64(x), __builtin_rotateleft16(x, 20),    \
            __builtin_rotateright32(x, 8), __builtin_rotateright64(x, 0)                           \
    }

constant ulong folded[] = BIT_FUNCTIONS(0x01234567f0000e10);

// test bits: global 2
//   value ulong 0x01234567f0000e10
//   out   ulong (8 20 0 0 4 71 4 68 5 3 0x100e 0x100e00f0 0x100e00f067452301 8 0x0870000fe6a2c480
//                0xe100 0x10f0000e 0x01234567f0000e10)*2
kernel void bits(ulong x, global ulong (*out)[18])
{
    const ulong computed[] = BIT_FUNCTIONS(x);
    size_t row = get_global_id(0);
    for (int i = 0; i < 18; i++) {
        out[row][i] = row ? computed[i] : folded[i];
    }
}

#define TRY(operation, x, y, Type)                                                                 \
    {                                                                                              \
        Type result;                                                                               \
        *out++ = __builtin_##operation##_overflow(x, y, &result);                                  \
        *out++ = result;                                                                           \
    }

// test overflow: global 1
//   value int 0x7fffffff
//   value long -1
//   value ulong -1
//   out   long 1 -0x80000000  0 0x7ffffffe  1 -2  1 0  0 -2  1 -1  0 -128  1 1  0 1  1 1  0 1  1 0
//              1 0  1 -1
kernel void overflow(int most, long minus, ulong ones, global long *out)
{
    TRY(add, most, 1, int)
    TRY(ssub, most, 1, int)
    TRY(mul, most, 2, int)
    TRY(uaddl, ones, 1, ulong)
    TRY(add, ones, minus, ulong)
    TRY(sub, 0, minus * minus, ulong)
    TRY(mul, minus, 128, char)
    TRY(mul, ones, minus, long)
    TRY(mul, ones, ones, unsigned long long)
    TRY(mul, ones, ones, long long)
    TRY(mul, ones, minus, long long)
    TRY(umulll, ones + 1ULL, ones + 1ULL, unsigned long long)
    ulong carry;
    out[1] = __builtin_addcl(ones, 0, 1, &carry);
    out[0] = carry;
    out[3] = __builtin_subcl(0, 0, 1, &carry);
    out[2] = carry;
}

// test copy_bits: global 2
//   in  uchar 0..11
//   out ulong 0x0807060504030201 0x0908070605040302
//   out uchar _ 0 0 0 0 _ 0 0 128 63
kernel void copy_bits(global const uchar *bytes, global ulong *words, global uchar *floats)
{
    size_t i = get_global_id(0);
    ulong word;
    __builtin_memcpy(&word, (global const ulong *)(bytes + i + 1), sizeof word);
    words[i] = word;
    float number = i;
    __builtin_memcpy(floats + 5 * i + 1, &number, sizeof number);
}

constant uint greeting[] = {0x64636261, 0x68676665};

// test run_time_sizes: global 1
//   value uint 7
//   out   uchar 97..103 _  9*7 _
//   inout uchar 0..11 -> 0..3 0..6 11
//   inout uchar 0..11 -> 1..7 7..11
//   inout uchar 0..11 -> 0 1 0..4 7..11
//   out   int 1 1 1 3
kernel void run_time_sizes(uint size, global uint *out, global uint *up, global uchar *down,
                           global uchar *fixed, global int *facts)
{
    uint own[2] = {0, 0};
    __builtin_memcpy(own, greeting, size);
    __builtin_memcpy(out, own, size);
    __builtin_memset(out + 2, 0x109, size);
    __builtin_memmove(up + 1, up, size);
    __builtin_memmove(down, down + 1, size);
    __builtin_memmove(fixed + 2, fixed, 5);
    uint other[2] = {greeting[0], greeting[1]};
    facts[0] = __builtin_memcmp(own, other, size) == 0;
    facts[1] = __builtin_memcmp(own, other, size + 1) < 0;
    facts[2] = __builtin_memcmp(other, own, size + 1) > 0;
    facts[3] = __builtin_strlen("abc");
}

constant float specials[] = {__builtin_inff(), __builtin_fabsf(-2), __builtin_copysignf(3, -1)};

// test maths: global 1
//   in  float 4 -2.5 inf
//   out float 2 -2 -3 16 7 0.5 32 inf 2 -3 within 1e-6
//   out int 3 0 1 -1 1 1 12 0x7fc00012
kernel void maths(global const float *x, global float *real, global int *whole)
{
    int exponent;
    real[0] = __builtin_sqrtf(x[0]);
    real[1] = __builtin_nearbyintf(x[1]);
    real[2] = __builtin_floor(x[1]);
    real[3] = __builtin_powif(x[0], 2);
    real[4] = __builtin_fmaf(x[0], 2, -1);
    real[5] = __builtin_frexpf(x[0], &exponent);
    real[6] = __builtin_ldexpf(x[0], exponent);
    for (int i = 0; i < 3; i++) {
        real[7 + i] = specials[i];
    }
    whole[0] = exponent;
    whole[1] = __builtin_isnan(x[2]);
    whole[2] = __builtin_isinf(x[2]) != 0;
    whole[3] = __builtin_isinf_sign(-x[2]);
    whole[4] = __builtin_signbit(x[1]) != 0;
    whole[5] = __builtin_isless(x[1], 0);
    whole[6] = __builtin_fpclassify(10, 11, 12, 13, 14, x[0]);
    whole[7] = as_int(__builtin_nanf("0x12"));
}

// test vectors: global 1
//   in  int 1 -2 3 -4  5 6 7 8
//   out int 8 1 5 3  1 2 3 4  5 6 7 8  0 -1 1 -2  -2 3 2 1
kernel void vectors(global const int4 *x, global int4 *out)
{
    int4 a = __builtin_nontemporal_load(x), b = x[1];
    __builtin_prefetch(x);
    __builtin_assume(a.x > 0);
    __builtin_nontemporal_store(__builtin_shufflevector(a, b, 7, 0, 4, 2), out);
    out[1] = __builtin_elementwise_abs(a);
    out[2] = __builtin_elementwise_max(a, b);
    out[3] = __builtin_convertvector(__builtin_convertvector(a, float4) / 2, int4);
    out[4] = (int4)(__builtin_reduce_add(a), __builtin_reduce_max(a),
                    __builtin_choose_expr(__builtin_types_compatible_p(int, uint), a, 2),
                    __builtin_expect(a.x, 0));
}
