// The integer functions.

#pragma each T in SIGNED, F in min max
__elementwise $T $F($T x, $T y)
{
    return __ir_s$F(x, y);
}

#pragma each T in UNSIGNED, F in min max
__elementwise $T $F($T x, $T y)
{
    return __ir_u$F(x, y);
}

#pragma each T in INTEGER
__elementwise $T clamp($T x, $T low, $T high)
{
    return min(max(x, low), high);
}

#pragma each T in SIGNED
__elementwise $uT abs($T x)
{
    return __ir_smax(x, ($T)(0 - ($uT)x));
}

#pragma each T in UNSIGNED
__elementwise $T abs($T x)
{
    return x;
}

#pragma each T in INTEGER
__elementwise $uT abs_diff($T x, $T y)
{
    return ($uT)max(x, y) - ($uT)min(x, y);
}

#pragma each T in SIGNED
__elementwise $T add_sat($T x, $T y)
{
    $T sum = __ir_add(x, y);
    $T limit = (x >> ($bitsT - 1)) ^ $maxT;
    return ((sum ^ x) & (sum ^ y)) < 0 ? limit : sum;
}

#pragma each T in UNSIGNED
__elementwise $T add_sat($T x, $T y)
{
    return __ir_add(x, min(y, ($T)~x));
}

#pragma each T in SIGNED
__elementwise $T sub_sat($T x, $T y)
{
    $T difference = __ir_sub(x, y);
    $T limit = (x >> ($bitsT - 1)) ^ $maxT;
    return ((x ^ y) & (x ^ difference)) < 0 ? limit : difference;
}

#pragma each T in UNSIGNED
__elementwise $T sub_sat($T x, $T y)
{
    return __ir_sub(max(x, y), y);
}

#pragma each T in INTEGER
__elementwise $T hadd($T x, $T y)
{
    return (x & y) + ((x ^ y) >> 1);
}

#pragma each T in INTEGER
__elementwise $T rhadd($T x, $T y)
{
    return (x | y) - ((x ^ y) >> 1);
}

#pragma each T in INTEGER, F in clz popcount
__elementwise $T $F($T x)
{
    return __ir_$F(x);
}

#pragma each T in INTEGER
__elementwise $T ctz($T x)
{
    return __ir_popcount(($T)(~x & __ir_sub(x, ($T)1)));
}

#pragma each T in INTEGER
__elementwise $T rotate($T x, $T count)
{
    return __ir_shl(x, count) | __ir_lshr(x, __ir_sub(($T)0, count));
}

#pragma each T in SIGNED
__elementwise $T mul_hi($T x, $T y)
{
    return __ir_smulhi(x, y);
}

#pragma each T in UNSIGNED
__elementwise $T mul_hi($T x, $T y)
{
    return __ir_umulhi(x, y);
}

#pragma each T in INTEGER
__elementwise $T mad_hi($T x, $T y, $T z)
{
    return __ir_add(mul_hi(x, y), z);
}

#pragma each T in char uchar short ushort
__elementwise $T mad_sat($T x, $T y, $T z)
{
    $widerT exact = ($widerT)x * ($widerT)y + z;
    return clamp(exact, ($widerT)$minT, ($widerT)$maxT);
}

// The exact result, in two words, fits one if the high word only repeats the sign.
#pragma each T in int long
__elementwise $T mad_sat($T x, $T y, $T z)
{
    $T low = __ir_add(__ir_mul(x, y), z);
    $T carry = ($uT)low < ($uT)z;
    $T high = mul_hi(x, y) + (z >> ($bitsT - 1)) + carry;
    $T limit = (high >> ($bitsT - 1)) ^ $maxT;
    return high == low >> ($bitsT - 1) ? low : limit;
}

#pragma each T in uint ulong
__elementwise $T mad_sat($T x, $T y, $T z)
{
    $T sum = add_sat(x * y, z);
    return mul_hi(x, y) == 0 ? sum : $maxT;
}

#pragma each T in char uchar short ushort int uint
__elementwise $widerT upsample($T high, $uT low)
{
    return ($widerT)high << $bitsT | low;
}

#pragma each T in int uint
__elementwise $T mul24($T x, $T y)
{
    return __ir_mul(x, y);
}

#pragma each T in int uint
__elementwise $T mad24($T x, $T y, $T z)
{
    return __ir_add(__ir_mul(x, y), z);
}
