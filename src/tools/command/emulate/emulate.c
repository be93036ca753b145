#include "tools/command/emulate/emulate.h"

#include <stdlib.h>

#include "api/emulation.h"
#include "emulator/profile/profile.h"
#include "tools/command/child.h"
#include "tools/command/command.h"
#include "tools/command/emulate/advice.h"
#include "tools/command/emulate/report.h"
#include "tools/command/emulate/summary.h"
#include "tools/command/installation.h"

static void print_findings(const Summary *summary)
{
    size_t count = json_array_size(summary->findings);
    for (size_t i = 0; i < count; i++) {
        finding_print(stderr, json_array_get(summary->findings, i));
    }
    if (count > 0) {
        fprintf(stderr, "anycl: %zu finding%s\n", count, count == 1 ? "" : "s");
    }
    if (summary->suppressed_count > 0) {
        fprintf(stderr, "anycl: %zu suppressed\n", summary->suppressed_count);
    }
}

// Why a lack of findings does not mean that the kernels are sound; NULL if it does.
static const char *why_unchecked(const Summary *summary)
{
    if (summary->was_bypassed) {
        return "the program used AnyCL's own devices, which check nothing";
    }
    return summary->was_loaded ? NULL : "the program never asked the emulator for a device";
}

static void explain_unchecked(const char *reason)
{
    char *library = find_library(EMULATOR_LIBRARY);
    failure("not checked: %s. If it is linked to a driver directly, or changes OCL_ICD_VENDORS, "
            "put 'env LD_PRELOAD=%s' before it",
            reason, library ? library : EMULATOR_LIBRARY);
    free(library);
}

static bool write_outputs(const Summary *summary, Output *json, Output *report)
{
    bool is_written = true;
    if (json->stream) {
        json_t *document = json_pack("{sO}", "findings", summary->findings);
        if (why_unchecked(summary)) {
            json_object_set_new(document, "unchecked", json_string(why_unchecked(summary)));
        }
        if (summary->suppressed_count > 0) {
            json_object_set_new(document, "suppressed",
                                json_integer((json_int_t)summary->suppressed_count));
        }
        if (report->stream) {
            json_object_set_new(document, "advice", list_advice(summary));
            json_object_set_new(document, "kernels", summary_totals(summary));
        }
        json_dumpf(document, json->stream, JSON_INDENT(2));
        fputc('\n', json->stream);
        json_decref(document);
        is_written = output_finish(json);
    }
    if (report->stream) {
        write_report(report->stream, summary);
        is_written &= output_finish(report);
    }
    return is_written;
}

static int run_and_summarize(char **program, const Suppressions *suppressions, Output *json,
                             Output *report)
{
    FILE *journal = create_shared_file(JOURNAL_VARIABLE);
    if (!journal) {
        return EXIT_FAILED;
    }
    int status = run_child(program);
    Summary summary = summary_read(journal, suppressions);
    fclose(journal);
    print_findings(&summary);
    if (why_unchecked(&summary)) {
        explain_unchecked(why_unchecked(&summary));
        status = status == EXIT_DONE ? EXIT_FAILED : status;
    } else if (!summary.checked_a_kernel && json_array_size(summary.findings) == 0) {
        fputs("anycl: no kernel was launched on the emulator\n", stderr);
    }
    if (!write_outputs(&summary, json, report)) {
        status = EXIT_FAILED;
    }
    if (json_array_size(summary.findings) > 0) {
        status = EXIT_FINDINGS;
    }
    summary_release(&summary);
    return status;
}

int emulate(const EmulateOptions *emulation, char **program)
{
    setenv(PROFILE_VARIABLE, emulation->profile_path, true);
    if (emulation->ignored_kinds) {
        setenv(IGNORE_VARIABLE, emulation->ignored_kinds, true);
    }
    if (emulation->report_path) {
        setenv(STATISTICS_VARIABLE, "1", true);
    }
    Suppressions suppressions = {0};
    if (emulation->suppressions_path &&
        !suppressions_read(&suppressions, emulation->suppressions_path)) {
        return EXIT_USAGE;
    }
    // Opened first, so that a bad path does not cost a whole run.
    Output json = {0};
    Output report = {0};
    int status = EXIT_FAILED;
    if (offer_only(EMULATOR_LIBRARY) &&
        (!emulation->json_path || output_open(&json, emulation->json_path)) &&
        (!emulation->report_path || output_open(&report, emulation->report_path))) {
        status = run_and_summarize(program, &suppressions, &json, &report);
    }
    output_discard(&json);
    output_discard(&report);
    suppressions_release(&suppressions);
    return status;
}
