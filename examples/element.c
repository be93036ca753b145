#include "element.h"

#include <math.h>
#include <stdbool.h>

// The strains along, across and in shear at (s, t) of an element, when one of its unknowns is 1.
static void unit_strain(int unknown, double s, double t, double *strain)
{
    bool is_right = unknown & 2;
    bool is_top = unknown & 4;
    double by_x = (is_right ? 1 : -1) * (is_top ? t : 1 - t);
    double by_y = (is_top ? 1 : -1) * (is_right ? s : 1 - s);
    strain[0] = unknown & 1 ? 0 : by_x;
    strain[1] = unknown & 1 ? by_y : 0;
    strain[2] = unknown & 1 ? by_x : by_y;
}

// By Gauss's rule on four points.
double element_stiffness(int first, int second)
{
    double sum = 0;
    for (int point = 0; point < 4; point++) {
        double s = 0.5 + (point & 1 ? 0.5 : -0.5) / sqrt(3);
        double t = 0.5 + (point & 2 ? 0.5 : -0.5) / sqrt(3);
        double a[3];
        double b[3];
        unit_strain(first, s, t, a);
        unit_strain(second, s, t, b);
        sum += a[0] * (b[0] + POISSON_RATIO * b[1]) + a[1] * (b[1] + POISSON_RATIO * b[0]) +
               a[2] * b[2] * (1 - POISSON_RATIO) / 2;
    }
    return sum / 4 / (1 - POISSON_RATIO * POISSON_RATIO);
}
