#include "solver/system.h"

#include <math.h>

void system_upload(System *system, bool is_double)
{
    SolverDevice *device = &system->device;
    device_prepare(device, is_double, system->rows);
    system->square = device_create_scalar(device);
    if (system->host_matrix.starts) {
        system->matrix = upload_matrix(device, &system->host_matrix, system->scale);
    }
    const anycl_ranks *hooks = &system->ranks.hooks;
    if (hooks->shared_count > 0) {
        // A vector's zeros are as many zero indices, or more.
        system->shared_rows = device_create_vector(device, hooks->shared_count);
        system->shared_values = device_create_vector(device, hooks->shared_count);
        device_write_bytes(device, system->shared_rows, 0, hooks->shared_count * sizeof(cl_int),
                           hooks->shared_rows);
    }
}

void system_close(System *system)
{
    device_close(&system->device);
    ranks_close(&system->ranks);
    survey_free(&system->survey);
}

bool system_is_sound(System *system, anycl_solver_report *report)
{
    return ranks_agree(&system->ranks, device_is_sound(&system->device, report), report);
}

cl_mem system_create_vector(System *system)
{
    return device_create_vector(&system->device, system->width);
}

static void exchange_ghosts(System *system, cl_mem x)
{
    SolverDevice *device = &system->device;
    Ranks *ranks = &system->ranks;
    if (!ranks_are_several(ranks)) {
        return;
    }
    if (ranks->hooks.shared_count > 0) {
        device_run(
            device, STEP_GATHER, ranks->hooks.shared_count,
            ARGUMENTS(BUFFER(system->shared_values), BUFFER(x), BUFFER(system->shared_rows)));
        device_read(device, ranks->shared, ranks->hooks.shared_count, system->shared_values, 1);
    }
    ranks->hooks.exchange(ranks->hooks.user_data, ranks->shared, ranks->ghosts);
    device_write(device, x, system->rows, ranks->hooks.ghost_count, ranks->ghosts, 1);
}

void system_multiply(System *system, cl_mem x, cl_mem y)
{
    SolverDevice *device = &system->device;
    const anycl_operator *op = &system->op;
    exchange_ghosts(system, x);
    if (!op->enqueue) {
        system_run(system, STEP_MULTIPLY, ARGUMENTS(MATRIX(system->matrix), BUFFER(x), BUFFER(y)));
    } else if (!device->has_failed) {
        device_note(device, "the operator", op->enqueue(op->user_data, device->queue, x, y));
    }
}

void system_multiply_and_dot(System *system, cl_mem x, cl_mem y, cl_mem with_y, cl_mem sum)
{
    if (system->op.enqueue) {
        system_multiply(system, x, y);
        system_dot(system, with_y, y, sum);
        return;
    }
    exchange_ghosts(system, x);
    system_run_sum(system, STEP_MULTIPLY_AND_DOT,
                   ARGUMENTS(MATRIX(system->matrix), BUFFER(x), BUFFER(y), BUFFER(with_y)), sum);
}

void system_dot(System *system, cl_mem a, cl_mem b, cl_mem sum)
{
    system_run_sum(system, STEP_DOT_PRODUCT, ARGUMENTS(BUFFER(a), BUFFER(b), REAL(1)), sum);
}

void system_scale(System *system, cl_mem to, cl_mem from, double factor)
{
    system_run(system, STEP_SCALE, ARGUMENTS(BUFFER(to), BUFFER(from), REAL(factor)));
}

void system_run(System *system, Step step, const Argument *arguments)
{
    device_run(&system->device, step, system->rows, arguments);
}

static double read_own_scalar(System *system, cl_mem scalar)
{
    double value = NAN;
    device_read(&system->device, &value, 1, scalar, 1);
    return value;
}

void system_run_sum(System *system, Step step, const Argument *arguments, cl_mem sum)
{
    device_run_sum(&system->device, step, system->rows, arguments, sum);
    if (ranks_are_several(&system->ranks)) {
        double total = ranks_sum(&system->ranks, read_own_scalar(system, sum));
        device_write(&system->device, sum, 0, 1, &total, 1);
    }
}

// Devices may round a scalar differently, so the ranks take the mean.
double system_read_scalar(System *system, cl_mem scalar)
{
    double share = (double)system->rows / system->rows_of_all_ranks;
    return ranks_sum(&system->ranks, share * read_own_scalar(system, scalar));
}

static double scaled_norm(System *system, cl_mem vector, double factor)
{
    device_run_sum(&system->device, STEP_DOT_PRODUCT, system->rows,
                   ARGUMENTS(BUFFER(vector), BUFFER(vector), REAL(factor)), system->square);
    return sqrt(ranks_sum(&system->ranks, read_own_scalar(system, system->square)));
}

// Where the squares leave the range of the device's reals, they are summed again at another scale.
double system_norm(System *system, cl_mem vector)
{
    double smallest = system->device.is_double ? 0x1p-450 : 0x1p-45;
    double norm = scaled_norm(system, vector, 1);
    if (isnan(norm) || (norm > smallest && norm < 1 / smallest)) {
        return norm;
    }
    double rescaling = system->device.is_double ? 0x1p600 : 0x1p80;
    double factor = norm < 1 ? rescaling : 1 / rescaling;
    return scaled_norm(system, vector, factor) / factor;
}

bool system_has_host_form(const System *system)
{
    return system->host_matrix.starts || system->op.apply_on_host;
}

void system_multiply_on_host(const System *system, double *x, double *y)
{
    ranks_exchange(&system->ranks, system->rows, x);
    if (system->host_matrix.starts) {
        sparse_multiply(&system->host_matrix, x, y);
    } else {
        system->op.apply_on_host(system->op.user_data, x, y);
    }
}
