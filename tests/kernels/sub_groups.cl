// The core sub-group functions. The size of a sub-group is the device's, so each item works out for
// itself what it should get, and writes a bit for each check that fails.
// requires: cl_khr_subgroups

#define CHECK(bit, holds) faults |= (holds) ? 0 : 1 << (bit)

uint linear_id(void)
{
    size_t row = get_local_id(2) * get_local_size(1) + get_local_id(1);
    return row * get_local_size(0) + get_local_id(0);
}

size_t place(void)
{
    size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    return row * get_global_size(0) + get_global_id(0);
}

uint check_functions(uint base)
{
    uint lane = get_sub_group_local_id();
    uint size = get_sub_group_size();
    uint x = base + linear_id();
    uint first = x - lane;
    uint faults = 0;
    CHECK(0, sub_group_reduce_add(x) == (2 * first + size - 1) * size / 2);
    CHECK(1, sub_group_reduce_min(-(float)x) == -(float)(first + size - 1));
    CHECK(2, sub_group_scan_inclusive_add((float)x) == (first + x) * (lane + 1) / 2);
    CHECK(3, sub_group_scan_exclusive_max((int)x) == (lane ? (int)x - 1 : INT_MIN));
    CHECK(4, sub_group_broadcast((ulong)x << 31, size / 2) == (ulong)(first + size / 2) << 31);
    CHECK(5, sub_group_any(lane == size - 1));
    CHECK(6, !sub_group_all(lane));
    return faults;
}

// test functions: global 2, local 1
//   out uint 0*2
// test functions: global 128, local 64
//   out uint 0*128
// test functions: global 74, local 37
//   out uint 0*74
// test functions: global 10 6 2, local 5 3 2
//   out uint 0*120
// test functions: global 32 4, local 32 2
//   out uint 0*128
// test functions: global 2 40, local 1 40
//   out uint 0*80
kernel void functions(global uint *out)
{
    uint most = get_max_sub_group_size();
    uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    uint faults = check_functions(0);
    CHECK(8, get_sub_group_id() * most + get_sub_group_local_id() == linear_id());
    CHECK(9, get_num_sub_groups() == (items + most - 1) / most);
    CHECK(10, get_sub_group_size() == min(most, items - get_sub_group_id() * most));
    out[place()] = faults;
}

// Sub-groups take different ways, and their items come together again after a branch.
// test apart: global 200, local 100
//   out uint 0*200
kernel void apart(global uint *out)
{
    local uint words[100];
    uint id = get_sub_group_id();
    uint lane = get_sub_group_local_id();
    uint last = linear_id() - lane + get_sub_group_size() - 1;
    uint faults = 0;
    if (id % 2) {
        faults = check_functions(7);
    } else {
        for (uint round = 0; round <= id; round++) {
            if (lane % 3 == round % 3) {
                words[linear_id()] = 0;
            }
            words[linear_id()] = round + linear_id();
            sub_group_barrier(CLK_LOCAL_MEM_FENCE);
            CHECK(8, words[last - lane] == round + last - lane);
            sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(9, words[0] == 0);
    out[place()] = faults;
}

// test after_a_return: global 512, local 256
//   value uint 384
//   out uint 1*384 _*128
kernel void after_a_return(uint count, global uint *out)
{
    if (get_global_id(0) >= count) {
        return;
    }
    out[get_global_id(0)] = sub_group_reduce_add(1) == get_sub_group_size();
}
