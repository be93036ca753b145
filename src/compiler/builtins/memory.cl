// Questions about generic pointers, vector loads and stores, and atomic functions.

// As IrSpace numbers them.
#define SPACE_private 0
#define SPACE_global 1
#define SPACE_local 3

#pragma each S in global local private
$S void *__to_$S(const volatile __generic void *p)
{
    return __ir_space_of(p) == SPACE_$S ? ($S void *)p : 0;
}

uint get_fence(const volatile __generic void *p)
{
    uint space = __ir_space_of(p);
    return space == SPACE_global ? CLK_GLOBAL_MEM_FENCE
                                 : (space == SPACE_local ? CLK_LOCAL_MEM_FENCE : 0);
}

#pragma each N in VECTOR, T in ELEMENT, S in ANY_SPACE
$T$N vload$N(size_t offset, const $S $T *p)
{
    const $S $T *first = p + offset * $N;
    $T$N result;
    result[$K] = first[$K];
    return result;
}

#pragma each N in VECTOR, T in ELEMENT, S in WRITABLE_SPACE
void vstore$N($T$N data, size_t offset, $S $T *p)
{
    $S $T *first = p + offset * $N;
    first[$K] = data[$K];
}

// The aligned forms, vloada and vstorea, give three components the room of four.
#define HALF_STRIDE $N
#define HALF_STRIDEa ($N == 3 ? 4 : $N)
#define ROUNDING_SUFFIX "" _rte _rtz _rtp _rtn

#pragma each A in "" a, S in ANY_SPACE
float vload$A_half(size_t offset, const $S half *p)
{
    return __half_to_float(((const $S ushort *)p)[offset]);
}

#pragma each A in "" a, N in VECTOR, S in ANY_SPACE
float$N vload$A_half$N(size_t offset, const $S half *p)
{
    const $S ushort *first = (const $S ushort *)p + offset * HALF_STRIDE$A;
    float$N result;
    result[$K] = __half_to_float(first[$K]);
    return result;
}

#pragma each A in "" a, R in ROUNDING_SUFFIX, T in REAL, S in WRITABLE_SPACE
void vstore$A_half$R($T data, size_t offset, $S half *p)
{
    (($S ushort *)p)[offset] = __to_half(data, ROUND$R);
}

#pragma each A in "" a, N in VECTOR, R in ROUNDING_SUFFIX, T in REAL, S in WRITABLE_SPACE
void vstore$A_half$N$R($T$N data, size_t offset, $S half *p)
{
    $S ushort *first = ($S ushort *)p + offset * HALF_STRIDE$A;
    first[$K] = __to_half(data[$K], ROUND$R);
}

// Atomics, under the names of OpenCL 1.1 and those of the extensions.

#define ATOMIC_PREFIX atomic atom
#define ATOMIC_TYPE int uint long ulong
#define SHARED_SPACE global local __generic

#pragma each P in ATOMIC_PREFIX, F in add and or xor, T in ATOMIC_TYPE, S in SHARED_SPACE
$T $P_$F(volatile $S $T *p, $T value)
{
    return __ir_atomic_$F(p, value);
}

#pragma each P in ATOMIC_PREFIX, F in min max, T in int long, S in SHARED_SPACE
$T $P_$F(volatile $S $T *p, $T value)
{
    return __ir_atomic_s$F(p, value);
}

#pragma each P in ATOMIC_PREFIX, F in min max, T in uint ulong, S in SHARED_SPACE
$T $P_$F(volatile $S $T *p, $T value)
{
    return __ir_atomic_u$F(p, value);
}

#pragma each P in ATOMIC_PREFIX, T in ATOMIC_TYPE, S in SHARED_SPACE
$T $P_sub(volatile $S $T *p, $T value)
{
    return __ir_atomic_add(p, __ir_sub(($T)0, value));
}

#pragma each P in ATOMIC_PREFIX, T in ATOMIC_TYPE, S in SHARED_SPACE
$T $P_inc(volatile $S $T *p)
{
    return __ir_atomic_add(p, ($T)1);
}

#pragma each P in ATOMIC_PREFIX, T in ATOMIC_TYPE, S in SHARED_SPACE
$T $P_dec(volatile $S $T *p)
{
    return __ir_atomic_add(p, ($T)-1);
}

#pragma each P in ATOMIC_PREFIX, T in ATOMIC_TYPE, S in SHARED_SPACE
$T $P_xchg(volatile $S $T *p, $T value)
{
    return __ir_atomic_exchange(p, value);
}

#pragma each S in SHARED_SPACE
float atomic_xchg(volatile $S float *p, float value)
{
    return as_float(__ir_atomic_exchange((volatile $S uint *)p, as_uint(value)));
}

#pragma each P in ATOMIC_PREFIX, T in ATOMIC_TYPE, S in SHARED_SPACE
$T $P_cmpxchg(volatile $S $T *p, $T expected, $T value)
{
    return __ir_atomic_compare_exchange(p, expected, value);
}
