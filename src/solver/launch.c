// Builds and launches the kernels. Some GPUs run smaller groups than they report. So the groups are
// no larger than the driver itself would choose, and are halved whenever a launch is refused.
#include <stdio.h>

#include "solver/device.h"
#include "support/util.h"

enum {
    FOLD_FACTOR = 32,
    TRIAL_ITEMS = 1 << 16,    // enough that no driver would spread them in small groups
    SMALLEST_TRUE_LIMIT = 16, // a driver that chooses less is not telling of a limit
};

static const char source[] = {
#include "solver_kernels.inc"
};

static const char *const step_names[STEP_COUNT] = {
    [STEP_REPORT_GROUP_SIZE] = "report_group_size",
    [STEP_FOLD] = "fold",
    [STEP_MULTIPLY] = "multiply",
    [STEP_MULTIPLY_AND_DOT] = "multiply_and_dot",
    [STEP_ADD_PRODUCT] = "add_product",
    [STEP_RELAX] = "relax",
    [STEP_CLEAR] = "clear",
    [STEP_SCALE] = "scale",
    [STEP_SCALE_BY_ROWS] = "scale_by_rows",
    [STEP_COMBINE] = "combine",
    [STEP_INVERT] = "invert",
    [STEP_SCATTER] = "scatter",
    [STEP_GATHER] = "gather",
    [STEP_DOT_PRODUCT] = "dot_product",
    [STEP_CHEBYSHEV_STEP] = "chebyshev_step",
    [STEP_CG_RESIDUAL] = "cg_residual",
    [STEP_CG_RESIDUAL_AND_JACOBI] = "cg_residual_and_jacobi",
    [STEP_CG_DIRECTION] = "cg_direction",
    [STEP_BICGSTAB_ADVANCE] = "bicgstab_advance",
    [STEP_BICGSTAB_LIMIT] = "bicgstab_limit",
    [STEP_BICGSTAB_DIRECTION] = "bicgstab_direction",
};

typedef struct Launch {
    Step step;
    size_t count;  // the kernel's first argument, or 0 for a kernel that has no rows
    size_t groups; // or work-items, where there are no groups
    const Argument *arguments;
    cl_mem partials;
} Launch;

void device_release_program(SolverDevice *device)
{
    for (int step = 0; step < STEP_COUNT; step++) {
        if (device->kernels[step]) {
            clReleaseKernel(device->kernels[step]);
            device->kernels[step] = NULL;
        }
    }
    if (device->program) {
        clReleaseProgram(device->program);
        device->program = NULL;
    }
}

static void build_program(SolverDevice *device)
{
    device_release_program(device);
    char options[128];
    snprintf(options, sizeof options, "-DSLICE=%zu -DGROUP=%zu -DFOLD=%d%s%s%s", device->slice_rows,
             device->group_size, FOLD_FACTOR, device->is_double ? " -DUSE_DOUBLE" : "",
             device->is_gather_only ? " -DGATHER_ONLY" : "", device->is_cpu ? " -DFOR_CPU" : "");
    const char *text = source;
    cl_int status = CL_SUCCESS;
    device->program = clCreateProgramWithSource(device->context, 1, &text, NULL, &status);
    status = status ? status : clBuildProgram(device->program, 1, &device->id, options, NULL, NULL);
    device_note(device, "building the solver's kernels", status);
}

static size_t groups_for(const SolverDevice *device, size_t rows)
{
    size_t padded = device_padded(device, rows);
    if (device->is_gather_only) {
        return padded;
    }
    size_t group_rows = align_up(divide_up(padded, device->most_groups), device->slice_rows);
    return divide_up(padded, MAX(group_rows, device->fewest_group_rows));
}

static cl_int create_kernel(SolverDevice *device, Step step)
{
    cl_int status = CL_SUCCESS;
    device->kernels[step] = clCreateKernel(device->program, step_names[step], &status);
    size_t largest = 0;
    status = status ? status
                    : clGetKernelWorkGroupInfo(device->kernels[step], device->id,
                                               CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest,
                                               NULL);
    return status == CL_SUCCESS && largest < device->group_size ? CL_INVALID_WORK_GROUP_SIZE
                                                                : status;
}

static cl_int set_argument(const SolverDevice *device, cl_kernel kernel, cl_uint index,
                           Argument argument)
{
    if (argument.kind == ARGUMENT_BUFFER) {
        return clSetKernelArg(kernel, index, sizeof argument.buffer, &argument.buffer);
    }
    if (argument.kind == ARGUMENT_INT) {
        return clSetKernelArg(kernel, index, sizeof argument.integer, &argument.integer);
    }
    float narrow = (float)argument.real;
    return device->is_double ? clSetKernelArg(kernel, index, sizeof argument.real, &argument.real)
                             : clSetKernelArg(kernel, index, sizeof narrow, &narrow);
}

static cl_int try_launch(SolverDevice *device, const Launch *launch)
{
    cl_int status =
        device->kernels[launch->step] ? CL_SUCCESS : create_kernel(device, launch->step);
    cl_kernel kernel = device->kernels[launch->step];
    cl_uint index = 0;
    if (status == CL_SUCCESS && launch->count > 0) {
        status = set_argument(device, kernel, index++, INT(launch->count));
    }
    for (const Argument *next = launch->arguments; !status && next->kind != ARGUMENT_END; next++) {
        status = set_argument(device, kernel, index++, *next);
    }
    if (status == CL_SUCCESS && launch->partials) {
        status = set_argument(device, kernel, index, BUFFER(launch->partials));
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    bool has_groups = launch->count > 0 && !device->is_gather_only;
    size_t items = launch->groups * (has_groups ? device->group_size : 1);
    return clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &items,
                                  has_groups ? &device->group_size : NULL, 0, NULL, NULL);
}

static void launch(SolverDevice *device, const Launch *launch)
{
    while (!device->has_failed) {
        cl_int status = try_launch(device, launch);
        bool may_be_too_large = status == CL_OUT_OF_RESOURCES ||
                                status == CL_INVALID_WORK_GROUP_SIZE ||
                                status == CL_INVALID_WORK_ITEM_SIZE;
        if (!may_be_too_large || device->group_size == 1 || device->is_gather_only) {
            device_note(device, "launching one of the solver's kernels", status);
            return;
        }
        device->group_size /= 2;
        build_program(device);
    }
}

void device_run(SolverDevice *device, Step step, size_t rows, const Argument *arguments)
{
    launch(device,
           &(Launch){step, device_padded(device, rows), groups_for(device, rows), arguments, NULL});
}

void device_run_sum(SolverDevice *device, Step step, size_t rows, const Argument *arguments,
                    cl_mem sum)
{
    size_t count = groups_for(device, rows);
    launch(device, &(Launch){step, device_padded(device, rows), count, arguments,
                             count == 1 ? sum : device->partials[0]});
    for (int stage = 0; count > 1; stage++) {
        size_t left = device->is_gather_only ? divide_up(count, FOLD_FACTOR) : 1;
        launch(device,
               &(Launch){STEP_FOLD, count, left, ARGUMENTS(BUFFER(device->partials[stage % 2])),
                         left == 1 ? sum : device->partials[(stage + 1) % 2]});
        count = left;
    }
}

void device_run_once(SolverDevice *device, Step step, const Argument *arguments)
{
    launch(device, &(Launch){step, 0, 1, arguments, NULL});
}

static void adopt_drivers_group_size(SolverDevice *device)
{
    launch(device, &(Launch){STEP_REPORT_GROUP_SIZE, 0, TRIAL_ITEMS,
                             ARGUMENTS(BUFFER(device->partials[0])), NULL});
    double chosen = 0;
    device_read(device, &chosen, 1, device->partials[0], 1);
    if (chosen >= SMALLEST_TRUE_LIMIT && chosen < (double)device->group_size) {
        device->group_size = (size_t)1 << floor_log2((uint64_t)chosen);
        build_program(device);
    }
}

void device_prepare(SolverDevice *device, bool is_double, size_t rows)
{
    device->is_double = is_double;
    if (!device->has_failed) {
        build_program(device);
        uint64_t count = groups_for(device, rows);
        size_t size = device_real_size(device);
        device->partials[0] = device_create_buffer(device, count * size);
        device->partials[1] = device_create_buffer(device, divide_up(count, FOLD_FACTOR) * size);
    }
    if (!device->is_cpu && device->group_size > SMALLEST_TRUE_LIMIT) {
        adopt_drivers_group_size(device);
    }
}
