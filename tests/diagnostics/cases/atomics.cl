// Atomic types, on a device with only the orders and scopes that OpenCL 3.0 requires.
// options: -cl-std=CL3.0
// target: small
_Static_assert(sizeof(atomic_flag) == 4 && _Alignof(atomic_float) == 4, "");

void updates(global atomic_int *x, global int *plain)
{
    atomic_fetch_add_explicit(x, 1, memory_order_relaxed, memory_scope_work_group);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);
    *x += 1;                    // error: atomic_int
    atomic_fetch_add(x, 1);     // error: needs sequentially consistent atomics
    *plain = memory_scope_device; // error: __opencl_c_atomic_scope_device
}
void wide(global atomic_long *x);    // error: cl_khr_int64_base_atomics
_Static_assert(sizeof(atomic_size_t) == 4, "");
