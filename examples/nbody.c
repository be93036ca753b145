// Computes the gravity between all pairs of bodies, with vector types.
#include <math.h>

#include "common.h"

static const char source[] = {
#include "nbody.inc"
};

static const cl_int count = 2048;
static const float softening = 0.01F;

static bool is_acceleration(const cl_float4 *bodies, const cl_float4 *body, const cl_float4 *result)
{
    double sum[3] = {0};
    for (cl_int i = 0; i < count; i++) {
        double gap[3];
        double square = softening;
        for (int axis = 0; axis < 3; axis++) {
            gap[axis] = bodies[i].s[axis] - body->s[axis];
            square += gap[axis] * gap[axis];
        }
        for (int axis = 0; axis < 3; axis++) {
            sum[axis] += gap[axis] * bodies[i].s[3] / (square * sqrt(square));
        }
    }
    double error =
        fabs(sum[0] - result->s[0]) + fabs(sum[1] - result->s[1]) + fabs(sum[2] - result->s[2]);
    return error < 1e-5 * count;
}

int main(void)
{
    Example example = example_start("nbody", source);
    cl_float4 *bodies = make_array(&example, count, sizeof *bodies);
    cl_float4 *results = make_array(&example, count, sizeof *results);
    for (cl_int i = 0; i < 4 * count; i++) {
        bodies[i / 4].s[i % 4] = random_fraction();
    }
    cl_mem bodies_buffer = make_buffer(&example, count * sizeof *bodies, bodies);
    cl_mem results_buffer = make_buffer(&example, count * sizeof *results, NULL);

    double start = seconds_now();
    cl_kernel kernel = make_kernel(&example, "accelerate");
    SET_ARGUMENT(kernel, 0, bodies_buffer);
    SET_ARGUMENT(kernel, 1, count);
    SET_ARGUMENT(kernel, 2, softening);
    SET_ARGUMENT(kernel, 3, results_buffer);
    launch_1d(&example, kernel, count, 0);
    read_buffer(&example, results_buffer, count * sizeof *results, results);
    double seconds = seconds_now() - start;

    bool is_right = true;
    for (cl_int i = 0; i < count; i++) {
        is_right &= is_acceleration(bodies, &bodies[i], &results[i]);
    }
    return example_finish(&example, is_right, seconds);
}
