// Records whose members are not aligned, as hosts write them.

#pragma pack(push, 1)
typedef struct {
    uchar tag;
    uint count;
    float weight;
    ushort pair[2];
} Record;

typedef struct {
    uchar tag;
    ulong big;
    int2 place;
    Record inner;
} Outer;
#pragma pack(pop)

// test read: global 3
//   in  uchar 1 10 0 0 1 0 0 128 63 1 2 3 4
//             2 20 1 0 0 0 0 0 64 5 6 7 8
//             3 255 255 255 255 0 0 64 192 9 10 11 12 0
//   out uint 0x100000b 0x116 2
//   out float 1 2 -3
//   out uint 0x201 0x807 0xa09
kernel void read(global const Record *records, global uint *sums, global float *weights,
                 global uint *halves)
{
    size_t i = get_global_id(0);
    sums[i] = records[i].tag + records[i].count;
    weights[i] = records[i].weight;
    halves[i] = *(records[i].pair + i % 2);
}

// test write: global 2
//   out uchar 0 0x04 0x03 0x02 0x01 0 0 0 0 7 0 _ _
//             1 0x05 0x03 0x02 0x01 0 0 128 63 7 0 _ _
kernel void write(global Record *records)
{
    size_t i = get_global_id(0);
    records[i].tag = i;
    records[i].count = 0x01020304 + i;
    records[i].weight = i;
    records[i].pair[0] = 7;
}

// test copy: global 4
//   in  uchar 0..119
//   out uchar 0..119
kernel void copy(global const Outer *from, global Outer *to)
{
    Outer own = from[get_global_id(0)];
    to[get_global_id(0)] = own;
}

constant Outer known = {1, 0x1122334455667788, {-2, 3}, {4, 5, 6.0f, {7, 8}}};

// test argument_and_constant: global 2
//   value uchar 0..29
//   out   ulong 0x0807060504030201 0x100f0e0d 0x15141312  0x1122334455667788 3 5
kernel void argument_and_constant(Outer given, global ulong (*out)[3])
{
    size_t i = get_global_id(0);
    out[i][0] = i ? known.big : given.big;
    out[i][1] = i ? known.place.y : given.place.y;
    out[i][2] = i ? known.inner.count : given.inner.count;
}

// test shared: global 4, local 4
//   out uint 0x04040404 0x03030303 0x02020202 0x01010101
kernel void shared(global uint *out)
{
    local Record records[4];
    size_t i = get_local_id(0);
    records[i].count = 0x01010101 * (i + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = records[3 - i].count;
}
