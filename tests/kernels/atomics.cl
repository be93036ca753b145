// Atomics on global and local memory.

// test every_kind: global 3000
//   inout int 0 0 5 5 -1 0 0 -1 0 -> 4498500 -3000 -1000 1999 0x80000000 0x7fffffff 3000 0 -1
kernel void every_kind(global int *v)
{
    int i = get_global_id(0);
    atomic_add(&v[0], i);
    atomic_dec(&v[1]);
    atomic_min(&v[2], i - 1000);
    atomic_max(&v[3], i - 1000);
    atomic_and(&v[4], ~(1 << i % 31));
    atomic_or(&v[5], 1 << i % 31);
    atomic_xor(&v[6], i + 1);
    atomic_min((global uint *)&v[7], (uint)(i - 1000));
    atomic_max((global uint *)&v[8], (uint)(i - 1000));
}

// Each ticket is given out once.
// test tickets: global 1000
//   inout int 0 -> 500
//   inout int 0*501 -> 1*500 0
kernel void tickets(global int *next, global int *taken)
{
    if (get_global_id(0) & 1) {
        taken[atomic_inc(next)] += 1;
    }
}

// test exchanges: global 40
//   inout int 0..39 -> {i % 4 ? i : -1}*40
//   inout int 0..39 -> 7*40
//   out int {i * 2}*40
kernel void exchanges(global int *compared, global int *swapped, global int *old)
{
    int i = get_global_id(0);
    old[i] = atomic_cmpxchg(&compared[i], i & ~3, -1) + atomic_xchg(&swapped[i], 7);
}

// test float_sum: global 300
//   inout float 0 0 -> 75 75
kernel void float_sum(global float *sums)
{
    volatile global int *word = (volatile global int *)&sums[get_global_id(0) & 1];
    int seen = *word, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(word, expected, as_int(as_float(expected) + 0.5f));
    } while (seen != expected);
}

// test local_counts: global 480, local 96
//   in  uchar {i * i % 4}*480
//   inout uint 0*4 -> 240 240 0 0
//   out int {i * 96 + 95}*5
kernel void local_counts(global const uchar *keys, global uint *totals, global int *greatest)
{
    local uint counts[4];
    local int top;
    int l = get_local_id(0);
    if (l < 4) {
        counts[l] = 0;
    } else if (l == 4) {
        top = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[keys[get_global_id(0)]]);
    atomic_max(&top, (int)get_global_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 4) {
        atomic_add(&totals[l], counts[l]);
    } else if (l == 4) {
        greatest[get_group_id(0)] = top;
    }
}

#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
// test wide: global 500, requires cl_khr_int64_extended_atomics
//   inout long 0 0 -> {500 * 0x100000001}*1 {-499 << 33}*1
kernel void wide(global long *v)
{
    atom_add(&v[0], 0x100000001L);
    atom_min(&v[1], -((long)get_global_id(0) << 33));
}
#endif

// An atomic sees the item's earlier store, though a later one overwrites it.
// test between_stores: global 8, local 8
//   out int {2 * i + 11}*8
kernel void between_stores(global int *out)
{
    local int own[8];
    int i = get_global_id(0);
    out[i] = i;
    own[i] = i + 10;
    int sum = atomic_inc(&out[i]) + atomic_inc(&own[i]);
    own[i] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = sum + own[7 - i];
}
