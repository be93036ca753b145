// Local memory and barriers.

// test reverse: global 512, local 256
//   local 1024
//   out int {i ^ 255}*512
// test reverse: global 21, local 7
//   local 28
//   out int 6..0 13..7 20..14
// test reverse: global 3, local 1
//   local 4
//   out int 0..2
// test reverse: global 2048, local 1024, requires cpu
//   local 4096
//   out int {i ^ 1023}*2048
kernel void reverse(local int *shared, global int *out)
{
    int l = get_local_id(0);
    shared[l] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[get_local_size(0) - 1 - l];
}

// test tree_sum: global 640, local 128
//   in  float 0..639
//   out float {i * 128 * 128 + 127 * 64}*5
kernel void tree_sum(global const float *in, global float *sums)
{
    local float partial[128];
    uint l = get_local_id(0);
    partial[l] = in[get_global_id(0)];
    for (uint width = get_local_size(0) >> 1; width; width >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < width) {
            partial[l] += partial[l + width];
        }
    }
    if (l == 0) {
        sums[get_group_id(0)] = partial[0];
    }
}

// test prefix_sum: global 200, local 100
//   out int ({(i + 1) * (i + 2) / 2}*100)*2
kernel void prefix_sum(global int *out)
{
    local int sums[2][100];
    int l = get_local_id(0), side = 0;
    sums[0][l] = l + 1;
    for (int reach = 1; reach < 100; reach *= 2, side ^= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[side ^ 1][l] = sums[side][l] + (l >= reach ? sums[side][l - reach] : 0);
    }
    out[get_global_id(0)] = sums[side][l];
}

// test transpose: global 24 16, local 8 8
//   in  short 0..383
//   out short {i % 16 * 24 + i / 16}*384
kernel void transpose(global const short *in, global short *out)
{
    local short tile[8][9];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * 24 + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 8 + y) * 16 + get_group_id(1) * 8 + x] = tile[x][y];
}

// test box: global 4 3 10, local 4 3 5
//   out int 59..0 119..60
kernel void box(global int *out)
{
    local int cells[5][3][4];
    int x = get_local_id(0), y = get_local_id(1), z = get_local_id(2);
    int i = (get_global_id(2) * 3 + y) * 4 + x;
    cells[z][y][x] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = cells[4 - z][2 - y][3 - x];
}

int from_neighbour(local int *ring, int value)
{
    int l = get_local_id(0);
    ring[l] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = ring[(l + 1) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

// Group 0 passes values on 3 times and skips 3 rounds; group 1 passes them on 6 times.
// test conditional: global 80, local 40
//   value int 3
//   out int {(i + 3) % 40 + 300}*40 {(i + 6) % 40 + 40}*40
kernel void conditional(int rounds, global int *out)
{
    local int ring[40];
    int v = get_global_id(0);
    for (int outer = 1; outer <= rounds; outer++) {
        for (int inner = 0; inner < outer; inner++) {
            if (get_group_id(0) == 0 && inner > 0) {
                v += 100;
                continue;
            }
            v = from_neighbour(ring, v);
        }
    }
    out[get_global_id(0)] = v;
}

// The condition looks different for each work-item, but a whole group agrees on it.
// test behind_bounds_check: global 96, local 32
//   value int 64
//   out int 1..31 0 33..63 32 _*32
kernel void behind_bounds_check(int n, global int *out)
{
    local int ring[32];
    int i = get_global_id(0);
    if (i < n) {
        out[i] = from_neighbour(ring, i);
    }
}

// test private_array_survives: global 96, local 48
//   out int {60 - (i % 3 + 1) * 10 + i}*96
kernel void private_array_survives(global int *out)
{
    int i = get_global_id(0);
    uchar values[3] = {10, 20, 30};
    values[i % 3] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = values[0] + values[1] + values[2];
}

// test through_global_memory: global 128, local 64
//   out int 0..127
//   out int {i ^ 33}*128
kernel void through_global_memory(global int *first, global int *second)
{
    int i = get_global_id(0);
    first[i] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    second[i] = first[i ^ 33];
}

// test one_writer: global 150, local 50
//   out int {i / 50 * 50 + 41}*150
kernel void one_writer(global int *out)
{
    local int chosen;
    if (get_local_id(0) == 41) {
        chosen = get_global_id(0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = chosen;
}

// The atomic's only user is the result of an `if` that holds a barrier.
// test atomic_leaves_group_if: global 32, local 32
//   value int 1
//   inout int 100..131 -> 101..132
//   out int 100..131
kernel void atomic_leaves_group_if(int condition, global int *counters, global int *out)
{
    size_t i = get_global_id(0);
    int old = 0;
    if (condition) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        old = atomic_inc(counters + i);
    }
    out[i] = old;
}
