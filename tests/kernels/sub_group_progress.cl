// A sub-group goes on while another waits for it.
// requires: cl_khr_subgroups

// Each waits for the one after it, and only its first item polls.
// test relay: global 256, local 128
//   out uint 1*256
kernel void relay(global uint *out)
{
    local uint turn;
    uint count = get_num_sub_groups();
    uint wanted = count - 1 - get_sub_group_id();
    if (get_local_id(0) == 0) {
        turn = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint seen = count;
    if (get_sub_group_local_id() == 0) {
        while (atomic_or(&turn, 0) != wanted) {
        }
        seen = atomic_inc(&turn);
    }
    bool is_in_order = sub_group_broadcast(seen, 0) == wanted;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = is_in_order && turn == count;
}

// test lock: global 100, local 100
//   inout int 0 -> 0
//   inout int 0 -> 300
kernel void lock(global int *is_held, global int *total)
{
    for (int round = 0; round < 3; round++) {
        int sum = sub_group_reduce_add(1);
        if (get_sub_group_local_id() == 0) {
            while (atomic_cmpxchg(is_held, 0, 1) != 0) {
            }
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            atomic_xchg(total, atomic_or(total, 0) + sum);
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            atomic_xchg(is_held, 0);
        }
    }
}
