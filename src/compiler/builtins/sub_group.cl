// Sub-groups: the core functions, and Khronos' shuffles, rotations, votes and ballots. A sub-group
// is a run of items in the order of their linear ids, and its size a power of two.
//
// All are made of two ops, `shuffle` and `ballot`, and the core functions of the first alone. So a
// sum of floats is rounded alike on every engine.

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

uint get_sub_group_size(void)
{
    uint size = get_max_sub_group_size();
    uint left = __group_items() - get_sub_group_id() * size;
    return __group_items() % size == 0 ? size : min(size, left);
}

uint get_num_sub_groups(void)
{
    return (__group_items() - 1) / get_max_sub_group_size() + 1;
}

uint get_enqueued_num_sub_groups(void)
{
    uint items =
        get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
    return (items - 1) / get_max_sub_group_size() + 1;
}

// Shuffles

#pragma each T in char uchar short ushort int uint
$T sub_group_shuffle($T x, uint item)
{
    return __ir_shuffle((uint)x, item);
}

#pragma each T in long ulong
$T sub_group_shuffle($T x, uint item)
{
    return __ir_shuffle((ulong)x, (ulong)item);
}

#pragma each T in REAL
$T sub_group_shuffle($T x, uint item)
{
    return as_$T(sub_group_shuffle(as_$uT(x), item));
}

half sub_group_shuffle(half x, uint item)
{
    return as_half(sub_group_shuffle(as_ushort(x), item));
}

#define PARTNER_xor get_sub_group_local_id() ^ operand
#define PARTNER_up get_sub_group_local_id() - operand
#define PARTNER_down get_sub_group_local_id() + operand

#pragma each F in xor up down, T in ELEMENT
$T sub_group_shuffle_$F($T x, uint operand)
{
    return sub_group_shuffle(x, PARTNER_$F);
}

#pragma each T in ELEMENT
$T sub_group_rotate($T x, int distance)
{
    return sub_group_shuffle(x, get_sub_group_local_id() + distance);
}

#pragma each T in ELEMENT
$T sub_group_clustered_rotate($T x, int distance, uint cluster_size)
{
    uint item = get_sub_group_local_id();
    return sub_group_shuffle(x, bitselect(item, item + distance, cluster_size - 1));
}

// The core functions

#pragma each T in ELEMENT
__elementwise $T sub_group_broadcast($T x, uint item)
{
    return sub_group_shuffle(x, item);
}

// In a sub-group that is not full, only the first item is sure to hear from all the others.
#pragma each F in add min max, T in NUMBER
$T sub_group_reduce_$F($T x)
{
    for (uint distance = get_max_sub_group_size() / 2; distance > 0; distance /= 2) {
        uint partner = get_sub_group_local_id() ^ distance;
        $T both = __combine_$F(x, sub_group_shuffle(x, partner));
        x = partner < get_sub_group_size() ? both : x;
    }
    return sub_group_shuffle(x, 0u);
}

#pragma each F in add min max, T in NUMBER
$T sub_group_scan_inclusive_$F($T x)
{
    for (uint distance = 1; distance < get_max_sub_group_size(); distance *= 2) {
        $T both = __combine_$F(sub_group_shuffle_up(x, distance), x);
        x = get_sub_group_local_id() < distance ? x : both;
    }
    return x;
}

#pragma each F in add min max, T in NUMBER
$T sub_group_scan_exclusive_$F($T x)
{
    $T before = sub_group_shuffle_up(sub_group_scan_inclusive_$F(x), 1u);
    return get_sub_group_local_id() == 0 ? IDENTITY_$F : before;
}

int sub_group_any(int predicate)
{
    if (__ir_trait_gpu_math()) {
        return sub_group_reduce_max((int)(predicate != 0));
    }
    return sub_group_non_uniform_any(predicate);
}

int sub_group_all(int predicate)
{
    return !sub_group_any(!predicate);
}

// Ballots and votes. Only an emulated device has sub-groups of more than one word.

uint __ballot_word(int predicate, uint word)
{
    return get_max_sub_group_size() > 32 * word ? __ir_ballot((uint)predicate, word) : 0u;
}

uint4 sub_group_ballot(int predicate)
{
    return (uint4)(__ballot_word(predicate, 0u), __ballot_word(predicate, 1u),
                   __ballot_word(predicate, 2u), __ballot_word(predicate, 3u));
}

uint4 __bits_below(uint count)
{
    int4 in_word = (int)count - (int4)(0, 32, 64, 96);
    uint4 bits = in_word >= 32 ? (uint4)~0u : ((uint4)1 << as_uint4(max(in_word, 0))) - 1;
    return get_max_sub_group_size() > 32 ? bits : (uint4)(bits.x, 0, 0, 0);
}

uint4 get_sub_group_lt_mask(void)
{
    return __bits_below(get_sub_group_local_id());
}

uint4 get_sub_group_le_mask(void)
{
    return __bits_below(get_sub_group_local_id() + 1);
}

uint4 get_sub_group_eq_mask(void)
{
    return get_sub_group_le_mask() ^ get_sub_group_lt_mask();
}

uint4 get_sub_group_ge_mask(void)
{
    return __bits_below(get_max_sub_group_size()) ^ get_sub_group_lt_mask();
}

uint4 get_sub_group_gt_mask(void)
{
    return __bits_below(get_max_sub_group_size()) ^ get_sub_group_le_mask();
}

int sub_group_ballot_bit_extract(uint4 value, uint index)
{
    uint2 pair = index & 64 ? value.hi : value.lo;
    return (index & 32 ? pair.y : pair.x) >> index & 1;
}

int sub_group_inverse_ballot(uint4 value)
{
    return sub_group_ballot_bit_extract(value, get_sub_group_local_id());
}

uint __count_bits(uint4 value)
{
    uint4 counts = popcount(value);
    return counts.x + counts.y + counts.z + counts.w;
}

uint sub_group_ballot_bit_count(uint4 value)
{
    return __count_bits(value & __bits_below(get_max_sub_group_size()));
}

uint sub_group_ballot_inclusive_scan(uint4 value)
{
    return __count_bits(value & get_sub_group_le_mask());
}

uint sub_group_ballot_exclusive_scan(uint4 value)
{
    return __count_bits(value & get_sub_group_lt_mask());
}

uint sub_group_ballot_find_lsb(uint4 value)
{
    uint4 bits = value & __bits_below(get_max_sub_group_size());
    uint4 lowest = (uint4)(31, 63, 95, 127) - clz(bits & -bits);
    return bits.x ? lowest.x : bits.y ? lowest.y : bits.z ? lowest.z : lowest.w;
}

uint sub_group_ballot_find_msb(uint4 value)
{
    uint4 bits = value & __bits_below(get_max_sub_group_size());
    uint4 highest = (uint4)(31, 63, 95, 127) - clz(bits);
    return bits.w ? highest.w : bits.z ? highest.z : bits.y ? highest.y : highest.x;
}

#pragma each T in ELEMENT
__elementwise $T sub_group_non_uniform_broadcast($T x, uint item)
{
    return sub_group_shuffle(x, item);
}

#pragma each T in ELEMENT
$T sub_group_broadcast_first($T x)
{
    return sub_group_shuffle(x, sub_group_ballot_find_lsb(sub_group_ballot(1)));
}

int sub_group_elect(void)
{
    return sub_group_ballot_exclusive_scan(sub_group_ballot(1)) == 0;
}

int sub_group_non_uniform_any(int predicate)
{
    uint4 votes = sub_group_ballot(predicate);
    return (votes.x | votes.y | votes.z | votes.w) != 0;
}

int sub_group_non_uniform_all(int predicate)
{
    return !sub_group_non_uniform_any(!predicate);
}

#pragma each T in NUMBER
int sub_group_non_uniform_all_equal($T x)
{
    return sub_group_non_uniform_all(x == sub_group_broadcast_first(x));
}
