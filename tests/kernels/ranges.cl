// Ids and sizes, for ranges of awkward shapes.

// test linear: global 1
//   out int 0 _
// test linear: global 10007
//   out int 0..10006 _*40
// test linear: global 3 1009
//   out int 0..3026 _*40
// test linear: global 1 1 70
//   out int 0..69 _*40
// test linear: global 66 10 3, local 6 5 1
//   out int 0..1979 _*40
// test linear: global 65, local 1, offset 1000
//   out int 0..64 _*40
kernel void linear(global int *out)
{
    size_t i = 0;
    for (int d = 2; d >= 0; d--) {
        i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    }
    out[i] = i;
}

// test grouping: global 12 6 4, local 3 2 2
//   out int {i % 3 + i / 12 % 2 * 10 + i / 72 % 2 * 100}*288
//   out int {i % 12 / 3 + i / 12 % 6 / 2 * 10 + i / 144 * 100}*288
// test grouping: global 140 4, local 70 2
//   out int {i % 70 + i / 140 % 2 * 10}*560
//   out int {i % 140 / 70 + i / 280 * 10}*560
// test grouping: global 2 16, local 1 8
//   out int {i / 2 % 8 * 10}*32
//   out int {i % 2 + i / 16 * 10}*32
// test grouping: global 37, local 1
//   out int 0*37
//   out int 0..36
// test grouping: global 75, local 3
//   out int (0..2)*25
//   out int {i / 3}*75
// test grouping: global 300 2, local 3 2
//   out int {i % 3 + i / 300 * 10}*600
//   out int {i % 300 / 3}*600
// test grouping: global 256, local 4
//   out int (0..3)*64
//   out int {i / 4}*256
kernel void grouping(global int *locals, global int *groups)
{
    int i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
            get_global_id(0);
    locals[i] = get_local_id(0) + 10 * get_local_id(1) + 100 * get_local_id(2);
    groups[i] = get_group_id(0) + 10 * get_group_id(1) + 100 * get_group_id(2);
}

// Whatever group size the device picks, the ids must agree with it.
// test open_size: global 1031
//   out int 0..1030
// test open_size: global 3000
//   out int 0..2999
kernel void open_size(global int *out)
{
    size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    bool agree = get_num_groups(0) * get_local_size(0) == get_global_size(0);
    out[i] = agree ? get_global_id(0) : -1;
}

// test sizes: global 6 4, local 3 1, offset 5 7
//   out int 2  6 3 2 5  4 1 4 7  1 1 1 0  1 1 1 0
kernel void sizes(global int *out)
{
    if (get_global_id(0) == 9 && get_global_id(1) == 8) {
        *out++ = get_work_dim();
        for (uint d = 0; d < 4; d++) {
            *out++ = get_global_size(d);
            *out++ = get_local_size(d);
            *out++ = get_num_groups(d);
            *out++ = get_global_offset(d);
        }
    }
}

// Bytes beside the window must not change.
// test window: global 35 3, offset 2 1
//   value int 39
//   out uchar _*39 (_ _ 2..36 _ _)*3 _*39
kernel void window(int pitch, global uchar *image)
{
    image[get_global_id(1) * pitch + get_global_id(0)] = get_global_id(0);
}
