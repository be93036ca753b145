// A plate of LENGTH x DEPTH square elements, held at both ends. A vector has each node's motion
// along and down, side by side. The host defines the sizes and INERTIA, a node's mass over the square
// of the time step.

int unknown_at(int x, int y, int axis)
{
    return 2 * (y * (LENGTH + 1) + x) + axis;
}

// These three run over (axis, x, y).
#define OWN unknown_at(get_global_id(1), get_global_id(2), get_global_id(0))

bool is_held(int x)
{
    return x == 0 || x == LENGTH;
}

// force = (stiffness + inertia) motion, element by element. No matrix is ever assembled.
kernel void apply(global const float *motion, global float *force, global const float *element)
{
    int axis = get_global_id(0), x = get_global_id(1), y = get_global_id(2);
    float sum = INERTIA * motion[OWN];
    for (int corner = 0; corner < 4; corner++) {
        int left = x - corner % 2, top = y - corner / 2;
        if (!is_held(x) && top >= 0 && top < DEPTH) {
            for (int k = 0; k < 8; k++) {
                sum += element[8 * (2 * corner + axis) + k] *
                       motion[unknown_at(left + k / 2 % 2, top + k / 4, k % 2)];
            }
        }
    }
    force[OWN] = sum;
}

// A step of the backward Euler method. `older` becomes where the plate would coast to, which is also
// the solver's first guess.
kernel void coast(global float *older, global const float *motion, global float *force, float place)
{
    int axis = get_global_id(0), x = get_global_id(1), y = get_global_id(2);
    float coasted = 2 * motion[OWN] - older[OWN];
    float load = axis == 1 && y == 0 ? LOAD * max(1 - fabs(x - place) / 2, 0.0f) : 0;
    older[OWN] = coasted;
    force[OWN] = is_held(x) ? 0 : INERTIA * coasted + load;
}

float2 node_motion(global const float *motion, int x, int y)
{
    return (float2)(motion[unknown_at(x, y, 0)], motion[unknown_at(x, y, 1)]);
}

float2 motion_at(global const float *motion, float2 point)
{
    point = clamp(point, (float2)0, (float2)(LENGTH, DEPTH));
    int x = min((int)point.x, LENGTH - 1), y = min((int)point.y, DEPTH - 1);
    float along = point.x - x;
    return mix(mix(node_motion(motion, x, y), node_motion(motion, x + 1, y), along),
               mix(node_motion(motion, x, y + 1), node_motion(motion, x + 1, y + 1), along),
               point.y - y);
}

// Each pixel looks for the point of the plate that has moved there. It is red where the plate is
// stretched, and blue where it is compressed. The load is a yellow disc.
kernel void paint(write_only image2d_t picture, global const float *motion, float place)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 seen = (convert_float2(pixel) + 0.5f) / ZOOM - MARGIN;
    float2 point = seen;
    for (int i = 0; i < 4; i++) {
        point = seen - motion_at(motion, point);
    }
    float2 step = (float2)(0.5f, 0);
    float strain = 12 * (motion_at(motion, point + step).x - motion_at(motion, point - step).x);
    float3 colour = 1 - clamp((float3)(-strain, fabs(strain), strain), 0.0f, 1.0f);
    if (point.y < 0 || point.y > DEPTH) {
        float2 from_load = seen - (float2)(place, -1.5f) - motion_at(motion, (float2)(place, 0));
        colour = dot(from_load, from_load) < 2.25f ? (float3)(1, 0.8f, 0.2f) : 0.2f;
    }
    if (seen.x < 0 || seen.x > LENGTH) {
        colour = 0.4f;
    }
    write_imagef(picture, pixel, (float4)(colour, 1));
}
