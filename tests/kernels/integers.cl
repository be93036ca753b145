// Integer arithmetic at each width.

// test arithmetic: global 70
//   in  int {i * 1000003 - 35000000}*70
//   in  int {i % 9 - 4 ? i % 9 - 4 : 77}*70
//   out int {(i * 1000003 - 35000000) * (i % 9 - 4 ? i % 9 - 4 : 77) * 5 - i}*70
//   out int {(i * 1000003 - 35000000) / (i % 9 - 4 ? i % 9 - 4 : 77)}*70
//   out int {(i * 1000003 - 35000000) % (i % 9 - 4 ? i % 9 - 4 : 77)}*70
kernel void arithmetic(global const int *a, global const int *b, global uint *product,
                       global int *quotient, global int *rest)
{
    int i = get_global_id(0);
    product[i] = (uint)a[i] * b[i] * 5 - i;
    quotient[i] = a[i] / b[i];
    rest[i] = a[i] % b[i];
}

// test unsigned_division: global 6
//   in  uint 0xffffffff 0xffffffff 0xfffffffe 0x80000000 7 0xffffffff
//   in  uint 1 2 0xffffffff 3 0x80000000 0x10001
//   out uint 0xffffffff 0 0x7fffffff 1 0 0xfffffffe 0x2aaaaaaa 2 0 7 0xffff 0
kernel void unsigned_division(global const uint *a, global const uint *b, global uint2 *out)
{
    size_t i = get_global_id(0);
    out[i] = (uint2)(a[i] / b[i], a[i] % b[i]);
}

// test signed_by_constants: global 100
//   out int {(i - 50) % 7 * 1000000 + (i - 50) / 6 * 10000 + (i - 50) / 4 * 100 + (i - 50) % 8}*100
kernel void signed_by_constants(global int *out)
{
    int i = get_global_id(0), v = i - 50;
    out[i] = v % 7 * 1000000 + v / 6 * 10000 + v / 4 * 100 + v % 8;
}

// Only the lanes that would divide by zero skip the division.
// test guarded_division: global 40
//   in  int (0 -1 2 0)*10
//   out int (9 -100 50 9)*10
kernel void guarded_division(global const int *b, global int *out)
{
    int i = get_global_id(0);
    out[i] = b[i] ? 100 / b[i] : 9;
}

// test shifts_wrap: global 80
//   out int  {-77777 >> (i & 31)}*80
//   out uint {0xdeadbeef >> (i & 31) ^ 3 << (i & 31)}*80
//   out long {-0x123456789abcdef >> (i & 63) ^ 5 << (i & 63)}*80
kernel void shifts_wrap(global int *arithmetic, global uint *logical, global long *wide)
{
    int i = get_global_id(0);
    arithmetic[i] = -77777 >> i;
    logical[i] = 0xdeadbeefu >> i ^ 3u << i;
    wide[i] = -0x123456789abcdefL >> i ^ 5UL << i;
}

// test comparisons: global 5
//   in  int -1 0 1 -2147483648 5
//   in  int 1 0 -1 2147483647 5
//   out int 0x0b 0x26 0x30 0x0b 0x26
kernel void comparisons(global const int *a, global const int *b, global int *out)
{
    int i = get_global_id(0), x = a[i], y = b[i];
    out[i] = (x < y) | (x <= y) << 1 | (x == y) << 2 | ((uint)x > (uint)y) << 3 | (x > y) << 4 |
             ((uint)x <= (uint)y) << 5;
}

// test bit_counts: global 4
//   in  uint 0 1 0x00f0f000 0xffffffff
//   out uint 32 0 0 0  31 1 0 0x10  8 8 0xe2 0x0f0f0000  0 32 0xfffffffe 0xffffffff
kernel void bit_counts(global const uint *a, global uint4 *out)
{
    uint x = a[get_global_id(0)];
    out[get_global_id(0)] = (uint4)(clz(x), popcount(x), mul_hi(x, x) >> (x == 0xf0f000) * 8,
                                    rotate(x, 4u));
}

// Vectors of narrow integers are not promoted, so they wrap at their own width.
// test narrow_lanes: global 2
//   in  char 100 -128 7 -1  -100 127 0 64
//   out char 44 -128 21 -3  -44 125 0 -64
//   out char 12 -16 0 -1  -13 15 0 8
//   out char 33 -42 2 0  -33 42 0 21
//   out char 1 0 5 0  0 1 8 1
//   out char 39 64 0 0  39 63 0 16
kernel void narrow_lanes(global const char4 *a, global char4 *sum, global char4 *shifted,
                         global char4 *third, global char4 *zeros, global char4 *high)
{
    int i = get_global_id(0);
    sum[i] = as_char4(as_uchar4(a[i]) * (uchar)3);
    shifted[i] = a[i] >> (char4)11;
    third[i] = a[i] / (char)3;
    zeros[i] = clz(a[i]);
    high[i] = mul_hi(a[i], a[i]);
}

// test extensions: global 300
//   in  uchar {i}*300
//   in  short {i * 219 - 32768}*300
//   out long {((i + 128 & 255) - 128) * 1000000000000 + (i & 255) + (i * 219 - 32768) * 1000}*300
//   out ushort {(i * 219 - 32768) * (i & 255)}*300
kernel void extensions(global const uchar *bytes, global const short *shorts, global long *sum,
                       global ushort *product)
{
    int i = get_global_id(0);
    sum[i] = (char)bytes[i] * 1000000000000L + bytes[i] + shorts[i] * 1000;
    product[i] = shorts[i] * bytes[i];
}

// test wide: global 40
//   in  long {(i - 20) * 0x123456789abcd + i}*40
//   out long {((i - 20) * 0x123456789abcd + i) * 0x100000003}*40
//   out long {((i - 20) * 0x123456789abcd + i) / (i * 1000000007 + 3)}*40
//   out long {((i - 20) * 0x123456789abcd + i) % (i * 1000000007 + 3)}*40
//   out long {((i - 20) * 0x123456789abcd + i) >> 24}*40
//   out int  1*20 2*20
kernel void wide(global const long *a, global ulong *product, global long *quotient,
                 global long *rest, global long *high, global int *order)
{
    int i = get_global_id(0);
    long divisor = i * 1000000007L + 3;
    product[i] = a[i] * 0x100000003UL;
    quotient[i] = a[i] / divisor;
    rest[i] = a[i] % divisor;
    high[i] = mul_hi(a[i], 1L << 40);
    order[i] = (a[i] < 7) + 2 * ((ulong)a[i] < 1UL << 62);
}

// test extremes: global 64
//   out int {(i - 32 < 3 ? i - 32 : 3) * 1000 + (i < 32 ? 9 : i - 32 < 9 ? i - 32 : 9)}*64
kernel void extremes(global int *out)
{
    int v = (int)get_global_id(0) - 32;
    out[v + 32] = min(v, 3) * 1000 + (int)min((uint)v, 9u);
}

// Mesa's compiler mistakes extended products by 1 and by -1.
// test unit_factors: global 16
//   in  int  -3..12
//   out int  {i < 3 ? -1 : 0}*16 {i > 3 ? -1 : 0}*16 {i == 3 ? 0 : i - 4}*16
//   out long {(i - 3) * 0x1ffffffff}*16
kernel void unit_factors(global const int *in, global int *high, global long *product)
{
    int i = get_global_id(0);
    high[i] = mul_hi(in[i], 1);
    high[i + 16] = mul_hi(-1, in[i]);
    high[i + 32] = mul_hi((uint)in[i], UINT_MAX);
    product[i] = in[i] * 0x1ffffffffL;
}

// A device may cover an odd range with even groups.
// test odd_range: global 39
//   out uint 7*39
kernel void odd_range(global uint *out)
{
    out[get_global_id(0)] = get_global_size(0) & 15;
}
