// Shuffles, ballots and Intel's functions, at each size that a kernel may require.
// requires: cl_intel_subgroups

#define SIZE(n) __attribute__((intel_reqd_sub_group_size(n)))

// test shuffles: global 32, local 32
//   in uint {i * 5 % 16}*32
//   out uint {(i & 16) + i * 5 % 16}*32
//   out char {i ^ 9}*32
//   out double ?*3 0..12 ?*3 16..28
//   out long {i + 1 << 40}*15 ? {i + 17 << 40}*15 ?
SIZE(16)
kernel void shuffles(global const uint *items, global uint *any, global char *xor,
                     global double *up, global long *down)
{
    uint i = get_global_id(0);
    any[i] = sub_group_shuffle(i, items[i]);
    xor[i] = sub_group_shuffle_xor((char)i, 9);
    up[i] = sub_group_shuffle_up((double)i, 3);
    down[i] = sub_group_shuffle_down((long)i << 40, 1);
}

// Items leave the loop in different rounds, and the second sub-group is not full.
// test ballots: global 40, local 40
//   out uint {i % 2 ? 0x88888888 : 0x11111111}*32 {i % 2 ? 0x88 : 0x11}*8
//   out uint {i % 4 == 0 ? 32 : i % 4 == 1 ? 56 : i % 4 == 2 ? 72 : 80}*32
//            {i % 4 == 0 ? 8 : i % 4 == 1 ? 14 : i % 4 == 2 ? 18 : 20}*8
//   out uint _*5 1005 5*26 _*5 1037 37*2
SIZE(32) kernel void ballots(global uint *bits, global uint *counts, global uint *firsts)
{
    uint i = get_global_id(0);
    if (i % 2) {
        bits[i] = sub_group_ballot(i & 2).x;
    } else {
        bits[i] = sub_group_ballot(!(i & 2)).x;
    }
    uint count = 0;
    for (uint round = 0; round <= i % 4; round++) {
        count += sub_group_ballot_bit_count(sub_group_ballot(1));
    }
    counts[i] = count;
    if (get_sub_group_local_id() >= 5) {
        firsts[i] = sub_group_broadcast_first(i) + 1000 * sub_group_elect();
    }
}

// Bits count up to the largest size, though this sub-group is smaller.
// test masks: global 6, local 6
//   out uint {(255 << i & 255) << 8 | (1 << i) - 1}*6
//   out uint {2060 + (i > 2)}*6
SIZE(8) kernel void masks(global uint *bits, global uint *facts)
{
    uint i = get_global_id(0);
    uint4 value = (uint4)(0x164, 1, 1, 1);
    bits[i] = get_sub_group_ge_mask().x << 8 | get_sub_group_lt_mask().x;
    facts[i] = 1000 * sub_group_ballot_find_lsb(value) + 10 * sub_group_ballot_find_msb(value) +
               sub_group_ballot_exclusive_scan(value & 0x3f);
}

// test blocks: global 4 4, local 4 4
//   in uint 0..31
//   out uint 3..10 7..0 19..26 23..16
//   out float {i ^ 2}*32
SIZE(8) kernel void blocks(global const uint *x, global uint *y, global float2 *pairs)
{
    uint lane = get_sub_group_local_id();
    uint i = 8 * get_sub_group_id() + lane;
    uint2 rows = intel_sub_group_block_read2(x + 16 * get_sub_group_id());
    uint down = intel_sub_group_shuffle_down(rows.x, rows.y, 3u);
    uint reversed = intel_sub_group_shuffle(rows.x, 7 - lane);
    intel_sub_group_block_write2(y + 16 * get_sub_group_id(), (uint2)(down, reversed));
    pairs[i] = intel_sub_group_shuffle_xor((float2)(2 * i, 2 * i + 1), 1u);
}

// test narrow_blocks: global 8, local 8, requires cl_intel_subgroups_char
//   in ushort 0..15
//   in uchar 0..127
//   out ushort {i / 2 + i % 2 * 8}*16
//   out uchar 120..127 0..7
//   out ulong {0x0101010101010101 * 28 + (i << 56)}*8
SIZE(8) kernel void narrow_blocks(global const ushort *shorts, global const uchar *bytes,
                                  global ushort2 *pairs, global uchar *ends, global ulong *sums)
{
#ifdef cl_intel_subgroups_char
    uint lane = get_sub_group_local_id();
    pairs[lane] = intel_sub_group_block_read_us2(shorts);
    uchar16 column = intel_sub_group_block_read_uc16(bytes);
    intel_sub_group_block_write_uc2(ends, column.sf0);
    ulong sum = intel_sub_group_reduce_add(column.s0);
    intel_sub_group_block_write_ul(sums, sum * 0x0101010101010101 + ((ulong)lane << 56));
#endif
}

// A row of a matrix product, as it is written for Intel's GPUs.
// test product: global 32, local 32
//   in float 0..31
//   in float {i % 32}*1024
//   out float {496 * i}*32
SIZE(16) kernel void product(global const float *a, global const uint *b, global float *c)
{
    float sum = 0;
    for (int k = 0; k < 32; k += 16) {
        float row = a[k + get_sub_group_local_id()];
        for (int j = 0; j < 16; j++) {
            uint bits = intel_sub_group_block_read(b + (k + j) * 32 + 16 * get_sub_group_id());
            sum += intel_sub_group_shuffle(row, j) * as_float(bits);
        }
    }
    c[get_global_id(0)] = sum;
}
