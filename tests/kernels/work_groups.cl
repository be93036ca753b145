// The work-group functions.
// requires: __opencl_c_work_group_collective_functions
// options: -cl-std=CL3.0

// test reduce: global 1, local 1
//   out int 0
//   out float -3
//   out long 0
// test reduce: global 14, local 7
//   out int 21*7 70*7
//   out float -3*7 4*7
//   out long {6 << 33}*7 {13 << 33}*7
// test reduce: global 200, local 100
//   out int 4950*100 14950*100
//   out float -3*100 97*100
//   out long {99 << 33}*100 {199 << 33}*100
// test reduce: global 256, local 256
//   out int 32640*256
//   out float -3*256
//   out long {255 << 33}*256
kernel void reduce(global int *sums, global float *least, global long *most)
{
    int i = get_global_id(0);
    sums[i] = work_group_reduce_add(i);
    least[i] = work_group_reduce_min(i - 3.0f);
    most[i] = work_group_reduce_max((long)i << 33);
}

// test scan: global 5, local 5
//   out uint {i * (i + 1) / 2}*5
//   out int -0x80000000 0..3
//   out float inf 0..-3
// test scan: global 250, local 250
//   out uint {i * (i + 1) / 2}*250
//   out int -0x80000000 0..248
//   out float inf 0..-248
// test scan: global 5 4 3, local 5 4 3
//   out uint {i * (i + 1) / 2}*60
//   out int -0x80000000 0..58
//   out float inf 0..-58
kernel void scan(global uint *sums, global int *most, global float *least)
{
    uint i = get_local_linear_id();
    sums[i] = work_group_scan_inclusive_add(i);
    most[i] = work_group_scan_exclusive_max((int)i);
    least[i] = work_group_scan_exclusive_min(0.0f - i);
}

// Only the item that is named has set its value.
// test broadcast_and_vote: global 4 3 2, local 4 3 2
//   out int 10101*24
//   out ulong {(6 << 32) + 23}*24
kernel void broadcast_and_vote(global int *votes, global ulong *values)
{
    int i = get_local_linear_id();
    int chosen;
    if (i == 3) {
        chosen = 10000;
    }
    votes[i] = work_group_broadcast(chosen, 3) + 1000 * work_group_any(i > 23) +
               100 * work_group_any(i == 23) + 10 * work_group_all(i) + work_group_all(i - 24);
    values[i] = work_group_broadcast((ulong)i << 32, 2, 1) + work_group_broadcast((ulong)i, 3, 2, 1);
}

// Calls follow each other with nothing between.
// test in_a_loop: global 80, local 40
//   value int 5
//   out int {i % 40 + 1950 + 200 + 10}*80
kernel void in_a_loop(int rounds, global int *out)
{
    int total = 0;
    for (int k = 0; k < rounds; k++) {
        total += work_group_reduce_add((int)get_local_id(0)) / 2 + work_group_reduce_add(1);
        total += work_group_broadcast((int)get_local_id(0), k);
    }
    out[get_global_id(0)] = total + work_group_scan_exclusive_add(1);
}

// test last_group_is_smaller: global 70, local 32
//   out int 32*64 6*6
kernel void last_group_is_smaller(global int *out)
{
    out[get_global_id(0)] = work_group_reduce_add(1);
}
