// Kernels whose results show whether a group, a local array or a buffer really had its size.
// Values stay below 2^24, which is all that some embedded devices count to.

#define ITEM (get_local_id(1) * get_local_size(0) + get_local_id(0))
#define GROUP_SIZE (get_local_size(0) * get_local_size(1))

// Gives each item the value of the one at the other end of its group.
#if HAS_BARRIER
#define SHARED , local uint *shared
#define EXCHANGE(value)                                                                            \
    shared[ITEM] = value;                                                                          \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    value = shared[GROUP_SIZE - 1 - ITEM]
#else
#define SHARED
#define EXCHANGE(value) value += GROUP_SIZE - 1 - 2 * ITEM
#endif

#if defined(LIGHT)

kernel void group(global uint *out, uint iterations SHARED)
{
    uint place = get_group_id(0) * GROUP_SIZE + ITEM;
    uint value = place;
    EXCHANGE(value);
    out[place] = value + iterations;
}

#elif defined(HEAVY)

// 96 values are live throughout the loop.
kernel void group(global uint *out, uint iterations SHARED)
{
    uint place = get_group_id(0) * GROUP_SIZE + ITEM;
    uint16 a = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + place;
    uint16 b = a + 16u, c = a + 32u, d = a + 48u, e = a + 64u, f = a + 80u;
    uint value = place;
    EXCHANGE(value);
    for (uint i = 0; i < iterations; i++) {
        a = (a * b + value) & 1023u;
        b = (b * c + value) & 1023u;
        c = (c * d + value) & 1023u;
        d = (d * e + value) & 1023u;
        e = (e * f + value) & 1023u;
        f = (f * a + value) & 1023u;
    }
    uint16 all = a + b + c + d + e + f;
    uint4 sum = all.lo.lo + all.lo.hi + all.hi.lo + all.hi.hi;
    out[place] = value + sum.x + sum.y + sum.z + sum.w;
}

#elif defined(LOCAL)

// Each item counts the right words among those that its neighbour wrote.
kernel void fill_local(global uint *out, uint words, local uint *shared)
{
    uint size = get_local_size(0);
    uint group = get_group_id(0);
    for (uint i = get_local_id(0); i < words; i += size) {
        shared[i] = i + group;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint right = 0;
    for (uint i = size - 1 - get_local_id(0); i < words; i += size) {
        right += shared[i] == i + group;
    }
    out[get_global_id(0)] = right;
}

#else

// Item i has the last word of the i-th stretch of `kibibytes`.
#define MARK ((get_global_id(0) + 1) * kibibytes * 256 - 1)

kernel void mark(global uint *large, uint kibibytes)
{
    large[MARK] = get_global_id(0) + kibibytes;
}

kernel void gather(global uint *large, uint kibibytes, global uint *out)
{
    out[get_global_id(0)] = large[MARK];
}

#endif
