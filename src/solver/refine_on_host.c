// Refinement with the guess and its residual in double on the host. The best guess is the caller's
// x.
//
// In double, one refinement is nearly always enough. In float, one gains a few digits, and may get
// the hardest directions quite wrong. So each correction is also made conjugate to the earlier ones
// and given its best length. This is a Krylov method again, with the device's solve as its
// preconditioner: conjugate gradients around conjugate gradients, and GCR around BiCGStab.
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "solver/host_vectors.h"
#include "solver/parallel.h"
#include "solver/solve.h"
#include "support/util.h"

static const double rounding_level = 8 * DBL_EPSILON;

// The vectors that all ranks need; a failure is left with the device.
static bool provide(System *system, double **first, double **second)
{
    *first = *first ? *first : allocate_array(system->width, sizeof **first);
    *second = *second ? *second : allocate_array(system->width, sizeof **second);
    bool has_memory = ranks_all(&system->ranks, *first && *second);
    if (!has_memory) {
        device_out_of_memory(&system->device);
    }
    return has_memory;
}

static double dot(const System *system, const double *a, const double *b)
{
    return host_dot(&system->ranks, system->rows, a, b);
}

static double norm_of(const System *system, const double *a)
{
    return host_norm(&system->ranks, system->rows, a);
}

static void begin(Solve *solve)
{
    System *system = &solve->solver->system;
    HostVectors *vectors = &solve->solver->on_host;
    const Operands *operands = &solve->operands;
    if (!provide(system, &vectors->guess, &vectors->residual) ||
        !provide(system, &vectors->guess, &vectors->spare)) {
        return;
    }
    solve->b_norm = norm_of(system, operands->b);
    if (solve->options->warm_start && solve->b_norm > 0) {
        solve->x_norm = norm_of(system, operands->x);
    } else if (isfinite(solve->b_norm)) {
        memset(operands->x, 0, system->rows * sizeof *operands->x);
    }
    bool is_usable = isfinite(solve->b_norm) && isfinite(solve->x_norm);
    for (size_t row = 0; is_usable && system->survey.fixed_count > 0 && row < system->rows; row++) {
        if (system->survey.is_fixed[row]) {
            operands->x[row] = operands->b[row] / system->survey.diagonal[row];
        }
    }
}

static double find_residual(Solve *solve)
{
    const System *system = &solve->solver->system;
    HostVectors *vectors = &solve->solver->on_host;
    system_multiply_on_host(system, vectors->guess, vectors->residual);
    for (size_t i = 0; i < system->rows; i++) {
        vectors->residual[i] = solve->operands.b[i] - vectors->residual[i];
    }
    return norm_of(system, vectors->residual);
}

static double return_to_best(Solve *solve)
{
    const System *system = &solve->solver->system;
    HostVectors *vectors = &solve->solver->on_host;
    size_t size = system->rows * sizeof(double);
    memcpy(vectors->guess, solve->operands.x, size);
    vectors->correction_count = 0;
    vectors->has_new_correction = false;
    if (norm_of(system, vectors->guess) == 0) {
        memcpy(vectors->residual, solve->operands.b, size);
        return solve->b_norm;
    }
    return find_residual(solve);
}

static void clear_fixed_rows(const System *system, double *vector)
{
    for (size_t row = 0; system->survey.fixed_count > 0 && row < system->rows; row++) {
        vector[row] = system->survey.is_fixed[row] ? 0 : vector[row];
    }
}

static double add_correction(Solve *solve, double factor)
{
    System *system = &solve->solver->system;
    HostVectors *vectors = &solve->solver->on_host;
    device_read(&system->device, vectors->spare, system->rows, solve->solver->krylov.x, factor);
    clear_fixed_rows(system, vectors->spare);
    host_add_scaled(system->rows, vectors->guess, 1, vectors->spare);
    vectors->has_new_correction = true;
    return find_residual(solve);
}

static void keep_as_best(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    memcpy(solve->operands.x, solver->on_host.guess, solver->system.rows * sizeof(double));
}

// The residual is made orthogonal to this vector. That minimises the error's energy around
// conjugate gradients, and the residual itself around BiCGStab.
static const double *test_vector(const anycl_solver *solver, const Correction *correction)
{
    return solver->krylov.method == ANYCL_CG ? correction->direction : correction->product;
}

// The correction in `spare` has been added. Moves the guess to the best point along it and the
// earlier ones.
static void improve_on_corrections(anycl_solver *solver)
{
    System *system = &solver->system;
    HostVectors *vectors = &solver->on_host;
    size_t rows = system->rows;
    Correction *newest = &vectors->corrections[vectors->correction_count % KEPT_CORRECTIONS];
    double size = norm_of(system, vectors->spare);
    if (!isnormal(size) || !provide(system, &newest->direction, &newest->product)) {
        return;
    }
    vectors->correction_count++;
    const Correction *end = vectors->corrections + MIN(vectors->correction_count, KEPT_CORRECTIONS);
    host_scale(rows, newest->direction, 1 / size, vectors->spare);
    system_multiply_on_host(system, newest->direction, newest->product);
    for (const Correction *earlier = vectors->corrections; earlier < end; earlier++) {
        if (earlier != newest && isnormal(earlier->weight)) {
            double overlap =
                dot(system, test_vector(solver, earlier), newest->product) / earlier->weight;
            host_add_scaled(rows, newest->direction, -overlap, earlier->direction);
            host_add_scaled(rows, newest->product, -overlap, earlier->product);
        }
    }
    system_multiply_on_host(system, newest->direction, newest->product); // without the cancellation
    newest->weight = dot(system, test_vector(solver, newest), newest->product);
    for (const Correction *kept = vectors->corrections; kept < end; kept++) {
        if (isnormal(kept->weight)) {
            double length =
                dot(system, test_vector(solver, kept), vectors->residual) / kept->weight;
            host_add_scaled(rows, vectors->guess, length, kept->direction);
            host_add_scaled(rows, vectors->residual, -length, kept->product);
        }
    }
}

static double hand_over_residual(Solve *solve)
{
    System *system = &solve->solver->system;
    HostVectors *vectors = &solve->solver->on_host;
    if (vectors->has_new_correction && !system->device.is_double) {
        improve_on_corrections(solve->solver);
    }
    vectors->has_new_correction = false;
    clear_fixed_rows(system, vectors->residual);
    double norm = norm_of(system, vectors->residual);
    if (norm > 0) {
        cl_mem r = solve->solver->krylov.r;
        system_run(system, STEP_CLEAR, ARGUMENTS(BUFFER(r))); // an overflow spoils the padding
        device_write(&system->device, r, 0, system->rows, vectors->residual, 1 / norm);
    }
    return norm;
}

// It spoils the residual, which the correction that follows computes afresh.
static bool confirms_indefinite(Solve *solve)
{
    System *system = &solve->solver->system;
    HostVectors *vectors = &solve->solver->on_host;
    double *direction = vectors->spare;
    device_read(&system->device, direction, system->rows, solve->solver->krylov.p, 1);
    system_multiply_on_host(system, direction, vectors->residual);
    return dot(system, direction, direction) > 0 &&
           system->scale * dot(system, direction, vectors->residual) <= 0;
}

static bool is_at_rounding_level(Solve *solve)
{
    const System *system = &solve->solver->system;
    const Sparse *matrix = &system->host_matrix;
    HostVectors *vectors = &solve->solver->on_host;
    if (!matrix->starts) {
        return true;
    }
    memcpy(vectors->guess, solve->operands.x, system->rows * sizeof(double));
    ranks_exchange(&system->ranks, system->rows, vectors->guess);
    for (size_t row = 0; row < system->rows; row++) {
        double terms = fabs(solve->operands.b[row]);
        for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
            terms += fabs(matrix->values[k] * vectors->guess[matrix->columns[k]]);
        }
        vectors->spare[row] = terms;
    }
    return solve->report.relative_residual * solve->b_norm <=
           rounding_level * norm_of(system, vectors->spare);
}

static void end(Solve *solve)
{
    if (solve->options->estimate_condition) {
        solve->x_norm = norm_of(&solve->solver->system, solve->operands.x);
    }
}

const Refinement refinement_on_host = {
    .begin = begin,
    .return_to_best = return_to_best,
    .add_correction = add_correction,
    .keep_as_best = keep_as_best,
    .hand_over_residual = hand_over_residual,
    .confirms_indefinite = confirms_indefinite,
    .is_at_rounding_level = is_at_rounding_level,
    .end = end,
};

void host_vectors_free(HostVectors *vectors)
{
    for (size_t i = 0; i < KEPT_CORRECTIONS; i++) {
        free(vectors->corrections[i].direction);
        free(vectors->corrections[i].product);
    }
    free(vectors->guess);
    free(vectors->residual);
    free(vectors->spare);
}
