// Filling in a report.
#pragma once

#include "anycl/solver.h"

// Returns false, for `return report_stop(...)`.
bool report_stop(anycl_solver_report *report, anycl_solver_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool report_out_of_memory(anycl_solver_report *report);
