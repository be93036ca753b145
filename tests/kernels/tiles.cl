// The vectoriser's fast paths, each with the edges at which it must give way to general code.

// Guesses that a test is alike in all lanes, and that min and max keep the stride.
// test clamped: global 200 3
//   in  int 0..599
//   value int 197
//   out int {i % 200 >= 197 ? -1 : 2 * (i / 200 * 200) + (i % 200 < 2 ? 0 : i % 200 - 2) + (i % 200 > 193 ? 196 : i % 200 + 3)}*600
kernel void clamped(global const int *in, int n, global int *out)
{
    int x = get_global_id(0), row = get_global_id(1) * 200;
    out[row + x] = x < n ? in[row + max(x - 2, 0)] + in[row + min(x + 3, n - 1)] : -1;
}

// test periods: global 300
//   in  int 0..999
//   value int 70
//   value int 64
//   out int {i / 70 * 1000000 + i % 70 * 1000 + 2 * i - (i & 63) + (i ^ 64)}*300
// test periods: global 300
//   in  int 0..999
//   value int 3
//   value int 2
//   out int {i / 3 * 1000000 + i % 3 * 1000 + 2 * i - (i & 1) + (i ^ 2)}*300
kernel void periods(global const int *in, int n, int gap, global int *out)
{
    int i = get_global_id(0);
    out[i] = in[i / n] * 1000000 + in[i % n] * 1000 + in[2 * i - (i & (gap - 1))] + in[i ^ gap];
}

// The ends of a tile agree, but the value wraps between them.
// test wrapping: global 192
//   in  int 0..255
//   value int 0x7fffffb5
//   out int {(i < 75 ? 1000 : 0) + (i + 0xb5) % 256}*192
kernel void wrapping(global const int *in, int start, global int *out)
{
    uint i = get_global_id(0) + (uint)start;
    out[get_global_id(0)] = in[(uchar)i];
    if (as_int(i) > 0) {
        out[get_global_id(0)] += in[250] * 4;
    }
}

// A guess that fails late may not repeat what the tile has already done.
// test after_a_store: global 256
//   in  int 0..255
//   value int 100
//   inout int 1*256 -> {2 + (i + 5 < 100 ? i + 5 : 100)}*256
kernel void after_a_store(global const int *in, int n, volatile global int *out)
{
    int i = get_global_id(0);
    out[i] += 1;
    out[i] += in[min(i + in[5], n)];
}

// Rows share loads, under a bounds check that cuts through tiles in both directions.
// test product: global 48 16, local 16 8
//   in  int {i / 5}*80
//   in  int {i % 45}*225
//   value int 45
//   value int 13
//   value int 5
//   out int {5 * (i / 45) * (i % 45)}*585 _
kernel void product(global const int *a, global const int *b, int width, int height, int depth,
                    global int *c)
{
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    if (x < width && y < height) {
        for (int k = 0; k < depth; k++) {
            sum += a[y * depth + k] * b[k * width + x];
        }
        c[y * width + x] = sum;
    }
}

// Memory is consecutive along y.
// test columns: global 5 32, local 5 32
//   in  int 0..159
//   out int {i + i / 32}*160
kernel void columns(global const int *in, global int *out)
{
    int i = get_global_id(0) * get_global_size(1) + get_global_id(1);
    out[i] = in[i] + get_global_id(0);
}

// test transposed: global 44 32
//   in  float 0..1407
//   out float {i % 32 * 44 + i / 32}*1408
//   out float {i % 44 * 32 + i / 44}*1408
kernel void transposed(global const float *in, global float *written, global float *read)
{
    int x = get_global_id(0), y = get_global_id(1);
    int along = y * get_global_size(0) + x, across = x * get_global_size(1) + y;
    written[across] = in[along];
    read[along] = in[across];
}

// test records: global 77
//   in  int 0..307
//   in  uchar {i % 200}*308
//   value int 70
//   out int {i / 4 * 4 + 3 - i % 4}*280 _*28
//   out int {(i / 2 * 5 % 77) * 4 + i % 2 * 2}*140 _*14
//   out uchar {(i / 3 * 4 + 2 - i % 3) % 200}*210 _*21
//   out uchar {(i / 4 * 3 + i % 4 % 3) % 200}*280 _*28
kernel void records(global const int4 *quads, global const uchar4 *pixels, int n,
                    global int4 *reversed, global int2 *picked, global uchar *triples,
                    global uchar4 *padded)
{
    int i = get_global_id(0);
    if (i < n) {
        reversed[i] = quads[i].wzyx;
        picked[i] = quads[i * 5 % 77].xz;
        vstore3(pixels[i].zyx, i, triples);
        padded[i] = vload3(i, (global const uchar *)pixels).xyzx;
    }
}

// Each buffer ends with the last element that is read.
// test strides: global 64
//   in  int 0..189
//   in  short 0..63
//   value int 1
//   out int {3 * (63 - i) + 1000 * i + 1000000 * (63 - i)}*64
// test strides: global 64
//   in  int 0..189
//   in  short 0..63
//   value int 2
//   out int {3 * (63 - i) + 1000 * i + 2000000 * (63 - i)}*64
kernel void strides(global const int *in, global const short *small, int step, global int *out)
{
    int i = get_global_id(0);
    out[63 - i] = in[3 * i] + 1000 * small[63 - i] + 1000000 * in[i * step];
}

// Only the first few items have work, and the bound may be anything.
// test first_few: global 100, local 100
//   value int 37
//   out int {i < 37 ? 1 : i == 37 ? 2 : 0}*100
// test first_few: global 100, local 100
//   value int -1
//   out int 0*100
// test first_few: global 100, local 100
//   value int 1000
//   out int 1*100
kernel void first_few(int k, global int *out)
{
    int l = get_local_id(0);
    out[l] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (l < k) {
        out[l] += 1;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (l == k) {
        out[l] += 2;
    }
}

// Values that a loop carries across barriers: one strided, two that swap, and one that is read
// after its next value is made.
// test carried: global 40, local 40
//   in  int 0..199
//   value int 3
//   out int {3 * i + 120 + 1000 * (3 * i + 3) + 1000000 * 7}*40
kernel void carried(global const int *in, int rounds, global int *out)
{
    int l = get_local_id(0), place = l, sum = 0, a = in[l], b = in[7], late = in[l], seen = 0;
    for (int round = 0; round < rounds; round++) {
        int next = late + in[1], swapped = a;
        sum += in[place];
        barrier(CLK_LOCAL_MEM_FENCE);
        seen += late;
        late = next;
        place += 40;
        a = b;
        b = swapped;
    }
    out[l] = sum + 1000 * seen + 1000000 * a;
}

// An output large enough to bypass the cache, aligned and not.
// test streamed: global 1048576, requires cpu
//   value int 0
//   out long {3 * i}*1048576 _
// test streamed: global 1048576, requires cpu
//   value int 1
//   out long _ {3 * i}*1048576
kernel void streamed(int skipped, global long *out)
{
    out[get_global_id(0) + skipped] = 3 * get_global_id(0);
}

// Each item walks along its own row, four rounds at a time while that many are left.
// test row_sums: global 40
//   in  int 0..439
//   in  uchar {i % 11}*440
//   value int 11
//   out int {605 * i + 385}*40
// test row_sums: global 40
//   in  int 0..119
//   in  uchar {i % 3}*120
//   value int 3
//   out int {9 * i + 5}*40
kernel void row_sums(global const int *a, global const uchar *b, int n, global int *out)
{
    int i = get_global_id(0), sum = 0;
    for (int k = 0; k < n; k++) {
        sum += a[i * n + k] * b[i * n + k];
    }
    out[i] = sum;
}

// These run one item at a time, with vectors along the loop and within the data.
// test slices: global 5
//   in  int 0..504
//   value int 101
//   out int {101 * 101 * i + 5050}*5
kernel void slices(global const int *in, int n, global int *out)
{
    int i = get_global_id(0), sum = 0;
    for (int k = i * n; k < (i + 1) * n; k++) {
        sum += in[k];
    }
    out[i] = sum;
}

// test wide_vectors: global 9
//   inout float 0..143 -> {i * i + i}*144
kernel void wide_vectors(global float16 *data)
{
    float16 value = data[get_global_id(0)];
    data[get_global_id(0)] = value * value + value;
}

// A guess that only a private array's index needs.
// test private_index: global 256
//   in  int 0..7
//   value int 100
//   out int {3 * (i / 100) + 1}*256
kernel void private_index(global const int *in, int n, global int *out)
{
    int i = get_global_id(0), table[8];
    for (int k = 0; k < 8; k++) {
        table[in[k]] = 3 * k;
    }
    out[i] = 1;
    out[in[1] * i] += table[i / n];
}

// Only the last round's load is used, and its word is overwritten right after the loop.
// test last_round: global 128, local 64
//   value int 40
//   out int 102*128
kernel void last_round(int rounds, global int *out)
{
    local int words[64];
    int me = get_local_id(0);
    int seen = 0;
    for (int round = 0; round < rounds; round++) {
        words[me] = round + 63 - me;
        barrier(CLK_LOCAL_MEM_FENCE);
        seen = words[0];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    words[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = seen + words[63 - me];
}

// The guess that min(i, m) counts up fails, in an arm that runs after the other has stored.
// test guess_after_other_arm: global 256
//   in int 21
//   in int 0..255
//   inout int 0*256 -> {i % 2}*256
//   inout int 0*256 -> {(1 - i % 2) * 21}*256
kernel void guess_after_other_arm(global const int *bound, global const int *in, global int *odd,
                                  global int *even)
{
    int i = get_global_id(0);
    if (in[i] & 1) {
        odd[i] += 1;
    } else {
        int m = *bound;
        even[i] = in[min(i, m)] + max(m - i, 0);
    }
}

// Vectors are divided by a scalar through its reciprocal. The volatile divisor is one for each item.
// test shared_divisor: global 32 12, local 32 1
//   in  int 1 2 3 7 10 641 65537 0x7fffffff -0x80000000 -3 -2 -0x7fffffff
//   in  int 0 1 2 6 7 640 641 65536 0x7ffffffe 0x7fffffff -0x80000000 -0x7fffffff -1 -2 -3 -7
//           {i * 0x13579bdf}*16
//   out int ?*384
//   out int 0*384
kernel void shared_divisor(global const int *divisors, global const int *dividends,
                           volatile global int *copies, global int *differences)
{
    size_t i = get_global_id(1) * 32 + get_global_id(0);
    int a = dividends[get_global_id(0)];
    int shared = divisors[get_group_id(1)];
    copies[i] = shared;
    int own = copies[i];
    differences[i] = (a / shared != a / own) + (a % shared != a % own) +
                     ((uint)a / (uint)shared != (uint)a / (uint)own) +
                     ((uint)a % (uint)shared != (uint)a % (uint)own);
}

// The loop runs without a mask until some lane would leave it, upwards or downwards.
// test strides_over_launch: global 64, local 32
//   value int 203
//   in  uchar {i * 7 % 11}*203
//   in  int {i * i}*11
//   out int {(i * 7 % 11) * (i * 7 % 11)}*203 _*5
//   out int {i < 11 ? 4 : 3}*64
kernel void strides_over_launch(int n, global const uchar *places, global const int *table,
                                global int *found, global int *counts)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        found[i] = table[places[i]];
    }
    int count = 0;
    for (int i = n - 1 - get_global_id(0); i >= 0; i -= get_global_size(0)) {
        count += places[i] < 11;
    }
    counts[get_global_id(0)] = count;
}

// The loop's exit compares a counter, but one that is not at hand after the barrier.
// test exit_tested_earlier: global 1024, local 64
//   in  int 3
//   out int 0..1023
kernel void exit_tested_earlier(global const int *in, global int *out)
{
    local int first;
    int i = get_global_id(0);
    if (get_local_id(0) == 0) {
        first = in[0];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = i;
    bool is_done = i + first > 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; !is_done; k++) {
        out[i + k] += in[k];
    }
}

// Each item's window of bytes and of shorts overlaps the next item's, with all lanes on or some.
// test overlapping_windows: global 67
//   in  uchar {i}*202
//   in  short {-5 * i}*202
//   out int {12 * i + 6 + (i % 5 ? -5 * (12 * i + 6) : 0)}*67
kernel void overlapping_windows(global const uchar *bytes, global const short *shorts,
                                global int *sums)
{
    int i = get_global_id(0);
    global const uchar *b = bytes + 3 * i;
    global const short *s = shorts + 3 * i;
    int sum = b[0] + b[1] + b[2] + b[3];
    if (i % 5) {
        sum += s[0] + s[1] + s[2] + s[3];
    }
    sums[i] = sum;
}

// A byte that wraps is an index, which is consecutive in most tiles.
// test wrapping_index: global 300
//   in  int 0..255
//   out int {(i + 250) & 255}*300
kernel void wrapping_index(global const int *in, global int *out)
{
    size_t id = get_global_id(0);
    out[id] = in[(uchar)(id + 250)];
}
