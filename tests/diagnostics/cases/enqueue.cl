// target: full
// options: -cl-std=CL2.0
kernel void event(clk_event_t e) {}     // error: the host has no such object

void handles(queue_t q, clk_event_t e, reserve_id_t id)
{
    bool is_null = q == CLK_NULL_QUEUE || e == CLK_NULL_EVENT || !is_valid_reserve_id(id);
    q = 1;                              // error: cannot convert
    is_null = q == e;                   // error: '=='
    is_null = q < q;                    // error: '<'
    (ulong)e;                           // error: cannot
}

void blocks(queue_t q, ndrange_t range)
{
    enqueue_kernel(q, 0, range, 1);     // error: takes a block as its fourth or seventh argument
    enqueue_kernel(q, 0, range, ^{ return 1; });          // error: returns void
    enqueue_kernel(q, 0, range, ^(int i) {}, 4);          // error: only pointers to local memory
    enqueue_kernel(q, 0, range, ^(local void *p) {});     // error: needs 1 size of local memory
    enqueue_kernel(q, 0, range, ^(local void *p) {}, 1.f); // error: must be an integer
    get_kernel_work_group_size(q);      // error: 'get_kernel_work_group_size' takes a block
}
