// test unset_sum: global 1
//   in  int 1..4
//   out int ?
kernel void unset_sum(global const int *x, global int *y)
{
    int sum;
    for (int i = 0; i < 4; i++) {
        sum += x[i];
    }
    *y = sum; // fault: uninitialised
}

// test one_arm: global 4
//   out int ?*4
kernel void one_arm(global int *y)
{
    int value;
    if (get_global_id(0) < 3) {
        value = 1;
    }
    y[get_global_id(0)] = value; // fault: uninitialised
}

// test unset_branch: global 1
//   out int ?
kernel void unset_branch(global int *y)
{
    int flag;
    if (flag) { // fault: uninitialised
        *y = 1;
    }
}

// test unset_index: global 1
//   out int ?
kernel void unset_index(global int *y)
{
    int i;
    y[i] = 1; // fault: uninitialised
}

// test unset_bound: global 1
//   out int ?
kernel void unset_bound(global int *y)
{
    int n;
    for (int i = 0; i < n; i++) { // fault: uninitialised
        *y = i;
    }
}

// test unset_element: global 4
//   out int ?*4
kernel void unset_element(global int *y)
{
    int a[4];
    a[0] = a[1] = a[2] = 1;
    y[get_global_id(0)] = a[get_global_id(0)]; // fault: uninitialised
}

// test earlier_groups_local: global 8, local 4
//   out int ?*8
kernel void earlier_groups_local(global int *y)
{
    local int tile[4];
    if (get_group_id(0) == 0) {
        tile[get_local_id(0)] = 1;
    }
    y[get_global_id(0)] = tile[get_local_id(0)]; // fault: uninitialised
}

// test through_local: global 2, local 2
//   out float ?*2
kernel void through_local(global float *y)
{
    local float tile[2];
    float4 v;
    v.xyz = 1;
    tile[get_local_id(0)] = 2 * v.w;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_local_id(0)] = tile[1 - get_local_id(0)]; // fault: uninitialised
}

// test uncleared_bins: global 4, local 4
kernel void uncleared_bins(void)
{
    local int bins[2];
    atomic_inc(&bins[get_local_id(0) % 2]); // fault: uninitialised
}

// test barrier_in_if: global 4, local 4
kernel void barrier_in_if(void)
{
    if (get_local_id(0) < 2) {
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier-divergence
    }
}

// test early_return: global 8, local 4
//   value int 7
kernel void early_return(int n)
{
    if (get_global_id(0) >= n) {
        return;
    }
    barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier-divergence
}

// test uneven_loop: global 4, local 4
kernel void uneven_loop(void)
{
    for (int i = get_local_id(0); i < 6; i += 4) {
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier-divergence
    }
}

// test two_barriers: global 4, local 4
kernel void two_barriers(void)
{
    if (get_local_id(0) % 2) {
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier-divergence
    } else {
        barrier(CLK_LOCAL_MEM_FENCE); // fault: barrier-divergence
    }
}

// test odd_address: global 1
//   in  uchar 0 1 0 0 0
//   out int 1
kernel void odd_address(global const uchar *x, global int *y)
{
    *y = *(global const int *)(x + 1); // fault: misaligned
}

// test vector_cast: global 1
//   out float _ 1*4
kernel void vector_cast(global float *y)
{
    *(global float4 *)(y + 1) = 1; // fault: misaligned
}

// test local_cast: global 1
//   local 16
kernel void local_cast(local short *tile)
{
    *(local int *)(tile + 1) = 1; // fault: misaligned
}

// test quotient: global 2
//   out int ? 6
kernel void quotient(global int *y)
{
    y[get_global_id(0)] = 6 / (int)get_global_id(0); // fault: division-by-zero
}

// test remainder_of_vector: global 1
//   inout uint 1 0 -> ? ?
kernel void remainder_of_vector(global uint2 *y)
{
    *y = 5 % *y; // fault: division-by-zero
}

// test long_quotient: global 1
//   inout long 0 -> ?
kernel void long_quotient(global long *y)
{
    *y /= *y; // fault: division-by-zero
}
