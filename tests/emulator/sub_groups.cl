// test collectives: global 12, local 12
//   out int 28*8 38*4
//   out int 0 0 1 3 6 10 15 21 0 8 17 27
//   out float -inf 0..6 -inf 8..10
//   out uint 0 0..6 0 8..10
//   out int 8*8 114*4
__attribute__((intel_reqd_sub_group_size(8))) kernel void
collectives(global int *sums, global int *scans, global float *reals, global uint *naturals,
            global int *facts)
{
    int i = get_local_id(0);
    sums[i] = sub_group_reduce_add(i);
    scans[i] = sub_group_scan_exclusive_add(i);
    reals[i] = sub_group_scan_exclusive_max((float)i);
    naturals[i] = sub_group_scan_exclusive_max((uint)i);
    facts[i] = 100 * sub_group_any(i == 9) + 10 * sub_group_all(i > 3) + get_sub_group_size();
}

// test shuffles: global 8, local 8
//   in  uint 0..15
//   out uint 3..10 7..0
//   out float {i ^ 2}*16
__attribute__((intel_reqd_sub_group_size(8))) kernel void
shuffles(global const uint *x, global uint *y, global float2 *pairs)
{
    uint i = get_sub_group_local_id();
    uint2 rows = intel_sub_group_block_read2(x);
    uint down = intel_sub_group_shuffle_down(rows.x, rows.y, 3u);
    intel_sub_group_block_write2(y, (uint2)(down, intel_sub_group_shuffle(i, 7 - i)));
    pairs[i] = intel_sub_group_shuffle_xor((float2)(2 * i, 2 * i + 1), 1u);
}

// test meeting: global 64, local 64
//   out int {i ^ 1}*64
kernel void meeting(global int *y)
{
    local int tile[64];
    int i = get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id();
    tile[i] = i;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = tile[i ^ 1];
}
