// test_gdb knows the numbers of these lines.
typedef struct Weights {
    float centre;
    float side;
} Weights;

float weigh(float value, Weights weights, int distance)
{
    float weight = distance == 0 ? weights.centre : weights.side;
    return value * weight;
}

kernel void blur(global float *out, global const float *in, int width)
{
    int x = get_global_id(0);
    Weights weights = {0.5f, 0.25f};
    local float row[8];
    row[x % 8] = in[x];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int i = -1; i <= 1; i++) {
        float value = in[clamp(x + i, 0, width - 1)];
        sum += weigh(value, weights, i);
    }
    int history[2] = {x, width};
    float4 result = (float4)(sum, row[7], history[0], history[1]);
    out[x] = result.x;
}

kernel void stray(global float *out, global const float *in, int width)
{
    global float *nowhere = (global float *)(size_t)width;
    nowhere[get_global_id(0)] = in[0];
}

kernel void spin(global float *out, global const float *in, int width)
{
    float value = in[get_global_id(0)];
    for (int i = 0; i < width * 4000000; i++) {
        value = value * in[1] + 1;
    }
    out[get_global_id(0)] = value;
}
