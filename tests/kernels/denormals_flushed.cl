// The CPU takes the hint to flush denormals, in operands and in results.
// options: -cl-denorms-are-zero
// requires: cpu

// test flushed: global 3
//   value float 0x1p-130
//   in  float 0x1p-126 0x1p-130 1
//   out float 0 0 0.5
//   out float 0*3
kernel void flushed(float tiny, global const float *a, global float *halved, global float *scaled)
{
    int i = get_global_id(0);
    halved[i] = a[i] * 0.5f;
    scaled[i] = tiny * 0x1p40f;
}
