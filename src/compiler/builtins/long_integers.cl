// 64-bit ops for devices that have only 32-bit integers; see passes/split_long_integers.c. Each
// gives what ops.def says, and uses no 64-bit op but sums, low products, shifts and comparisons.

ulong __ulong_mul_hi(ulong x, ulong y)
{
    ulong x_low = (uint)x, x_high = x >> 32;
    ulong y_low = (uint)y, y_high = y >> 32;
    ulong first = x_high * y_low + (x_low * y_low >> 32);
    ulong second = x_low * y_high + (uint)first;
    return x_high * y_high + (first >> 32) + (second >> 32);
}

ulong __long_mul_hi(long x, long y)
{
    return __ulong_mul_hi(x, y) - (ulong)((x >> 63) & y) - (ulong)((y >> 63) & x);
}

// One 16-bit digit of a long division by a divisor whose top bit is set. The estimate from the
// divisor's leading digit is at most 2 too large.
uint __quotient_digit(ulong rest, uint divisor)
{
    uint digit = __ir_umin((uint)(rest >> 16) / (divisor >> 16), 0xffffu);
    long left = (long)rest - (long)((ulong)digit * divisor);
    return digit - (left < 0) - (left + divisor < 0);
}

// The divisor's top bit is set, and the quotient fits 32 bits.
uint __divide_normalized(ulong x, uint divisor)
{
    uint upper = __quotient_digit(x >> 16, divisor);
    ulong rest = x - ((ulong)upper * divisor << 16);
    return upper << 16 | __quotient_digit(rest, divisor);
}

ulong __ulong_divide(ulong x, ulong y)
{
    uint x_high = (uint)(x >> 32);
    uint y_high = (uint)(y >> 32);
    if ((x_high | y_high) == 0 || y == 0) {
        return __ir_udiv((uint)x, (uint)y);
    }
    if (y_high == 0) {
        uint shift = __ir_clz((uint)y);
        uint upper = x_high / (uint)y;
        ulong rest = (ulong)(x_high - upper * (uint)y) << 32 | (uint)x;
        return (ulong)upper << 32 | __divide_normalized(rest << shift, (uint)y << shift);
    }
    // The divisor's leading 32 bits give the quotient, or one more.
    uint shift = __ir_clz(y_high);
    uint estimate = __divide_normalized(x >> 1, (uint)(y << shift >> 32)) >> (31 - shift);
    estimate -= estimate != 0;
    return estimate + (x - estimate * y >= y);
}

ulong __ulong_remainder(ulong x, ulong y)
{
    return y == 0 ? 0 : x - __ulong_divide(x, y) * y;
}

// `sign` is all zeros or all ones.
ulong __apply_long_sign(ulong x, ulong sign)
{
    return (x ^ sign) - sign;
}

ulong __long_divide(long x, long y)
{
    ulong size = __ulong_divide(__apply_long_sign(x, x >> 63), __apply_long_sign(y, y >> 63));
    return __apply_long_sign(size, (x ^ y) >> 63);
}

ulong __long_remainder(long x, long y)
{
    ulong size = __ulong_remainder(__apply_long_sign(x, x >> 63), __apply_long_sign(y, y >> 63));
    return __apply_long_sign(size, x >> 63);
}

// Keeps the leading 32 bits, the lowest of which also says whether any others were set.
float __ulong_to_float(ulong x)
{
    uint dropped = 32 - __ir_clz((uint)(x >> 32));
    ulong leading = x >> dropped;
    uint sticky = leading << dropped != x;
    return __ir_uint_to_float(float, (uint)leading | sticky) * as_float((127 + dropped) << 23);
}

float __long_to_float(long x)
{
    float size = __ulong_to_float(__apply_long_sign(x, x >> 63));
    return x < 0 ? -size : size;
}

ulong __ulong_from_float(float x)
{
    uint bits = as_uint(x);
    if (bits < 0x3f800000u || bits > 0x7f800000u) {
        return 0; // below 1, or NaN
    }
    uint exponent = (bits >> 23) - 127;
    ulong significand = (ulong)(bits << 8 | 0x80000000u) << 32;
    return exponent > 63 ? ~0ul : significand >> (63 - exponent);
}

ulong __long_from_float(float x)
{
    ulong sign = (long)(as_int(x) >> 31);
    ulong size = __ulong_from_float(as_float(as_uint(x) & 0x7fffffffu));
    return __apply_long_sign(__ir_umin(size, 0x7ffffffffffffffful - sign), sign);
}
