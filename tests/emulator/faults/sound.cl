// Kernels that look like faults and are none.

// test same_flag: global 64, local 8
//   out int 1
kernel void same_flag(global int *flag)
{
    *flag = 1;
}

// test own_bytes: global 8, local 4
//   out uchar 0..7
kernel void own_bytes(global uchar *y)
{
    y[get_global_id(0)] = get_global_id(0);
}

// test float_sum: global 16, local 4
//   inout float 0 -> 16
kernel void float_sum(volatile global int *sum)
{
    int old;
    do {
        old = *sum;
    } while (atomic_cmpxchg(sum, old, as_int(as_float(old) + 1)) != old);
}

// test unset_but_unused: global 4
//   out int 5 5 0 0
kernel void unset_but_unused(global int *y)
{
    int value, i = get_global_id(0);
    if (i < 2) {
        value = 5;
    }
    int copy = value;
    y[i] = i < 2 && copy > 0 ? select(0, copy, i < 2) : select(copy, 0, i >= 2);
}

// test out_and_back: global 2
//   out int 3 3
kernel void out_and_back(global int *y)
{
    global int *before = y - 100;
    before[100 + get_global_id(0)] = 3;
}

// test guarded_quotient: global 2
//   out float inf 6
kernel void guarded_quotient(global float *y)
{
    int i = get_global_id(0);
    y[i] = i ? 6 / i : 1.0f / i;
}
