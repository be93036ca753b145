// Loops whose counters the compiler bounds, or of which it takes several iterations at once.

// Each item walks along its own row, up to and including `last`.
// test inclusive_limit: global 64
//   in int {i}*1024
//   value int 7
//   out int {128 * i + 28}*64
// test inclusive_limit: global 64
//   in int {i}*1024
//   value int 10
//   out int {176 * i + 55}*64
// test inclusive_limit: global 64
//   in int {i}*1024
//   value int -1
//   out int 0*64
kernel void inclusive_limit(global const int *rows, int last, global int *out)
{
    int i = get_global_id(0), sum = 0;
    for (int k = 0; k <= last; k++) {
        sum += rows[i * 16 + k];
    }
    out[i] = sum;
}

// The counter passes through 0 before its test holds.
// test wraps_on_the_way: global 4
//   value uchar 3
//   out int 96*4
kernel void wraps_on_the_way(uchar limit, global int *out)
{
    int high = 0;
    for (uchar k = 20; k >= (limit & 3); k -= 7) {
        high += k > 20 ? 96 : 0;
        if (high > 0) {
            break;
        }
    }
    out[get_global_id(0)] = high;
}

// Items leave a falling counter at different values, some of them negative.
// test falls_below_zero: global 8
//   out int 22 22 22 22 21 20 19 17
kernel void falls_below_zero(global int *out)
{
    int i = get_global_id(0), sum = 0, k = 12;
    do {
        sum += k / 3;
    } while (--k >= 1 - i);
    out[i] = sum;
}
