// test traffic: global 64, local 64
//   in  float 1*2048
//   out float 2*64
kernel void traffic(global const float *x, global float *y)
{
    local float tile[2048];
    int i = get_local_id(0);
    float near = x[i];
    float far = x[32 * i]; // <script>alert("&")</script> // advice: scattered-access
    tile[32 * i] = near; // advice: bank-conflict
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = tile[32 * (63 - i)] + far; // advice: bank-conflict
    if (i % 4 == 0) {
        y[i] = near * 2; // advice: scattered-access
    }
}

// test counting: global 64, local 64
//   inout int 0 -> 64
kernel void counting(global int *count)
{
    int table[100];
    for (int i = 0; i < 100; i++) {
        table[i] = i; // advice: large-private-array
    }
    atomic_add(count, table[get_local_id(0)] >= 0); // advice: contended-atomic
}
// test scaling: global 64, local 64, requires cl_khr_fp64
//   inout float 10*64 -> 2*64
kernel void scaling(global float *x)
{
    float value = x[get_global_id(0)] * 0.1 + 0.5; // advice: accidental-double
    x[get_global_id(0)] = (double)value * 1.1 + 0.35;
}
