// 128-bit integers. In the lists each is two ulongs, the low one first.

typedef unsigned long long Wide;

// test sizes: global 1
//   out int 16 16 16 16 16 8 1 32 16
kernel void sizes(global int *out)
{
    struct Member {
        char tag;
        __int128 value;
    };
    const int facts[] = {sizeof(long long),
                         _Alignof(__uint128_t),
                         sizeof(1LL),
                         sizeof(1ULL + 1L),
                         sizeof(9223372036854775808),
                         sizeof(0x8000000000000000),
                         9223372036854775808 > -1,
                         sizeof(struct Member),
                         __builtin_offsetof(struct Member, value)};
    for (int i = 0; i < 9; i++) {
        out[i] = facts[i];
    }
}

// test unsigned_operators: global 3
//   in  ulong -1 -1   0 1     0x123456789abcdef0 0xfedcba9876543210
//   in  ulong -1 0    3 0     65 2
//   out ulong -2 0  0 -1  1 -1  1 1  0 0  0 0x8000000000000000  1 0  6 0
//             3 1  -3 0  0 3  0x5555555555555555 0  1 0  0 8  0x2000000000000000 0  6 0
//             0x123456789abcdf31 0xfedcba9876543212  0x123456789abcdeaf 0xfedcba987654320e
//             0x9f49f49f49f49af0 0xda740da740da73f4  0x7f6e5d4c3b2a18f7 0
//             0xb72ea61d950c8839 1  0 0x2468acf13579bde0  0x7f6e5d4c3b2a1908 0  6 0
kernel void unsigned_operators(global const Wide *x, global const Wide *y, global Wide (*out)[8])
{
    size_t i = get_global_id(0);
    Wide a = x[i], b = y[i];
    out[i][0] = a + b;
    out[i][1] = a - b;
    out[i][2] = a * b;
    out[i][3] = a / b;
    out[i][4] = a % b;
    out[i][5] = a << b;
    out[i][6] = a >> b;
    out[i][7] = (a < b) + 2 * (a >= b) + 4 * (a != b) + 8 * !a;
}

// test signed_operators: global 3
//   in  long -7 -1   0x8000000000000000 -1   5 -3
//   in  long 2 0     -1 -1                   0 1
//   out long -5 -1  -9 -1  -14 -1  -3 -1  -1 -1  -2 -1  7 0  1 0
//            0x7fffffffffffffff -1  0x8000000000000001 -1  0x8000000000000000 0
//            0x8000000000000000 0  0 0  -1 -1  0x8000000000000000 0  1 0
//            5 -2  5 -4  0 5  -2 -1  5 -1  5 -3  -5 2  1 0
kernel void signed_operators(global const __int128 *x, global const __int128 *y,
                             global __int128 (*out)[8])
{
    size_t i = get_global_id(0);
    long long a = x[i], b = y[i];
    out[i][0] = a + b;
    out[i][1] = a - b;
    out[i][2] = a * b;
    out[i][3] = a / b;
    out[i][4] = a % b;
    out[i][5] = a >> b;
    out[i][6] = -a;
    out[i][7] = a < b;
}

Wide random_bits(ulong *state)
{
    Wide bits = 0;
    for (int i = 0; i < 4; i++) {
        *state = *state * 6364136223846793005UL + 1442695040888963407UL;
        bits = bits << 32 | *state >> 32;
    }
    return bits >> (*state >> 25 & 127);
}

// test division_inverts_multiplication: global 512
//   out int 1*512
kernel void division_inverts_multiplication(global int *holds)
{
    ulong state = get_global_id(0);
    Wide a = random_bits(&state), b = random_bits(&state) | 1;
    Wide quotient = a / b, rest = a - quotient * b;
    holds[get_global_id(0)] = rest < b && rest <= a && quotient <= a;
}

// The first is half way between two floats, and the second has one more bit, far below.
// test floats: global 3
//   in  ulong 0 0x1000001   1 0x1000001   0 0xffffffffffffff00
//   out float 0x1p88 0x1p88   0x1.000002p88 0x1.000002p88   inf -0x1p72
//   in  float 0x1.8p100 -0x1p64 -2.5
//   out long 0 0x1800000000  0 -1  -2 -1
kernel void floats(global const Wide *x, global float2 *real, global const float *y,
                   global long long *whole)
{
    size_t i = get_global_id(0);
    real[i] = (float2)(x[i], (long long)x[i]);
    whole[i] = y[i];
}

// test updates_and_switches: global 4
//   inout ulong 0 1   0 2   -1 0   7 0  ->  1 0   2 0   0 1   21 0
kernel void updates_and_switches(global Wide *x)
{
    global Wide *p = &x[get_global_id(0)];
    switch (*p) {
    case 1ULL << 64:
        *p = 1;
        break;
    case (1ULL << 64) + 1 ... 3ULL << 64:
        *p >>= 64;
        break;
    case 0xffffffffffffffff:
        ++*p;
        break;
    default:
        *p *= 3;
    }
}

constant Wide table[] = {0x0123456789abcdef0011223344556677, ~0ULL / 3, -5LL % 3, (Wide)0x1p100f};

// test constants: global 4
//   out ulong 0x0011223344556677 0x0123456789abcdef  0x5555555555555555*2  -2 -1  0 0x1000000000
kernel void constants(global Wide *out)
{
    out[get_global_id(0)] = table[get_global_id(0)];
}

// test literals_among_narrower_types: global 2
//   value ulong 0x8000000000000000 1
//   in    int 23 -1
//   out   ulong 2 0x17 5 3 0x800000   3 0xff 5 3 0
kernel void literals_among_narrower_types(Wide argument, global const int *x, global ulong (*out)[5])
{
    size_t i = get_global_id(0);
    out[i][0] = x[i] % 7ULL;
    out[i][1] = x[i] & 0xffULL;
    out[i][2] = (ulong)argument * 10ULL >> 64;
    out[i][3] = argument >> 63;
    out[i][4] = 1ULL << x[i];
}
