// Control flow in which neighbouring work-items part ways.

// test branches: global 200
//   in  int 0..199
//   out int {i % 3 == 0 ? (i < 70 ? i + 1 : -i) : i % 3 == 1 ? 199 - i : 5}*200
//   out int (_ 1 _)*66 _ 1
kernel void branches(global const int *in, global int *out, global int *marks)
{
    int i = get_global_id(0), v = 5;
    if (i % 3 == 0) {
        v = i < 70 ? in[i + 1] : -in[i];
    } else if (i % 3 == 1) {
        marks[i] = 1;
        v = in[199 - i];
    }
    out[i] = v;
}

// Dead lanes would reach far outside the buffers.
// test bounds_check: global 256, local 64
//   value int 70
//   in  int {i * 2}*70
//   out int {i * 2 + 1}*70
kernel void bounds_check(int n, global const int *in, global int *out)
{
    int i = get_global_id(0);
    if (i >= n) {
        return;
    }
    out[i] = in[i + (i >= n) * 100000000] + 1;
}

// test uneven_rounds: global 150
//   out int {(i % 37) * (i % 37 - 1) / 2 * 100 + i % 37}*150
kernel void uneven_rounds(global int *out)
{
    int i = get_global_id(0), sum = 0, k = 0;
    for (; k < i % 37; k++) {
        sum += k;
    }
    out[i] = sum * 100 + k;
}

// test collatz: global 12
//   out int 0 1 7 2 5 8 16 3 19 6 14 9
kernel void collatz(global int *out)
{
    int steps = 0;
    for (uint n = get_global_id(0) + 1; n != 1; steps++) {
        if (n & 1) {
            n = 3 * n + 1;
            continue;
        }
        n /= 2;
    }
    out[get_global_id(0)] = steps;
}

// One exit is the same for all, and the other is not.
// test two_exits: global 100
//   value int 40
//   out int {i < 40 ? i * 3 : -120}*100
kernel void two_exits(int limit, global int *out)
{
    int i = get_global_id(0), v = 0;
    for (int k = 0;; k++, v += 3) {
        if (k == limit) {
            v = -v;
            break;
        }
        if (k == i) {
            break;
        }
    }
    out[i] = v;
}

// test rotating_values: global 70
//   out int {i % 3 == 0 ? i * 100 + 12 : i % 3 == 1 ? 120 + i : 200 + i * 10 + 1}*70
kernel void rotating_values(global int *out)
{
    int i = get_global_id(0), a = i, b = 1, c = 2;
    for (int k = 0; k < i; k++) {
        int first = a;
        a = b;
        b = c;
        c = first;
    }
    out[i] = a * 100 + b * 10 + c;
}

// test grid_stride: global 96, local 32
//   value int 1000
//   inout int 0..999 -1*30 -> {i * 2}*1000 -1*30
kernel void grid_stride(int n, global int *v)
{
    for (global int *p = v + get_global_id(0); p < v + n; p += get_global_size(0)) {
        *p *= 2;
    }
}

// test nested_search: global 30
//   out int -1 -1 -1 -1 22 -1 23 -1 24 33 25 -1 26 -1 27 35 28 -1 29 -1 45 37 -1 -1 38 55 -1 39 47 -1
kernel void nested_search(global int *out)
{
    int n = get_global_id(0);
    for (int a = 2; a < 10; a++) {
        for (int b = a; b < 10; b++) {
            if (a * b == n) {
                out[n] = 10 * a + b;
                return;
            }
        }
    }
    out[n] = -1;
}

// test jumps: global 40
//   out int {(i % 5 == 0 ? 7 : i % 5 == 1 ? 6 : i % 5 == 2 ? 100 : i % 5 == 3 ? 4 : 108)
//            + (i % 5 == 2 ? 0 : (i / 8 + 1) * 1000)}*40
kernel void jumps(global int *out)
{
    int i = get_global_id(0), v = 0, left = i / 8;
    switch (i % 5) {
    case 0:
        v += 1;
    case 1:
        v += 2;
    case 3:
        v += 4;
        break;
    default:
        v += 8;
    case 2:
        v += 100;
        if (v == 100) {
            goto finish;
        }
    }
more:
    v += 1000;
    if (left-- > 0) {
        goto more;
    }
finish:
    out[i] = v;
}

// test short_circuit: global 64
//   out int {(i & 1 ? (i & 2 ? 11 : 111) : 101) * 2 + ((i & 3) == 3 || i & 4 ? 1 : 0)}*64
kernel void short_circuit(global int *out)
{
    int i = get_global_id(0), calls = 0;
    bool taken = ((calls += 1, i & 1) && (calls += 10, i & 2)) || (calls += 100, i & 4);
    out[i] = calls * 2 + taken;
}

// Software GL renderers cut such a loop short, so there it must move to the CPU.
// test many_rounds: global 2, requires cpu
//   value int 200000
//   out uint {199999 * 100000 + i}*2
kernel void many_rounds(int n, global uint *out)
{
    uint sum = get_global_id(0);
    for (int k = 0; k < n; k++) {
        sum += k;
    }
    out[get_global_id(0)] = sum;
}
