#include "planes.h"

#include <math.h>
#include <stdlib.h>

#include "../common.h"

Plane plane_create(int width, int height)
{
    Plane plane = {width, height, calloc((size_t)width * height, sizeof(float))};
    check(plane.values ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
    return plane;
}

float plane_at(const Plane *plane, int x, int y)
{
    return plane->values[clamp(y, plane->height - 1) * plane->width + clamp(x, plane->width - 1)];
}

// Catmull and Rom's curve through four values, between the middle two.
static float cubic(const float *v, float t)
{
    float bend = 2 * v[0] - 5 * v[1] + 4 * v[2] - v[3];
    float twist = 3 * (v[1] - v[2]) + v[3] - v[0];
    return v[1] + t * (v[2] - v[0] + t * (bend + t * twist)) / 2;
}

float plane_sample(const Plane *plane, float x, float y)
{
    int left = (int)floorf(x);
    int top = (int)floorf(y);
    float rows[4];
    for (int j = 0; j < 4; j++) {
        float row[4];
        for (int i = 0; i < 4; i++) {
            row[i] = plane_at(plane, left + i - 1, top + j - 1);
        }
        rows[j] = cubic(row, x - left);
    }
    return cubic(rows, y - top);
}

Plane plane_resized(const Plane *plane, int width, int height, float factor)
{
    Plane result = plane_create(width, height);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            float from_x = (x + 0.5F) * plane->width / width - 0.5F;
            float from_y = (y + 0.5F) * plane->height / height - 0.5F;
            result.values[y * width + x] = factor * plane_sample(plane, from_x, from_y);
        }
    }
    return result;
}

// Combines each pixel's five neighbours along a direction.
static inline Plane filtered(const Plane *plane, int step_x, int step_y,
                             float (*combine)(const float *))
{
    Plane result = plane_create(plane->width, plane->height);
    for (int y = 0; y < plane->height; y++) {
        for (int x = 0; x < plane->width; x++) {
            float around[5];
            for (int i = -2; i <= 2; i++) {
                around[i + 2] = plane_at(plane, x + i * step_x, y + i * step_y);
            }
            result.values[y * plane->width + x] = combine(around);
        }
    }
    return result;
}

static inline void filter_both_ways(Plane *plane, float (*combine)(const float *))
{
    Plane across = filtered(plane, 1, 0, combine);
    free(plane->values);
    *plane = filtered(&across, 0, 1, combine);
    free(across.values);
}

static float slope(const float *v)
{
    return (v[0] - 8 * v[1] + 8 * v[3] - v[4]) / 12;
}

static float binomial_mean(const float *v)
{
    return (v[0] + 4 * v[1] + 6 * v[2] + 4 * v[3] + v[4]) / 16;
}

static float middle_median(const float *v)
{
    float low = v[1] < v[3] ? v[1] : v[3];
    float high = v[1] < v[3] ? v[3] : v[1];
    float capped = v[2] < high ? v[2] : high;
    return capped < low ? low : capped;
}

Plane plane_derivative(const Plane *plane, int step_x, int step_y)
{
    return filtered(plane, step_x, step_y, slope);
}

void plane_blur(Plane *plane)
{
    filter_both_ways(plane, binomial_mean);
}

void plane_median(Plane *plane)
{
    filter_both_ways(plane, middle_median);
}
