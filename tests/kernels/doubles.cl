// Double precision.
// requires: cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// test arithmetic: global 40
//   in  double {i * 100000007}*40
//   out double {i * 300000021 + 1}*40
//   out long {i * 100000007 / 2}*40
//   out float {i * 100000007}*40
kernel void arithmetic(global const double *a, global double *sum, global long *halved,
                       global float *narrowed)
{
    int i = get_global_id(0);
    sum[i] = fma(a[i], 3.0, 1.0);
    halved[i] = a[i] > 0 ? (long)(a[i] / 2) : 0;
    narrowed[i] = a[i];
}

// test library: global 2
//   value double 3
//   in  double 0.5 2
//   out double 0.479425538604203 0.125 20.085536923187668 0.7071067811865476
//              0.9092974268256817 8 20.085536923187668 1.4142135623730951 within 1e-14
kernel void library(double power, global const double *a, global double4 *out)
{
    double x = a[get_global_id(0)];
    out[get_global_id(0)] = (double4)(sin(x), pow(x, power), exp(power), sqrt(x));
}
