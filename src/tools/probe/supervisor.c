// Runs each experiment in a process of its own, and gathers what it finds. The supervisor never
// calls a driver, so it outlives one that crashes, and ends one that hangs. After a crash the
// experiment starts again, and passes over the step that was fatal.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/probe/experiments.h"
#include "tools/probe/facts.h"

typedef enum Need {
    NEEDS_NO_DEVICE,
    NEEDS_DEVICE,
    NEEDS_QUEUE,
    NEEDS_FULL_SPEED,
} Need;

typedef struct Experiment {
    const char *name;
    void (*run)(Lab *lab);
    Need need;
    double share; // of the time; what one leaves goes to those after it
} Experiment;

static const Experiment experiments[] = {
    {"claims", ask_claims, NEEDS_DEVICE, 4},
    {"groups", try_groups, NEEDS_QUEUE, 5},
    {"launches", time_launches, NEEDS_FULL_SPEED, 2},
    {"arithmetic", time_arithmetic, NEEDS_FULL_SPEED, 5},
    {"shape", find_shape, NEEDS_FULL_SPEED, 6},
    {"bandwidth", time_bandwidth, NEEDS_FULL_SPEED, 2},
    {"floats", try_floats, NEEDS_QUEUE, 2},
    {"local", try_local_memory, NEEDS_QUEUE, 2},
    {"extensions", try_extensions, NEEDS_QUEUE, 3},
    {"images", try_images, NEEDS_QUEUE, 4},
    {"caches", find_caches, NEEDS_FULL_SPEED, 3},
    {"gl", try_gl, NEEDS_NO_DEVICE, 1},
    {"allocation", try_allocations, NEEDS_QUEUE, 1},
};

enum {
    MOST_CRASHES = 32,    // of one experiment
    WORKER_FINISHED = 70, // exit statuses that a driver's own call of exit is unlikely to give
    WORKER_HAS_NO_DEVICE,
    WORKER_HAS_NO_QUEUE,
    LINE_SIZE = 1 << 18,
    REAPING_TRIES = 200,
    REAPING_MICROSECONDS = 5000,
};

// An experiment is asked to stop at this part of its time, and is killed at the end of it.
static const double stop_early = 0.65;

typedef struct Turn {
    const ProbeOptions *options;
    const Experiment *experiment;
    json_t *report;
    double deadline;
    double kill_time;
} Turn;

static bool names_experiment(const char *names, const Experiment *experiment)
{
    size_t length = strcspn(names, ",");
    return length == strlen(experiment->name) && strncmp(names, experiment->name, length) == 0;
}

static const char *next_name(const char *names)
{
    const char *comma = strchr(names, ',');
    return comma ? comma + 1 : NULL;
}

bool probe_are_experiments(const char *names)
{
    for (; names; names = next_name(names)) {
        bool is_known = false;
        for (size_t i = 0; i < COUNT_OF(experiments); i++) {
            is_known |= names_experiment(names, &experiments[i]);
        }
        if (!is_known) {
            return false;
        }
    }
    return true;
}

static bool is_wanted(const ProbeOptions *options, const Experiment *experiment)
{
    bool is_named = !options->only || experiment->run == ask_claims;
    for (const char *names = options->only; names; names = next_name(names)) {
        is_named |= names_experiment(names, experiment);
    }
    return is_named;
}

static int work(const Turn *turn, int channel)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(STDERR_FILENO, STDOUT_FILENO); // a driver's chatter must not get into the report
    Need need = turn->experiment->need;
    // Were the driver AnyCL, it would otherwise answer for a GPU with the CPU, and be timed in its
    // interpreter.
    setenv("ANYCL_FALLBACK", "off", true);
    if (need == NEEDS_FULL_SPEED) {
        setenv("ANYCL_JIT", "sync", false);
    }
    Lab lab = {
        .options = turn->options,
        .report = turn->report,
        .channel = fdopen(channel, "w"),
        .deadline = turn->deadline,
        .device = need >= NEEDS_DEVICE ? turn->options->find_device(turn->options) : NULL,
    };
    if (need >= NEEDS_DEVICE && !lab.device) {
        return WORKER_HAS_NO_DEVICE;
    }
    if (!lab.channel || (need >= NEEDS_QUEUE && !lab_open(&lab))) {
        return WORKER_HAS_NO_QUEUE;
    }
    turn->experiment->run(&lab);
    return WORKER_FINISHED;
}

// Merges the whole lines, and returns the length of what is left.
static size_t merge_lines(json_t *report, char *text, size_t length)
{
    char *start = text;
    for (char *end = NULL; (end = memchr(start, '\n', length - (size_t)(start - text)));) {
        json_t *findings = json_loadb(start, (size_t)(end - start), 0, NULL);
        json_object_update_recursive(report, findings);
        json_decref(findings);
        start = end + 1;
    }
    length -= (size_t)(start - text);
    memmove(text, start, length);
    return length;
}

// False if time ran out before the worker closed the channel.
static bool listen_to(const Turn *turn, int channel)
{
    static char text[LINE_SIZE];
    size_t length = 0;
    for (double left = 0; (left = turn->kill_time - seconds_now()) > 0;) {
        if (poll(&(struct pollfd){channel, POLLIN, 0}, 1, (int)(1000 * left) + 1) > 0) {
            ssize_t count = read(channel, text + length, sizeof text - length);
            if (count <= 0) {
                return true;
            }
            length = merge_lines(turn->report, text, length + (size_t)count);
        }
    }
    return false;
}

// A process that is stuck in a GPU's kernel driver does not die even of SIGKILL.
static bool reap(pid_t worker, int *status)
{
    for (int i = 0; i < REAPING_TRIES; i++) {
        if (waitpid(worker, status, WNOHANG) == worker) {
            return true;
        }
        usleep(REAPING_MICROSECONDS);
    }
    return false;
}

static void note_failure(const Turn *turn, const char *kind, const char *detail)
{
    json_t *failure =
        json_pack("{ss sO? ss ss}", "experiment", turn->experiment->name, "step",
                  json_object_get(turn->report, "step"), "kind", kind, "detail", detail);
    json_array_append_new(json_object_get(turn->report, "failures"), failure);
}

// True if it crashed in a step that another try can pass over.
static bool run_worker(const Turn *turn)
{
    if (seconds_now() >= turn->deadline) {
        note_failure(turn, "error", "no time was left");
        return false;
    }
    int channel[2] = {-1, -1};
    fflush(NULL);
    pid_t worker = pipe2(channel, O_CLOEXEC) == 0 ? fork() : -1;
    if (worker == 0) {
        _exit(work(turn, channel[1]));
    }
    if (worker < 0) {
        note_failure(turn, "error", strerror(errno));
    }
    close(channel[1]);
    bool has_ended = worker > 0 && listen_to(turn, channel[0]);
    close(channel[0]);
    if (worker < 0) {
        return false;
    }
    int status = 0;
    if (!has_ended || !reap(worker, &status)) {
        kill(worker, SIGKILL);
        reap(worker, &status);
        if (!has_ended) {
            note_failure(turn, "hang", "no answer in the time allowed");
        }
        return false;
    }
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (code == WORKER_HAS_NO_DEVICE || code == WORKER_HAS_NO_QUEUE) {
        note_failure(turn, "error", code == WORKER_HAS_NO_QUEUE ? "no queue" : "no device");
        return false;
    }
    if (code != WORKER_FINISHED) {
        note_failure(turn, "crash", code < 0 ? strsignal(WTERMSIG(status)) : "it called exit");
    }
    return code != WORKER_FINISHED && json_object_get(turn->report, "step");
}

// A step that is fatal twice was not the cause.
static bool has_repeated_failure(const json_t *report)
{
    const json_t *failures = json_object_get(report, "failures");
    size_t count = json_array_size(failures);
    return count > 1 &&
           json_equal(json_array_get(failures, count - 1), json_array_get(failures, count - 2));
}

static void take_turn(const Turn *turn)
{
    bool tries_again = true;
    for (int crashes = 0; tries_again && crashes < MOST_CRASHES; crashes++) {
        tries_again = run_worker(turn) && !has_repeated_failure(turn->report);
        json_object_del(turn->report, "step");
    }
}

static void show_progress(const ProbeOptions *options, size_t index)
{
    bool is_terminal = isatty(fileno(options->progress));
    if (index < COUNT_OF(experiments)) {
        fprintf(options->progress, "%s[%zu/%zu] %s%s", is_terminal ? "\033[K" : "", index + 1,
                COUNT_OF(experiments), experiments[index].name, is_terminal ? "\r" : "\n");
    } else if (is_terminal) {
        fputs("\033[K", options->progress);
    }
}

bool probe_has_device(const json_t *report)
{
    return report_get(report, "claimed", "name") != NULL;
}

// Most experiments need far less than their share, and a slow compiler makes any of them need more.
// So each may go well over it, as long as half of the others' time is left to them.
static double time_allowed(double total, double left, double part)
{
    return MIN(MAX(2 * part * left, total / 5), left * (1 + part) / 2);
}

json_t *probe_run(const ProbeOptions *options)
{
    json_t *report = json_pack("{s{} s{} s{} s[] s[]}", "claimed", "measured", "evidence",
                               "disagreements", "failures");
    double start = seconds_now();
    double shares = 0;
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        shares += is_wanted(options, &experiments[i]) ? experiments[i].share : 0;
    }
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        const Experiment *experiment = &experiments[i];
        // Without OpenCL there is still GL to describe, unless a device was asked for.
        bool can_run = i == 0 || probe_has_device(report) ||
                       (experiment->need == NEEDS_NO_DEVICE && !options->device_part);
        if (is_wanted(options, experiment) && can_run) {
            double now = seconds_now();
            double allowed = time_allowed(options->seconds, start + options->seconds - now,
                                          experiment->share / shares);
            shares -= experiment->share;
            show_progress(options, i);
            take_turn(
                &(Turn){options, experiment, report, now + stop_early * allowed, now + allowed});
        }
    }
    show_progress(options, COUNT_OF(experiments));
    compare_facts(report);
    json_object_set_new(report, "seconds", json_rounded(seconds_now() - start));
    return report;
}
