// cl_khr_fp16. A half is its 16 bits, and the front end computes with it as a float. It does the
// same for a call, so only the functions that look at a half's bits or size need overloads here.

float __widen_half(ushort bits)
{
    return __half_to_float(bits);
}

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

#pragma each N in VECTOR, S in ANY_SPACE
half$N vload$N(size_t offset, const $S half *p)
{
    return as_half$N(vload$N(offset, (const $S ushort *)p));
}

#pragma each N in VECTOR, S in WRITABLE_SPACE
void vstore$N(half$N data, size_t offset, $S half *p)
{
    vstore$N(as_ushort$N(data), offset, ($S ushort *)p);
}

#pragma each N in ANY_WIDTH, T in short ushort
half$N select(half$N a, half$N b, $T$N condition)
{
    return as_short$N(condition) ? b : a;
}

__elementwise half bitselect(half a, half b, half mask)
{
    return as_half(bitselect(as_ushort(a), as_ushort(b), as_ushort(mask)));
}

int isnormal(half x)
{
    return fabs(x) >= 0x1p-14h && isfinite(x);
}

#pragma each N in VECTOR
short$N isnormal(half$N x)
{
    return (fabs(x) >= 0x1p-14h) & isfinite(x);
}

__elementwise half nextafter(half x, half y)
{
    short step = (x < y) == (x > 0) ? 1 : -1;
    half next = x == 0 ? copysign(0x1p-24h, y) : as_half((short)(as_short(x) + step));
    return isunordered(x, y) ? x + y : x == y ? y : next;
}
