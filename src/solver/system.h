// The matrix or the operator, as the iterations see it: products and sums that span all ranks.
#pragma once

#include "solver/layout.h"
#include "solver/survey.h"

typedef struct System {
    SolverDevice device;
    Ranks ranks;
    size_t rows;
    size_t width; // the rows and the ghosts
    double rows_of_all_ranks;

    Sparse host_matrix; // the caller's arrays, or no matrix
    Survey survey;
    DeviceMatrix matrix;
    anycl_operator op; // used instead of the matrix if it has `enqueue`
    double scale;      // the device's matrix is this times the caller's

    cl_mem shared_rows;
    cl_mem shared_values;
    cl_mem square; // of the latest norm
} System;

// Builds the kernels, and puts the matrix on the device.
void system_upload(System *system, bool is_double);
void system_close(System *system);

// Whether the devices of all ranks have worked since the last call.
bool system_is_sound(System *system, anycl_solver_report *report);

// It has room for the ghosts. They are filled in only when the vector is multiplied, and may spoil
// its padding, so one of the two vectors in a dot product must be one that is never multiplied.
cl_mem system_create_vector(System *system);

void system_multiply(System *system, cl_mem x, cl_mem y);
void system_multiply_and_dot(System *system, cl_mem x, cl_mem y, cl_mem with_y, cl_mem sum);
void system_dot(System *system, cl_mem a, cl_mem b, cl_mem sum);
void system_scale(System *system, cl_mem to, cl_mem from, double factor);
void system_run(System *system, Step step, const Argument *arguments);
void system_run_sum(System *system, Step step, const Argument *arguments, cl_mem sum);

// These wait for the device, and give the same value on all ranks: NaN if a device has failed.
double system_read_scalar(System *system, cl_mem scalar);
double system_norm(System *system, cl_mem vector);

// Whether the host can apply the caller's matrix in double, which the next function does. Its x has
// room for the ghosts.
bool system_has_host_form(const System *system);
void system_multiply_on_host(const System *system, double *x, double *y);
