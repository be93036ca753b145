#include "tools/command/probe/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/profile/profile.h"

enum {
    JSON,
    PROFILE,
    OUTPUT_COUNT,
    GO_ON = -1,
    DEFAULT_SECONDS = 55,
    LARGEST_NUMBER = 100000,
};

typedef struct Job {
    const Command *command;
    ProbeOptions options;
    const char *paths[OUTPUT_COUNT];
    Output outputs[OUTPUT_COUNT];
} Job;

static int take_number(const Job *job, const char *name, double *value)
{
    char *end = NULL;
    *value = strtod(optarg, &end);
    if (!*end && *value > 0 && *value <= LARGEST_NUMBER) {
        return GO_ON;
    }
    return usage_error(job->command, "%s takes a number above 0 and up to %d, not '%s'", name,
                       LARGEST_NUMBER, optarg);
}

static int take_option(Job *job, int option, char **argv)
{
    switch (option) {
    case 'd':
        job->options.device_part = optarg;
        return GO_ON;
    case 'l':
        job->options.library = optarg;
        return GO_ON;
    case 'j':
        job->paths[JSON] = optarg;
        return GO_ON;
    case 's':
        job->paths[PROFILE] = optarg;
        return GO_ON;
    case 'c':
        return take_number(job, "--clock", &job->options.clock_mhz);
    case 't':
        return take_number(job, "--seconds", &job->options.seconds);
    case 'o':
        job->options.only = optarg;
        return probe_are_experiments(optarg)
                   ? GO_ON
                   : usage_error(job->command, "'%s' is not a list of experiments", optarg);
    default:
        return other_option(job->command, option, argv);
    }
}

// A profile that the emulator would refuse is better not written.
static bool save_profile(Job *job, const json_t *report)
{
    const char *path = job->paths[PROFILE];
    const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s", strcmp(path, "-") == 0 ? "probed" : file);
    char *suffix = strrchr(name, '.');
    if (suffix && suffix != name) {
        *suffix = '\0';
    }
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    ProfileError error = {"out of memory"};
    Profile *profile = NULL;
    if (memory) {
        probe_save(memory, report, name);
        profile = fclose(memory) == 0 ? profile_parse(text, length, &error) : NULL;
    }
    if (profile) {
        fputs(text, job->outputs[PROFILE].stream);
    } else {
        failure("the driver's answers make no profile: %s", error.reason);
    }
    bool is_saved = profile && output_finish(&job->outputs[PROFILE]);
    profile_destroy(profile);
    free(text);
    return is_saved;
}

static bool open_outputs(Job *job)
{
    bool are_open = true;
    for (size_t i = 0; are_open && i < OUTPUT_COUNT; i++) {
        are_open = !job->paths[i] || job->outputs[i].stream ||
                   output_open(&job->outputs[i], job->paths[i]);
    }
    return are_open;
}

static int write_report(Job *job, const json_t *report)
{
    bool is_stdout_taken = false;
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        is_stdout_taken |= job->paths[i] && strcmp(job->paths[i], "-") == 0;
    }
    probe_print(is_stdout_taken ? stderr : stdout, report);
    if (!open_outputs(job)) {
        return EXIT_FAILED;
    }
    bool is_done = probe_has_device(report);
    if (job->paths[JSON]) {
        json_dumpf(report, job->outputs[JSON].stream, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
        fputc('\n', job->outputs[JSON].stream);
        is_done &= output_finish(&job->outputs[JSON]);
    }
    if (job->paths[PROFILE] && probe_has_device(report)) {
        is_done &= save_profile(job, report);
    }
    return is_done ? EXIT_DONE : EXIT_FAILED;
}

// Finds a bad path before the wait, and leaves no half-made file for an interrupt to strand.
static bool can_write_outputs(Job *job)
{
    bool are_open = open_outputs(job);
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        if (job->outputs[i].temporary_path) {
            output_discard(&job->outputs[i]);
        }
    }
    return are_open;
}

static void discard_outputs(Job *job)
{
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        output_discard(&job->outputs[i]);
    }
}

int run_probe(const Command *command, cl_device_id (*find)(const ProbeOptions *options),
              bool takes_library, int argc, char **argv)
{
    static const struct option options[] = {
        {"library", required_argument, NULL, 'l'},
        {"device", required_argument, NULL, 'd'},
        {"json", required_argument, NULL, 'j'},
        {"save", required_argument, NULL, 's'},
        {"clock", required_argument, NULL, 'c'},
        {"seconds", required_argument, NULL, 't'},
        {"only", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    Job job = {.command = command,
               .options = {.find_device = find, .seconds = DEFAULT_SECONDS, .progress = stderr}};
    const struct option *offered = takes_library ? options : options + 1;
    for (int option = 0; (option = getopt_long(argc, argv, ":h", offered, NULL)) != -1;) {
        int status = take_option(&job, option, argv);
        if (status != GO_ON) {
            return status;
        }
    }
    if (optind != argc) {
        return usage_error(command, "probe takes only options, and '%s' is none", argv[optind]);
    }
    json_t *report = can_write_outputs(&job) ? probe_run(&job.options) : NULL;
    int status = report ? write_report(&job, report) : EXIT_FAILED;
    json_decref(report);
    discard_outputs(&job);
    return status;
}
