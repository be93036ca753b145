#include "solver/multigrid.h"

#include <math.h>
#include <stdlib.h>

#include "solver/coarsening.h"
#include "solver/inverse.h"
#include "solver/parallel.h"
#include "solver/surrogate.h"

// The smoother is two Jacobi sweeps. For a symmetric matrix, whose smoothed eigenvalues lie in
// (0, 1], these weights make the Chebyshev polynomial that is smallest on [0.2, 1].
static const double symmetric_weights[] = {1.1327, 3.1530};
static const double unsymmetric_weights[] = {1, 1};

typedef struct LevelRows {
    const Sparse *matrix;
    bool is_symmetric;
    const bool *is_fixed; // NULL but on the finest level
    double *diagonal;
    double *inverse_roots; // of the diagonal; 0 for a row that is not smoothed
    double *smoother;
} LevelRows;

static void find_diagonal(void *context, Share share)
{
    const LevelRows *work = context;
    for (size_t row = share.first; row < share.end; row++) {
        double diagonal = sparse_diagonal(work->matrix, row);
        work->diagonal[row] = diagonal;
        bool is_smoothed = diagonal != 0 && !(work->is_fixed && work->is_fixed[row]);
        work->inverse_roots[row] = is_smoothed ? 1 / sqrt(fabs(diagonal)) : 0;
    }
}

// One over the row's sum of magnitudes, taken in the matrix that is scaled to a unit diagonal. By
// Gershgorin's theorem no eigenvalue then exceeds 1, so the cycle is definite without any estimate.
static double symmetric_smoother(const LevelRows *work, size_t row)
{
    const Sparse *matrix = work->matrix;
    double sum = 0;
    for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        sum += fabs(matrix->values[k]) * work->inverse_roots[matrix->columns[k]];
    }
    return copysign(work->inverse_roots[row] / sum, work->diagonal[row]);
}

// The diagonal that best inverts the row in the sense of least squares. It damps rows that are far
// from dominant, on which Jacobi's method would diverge.
static double unsymmetric_smoother(const LevelRows *work, size_t row)
{
    const Sparse *matrix = work->matrix;
    double reciprocal = 1 / work->diagonal[row];
    double sum = 1;
    for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        double share = (size_t)matrix->columns[k] == row ? 0 : matrix->values[k] * reciprocal;
        sum += share * share;
    }
    return reciprocal / sum;
}

static void find_smoother(void *context, Share share)
{
    const LevelRows *work = context;
    for (size_t row = share.first; row < share.end; row++) {
        work->smoother[row] = work->inverse_roots[row] == 0 ? 0
                              : work->is_symmetric          ? symmetric_smoother(work, row)
                                                            : unsymmetric_smoother(work, row);
    }
}

// Returns the diagonal, which the caller frees.
static double *upload_smoother(Level *level, System *system, const Sparse *matrix,
                               bool is_symmetric, const bool *is_fixed)
{
    size_t rows = matrix->rows;
    LevelRows work = {matrix,
                      is_symmetric,
                      is_fixed,
                      allocate_array(rows, sizeof(double)),
                      allocate_array(rows, sizeof(double)),
                      allocate_array(rows, sizeof(double))};
    level->smoother = device_create_vector(&system->device, rows);
    if (work.diagonal && work.inverse_roots && work.smoother) {
        run_in_shares(rows, sparse_entries(matrix), find_diagonal, &work);
        run_in_shares(rows, sparse_entries(matrix), find_smoother, &work);
        device_write(&system->device, level->smoother, 0, rows, work.smoother, 1 / system->scale);
    } else {
        device_out_of_memory(&system->device);
    }
    free(work.inverse_roots);
    free(work.smoother);
    return work.diagonal;
}

// Adds the level of `matrix`, and returns the next, if there is to be one.
static Coarsening add_level(Multigrid *multigrid, System *system, const Sparse *matrix,
                            const uint8_t *components, size_t coarsest_rows)
{
    SolverDevice *device = &system->device;
    bool is_finest = multigrid->level_count == 0;
    Level *level = &multigrid->levels[multigrid->level_count++];
    level->rows = matrix->rows;
    if (!is_finest) {
        level->b = device_create_vector(device, level->rows);
        level->x = device_create_vector(device, level->rows);
    }
    Coarsening next = {0};
    if (level->rows <= coarsest_rows) {
        bool is_singular = false;
        Sparse inverse = dense_inverse(matrix, &is_singular);
        multigrid->is_singular = is_finest && is_singular;
        level->inverse = upload_matrix(device, &inverse, 1 / system->scale);
        sparse_free(&inverse);
        return next;
    }
    level->matrix = matrix == &system->host_matrix ? system->matrix
                                                   : upload_matrix(device, matrix, system->scale);
    level->spare = device_create_vector(device, level->rows);
    double *diagonal = upload_smoother(level, system, matrix, multigrid->is_symmetric,
                                       is_finest ? system->survey.is_fixed : NULL);
    if (!device->has_failed &&
        !coarsen(&next, matrix, &(RowFacts){diagonal, components}, multigrid->is_symmetric)) {
        device_out_of_memory(device);
    }
    free(diagonal);
    if (next.matrix.starts) {
        level->restriction = upload_matrix(device, &next.restriction, 1);
        level->prolongation = upload_matrix(device, &next.prolongation, 1);
    }
    sparse_free(&next.restriction);
    sparse_free(&next.prolongation);
    return next;
}

static uint8_t *label_components(const Sparse *matrix)
{
    unsigned count = count_components(matrix);
    uint8_t *components = count > 1 ? malloc(matrix->rows) : NULL;
    for (size_t row = 0; components && row < matrix->rows; row++) {
        components[row] = (uint8_t)(row % count);
    }
    return components;
}

// Returns no matrix if the original will do.
static Sparse prepare_surrogate(Multigrid *multigrid, System *system, const Sparse *matrix)
{
    SolverDevice *device = &system->device;
    Surrogate surrogate;
    if (!make_surrogate(&surrogate, matrix, 1 / system->scale)) {
        device_out_of_memory(device);
    }
    if (surrogate.row_factors) {
        multigrid->row_factors = device_create_vector(device, matrix->rows);
        multigrid->scaled_b = device_create_vector(device, matrix->rows);
        device_write(device, multigrid->row_factors, 0, matrix->rows, surrogate.row_factors, 1);
    }
    free(surrogate.row_factors);
    return surrogate.matrix;
}

void multigrid_build(Multigrid *multigrid, System *system, size_t coarsest_rows)
{
    *multigrid = (Multigrid){.is_symmetric = system->survey.symmetry != UNSYMMETRIC};
    Coarsening current = {0};
    const Sparse *matrix = &system->host_matrix;
    if (matrix->width > matrix->rows) {
        current.matrix = sparse_square_part(matrix);
        matrix = &current.matrix;
    }
    if (!matrix->starts) {
        device_out_of_memory(&system->device);
        return;
    }
    if (!multigrid->is_symmetric && matrix->rows > coarsest_rows) {
        Sparse surrogate = prepare_surrogate(multigrid, system, matrix);
        if (surrogate.starts) {
            sparse_free(&current.matrix);
            current.matrix = surrogate;
            matrix = &current.matrix;
        }
    }
    current.components = label_components(matrix);
    while (matrix->starts && !system->device.has_failed) {
        Coarsening next = add_level(multigrid, system, matrix, current.components, coarsest_rows);
        coarsening_free(&current);
        current = next;
        matrix = &current.matrix;
    }
    coarsening_free(&current);
}

static void relax(SolverDevice *device, const Level *level, cl_mem b, cl_mem from, cl_mem to,
                  double weight)
{
    device_run(device, STEP_RELAX, level->rows,
               ARGUMENTS(MATRIX(level->matrix), BUFFER(from), BUFFER(to), BUFFER(b),
                         BUFFER(level->smoother), REAL(weight)));
}

static void multiply(SolverDevice *device, const DeviceMatrix *matrix, cl_mem x, cl_mem y)
{
    device_run(device, STEP_MULTIPLY, matrix->rows,
               ARGUMENTS(MATRIX(*matrix), BUFFER(x), BUFFER(y)));
}

// y = b + factor Ax
static void add_product(SolverDevice *device, const DeviceMatrix *matrix, cl_mem x, cl_mem y,
                        cl_mem b, double factor)
{
    device_run(device, STEP_ADD_PRODUCT, matrix->rows,
               ARGUMENTS(MATRIX(*matrix), BUFFER(x), BUFFER(y), BUFFER(b), REAL(factor)));
}

// No kernel writes a vector that it reads, so the answer moves between x and the spare vector.
static void run_cycle(const Multigrid *multigrid, SolverDevice *device, const Level *level,
                      cl_mem b, cl_mem x)
{
    if (level->inverse.shape) {
        multiply(device, &level->inverse, b, x);
        return;
    }
    const double *weights = multigrid->is_symmetric ? symmetric_weights : unsymmetric_weights;
    cl_mem spare = level->spare;
    bool is_coarsest = !level->restriction.shape;
    cl_mem first = is_coarsest ? spare : x;
    cl_mem second = is_coarsest ? x : spare;
    device_run(device, STEP_SCALE_BY_ROWS, level->rows,
               ARGUMENTS(BUFFER(first), BUFFER(level->smoother), BUFFER(b), REAL(weights[0])));
    relax(device, level, b, first, second, weights[1]);
    if (!is_coarsest) {
        const Level *next = level + 1;
        add_product(device, &level->matrix, spare, x, b, -1);
        multiply(device, &level->restriction, x, next->b);
        run_cycle(multigrid, device, next, next->b, next->x);
        add_product(device, &level->prolongation, next->x, x, spare, 1);
    }
    relax(device, level, b, x, spare, weights[1]);
    relax(device, level, b, spare, x, weights[0]);
}

void multigrid_apply(const Multigrid *multigrid, SolverDevice *device, cl_mem r, cl_mem z)
{
    if (multigrid->row_factors) {
        device_run(device, STEP_SCALE_BY_ROWS, multigrid->levels[0].rows,
                   ARGUMENTS(BUFFER(multigrid->scaled_b), BUFFER(multigrid->row_factors), BUFFER(r),
                             REAL(1)));
        r = multigrid->scaled_b;
    }
    run_cycle(multigrid, device, multigrid->levels, r, z);
}
