// A cantilever under an end load, by finite elements: elastic_beam [OUT.png]
//
// Square bilinear elements in plane stress. The root is held as Timoshenko and Goodier's exact
// solution has it, and every node is checked against that. The picture is the bent beam, red where
// it is stretched and blue where it is compressed.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <anycl/solver.h>

#include "element.h"
#include "picture.h"

enum {
    LENGTH = 96, // in elements, whose side is 1
    DEPTH = 24,
    NODES = (LENGTH + 1) * (DEPTH + 1),
    UNKNOWNS = 2 * NODES, // each node moves along and across
    ROW_SIZE = 2 * 3 * 3, // both unknowns of a node and of its eight neighbours
};

static const double young = 2e5;
static const double load = 100;
static const double inertia = DEPTH * DEPTH * DEPTH / 12.0;

static int unknown_at(int x, int y, int axis)
{
    return 2 * (x * (DEPTH + 1) + y) + axis;
}

static double exact_motion(int x, int row, int axis)
{
    double y = row - DEPTH / 2.0;
    double scale = load / (6 * young * inertia);
    if (axis == 0) {
        return -scale * y *
               ((6 * LENGTH - 3 * x) * x + (2 + POISSON_RATIO) * (y * y - DEPTH * DEPTH / 4.0));
    }
    return scale * (3 * POISSON_RATIO * y * y * (LENGTH - x) +
                    (4 + 5 * POISSON_RATIO) * DEPTH * DEPTH * x / 4 + (3 * LENGTH - x) * x * x);
}

typedef struct System {
    cl_int row_starts[UNKNOWNS + 1];
    cl_int columns[UNKNOWNS * ROW_SIZE];
    double values[UNKNOWNS * ROW_SIZE];
    double forces[UNKNOWNS];
    double motion[UNKNOWNS];
} System;

// The pull between two nodes' unknowns, through the elements that hold both.
static double stiffness(int x, int y, int axis, int other_x, int other_y, int other_axis)
{
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        int left = x - corner % 2;
        int bottom = y - corner / 2;
        bool exists = left >= 0 && left < LENGTH && bottom >= 0 && bottom < DEPTH;
        if (exists && (unsigned)(other_x - left) < 2 && (unsigned)(other_y - bottom) < 2) {
            sum +=
                young * element_stiffness(2 * corner + axis, 4 * (other_y - bottom) +
                                                                 2 * (other_x - left) + other_axis);
        }
    }
    return sum;
}

static void assemble_row(System *system, int x, int y, int axis)
{
    int row = unknown_at(x, y, axis);
    cl_int end = system->row_starts[row];
    for (int i = 0; i < ROW_SIZE; i++) {
        int other_x = x + i / 6 - 1;
        int other_y = y + i / 2 % 3 - 1;
        int column = unknown_at(other_x, other_y, i % 2);
        double value = x == 0 && column != row ? 0 : stiffness(x, y, axis, other_x, other_y, i % 2);
        if (other_x == 0) { // a held node: its known motion is a force
            system->forces[row] += (x == 0 ? value : -value) * exact_motion(0, other_y, i % 2);
        }
        if (value != 0 && (other_x > 0 || column == row)) {
            system->columns[end] = column;
            system->values[end++] = value;
        }
    }
    system->row_starts[row + 1] = end;
    if (x == LENGTH && axis == 1) { // the load, spread as a parabola
        double from_middle = y - DEPTH / 2.0;
        system->forces[row] +=
            load * (DEPTH * DEPTH / 4.0 - from_middle * from_middle) / (2 * inertia);
    }
}

static double motion_between_nodes(const double *motion, double x, double y, int axis)
{
    int left = clamp((int)x, LENGTH - 1);
    int bottom = clamp((int)y, DEPTH - 1);
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        double weight =
            (corner % 2 ? x - left : 1 - x + left) * (corner / 2 ? y - bottom : 1 - y + bottom);
        sum += weight * motion[unknown_at(left + corner % 2, bottom + corner / 2, axis)];
    }
    return sum;
}

static void draw_beam(Example *example, const double *motion, const char *path)
{
    enum {
        ZOOM = 8,
        MARGIN = 4,
        SAG = 12,
        SAMPLES = 2 * ZOOM
    };
    Picture picture =
        make_picture(example, ZOOM * (LENGTH + 2 * MARGIN), ZOOM * (DEPTH + SAG + 2 * MARGIN), 3);
    memset(picture.bytes, 60, (size_t)picture.width * picture.height * 3);
    double exaggeration = SAG / exact_motion(LENGTH, DEPTH / 2, 1);
    double largest_strain = load * LENGTH * DEPTH / (2 * inertia * young);
    for (int i = 0; i < LENGTH * SAMPLES; i++) {
        for (int j = 0; j < DEPTH * SAMPLES; j++) {
            double x = (double)i / SAMPLES;
            double y = (double)j / SAMPLES;
            double strain = motion_between_nodes(motion, x + 0.5, y, 0) -
                            motion_between_nodes(motion, x - 0.5, y, 0);
            int column =
                (int)(ZOOM * (MARGIN + x + exaggeration * motion_between_nodes(motion, x, y, 0)));
            int row =
                (int)(ZOOM * (MARGIN + y + exaggeration * motion_between_nodes(motion, x, y, 1)));
            uint8_t *pixel = &picture.bytes[3 * (clamp(row, picture.height - 1) * picture.width +
                                                 clamp(column, picture.width - 1))];
            pixel[1] = (uint8_t)clamp((int)(255 - 255 * fabs(strain) / largest_strain), 255);
            pixel[0] = strain > 0 ? 255 : pixel[1];
            pixel[2] = strain > 0 ? pixel[1] : 255;
        }
    }
    write_picture(&picture, path);
}

int main(int argc, char **argv)
{
    Example example = example_start("elastic_beam", NULL);
    System *system = make_array(&example, 1, sizeof *system);
    for (int i = 0; i < UNKNOWNS; i++) {
        assemble_row(system, i / 2 / (DEPTH + 1), i / 2 % (DEPTH + 1), i % 2);
    }

    double start = seconds_now();
    const anycl_csr matrix = {UNKNOWNS, system->row_starts, system->columns, system->values};
    anycl_solver_report report;
    anycl_solver *solver =
        anycl_solver_for_matrix(&matrix, &(anycl_solver_options){.queue = example.queue}, &report);
    if (solver) {
        report = anycl_solve(solver, system->forces, system->motion, NULL);
        anycl_solver_destroy(solver);
    }
    double seconds = seconds_now() - start;
    if (report.status != ANYCL_SOLVER_CONVERGED) {
        fprintf(stderr, "the solver failed: %s\n", report.message);
        return example_finish(&example, false, seconds);
    }

    draw_beam(&example, system->motion, argc > 1 ? argv[1] : "beam.png");
    double tolerance = 0.005 * exact_motion(LENGTH, DEPTH / 2, 1); // most of it for the mesh
    bool is_right = true;
    for (int i = 0; i < UNKNOWNS; i++) {
        is_right &= fabs(system->motion[i] -
                         exact_motion(i / 2 / (DEPTH + 1), i / 2 % (DEPTH + 1), i % 2)) < tolerance;
    }
    return example_finish(&example, is_right, seconds);
}
