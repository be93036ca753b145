// Rotations, narrow types, and arithmetic over the active items or a cluster. All have sub-groups
// of 8, and a last one that is not full.
// requires: cl_khr_subgroup_rotate

#define OF_EIGHT __attribute__((intel_reqd_sub_group_size(8)))

// test rotations: global 16, local 16
//   out int {(i & 8) + (i + 5) % 8}*16
//   out short {(i & 12) + (i + 1) % 4}*16
//   out float {(i & 8) + 2}*16
OF_EIGHT kernel void rotations(global int *whole, global short *clustered, global float *vectors)
{
    int i = get_global_id(0);
    whole[i] = sub_group_rotate(i, -3);
    clustered[i] = sub_group_clustered_rotate((short)i, 1, 4);
    vectors[i] = sub_group_broadcast((float3)(0, 1, i), 2).z;
}

// test narrow_types: global 11, local 11
//   out int 32*8 44*3
//   out int 127 0*7 127 -8*2
OF_EIGHT kernel void narrow_types(global int *wrapped, global int *least)
{
    int i = get_global_id(0);
    wrapped[i] = sub_group_reduce_add((uchar)100);
    least[i] = sub_group_scan_exclusive_min((char)(i < 8 ? i : i - 16));
}

// test active_items: global 13, local 13, requires cl_khr_subgroup_non_uniform_arithmetic
//   out int 9 19 19 9 19 19 9 19 29 21 29 29 21
//   out float 1 1 1 0 2 8 0 40 1 1 8 80 9
//   out long 0 1 3 3 7 7 7 7 8 9 10 11 13
//   out int 1 1 0 1 0 0 1 0 0 1 0 0 1
OF_EIGHT kernel void active_items(global int *sums, global float *products, global long *bits,
                                  global int *parities)
{
    int i = get_global_id(0);
    if (i % 3 == 0) {
        sums[i] = sub_group_non_uniform_reduce_add(i);
        products[i] = sub_group_non_uniform_scan_exclusive_mul((float)i);
        bits[i] = sub_group_non_uniform_scan_inclusive_or((long)i);
        parities[i] = sub_group_non_uniform_reduce_logical_xor(i == 3 || i == 9);
    } else {
        sums[i] = sub_group_non_uniform_reduce_add(i);
        products[i] = sub_group_non_uniform_scan_exclusive_mul((float)i);
        bits[i] = sub_group_non_uniform_scan_inclusive_or((long)i);
        parities[i] = sub_group_non_uniform_scan_inclusive_logical_and(i == 1);
    }
}

// test clusters: global 14, local 14, requires cl_khr_subgroup_clustered_reduce
//   out uint 2 _ 2 _ 6 _ 6 _ 10 _ 10 _ 12 _
//   out int 0 0 0 0 1 1 0*8
OF_EIGHT kernel void clusters(global uint *largest, global int *any)
{
    uint i = get_global_id(0);
    if (i % 2 == 0) {
        largest[i] = sub_group_clustered_reduce_max(i, 4);
    }
    any[i] = sub_group_clustered_reduce_logical_or(i == 5, 2);
}
