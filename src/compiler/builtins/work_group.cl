// The work-group functions, and the ways of combining values that sub-groups share with them.
//
// They go through local memory of their own: PART_LIMIT elements for the totals of parts, and then
// one for each item. Before a function's first barrier an item touches only its own element, and
// after its last only that and the totals. So one call needs no barrier to keep it from the next.

#define COMBINED int uint long ulong float double
#define PART_LIMIT 32
#define PARTS_OF_SCRATCH ((local $T *)__ir_group_scratch(sizeof($T)))
#define ITEMS_OF_SCRATCH (PARTS_OF_SCRATCH + PART_LIMIT)

#define HIGHEST_char 127
#define HIGHEST_uchar 255
#define HIGHEST_short 32767
#define HIGHEST_ushort 65535
#define HIGHEST_int 0x7fffffff
#define HIGHEST_uint 0xffffffffu
#define HIGHEST_long 0x7fffffffffffffffL
#define HIGHEST_ulong 0xffffffffffffffffUL
#define HIGHEST_float INFINITY
#define HIGHEST_double INFINITY

#define IDENTITY_add (($T)0)
#define IDENTITY_mul (($T)1)
#define IDENTITY_and (($T)-1)
#define IDENTITY_or (($T)0)
#define IDENTITY_xor (($T)0)
#define IDENTITY_min (($T)HIGHEST_$T)
#define IDENTITY_max (($T)(-($T)HIGHEST_$T - 1))

#define COMBINER add mul min max and or xor
#define COMBINE_add a + b
#define COMBINE_mul a * b
#define COMBINE_and a & b
#define COMBINE_or a | b
#define COMBINE_xor a ^ b
#define COMBINE_min min(a, b)
#define COMBINE_max max(a, b)

#pragma each F in add mul min max, T in NUMBER
$T __combine_$F($T a, $T b)
{
    return COMBINE_$F;
}

#pragma each F in and or xor, T in INTEGER
$T __combine_$F($T a, $T b)
{
    return COMBINE_$F;
}

uint __group_items(void)
{
    return __ir_local_size(0) * __ir_local_size(1) * __ir_local_size(2);
}

// The items that share the work. A processor takes one vector of them; a GPU has all its lanes.
uint __part_count(void)
{
    return min(__group_items(), __ir_trait_gpu_math() ? 16u : 8u);
}

// Of `count` values, at least one, that lie `step` apart.
#pragma each F in COMBINER, T in COMBINED
$T __combine_all_$F(const local $T *values, uint count, uint step)
{
    $T total = values[0];
    for (uint i = 1; i < count; i++) {
        total = __combine_$F(total, values[i * step]);
    }
    return total;
}

#pragma each F in COMBINER, T in COMBINED
$T __work_group_reduce_$F($T x)
{
    uint item = get_local_linear_id();
    uint parts = __part_count();
    uint rounds = __group_items() / parts;
    ITEMS_OF_SCRATCH[item] = x;
    __ir_barrier(LOCAL_FENCE);
    if (item < parts) {
        $T total = __combine_all_$F(ITEMS_OF_SCRATCH + item, rounds, parts);
        if (item < __group_items() % parts) {
            total = __combine_$F(total, ITEMS_OF_SCRATCH[rounds * parts + item]);
        }
        PARTS_OF_SCRATCH[item] = total;
    }
    __ir_barrier(LOCAL_FENCE);
    return __combine_all_$F(PARTS_OF_SCRATCH, parts, 1u);
}

// Replaces each value with the combination of those before it, and returns that of them all.
#pragma each F in COMBINER, T in COMBINED
$T __scan_in_place_$F(local $T *values, uint count)
{
    $T total = IDENTITY_$F;
    for (uint i = 0; i < count; i++) {
        $T value = values[i];
        values[i] = total;
        total = __combine_$F(total, value);
    }
    return total;
}

// A part is a run of items. An odd length keeps the runs out of each other's banks.
#pragma each F in COMBINER, T in COMBINED
$T __work_group_scan_exclusive_$F($T x)
{
    uint item = get_local_linear_id();
    uint length = max((__group_items() + PART_LIMIT - 1) / PART_LIMIT, 8u) | 1;
    uint parts = (__group_items() + length - 1) / length;
    ITEMS_OF_SCRATCH[item] = x;
    __ir_barrier(LOCAL_FENCE);
    if (item < parts) {
        uint first = item * length;
        PARTS_OF_SCRATCH[item] =
            __scan_in_place_$F(ITEMS_OF_SCRATCH + first, min(length, __group_items() - first));
    }
    __ir_barrier(LOCAL_FENCE);
    if (item == 0) {
        __scan_in_place_$F(PARTS_OF_SCRATCH, parts);
    }
    __ir_barrier(LOCAL_FENCE);
    return __combine_$F(PARTS_OF_SCRATCH[item / length], ITEMS_OF_SCRATCH[item]);
}

#pragma each F in COMBINER, T in COMBINED
$T __work_group_scan_inclusive_$F($T x)
{
    return __combine_$F(__work_group_scan_exclusive_$F(x), x);
}

// SPIR-V has the other ways of combining too.
#pragma each O in reduce scan_exclusive scan_inclusive, F in add min max, T in COMBINED
$T work_group_$O_$F($T x)
{
    return __work_group_$O_$F(x);
}

int work_group_any(int predicate)
{
    return work_group_reduce_max((int)(predicate != 0));
}

int work_group_all(int predicate)
{
    return work_group_reduce_min((int)(predicate != 0));
}

#pragma each T in COMBINED
$T work_group_broadcast($T value, size_t x, size_t y, size_t z)
{
    __ir_barrier(LOCAL_FENCE);
    if (get_local_linear_id() == (z * __ir_local_size(1) + y) * __ir_local_size(0) + x) {
        PARTS_OF_SCRATCH[0] = value;
    }
    __ir_barrier(LOCAL_FENCE);
    return PARTS_OF_SCRATCH[0];
}

#pragma each T in COMBINED
$T work_group_broadcast($T value, size_t x, size_t y)
{
    return work_group_broadcast(value, x, y, (size_t)0);
}

#pragma each T in COMBINED
$T work_group_broadcast($T value, size_t x)
{
    return work_group_broadcast(value, x, (size_t)0, (size_t)0);
}
