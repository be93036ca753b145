// Reductions and scans over the items of a sub-group that are active, or those of a cluster. A
// ballot tells which they are, and they read only from each other.

#define NO_ITEM 0xffffffffu

uint __highest_item(uint4 items)
{
    return items.x | items.y | items.z | items.w ? sub_group_ballot_find_msb(items) : NO_ITEM;
}

uint __item_before(uint4 items)
{
    return __highest_item(items & get_sub_group_lt_mask());
}

uint4 __items_of_cluster(uint size)
{
    uint first = get_sub_group_local_id() & -size;
    return __bits_below(first + size) ^ __bits_below(first);
}

// An inclusive scan by pointer jumping. Each item has combined the values back to `before`, and
// doubles that reach in each step. There are at most `span` items.
#pragma each F in COMBINER, T in NUMBER
$T __scan_items_$F($T x, uint4 items, uint span)
{
    uint before = __item_before(items);
    for (uint reach = 1; reach < min(span, get_max_sub_group_size()); reach *= 2) {
        bool is_done = before == NO_ITEM;
        uint source = is_done ? get_sub_group_local_id() : before;
        $T both = __combine_$F(sub_group_shuffle(x, source), x);
        x = is_done ? x : both;
        before = sub_group_shuffle(before, source);
    }
    return x;
}

#define SUB_GROUP_REDUCTIONS clustered_reduce non_uniform_reduce
#define CLUSTER_PARAMETER_clustered_reduce , uint cluster_size
#define CLUSTER_PARAMETER_non_uniform_reduce
#define CLUSTER_SIZE_clustered_reduce cluster_size
#define CLUSTER_SIZE_non_uniform_reduce get_max_sub_group_size()

#pragma each F in COMBINER, T in NUMBER
$T __reduce_cluster_$F($T x, uint size)
{
    uint4 items = sub_group_ballot(1) & __items_of_cluster(size);
    return sub_group_shuffle(__scan_items_$F(x, items, size), sub_group_ballot_find_msb(items));
}

#pragma each F in COMBINER, T in NUMBER
$T __scan_inclusive_$F($T x)
{
    return __scan_items_$F(x, sub_group_ballot(1), get_max_sub_group_size());
}

#pragma each F in COMBINER, T in NUMBER
$T __scan_exclusive_$F($T x)
{
    uint4 items = sub_group_ballot(1);
    uint before = __item_before(items);
    $T scanned = __scan_items_$F(x, items, get_max_sub_group_size());
    $T earlier = sub_group_shuffle(scanned, before == NO_ITEM ? get_sub_group_local_id() : before);
    return before == NO_ITEM ? IDENTITY_$F : earlier;
}

#pragma each R in SUB_GROUP_REDUCTIONS, F in add mul min max, T in NUMBER
$T sub_group_$R_$F($T x CLUSTER_PARAMETER_$R)
{
    return __reduce_cluster_$F(x, CLUSTER_SIZE_$R);
}

#pragma each R in SUB_GROUP_REDUCTIONS, F in and or xor, T in INTEGER
$T sub_group_$R_$F($T x CLUSTER_PARAMETER_$R)
{
    return __reduce_cluster_$F(x, CLUSTER_SIZE_$R);
}

#pragma each S in inclusive exclusive, F in add mul min max, T in NUMBER
$T sub_group_non_uniform_scan_$S_$F($T x)
{
    return __scan_$S_$F(x);
}

#pragma each S in inclusive exclusive, F in and or xor, T in INTEGER
$T sub_group_non_uniform_scan_$S_$F($T x)
{
    return __scan_$S_$F(x);
}

// The logical functions only count votes: for `and` those against, otherwise those in favour.
#define VOTE_and !predicate
#define VOTE_or predicate
#define VOTE_xor predicate
#define VERDICT_and votes == 0
#define VERDICT_or votes != 0
#define VERDICT_xor votes & 1

#pragma each F in and or xor
int __logical_$F(int predicate, uint4 items)
{
    uint votes = __count_bits(sub_group_ballot(VOTE_$F) & items);
    return VERDICT_$F;
}

#pragma each R in SUB_GROUP_REDUCTIONS, F in and or xor
int sub_group_$R_logical_$F(int predicate CLUSTER_PARAMETER_$R)
{
    return __logical_$F(predicate, __items_of_cluster(CLUSTER_SIZE_$R));
}

#pragma each F in and or xor
int sub_group_non_uniform_scan_inclusive_logical_$F(int predicate)
{
    return __logical_$F(predicate, get_sub_group_le_mask());
}

#pragma each F in and or xor
int sub_group_non_uniform_scan_exclusive_logical_$F(int predicate)
{
    return __logical_$F(predicate, get_sub_group_lt_mask());
}
