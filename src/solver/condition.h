// Estimates the condition number, and from it how wrong an answer may be.
#pragma once

#include "solver/solve.h"

// Fills in `condition` and `error_bound` of a finished solve's report.
void report_condition(Solve *solve);
