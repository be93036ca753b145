// The solver's queue, program and buffers. The first error sticks and later calls do nothing, so a
// run of calls is checked once, by device_is_sound.
#pragma once

#include <stdint.h>

#include "anycl/solver.h"

// The kernels of kernels.cl.
typedef enum Step {
    STEP_REPORT_GROUP_SIZE,
    STEP_FOLD,
    STEP_MULTIPLY,
    STEP_MULTIPLY_AND_DOT,
    STEP_ADD_PRODUCT,
    STEP_RELAX,
    STEP_CLEAR,
    STEP_SCALE,
    STEP_SCALE_BY_ROWS,
    STEP_COMBINE,
    STEP_INVERT,
    STEP_SCATTER,
    STEP_GATHER,
    STEP_DOT_PRODUCT,
    STEP_CHEBYSHEV_STEP,
    STEP_CG_RESIDUAL,
    STEP_CG_RESIDUAL_AND_JACOBI,
    STEP_CG_DIRECTION,
    STEP_BICGSTAB_ADVANCE,
    STEP_BICGSTAB_LIMIT,
    STEP_BICGSTAB_DIRECTION,
    STEP_COUNT,
} Step;

typedef struct SolverDevice {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernels[STEP_COUNT]; // each is made when it first runs
    cl_mem *buffers;
    size_t buffer_count;
    cl_mem partials[2];

    bool is_cpu;
    bool has_double;
    bool is_double;
    bool is_gather_only; // a GPU whose kernels can only write their own element
    cl_ulong largest_buffer;
    size_t slice_rows;
    size_t group_size; // divides slice_rows, and shrinks until the device runs the kernels
    size_t most_groups;
    size_t fewest_group_rows;

    bool has_failed;
    anycl_solver_report failure;
} SolverDevice;

typedef struct Argument {
    enum {
        ARGUMENT_END,
        ARGUMENT_BUFFER,
        ARGUMENT_INT,
        ARGUMENT_REAL,
    } kind;
    cl_mem buffer;
    cl_int integer;
    double real;
} Argument;

#define BUFFER(value) ((Argument){ARGUMENT_BUFFER, .buffer = (value)})
#define INT(value) ((Argument){ARGUMENT_INT, .integer = (cl_int)(value)})
#define REAL(value) ((Argument){ARGUMENT_REAL, .real = (value)})
#define ARGUMENTS(...) ((const Argument[]){__VA_ARGS__, {.kind = ARGUMENT_END}})

// Close the device even if opening it failed.
void device_open(SolverDevice *device, const anycl_solver_options *options);
void device_close(SolverDevice *device);

void device_note(SolverDevice *device, const char *call, cl_int status);
void device_out_of_memory(SolverDevice *device);
bool device_is_sound(SolverDevice *device, anycl_solver_report *report); // and clears the error

size_t device_padded(const SolverDevice *device, size_t rows);
size_t device_real_size(const SolverDevice *device);

// The device frees these when it closes. A vector is padded, and starts as zeros.
cl_mem device_create_buffer(SolverDevice *device, uint64_t size);
cl_mem device_create_vector(SolverDevice *device, size_t rows);
cl_mem device_create_scalar(SolverDevice *device);

// Frees the buffers that were made since `buffer_count` had this value.
void device_release_since(SolverDevice *device, size_t buffer_count);

// These wait. The last two convert between doubles and the device's reals, scaling on the way.
void device_write_bytes(SolverDevice *device, cl_mem to, size_t offset, size_t size,
                        const void *from);
void device_write(SolverDevice *device, cl_mem to, size_t first, size_t count, const double *from,
                  double scale);
void device_read(SolverDevice *device, double *to, size_t count, cl_mem from, double scale);

void device_copy(SolverDevice *device, cl_mem to, cl_mem from, size_t count);

// ---- launch.c

// Sets the precision, and the most rows that a sum will have. Buffers and launches come after this.
void device_prepare(SolverDevice *device, bool is_double, size_t rows);
void device_release_program(SolverDevice *device);

// Runs a step over the rows. The arguments are those after `rows`.
void device_run(SolverDevice *device, Step step, size_t rows, const Argument *arguments);

// The same for a step whose last argument is `partials`, which are then added up into `sum`.
void device_run_sum(SolverDevice *device, Step step, size_t rows, const Argument *arguments,
                    cl_mem sum);

// Runs a step on scalars, as one work-item.
void device_run_once(SolverDevice *device, Step step, const Argument *arguments);
