// Every op on every type, both on operands that fill the type and on those that fit one float.

#define INTEGER_OPS(T, a, b)                                                                       \
    T divisor = b == 0 || b == (T)-1 ? 3 : b;                                                      \
    T results[] = {a + b,         a - b,          a * b,         mul_hi(a, b),                     \
                   a / divisor,   a % divisor,    a / 7,         a % 1000,                         \
                   a & b,         a | b,          a ^ b,         (a & 0x3c7) ^ ~b,                 \
                   a << b,        a >> b,         a << 5 | 3,    a >> 9,                           \
                   min(a, b),     max(a, b),      clz(a),        popcount(a),                      \
                   add_sat(a, b), rotate(a, b),   abs(a),        (a < b) + 2 * (a == b)};          \
    for (int k = 0; k < 24; k++) {                                                                 \
        out[24 * i + k] = results[k];                                                              \
    }

#define INTEGER_KERNEL(name, T, first, second)                                                     \
    kernel void name(global T *out, global const T *bits)                                          \
    {                                                                                              \
        int i = get_global_id(0);                                                                  \
        T a = first(bits[2 * i]);                                                                  \
        T b = second(bits[2 * i + 1]);                                                             \
        INTEGER_OPS(T, a, b)                                                                       \
    }

#define BITS_24(x) ((x)&0xffffff)
#define BITS_10(x) (((x)&0x3ff) - 500)

// global 600
INTEGER_KERNEL(ints, int, +, +)
// global 600
INTEGER_KERNEL(uints, uint, +, +)
// global 600
INTEGER_KERNEL(small_ints, int, (short), BITS_10)
// global 600
INTEGER_KERNEL(middle_uints, uint, BITS_24, (uchar))
// global 600
INTEGER_KERNEL(chars, char, +, +)
// global 600
INTEGER_KERNEL(ushorts, ushort, +, +)
// global 300
INTEGER_KERNEL(longs, long, +, +)

// global 2000, values 1
// global 2000, values -1640531527
kernel void hashes(global uint *out, uint seed)
{
    uint x = get_global_id(0) * 2654435761u + seed;
    for (uint round = 0; round < 2 + (seed & 3); round++) {
        x = (x ^ x >> 15) * 0x85ebca6bu;
    }
    out[get_global_id(0)] = x;
}

// global 1000
kernel void conversions(global int *out, global const long *bits, global const float *x)
{
    int i = get_global_id(0);
    float number = x[i] * as_float((int)(127 + (bits[i] & 63)) << 23) / 4;
    global int *own = out + 10 * i;
    own[0] = as_int((float)(int)bits[i]);
    own[1] = as_int((float)(uint)bits[i]);
    own[2] = as_int((float)bits[i]);
    own[3] = as_int((float)((char)bits[i] * (i & 1)));
    own[4] = convert_int_sat(number);
    own[5] = convert_uint_sat_rte(number);
    own[6] = convert_long_sat(number) >> 20;
    own[7] = convert_uchar_sat_rte(x[i] * 40);
    own[8] = as_int(rint(x[i])) ^ as_int(trunc(x[i]) * 4);
    own[9] = as_int(fmin(floor(x[i]), ceil(number)));
}

// global 500
kernel void rounding_errors(global float2 *out, global const float *x)
{
    int i = get_global_id(0);
    float a = x[i] * 0x1p20f + 0x1p23f;
    float b = x[i + 500] * 0x1p-3f;
    float sum = a + b;
    out[i] = (float2)(b - (sum - a), (b + 0x1.8p23f) - 0x1.8p23f);
}

// global 64
kernel void special_values(global int *out, global const float *x)
{
    int i = get_global_id(0);
    float huge = x[i] * 0x1p127f * 4;
    float none = huge - huge;
    out[2 * i] = as_int(huge);
    out[2 * i + 1] = isnan(none) + 2 * isinf(huge) + 4 * (none < 1) + 8 * !(none >= 1) +
                     16 * signbit(x[i] * 0) + 32 * (fmax(none, 1.0f) == 1) +
                     64 * (fabs(none) > 0) + 128 * isnan(x[i] < none ? x[i] : none);
}

typedef struct {
    char tiny;
    short small;
    int plain;
    long wide;
} Settings;

// global 50, values -70000 300 5 -9
// global 50, values 65793 -1 2147483647 77
kernel void arguments(global long *out, Settings settings)
{
    int i = get_global_id(0);
    out[i] = settings.tiny * i + settings.small + (settings.plain ^ i) + settings.wide / (i + 1);
}

// global 300
kernel void unbounded_loop(global int *out)
{
    int steps = 0;
    for (uint x = get_global_id(0) + 1; x != 1; x = x & 1 ? 3 * x + 1 : x / 2) {
        steps++;
    }
    out[get_global_id(0)] = steps;
}

// global 100, values 9
kernel void nested_loops(global int *out, int side)
{
    int i = get_global_id(0);
    int found = -1;
    for (int a = side; a > 0 && found < 0; a--) {
        for (int b = 0; b < a; b++) {
            if (b == 3) {
                continue;
            }
            if (a * b == i % 40) {
                found = 10 * a + b;
                break;
            }
        }
    }
    out[i] = found;
}
