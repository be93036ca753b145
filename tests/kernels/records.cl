// requires: cpu
//
// Native code keeps a kernel's own vectors whole where that saves transposing them. Each kernel
// runs its statements twice, the second time through volatile pointers, which keep the components
// apart, and gives the number of results that differ.

#define WIDTH 24
#define ITEMS (WIDTH * 16)

// The statements read `in` and write the item's own record of `out`.
#define COMPARE(name, type, count, ...)                                                            \
    kernel void name(global const type *source, global type *plain, global type *checked,          \
                     global int *differences)                                                      \
    {                                                                                              \
        typedef type##count record;                                                                \
        int x = get_global_id(0);                                                                  \
        int y = get_global_id(1);                                                                  \
        int i = y * WIDTH + x;                                                                     \
        {                                                                                          \
            global const record *in = (global const record *)source;                               \
            global record *out = (global record *)plain;                                           \
            __VA_ARGS__                                                                            \
        }                                                                                          \
        {                                                                                          \
            volatile global const record *in = (volatile global const record *)source;             \
            volatile global record *out = (volatile global record *)checked;                       \
            __VA_ARGS__                                                                            \
        }                                                                                          \
        barrier(CLK_GLOBAL_MEM_FENCE);                                                             \
        int sum = 0;                                                                               \
        for (int k = i * count; k < (i + 1) * count; k++) {                                        \
            sum += ((volatile global type *)plain)[k] != ((volatile global type *)checked)[k];     \
        }                                                                                          \
        differences[i] = sum;                                                                      \
    }

// test copy: global 24 16, local 12 8
//   in  float {i * 37 % 101 - 50}*1536
//   out float ?*1536
//   out float ?*1536
//   out int 0*384
COMPARE(copy, float, 4,
        out[i] = in[i];)

// test scaled: global 24 16, local 12 8
//   in  float {i * 37 % 101 - 50}*1536
//   out float ?*1536
//   out float ?*1536
//   out int 0*384
COMPARE(scaled, float, 4,
        out[i] = in[i] * (float4)(1, 2, 3, 4) + in[ITEMS - 1 - i] * (float)x + in[y];)

// test swizzled: global 24 16, local 12 8
//   in  int {i * 37 % 101 - 50}*1536
//   out int ?*1536
//   out int ?*1536
//   out int 0*384
COMPARE(swizzled, int, 4,
        int4 a = in[i];
        int4 b = in[i * 7 % ITEMS];
        out[i] = a.wzyx * b + a.xxyy - b.w;)

// test chosen: global 24 16, local 12 8
//   in  float {i * 37 % 101 - 50}*1536
//   out float ?*1536
//   out float ?*1536
//   out int 0*384
COMPARE(chosen, float, 4,
        float4 a = in[i];
        float4 b = in[x];
        int4 is_less = a < b;
        out[i] = (is_less ? a : b * 2) + (x % 3 ? a : b) + (is_less.y ? 1 : 0);)

// test guarded: global 24 16, local 24 16
//   in  int {i * 37 % 101 - 50}*1536
//   out int ?*1536
//   out int ?*1536
//   out int 0*384
// test guarded: global 24 16, local 8 8
//   in  int {i * 37 % 101 - 50}*1536
//   out int ?*1536
//   out int ?*1536
//   out int 0*384
COMPARE(guarded, int, 4,
        int4 a = 5;
        if (x % 5 != 1 && y != 3) {
            a = in[i] * 3;
        }
        if (i % 7 != 2) {
            out[i] = a ^ (int4)(x, y, i, 9);
        })

// test products: global 24 16, local 24 16
//   in  float {i * 37 % 101 - 50}*1536
//   out float ?*1536
//   out float ?*1536
//   out int 0*384
// test products: global 24 16, local 8 8
//   in  float {i * 37 % 101 - 50}*1536
//   out float ?*1536
//   out float ?*1536
//   out int 0*384
COMPARE(products, float, 4,
        float4 sum = 0;
        for (int k = 0; k < 5; k++) {
            for (int n = 0; n < 11 + get_group_id(1); n++) {
                float4 a = in[x * 16 + n];
                sum += a.x * in[n * 16 + y] + a.z * in[(n + k) * 16 + y];
            }
        }
        out[i] = sum;)

// test uneven_loop: global 24 16, local 12 8
//   in  int {i * 37 % 101 - 50}*1536
//   out int ?*1536
//   out int ?*1536
//   out int 0*384
COMPARE(uneven_loop, int, 4,
        int4 sum = in[i];
        for (int k = 0; k < i % 6; k++) {
            sum = sum * 3 + in[(i + k) % ITEMS];
            if (sum.x % 5 == 0) {
                break;
            }
        }
        out[i] = sum;)

// test needed_early: global 24 16, local 12 8
//   in  int {i * 37 % 101 - 50}*1536
//   out int ?*1536
//   out int ?*1536
//   out int 0*384
COMPARE(needed_early, int, 4,
        int4 a = in[i];
        int first = a.x * 3;
        int other = first % 7;
        out[i] = (int4)(first, a.y * 3, a.z * 3, a.w * 3) + other;)

// test pairs: global 24 16, local 12 8
//   in  float {i * 37 % 101 - 50}*768
//   out float ?*768
//   out float ?*768
//   out int 0*384
COMPARE(pairs, float, 2,
        float2 a = in[i];
        float2 b = in[i / 2];
        out[i] = a.x * b + a.y * b.yx * (float2)(-1, 1);)

// test longs: global 24 16, local 12 8
//   in  long {i * 37 % 101 - 50}*768
//   out long ?*768
//   out long ?*768
//   out int 0*384
COMPARE(longs, long, 2,
        out[i] = (in[i] << 33) + in[ITEMS - 1 - i].yx;)

// test shorts: global 24 16, local 12 8
//   in  short {i * 37 % 101 - 50}*1536
//   out short ?*1536
//   out short ?*1536
//   out int 0*384
COMPARE(shorts, short, 4,
        out[i] = convert_short4(convert_float4(in[i]) * 1.5f) + in[(i + 5) % ITEMS];)

// LLVM's SLP vectoriser must not see the code of these packs, which it breaks.
// test remainders: global 8, local 1
//   in    int 0..31
//   out   int 0 1 2 3 4 5 6 7 8 9 10 11 27 13 29 15 37 16 38 20 58 21 64 27 74 29 80 25 97 29 105 37
//   value int 3
kernel void remainders(global const int4 *in, global int4 *out, int end)
{
    int i = get_global_id(0);
    int4 sum = in[i];
    for (int j = i; j >= end; j -= 2) {
        sum += in[j] | (int4)(3, -2, 3, -1);
        sum += in[i / 2] % ((int)get_group_id(0) - 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = sum;
}
