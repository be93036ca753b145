// Any item may make an asynchronous copy's accesses, at any time until the wait.

// test source_not_ready: global 8, local 8
//   out int ?*8
kernel void source_not_ready(global int *y)
{
    local int tile[8];
    tile[get_local_id(0)] = 1;
    event_t event = async_work_group_copy(y, tile, 8, 0); // fault: race
    wait_group_events(1, &event);
}

// test target_still_in_use: global 8, local 8
//   in  int 0..15
//   out int ?*8
kernel void target_still_in_use(global const int *x, global int *y)
{
    local int tile[8];
    for (int part = 0; part < 2; part++) {
        event_t event = async_work_group_copy(tile, x + 8 * part, 8, 0); // fault: race
        wait_group_events(1, &event);
        y[get_local_id(0)] = tile[get_local_id(0)];
    }
}

// test barrier_is_no_wait: global 8, local 8
//   in  int 0..7
//   out int ?*8
kernel void barrier_is_no_wait(global const int *x, global int *y)
{
    local int tile[8];
    event_t event = async_work_group_copy(tile, x, 8, 0);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    y[get_local_id(0)] = tile[get_local_id(0)]; // fault: race
    wait_group_events(1, &event);
}

// test waits_for_the_other: global 8, local 8
//   in  int 0..15
//   out int ?*8
kernel void waits_for_the_other(global const int *x, global int *y)
{
    local int even[8], odd[8];
    event_t first = async_work_group_strided_copy(even, x, 8, 2, 0);
    event_t second = async_work_group_strided_copy(odd, x + 1, 8, 2, 0);
    wait_group_events(1, &first);
    y[get_local_id(0)] = even[0];
    y[get_local_id(0)] += odd[0]; // fault: race
    wait_group_events(1, &second);
}

// test source_changed_meanwhile: global 8, local 8
//   inout int 0..7 -> ?*8
kernel void source_changed_meanwhile(global int *x)
{
    local int tile[8];
    event_t event = async_work_group_copy(tile, x, 8, 0);
    x[get_local_id(0)] += 1; // fault: race
    wait_group_events(1, &event);
}

// test copy_of_a_copy: global 8, local 8
//   inout int 0..15 -> ?*16
kernel void copy_of_a_copy(global int *x)
{
    local int tile[8];
    event_t event = async_work_group_copy(tile, x, 8, 0);
    async_work_group_copy(x + 8, tile, 8, event); // fault: race
    wait_group_events(1, &event);
}

// test groups_overlap: global 16, local 8
//   out int ?*8
kernel void groups_overlap(global int *y)
{
    local int tile[8];
    tile[get_local_id(0)] = get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t event = async_work_group_copy(y, tile, 8, 0); // fault: race
    wait_group_events(1, &event);
}

// test not_by_all: global 8, local 8
//   in int 0..7
kernel void not_by_all(global const int *x)
{
    local int tile[8];
    if (get_local_id(0) == 0) {
        event_t event = async_work_group_copy(tile, x, 8, 0); // fault: barrier-divergence
        wait_group_events(1, &event);                         // fault: barrier-divergence
    }
}

// test arguments_differ: global 8, local 8
//   in int 0..63
kernel void arguments_differ(global const int *x)
{
    local int a[9], b[8], c[8], d[8];
    int odd = get_local_id(0) & 1;
    event_t event = async_work_group_copy(a + odd, x, 1, 0); // fault: barrier-divergence
    async_work_group_copy(b, x + odd, 8, event);             // fault: barrier-divergence
    async_work_group_copy(c, x, 7 + odd, event);             // fault: barrier-divergence
    async_work_group_strided_copy(d, x, 8, 1 + odd, event);  // fault: barrier-divergence
    wait_group_events(1, &event);
}

// test events_differ: global 2, local 2
//   in int 0..1
kernel void events_differ(global const int *x)
{
    local int a, b;
    event_t events[2];
    events[0] = async_work_group_copy(&a, x, 1, 0);
    events[1] = async_work_group_copy(&b, x, 1, 0);
    wait_group_events(1, events + get_local_id(0)); // fault: barrier-divergence
    wait_group_events(1, events + 1);
}

// test never_waits: global 8, local 8
//   in int 0..7
kernel void never_waits(global const int *x)
{
    local int tile[8];
    async_work_group_copy(tile, x, 8, 0); // fault: async-copy
}

// test waits_for_nothing: global 8, local 8
//   in int 0..7
kernel void waits_for_nothing(global const int *x)
{
    local int tile[8];
    event_t event = 0;
    wait_group_events(1, &event); // fault: async-copy
    event = async_work_group_copy(tile, x, 8, 0);
    wait_group_events(1, &event);
    wait_group_events(1, &event); // fault: async-copy
}

// test event_never_set: global 8, local 8
//   in int 0..7
kernel void event_never_set(global const int *x)
{
    local int tile[8];
    event_t event;
    event = async_work_group_copy(tile, x, 8, event); // fault: uninitialised
    wait_group_events(1, &event);
}

// test double_buffering: global 12, local 6
//   inout int 0..95 -> 1..96
kernel void double_buffering(global int *x)
{
    local int tiles[2][12];
    x += 48 * get_group_id(0);
    event_t loaded = async_work_group_copy(tiles[0], x, 12, 0);
    for (int part = 0; part < 4; part++) {
        wait_group_events(1, &loaded);
        if (part < 3) {
            loaded = async_work_group_copy(tiles[~part & 1], x + 12 * (part + 1), 12, 0);
        }
        tiles[part & 1][11 - get_local_id(0)]++;
        tiles[part & 1][5 - get_local_id(0)]++;
        barrier(CLK_LOCAL_MEM_FENCE);
        event_t stored[2];
        stored[0] = stored[1] = async_work_group_copy(x + 12 * part, tiles[part & 1], 12, 0);
        wait_group_events(2, stored);
    }
}
