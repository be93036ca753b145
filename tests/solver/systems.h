// Systems on a small grid for the solver's tests, and the queue that they run on.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <anycl/solver.h>

enum {
    SIDE = 19,
    ROWS = SIDE * SIDE,
};

extern cl_int row_starts[ROWS + 1];
extern cl_int columns[];
extern double values[];
extern const anycl_csr matrix;
extern double b[ROWS];
extern double x[ROWS];

extern cl_context context;
extern cl_command_queue queue;

// Zeros give Poisson's problem.
typedef struct Problem {
    double contrast;   // the weights lie between 1 and 1 + this
    double scale;      // of the whole, less 1
    double shift;      // of the diagonal
    double convection; // by central differences, in units of the diffusion
    bool has_far_links;
} Problem;

// Makes the matrix and b. The diagonal entry comes last in its row, and in two parts.
void make_system(Problem problem);

double residual(void); // of x, relative to b

// Makes a solver on the queue, solves for x, and destroys it.
anycl_solver_report solve(anycl_solver_options options, anycl_solve_options solve_options);

// Solves to 1e-10, and checks the residual afresh.
anycl_solver_report assert_solves(anycl_solver_options options);

int open_queue(void **state);
int close_queue(void **state);
