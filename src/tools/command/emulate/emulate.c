#include "tools/command/emulate/emulate.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/emulation.h"
#include "emulator/profile/profile.h"
#include "tools/command/command.h"
#include "tools/command/emulate/report.h"
#include "tools/command/emulate/summary.h"
#include "tools/command/installation.h"

#define EMULATOR_LIBRARY "libanycl-emulator.so"

enum {
    EXIT_SIGNAL_BASE = 128,
};

static volatile sig_atomic_t child;

static void pass_signal_on(int number)
{
    if (child > 0) {
        kill(child, number);
    }
}

// The command outlives a program that is interrupted, to tell what was found until then.
static int run_program(char **program)
{
    const struct sigaction action = {.sa_handler = pass_signal_on, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    pid_t started = 0;
    int error = posix_spawnp(&started, program[0], NULL, NULL, program, environ);
    if (error) {
        return failure("cannot run %s: %s", program[0], strerror(error));
    }
    child = started;
    int status = 0;
    pid_t ended = waitpid(started, &status, 0);
    child = 0;
    if (ended < 0) {
        return failure("cannot wait for %s: %s", program[0], strerror(errno));
    }
    if (WIFSIGNALED(status)) {
        failure("%s ended with a signal: %s", program[0], strsignal(WTERMSIG(status)));
        return EXIT_SIGNAL_BASE + WTERMSIG(status);
    }
    return WEXITSTATUS(status);
}

// The program reaches the file through this process, so it needs no name and is never left behind.
static FILE *create_journal(void)
{
    FILE *journal = tmpfile();
    if (!journal) {
        failure("cannot create a temporary file: %s", strerror(errno));
        return NULL;
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), fileno(journal));
    setenv(JOURNAL_VARIABLE, path, true);
    return journal;
}

static void print_findings(const Summary *summary)
{
    size_t count = json_array_size(summary->findings);
    for (size_t i = 0; i < count; i++) {
        finding_print(stderr, json_array_get(summary->findings, i));
    }
    if (count > 0) {
        fprintf(stderr, "anycl: %zu finding%s\n", count, count == 1 ? "" : "s");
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
        if (report->stream) {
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

static int run_and_summarize(char **program, Output *json, Output *report)
{
    FILE *journal = create_journal();
    if (!journal) {
        return EXIT_FAILED;
    }
    int status = run_program(program);
    Summary summary = summary_read(journal);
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
    // Opened first, so that a bad path does not cost a whole run.
    Output json = {0};
    Output report = {0};
    int status = EXIT_FAILED;
    if (offer_only(EMULATOR_LIBRARY) &&
        (!emulation->json_path || output_open(&json, emulation->json_path)) &&
        (!emulation->report_path || output_open(&report, emulation->report_path))) {
        status = run_and_summarize(program, &json, &report);
    }
    output_discard(&json);
    output_discard(&report);
    return status;
}
