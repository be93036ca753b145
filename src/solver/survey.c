#include "solver/survey.h"

#include <math.h>
#include <stdlib.h>

#include "solver/host_vectors.h"
#include "solver/parallel.h"
#include "solver/report.h"
#include "support/util.h"

// Of the difference between a row and its column, relative to the row.
static const double symmetric_gap = 1e-13;
static const double nearly_symmetric_gap = 1e-5;

// If no row's other entries outweigh this share of its diagonal, Jacobi leaves a condition number
// below 40.
static const double dominant_share = 0.95;

typedef struct Diagonal {
    size_t first_positive; // rows, or SIZE_MAX
    size_t first_negative;
    size_t first_zero;
    double smallest;
    double largest;
    bool is_dominant;
} Diagonal;

static void note_diagonal(Diagonal *seen, size_t row, double diagonal, double others)
{
    size_t *first = diagonal > 0   ? &seen->first_positive
                    : diagonal < 0 ? &seen->first_negative
                                   : &seen->first_zero;
    *first = MIN(*first, row);
    seen->is_dominant &= others <= dominant_share * fabs(diagonal);
    double size = diagonal != 0 ? fabs(diagonal) : others;
    seen->smallest = MIN(seen->smallest, size);
    seen->largest = MAX(seen->largest, size);
}

static bool check_row(Survey *survey, const Sparse *matrix, size_t row, Diagonal *seen,
                      anycl_solver_report *report)
{
    if (matrix->starts[row] < 0 || matrix->starts[row + 1] < matrix->starts[row]) {
        return report_stop(report, ANYCL_SOLVER_BAD_INPUT, "row_starts falls at row %zu", row);
    }
    double diagonal = 0;
    double others = 0;
    for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        cl_int column = matrix->columns[k];
        if (column < 0 || (size_t)column >= matrix->width) {
            return report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                               "row %zu has column %d, which is out of range", row, column);
        }
        if (!isfinite(matrix->values[k])) {
            return report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                               "the value in row %zu, column %d is not finite", row, column);
        }
        if ((size_t)column == row) {
            diagonal += matrix->values[k];
        } else {
            others += fabs(matrix->values[k]);
        }
    }
    if (diagonal == 0 && others == 0) {
        return report_stop(report, ANYCL_SOLVER_SINGULAR,
                           "the matrix is singular: row %zu, counted from 0, is all zeros", row);
    }
    survey->diagonal[row] = diagonal;
    survey->is_fixed[row] = others == 0;
    survey->fixed_count += others == 0;
    if (others > 0) {
        note_diagonal(seen, row, diagonal, others);
    }
    return true;
}

static void judge_diagonal(Survey *survey, const Diagonal *seen, const Ranks *ranks)
{
    bool has_no_positive = ranks_all(ranks, seen->first_positive == SIZE_MAX);
    bool has_no_negative = ranks_all(ranks, seen->first_negative == SIZE_MAX);
    survey->has_full_diagonal = ranks_all(ranks, seen->first_zero == SIZE_MAX);
    survey->has_one_sign = survey->has_full_diagonal && (has_no_positive || has_no_negative);
    survey->odd_sign_row = MIN(seen->first_zero, MAX(seen->first_positive, seen->first_negative));
    survey->is_dominant = ranks_all(ranks, seen->is_dominant);

    double exponent = 0;
    if (seen->largest > 0 && isfinite(seen->largest)) {
        exponent = (ilogb(seen->smallest) + ilogb(seen->largest)) / 2.0;
    }
    exponent = ranks_sum(ranks, exponent) / ranks_sum(ranks, 1);
    survey->scale =
        ldexp(has_no_positive && !has_no_negative ? -1 : 1, -(int)fmax(exponent, -1000));
}

// Compares Av with its transpose's for one scattered v, which needs no sorting and no transpose.
// `gaps` has an element for each row.
static double largest_gap(Survey *survey, const Sparse *matrix, double *v, double *gaps)
{
    for (size_t row = 0; row < matrix->rows; row++) {
        v[row] = survey->is_fixed[row] ? 0 : host_scattered(row);
        gaps[row] = 0;
    }
    for (size_t row = 0; row < matrix->rows; row++) {
        double product = 0;
        for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
            size_t column = (size_t)matrix->columns[k];
            if (column < matrix->rows && column != row) {
                product += matrix->values[k] * v[column];
                gaps[column] -= matrix->values[k] * v[row];
            }
        }
        gaps[row] += product;
    }
    double largest = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        double gap = fabs(gaps[row]);
        if (!survey->is_fixed[row] && gap > largest * fabs(survey->diagonal[row])) {
            largest = gap / fabs(survey->diagonal[row]);
            survey->unsymmetric_row = row;
        }
    }
    return largest;
}

// A rank cannot see the transposes of its entries in ghost columns. If they are equal, those
// entries add as much to u.Av as to v.Au.
static double gap_between_ranks(const Survey *survey, const Sparse *matrix, const Ranks *ranks,
                                double *u, double *v)
{
    size_t rows = matrix->rows;
    for (size_t row = 0; row < rows; row++) {
        double size = sqrt(fabs(survey->diagonal[row]));
        bool is_left_out = survey->is_fixed[row] || size == 0;
        u[row] = is_left_out ? 0 : host_scattered(2 * row) / size;
        v[row] = is_left_out ? 0 : host_scattered(2 * row + 1) / size;
    }
    ranks_exchange(ranks, rows, u);
    ranks_exchange(ranks, rows, v);
    double gap = 0;
    double count = 0;
    for (size_t row = 0; row < rows; row++) {
        for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
            size_t column = (size_t)matrix->columns[k];
            if (column >= rows) {
                gap += matrix->values[k] * (u[row] * v[column] - v[row] * u[column]);
                count++;
            }
        }
    }
    gap = ranks_sum(ranks, gap);
    return fabs(gap) / sqrt(1 + ranks_sum(ranks, count));
}

static bool judge_symmetry(Survey *survey, const Sparse *matrix, const Ranks *ranks,
                           anycl_solver_report *report)
{
    double *u = allocate_array(matrix->width, sizeof *u);
    double *v = allocate_array(matrix->width, sizeof *v);
    bool has_memory = ranks_agree(ranks, (u && v) || report_out_of_memory(report), report);
    if (has_memory) {
        double gap = largest_gap(survey, matrix, u, v);
        survey->unsymmetric_row = gap > nearly_symmetric_gap ? survey->unsymmetric_row : SIZE_MAX;
        if (ranks_are_several(ranks)) {
            gap = fmax(gap, gap_between_ranks(survey, matrix, ranks, u, v));
        }
        survey->symmetry = ranks_all(ranks, gap <= symmetric_gap)          ? SYMMETRIC
                           : ranks_all(ranks, gap <= nearly_symmetric_gap) ? NEARLY_SYMMETRIC
                                                                           : UNSYMMETRIC;
    }
    free(u);
    free(v);
    return has_memory;
}

bool survey_matrix(Survey *survey, const Sparse *matrix, const Ranks *ranks,
                   anycl_solver_report *report)
{
    survey->diagonal = allocate_array(matrix->rows, sizeof *survey->diagonal);
    survey->is_fixed = allocate_array(matrix->rows, sizeof *survey->is_fixed);
    bool is_sound = (survey->diagonal && survey->is_fixed) || report_out_of_memory(report);
    Diagonal seen = {SIZE_MAX, SIZE_MAX, SIZE_MAX, .smallest = INFINITY, .is_dominant = true};
    for (size_t row = 0; is_sound && row < matrix->rows; row++) {
        is_sound = check_row(survey, matrix, row, &seen, report);
    }
    if (!ranks_agree(ranks, is_sound, report)) {
        return false;
    }
    judge_diagonal(survey, &seen, ranks);
    return judge_symmetry(survey, matrix, ranks, report);
}

void survey_free(Survey *survey)
{
    free(survey->diagonal);
    free(survey->is_fixed);
}
