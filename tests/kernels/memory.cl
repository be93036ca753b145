// Addresses: patterns across work-items, casts, aliasing, and each address space.

// test patterns: global 100
//   in  int {i * 7}*400
//   out int {7 * (i + 3) + 7000 * (399 - i)}*100
//   out int {7 * (i * 4) + 7000 * (i / 16)}*100
//   out int {7 * (i * 37 % 400) + 7000 * (i < 10 ? 10 : i > 80 ? 80 : i)}*100
kernel void patterns(global const int *in, global int *in_order, global int *spaced,
                     global int *computed)
{
    int i = get_global_id(0);
    in_order[i] = in[i + 3] + 1000 * in[399 - i];
    spaced[i] = in[4 * i] + 1000 * in[i / 16];
    computed[i] = in[i * 37 % 400] + 1000 * in[clamp(i, 10, 80)];
}

// Neighbouring bytes of one word come from different work-items.
// test scattered_bytes: global 101
//   in  int {i * 11 % 101}*101
//   out char {i * 46 % 101 - 50}*101 _*3
//   out short ({i % 2 ? 0xa5a5 : i / 2 * 300}*202)
kernel void scattered_bytes(global const int *place, global char *bytes, global short *shorts)
{
    int i = get_global_id(0);
    bytes[place[i]] = i - 50;
    shorts[2 * i] = i * 300;
}

// test packed_triples: global 45
//   in  short {i * 5 - 200}*135
//   out uchar {i < 40 ? 0 : i * 5 - 200 > 255 ? 255 : i * 5 - 200}*135 _
kernel void packed_triples(global const short *in, global uchar *out)
{
    size_t i = get_global_id(0);
    vstore3(convert_uchar3_sat(vload3(i, in)), i, out);
}

constant int squares[] = {0, 1, 4, 9, 16};

// test chosen_object: global 50
//   in  int 100..104
//   out int {i & 1 ? i % 5 * (i % 5) : 100 + i % 5}*50
//   out int {i % 3 ? 0xa5a5a5a5 : i}*50
//   out int {i % 3 ? i : 0xa5a5a5a5}*50
kernel void chosen_object(constant int *given, global int *read, global int *left,
                          global int *right)
{
    int i = get_global_id(0);
    constant int *table = i & 1 ? squares : given;
    read[i] = table[i % 5];
    (i % 3 ? right : left)[i] = i;
}

typedef struct {
    char tag;
    short count;
    int pair[2];
    long total;
} Record;

// test punned_record: global 33
//   in  uint {i}*198
//   out long {(i * 6 + 5 << 32) + i * 6 + 4 + (i * 6 + 1 + (i & 1))}*33
//   out uchar {i * 6 + i % 6}*33
kernel void punned_record(global const Record *records, global long *fields, global uchar *bytes)
{
    int i = get_global_id(0);
    Record copy = records[i];
    fields[i] = copy.total + copy.pair[i & 1];
    bytes[i] = ((global const uchar *)&records[i])[4 * (i % 6)];
}

// test by_value: global 2
//   value uchar 7 0 3 1  5 0 0 0  6 0 0 0  0*4  9 0 0 0 1 0 0 0
//   value char -2
//   value float 1 2 3 4
//   out long {0x100000009 + 7 + 259 + 5 + i - 2 + 4}*2
kernel void by_value(Record record, char small, float4 vector, global long *out)
{
    int i = get_global_id(0);
    out[i] = record.total + record.tag + record.count + record.pair[i] + small + (int)vector.w;
}

// test union_bytes: global 4
//   out uint 0x3f8000ff 0x3f80ff00 0x3fff0000 0xff800000
kernel void union_bytes(global uint *out)
{
    union {
        float number;
        uint word;
        uchar bytes[4];
    } view = {1.0f};
    view.bytes[get_global_id(0)] = 255;
    out[get_global_id(0)] = view.word;
}

// test private_sort: global 70
//   out int {i % 8 * 3 + i}*70
kernel void private_sort(global int *out)
{
    int i = get_global_id(0), keys[8];
    for (int k = 0; k < 8; k++) {
        int key = (k * 5 + i) % 8 * 3 + i, at = k;
        for (; at > 0 && keys[at - 1] > key; at--) {
            keys[at] = keys[at - 1];
        }
        keys[at] = key;
    }
    out[i] = keys[i % 8];
}

// test pointers_in_memory: global 40
//   in  int 0..39
//   in  int 100..139
//   out int {i + (i & 2 ? 100 : 0)}*40
kernel void pointers_in_memory(global const int *a, global const int *b, global int *out)
{
    int i = get_global_id(0);
    global const int *sources[2] = {a + 1, b + 1};
    out[i] = sources[i >> 1 & 1][i - 1];
}

// test aliased: global 70
//   out int {i + 10}*70
//   same 0
// test aliased: global 70
//   out int 13*70
//   out int 0..69
kernel void aliased(global int *a, global int *b)
{
    int i = get_global_id(0);
    a[i] = 3;
    b[i] = i;
    a[i] += 10;
}

// test aliased_constant: global 64, requires cpu
//   inout float 0..63 -> -1*64
//   same 0
//   in    int 1
//   out   float 0..63
kernel void aliased_constant(global float *changed, constant float *in, global const int *is_wanted,
                             global float *out)
{
    int i = get_global_id(0);
    float before = in[i];
    changed[i] = -1;
    if (*is_wanted) {
        out[i] = before;
    }
}

// test aliased_constant_index: global 64, requires cpu
//   inout int 63..0 -> 0*64
//   same 0
//   in    int 0..63
//   out   int 63..0
kernel void aliased_constant_index(global int *changed, constant int *places,
                                   global const int *table, global int *out)
{
    int i = get_global_id(0);
    int place = places[i];
    changed[i] = 0;
    out[i] = table[place];
}

// test optional: global 3
//   null
//   out int -1*3
// test optional: global 3
//   in  int 4..6
//   out int 4..6
kernel void optional(global const int *in, global int *out)
{
    out[get_global_id(0)] = in ? in[get_global_id(0)] : -1;
}

// More buffers than a shader has bindings.
// test many_buffers: global 2
//   in int 1 2  in int 2 4  in int 3 6  in int 4 8  in int 5 10  in int 6 12
//   in int 7 14  in int 8 16  in int 9 18  in int 10 20  in int 11 22  in int 12 24
//   in int 13 26  in int 14 28  in int 15 30  in int 16 32  in int 17 34  in int 18 36
//   out int 171 342
#define SIX(p) global int *p##0, global int *p##1, global int *p##2, global int *p##3, \
               global int *p##4, global int *p##5
#define SUM(p) p##0[i] + p##1[i] + p##2[i] + p##3[i] + p##4[i] + p##5[i]
kernel void many_buffers(SIX(a), SIX(b), SIX(c), global int *out)
{
    int i = get_global_id(0);
    out[i] = SUM(a) + SUM(b) + SUM(c);
}

// Arrays in private memory: indexed alike by all, walked by a pointer, and read as other bytes.
// test private_arrays: global 100
//   value int 5
//   out int {(i * 5 + 10) * 1000 + 4 * i + 6 + (i + i % 5 & 255) * 1000000}*100
kernel void private_arrays(int n, global int *out)
{
    int i = get_global_id(0), sum = 0, small_sum = 0;
    long wide[5];
    short small[5];
    int punned[5];
    for (int k = 0; k < n; k++) {
        wide[k] = i + k;
        small[k] = i + k;
        punned[k] = i + k;
    }
    for (int k = n; k-- > 0;) {
        sum += wide[k];
    }
    short *p = small;
    for (int k = 1; k < n; k++) {
        small_sum += *p++;
    }
    out[i] = sum * 1000 + small_sum + ((uchar *)punned)[i % n * 4] * 1000000;
}

// A load that is moved out of its loop was the last thing in it.
// test last_load: global 8
//   in    int 7 9
//   value int 3
//   out   int 7*3 9 7*4
kernel void last_load(global const int *in, int chosen, global int *out)
{
    int id = get_global_id(0), value = in[0], round = 0;
    while (round++ < 5 && id == chosen) {
        value = in[1];
    }
    out[id] = value;
}

// A 32-bit product that wraps still names the element.
// test tagged_index: global 4
//   in  uint 0xc0000003 0x40000002 0x80000001 0
//   out uint 0 0x80000001 0x40000002 0xc0000003
kernel void tagged_index(global const uint *tags, global uint *out)
{
    local uint copy[4];
    uint bytes = tags[get_global_id(0)] << 2;
    *(local uint *)((local char *)copy + bytes) = tags[get_global_id(0)];
    out[bytes / 4] = *(local uint *)((local char *)copy + bytes) +
                     *(global const uint *)((global const char *)tags + bytes) - tags[bytes / 4];
}

// So many that a GPU stores whole words from the first launch, where a row's length allows it.
// test rows_of_bytes: global 128 128
//   value int 128
//   out uchar {i % 128 + i / 128}*16384
// test rows_of_bytes: global 128 128
//   value int 129
//   inout uchar 255*16512 -> {(i % 129 + i / 129) | (0 - i % 129 / 128 & 255)}*16512
kernel void rows_of_bytes(int pitch, global uchar *out)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    out[y * pitch + x] = x + y;
}

// Pixels start at every place in a word, and the bytes around them belong to others.
// test adrift: global 64
//   value int 1
//   in    uchar {i % 251}*257
//   out   uchar _ {(i + 3 - 2 * (i % 3)) % 251}*192 _
//   out   uchar _ {(i + 4 - 2 * (i % 4)) % 251}*256 _
//   out   ushort _ {i % 2 ? i / 2 : 0x1234}*128 _
// test adrift: global 64
//   value int 0
//   in    uchar {i % 251}*256
//   out   uchar {(i + 2 - 2 * (i % 3)) % 251}*192 _
//   out   uchar {(i + 3 - 2 * (i % 4)) % 251}*256 _
//   out   ushort {i % 2 ? i / 2 : 0x1234}*128 _
kernel void adrift(int skip, global const uchar *in, global uchar *three, global uchar *four,
                   global ushort *two)
{
    int i = get_global_id(0);
    vstore3(vload3(i, in + skip).zyx, i, three + skip);
    vstore4(vload4(i, in + skip).wzyx, i, four + skip);
    vstore2((ushort2)(0x1234, i), i, two + skip);
}

// Tiles of vectors with padding, with a component that is never needed, and in full use.
// test vector_tiles: global 32, local 16
//   out int {(15 - i % 16) * 100 + 3 + (i + 1) % 16 * 7 + (i + 2) % 16 * 10000}*32
kernel void vector_tiles(global int *out)
{
    local int3 padded[16];
    local int2 half_used[16];
    local int4 full[16];
    int i = get_local_id(0);
    padded[i] = (int3)(1, 2, i * 100);
    half_used[i] = (int2)(i, i * 7);
    full[i] = (int4)(1, 2, 3, 4) * i * 1000;
    barrier(CLK_LOCAL_MEM_FENCE);
    int3 a = padded[15 - i];
    int4 c = full[(i + 2) % 16];
    out[get_global_id(0)] = a.x + a.y + a.z + half_used[(i + 1) % 16].y + c.x + c.y + c.z + c.w;
}
