// Where kernels store, and what they load. test_kernels.c describes the comments.

// global 1000, values 3
// global 777, offset 40, values -7
// global 1, values 0
kernel void line(global int *out, global const int *in, int shift)
{
    size_t i = get_global_id(0);
    out[i + 9 + shift] = in[i] + shift;
}

// global 500, offset 2000000000
kernel void far_ids(global uint *out)
{
    out[get_global_id(0) - get_global_offset(0)] = get_global_id(0) / 7;
}

// global 37 17, offset 3 2, values 41 5
// global 8 30, values 11 0
kernel void byte_window(global uchar *out, global const uchar *in, int pitch, int start)
{
    size_t i = get_global_id(1) * pitch + get_global_id(0);
    out[start + i] = in[i] + 1;
}

// global 32 16, local 8 8, values 27 13
// global 48 8, local 8 8, values 41 5
kernel void padded(global float *out, global const float *in, uint width, uint height)
{
    uint x = get_global_id(0);
    uint y = get_global_id(1);
    if (x >= width) {
        return;
    }
    if (y >= height) {
        return;
    }
    out[x * height + y] = in[y * width + x];
}

// global 5 6 7, offset 1 0 2, values 9 70
// global 3 1 4, values 3 3
kernel void volume(global short *out, int row, int slice)
{
    int3 at = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
    out[at.z * slice + at.y * row + at.x] = at.x - 100 * at.y + 3000 * at.z;
}

// global 100, values 3 700
// global 50, values -2 200
// global 64, values 1 0
kernel void strided(global float *y, global const float *x, int step, int first, float factor)
{
    int i = get_global_id(0);
    y[first + i * step] += factor * x[i];
}

// global 391, values 23 40 0
// global 256, offset 9, values 16 19 -5
kernel void rows_from_one_id(global int *out, int width, int pitch, int start)
{
    int i = start + get_global_id(0);
    out[i % width * pitch + i / width] = i;
}

// global 96, local 16
// global 40, local 8, offset 3
kernel void by_groups(global int *out, global int *firsts)
{
    out[get_group_id(0) * 20 + get_local_size(0) - 1 - get_local_id(0)] = get_num_groups(0);
    if (get_local_id(0) == 0) {
        firsts[get_group_id(0)] = get_global_id(0);
    }
}

// global 300
kernel void several_outputs(global float *sum, global float *difference, global int *order,
                            global const float *a, global const float *b)
{
    int i = get_global_id(0);
    float x = a[i];
    float y = b[i];
    sum[i] = x + y;
    difference[i] = x - y;
    if (x != y) {
        order[i] = x < y;
    }
}

// global 101
kernel void vectors(global float4 *wide, global uchar4 *pixels, global uchar *triples,
                    global long2 *longs)
{
    size_t i = get_global_id(0);
    wide[i] = wide[i].wzyx * 2;
    pixels[i] = pixels[i].yzwx + (uchar4)(1, 2, 3, 4);
    vstore3(vload3(i, triples).zyx, i, triples);
    longs[i] = longs[i].yx + 1;
}

typedef struct __attribute__((packed)) {
    char tag;
    float value;
    short count;
} Record;

// global 60
kernel void packed_records(global Record *out, global const Record *in)
{
    int i = get_global_id(0);
    out[i].value = in[59 - i].value;
    out[i].count = in[i].count + in[i].tag;
}

// global 200, values 200
// global 128, values 130
kernel void planes(global int *out, int count)
{
    int i = get_global_id(0);
    out[i] = i;
    out[count + i] = -i;
    if (i == 7) {
        out[2 * count] = count;
    }
}

// global 10 9, values 21
kernel void tiles(global char *out, int pitch)
{
    int x = 2 * get_global_id(0);
    int y = 2 * get_global_id(1);
    for (int k = 0; k < 4; k++) {
        out[(y + k / 2) * pitch + x + k % 2] = x + y * k;
    }
}

// global 12 12, values 12
kernel void mirrored(global int *out, int side)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x <= y) {
        out[y * side + x] = x;
        out[x * side + y] = 100 + y;
    }
}

// global 128, values 8 4
// global 128, values 64 1
kernel void bitonic_step(global uint *bits, int block, int gap)
{
    int t = get_global_id(0);
    int i = 2 * t - (t & (gap - 1));
    uint a = bits[i];
    uint b = bits[i + gap];
    if ((a > b) == ((i & block) == 0)) {
        bits[i] = b;
        bits[i + gap] = a;
    }
}

// global 7, values 5000
// global 64, values 1000
kernel void grid_stride(global float *y, global const float *x, int count)
{
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
        y[i] -= x[i];
    }
}

// global 20, values 33
kernel void running_sums(global int *out, global const int *in, int length)
{
    global int *row = out + get_global_id(0) * length;
    int sum = 0;
    for (int k = 0; k < length; k++) {
        sum += in[k];
        *row++ = sum;
    }
}

// global 9 9, values 9
kernel void sums_in_memory(global float *c, global const float *a, global const float *b, int n)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    c[y * n + x] = 0;
    for (int k = 0; k < n; k++) {
        if (a[y * n + k] > 0) {
            c[y * n + x] += a[y * n + k] * b[k * n + x];
        }
    }
}

// global 90, aliased
kernel void one_buffer_twice(global int *a, global int *b)
{
    int i = get_global_id(0);
    if (i % 3) {
        a[i] = 1;
    }
    b[i] += 5;
    a[i] *= i;
}

// global 150, sub_buffers
kernel void within_sub_buffers(global int *out, global const int *in)
{
    out[get_global_id(0)] += in[get_global_id(0) + 1];
}

// global 200
kernel void sparse_rows(global float *y, global const int *start, global const int *index,
                        global const float *value, global const float *x)
{
    int row = get_global_id(0);
    float sum = 0;
    for (int k = start[row]; k < start[row + 1]; k++) {
        sum += value[k] * x[index[k]];
    }
    y[row] = sum;
}

// global 16, values 1000
// global 1, values 16
kernel void partial_sums(global float *partial, global const float *x, int count)
{
    float sum = 0;
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        sum += x[i];
    }
    partial[get_global_id(0)] = sum;
}

// global 1
kernel void scalars(global float *state, global const int *index)
{
    state[2] = state[0] * state[1];
    state[8 + index[0]] = state[2] + 1;
}

constant short squares[] = {0, 1, 4, 9, 16, 25, -36};

// global 100
kernel void tables(global int *out, constant short *given, global const uchar *bits)
{
    int i = get_global_id(0);
    constant short *table = i % 3 ? squares : given;
    int counts[5] = {0};
    for (int k = 0; k < 6; k++) {
        counts[bits[i + k] % 5]++;
    }
    out[i] = table[bits[i] % 7] + 100 * counts[i % 5];
}

// global 70, values 70
kernel void chosen_plane(global uchar *out, global const int *in, int count)
{
    int i = get_global_id(0);
    out[(in[i] & 3) * count + i] = i;
}

// global 80
kernel void either_output(global int *even, global int *odd, global const int *in)
{
    int i = get_global_id(0);
    global int *out = in[i] & 1 ? odd : even;
    out[i] = i;
}

// Denormals and NaNs keep every bit, through choices and loops.
// global 500, values 3
kernel void copies(global float *out, global const float *bits, int rounds)
{
    int i = get_global_id(0);
    float kept = bits[i];
    for (int k = 0; k < i % rounds; k++) {
        kept = k == 0 ? bits[i + 500] : 2.0f * i;
    }
    out[i] = i % 5 ? kept : -0.0f;
}

// global 30 20, values 30
kernel void images(write_only image2d_t out, read_only image2d_t in, int width)
{
    const sampler_t clamping = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 colour = read_imagef(in, clamping, (int2)(width - at.x - 5, at.y + 2));
    write_imagef(out, at, colour.zyxw);
}

// global 64, refused "does not follow from the global id"
kernel void scatter(global int *out, global const int *index)
{
    out[index[get_global_id(0)]] = 1; // here
}

// global 8 8, values 7, refused "same place"
kernel void overlapping_rows(global int *out, int pitch)
{
    out[get_global_id(1) * pitch + get_global_id(0)] = 1; // here
}

// global 64, refused "atomics"
kernel void counts(global int *out)
{
    atomic_inc(out); // here
}

// global 64, local 16, refused "barriers"
kernel void waits(global int *out)
{
    barrier(CLK_GLOBAL_MEM_FENCE); // here
    out[get_global_id(0)] = 1;
}

// global 10, values 50, refused "same work-item has stored"
kernel void recurrence(global int *out, int length)
{
    global int *row = out + get_global_id(0) * length;
    for (int k = 2; k < length; k++) {
        row[k] = row[k - 2] + 1; // here
    }
}
