// Each body's acceleration under the gravity of all. A body is its position, and its mass in w.
kernel void accelerate(global const float4 *bodies, int count, float softening,
                       global float4 *accelerations)
{
    float3 position = bodies[get_global_id(0)].xyz;
    float3 sum = 0;
    for (int i = 0; i < count; i++) {
        float3 gap = bodies[i].xyz - position;
        float nearness = rsqrt(dot(gap, gap) + softening);
        sum += gap * (bodies[i].w * nearness * nearness * nearness);
    }
    accelerations[get_global_id(0)] = (float4)(sum, 0);
}
