#include "solver/preconditioner.h"

#include <math.h>
#include <stdlib.h>

#include "solver/parallel.h"

enum {
    // With an odd number of terms the polynomial is positive even above the estimated spectrum.
    CHEBYSHEV_TERMS = 5,
    CHEBYSHEV_SPAN = 30, // it damps eigenvalues from the largest down to this fraction of it
    POWER_STEPS = 12,
};

static const double eigenvalue_margin = 1.15;

// A row without a diagonal entry is scaled by its largest.
static double stand_in_for_diagonal(const Sparse *matrix, size_t row)
{
    double largest = 0;
    for (cl_int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        largest = fmax(largest, fabs(matrix->values[k]));
    }
    return largest;
}

static void begin_new_diagonal(Preconditioner *preconditioner, System *system)
{
    if (!preconditioner->inverse_diagonal) {
        preconditioner->inverse_diagonal = system_create_vector(system);
    }
    preconditioner->largest_eigenvalue = 0;
}

void preconditioner_set_diagonal(Preconditioner *preconditioner, System *system,
                                 const double *diagonal)
{
    begin_new_diagonal(preconditioner, system);
    double *inverse = allocate_array(system->rows, sizeof *inverse);
    if (!inverse) {
        device_out_of_memory(&system->device);
        return;
    }
    const Sparse *matrix = &system->host_matrix;
    for (size_t row = 0; row < system->rows; row++) {
        double value = diagonal ? diagonal[row] : 1;
        if (value == 0) {
            value = matrix->starts ? stand_in_for_diagonal(matrix, row) : 1;
        }
        bool is_fixed = matrix->starts && system->survey.is_fixed[row];
        inverse[row] = is_fixed ? 0 : 1 / (value * system->scale);
    }
    device_write(&system->device, preconditioner->inverse_diagonal, 0, system->rows, inverse, 1);
    free(inverse);
}

void preconditioner_copy_diagonal(Preconditioner *preconditioner, System *system, cl_mem diagonal)
{
    begin_new_diagonal(preconditioner, system);
    device_copy(&system->device, preconditioner->inverse_diagonal, diagonal, system->rows);
    system_run(system, STEP_INVERT, ARGUMENTS(BUFFER(preconditioner->inverse_diagonal)));
}

static void set_up(Preconditioner *preconditioner, System *system, anycl_preconditioner kind)
{
    if ((kind == ANYCL_JACOBI || kind == ANYCL_CHEBYSHEV) && !preconditioner->inverse_diagonal) {
        preconditioner_set_diagonal(preconditioner, system, system->survey.diagonal);
    }
    if (kind == ANYCL_CHEBYSHEV && !preconditioner->change) {
        preconditioner->change = system_create_vector(system);
        preconditioner->product = system_create_vector(system);
    }
    if (kind == ANYCL_MULTIGRID && preconditioner->multigrid.level_count == 0) {
        multigrid_build(&preconditioner->multigrid, system, MULTIGRID_COARSEST_ROWS);
    }
    if (kind == ANYCL_INVERSE && preconditioner->inverse.level_count == 0) {
        multigrid_build(&preconditioner->inverse, system, MOST_INVERSE_ROWS);
    }
}

bool preconditioner_choose(Preconditioner *preconditioner, System *system,
                           anycl_preconditioner kind, anycl_solver_report *report)
{
    Preconditioner before = *preconditioner;
    size_t buffer_count = system->device.buffer_count;
    set_up(preconditioner, system, kind);
    if (!system_is_sound(system, report)) {
        device_release_since(&system->device, buffer_count);
        *preconditioner = before;
        return false;
    }
    preconditioner->kind = kind;
    return true;
}

static void apply_jacobi(const Preconditioner *preconditioner, System *system, cl_mem r, cl_mem z,
                         double factor)
{
    system_run(
        system, STEP_SCALE_BY_ROWS,
        ARGUMENTS(BUFFER(z), BUFFER(preconditioner->inverse_diagonal), BUFFER(r), REAL(factor)));
}

// The power method on DA, where D is the inverse diagonal. It measures v by v.Av, in which DA is
// symmetric, so that the estimate does not depend on how the rows are scaled.
static double estimate_largest_eigenvalue(Preconditioner *preconditioner, System *system)
{
    cl_mem vector = preconditioner->change;
    cl_mem product = preconditioner->product;
    system_run(system, STEP_SCATTER, ARGUMENTS(BUFFER(product), INT(system->rows), INT(0)));
    double size = 1;
    for (int step = 0; step <= POWER_STEPS && size > 0; step++) {
        apply_jacobi(preconditioner, system, product, vector, 1 / size);
        system_multiply_and_dot(system, vector, product, vector, system->square);
        size = sqrt(fabs(system_read_scalar(system, system->square)));
    }
    return size > 0 ? eigenvalue_margin * size : 1;
}

static void apply_chebyshev(Preconditioner *preconditioner, System *system, cl_mem r, cl_mem z)
{
    if (preconditioner->largest_eigenvalue == 0) {
        preconditioner->largest_eigenvalue = estimate_largest_eigenvalue(preconditioner, system);
    }
    double largest = preconditioner->largest_eigenvalue;
    double centre = (largest + largest / CHEBYSHEV_SPAN) / 2;
    double radius = largest - centre;
    double rho = radius / centre;
    apply_jacobi(preconditioner, system, r, z, 1 / centre);
    system_scale(system, preconditioner->change, z, 1);
    for (int term = 1; term < CHEBYSHEV_TERMS; term++) {
        double next_rho = 1 / (2 * centre / radius - rho);
        system_multiply(system, z, preconditioner->product);
        system_run(system, STEP_CHEBYSHEV_STEP,
                   ARGUMENTS(BUFFER(z), BUFFER(preconditioner->change), BUFFER(r),
                             BUFFER(preconditioner->product),
                             BUFFER(preconditioner->inverse_diagonal), REAL(rho * next_rho),
                             REAL(2 * next_rho / radius)));
        rho = next_rho;
    }
}

void preconditioner_apply(Preconditioner *preconditioner, System *system, cl_mem r, cl_mem z)
{
    SolverDevice *device = &system->device;
    switch (preconditioner->kind) {
    case ANYCL_CHEBYSHEV:
        apply_chebyshev(preconditioner, system, r, z);
        break;
    case ANYCL_MULTIGRID:
        multigrid_apply(&preconditioner->multigrid, device, r, z);
        break;
    case ANYCL_INVERSE:
        multigrid_apply(&preconditioner->inverse, device, r, z);
        break;
    case ANYCL_CALLERS:
        if (!device->has_failed) {
            device_note(device, "the preconditioner",
                        preconditioner->callers(preconditioner->user_data, device->queue, r, z));
        }
        break;
    default:
        apply_jacobi(preconditioner, system, r, z, 1);
    }
}

bool preconditioner_is_costly(const Preconditioner *preconditioner)
{
    return preconditioner->kind != ANYCL_JACOBI && preconditioner->kind != ANYCL_CHEBYSHEV;
}
