// Code that a GL driver has been seen to miscompile; docs/gles3.md lists the drivers.

// test negated_rotation: global 4
//   in  uint 1 2 0x100 0
//   out uint 0 0xff000000 0x1000000 1
//   out uint 0 0xff000000 0x1000000 1
kernel void negated_rotation(global const uint *x, global uint *y, global uint *z)
{
    size_t i = get_global_id(0);
    y[i] = x[0] + rotate(-x[i], 24u);
    z[i] = x[0] + rotate(~x[i] + 1, 24u);
}

// test crossing_bounds: global 4
//   in  float -100 0.75 100 nan
//   out float 1*4
//   out float 3*4
kernel void crossing_bounds(global const float *x, global float *y, global float *z)
{
    size_t i = get_global_id(0);
    y[i] = fmax(-60.0f, fmax(fmin(x[i], 0.5f), 1.0f));
    z[i] = fmin(fmax(fmin(x[i], 2.0f), 3.0f), 60.0f);
}

// SwiftShader folds a signed maximum of constants, as a negative one's magnitude is, as unsigned.
// test negative_constants: global 3
//   in  int -7 9 -1234567
//   out int -7 1 -7
//   out int 14 -11 0
kernel void negative_constants(global const int *in, global int *rest, global int *quotient)
{
    int i = get_global_id(0);
    rest[i] = in[i] % -8;
    quotient[i] = -100 / in[i];
}
