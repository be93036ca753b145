// options: -cl-std=CL3.0

// The full group and the smaller one run as two launches.
// test between_parts: global 5, local 4
//   out int ?
kernel void between_parts(global int *y)
{
    if (get_local_id(0) == 0) {
        *y = get_group_id(0); // fault: race
    }
}

// test enqueued_size: global 6, local 4
//   out int ?*6
kernel void enqueued_size(global int *y)
{
    local int tile[4];
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = tile[get_enqueued_local_size(0) - 1]; // fault: uninitialised
}
