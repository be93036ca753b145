// Refinement for an operator that only the device can apply. Every vector stays there, and the host
// reads only norms.
#include "solver/solve.h"

static void take(System *system, cl_mem to, const double *from_host, cl_mem from_buffer)
{
    if (from_buffer) {
        device_copy(&system->device, to, from_buffer, system->rows);
    } else {
        device_write(&system->device, to, 0, system->rows, from_host, 1);
    }
}

static void begin(Solve *solve)
{
    System *system = &solve->solver->system;
    DeviceVectors *vectors = &solve->solver->on_device;
    const Operands *operands = &solve->operands;
    if (!vectors->residual) {
        vectors->b = system_create_vector(system);
        vectors->guess = system_create_vector(system);
        vectors->best = system_create_vector(system);
        vectors->residual = system_create_vector(system);
    }
    take(system, vectors->b, operands->b, operands->b_buffer);
    solve->b_norm = system_norm(system, vectors->b);
    system_run(system, STEP_CLEAR, ARGUMENTS(BUFFER(vectors->best)));
    if (solve->options->warm_start && solve->b_norm > 0) {
        take(system, vectors->best, operands->x, operands->x_buffer);
        solve->x_norm = system_norm(system, vectors->best);
    }
}

static double find_residual(Solve *solve)
{
    System *system = &solve->solver->system;
    DeviceVectors *vectors = &solve->solver->on_device;
    system_multiply(system, vectors->guess, vectors->residual);
    system_run(system, STEP_COMBINE,
               ARGUMENTS(BUFFER(vectors->residual), REAL(-1), BUFFER(vectors->b), REAL(1)));
    vectors->residual_norm = system_norm(system, vectors->residual);
    return vectors->residual_norm;
}

static double return_to_best(Solve *solve)
{
    DeviceVectors *vectors = &solve->solver->on_device;
    system_scale(&solve->solver->system, vectors->guess, vectors->best, 1);
    return find_residual(solve);
}

static double add_correction(Solve *solve, double factor)
{
    anycl_solver *solver = solve->solver;
    system_run(&solver->system, STEP_COMBINE,
               ARGUMENTS(BUFFER(solver->on_device.guess), REAL(1), BUFFER(solver->krylov.x),
                         REAL(factor)));
    return find_residual(solve);
}

// A copy leaves the ghosts behind.
static void keep_as_best(Solve *solve)
{
    System *system = &solve->solver->system;
    DeviceVectors *vectors = &solve->solver->on_device;
    device_copy(&system->device, vectors->best, vectors->guess, system->rows);
}

static double hand_over_residual(Solve *solve)
{
    anycl_solver *solver = solve->solver;
    double norm = solver->on_device.residual_norm;
    system_scale(&solver->system, solver->krylov.r, solver->on_device.residual, 1 / norm);
    return norm;
}

// There is no better precision to ask.
static bool trust_the_device(Solve *solve)
{
    (void)solve;
    return true;
}

static void end(Solve *solve)
{
    System *system = &solve->solver->system;
    cl_mem best = solve->solver->on_device.best;
    if (solve->operands.x_buffer) {
        device_copy(&system->device, solve->operands.x_buffer, best, system->rows);
    } else {
        device_read(&system->device, solve->operands.x, system->rows, best, 1);
    }
    if (solve->options->estimate_condition) {
        solve->x_norm = system_norm(system, best);
    }
}

const Refinement refinement_on_device = {
    .begin = begin,
    .return_to_best = return_to_best,
    .add_correction = add_correction,
    .keep_as_best = keep_as_best,
    .hand_over_residual = hand_over_residual,
    .confirms_indefinite = trust_the_device,
    .is_at_rounding_level = trust_the_device,
    .end = end,
};
