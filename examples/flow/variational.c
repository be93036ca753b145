// Minimises, after Brox, Bruhn, Papenberg and Weickert (2004), robust penalties on the change of
// brightness and of its gradient along the flow, and on the flow's own gradient. It goes from
// coarse to fine. At each size it warps the second image, linearises, and has the solver find a
// correction.
#include "variational.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <anycl/solver.h>

enum {
    SMALLEST_SIDE = 24,
    WARPS = 5,
    ITERATIONS = 24
};
enum {
    DIAGONAL,
    COUPLING,
    RIGHT,
    DOWN,
    COEFFICIENT_COUNT
};

static const float smoothness = 6;
static const float gradient_weight = 3;

typedef struct Level {
    const Example *example;
    cl_kernel apply;
    int width;
    int height;
    size_t pixels;
    Plane coefficients[COEFFICIENT_COUNT];
    cl_mem buffers[COEFFICIENT_COUNT];
    double *diagonal;
    double *b;
    double *correction;
} Level;

// An image and its derivatives, in the order of this enum.
enum {
    VALUE,
    DX,
    DY,
    DXX,
    DXY,
    DYY,
    JET_SIZE
};

static void differentiate(Plane *jet)
{
    jet[DX] = plane_derivative(&jet[VALUE], 1, 0);
    jet[DY] = plane_derivative(&jet[VALUE], 0, 1);
    jet[DXX] = plane_derivative(&jet[DX], 1, 0);
    jet[DXY] = plane_derivative(&jet[DX], 0, 1);
    jet[DYY] = plane_derivative(&jet[DY], 0, 1);
}

static void free_planes(Plane *planes, int count)
{
    for (int i = 0; i < count; i++) {
        free(planes[i].values);
    }
}

// Adds weight * (change + slope_x du + slope_y dv)^2 to a pixel's energy.
static void add_constancy(Level *level, size_t pixel, float weight, float change, float slope_x,
                          float slope_y)
{
    level->diagonal[pixel] += weight * slope_x * slope_x;
    level->diagonal[level->pixels + pixel] += weight * slope_y * slope_y;
    level->coefficients[COUPLING].values[pixel] += weight * slope_x * slope_y;
    level->b[pixel] -= weight * slope_x * change;
    level->b[level->pixels + pixel] -= weight * slope_y * change;
}

static void set_data_terms(Level *level, const Plane *first, const Plane *second, const Flow *flow)
{
    Plane warped[JET_SIZE] = {plane_create(level->width, level->height)};
    bool *is_seen = calloc(level->pixels, sizeof *is_seen);
    check(is_seen ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
    for (int i = 0; (size_t)i < level->pixels; i++) {
        int row = i / level->width;
        float x = (float)(i % level->width) + flow->motion[0].values[i];
        float y = (float)row + flow->motion[1].values[i];
        is_seen[i] = x >= 0 && y >= 0 && x <= level->width - 1 && y <= level->height - 1;
        warped[VALUE].values[i] = is_seen[i] ? plane_sample(second, x, y) : first[VALUE].values[i];
    }
    differentiate(warped);
    for (size_t i = 0; i < level->pixels; i++) {
        level->diagonal[i] = level->diagonal[level->pixels + i] =
            1e-3; // definite even without texture
        level->b[i] = level->b[level->pixels + i] = level->coefficients[COUPLING].values[i] = 0;
        float change[JET_SIZE];
        float mean[JET_SIZE];
        for (int k = 0; k < JET_SIZE; k++) {
            change[k] = warped[k].values[i] - first[k].values[i];
            mean[k] = (warped[k].values[i] + first[k].values[i]) / 2;
        }
        float of_value = is_seen[i] / sqrtf(change[VALUE] * change[VALUE] + 1);
        float of_gradient = is_seen[i] * gradient_weight /
                            sqrtf(change[DX] * change[DX] + change[DY] * change[DY] + 1);
        add_constancy(level, i, of_value, change[VALUE], mean[DX], mean[DY]);
        add_constancy(level, i, of_gradient, change[DX], mean[DXX], mean[DXY]);
        add_constancy(level, i, of_gradient, change[DY], mean[DXY], mean[DYY]);
    }
    free_planes(warped, JET_SIZE);
    free(is_seen);
}

// Adds weight * |flow(a) - flow(b)|^2, with a weight that falls where the flow has an edge.
static float tie(Level *level, const Flow *flow, size_t a, size_t b)
{
    float across = flow->motion[0].values[b] - flow->motion[0].values[a];
    float down = flow->motion[1].values[b] - flow->motion[1].values[a];
    float weight = smoothness / sqrtf(across * across + down * down + 1e-3F);
    for (size_t axis = 0; axis < 2; axis++) {
        float pull = weight * (axis ? down : across);
        level->diagonal[axis * level->pixels + a] += weight;
        level->diagonal[axis * level->pixels + b] += weight;
        level->b[axis * level->pixels + a] += pull;
        level->b[axis * level->pixels + b] -= pull;
    }
    return weight;
}

static void add_smoothness_terms(Level *level, const Flow *flow)
{
    size_t i = 0;
    for (int y = 0; y < level->height; y++) {
        for (int x = 0; x < level->width; x++, i++) {
            level->coefficients[RIGHT].values[i] =
                x + 1 < level->width ? tie(level, flow, i, i + 1) : 0;
            level->coefficients[DOWN].values[i] =
                y + 1 < level->height ? tie(level, flow, i, i + level->width) : 0;
        }
    }
}

static size_t size_of(const Plane *plane)
{
    return (size_t)plane->width * plane->height * sizeof(float);
}

static void upload_operator(Level *level)
{
    for (size_t i = 0; i < 2 * level->pixels; i++) {
        level->coefficients[DIAGONAL].values[i] = (float)level->diagonal[i];
    }
    for (cl_uint i = 0; i < COEFFICIENT_COUNT; i++) {
        const Plane *plane = &level->coefficients[i];
        check(clEnqueueWriteBuffer(level->example->queue, level->buffers[i], CL_TRUE, 0,
                                   size_of(plane), plane->values, 0, NULL, NULL),
              "clEnqueueWriteBuffer");
        SET_ARGUMENT(level->apply, 2 + i, level->buffers[i]);
    }
}

static cl_int enqueue_operator(void *context, cl_command_queue queue, cl_mem x, cl_mem y)
{
    const Level *level = context;
    const size_t size[] = {level->width, level->height, 2};
    SET_ARGUMENT(level->apply, 0, x);
    SET_ARGUMENT(level->apply, 1, y);
    return clEnqueueNDRangeKernel(queue, level->apply, 3, NULL, size, NULL, 0, NULL, NULL);
}

static void check_solver(bool succeeded, const anycl_solver_report *report)
{
    if (!succeeded) {
        fprintf(stderr, "the solver failed: %s\n", report->message);
        exit(EXIT_FAILURE);
    }
}

static void run_warps(Level *level, const Plane *first, const Plane *second, Flow *flow)
{
    const anycl_operator op = {
        .rows = 2 * level->pixels, .enqueue = enqueue_operator, .user_data = level};
    anycl_solver_report report;
    anycl_solver *solver = anycl_solver_for_operator(
        &op, &(anycl_solver_options){.queue = level->example->queue}, &report);
    check_solver(solver, &report);
    Plane jet[JET_SIZE] = {*first};
    differentiate(jet);
    for (int warp = 0; warp < WARPS; warp++) {
        set_data_terms(level, jet, second, flow);
        add_smoothness_terms(level, flow);
        upload_operator(level);
        check_solver(anycl_solver_update_operator(solver, level->diagonal, &report), &report);
        // The next warp linearises afresh, so a rough answer will do.
        const anycl_solve_options rough = {.tolerance = 1e-2, .max_iterations = ITERATIONS};
        report = anycl_solve(solver, level->b, level->correction, &rough);
        check_solver(report.status <= ANYCL_SOLVER_STAGNATED, &report);
        for (size_t axis = 0; axis < 2; axis++) {
            for (size_t i = 0; i < level->pixels; i++) {
                flow->motion[axis].values[i] += (float)level->correction[axis * level->pixels + i];
            }
            plane_median(&flow->motion[axis]);
        }
    }
    free_planes(jet + DX, JET_SIZE - DX);
    anycl_solver_destroy(solver);
}

static void refine_flow(const Example *example, cl_kernel apply, const Plane *first,
                        const Plane *second, Flow *flow)
{
    Level level = {
        .example = example, .apply = apply, .width = first->width, .height = first->height};
    level.pixels = (size_t)level.width * level.height;
    level.diagonal = calloc(3 * 2 * level.pixels, sizeof(double));
    check(level.diagonal ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
    level.b = level.diagonal + 2 * level.pixels;
    level.correction = level.b + 2 * level.pixels;
    for (int i = 0; i < COEFFICIENT_COUNT; i++) {
        cl_int status = CL_SUCCESS;
        level.coefficients[i] =
            plane_create(level.width, i == DIAGONAL ? 2 * level.height : level.height);
        level.buffers[i] = clCreateBuffer(example->context, CL_MEM_READ_ONLY,
                                          size_of(&level.coefficients[i]), NULL, &status);
        check(status, "clCreateBuffer");
    }
    run_warps(&level, first, second, flow);
    for (int i = 0; i < COEFFICIENT_COUNT; i++) {
        clReleaseMemObject(level.buffers[i]);
    }
    free_planes(level.coefficients, COEFFICIENT_COUNT);
    free(level.diagonal);
}

static Plane halved(const Plane *plane)
{
    Plane blurred = plane_resized(plane, plane->width, plane->height, 1);
    plane_blur(&blurred);
    Plane half = plane_resized(&blurred, plane->width / 2, plane->height / 2, 1);
    free(blurred.values);
    return half;
}

Flow estimate_flow(const Example *example, cl_kernel apply, const Plane *first, const Plane *second)
{
    int width = first->width;
    int height = first->height;
    Flow flow;
    if (width < 2 * SMALLEST_SIDE || height < 2 * SMALLEST_SIDE) {
        flow = (Flow){{plane_create(width, height), plane_create(width, height)}};
    } else {
        Plane halves[] = {halved(first), halved(second)};
        Flow coarse = estimate_flow(example, apply, &halves[0], &halves[1]);
        flow.motion[0] =
            plane_resized(&coarse.motion[0], width, height, (float)width / halves[0].width);
        flow.motion[1] =
            plane_resized(&coarse.motion[1], width, height, (float)height / halves[0].height);
        free_flow(&coarse);
        free_planes(halves, 2);
    }
    refine_flow(example, apply, first, second, &flow);
    return flow;
}

void free_flow(Flow *flow)
{
    free_planes(flow->motion, 2);
}
