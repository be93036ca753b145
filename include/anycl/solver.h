// Solves sparse linear systems on any OpenCL device, by conjugate gradients or BiCGStab.
//
// The device iterates in double where it has that, and otherwise in float, with the residual
// computed in double on the host and the answer refined. One solver serves one thread at a time.
#ifndef ANYCL_SOLVER_H
#define ANYCL_SOLVER_H

#include <stdbool.h>
#include <stddef.h>

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct anycl_solver anycl_solver;

typedef enum anycl_solver_status {
    ANYCL_SOLVER_CONVERGED,
    ANYCL_SOLVER_ITERATION_LIMIT,
    ANYCL_SOLVER_STAGNATED, // rounding errors keep the residual above the tolerance
    ANYCL_SOLVER_CANCELLED,
    ANYCL_SOLVER_NOT_POSITIVE_DEFINITE, // and conjugate gradients were the only choice
    ANYCL_SOLVER_BAD_INPUT,
    ANYCL_SOLVER_DEVICE_ERROR,
    ANYCL_SOLVER_OUT_OF_MEMORY,
    ANYCL_SOLVER_BREAKDOWN, // the iteration diverged or stopped gaining
    ANYCL_SOLVER_SINGULAR,
} anycl_solver_status;

typedef enum anycl_method {
    ANYCL_AUTOMATIC_METHOD, // for an operator, conjugate gradients
    ANYCL_CG,               // for symmetric matrices that are positive or negative definite
    ANYCL_BICGSTAB,
} anycl_method;

typedef enum anycl_preconditioner {
    ANYCL_AUTOMATIC_PRECONDITIONER, // for an operator, Jacobi
    ANYCL_JACOBI,
    ANYCL_CHEBYSHEV, // a polynomial on top of Jacobi: fewer, dearer iterations
    ANYCL_MULTIGRID, // for a matrix only
    ANYCL_INVERSE,   // the dense inverse, for a matrix of at most 1,500 rows
    ANYCL_CALLERS,   // the `precondition` of the options
} anycl_preconditioner;

// How a solve ended, or why a solver could not be made.
typedef struct anycl_solver_report {
    anycl_solver_status status;
    size_t iterations;
    double relative_residual; // |b - Ax| / |b| of the x returned, computed afresh
    char message[256];        // a sentence for people

    // What the solve ended with, and a phrase that says why.
    anycl_method method;
    anycl_preconditioner preconditioner;
    const char *choice;

    // With `estimate_condition`, and otherwise 0. Both are infinite if the matrix seems singular.
    double condition;   // |A| |inverse of A| in the 2-norm, estimated from below
    double error_bound; // what that and the residual allow |x - true x| / |x| to be
} anycl_solver_report;

// Both triangles, by rows, counted from 0. Columns may come in any order, and repeats are summed.
// The arrays must outlive the solver.
typedef struct anycl_csr {
    size_t rows;
    const cl_int *row_starts; // rows + 1 of them
    const cl_int *columns;
    const double *values;
} anycl_csr;

// A matrix that the caller applies, usually with a kernel of its own.
typedef struct anycl_operator {
    size_t rows;
    bool is_double; // whether `enqueue` works on doubles or on floats
    // Enqueues y = Ax on the first `rows` elements of two buffers, and returns an OpenCL status.
    cl_int (*enqueue)(void *user_data, cl_command_queue queue, cl_mem x, cl_mem y);
    // Optional: y = Ax in double on the host. Without it, residuals are as exact as `enqueue`, and
    // every vector stays on the device.
    void (*apply_on_host)(void *user_data, const double *x, double *y);
    void *user_data;
    const double *diagonal; // optional, for the preconditioner; copied
} anycl_operator;

// For a system whose rows are divided among processes. Each rank gives its own rows, and its own
// part of b and x. It numbers its own unknowns from 0, and after them its ghosts: the unknowns of
// other ranks that its rows use. All ranks make the same calls with the same options, and get the
// same status.
typedef struct anycl_ranks {
    size_t ghost_count;
    size_t shared_count;
    const cl_int
        *shared_rows; // the unknowns that others need, in any order; must outlive the solver
    // Sends the values of `shared_rows`, and receives those of the ghosts.
    void (*exchange)(void *user_data, const double *shared, double *ghosts);
    // Replaces each value by its sum over all ranks.
    void (*sum)(void *user_data, double *values, size_t count);
    void *user_data;
} anycl_ranks;

// Zeros give the defaults, as does NULL for the whole.
typedef struct anycl_solver_options {
    cl_command_queue queue; // an in-order queue of the caller's
    cl_device_id device;    // used without a queue; by default the first platform's first
    anycl_preconditioner preconditioner;
    bool iterate_in_float; // even where the device has double; for a matrix only
    anycl_method method;
    // The caller's own preconditioner. It enqueues a linear map from r to a z with Az near r, on
    // the first `rows` elements, which are doubles if anycl_solver_is_double. For conjugate
    // gradients the map must be symmetric and definite.
    cl_int (*precondition)(void *user_data, cl_command_queue queue, cl_mem r, cl_mem z);
    void *user_data;
    const anycl_ranks *ranks; // copied
} anycl_solver_options;

typedef struct anycl_solve_options {
    double tolerance;      // on |b - Ax| / |b|; by default 1e-8
    size_t max_iterations; // by default 10,000 + 20 rows
    bool warm_start;       // x holds a first guess
    // Called now and then with an estimate of the residual. Returning false cancels the solve.
    bool (*progress)(void *user_data, size_t iterations, double relative_residual);
    void *user_data;
    bool estimate_condition; // the first time, this costs about as much as another solve
} anycl_solve_options;

// These return NULL on failure, and then fill in `why` unless it is NULL.
anycl_solver *anycl_solver_for_matrix(const anycl_csr *matrix, const anycl_solver_options *options,
                                      anycl_solver_report *why);
anycl_solver *anycl_solver_for_operator(const anycl_operator *op,
                                        const anycl_solver_options *options,
                                        anycl_solver_report *why);
void anycl_solver_destroy(anycl_solver *solver);

// Says that an operator has changed, and gives its new diagonal or NULL.
bool anycl_solver_update_operator(anycl_solver *solver, const double *diagonal,
                                  anycl_solver_report *why);

// The same with the diagonal in a buffer of the operator's precision. It is not read back, and so
// not checked.
bool anycl_solver_update_operator_buffer(anycl_solver *solver, cl_mem diagonal,
                                         anycl_solver_report *why);

// Whether the device iterates in double.
bool anycl_solver_is_double(const anycl_solver *solver);

// Unless the input was bad, x receives the best answer found, converged or not.
anycl_solver_report anycl_solve(anycl_solver *solver, const double *b, double *x,
                                const anycl_solve_options *options);

// The same for buffers of the solver's context, which hold doubles if anycl_solver_is_double and
// floats otherwise. The report is of x before it is rounded to floats.
anycl_solver_report anycl_solve_buffers(anycl_solver *solver, cl_mem b, cl_mem x,
                                        const anycl_solve_options *options);

// Names such as "iteration_limit", "cg", "multigrid" and "CL_OUT_OF_RESOURCES". Never NULL.
const char *anycl_solver_status_name(anycl_solver_status status);
const char *anycl_method_name(anycl_method method);
const char *anycl_preconditioner_name(anycl_preconditioner preconditioner);
const char *anycl_opencl_error_name(cl_int status);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
