// The relational functions, and those that choose among components.

#define RELATION_isequal x == y
#define RELATION_isnotequal x != y
#define RELATION_isgreater x > y
#define RELATION_isgreaterequal x >= y
#define RELATION_isless x < y
#define RELATION_islessequal x <= y
#define RELATION_islessgreater (x < y) | (x > y)
#define RELATION_isordered (x == x) & (y == y)
#define RELATION_isunordered (x != x) | (y != y)

#define EQUALITIES isequal isnotequal isordered isunordered
#define INEQUALITIES isgreater isgreaterequal isless islessequal islessgreater

#pragma each F in EQUALITIES INEQUALITIES, T in REAL, N in ANY_WIDTH
$testT$N $F($T$N x, $T$N y)
{
    return RELATION_$F;
}

#pragma each T in REAL, N in ANY_WIDTH
$testT$N isfinite($T$N x)
{
    return fabs(x) <= $maxT;
}

#pragma each T in REAL, N in ANY_WIDTH
$testT$N isinf($T$N x)
{
    return fabs(x) == ($T)INFINITY;
}

#pragma each T in REAL, N in ANY_WIDTH
$testT$N isnan($T$N x)
{
    return x != x;
}

#pragma each T in REAL half, N in ANY_WIDTH
$testT$N isnormal($T$N x)
{
    return (fabs(x) >= $minT) & (fabs(x) <= $maxT);
}

#pragma each T in REAL, N in ANY_WIDTH
$testT$N signbit($T$N x)
{
    return as_$iT$N(x) < ($iT)0;
}

#pragma each F in any all, T in SIGNED
int $F($T x)
{
    return x < 0;
}

#pragma each T in SIGNED, N in VECTOR
int any($T$N x)
{
    $T bits = 0;
    bits |= x[$K];
    return bits < 0;
}

#pragma each T in SIGNED, N in VECTOR
int all($T$N x)
{
    $T bits = -1;
    bits &= x[$K];
    return bits < 0;
}

#pragma each T in ELEMENT
__elementwise $T bitselect($T a, $T b, $T mask)
{
    $uT bits = as_$uT(a) ^ ((as_$uT(a) ^ as_$uT(b)) & as_$uT(mask));
    return as_$T(bits);
}

// `?:` tests a scalar against zero and a vector's components by their top bits, as select must.
#pragma each T in ELEMENT, N in ANY_WIDTH
$T$N select($T$N a, $T$N b, $iT$N condition)
{
    return condition ? b : a;
}

#pragma each T in ELEMENT, N in ANY_WIDTH
$T$N select($T$N a, $T$N b, $uT$N condition)
{
    return as_$iT$N(condition) ? b : a;
}

// Choosing by halves keeps the components in registers, and folds away for a constant index.
#pragma each T in ELEMENT
$T __component($T2 x, uint index)
{
    return __ir_select((bool)(index & 1), x.hi, x.lo);
}

#pragma each T in ELEMENT, N in 4 8 16
$T __component($T$N x, uint index)
{
    bool is_high = index & ($N / 2);
    return __ir_select(is_high, __component(x.hi, index), __component(x.lo, index));
}

#pragma each T in ELEMENT, M in 2 4 8 16, N in 2 4 8 16
$T$N shuffle($T$M x, $uT$N mask)
{
    $T$N result;
    result[$K] = __component(x, (uint)mask[$K]);
    return result;
}

#pragma each T in ELEMENT, M in 2 4 8 16, N in 2 4 8 16
$T$N shuffle2($T$M x, $T$M y, $uT$N mask)
{
    return select(shuffle(x, mask), shuffle(y, mask), (mask & ($uT)$M) != ($uT)0);
}
