// Kernels whose results must not depend on how their items are merged. Each takes the same
// arguments, and runs over n by 8 items in groups of 16 by 4; `in` and `out` have 4096 words.
#define ARGUMENTS global uint *out, global const uint *in, int n
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))

kernel void stencil(ARGUMENTS)
{
    int i = Y * n + X;
    if (X == 0 || X == n - 1 || Y == 0) {
        out[i] = in[i];
        return;
    }
    out[i] += in[i - 1] + 3 * in[i + 1] - in[i - n];
}

kernel void bytes(ARGUMENTS)
{
    global const uchar *from = (global const uchar *)in;
    ((global uchar *)out)[Y * n + X] = from[Y * n + max(X - 1, 0)] ^ from[Y * n + X];
    ((global short *)(out + 1024))[Y * n + X + 1] = from[X] - 200;
}

kernel void product(ARGUMENTS)
{
    uint sum = 0;
    for (int k = 0; k < n - 1; k++) {
        sum += in[Y * n + k] * in[k * n + X];
    }
    out[Y * n + X] = sum;
}

kernel void uneven_loops(ARGUMENTS)
{
    ulong sum = 1;
    for (int i = Y * n + X; i < 3001; i += 8 * n) {
        sum = sum * 31 + in[i];
    }
    for (uint left = in[X] % 7; left > 0; left--) {
        sum ^= sum >> 7;
    }
    ((global ulong *)out)[Y * n + X] = sum;
}

kernel void tile(ARGUMENTS)
{
    local uint words[64];
    local uchar tags[64];
    int l = get_local_id(1) * 16 + get_local_id(0);
    words[l] = in[Y * n + X];
    tags[l] = l;
    for (int width = 32; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < width) {
            words[l] += words[l + width] * tags[63 - l];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[Y * n + X] = words[0] + get_group_id(0) * get_num_groups(0);
    atomic_add(&out[4095], words[l]);
}

// Goes round n times.
kernel void count(ARGUMENTS)
{
    uint x = out[0];
    for (int k = 0; k < n; k++) {
        x = x * 1664525 + k;
    }
    out[0] = x;
}

// Too large to wait for, with a loop that a draft would keep rolled.
#define TIMES_4(step) step step step step
#define TIMES_64(step) TIMES_4(TIMES_4(TIMES_4(step)))
kernel void large(ARGUMENTS)
{
    uint x = out[0];
    for (int k = 0; k < n; k++) {
        TIMES_64(TIMES_64(x = x * (x + k) ^ ((x >> 3) - n);))
    }
    out[0] = x;
}
