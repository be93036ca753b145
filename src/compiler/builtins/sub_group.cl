// Sub-groups, as cl_khr_subgroups and cl_intel_subgroups have them. Programs see these names only
// on a device that has either. A sub-group is a run of items in the order of their linear ids.

#define SUB_GROUP_FENCE 4
#define SHUFFLED int uint long ulong float double

uint get_max_sub_group_size(void)
{
    return __ir_sub_group_size(0);
}

uint get_sub_group_id(void)
{
    return (uint)get_local_linear_id() / get_max_sub_group_size();
}

uint get_sub_group_local_id(void)
{
    return (uint)get_local_linear_id() % get_max_sub_group_size();
}

uint __group_items(void)
{
    return __ir_local_size(0) * __ir_local_size(1) * __ir_local_size(2);
}

uint get_sub_group_size(void)
{
    uint size = get_max_sub_group_size();
    return min(size, __group_items() - get_sub_group_id() * size);
}

#pragma each F in num enqueued_num
uint get_$F_sub_groups(void)
{
    return (__group_items() - 1) / get_max_sub_group_size() + 1;
}

void sub_group_barrier(uint flags)
{
    __ir_barrier(SUB_GROUP_FENCE);
}

#pragma each T in int uint long ulong
$T __from_item($T x, uint item)
{
    return __ir_shuffle((ulong)x, (ulong)item);
}

float __from_item(float x, uint item)
{
    return as_float(__from_item(as_uint(x), item));
}

double __from_item(double x, uint item)
{
    return as_double(__from_item(as_ulong(x), item));
}

#pragma each T in SHUFFLED
$T sub_group_broadcast($T x, uint item)
{
    return __from_item(x, item);
}

#define COMBINE_add total + next
#define COMBINE_min min(total, next)
#define COMBINE_max max(total, next)

// Combines the first `count` items' values, or gives the first's if that is 0.
#pragma each F in add min max, T in SHUFFLED
$T __combine_$F($T x, uint count)
{
    $T total = __from_item(x, 0u);
    for (uint item = 1; item < get_sub_group_size(); item++) {
        $T next = __from_item(x, item);
        total = item < count ? COMBINE_$F : total;
    }
    return total;
}

#pragma each F in add min max, T in SHUFFLED
$T sub_group_reduce_$F($T x)
{
    return __combine_$F(x, get_sub_group_size());
}

#pragma each F in add min max, T in SHUFFLED
$T sub_group_scan_inclusive_$F($T x)
{
    return __combine_$F(x, get_sub_group_local_id() + 1);
}

#define HIGHEST_int 0x7fffffff
#define HIGHEST_uint 0xffffffffu
#define HIGHEST_long 0x7fffffffffffffffL
#define HIGHEST_ulong 0xffffffffffffffffUL
#define HIGHEST_float INFINITY
#define HIGHEST_double INFINITY

#define IDENTITY_add 0
#define IDENTITY_min HIGHEST_$T
#define IDENTITY_max ($T)(-($T)HIGHEST_$T - 1)

#pragma each F in add min max, T in SHUFFLED
$T sub_group_scan_exclusive_$F($T x)
{
    $T total = __combine_$F(x, get_sub_group_local_id());
    return get_sub_group_local_id() == 0 ? ($T)IDENTITY_$F : total;
}

int sub_group_any(int predicate)
{
    return sub_group_reduce_max((int)(predicate != 0));
}

int sub_group_all(int predicate)
{
    return sub_group_reduce_min((int)(predicate != 0));
}

#pragma each T in SHUFFLED
__elementwise $T intel_sub_group_shuffle($T x, uint item)
{
    return __from_item(x, item);
}

#pragma each T in SHUFFLED
__elementwise $T intel_sub_group_shuffle_xor($T x, uint mask)
{
    return __from_item(x, get_sub_group_local_id() ^ mask);
}

#pragma each T in SHUFFLED
__elementwise $T intel_sub_group_shuffle_down($T current, $T next, uint distance)
{
    uint size = get_max_sub_group_size();
    uint item = get_sub_group_local_id() + distance;
    $T near = __from_item(current, item % size);
    $T far = __from_item(next, item % size);
    return item < size ? near : far;
}

#pragma each T in SHUFFLED
__elementwise $T intel_sub_group_shuffle_up($T previous, $T current, uint distance)
{
    uint size = get_max_sub_group_size();
    uint item = get_sub_group_local_id() + size - distance;
    $T far = __from_item(previous, item % size);
    $T near = __from_item(current, item % size);
    return item < size ? far : near;
}

uint intel_sub_group_block_read(const global uint *p)
{
    return p[get_sub_group_local_id()];
}

#pragma each N in 2 4 8
uint$N intel_sub_group_block_read$N(const global uint *p)
{
    uint$N result;
    result[$K] = p[get_sub_group_local_id() + $K * get_max_sub_group_size()];
    return result;
}

void intel_sub_group_block_write(global uint *p, uint data)
{
    p[get_sub_group_local_id()] = data;
}

#pragma each N in 2 4 8
void intel_sub_group_block_write$N(global uint *p, uint$N data)
{
    p[get_sub_group_local_id() + $K * get_max_sub_group_size()] = data[$K];
}
