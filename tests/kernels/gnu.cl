// GNU C's extensions, and forms from before C99.

// test omitted_operand: global 1
//   inout int 0 5 0 0 -> 1 6 7 5
kernel void omitted_operand(global int *p)
{
    _Static_assert((0 ?: 3) == 3, "");
    p[2] = p[0]++ ?: 7;
    p[3] = p[1]++ ?: 7;
}

typedef struct {
    int a, b;
} Pair;

constant int steps[] = {[0 ... 2] = 1, 9, [5 ... 6] = 2, [1] 4};
constant Pair old = {b : 8};

// test designators: global 1
//   value int 10
//   out   int 1 4 1 9 0 2 2 8  0 10 10 10 11  0 6 6 0 6 6  1 2 1 2
kernel void designators(int n, global int *out)
{
    int once[4] = {[1 ... 3] = n++};
    int grid[2][3] = {[0 ... 1][1 ... 2] = 6};
    Pair pairs[] = {[0 ... 1] = {1, 2}};
    for (int i = 0; i < 7; i++) {
        *out++ = steps[i];
    }
    *out++ = old.b;
    for (int i = 0; i < 4; i++) {
        *out++ = once[i];
    }
    *out++ = n;
    for (int i = 0; i < 6; i++) {
        *out++ = grid[i / 3][i % 3];
    }
    for (int i = 0; i < 2; i++) {
        *out++ = pairs[i].a;
        *out++ = pairs[i].b;
    }
}

typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
typedef uchar Bytes __attribute__((vector_size(4)));

// test vector_size: global 1
//   in  float 1 2 -1 0.5
//   out int 0x40000000 0x40800000 0xc0000000 0x3f800000  0 0 -1 -1  0x02030405*4
kernel void vector_size(global const Floats *x, global Ints *out)
{
    out[0] = (Ints)(*x * 2);
    out[1] = *x < 1;
    int bits = 0x01020304;
    Bytes bytes = (Bytes)bits + 1;
    out[2] = (Ints){0, 0, 0, 0} + (int)bytes;
}

int scaled(x, factor, offset)
float x;
int factor, offset;
{
    return x * factor + offset;
}

// test old_and_wide: global 1
//   out int 8 12 0x20ac 0x62 233 3 8
kernel void old_and_wide(global int *out)
{
    int typeof = 3;
    int text[] = L"€" "b";
    __auto_type big = 1L;
    out[0] = scaled(2.5f, 2, 3);
    out[1] = sizeof text;
    out[2] = text[0];
    out[3] = L"ab"[1];
    out[4] = L'é';
    out[5] = typeof;
    out[6] = sizeof big;
}

// test empty_assembly: global 1
//   inout int 1 2 -> 2 1
kernel void empty_assembly(global int *p)
{
    int a = p[0], b = p[1];
    __asm__ volatile("" : "+r"(a) : : "memory");
    __asm__("" : "=r"(a), [second] "=r"(b) : "0"(b), "[second]"(a));
    p[0] = a;
    p[1] = b;
}

// The product is 1 + 2^-11 + 2^-24, whose last term a separate rounding loses.
// test uncontracted: global 1
//   in  float 0x1.001p0 -0x1.002p0
//   out float 0
kernel void uncontracted(global const float *x, global float *out)
{
#pragma clang fp reassociate(off) contract(off)
    *out = x[0] * x[0] + x[1];
}
