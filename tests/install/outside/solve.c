// Solves a system of two equations with the installed solver.
#define CL_TARGET_OPENCL_VERSION 300
#include <anycl/solver.h>
#include <stdio.h>

// The solver has functions of these names, which must not clash.
int refine, device_open;

int main(void)
{
    const anycl_csr matrix = {2, (cl_int[]){0, 2, 4}, (cl_int[]){0, 1, 0, 1},
                              (double[]){4, 1, 1, 3}};
    double x[2] = {0};
    anycl_solver_report report;
    anycl_solver *solver = anycl_solver_for_matrix(&matrix, NULL, &report);
    if (solver) {
        report = anycl_solve(solver, (double[]){6, 7}, x, NULL);
        anycl_solver_destroy(solver);
    }
    printf("%s: x = %.3f %.3f\n", report.message, x[0], x[1]);
    return report.status != ANYCL_SOLVER_CONVERGED;
}
