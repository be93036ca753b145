// test traffic: global 64, local 64
//   in  float 1*2048
//   out float 2*64
kernel void traffic(global const float *x, global float *y)
{
    local float tile[2048];
    int i = get_local_id(0);
    float near = x[i];
    float far = x[32 * i]; // <script>alert("&")</script>
    tile[32 * i] = near;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = tile[32 * (63 - i)] + far;
    if (i % 4 == 0) {
        y[i] = near * 2;
    }
}
