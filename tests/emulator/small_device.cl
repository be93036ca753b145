// For a device with 32-bit pointers that flushes denormals.

// test width: global 1
//   out int 4 4
kernel void width(global int *y)
{
    y[0] = sizeof(size_t);
    y[1] = sizeof y;
}

// test tiny: global 1
//   inout float 0x1p-126 0x1p-130 -> 0 0
kernel void tiny(global float *x)
{
    x[0] *= 0.5f;
    x[1] *= 0x1p30f;
}
