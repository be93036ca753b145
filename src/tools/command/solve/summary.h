// What `anycl solve` found, for people and as JSON.
#pragma once

#include <stdio.h>

#include "anycl/solver.h"

typedef struct Summary {
    size_t rows;
    size_t entries;
    size_t right_hand_sides;
    const char *device;
    bool is_double;
    // With several right-hand sides: all their iterations, and otherwise the worst of each figure.
    anycl_solver_report report;
    double relative_error; // negative if the true solution is not known
    double set_up_seconds;
    double solve_seconds;
} Summary;

void print_summary(FILE *out, const Summary *summary);
void write_summary_as_json(FILE *out, const Summary *summary);
