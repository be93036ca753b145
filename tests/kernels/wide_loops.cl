// requires: cpu
//
// Kernels written for CPUs: one item, with long loops. Native code runs independent iterations in
// vectors, and the kernel's own vectors as lanes. Each kernel counts the results that differ from
// those of a loop through volatile pointers, which stays as it is written.

#define COUNT 203

void fill(volatile global int *data)
{
    for (int i = 0; i < 4 * COUNT; i++) {
        data[i] = (i * 7919) % 1013 - 400;
    }
}

// Runs the loop on both buffers, for several lengths, with `p` as the buffer.
#define COMPARE(type, ...)                                                                         \
    for (int n = first_length; n < COUNT; n += 1 + n / 2) {                                        \
        fill(plain);                                                                               \
        fill(checked);                                                                             \
        long sums[2];                                                                              \
        {                                                                                          \
            global type *p = (global type *)plain;                                                 \
            long sum = 0;                                                                          \
            __VA_ARGS__ sums[0] = sum;                                                             \
        }                                                                                          \
        {                                                                                          \
            volatile global type *p = (volatile global type *)checked;                             \
            long sum = 0;                                                                          \
            __VA_ARGS__ sums[1] = sum;                                                             \
        }                                                                                          \
        count += sums[0] != sums[1];                                                               \
        for (int i = 0; i < 4 * COUNT; i++) {                                                      \
            count += ((volatile global int *)plain)[i] != checked[i];                              \
            plain[i] = checked[i] = 0;                                                             \
        }                                                                                          \
    }

#define PARAMETERS                                                                                 \
    int first_length, global int *plain, global int *checked, global int *differences

// test independent_iterations: global 1
//   value int 0
//   out int 0*812
//   out int 0*812
//   out int 0
kernel void independent_iterations(PARAMETERS)
{
    int count = 0;
    COMPARE(int, for (int i = 0; i < n; i++) p[i] = p[i] * 3 + i;)
    COMPARE(int, for (int i = n; i > 0; i--) p[i] -= i / 3;)
    COMPARE(int, for (size_t i = 1; i <= n; i += 2) if (p[i] > 0) p[i] = 1000 / p[i];)
    COMPARE(uchar, for (uint i = 0; i != 3 * n; i += 3) {
        uchar red = p[i];
        p[i] = p[i + 2];
        p[i + 1] += 9;
        p[i + 2] = red;
    })
    COMPARE(short, for (int i = 0; i < n; i++) {
        int total = 0;
        for (int k = 0; k < (p[i] & 7); k++) {
            total += k * i;
        }
        p[i] = total;
    })
    *differences = count;
}

// test dependent_iterations: global 1
//   value int 0
//   out int 0*812
//   out int 0*812
//   out int 0
kernel void dependent_iterations(PARAMETERS)
{
    int count = 0;
    COMPARE(int, for (int i = 0; i < n; i++) p[i + 1] += p[i];)
    COMPARE(int, for (int i = 0; i < n; i++) p[i + first_length + 3] = p[i] + 1;)
    COMPARE(int, for (int i = 0; i < n; i++) p[p[i] & 15] += i;)
    COMPARE(int, for (int i = 0; i < n; i++) p[i / 2] = i;)
    COMPARE(int, for (int i = 0; i < n; i++) p[i] = sum += p[i];)
    COMPARE(int, for (int i = 0; i < n && p[i] != 426; i++) p[i] = 0;)
    *differences = count;
}

// The test of `i` fails to be alike in all lanes only after the first arm has stored.
// test speculation_after_other_arm: global 1
//   value int 0
//   out int 0*812
//   out int 0*812
//   out int 0
kernel void speculation_after_other_arm(PARAMETERS)
{
    int count = 0;
    COMPARE(int, for (int i = 0; i < n; i++) {
        if (p[i] & 1) {
            p[i] += 2;
        } else if (i < first_length + 21) {
            p[i] *= 3;
        }
    })
    *differences = count;
}

// test reductions: global 1
//   value int 0
//   out int 0*812
//   out int 0*812
//   out int 0
kernel void reductions(PARAMETERS)
{
    int count = 0;
    COMPARE(int, sum = 5; for (int i = 0; i < n; i++) sum += (long)p[i] * p[i + 1];)
    COMPARE(int, int low = 300; int high = -300; for (int i = 0; i < n; i++) {
        low = min(low, p[i]);
        high = max(p[i], high);
    } sum = low * 4096 + high;)
    COMPARE(uchar, uchar all = 0xF7; uchar odd = 1; int i = 0; for (; i < n; i++) {
        all &= p[4 * i] | 0x5A;
        odd ^= p[clamp(i - 5, 0, 100)];
    } sum = all * 256 + odd + i;)
    *differences = count;
}

// test own_vectors: global 1
//   value int 0
//   out int 0*812
//   out int 0*812
//   out int 0
kernel void own_vectors(PARAMETERS)
{
    int count = 0;
    COMPARE(int8, int8 total = 0; for (int i = 0; i < n / 2; i++) {
        total = total * 3 + (p[i] ^ (int8)(1, 2, 3, 4, 5, 6, 7, 8));
        p[i] = total > 0 ? total : total.s76543210;
    } sum = total.s0 + total.s5;)
    COMPARE(uchar16, uchar16 last = p[0]; for (int i = 1; i < n; i++) {
        uchar16 next = p[i];
        if (next.s3 & 1) {
            last = add_sat(last, next);
        }
        p[i] = last;
    })
    COMPARE(long4, long4 a = p[0]; long4 b = p[1]; for (int i = 0; i < n; i++) {
        long4 both = rotate(a, (long4)7) + b;
        a = b;
        b = both;
    } p[2] = a; p[3] = b;)
    *differences = count;
}

// A vector's components come from records far apart, and another vector starts as a constant.
// test gathered_components: global 1
//   value int 9
//   in  uint {i * 0x9e3779b9}*40
//   out int 0
kernel void gathered_components(int rounds, global const uint *records, global int *differences)
{
    uint8 a = (uint8)(records[1], records[6], records[11], records[16], records[21], records[26],
                      records[31], records[36]);
    uint8 b = 0x80000000;
    for (int round = 0; round < rounds; round++) {
        uint8 mixed = (b << 5) ^ (b >> 3) ^ b * 7;
        b = rotate(a, (uint8)9) + (a ^ a >> 7) * 5 + 0x12345;
        a = a * 3 + mixed;
    }
    uint results[8];
    vstore8(a ^ b, 0, results);
    int count = 0;
    for (volatile int lane = 0; lane < 8; lane++) {
        uint one = records[1 + 5 * lane];
        uint other = 0x80000000;
        for (int round = 0; round < rounds; round++) {
            uint mixed = (other << 5) ^ (other >> 3) ^ other * 7;
            other = rotate(one, 9U) + (one ^ one >> 7) * 5 + 0x12345;
            one = one * 3 + mixed;
        }
        count += results[lane] != (one ^ other);
    }
    *differences = count;
}

// Two of the vectors start as a scalar. The sums look like strands, but do not form a pack.
// test strands: global 1
//   value int 7
//   in  ulong {i * 0x9e3779b97f4a7c1}*40
//   out int 0
kernel void strands(int rounds, global const ulong *words, global int *differences)
{
    ulong4 a = vload4(0, words);
    ulong4 b = words[5];
    ulong4 c = words[6];
    ulong4 sums = 0;
    for (int round = 0; round < rounds; round++) {
        ulong4 next = a * 7 + (b & ~c);
        c = as_ulong4(as_uint8(b).s10325476);
        b = a * 5;
        a = next;
        sums = (ulong4)(sums.x + words[round], sums.y ^ words[3 * round], sums.z * 3 + 1,
                        sums.w - words[5 * round]);
    }
    ulong results[4];
    vstore4(a + (b ^ c) - sums, 0, results);
    int count = 0;
    for (volatile int lane = 0; lane < 4; lane++) {
        volatile ulong x = words[lane], y = words[5], z = words[6], sum = 0;
        for (int round = 0; round < rounds; round++) {
            ulong next = x * 7 + (y & ~z);
            z = y << 32 | y >> 32;
            y = x * 5;
            x = next;
            sum = lane == 0   ? sum + words[round]
                  : lane == 1 ? sum ^ words[3 * round]
                  : lane == 2 ? sum * 3 + 1
                              : sum - words[5 * round];
        }
        count += results[lane] != x + (y ^ z) - sum;
    }
    *differences = count;
}
