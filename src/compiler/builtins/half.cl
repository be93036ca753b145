// cl_khr_fp16. A call with halves is made with floats, so only functions that look at a half's bits
// or size, or point to one, have overloads for it.

// pass_lower_half calls this and __half_fma.
#pragma each T in REAL
ushort __half_from_$T($T x)
{
    return __to_half(x, ROUND_rte);
}

#pragma each T in REAL
__elementwise half __convert_half($T x, int saturate, int mode)
{
    return as_half(__to_half(x, mode));
}

// An integer that a float would round is beyond every half.
#pragma each T in INTEGER
__elementwise half __convert_half($T x, int saturate, int mode)
{
    return as_half(__to_half((float)x, mode));
}

// The product is exact in a float. An inexact sum is made odd, so that it cannot pass for a tie.
ushort __half_fma(ushort a, ushort b, ushort c)
{
    float product = __half_to_float(a) * __half_to_float(b);
    float addend = __half_to_float(c);
    float sum = product + addend;
    float added = sum - product;
    float error = (product - (sum - added)) + (addend - added);
    int truncated = as_int(sum) - ((error < 0) != (sum < 0));
    return __half_from_float(fabs(error) > 0 ? as_float(truncated | 1) : sum);
}

__elementwise half fma(half a, half b, half c)
{
    return __ir_fma(a, b, c);
}

__elementwise half mad(half a, half b, half c)
{
    return __ir_fmad(a, b, c);
}

__elementwise half __above_floor(half x)
{
    return (half)min(__above_floor((float)x), 0x1.ffcp-1f);
}

__elementwise half nextafter(half x, half y)
{
    short step = (x < y) == (x > 0) ? 1 : -1;
    half next = x == 0 ? copysign(0x1p-24h, y) : as_half((short)(as_short(x) + step));
    return isunordered(x, y) ? x + y : x == y ? y : next;
}
