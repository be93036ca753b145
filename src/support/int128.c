#include "support/int128.h"

bool int128_less(Int128 a, Int128 b, bool is_signed)
{
    if (is_signed && int128_is_negative(a) != int128_is_negative(b)) {
        return int128_is_negative(a);
    }
    return a.high == b.high ? a.low < b.low : a.high < b.high;
}

Int128 int128_add(Int128 a, Int128 b)
{
    uint64_t low = a.low + b.low;
    return (Int128){low, a.high + b.high + (low < a.low)};
}

Int128 int128_negate(Int128 a)
{
    return int128_add((Int128){~a.low, ~a.high}, int128_from_unsigned(1));
}

Int128 int128_multiply(Int128 a, Int128 b)
{
    uint64_t a0 = (uint32_t)a.low;
    uint64_t a1 = a.low >> 32;
    uint64_t b0 = (uint32_t)b.low;
    uint64_t b1 = b.low >> 32;
    uint64_t first = a1 * b0 + (a0 * b0 >> 32);
    uint64_t second = a0 * b1 + (uint32_t)first;
    uint64_t carried = a1 * b1 + (first >> 32) + (second >> 32);
    return (Int128){a.low * b.low, carried + a.low * b.high + a.high * b.low};
}

static Int128 negate_if(bool condition, Int128 a)
{
    return condition ? int128_negate(a) : a;
}

Int128 int128_divide(Int128 a, Int128 b, bool is_signed, Int128 *remainder)
{
    bool is_a_negative = is_signed && int128_is_negative(a);
    bool is_b_negative = is_signed && int128_is_negative(b);
    Int128 rest = negate_if(is_a_negative, a);
    Int128 divisor = negate_if(is_b_negative, b);
    Int128 quotient = {0};
    for (int bit = (int)int128_bit_length(rest) - (int)int128_bit_length(divisor); bit >= 0;
         bit--) {
        Int128 part = int128_shift_left(divisor, (unsigned)bit);
        quotient = int128_shift_left(quotient, 1);
        if (!int128_less(rest, part, false)) {
            rest = int128_add(rest, int128_negate(part));
            quotient.low |= 1;
        }
    }
    *remainder = negate_if(is_a_negative, rest);
    return negate_if(is_a_negative != is_b_negative, quotient);
}

Int128 int128_shift_left(Int128 a, unsigned count)
{
    if (count >= 64) {
        return (Int128){0, a.low << (count - 64)};
    }
    return (Int128){a.low << count, a.high << count | a.low >> 1 >> (63 - count)};
}

Int128 int128_shift_right(Int128 a, unsigned count, bool is_signed)
{
    uint64_t fill = is_signed && int128_is_negative(a) ? UINT64_MAX : 0;
    if (count >= 64) {
        a = (Int128){a.high, fill};
        count -= 64;
    }
    return (Int128){a.low >> count | a.high << 1 << (63 - count),
                    a.high >> count | fill << 1 << (63 - count)};
}

Int128 int128_wrap(Int128 a, unsigned bits, bool is_signed)
{
    return int128_shift_right(int128_shift_left(a, 128 - bits), 128 - bits, is_signed);
}

unsigned int128_bit_length(Int128 a)
{
    if (a.high) {
        return 65 + floor_log2(a.high);
    }
    return a.low ? 1 + floor_log2(a.low) : 0;
}
