// Atomics do not race with each other, but do with plain accesses.

// test reset_by_one_group: global 8, local 4
//   out int ?
kernel void reset_by_one_group(global int *count)
{
    if (get_global_id(0) == 0) {
        *count = 0;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(count); // fault: race
}

// test reset_to_the_same_value: global 2, local 1
//   inout int 0 -> 0
kernel void reset_to_the_same_value(global int *bits)
{
    atomic_and(bits, 0);
    if (get_group_id(0) == 1) {
        *bits = 0; // fault: race
    }
}

// test read_between_polls: global 3, local 1
//   inout int 0 0 0 -> ?*3
kernel void read_between_polls(global int *x)
{
    if (get_group_id(0) == 0) {
        x[1] = *(volatile global int *)x;
    } else if (get_group_id(0) == 1) {
        x[2] = *x;
    } else {
        atomic_inc(x); // fault: race
    }
}

// test each_group_its_own: global 8, local 4
//   out int 5 5
kernel void each_group_its_own(global int *counts)
{
    global int *count = counts + get_group_id(0);
    if (get_local_id(0) == 0) {
        *count = 0;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(count);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 1) {
        ++*count;
    }
}

// test failed_exchange_only_reads: global 8, local 4
//   inout int 7*9 -> 7*9
kernel void failed_exchange_only_reads(global int *x)
{
    atomic_cmpxchg(x, 99, 5);
    x[1 + get_global_id(0)] = *x;
}

// test failed_exchange_and_a_write: global 2, local 2
//   inout int 7 -> ?
kernel void failed_exchange_and_a_write(global int *x)
{
    atomic_cmpxchg(x, 99, 5);
    if (get_local_id(0) == 0) {
        *x = 8; // fault: race
    }
}

// test successful_exchange: global 2, local 2
//   inout int 7*3 -> ?*3
kernel void successful_exchange(global int *x)
{
    atomic_cmpxchg(x, 7, 5);
    x[1 + get_global_id(0)] = *x; // fault: race
}
