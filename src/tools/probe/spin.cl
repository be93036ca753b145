// Arithmetic and nothing else. Eight chains hide the latency of a multiply-add, and x * x + c
// cannot be shortened by algebra. With c = 0.125, a real x settles at 0.146.

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define FOUR_TIMES(work) work work work work

#define LANES_1 (0)
#define LANES_4 (0, 1, 2, 3)
#define LANES_8 (0, 1, 2, 3, 4, 5, 6, 7)
#define LANES_16 (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define SUM_1(x) (x)
#define SUM_4(x) ((x).s0 + (x).s1 + (x).s2 + (x).s3)
#define SUM_8(x) (SUM_4((x).lo) + SUM_4((x).hi))
#define SUM_16(x) (SUM_8((x).lo) + SUM_8((x).hi))

#if WIDTH == 1
#define VECTOR SCALAR
#else
#define VECTOR JOIN(SCALAR, WIDTH)
#endif
#define EXPAND_CAST(type, lanes) (type) lanes
#define UNIT (IS_REAL ? (SCALAR)0.001953125f : (SCALAR)1)

// A driver may regroup the items of a kernel that cannot tell. These share a word, so it may not.
#ifdef KEEP_GROUPS
#define SHARE(value)                                                                               \
    local uint shared;                                                                             \
    if (get_local_id(0) == 0) {                                                                    \
        shared = value;                                                                            \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    first += shared
#else
#define SHARE(value)
#endif

// No two chains, lanes or neighbouring items start alike.
#define START                                                                                      \
    uint first = get_global_id(0);                                                                 \
    SHARE(get_group_id(0));                                                                        \
    VECTOR lanes = EXPAND_CAST(VECTOR, JOIN(LANES_, WIDTH));                                       \
    VECTOR x0 = (lanes + (SCALAR)(int)(first % 127)) * UNIT;                                       \
    SCALAR gap = 17 * UNIT, c = 64 * UNIT;                                                         \
    VECTOR x1 = x0 + gap, x2 = x1 + gap, x3 = x2 + gap, x4 = x3 + gap;                             \
    VECTOR x5 = x4 + gap, x6 = x5 + gap, x7 = x6 + gap

#define STEP                                                                                       \
    x0 = x0 * x0 + c, x1 = x1 * x1 + c, x2 = x2 * x2 + c, x3 = x3 * x3 + c;                        \
    x4 = x4 * x4 + c, x5 = x5 * x5 + c, x6 = x6 * x6 + c, x7 = x7 * x7 + c;

// An iteration is 128 multiply-adds whatever the width, which keeps the compiler's work small too.
#define ITERATION_1 FOUR_TIMES(ITERATION_4)
#define ITERATION_4 ITERATION_8 ITERATION_8
#define ITERATION_8 STEP STEP
#define ITERATION_16 STEP

#define SPIN(iterations)                                                                               \
    for (uint i = 0; i < (iterations); i++) {                                                          \
        JOIN(ITERATION_, WIDTH)                                                                        \
    }

#define FINISH                                                                                     \
    x0 += x1 + x2 + x3 + x4 + x5 + x6 + x7;                                                        \
    out[get_global_id(0)] = (float)JOIN(SUM_, WIDTH)(x0)

kernel void spin(global float *out, uint iterations)
{
    START;
    SPIN(iterations)
    FINISH;
}

#ifdef SHAPE

// Stretches of `span` items take turns to work. A SIMD wave that holds two pays for both.
kernel void take_turns(global float *out, uint iterations, uint span)
{
    START;
    uint first_iterations = (get_local_id(0) & span) ? iterations : 0;
    SPIN(first_iterations)
    c += UNIT;
    SPIN(iterations - first_iterations)
    FINISH;
}

// Each operation waits for the last, so none takes less than a cycle.
kernel void chain(global float *out, uint iterations, uint a)
{
    uint x = get_global_id(0);
    uint b = a * a;
    for (uint i = 0; i < iterations; i++) {
        FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(x = (x + a) ^ b;)))
    }
    out[get_global_id(0)] = x;
}

#endif
