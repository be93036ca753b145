// Built-in functions of vectors, pointers and groups. tests/accuracy checks those of scalars.

// test dimensions: global 2 3, local 1 3, offset 5 0
//   out uint 2 3 1 1 1  2 1 1 1 1  1 3 1 1 1  6 2 0 0 0  5 0 0 0 0
kernel void dimensions(global uint *out)
{
    if (get_global_id(0) == 6 && get_global_id(1) == 2) {
        for (uint d = 0; d < get_work_dim() + 3; d++) {
            out[d] = get_global_size(d);
            out[5 + d] = get_num_groups(d);
            out[10 + d] = get_local_size(d);
            out[15 + d] = get_global_id(d);
            out[20 + d] = get_global_offset(d);
        }
    }
}

// test common: global 1
//   in  float -2 0.25 3 -0.0
//   out float 0 0.25 1 0  -1 1 1 0  0 1 1 0  0 0.15625 1 0  4 5.125 6.5 5  1 1 3 1 within 1e-7
//   out float 180 3.14159265 within 2e-7
kernel void common(global const float4 *in, global float4 *out, global float *angles)
{
    float4 x = *in;
    out[0] = clamp(x, 0.0f, 1.0f);
    out[1] = sign(x);
    out[2] = step(0.25f, x);
    out[3] = smoothstep(0.0f, 1.0f, x);
    out[4] = mix(x, (float4)10, 0.5f);
    out[5] = max(x, 1.0f);
    angles[0] = degrees(x.y * 4 * M_PI_F);
    angles[1] = radians(x.z * 60);
}

// The sum of the squares underflows for the second vector, and overflows for the third.
// test lengths: global 3
//   in  float 1 0x1p-100 0x1p100
//   out float (13 5 13 0  0.23076923 -0.30769231 0.92307692 0)*3 within 4e-7
kernel void lengths(global const float *scales, global float8 *out)
{
    float scale = scales[get_global_id(0)];
    float4 p = (float4)(3, -4, 12, 0) * scale;
    float4 sizes = (float4)(length(p), length(p.xy), distance(p.xyz, 2 * p.xyz), length(p - p));
    out[get_global_id(0)] = (float8)(sizes / scale, normalize(p));
}

// test directions: global 1
//   in  float 1 2 3 4  -2 0.5 1 2  inf 1 -inf 0
//   out float 0.5 -7 4.5 0  10 2 -1 -2  0.70710678 0 -0.70710678 0  0 0 0 0 within 3e-7
kernel void directions(global const float4 *in, global float4 *out)
{
    float4 p = in[0], q = in[1];
    out[0] = cross(p, q);
    out[1] = (float4)(dot(p, q), dot(p.xyz, q.xyz), dot(p.xy, q.xy), dot(p.x, q.x));
    out[2] = normalize(in[2]);
    out[3] = normalize(p - p) + fast_normalize(p - p);
}

// test lopsided_direction: global 1
//   inout float 0x1p70 0x1.234p-50 -> 1 0x1.234p-120
kernel void lopsided_direction(global float2 *p)
{
    *p = normalize(*p);
}

// The pointer chooses the overload, and the value is converted.
// test atomic_operand: global 1
//   inout float 1 -> 7
kernel void atomic_operand(global float *p)
{
    atomic_xchg(p, 7);
}

// A true test is 1 for a scalar and -1 for a vector's component.
// test relations: global 1
//   in  float 1 nan -inf -0.0  2 1 -inf 0
//   out int -1 0 0 0  0 -1 0 0  -1 -1 0 0  -1 0 0 -1  -1 0 0 0  0 0 -1 -1  1 1 1 0
kernel void relations(global const float4 *in, global int4 *out)
{
    float4 x = in[0], y = in[1];
    out[0] = islessgreater(x, y);
    out[1] = isunordered(x, y);
    out[2] = isnotequal(x, y);
    out[3] = isfinite(x);
    out[4] = isnormal(x);
    out[5] = signbit(x);
    out[6] = (int4)(isnan(x.y), isinf(x.z), any(isnan(x)), all(isequal(x, y)));
}

// select tests a scalar against zero, and a vector's components by their top bits.
// test choices: global 1
//   in  uchar 1 128 0 255
//   out uchar 5 9 5 9  9 9 5 9  0x0e 0x8f 0x0f 0xf0
kernel void choices(global const uchar4 *in, global uchar4 *out)
{
    uchar4 c = *in;
    uchar a = 5, b = 9;
    out[0] = select((uchar4)a, (uchar4)b, c);
    out[1] = (uchar4)(select(a, b, c.x), select(a, b, c.y), select(a, b, c.z), select(a, b, c.w));
    out[2] = bitselect((uchar4)0x0f, (uchar4)0xf0, c);
}

// test shuffles: global 1
//   in  short 10..25
//   in  ushort 7 16 13 65534
//   out short 17 10 23 24  13 10 11 12  17 10 15 16  11 10 13 12
kernel void shuffles(global const short16 *in, global const ushort4 *mask, global short4 *out)
{
    out[0] = shuffle(*in, *mask);
    out[1] = shuffle((*in).lo.lo, *mask);
    out[2] = shuffle2((*in).lo.lo, (*in).lo.hi, *mask);
    out[3] = shuffle((*in).lo, (ushort4)(1, 0, 3, 2));
}

// test second_results: global 1
//   in  float -1.25 6 0.5
//   out float 0.75 0 0.5 -2 6 0  -0.25 0 0.5 -1 6 0  -0.625 0.75 0.5  -0.25 0 0.5
//   out int 1 3 0  -1 6 0
kernel void second_results(global const float *in, global float *out, global int *counts)
{
    float3 x = vload3(0, in), whole;
    local int3 count;
    vstore3(fract(x, &whole), 0, out);
    vstore3(whole, 1, out);
    vstore3(modf(x, &whole), 2, out);
    vstore3(whole, 3, out);
    vstore3(frexp(x, &count), 4, out);
    vstore3(count, 0, counts);
    vstore3(remquo(x, (float3)1, &count), 5, out);
    vstore3(count, 1, counts);
}

// test half_strides: global 1
//   in  ushort 0 0 0 0x3c00 0x4000 0x4200 0x4400 0
//   out ushort _ _ _ 0x4000 0x4200 0x4400 _ _  0x3c00 0x4000 0x4200 _
kernel void half_strides(global const half *in, global half *out)
{
    vstore_half3(vloada_half3(1, in), 1, out);
    vstorea_half3_rtz(vload_half3(1, in), 2, out);
}

// test group_copies: global 8 2, local 4 2
//   in  int 0..79
//   out int {i % 2 ? 0xa5a5a5a5 : i / 20 * 40 + i % 20 * 2}*40
//   out int {i / 10 * 40 + i % 10 * 4}*20
kernel void group_copies(global const int *in, global int *spread, global int *packed)
{
    local int staged[10];
    size_t group = get_group_id(0);
    event_t event = async_work_group_strided_copy(staged, in + 40 * group, 10, 4, 0);
    wait_group_events(1, &event);
    event = async_work_group_strided_copy(spread + 20 * group, staged, 10, 2, 0);
    event = async_work_group_copy(packed + 10 * group, staged, 10, event);
    wait_group_events(1, &event);
}

// test packing: global 1
//   in  short -2 3
//   out int 0xfffe0003 0x0003fffe -6 -3 1
kernel void packing(global const short *in, global int *out)
{
    int x = in[0], y = in[1];
    vstore2(upsample(vload2(0, in), as_ushort2(vload2(0, in).yx)), 0, out);
    vstore3((int3)(mul24(x, y), mad24(x, y, y), clamp(y, x, 1)), 0, out + 2);
}

// test approximations: global 1
//   in  float 0.5
//   out float 0.4794 0.8776 0.5463 1.6487 1.4142 3.1623 -0.6931 -1 -0.3010 0.125 2 within 1e-3
kernel void approximations(global const float *in, global float *out)
{
    float x = *in;
    vstore3((float3)(native_sin(x), native_cos(x), native_tan(x)), 0, out);
    vstore3((float3)(native_exp(x), native_exp2(x), native_exp10(x)), 1, out);
    vstore3((float3)(native_log(x), native_log2(x), native_log10(x)), 2, out);
    vstore2((float2)(native_powr(x, 3.0f), native_recip(x)), 0, out + 9);
}

#ifdef cl_khr_fp64
// Programs truncate these, so where the result is a double it must be exactly that.
// test exact_powers: global 999, requires cl_khr_fp64
//   out int 0*999
kernel void exact_powers(global int *wrong)
{
    double base = get_global_id(0) + 2;
    int count = 0;
    int n = 0;
    for (double power = 1; power < 0x1p53; power *= base, n++) {
        count += pow(base, (double)n) != power;
        count += pown(-base, n) != (n & 1 ? -power : power);
        count += base == 2 && (exp2((double)n) != power || log2(power) != n);
        count += base == 10 && (exp10((double)n) != power || log10(power) != n);
    }
    wrong[get_global_id(0)] = count + (pow(base * base, 0.5) != base);
}
#endif
