#include "solver/iteration.h"

#include <math.h>
#include <stdlib.h>

#include "solver/host_math.h"
#include "support/util.h"

enum {
    // With an odd number of terms the polynomial is positive even above the estimated spectrum.
    CHEBYSHEV_TERMS = 5,
    CHEBYSHEV_SPAN = 30, // it damps eigenvalues from the largest down to this fraction of it
    POWER_STEPS = 12,
};

static const double eigenvalue_margin = 1.15;

void iteration_create_vectors(Iteration *iteration)
{
    SolverDevice *device = &iteration->device;
    cl_mem *vectors[] = {&iteration->inverse_diagonal, &iteration->x, &iteration->r, &iteration->p,
                         &iteration->q};
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        *vectors[i] = device_create_reals(device, device->padded_rows, NULL);
    }
    if (iteration->is_chebyshev) {
        iteration->z = device_create_reals(device, device->padded_rows, NULL);
        iteration->change = device_create_reals(device, device->padded_rows, NULL);
    }
    cl_mem *scalars[] = {&iteration->rz[0], &iteration->rz[1], &iteration->pq, &iteration->rr};
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        *scalars[i] = device_create_reals(device, 1, NULL);
    }
}

static double *create_host_vector(Iteration *iteration)
{
    double *vector = calloc(iteration->rows, sizeof *vector);
    device_note(&iteration->device, "calloc", vector ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    return vector;
}

void iteration_set_diagonal(Iteration *iteration, const double *diagonal)
{
    double *inverse = create_host_vector(iteration);
    for (size_t i = 0; inverse && i < iteration->rows; i++) {
        inverse[i] = diagonal ? 1 / (diagonal[i] * iteration->scale) : 1;
    }
    device_write(&iteration->device, iteration->inverse_diagonal, iteration->rows, inverse, 1);
    free(inverse);
    iteration->largest_eigenvalue = 0;
}

static void dot_product(Iteration *iteration, cl_mem a, cl_mem b, cl_mem sum)
{
    SolverDevice *device = &iteration->device;
    const StepArgument arguments[] = {BUFFER(a), BUFFER(b), BUFFER(device->partials[0])};
    device_run(device, STEP_DOT_PRODUCT, arguments, COUNT_OF(arguments));
    device_fold(device, sum);
}

// y = Ax, and x.y too if `product` is given.
static void multiply(Iteration *iteration, cl_mem x, cl_mem y, cl_mem product)
{
    SolverDevice *device = &iteration->device;
    const anycl_operator *op = &iteration->op;
    if (op->enqueue) {
        if (device->status == CL_SUCCESS) {
            device_note(device, "the operator", op->enqueue(op->user_data, device->queue, x, y));
        }
        if (product) {
            dot_product(iteration, x, y, product);
        }
        return;
    }
    const DeviceMatrix *matrix = &iteration->matrix;
    const StepArgument arguments[] = {
        BUFFER(x),
        BUFFER(y),
        BUFFER(device->partials[0]),
        BUFFER(matrix->row_starts),
        BUFFER(matrix->columns),
        BUFFER(matrix->values),
        BUFFER(matrix->slice_starts),
        BUFFER(matrix->distances),
        BUFFER(matrix->places),
        BUFFER(matrix->diagonals),
    };
    device_run(device, STEP_MULTIPLY, arguments, COUNT_OF(arguments));
    if (product) {
        device_fold(device, product);
    }
}

void iteration_multiply(Iteration *iteration, const double *x, double *y)
{
    double norm = host_norm(iteration->rows, x);
    double size = norm > 0 ? ldexp(1, ilogb(norm)) : 1; // a power of two rounds nothing
    device_write(&iteration->device, iteration->p, iteration->rows, x, 1 / size);
    multiply(iteration, iteration->p, iteration->q, NULL);
    device_read(&iteration->device, y, iteration->rows, iteration->q, size / iteration->scale);
}

// The power method on SAS, where S is the square root of the inverse diagonal.
static void estimate_largest_eigenvalue(Iteration *iteration)
{
    size_t rows = iteration->rows;
    double *roots = create_host_vector(iteration);
    double *vector = create_host_vector(iteration);
    if (roots && vector) {
        device_read(&iteration->device, roots, rows, iteration->inverse_diagonal, iteration->scale);
        for (size_t i = 0; i < rows; i++) {
            roots[i] = sqrt(roots[i]);
            vector[i] = host_scattered(i) - 1;
        }
        double norm = host_norm(rows, vector);
        for (int step = 0; step < POWER_STEPS && norm > 0; step++) {
            for (size_t i = 0; i < rows; i++) {
                vector[i] *= roots[i] / norm;
            }
            iteration_multiply(iteration, vector, vector);
            for (size_t i = 0; i < rows; i++) {
                vector[i] *= roots[i];
            }
            norm = host_norm(rows, vector);
        }
        iteration->largest_eigenvalue = norm > 0 ? eigenvalue_margin * norm : 1;
    }
    free(roots);
    free(vector);
}

static void run_chebyshev_step(Iteration *iteration, cl_mem z, double momentum, double weight,
                               cl_int is_first)
{
    bool is_double = iteration->device.is_double;
    const float narrow[] = {(float)momentum, (float)weight};
    const StepArgument arguments[] = {
        BUFFER(z),
        BUFFER(iteration->change),
        BUFFER(iteration->r),
        BUFFER(iteration->q),
        BUFFER(iteration->inverse_diagonal),
        is_double ? (StepArgument){sizeof momentum, &momentum}
                  : (StepArgument){sizeof(float), narrow},
        is_double ? (StepArgument){sizeof weight, &weight}
                  : (StepArgument){sizeof(float), narrow + 1},
        {sizeof is_first, &is_first},
    };
    device_run(&iteration->device, STEP_CHEBYSHEV, arguments, COUNT_OF(arguments));
}

// z approximates A^-1 r. It uses q.
static void apply_chebyshev(Iteration *iteration, cl_mem z)
{
    double largest = iteration->largest_eigenvalue;
    double centre = (largest + largest / CHEBYSHEV_SPAN) / 2;
    double radius = largest - centre;
    double rho = radius / centre;
    run_chebyshev_step(iteration, z, 0, 1 / centre, true);
    for (int term = 1; term < CHEBYSHEV_TERMS; term++) {
        double next_rho = 1 / (2 * centre / radius - rho);
        multiply(iteration, z, iteration->q, NULL);
        run_chebyshev_step(iteration, z, rho * next_rho, 2 * next_rho / radius, false);
        rho = next_rho;
    }
}

void iteration_begin(Iteration *iteration, const double *b, double scale)
{
    if (iteration->is_chebyshev && iteration->largest_eigenvalue == 0) {
        estimate_largest_eigenvalue(iteration);
    }
    device_write(&iteration->device, iteration->r, iteration->rows, b, scale);
    const StepArgument arguments[] = {
        BUFFER(iteration->r),
        BUFFER(iteration->inverse_diagonal),
        BUFFER(iteration->p),
        BUFFER(iteration->x),
    };
    device_run(&iteration->device, STEP_BEGIN, arguments, COUNT_OF(arguments));
    if (iteration->is_chebyshev) {
        apply_chebyshev(iteration, iteration->p);
    }
    dot_product(iteration, iteration->r, iteration->p, iteration->rz[0]);
}

void iteration_step(Iteration *iteration)
{
    SolverDevice *device = &iteration->device;
    cl_mem rz = iteration->rz[0];
    cl_mem new_rz = iteration->rz[1];
    multiply(iteration, iteration->p, iteration->q, iteration->pq);

    const StepArgument for_residual[] = {
        BUFFER(iteration->r), BUFFER(iteration->q),  BUFFER(iteration->inverse_diagonal),
        BUFFER(rz),           BUFFER(iteration->pq), BUFFER(device->partials[0]),
    };
    device_run(device, STEP_UPDATE_RESIDUAL, for_residual, COUNT_OF(for_residual));
    if (iteration->is_chebyshev) {
        apply_chebyshev(iteration, iteration->z);
        dot_product(iteration, iteration->r, iteration->z, new_rz);
    } else {
        device_fold(device, new_rz);
    }

    cl_mem r_or_z = iteration->is_chebyshev ? iteration->z : iteration->r;
    const StepArgument for_direction[] = {
        BUFFER(iteration->x), BUFFER(iteration->p),
        BUFFER(r_or_z),       BUFFER(iteration->inverse_diagonal),
        BUFFER(rz),           BUFFER(iteration->pq),
        BUFFER(new_rz),
    };
    device_run(device, STEP_UPDATE_DIRECTION, for_direction, COUNT_OF(for_direction));
    iteration->rz[0] = new_rz;
    iteration->rz[1] = rz;
}

Observation iteration_observe(Iteration *iteration)
{
    Observation seen = {0};
    dot_product(iteration, iteration->r, iteration->r, iteration->rr);
    device_read(&iteration->device, &seen.residual, 1, iteration->rr, 1);
    device_read(&iteration->device, &seen.curvature, 1, iteration->pq, 1);
    seen.residual = sqrt(seen.residual);
    return seen;
}
