"""Small legal kernels of the kinds that have broken other compilers. Only the result matters.

A docstring names the public report that describes the kind, where there is one. The kernels are
not taken from those reports.
"""

import numpy as np

from harness.opencl import Range
from harness.timing import FILL
from harness.yardstick.workbench import Array, Job, Value, Workbench, case

N = 256
IDS = np.arange(N, dtype=np.int32)
ITEMS = Range([N])


def exact(
    bench: Workbench, source: str, expected: Array, *inputs: Value, items: Range = ITEMS
) -> Job:
    """Runs the kernel `f(out, inputs...)`, whose output must equal `expected`."""
    out = bench.output(expected.shape, expected.dtype)
    return Job([bench.launch(bench.build(source), "f", items, out, *inputs)], out.equals(expected))


@case
def neighbouring_bytes(bench: Workbench) -> Job:
    """kpet/clvk 716: different work-items store different bytes of one word."""
    source = """
        kernel void f(global char *o, global int *place) {
            int i = get_global_id(0);
            o[place[i]] = i - 128;
        }"""
    place = bench.random.permuted(IDS.reshape(-1, 4), axis=1).ravel()
    return exact(bench, source, (np.argsort(place) - 128).astype(np.int8), place)


@case
def odd_window(bench: Workbench) -> Job:
    """Odd sizes, an odd pitch and a global offset: nothing outside the window may change."""
    source = """
        kernel void f(global uchar *o, global const uchar *p, int pitch) {
            size_t i = get_global_id(1) * pitch + get_global_id(0);
            o[i] = p[i] + 1;
        }"""
    image = bench.random.integers(0, 200, (23, 41), np.uint8)
    expected = np.full_like(image, FILL)
    expected[2:19, 3:40] = image[2:19, 3:40] + 1
    return exact(bench, source, expected, image, 41, items=Range([37, 17], offset=[3, 2]))


@case
def either_buffer(bench: Workbench) -> Job:
    """google/clspv 1563 and 1020: which object a pointer names is known only at run time."""
    source = """
        constant float table[] = {1, 2, 4, 8};
        float at(constant float *p, int i) { return p[i & 3]; }
        kernel void f(global float *o, constant float *a) {
            int i = get_global_id(0);
            o[i] = at(i % 3 ? a : table, i);
        }"""
    a, table = bench.floats(N), np.array([1, 2, 4, 8], np.float32)
    return exact(bench, source, np.where(IDS % 3, a[IDS & 3], table[IDS & 3]), a)


@case
def reinterpreted_struct(bench: Workbench) -> Job:
    """google/clspv 1632 and 334: a struct is read through a byte pointer as another type."""
    source = """
        typedef struct { float4 p, q; } S;
        kernel void f(global long *o, global S *s) {
            int i = get_global_id(0);
            o[i] = *(global long *)((global uchar *)&s[i] + 8 * (i & 3));
        }"""
    data = bench.floats(N, 8)
    return exact(bench, source, data.view(np.int64)[IDS, IDS & 3], data)


@case
def three_wide(bench: Workbench) -> Job:
    """google/clspv 1046: packed triples of narrow integers."""
    source = """
        kernel void f(global uchar *o, global const ushort *p) {
            size_t i = get_global_id(0);
            vstore3(convert_uchar3_sat(vload3(i, p)), i, o);
        }"""
    data = bench.random.integers(0, 600, 3 * N, np.uint16)
    return exact(bench, source, np.minimum(data, 255).astype(np.uint8), data)


@case
def private_array_across_barrier(bench: Workbench) -> Job:
    """google/clspv 364: a private byte array, indexed at run time, lives across a barrier."""
    source = """
        kernel void f(global int *o) {
            char v[4] = {1, 2, 3, 4};
            int i = get_global_id(0), s = 0;
            v[i & 3] = -9;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < 4; k++) s += v[k];
            o[i] = s;
        }"""
    return exact(bench, source, -(IDS & 3), items=Range([N], [32]))


@case
def conditional_barriers(bench: Workbench) -> Job:
    """pocl/pocl 553: barriers under conditions on arguments, inside nested loops."""
    source = """
        kernel void f(global int *o, int n) {
            local int s[64];
            int l = get_local_id(0), v = get_global_id(0);
            for (int x = 0; x < n; x++) for (int y = 0; y <= x; y++) {
                if ((x + y) % 2 == 0) { v++; continue; }
                s[l] = v;
                barrier(CLK_LOCAL_MEM_FENCE);
                v = s[(l + 1) % 64];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            o[get_global_id(0)] = v;
        }"""
    expected: Array = IDS.reshape(-1, 64)
    for x in range(3):
        for y in range(x + 1):
            expected = np.roll(expected, -1, 1) if (x + y) % 2 else expected + 1
    return exact(bench, source, expected, 3, items=Range([N], [64]))


@case
def barrier_in_bounds_check(bench: Workbench) -> Job:
    """pocl/pocl 1747: the condition looks different for each work-item, yet all of them pass it."""
    source = """
        kernel void f(global int *o, int n) {
            local int s[64];
            int i = get_global_id(0), l = get_local_id(0);
            if (i < n) { s[l] = i; barrier(CLK_LOCAL_MEM_FENCE); o[i] = s[63 - l]; }
        }"""
    return exact(bench, source, IDS ^ 63, N, items=Range([N], [64]))


@case
def group_of_256(bench: Workbench) -> Job:
    """viennacl/viennacl-dev 243: a program fixes its group size without asking."""
    source = """
        kernel void f(global int *o) {
            local int s[256];
            int l = get_local_id(0);
            s[l] = l;
            barrier(CLK_LOCAL_MEM_FENCE);
            o[l] = s[255 - l];
        }"""
    return exact(bench, source, 255 - IDS, items=Range([N], [256]))


@case
def twenty_buffers(bench: Workbench) -> Job:
    """servo/pathfinder 373: more buffers than a shader has bindings."""
    parameters = "".join(f", global const int *a{k}" for k in range(19))
    total = " + ".join(f"a{k}[i]" for k in range(19))
    source = f"""
        kernel void f(global int *o{parameters}) {{
            int i = get_global_id(0);
            o[i] = {total};
        }}"""
    inputs = bench.random.integers(0, 1000, (19, N), np.int32)
    return exact(bench, source, inputs.sum(0, np.int32), *inputs)


@case
def same_buffer_twice(bench: Workbench) -> Job:
    """Two arguments may be one buffer."""
    program = bench.build("""
        kernel void f(global int *a, global int *b) {
            int i = get_global_id(0);
            a[i] = 1;
            b[i] = i;
            a[i] += 5;
        }""")
    both = bench.output(N, np.int32)
    return Job([bench.launch(program, "f", ITEMS, both, both)], both.equals(IDS + 5))


@case
def negative_remainder(bench: Workbench) -> Job:
    """Unlike GLSL, OpenCL C defines % for negative operands, and shifts by 32 or more."""
    source = """
        kernel void f(global int *o) {
            int i = get_global_id(0), v = i - 128;
            o[i] = v % 7 + v / 5 * 16 + (1000 >> i);
        }"""
    v = IDS - 128
    expected = np.fmod(v, 7) + np.trunc(v / 5) * 16 + (1000 >> (IDS & 31))
    return exact(bench, source, expected.astype(np.int32))


@case
def rounding_error_survives(bench: Workbench) -> Job:
    """gpuweb/gpuweb 4562: shader compilers simplify b - ((a + b) - a) to zero."""
    source = """
        kernel void f(global float *o, global float *a, global float *b) {
            int i = get_global_id(0);
            float s = a[i] + b[i];
            o[i] = b[i] - (s - a[i]);
        }"""
    a, b = bench.floats(N, low=1, high=2), bench.floats(N, low=1e-9, high=2e-9)
    return exact(bench, source, b, a, b)


@case
def powers_of_two(bench: Workbench) -> Job:
    """gpujs/gpu.js 659: packing a float by log2 and exp2 goes wrong near powers of two."""
    source = """
        kernel void f(global float *o, global float *a) {
            o[get_global_id(0)] = 2 * a[get_global_id(0)];
        }"""
    powers = np.exp2(np.arange(-60, 61)).astype(np.float32)
    below, above = (np.nextafter(powers, np.float32(limit)) for limit in (0, np.inf))
    data = np.concatenate([below, powers, -above])
    return exact(bench, source, 2 * data, data, items=Range([len(data)]))


@case
def long_loop(bench: Workbench) -> Job:
    """ggml-org/llama.cpp 13813: llvmpipe silently leaves loops after 65,535 iterations."""
    source = """
        kernel void f(global uint *o, int n) {
            uint x = 0;
            for (int k = 0; k < n; k++) x = x * 1664525 + k;
            *o = x;
        }"""
    x = 0
    for k in range(100_000):
        x = (x * 1664525 + k) & 0xFFFFFFFF
    return exact(bench, source, np.array([x], np.uint32), 100_000, items=Range([1]))


@case
def goto_and_fallthrough(bench: Workbench) -> Job:
    """Control flow that a shading language does not have."""
    source = """
        kernel void f(global int *o) {
            int i = get_global_id(0), s = 0, a = 0;
            switch (i & 3) { case 0: s += 1; case 1: s += 10; case 2: s += 100; break; default: ; }
        again:
            for (int b = 0; b < 8; b++) if (a * b == i % 50) { s += 10 * a + b; goto done; }
            if (++a < 8) goto again;
            s--;
        done:
            o[i] = s;
        }"""

    def model(i: int) -> int:
        factors = (10 * a + b for a in range(8) for b in range(8) if a * b == i % 50)
        return (111, 110, 100, 0)[i & 3] + next(factors, -1)

    return exact(bench, source, np.array([model(i) for i in range(N)], np.int32))
