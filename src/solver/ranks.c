#include "solver/ranks.h"

#include <stdlib.h>

#include "solver/report.h"

enum {
    STATUS_COUNT = ANYCL_SOLVER_SINGULAR + 1,
};

bool ranks_open(Ranks *ranks, size_t rows, anycl_solver_report *report)
{
    const anycl_ranks *hooks = &ranks->hooks;
    if (hooks->shared_count > 0 && !hooks->shared_rows) {
        return report_stop(report, ANYCL_SOLVER_BAD_INPUT, "`shared_rows` is NULL");
    }
    for (size_t i = 0; i < hooks->shared_count; i++) {
        if (hooks->shared_rows[i] < 0 || (size_t)hooks->shared_rows[i] >= rows) {
            return report_stop(report, ANYCL_SOLVER_BAD_INPUT,
                               "the shared row %d is not one of this rank's %zu",
                               hooks->shared_rows[i], rows);
        }
    }
    ranks->shared = calloc(hooks->shared_count + 1, sizeof(double));
    ranks->ghosts = calloc(hooks->ghost_count + 1, sizeof(double));
    return (ranks->shared && ranks->ghosts) || report_out_of_memory(report);
}

void ranks_close(Ranks *ranks)
{
    free(ranks->shared);
    free(ranks->ghosts);
}

double ranks_sum(const Ranks *ranks, double value)
{
    if (ranks_are_several(ranks)) {
        ranks->hooks.sum(ranks->hooks.user_data, &value, 1);
    }
    return value;
}

bool ranks_all(const Ranks *ranks, bool holds)
{
    return ranks_sum(ranks, !holds) == 0;
}

bool ranks_agree(const Ranks *ranks, bool succeeded, anycl_solver_report *report)
{
    if (!ranks_are_several(ranks)) {
        return succeeded;
    }
    double failures[STATUS_COUNT] = {0};
    failures[report->status] = !succeeded;
    ranks->hooks.sum(ranks->hooks.user_data, failures, STATUS_COUNT);
    for (anycl_solver_status status = 0; (int)status < STATUS_COUNT; status++) {
        if (failures[status] > 0) {
            bool is_own = !succeeded && report->status == status;
            return !is_own && report_stop(report, status, "another rank stopped with '%s'",
                                          anycl_solver_status_name(status));
        }
    }
    return true;
}

void ranks_exchange(const Ranks *ranks, size_t rows, double *x)
{
    const anycl_ranks *hooks = &ranks->hooks;
    if (ranks_are_several(ranks)) {
        for (size_t i = 0; i < hooks->shared_count; i++) {
            ranks->shared[i] = x[hooks->shared_rows[i]];
        }
        hooks->exchange(hooks->user_data, ranks->shared, x + rows);
    }
}
