#include "solver/host_math.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "solver/report.h"

static const double symmetry_tolerance = 1e-9;

double host_dot(size_t count, const double *a, const double *b)
{
    double sums[4] = {0}; // independent, so that the adds overlap
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for (size_t k = 0; k < 4; k++) {
            sums[k] += a[i + k] * b[i + k];
        }
    }
    for (; i < count; i++) {
        sums[0] += a[i] * b[i];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

double host_norm(size_t count, const double *a)
{
    double square = host_dot(count, a, a);
    if (isnan(square) || (square > 1e-280 && square < 1e280)) {
        return sqrt(square);
    }
    double norm = 0;
    for (size_t i = 0; i < count; i++) {
        norm = a[i] != 0 ? hypot(norm, a[i]) : norm;
    }
    return norm;
}

void host_add_scaled(size_t count, double *to, double factor, const double *a)
{
    for (size_t i = 0; i < count; i++) {
        to[i] += factor * a[i];
    }
}

void host_multiply(const anycl_csr *matrix, const double *x, double *y)
{
    for (size_t row = 0; row < matrix->rows; row++) {
        double sum = 0;
        for (cl_int k = matrix->row_starts[row]; k < matrix->row_starts[row + 1]; k++) {
            sum += matrix->values[k] * x[matrix->columns[k]];
        }
        y[row] = sum;
    }
}

double host_scattered(size_t index)
{
    uint64_t bits = (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return 0.5 + (double)(bits >> 11) * 0x1p-53;
}

static bool check_row(const anycl_csr *matrix, size_t row, double *diagonal,
                      anycl_solver_report *report)
{
    if (matrix->row_starts[row] < 0 || matrix->row_starts[row + 1] < matrix->row_starts[row]) {
        return report_stop(report, ANYCL_SOLVER_BAD_INPUT, "row_starts falls at row %zu", row);
    }
    *diagonal = 0;
    for (cl_int k = matrix->row_starts[row]; k < matrix->row_starts[row + 1]; k++) {
        cl_int column = matrix->columns[k];
        if (column < 0 || (size_t)column >= matrix->rows) {
            return report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                               "row %zu has column %d, which is out of range", row, column);
        }
        if (!isfinite(matrix->values[k])) {
            return report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                               "the value in row %zu, column %d is not finite", row, column);
        }
        *diagonal += (size_t)column == row ? matrix->values[k] : 0;
    }
    return *diagonal > 0 ||
           report_stop(report, ANYCL_SOLVER_NOT_POSITIVE_DEFINITE,
                       "the matrix is not positive definite: its diagonal has %g in row %zu",
                       *diagonal, row);
}

// Compares Av with its transpose's for one scattered v, which needs no sorting and no transpose.
static bool check_symmetry(const anycl_csr *matrix, anycl_solver_report *report)
{
    struct {
        double gap;
        double size;
    } *rows = calloc(matrix->rows, sizeof *rows);
    if (!rows) {
        return report_out_of_memory(report);
    }
    for (size_t row = 0; row < matrix->rows; row++) {
        double own = host_scattered(row);
        for (cl_int k = matrix->row_starts[row]; k < matrix->row_starts[row + 1]; k++) {
            size_t column = (size_t)matrix->columns[k];
            rows[row].gap += matrix->values[k] * host_scattered(column);
            rows[row].size += fabs(matrix->values[k]);
            rows[column].gap -= matrix->values[k] * own;
        }
    }
    size_t row = 0;
    while (row < matrix->rows && fabs(rows[row].gap) <= symmetry_tolerance * rows[row].size) {
        row++;
    }
    free(rows);
    return row == matrix->rows ||
           report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                       "the matrix is not symmetric: row %zu differs from column %zu", row, row);
}

bool host_check_matrix(const anycl_csr *matrix, double *diagonal, anycl_solver_report *report)
{
    for (size_t row = 0; row < matrix->rows; row++) {
        if (!check_row(matrix, row, &diagonal[row], report)) {
            return false;
        }
    }
    return check_symmetry(matrix, report);
}
