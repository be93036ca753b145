// Checks a matrix, and finds the facts by which a method is chosen.
#pragma once

#include "solver/ranks.h"
#include "solver/sparse.h"

typedef enum Symmetry {
    SYMMETRIC,
    NEARLY_SYMMETRIC, // as when the triangles were rounded differently
    UNSYMMETRIC,
} Symmetry;

// A fixed row has only its diagonal, as when it was replaced to set a boundary value. Its unknown
// is found by a division and never changes again, so it counts for none of the other facts.
typedef struct Survey {
    double *diagonal;
    bool *is_fixed;
    size_t fixed_count;

    // These are the same on all ranks.
    Symmetry symmetry;
    bool has_full_diagonal;
    bool has_one_sign; // on the diagonal, as a definite matrix has
    bool is_dominant;  // so strongly that Jacobi needs few iterations
    double scale;      // a power of two, of the diagonal's sign, that brings it to either side of 1

    size_t unsymmetric_row; // or SIZE_MAX if none of this rank's was found
    size_t odd_sign_row;    // likewise
} Survey;

// All ranks succeed or fail together. Free the survey in either case.
bool survey_matrix(Survey *survey, const Sparse *matrix, const Ranks *ranks,
                   anycl_solver_report *report);
void survey_free(Survey *survey);
