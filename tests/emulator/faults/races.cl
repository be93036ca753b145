// test shared_sum: global 8, local 8
//   inout int 0 -> ?
kernel void shared_sum(global int *sum)
{
    *sum += 1; // fault: race
}

// test between_groups: global 4, local 1
//   out int ?
kernel void between_groups(global int *y)
{
    *y = get_group_id(0); // fault: race
}

// test no_barrier: global 8, local 8
//   out int ?*8
kernel void no_barrier(global int *y)
{
    local int tile[8];
    int i = get_local_id(0);
    tile[i] = i;
    y[i] = tile[7 - i]; // fault: race
}

// test lock_step: global 8, local 8
//   out int ?
kernel void lock_step(global int *y)
{
    volatile local int sums[8];
    int i = get_local_id(0);
    sums[i] = i + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 4) {
        sums[i] += sums[i + 4];
    }
    if (i < 2) {
        sums[i] += sums[i + 2]; // fault: race
    }
    if (i == 0) {
        *y = sums[0];
    }
}

// test reused_tile: global 8, local 8
//   out int ?*8
kernel void reused_tile(global int *y)
{
    local int tile[8];
    int i = get_local_id(0);
    tile[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = tile[7 - i];
    tile[i] = -1; // fault: race
}

// test wrong_fence: global 8, local 8
//   out int ?*8
//   out int ?*8
kernel void wrong_fence(global int *x, global int *y)
{
    int i = get_local_id(0);
    x[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = x[7 - i]; // fault: race
}

// test barrier_for_all_groups: global 8, local 4
//   inout int 0*8 -> ?*8
//   out int ?*8
kernel void barrier_for_all_groups(global int *x, global int *y)
{
    int i = get_global_id(0);
    x[i] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    y[i] = x[i % 4]; // fault: race
}

// test in_place: global 7
//   inout int 1..8 -> ?*8
kernel void in_place(global int *x)
{
    int next = x[get_global_id(0) + 1];
    x[get_global_id(0)] = next; // fault: race
}

// test aliased: global 7
//   inout int 1..8 -> ?*8
//   same 0
kernel void aliased(global int *x, global int *y)
{
    y[get_global_id(0) + 1] = x[get_global_id(0)]; // fault: race
}

// test plain_and_atomic: global 8, local 8
//   inout int 0 -> ?
kernel void plain_and_atomic(global int *count)
{
    if (get_local_id(0) == 0) {
        *count = 5;
    }
    atomic_inc(count); // fault: race
}

// test byte_in_word: global 2, local 2
//   out int ?
kernel void byte_in_word(global int *y)
{
    if (get_local_id(0) == 0) {
        *y = 0;
    } else {
        ((global char *)y)[2] = 1; // fault: race
    }
}

// test first_reader_writes: global 4, local 4
//   inout int 1 -> ?
kernel void first_reader_writes(global int *x)
{
    int value = *x;
    if (get_local_id(0) == 0) {
        *x = value + 1; // fault: race
    }
}

// test fence_is_no_barrier: global 4, local 4
//   out int ?*4
kernel void fence_is_no_barrier(global int *y)
{
    local int value;
    if (get_local_id(0) == 0) {
        value = 3;
    }
    mem_fence(CLK_LOCAL_MEM_FENCE);
    y[get_local_id(0)] = value; // fault: race
}
