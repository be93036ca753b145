// test past_end: global 8
//   out int 1*7
kernel void past_end(global int *y)
{
    y[get_global_id(0)] = 1; // fault: out-of-bounds
}

// test before_start: global 4
//   in  int 1..4
//   out int 0..3
kernel void before_start(global const int *x, global int *y)
{
    int i = get_global_id(0);
    y[i] = x[i - 1]; // fault: out-of-bounds
}

// test into_neighbour: global 1
//   in int 1
//   in int 2
kernel void into_neighbour(global int *a, global int *b)
{
    a[b - a] = 7; // fault: out-of-bounds
}

// test far_away: global 4
//   in int 0
kernel void far_away(global int *y)
{
    y[(get_global_id(0) + 1) << 24] = 1; // fault: out-of-bounds
}

// test null_buffer: global 2
//   null
kernel void null_buffer(global int *y)
{
    y[get_global_id(0)] = 1; // fault: out-of-bounds
}

// test stray: global 1
//   value int 4096
kernel void stray(int address)
{
    *(global int *)(size_t)address = 1; // fault: out-of-bounds
}

// test local_array: global 16, local 16
//   out int ?*16
kernel void local_array(global int *y)
{
    local int tile[15];
    tile[get_local_id(0)] = 1; // fault: out-of-bounds
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = tile[0];
}

// test local_argument: global 16, local 16
//   local 16
kernel void local_argument(local int *tile)
{
    tile[get_local_id(0)] = 1; // fault: out-of-bounds
}

// test private_array: global 1
//   value int 4
//   out int 9
kernel void private_array(int n, global int *y)
{
    int a[4], b[4] = {9, 9, 9, 9};
    for (int i = 0; i <= n; i++) {
        a[i] = i; // fault: out-of-bounds
    }
    *y = b[n - 4];
}

// test constant_index: global 1
//   out int 0
kernel void constant_index(global int *y)
{
    int a[2] = {1, 2};
    *y = *(a + 2); // fault: out-of-bounds
}

constant int table[3] = {1, 2, 3};

// test constant_table: global 4
//   out int 1 2 3 0
kernel void constant_table(global int *y)
{
    y[get_global_id(0)] = table[get_global_id(0)]; // fault: out-of-bounds
}

// test constant_argument: global 3
//   in  int 5 6
//   out int 5 6 0
kernel void constant_argument(constant int *x, global int *y)
{
    y[get_global_id(0)] = x[get_global_id(0)]; // fault: out-of-bounds
}

// test vector_tail: global 1
//   in  float 1 2 3
//   out float 1 2 3 0
kernel void vector_tail(global const float *x, global float4 *y)
{
    *y = vload4(0, x); // fault: out-of-bounds
}

// test atomic_bin: global 4
//   inout int 0 0 -> 1 1
kernel void atomic_bin(global int *bins)
{
    atomic_inc(&bins[get_global_id(0)]); // fault: out-of-bounds
}

void put(global int *y, int i)
{
    y[i] = i; // fault: out-of-bounds
}

// test in_callee: global 3
//   out int 0 1
kernel void in_callee(global int *y)
{
    put(y, get_global_id(0));
}

// test either_buffer: global 4
//   out int 1 _ 1
//   out int _ 1 _
kernel void either_buffer(global int *a, global int *b)
{
    global int *y = get_global_id(0) % 2 ? b : a;
    y[get_global_id(0)] = 1; // fault: out-of-bounds
}

// test unused_read: global 2
//   in int 1
kernel void unused_read(global int *x)
{
    int unused = x[get_global_id(0)]; // fault: out-of-bounds
}
