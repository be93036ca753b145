"""The kernels that OpenCL textbooks teach, written plainly."""

import numpy as np

from harness.opencl import Local, Range
from harness.yardstick.workbench import Array, Job, Workbench, case, is_near


@case
def saxpy(bench: Workbench) -> Job:
    program = bench.build("""
        kernel void f(float a, global const float *x, global const float *y, global float *out) {
            size_t i = get_global_id(0);
            out[i] = a * x[i] + y[i];
        }""")
    n = bench.count(1 << 16, 1 << 24, 1 << 26)
    x, y, out = bench.floats(n), bench.floats(n), bench.output(n)
    return Job([bench.launch(program, "f", Range([n]), 2.5, x, y, out)], out.nears(2.5 * x + y))


@case
def stencil(bench: Workbench) -> Job:
    program = bench.build("""
        kernel void f(global const float *u, global float *out, int n) {
            int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
            if (x == 0 || y == 0 || x == n - 1 || y == n - 1) { out[i] = u[i]; return; }
            out[i] = 0.25f * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
        }""")
    n = bench.side(256, 2048, 8192)
    u, out = bench.floats(n, n), bench.output((n, n))
    expected = u.copy()
    expected[1:-1, 1:-1] = 0.25 * (u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1])
    return Job([bench.launch(program, "f", Range([n, n]), u, out, n)], out.nears(expected))


@case
def sobel(bench: Workbench) -> Job:
    program = bench.build("""
        int at(global const uchar *p, int x, int y, int n) {
            return p[clamp(y, 0, n - 1) * n + clamp(x, 0, n - 1)];
        }
        kernel void f(global const uchar *p, global uchar *out, int n) {
            int x = get_global_id(0), y = get_global_id(1), gx = 0, gy = 0;
            for (int d = -1; d <= 1; d++) {
                int w = d ? 1 : 2;
                gx += w * (at(p, x + 1, y + d, n) - at(p, x - 1, y + d, n));
                gy += w * (at(p, x + d, y + 1, n) - at(p, x + d, y - 1, n));
            }
            out[y * n + x] = convert_uchar_sat(abs(gx) + abs(gy));
        }""")
    n = bench.side(256, 2048, 8192)
    image, out = bench.random.integers(0, 64, (n, n), np.uint8), bench.output((n, n), np.uint8)
    padded = np.pad(image, 1, "edge").astype(np.int16)
    dx, dy = padded[:, 2:] - padded[:, :-2], padded[2:] - padded[:-2]
    gx = dx[:-2] + 2 * dx[1:-1] + dx[2:]
    gy = dy[:, :-2] + 2 * dy[:, 1:-1] + dy[:, 2:]
    expected = np.minimum(abs(gx) + abs(gy), 255)
    return Job([bench.launch(program, "f", Range([n, n]), image, out, n)], out.equals(expected))


@case
def histogram(bench: Workbench) -> Job:
    program = bench.build("""
        kernel void clear(global uint *bins) { bins[get_global_id(0)] = 0; }
        kernel void f(global const uchar *data, global uint *bins, int n) {
            local uint mine[256];
            for (int b = get_local_id(0); b < 256; b += get_local_size(0)) mine[b] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int i = get_global_id(0); i < n; i += get_global_size(0))
                atomic_inc(&mine[data[i]]);
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int b = get_local_id(0); b < 256; b += get_local_size(0))
                atomic_add(&bins[b], mine[b]);
        }""")
    n, groups = bench.count(1 << 16, 1 << 23, 1 << 27), bench.pick(4, 256, 4096)
    data, bins = bench.random.integers(0, 256, n, np.uint8), bench.output(256, np.uint32)
    launches = [
        bench.launch(program, "clear", Range([256]), bins),
        bench.launch(program, "f", Range([groups * 128], [128]), data, bins, n),
    ]
    return Job(launches, bins.equals(np.bincount(data, minlength=256)))


def matrix_product(bench: Workbench, local_size: list[int], source: str) -> Job:
    n = bench.side(64, 528, 4112)
    a, b, c = bench.floats(n, n, low=-1), bench.floats(n, n, low=-1), bench.output((n, n))
    launch = bench.launch(bench.build(source), "f", Range([n, n], local_size), a, b, c, n)
    return Job([launch], c.nears(a @ b, 1e-4))


@case
def matmul_naive(bench: Workbench) -> Job:
    source = """
        kernel void f(global const float *a, global const float *b, global float *c, int n) {
            int x = get_global_id(0), y = get_global_id(1);
            float sum = 0;
            for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
            c[y * n + x] = sum;
        }"""
    return matrix_product(bench, [], source)


@case
def matmul_tiled(bench: Workbench) -> Job:
    source = """
        #define T 16
        kernel void f(global const float *a, global const float *b, global float *c, int n) {
            local float ta[T][T], tb[T][T];
            int lx = get_local_id(0), ly = get_local_id(1);
            int x = get_global_id(0), y = get_global_id(1);
            float sum = 0;
            for (int t = 0; t < n; t += T) {
                ta[ly][lx] = a[y * n + t + lx];
                tb[ly][lx] = b[(t + ly) * n + x];
                barrier(CLK_LOCAL_MEM_FENCE);
                for (int k = 0; k < T; k++) sum += ta[ly][k] * tb[k][lx];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            c[y * n + x] = sum;
        }"""
    return matrix_product(bench, [16, 16], source)


@case
def spmv(bench: Workbench) -> Job:
    program = bench.build("""
        kernel void f(global const int *start, global const int *column, global const float *value,
                      global const float *x, global float *y) {
            int row = get_global_id(0);
            float sum = 0;
            for (int k = start[row]; k < start[row + 1]; k++) sum += value[k] * x[column[k]];
            y[row] = sum;
        }""")
    n = bench.count(1 << 12, 1 << 19, 1 << 22)
    lengths = bench.random.integers(4, 20, n)
    start = np.concatenate(([0], np.cumsum(lengths))).astype(np.int32)
    row = np.repeat(np.arange(n), lengths)
    column = ((row + bench.random.integers(-500, 500, len(row))) % n).astype(np.int32)
    value, x, y = bench.floats(len(row)), bench.floats(n), bench.output(n)
    launch = bench.launch(program, "f", Range([n]), start, column, value, x, y)
    return Job([launch], y.nears(np.add.reduceat(value * x[column], start[:-1])))


TREE_DOT = """
    kernel void f(global const float *x, global const float *y, global float *sums,
                  local float *s) {
        int i = get_global_id(0), l = get_local_id(0);
        s[l] = x[i] * y[i];
        for (int k = get_local_size(0) / 2; k > 0; k >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l < k) s[l] += s[l + k];
        }
        if (l == 0) sums[get_group_id(0)] = s[0];
    }"""


def dot_product(bench: Workbench, source: str, options: str, *scratch: Local) -> Job:
    """Each group of 128 leaves the sum of its products."""
    n = bench.count(1 << 14, 1 << 22, 1 << 26)
    x, y, sums = bench.floats(n), bench.floats(n), bench.output(n // 128)
    program = bench.build(source, options)
    launch = bench.launch(program, "f", Range([n], [128]), x, y, sums, *scratch)
    return Job([launch], sums.nears((x * y).reshape(-1, 128).sum(1)))


@case
def dot(bench: Workbench) -> Job:
    return dot_product(bench, TREE_DOT, "", Local(512))


@case
def bitonic(bench: Workbench) -> Job:
    program = bench.build("""
        kernel void copy(global const uint *a, global uint *b) {
            b[get_global_id(0)] = a[get_global_id(0)];
        }
        kernel void f(global uint *v, int block, int gap) {
            int t = get_global_id(0), i = 2 * t - (t & (gap - 1));
            uint a = v[i], b = v[i + gap];
            if ((a > b) == ((i & block) == 0)) { v[i] = b; v[i + gap] = a; }
        }""")
    n = bench.count(1 << 10, 1 << 17, 1 << 23)
    keys, out = bench.random.integers(0, 1 << 32, n, np.uint32), bench.output(n, np.uint32)
    copy = bench.launch(program, "copy", Range([n]), keys, out)
    steps = [
        bench.launch(program, "f", Range([n // 2]), out, 1 << stage, 1 << step)
        for stage in range(1, n.bit_length())
        for step in reversed(range(stage))
    ]
    return Job([copy, *steps], out.equals(np.sort(keys)))


@case
def radix_split(bench: Workbench) -> Job:
    program = bench.build("""
        kernel void f(global const uint *in, global uint *out) {
            local uint keys[128], scan[128];
            int l = get_local_id(0);
            uint key = in[get_global_id(0)];
            for (int bit = 0; bit < 4; bit++) {
                uint zero = (~key >> bit) & 1;
                scan[l] = zero;
                for (int d = 1; d < 128; d *= 2) {
                    barrier(CLK_LOCAL_MEM_FENCE);
                    uint left = l >= d ? scan[l - d] : 0;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    scan[l] += left;
                }
                barrier(CLK_LOCAL_MEM_FENCE);
                keys[zero ? scan[l] - 1 : scan[127] + l - scan[l]] = key;
                barrier(CLK_LOCAL_MEM_FENCE);
                key = keys[l];
            }
            out[get_global_id(0)] = key;
        }""")
    n = bench.count(1 << 11, 1 << 19, 1 << 25)
    keys, out = bench.random.integers(0, 1 << 32, n, np.uint32), bench.output(n, np.uint32)
    rows = keys.reshape(-1, 128)
    order = np.argsort((rows & 15).astype(np.uint8), 1, kind="stable")
    expected = np.take_along_axis(rows, order, 1).ravel()
    return Job([bench.launch(program, "f", Range([n], [128]), keys, out)], out.equals(expected))


@case
def nbody(bench: Workbench) -> Job:
    program = bench.build("""
        kernel void f(global const float4 *body, global float4 *out, int n) {
            float3 me = body[get_global_id(0)].xyz, pull = 0;
            for (int j = 0; j < n; j++) {
                float3 d = body[j].xyz - me;
                float r = rsqrt(dot(d, d) + 0.01f);
                pull += d * (body[j].w * r * r * r);
            }
            out[get_global_id(0)] = (float4)(pull, 0);
        }""")
    n = bench.count(256, 4096, 1 << 17)
    bodies, out = bench.floats(n, 4), bench.output((n, 4))
    some = bench.random.choice(n, 64, replace=False)
    d = bodies[None, :, :3].astype(np.float64) - bodies[some, None, :3]
    expected = (d * (bodies[:, 3] * ((d * d).sum(2) + 0.01) ** -1.5)[..., None]).sum(1)
    launch = bench.launch(program, "f", Range([n]), bodies, out, n)
    return Job([launch], lambda: is_near(out.read()[some, :3], expected, 1e-3))


@case
def mandelbrot(bench: Workbench) -> Job:
    program = bench.build("""
        kernel void f(global int *out, int n) {
            float2 at = (float2)(get_global_id(0), get_global_id(1));
            float2 c = at * (2.5f / n) - (float2)(2.0f, 1.25f), z = 0;
            int k = 0;
            while (k < 256 && z.x * z.x + z.y * z.y < 4) {
                z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
                k++;
            }
            out[get_global_id(1) * n + get_global_id(0)] = k;
        }""")
    n = bench.side(64, 768, 8192)
    out = bench.output((n, n), np.int32)
    y, x = bench.random.integers(0, n, (2, 4096))
    c = (x * 2.5 / n - 2) + 1j * (y * 2.5 / n - 1.25)
    z, expected, is_inside = 0 * c, 0 * x, x >= 0
    for _ in range(256):
        is_inside &= abs(z) < 2
        z = np.where(is_inside, z * z + c, z)
        expected += is_inside

    def is_right() -> bool:
        counts = out.read()
        # Rounding moves a few points on the edge of the set.
        return bool(counts.min() >= 0 and (counts[y, x] == expected).mean() > 0.98)

    return Job([bench.launch(program, "f", Range([n, n]), out, n)], is_right)


@case
def black_scholes(bench: Workbench) -> Job:
    program = bench.build("""
        float cdf(float d) {
            d = clamp(d, -6.0f, 6.0f);
            return 1 / (1 + exp(-d * (1.5976f + 0.070566f * d * d)));
        }
        kernel void f(global const float *s, global const float *k, global const float *t,
                      global float *out) {
            int i = get_global_id(0);
            float v = 0.3f * sqrt(t[i]), d = (log(s[i] / k[i]) + 0.065f * t[i]) / v;
            out[i] = s[i] * cdf(d) - k[i] * exp(-0.02f * t[i]) * cdf(d - v);
        }""")

    def cdf(d: Array) -> Array:
        return np.asarray(0.5 + 0.5 * np.tanh(0.5 * d * (1.5976 + 0.070566 * d * d)))

    n = bench.count(1 << 12, 1 << 21, 1 << 25)
    price = bench.floats(n, low=5, high=30)
    strike = bench.floats(n, low=1, high=100)
    years = bench.floats(n, low=0.25, high=10)
    out = bench.output(n)
    v = 0.3 * np.sqrt(years.astype(np.float64))
    d = (np.log(price / strike) + 0.065 * years) / v
    expected = price * cdf(d) - strike * np.exp(-0.02 * years) * cdf(d - v)
    launch = bench.launch(program, "f", Range([n]), price, strike, years, out)
    return Job([launch], out.nears(expected, 1e-4))


@case
def launches(bench: Workbench) -> Job:
    """Many tiny dependent launches, as an iterative solver makes."""
    program = bench.build("""
        kernel void clear(global int *v) { v[get_global_id(0)] = 0; }
        kernel void f(global int *v) { v[get_global_id(0)] += 1; }""")
    count, out = bench.count(20, 1000, 1000), bench.output(1024, np.int32)
    clear = bench.launch(program, "clear", Range([1024]), out)
    add = bench.launch(program, "f", Range([1024]), out)
    return Job([clear, *[add] * count], out.equals(np.full(1024, count)))
