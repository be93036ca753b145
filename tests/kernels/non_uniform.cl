// Ranges that the group size does not divide.
// options: -cl-std=CL3.0

// test line: global 10, local 4, offset 5
//   out int {i + 5}*10 _
//   out int {i % 4}*10
//   out int {i / 4}*10
//   out int 4*8 2*2
//   out int 10 3 5 4 _
// test line: global 3, local 8
//   out int 0..2 _
//   out int 0..2
//   out int 0*3
//   out int 3*3
//   out int 3 1 0 8 _
// test line: global 8, local 4
//   out int 0..7 _
//   out int 0..3 0..3
//   out int 0*4 1*4
//   out int 4*8
//   out int 8 2 0 4 _
kernel void line(global int *ids, global int *local_ids, global int *groups, global int *sizes,
                 global int *range)
{
    size_t i = get_global_linear_id();
    ids[i] = get_global_id(0);
    local_ids[i] = get_local_id(0);
    groups[i] = get_group_id(0);
    sizes[i] = get_local_size(0);
    if (i == get_global_size(0) - 1) {
        range[0] = get_global_size(0);
        range[1] = get_num_groups(0);
        range[2] = get_global_offset(0);
        range[3] = get_enqueued_local_size(0);
    }
}

// Each of the eight kinds of group counts its items.
// test box: global 5 3 7, local 3 2 4, offset 1 2 3
//   out int 24 16 12 8 18 12 9 6 _
//   out int 0..104 _
kernel __attribute__((reqd_work_group_size(3, 2, 4))) void box(global int *counts, global int *ids)
{
    local int count;
    if (get_local_linear_id() == 0) {
        count = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    barrier(CLK_LOCAL_MEM_FENCE);
    size_t group = 0;
    size_t item = 0;
    for (int d = 2; d >= 0; d--) {
        group = group * get_num_groups(d) + get_group_id(d);
        item = item * get_global_size(d) + get_group_id(d) * get_enqueued_local_size(d) +
               get_local_id(d);
    }
    if (get_local_linear_id() == 0) {
        counts[group] = count;
    }
    ids[get_global_linear_id()] = item;
}

// test plain: global 1000, local 64
//   inout int 0..1000 -> {2 * i}*1000 1000
kernel void plain(global int *v)
{
    v[get_global_id(0)] *= 2;
}
