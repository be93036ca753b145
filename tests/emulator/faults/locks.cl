// What atomics and fences order, and what they do not. See also kernels/ordered_atomics.cl.
// options: -cl-std=CL3.0

// test relaxed_lock: global 4, local 1
//   inout int 0 -> 0
//   inout int 0 -> ?
kernel void relaxed_lock(global atomic_flag *lock, global int *count)
{
    while (atomic_flag_test_and_set_explicit(lock, memory_order_relaxed)) {
    }
    ++*count; // fault: race
    atomic_flag_clear_explicit(lock, memory_order_release);
}

// test before_the_lock: global 4, local 1
//   inout int 0 -> 0
//   inout int 0 -> ?
kernel void before_the_lock(global atomic_flag *lock, global int *count)
{
    ++*count; // fault: race
    while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) {
    }
    atomic_flag_clear_explicit(lock, memory_order_release);
}

// test fenced_old_lock: global 8, local 2
//   inout int 0 -> 0
//   inout int 0 -> 4
kernel void fenced_old_lock(global int *lock, global int *count)
{
    if (get_local_id(0) == 0) {
        while (atomic_cmpxchg(lock, 0, 1)) {
        }
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 1) {
        ++*count;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(lock, 0);
    }
}

// test fence_is_no_barrier: global 2, local 2
//   out int ?*2
kernel void fence_is_no_barrier(global int *y)
{
    y[get_global_id(0)] = 1;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
    y[1 - get_global_id(0)] = 2; // fault: race
}
