// The solver's queue, program and buffers. The first OpenCL error sticks and later calls do
// nothing, so a run of calls is checked once, by device_is_sound.
#pragma once

#include "anycl/solver.h"

typedef enum SolverStep {
    STEP_MULTIPLY,
    STEP_DOT_PRODUCT,
    STEP_FOLD,
    STEP_BEGIN,
    STEP_UPDATE_RESIDUAL,
    STEP_UPDATE_DIRECTION,
    STEP_CHEBYSHEV,
    STEP_COUNT,
} SolverStep;

enum {
    MOST_BUFFERS = 24,
};

typedef struct SolverDevice {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernels[STEP_COUNT];
    cl_mem buffers[MOST_BUFFERS];
    size_t buffer_count;
    cl_mem partials[2]; // a step leaves its sums in the first

    bool has_double;
    bool is_double;
    bool is_gather_only; // a GPU whose kernels can only write their own element
    size_t slice_rows;
    cl_int slice_count;
    size_t padded_rows;
    size_t group_count;

    cl_int status;
    const char *failed_call;
} SolverDevice;

typedef struct StepArgument {
    size_t size;
    const void *value;
} StepArgument;

#define BUFFER(buffer) ((StepArgument){sizeof(cl_mem), &(buffer)})

// Close the device even if opening it failed.
void device_open(SolverDevice *device, const anycl_solver_options *options, size_t rows);
void device_build(SolverDevice *device, bool is_double, bool is_chebyshev);
void device_close(SolverDevice *device);

void device_note(SolverDevice *device, const char *call, cl_int status);
bool device_is_sound(SolverDevice *device, anycl_solver_report *report); // and clears the error

// The device frees these when it closes. NULL contents give zeros.
cl_mem device_create_ints(SolverDevice *device, size_t count, const cl_int *contents);
cl_mem device_create_reals(SolverDevice *device, size_t count, const double *contents);

// These wait, and convert between doubles and the device's reals, scaling on the way.
void device_write(SolverDevice *device, cl_mem to, size_t count, const double *from, double scale);
void device_read(SolverDevice *device, double *to, size_t count, cl_mem from, double scale);

// Runs a step over all rows. The arguments are those after `slices`.
void device_run(SolverDevice *device, SolverStep step, const StepArgument *arguments, size_t count);

// Adds up what the last step left in `partials[0]`.
void device_fold(SolverDevice *device, cl_mem sum);
