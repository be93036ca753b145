kernel void fill(global float4 *to)
{
    to[get_global_id(0)] = (float4)(get_global_id(0));
}

kernel void copy(global float4 *to, global const float4 *from)
{
    to[get_global_id(0)] = from[get_global_id(0)];
}

// Each word names the next to read, so no read can start before the last has ended.
kernel void chase(global uint *out, uint iterations, uint at, global const uint *next)
{
    for (uint i = 0; i < iterations; i++) {
        at = next[next[next[next[at]]]];
    }
    out[get_global_id(0)] = at;
}
