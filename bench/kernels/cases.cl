// Plain kernels of common kinds. All take two inputs, one output and a size.
#define ARGUMENTS global const float *a, global const float *b, global float *out, int n

kernel void triad(ARGUMENTS)
{
    int i = get_global_id(0);
    if (i < n) {
        out[i] = a[i] + 3 * b[i];
    }
}

kernel void polynomial(ARGUMENTS)
{
    float x = a[get_global_id(0)], sum = 0;
    for (int k = 0; k < n; k++) {
        sum = sum * x + b[k];
    }
    out[get_global_id(0)] = sum;
}

kernel void transpose(ARGUMENTS)
{
    local float tile[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = a[get_global_id(1) * n + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 16 + y) * n + get_group_id(1) * 16 + x] = tile[x][y];
}

kernel void convolution(ARGUMENTS)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int j = 0; j < 5; j++) {
        for (int i = 0; i < 5; i++) {
            sum += b[5 * j + i] * a[min(y + j, n - 1) * n + min(x + i, n - 1)];
        }
    }
    out[y * n + x] = sum;
}

kernel void reduction(ARGUMENTS)
{
    local float sums[128];
    int me = get_local_id(0);
    float sum = 0;
    for (int k = me; k < n; k += 128) {
        sum += a[get_group_id(0) * n + k];
    }
    sums[me] = sum;
    for (int width = 64; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < width) {
            sums[me] += sums[me + width];
        }
    }
    if (me == 0) {
        out[get_group_id(0)] = sums[0];
    }
}

kernel void nearest_centre(ARGUMENTS)
{
    float4 point = vload4(get_global_id(0), a);
    float nearest = INFINITY;
    for (int k = 0; k < n; k++) {
        float4 gap = point - vload4(k, b);
        nearest = fmin(nearest, dot(gap, gap));
    }
    out[get_global_id(0)] = nearest;
}

kernel void hash(ARGUMENTS)
{
    uint bits = as_uint(a[get_global_id(0)]);
    for (int round = 0; round < n; round++) {
        bits = rotate(bits * 0x9e3779b1u, 13u) ^ (bits >> 7);
    }
    out[get_global_id(0)] = bits >> 8;
}

kernel void waves(ARGUMENTS)
{
    int i = get_global_id(0);
    out[i] = 2 + sin(20 * a[i]) * exp(-b[i]);
}
