// A barrier orders only the memory that its flags name, and a sub-group's only within that.
// options: -cl-std=CL3.0

#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE
#define IMAGE CLK_IMAGE_MEM_FENCE

// test no_fence: global 64, local 64
//   out int ?*128
kernel void no_fence(global int *x)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = x[i] = i;
    barrier(0);
    x[64 + i] = tile[i ^ 1]; // fault: race
    x[64 + i] += x[i ^ 1]; // fault: race
}

// test local_fence: global 64, local 64
//   out int ?*128
kernel void local_fence(global int *x)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = x[i] = i;
    barrier(LOCAL);
    x[64 + i] = tile[i ^ 1];
    x[64 + i] += x[i ^ 1]; // fault: race
}

// test global_fence: global 64, local 64
//   out int ?*128
kernel void global_fence(global int *x)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = x[i] = i;
    barrier(GLOBAL);
    x[64 + i] = tile[i ^ 1]; // fault: race
    x[64 + i] += x[i ^ 1];
}

// test image_fence: global 64, local 64
//   out int ?*128
kernel void image_fence(global int *x)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = x[i] = i;
    work_group_barrier(IMAGE);
    x[64 + i] = tile[i ^ 1]; // fault: race
    x[64 + i] += x[i ^ 1]; // fault: race
}

// test scoped_fence: global 64, local 64
//   out int ?*128
kernel void scoped_fence(global int *x)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = x[i] = i;
    work_group_barrier(GLOBAL, memory_scope_device);
    x[64 + i] = tile[i ^ 1]; // fault: race
    x[64 + i] += x[i ^ 1];
}

// test both_fences: global 64, local 64
//   out int ?*128
kernel void both_fences(global int *x)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = x[i] = i;
    barrier(LOCAL | GLOBAL);
    x[64 + i] = tile[i ^ 1];
    x[64 + i] += x[i ^ 1];
}

// test sub_group_no_fence: global 64, local 64
//   out int ?*128
kernel void sub_group_no_fence(global int *x)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = x[i] = i;
    sub_group_barrier(0);
    x[64 + i] = tile[i ^ 1]; // fault: race
    x[64 + i] += x[i ^ 1]; // fault: race
}

// test sub_group_local_fence: global 64, local 64
//   out int ?*128
kernel void sub_group_local_fence(global int *x)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = x[i] = i;
    sub_group_barrier(LOCAL);
    x[64 + i] = tile[i ^ 1];
    x[64 + i] += x[i ^ 1]; // fault: race
}

// test sub_group_global_fence: global 64, local 64
//   out int ?*128
kernel void sub_group_global_fence(global int *x)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = x[i] = i;
    sub_group_barrier(GLOBAL);
    x[64 + i] = tile[i ^ 1]; // fault: race
    x[64 + i] += x[i ^ 1];
}

// test flags_from_the_host: global 8, local 8
//   value uint 2
//   out int ?*8
kernel void flags_from_the_host(uint flags, global int *y)
{
    local int tile[8];
    tile[get_local_id(0)] = 1;
    barrier(flags);
    y[get_local_id(0)] = tile[0]; // fault: race
}

// test flags_differ: global 8, local 8
kernel void flags_differ(void)
{
    barrier(get_local_id(0) < 4 ? LOCAL : GLOBAL); // fault: barrier-divergence
}

// test across_sub_groups: global 64, local 64
//   out int ?*64
kernel void across_sub_groups(global int *y)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = i;
    sub_group_barrier(LOCAL);
    y[i] = tile[63 - i]; // fault: race
}

// test after_the_sub_group_met: global 64, local 64
//   out int ?*64
kernel void after_the_sub_group_met(global int *y)
{
    local int tile[64];
    int i = get_local_id(0);
    sub_group_barrier(LOCAL);
    tile[i] = i;
    y[i] = tile[i ^ 1]; // fault: race
}

// test another_sub_group_met: global 64, local 64
//   out int ?*64
kernel void another_sub_group_met(global int *y)
{
    local int tile[64];
    int i = get_local_id(0);
    tile[i] = i;
    if (get_sub_group_id() == 0) {
        sub_group_barrier(LOCAL);
        y[i] = tile[i ^ 1];
    } else {
        y[i] = tile[i ^ 1]; // fault: race
    }
}

// test read_by_two_sub_groups: global 64, local 64
//   inout int 1 -> ?
kernel void read_by_two_sub_groups(global int *x)
{
    int value = *x;
    sub_group_barrier(GLOBAL);
    if (get_local_id(0) == 0) {
        *x = value + 1; // fault: race
    }
}

// test read_by_one_sub_group: global 64, local 64
//   inout int 1 1 -> 2 2
kernel void read_by_one_sub_group(global int *x)
{
    int value = x[get_sub_group_id()];
    sub_group_barrier(GLOBAL);
    if (get_sub_group_local_id() == 3) {
        x[get_sub_group_id()] = value + 1;
    }
}

// test half_a_sub_group: global 64, local 64
kernel void half_a_sub_group(void)
{
    if (get_local_id(0) < 48) {
        sub_group_barrier(LOCAL); // fault: barrier-divergence
    }
}
