#include "tools/command/solve/summary.h"

#include <math.h>

#include <jansson.h>

static const double three_digits = 1e-3;
static const double lowest_useful_tolerance = 1e-15;

static void print_error_bound(FILE *out, const Summary *summary)
{
    const anycl_solver_report *report = &summary->report;
    if (isinf(report->condition)) {
        fputs("condition          too large to estimate: the matrix may be singular, and this "
              "answer one of many\n",
              out);
        return;
    }
    fprintf(out, "condition          about %.2g\n", report->condition);
    fprintf(out, "error bound        about %.2g: ", report->error_bound);
    if (report->error_bound <= three_digits) {
        fprintf(out, "%.0f digits of the answer's norm can be trusted\n",
                floor(-log10(fmax(report->error_bound, 1e-16))));
        return;
    }
    fputs(report->error_bound >= 0.1 ? "the answer may have no correct digit"
                                     : "the answer may have few correct digits",
          out);
    double needed = report->relative_residual * three_digits / report->error_bound;
    if (needed >= lowest_useful_tolerance && report->status == ANYCL_SOLVER_CONVERGED) {
        fprintf(out, "; --tol %.0e would give three", pow(10, floor(log10(needed))));
    }
    fputc('\n', out);
}

void print_summary(FILE *out, const Summary *summary)
{
    const anycl_solver_report *report = &summary->report;
    fprintf(out, "matrix             %zu rows, %zu nonzeros\n", summary->rows, summary->entries);
    if (summary->right_hand_sides > 1) {
        fprintf(out, "right-hand sides   %zu\n", summary->right_hand_sides);
    }
    fprintf(out, "device             %s\n", summary->device);
    fprintf(out, "method             %s with %s, in %s\n", anycl_method_name(report->method),
            anycl_preconditioner_name(report->preconditioner),
            summary->is_double ? "double" : "float with refinement");
    fprintf(out, "why                %s\n", report->choice);
    fprintf(out, "result             %s\n", report->message);
    fprintf(out, "iterations         %zu\n", report->iterations);
    fprintf(out, "relative residual  %.3g\n", report->relative_residual);
    if (report->condition > 0) {
        print_error_bound(out, summary);
    }
    if (summary->relative_error >= 0) {
        fprintf(out, "relative error     %.3g\n", summary->relative_error);
    }
    fprintf(out, "seconds            %.3g, of which %.3g to set up\n",
            summary->set_up_seconds + summary->solve_seconds, summary->set_up_seconds);
    fflush(out);
}

// JSON has no infinity.
static void set_number(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

void write_summary_as_json(FILE *out, const Summary *summary)
{
    const anycl_solver_report *report = &summary->report;
    json_t *object = json_pack(
        "{sb ss ss ss ss ss ss sI sI}", "converged", report->status == ANYCL_SOLVER_CONVERGED,
        "status", anycl_solver_status_name(report->status), "reason", report->message, "device",
        summary->device, "method", anycl_method_name(report->method), "preconditioner",
        anycl_preconditioner_name(report->preconditioner), "choice", report->choice, "iterations",
        (json_int_t)report->iterations, "right_hand_sides", (json_int_t)summary->right_hand_sides);
    set_number(object, "relative_residual", report->relative_residual);
    set_number(object, "seconds", summary->set_up_seconds + summary->solve_seconds);
    set_number(object, "set_up_seconds", summary->set_up_seconds);
    if (report->condition > 0) {
        set_number(object, "condition", report->condition);
        set_number(object, "error_bound", report->error_bound);
    }
    if (summary->relative_error >= 0) {
        set_number(object, "relative_error", summary->relative_error);
    }
    json_dumpf(object, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(object);
}
