#include "solver/krylov.h"

#include <math.h>

#include "support/util.h"

static void provide(System *system, cl_mem **vectors, cl_mem **scalars)
{
    for (; *vectors; vectors++) {
        **vectors = **vectors ? **vectors : system_create_vector(system);
    }
    for (; *scalars; scalars++) {
        **scalars = **scalars ? **scalars : device_create_scalar(&system->device);
    }
}

void krylov_choose(Krylov *krylov, anycl_method method)
{
    krylov->method = method;
    provide(krylov->system,
            (cl_mem *[]){&krylov->x, &krylov->r, &krylov->p, &krylov->q, &krylov->z, NULL},
            (cl_mem *[]){&krylov->rho[0], &krylov->rho[1], &krylov->sigma, NULL});
    if (method == ANYCL_BICGSTAB) {
        provide(krylov->system, (cl_mem *[]){&krylov->shadow, &krylov->t, &krylov->best_x, NULL},
                (cl_mem *[]){&krylov->ts, &krylov->tt, &krylov->rr, NULL});
    }
}

void krylov_begin(Krylov *krylov)
{
    System *system = krylov->system;
    system_run(system, STEP_CLEAR, ARGUMENTS(BUFFER(krylov->x)));
    // An overflow leaves NaNs in the padding, which the caller's kernels do not overwrite.
    system_run(system, STEP_CLEAR, ARGUMENTS(BUFFER(krylov->p)));
    system_run(system, STEP_CLEAR, ARGUMENTS(BUFFER(krylov->q)));
    if (krylov->method == ANYCL_CG) {
        preconditioner_apply(krylov->preconditioner, system, krylov->r, krylov->p);
        system_dot(system, krylov->r, krylov->p, krylov->rho[0]);
        return;
    }
    // The usual shadow, r itself, breaks down at once on a skew matrix or a point source. With a
    // new one each time, a restart does not repeat a breakdown either.
    system_run(system, STEP_SCATTER,
               ARGUMENTS(BUFFER(krylov->shadow), INT(system->rows), INT(++krylov->shadow_seed)));
    system_run(system, STEP_CLEAR, ARGUMENTS(BUFFER(krylov->best_x)));
    system_scale(system, krylov->p, krylov->r, 1);
    system_dot(system, krylov->shadow, krylov->r, krylov->rho[0]);
}

static void step_cg(Krylov *krylov)
{
    System *system = krylov->system;
    Preconditioner *preconditioner = krylov->preconditioner;
    cl_mem rho = krylov->rho[0];
    cl_mem new_rho = krylov->rho[1];
    cl_mem z = krylov->z;
    system_multiply_and_dot(system, krylov->p, krylov->q, krylov->p, krylov->sigma);
    if (preconditioner->kind == ANYCL_JACOBI) {
        system_run_sum(system, STEP_CG_RESIDUAL_AND_JACOBI,
                       ARGUMENTS(BUFFER(krylov->r), BUFFER(krylov->q), BUFFER(rho),
                                 BUFFER(krylov->sigma), BUFFER(preconditioner->inverse_diagonal)),
                       new_rho);
        z = krylov->q;
    } else {
        system_run(
            system, STEP_CG_RESIDUAL,
            ARGUMENTS(BUFFER(krylov->r), BUFFER(krylov->q), BUFFER(rho), BUFFER(krylov->sigma)));
        preconditioner_apply(preconditioner, system, krylov->r, z);
        system_dot(system, krylov->r, z, new_rho);
    }
    system_run(system, STEP_CG_DIRECTION,
               ARGUMENTS(BUFFER(krylov->x), BUFFER(krylov->p), BUFFER(z), BUFFER(rho),
                         BUFFER(krylov->sigma), BUFFER(new_rho)));
    krylov->rho[0] = new_rho;
    krylov->rho[1] = rho;
}

// Moves x along z, whose product with the matrix is given.
static void advance(Krylov *krylov, cl_mem product, cl_mem numerator, cl_mem denominator)
{
    system_run_sum(krylov->system, STEP_BICGSTAB_ADVANCE,
                   ARGUMENTS(BUFFER(krylov->x), BUFFER(krylov->r), BUFFER(krylov->z),
                             BUFFER(product), BUFFER(numerator), BUFFER(denominator)),
                   krylov->rr);
}

// It is preconditioned from the right, so r is the residual of the system itself.
static void step_bicgstab(Krylov *krylov)
{
    System *system = krylov->system;
    cl_mem rho = krylov->rho[0];
    preconditioner_apply(krylov->preconditioner, system, krylov->p, krylov->z);
    system_multiply_and_dot(system, krylov->z, krylov->q, krylov->shadow, krylov->sigma);
    advance(krylov, krylov->q, rho, krylov->sigma);

    preconditioner_apply(krylov->preconditioner, system, krylov->r, krylov->z);
    system_multiply_and_dot(system, krylov->z, krylov->t, krylov->r, krylov->ts);
    system_dot(system, krylov->t, krylov->t, krylov->tt);
    device_run_once(&system->device, STEP_BICGSTAB_LIMIT,
                    ARGUMENTS(BUFFER(krylov->ts), BUFFER(krylov->tt), BUFFER(krylov->rr)));
    advance(krylov, krylov->t, krylov->ts, krylov->tt);

    system_dot(system, krylov->shadow, krylov->r, rho);
    system_run(system, STEP_BICGSTAB_DIRECTION,
               ARGUMENTS(BUFFER(krylov->p), BUFFER(krylov->r), BUFFER(krylov->q), BUFFER(rho),
                         BUFFER(krylov->sigma), BUFFER(krylov->ts), BUFFER(krylov->tt)));
}

void krylov_step(Krylov *krylov)
{
    if (krylov->method == ANYCL_CG) {
        step_cg(krylov);
    } else {
        step_bicgstab(krylov);
    }
}

Observation krylov_observe(Krylov *krylov)
{
    System *system = krylov->system;
    if (krylov->method == ANYCL_BICGSTAB) {
        return (Observation){.residual = sqrt(system_read_scalar(system, krylov->rr))};
    }
    double residual = system_norm(system, krylov->r);
    return (Observation){residual, system_read_scalar(system, krylov->sigma) <= 0};
}

void krylov_keep_best(Krylov *krylov)
{
    if (krylov->method == ANYCL_BICGSTAB) {
        system_scale(krylov->system, krylov->best_x, krylov->x, 1);
    }
}

void krylov_return_to_best(Krylov *krylov)
{
    if (krylov->method == ANYCL_BICGSTAB) {
        system_scale(krylov->system, krylov->x, krylov->best_x, 1);
    }
}
