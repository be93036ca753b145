kernel void saxpy(float a, global const float *x, global float *y)
{
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}

kernel void brighten(global const uchar *in, global int *out, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        out[i] = min(in[i] * in[i] + 7, 9999);
    }
}

kernel void largest(global const int *in, global int *out, local int *part)
{
    int item = get_local_id(0);
    part[item] = in[get_global_id(0)];
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < stride) {
            part[item] = max(part[item], part[item + stride]);
        }
    }
    if (item == 0) {
        out[get_group_id(0)] = part[0];
    }
}
