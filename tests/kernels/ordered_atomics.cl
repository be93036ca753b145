// The atomics of OpenCL C 2.0. No result depends on the order in which work-items run.
// options: -cl-std=CL3.0
// requires: __opencl_c_atomic_order_seq_cst

// test updates: global 64, local 16
//   inout int 0 0 -1 0 0 5 5 -> 64 -128 -65536 65535 0 -10 53
//   inout uint 5 5 -> 0 -1
kernel void updates(global atomic_int *s, global atomic_uint *u)
{
    int i = get_global_id(0);
    atomic_fetch_add(s, 1);
    atomic_fetch_sub_explicit(s + 1, 2, memory_order_relaxed);
    atomic_fetch_and_explicit(s + 2, ~(1 << i % 16), memory_order_release, memory_scope_device);
    atomic_fetch_or_explicit(s + 3, 1 << i % 16, memory_order_acquire);
    atomic_fetch_xor_explicit(s + 4, i, memory_order_acq_rel);
    atomic_fetch_min(s + 5, i - 10);
    atomic_fetch_max(s + 6, i - 10);
    atomic_fetch_min(u, i - 10);
    atomic_fetch_max(u + 1, i - 10);
}

// test float_sum: global 40, local 8
//   inout float 0 -> 20
kernel void float_sum(global atomic_float *total)
{
    local atomic_float part;
    if (get_local_id(0) == 0) {
        atomic_init(&part, 0);
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    float seen = atomic_load_explicit(&part, memory_order_relaxed, memory_scope_work_group);
    while (!atomic_compare_exchange_weak(&part, &seen, seen + 0.5f)) {
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        float sum = atomic_load(&part);
        seen = 0;
        while (!atomic_compare_exchange_strong(total, &seen, seen + sum)) {
        }
    }
}

// Bits are compared, not values.
// test zeros_differ: global 1
//   inout float -0.0 7 -> -0.0 2
//   out float 0 -0.0 7
kernel void zeros_differ(global atomic_float *x, global float *y)
{
    y[1] = 0;
    y[0] = atomic_compare_exchange_strong(x, y + 1, 1);
    y[2] = atomic_exchange(x + 1, 2);
}

typedef struct {
    atomic_flag lock;
    int count;
} Guarded;

void count_once(Guarded *guarded)
{
    for (bool is_done = false; !is_done;) {
        if (!atomic_flag_test_and_set_explicit(&guarded->lock, memory_order_acquire)) {
            guarded->count++;
            is_done = true;
            atomic_flag_clear_explicit(&guarded->lock, memory_order_release);
        }
    }
}

// test locked: global 24, local 4
//   inout int 0 0 -> 0 24
kernel void locked(global Guarded *guarded)
{
    count_once(guarded);
}

// The last item to arrive sees what all have stored.
// test last_one_sums: global 96, local 8
//   out int {i + 1}*96
//   inout int 0 -> 96
//   out int 4656
kernel void last_one_sums(global int *parts, global atomic_int *arrived, global int *sum)
{
    int count = get_global_size(0);
    parts[get_global_id(0)] = get_global_id(0) + 1;
    if (atomic_fetch_add_explicit(arrived, 1, memory_order_acq_rel) == count - 1) {
        int total = 0;
        for (int i = 0; i < count; i++) {
            total += parts[i];
        }
        *sum = total;
    }
}

#ifdef cl_khr_int64_base_atomics
// test wide: global 32, local 8, requires cl_khr_int64_base_atomics
//   inout long 0 -> 0x2000000000
//   inout double 1 -> 2.5
kernel void wide(global atomic_long *sum, global void *real)
{
    atomic_fetch_add(sum, 1L << 32);
#ifdef cl_khr_fp64
    atomic_store((global atomic_double *)real, 2.5);
#else
    atomic_store((global atomic_long *)real, 0x4004000000000000);
#endif
    _Static_assert(sizeof(atomic_size_t) == sizeof(size_t), "");
}
#endif
