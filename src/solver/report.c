#include "solver/report.h"

#include <stdarg.h>
#include <stdio.h>

bool report_stop(anycl_solver_report *report, anycl_solver_status status, const char *format, ...)
{
    report->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->message, sizeof report->message, format, arguments);
    va_end(arguments);
    return false;
}

bool report_out_of_memory(anycl_solver_report *report)
{
    return report_stop(report, ANYCL_SOLVER_OUT_OF_MEMORY, "out of memory");
}
