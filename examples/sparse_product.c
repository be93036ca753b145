// Multiplies a sparse matrix, whose rows differ in length, by a vector.
#include <math.h>

#include "common.h"

static const char source[] = {
#include "sparse_product.inc"
};

enum {
    ROWS = 100000,
    LONGEST_ROW = 24
};

int main(void)
{
    Example example = example_start("sparse_product", source);
    cl_int *row_starts = make_array(&example, ROWS + 1, sizeof *row_starts);
    cl_int *columns = make_array(&example, ROWS * LONGEST_ROW, sizeof *columns);
    float *values = make_array(&example, ROWS * LONGEST_ROW, sizeof *values);
    float *x = make_array(&example, ROWS, sizeof *x);
    float *y = make_array(&example, ROWS, sizeof *y);
    cl_int count = 0;
    for (cl_int row = 0; row < ROWS; row++) {
        for (uint32_t left = random_bits() % LONGEST_ROW; left > 0; left--) {
            columns[count] = (cl_int)((row + random_bits() % 1000) % ROWS);
            values[count++] = random_fraction();
        }
        row_starts[row + 1] = count;
        x[row] = random_fraction();
    }
    const cl_mem buffers[] = {
        make_buffer(&example, (ROWS + 1) * sizeof *row_starts, row_starts),
        make_buffer(&example, count * sizeof *columns, columns),
        make_buffer(&example, count * sizeof *values, values),
        make_buffer(&example, ROWS * sizeof *x, x),
        make_buffer(&example, ROWS * sizeof *y, NULL),
    };

    double start = seconds_now();
    cl_kernel kernel = make_kernel(&example, "multiply");
    for (cl_uint i = 0; i < 5; i++) {
        SET_ARGUMENT(kernel, i, buffers[i]);
    }
    launch_1d(&example, kernel, ROWS, 0);
    read_buffer(&example, buffers[4], ROWS * sizeof *y, y);
    double seconds = seconds_now() - start;

    bool is_right = true;
    for (cl_int row = 0; row < ROWS; row++) {
        double sum = 0;
        for (cl_int k = row_starts[row]; k < row_starts[row + 1]; k++) {
            sum += (double)values[k] * x[columns[k]];
        }
        is_right &= fabs(y[row] - sum) <= 1e-5 * sum;
    }
    return example_finish(&example, is_right, seconds);
}
