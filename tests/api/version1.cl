// The source of version1.bin, which every driver that reads format version 1 must go on running.
// It was made with `anycl build version1.cl -o version1.bin`.
constant int signs[2] = {1, -1};

static int scale(int value, int factor)
{
    int product = 0;
    for (int i = 0; i < factor; i++) {
        product += value;
    }
    return product;
}

kernel void k(global int *v, int factor, int addend)
{
    local int shared;
    size_t i = get_global_id(0);
    if (get_local_id(0) == 0) {
        shared = (int)sqrt((float)(addend * addend));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    v[i] = scale(v[i], factor);
    atomic_add(&v[i], shared * signs[addend < 0]);
}
