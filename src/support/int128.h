// Integers of 128 bits, which C lacks on 32-bit hosts. Arithmetic wraps.
#pragma once

#include "support/util.h"

// Whether it is signed is up to each function that cares.
typedef struct Int128 {
    uint64_t low;
    uint64_t high;
} Int128;

static inline Int128 int128_from_unsigned(uint64_t value)
{
    return (Int128){value, 0};
}

static inline Int128 int128_from_signed(int64_t value)
{
    return (Int128){(uint64_t)value, value < 0 ? UINT64_MAX : 0};
}

static inline bool int128_is_zero(Int128 a)
{
    return (a.low | a.high) == 0;
}

static inline bool int128_is_negative(Int128 a)
{
    return a.high > INT64_MAX;
}

static inline bool int128_equal(Int128 a, Int128 b)
{
    return a.low == b.low && a.high == b.high;
}

bool int128_less(Int128 a, Int128 b, bool is_signed);
Int128 int128_add(Int128 a, Int128 b);
Int128 int128_negate(Int128 a);
Int128 int128_multiply(Int128 a, Int128 b);
// Rounds toward zero. The divisor must not be zero.
Int128 int128_divide(Int128 a, Int128 b, bool is_signed, Int128 *remainder);

// The count must be below 128.
Int128 int128_shift_left(Int128 a, unsigned count);
Int128 int128_shift_right(Int128 a, unsigned count, bool is_signed);

// Keeps the lowest `bits`, from 1 to 128, and extends them.
Int128 int128_wrap(Int128 a, unsigned bits, bool is_signed);
// How many bits an unsigned value needs.
unsigned int128_bit_length(Int128 a);
