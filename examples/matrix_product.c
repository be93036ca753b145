// Multiplies two matrices, tile by tile.
#include <math.h>
#include <stdio.h>

#include "common.h"

static const char source[] = {
#include "matrix_product.inc"
};

enum {
    SIDE = 256,
    COUNT = SIDE * SIDE,
    LARGEST_TILE = 16
};

static bool is_product(const float *a, const float *b, const float *c)
{
    bool is_right = true;
    for (int i = 0; i < COUNT; i++) {
        double sum = 0;
        for (int k = 0; k < SIDE; k++) {
            sum += (double)a[i / SIDE * SIDE + k] * b[k * SIDE + i % SIDE];
        }
        is_right &= fabs(c[i] - sum) <= 1e-5 * sum;
    }
    return is_right;
}

int main(void)
{
    Example example = example_start("matrix_product", NULL);
    size_t tile = LARGEST_TILE;
    for (size_t most = usable_group_size(&example, tile * tile); tile * tile > most;) {
        tile /= 2;
    }
    char options[32];
    snprintf(options, sizeof options, "-DTILE=%zu", tile);
    example_build(&example, source, options);

    float *a = make_array(&example, COUNT, sizeof *a);
    float *b = make_array(&example, COUNT, sizeof *b);
    float *c = make_array(&example, COUNT, sizeof *c);
    for (int i = 0; i < COUNT; i++) {
        a[i] = random_fraction();
        b[i] = random_fraction();
    }
    cl_mem a_buffer = make_buffer(&example, COUNT * sizeof *a, a);
    cl_mem b_buffer = make_buffer(&example, COUNT * sizeof *b, b);
    cl_mem c_buffer = make_buffer(&example, COUNT * sizeof *c, NULL);

    double start = seconds_now();
    const cl_int side = SIDE;
    cl_kernel kernel = make_kernel(&example, "multiply");
    SET_ARGUMENT(kernel, 0, a_buffer);
    SET_ARGUMENT(kernel, 1, b_buffer);
    SET_ARGUMENT(kernel, 2, c_buffer);
    SET_ARGUMENT(kernel, 3, side);
    launch_2d(&example, kernel, SIDE, SIDE, tile);
    read_buffer(&example, c_buffer, COUNT * sizeof *c, c);
    double seconds = seconds_now() - start;

    return example_finish(&example, is_product(a, b, c), seconds);
}
