// `anycl solve`: conjugate gradients on Matrix Market files.
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include <jansson.h>

#include "solver/host_math.h"
#include "tools/command/choose_device.h"
#include "tools/command/command.h"
#include "tools/command/solve/plot.h"
#include "tools/command/solve/system.h"

static const char help[] =
    "Usage: anycl solve A.mtx [OPTION...]\n"
    "\n"
    "Solves Ax = b by conjugate gradients, for a symmetric positive definite matrix in a Matrix\n"
    "Market file, which may be gzipped. The exit status is 1 unless it converges.\n"
    "\n"
    "  --rhs b.mtx          the right-hand side; by default Ax for a known x, and the error\n"
    "                       against that x is printed too\n"
    "  --tol T              stop when |b - Ax| / |b| is at most T (1e-8)\n"
    "  --max-iterations N   stop after so many (10,000 + 20 rows)\n"
    "  --preconditioner P   jacobi (the default) or chebyshev\n"
    "  --float              iterate in float and refine, even where the device has double\n"
    "  --device D           the first device, of any platform, whose name holds D\n"
    "  -o x.mtx             write the solution, if it converged\n"
    "  --json FILE          write the summary as JSON\n"
    "  --plot FILE.svg      draw the residual history\n"
    "\n"
    "A FILE of '-' is standard output; the summary then goes to standard error.\n";

enum {
    SOLUTION,
    JSON,
    PLOT,
    OUTPUT_COUNT,
    MOST_SAMPLES = 2048,
    GO_ON = -1,
};

static const double progress_interval = 0.1; // seconds

typedef struct Job {
    const char *matrix_path;
    const char *rhs_path;
    const char *device_part;
    const char *output_paths[OUTPUT_COUNT];
    anycl_solver_options solver_options;
    anycl_solve_options solve_options;

    anycl_csr matrix;
    double *b;
    double *x;
    char device_name[DEVICE_NAME_SIZE];
    Output outputs[OUTPUT_COUNT];

    Sample samples[MOST_SAMPLES + 1];
    size_t sample_count;
    bool shows_progress;
    double last_shown;

    anycl_solver_report report;
    bool is_double;
    double seconds;
} Job;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool parse_positive(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return !*end && isfinite(*value) && *value > 0;
}

static int take_option(Job *job, int option, char **argv)
{
    double count = 0;
    switch (option) {
    case 'r':
        job->rhs_path = optarg;
        return GO_ON;
    case 'd':
        job->device_part = optarg;
        return GO_ON;
    case 'o':
        job->output_paths[SOLUTION] = optarg;
        return GO_ON;
    case 'j':
        job->output_paths[JSON] = optarg;
        return GO_ON;
    case 'p':
        job->output_paths[PLOT] = optarg;
        return GO_ON;
    case 'f':
        job->solver_options.iterate_in_float = true;
        return GO_ON;
    case 't':
        if (!parse_positive(optarg, &job->solve_options.tolerance)) {
            return usage_error(&solve_command, "--tol takes a positive number, not '%s'", optarg);
        }
        return GO_ON;
    case 'm':
        if (!parse_positive(optarg, &count) || count != floor(count)) {
            return usage_error(&solve_command, "--max-iterations takes a count, not '%s'", optarg);
        }
        job->solve_options.max_iterations = (size_t)fmin(count, UINT32_MAX);
        return GO_ON;
    case 'c':
        if (strcasecmp(optarg, "chebyshev") == 0) {
            job->solver_options.preconditioner = ANYCL_CHEBYSHEV;
        } else if (strcasecmp(optarg, "jacobi") != 0) {
            return usage_error(&solve_command,
                               "--preconditioner takes jacobi or chebyshev, not '%s'", optarg);
        }
        return GO_ON;
    default:
        return other_option(&solve_command, option, argv);
    }
}

static int parse_arguments(Job *job, int argc, char **argv)
{
    static const struct option options[] = {
        {"rhs", required_argument, NULL, 'r'},
        {"tol", required_argument, NULL, 't'},
        {"max-iterations", required_argument, NULL, 'm'},
        {"preconditioner", required_argument, NULL, 'c'},
        {"float", no_argument, NULL, 'f'},
        {"device", required_argument, NULL, 'd'},
        {"output", required_argument, NULL, 'o'},
        {"json", required_argument, NULL, 'j'},
        {"plot", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    job->solve_options.tolerance = 1e-8;
    for (int option = 0; (option = getopt_long(argc, argv, ":ho:", options, NULL)) != -1;) {
        int status = take_option(job, option, argv);
        if (status != GO_ON) {
            return status;
        }
    }
    if (optind != argc - 1) {
        return usage_error(&solve_command, "solve takes one matrix file");
    }
    job->matrix_path = argv[optind];
    return GO_ON;
}

static double known_solution(size_t index)
{
    return fmod(0.618034 * (double)index, 1);
}

static bool read_system(Job *job)
{
    if (!read_matrix(job->matrix_path, &job->matrix)) {
        return false;
    }
    size_t rows = job->matrix.rows;
    job->b = calloc(rows, sizeof *job->b);
    job->x = calloc(rows, sizeof *job->x);
    if (!job->b || !job->x) {
        failure("out of memory");
        return false;
    }
    if (job->rhs_path) {
        return read_vector(job->rhs_path, rows, job->b);
    }
    for (size_t i = 0; i < rows; i++) {
        job->x[i] = known_solution(i);
    }
    host_multiply(&job->matrix, job->x, job->b);
    return true;
}

static void add_sample(Job *job, size_t iterations, double residual)
{
    if (job->sample_count == MOST_SAMPLES) {
        job->sample_count /= 2;
        for (size_t i = 0; i < job->sample_count; i++) {
            job->samples[i] = job->samples[2 * i];
        }
    }
    job->samples[job->sample_count++] = (Sample){iterations, residual};
}

static bool note_progress(void *context, size_t iterations, double residual)
{
    Job *job = context;
    add_sample(job, iterations, residual);
    if (job->shows_progress && now() - job->last_shown > progress_interval) {
        fprintf(stderr, "\riteration %zu, residual %.2e\033[K", iterations, residual);
        job->last_shown = now();
    }
    return true;
}

// False if there is no result to give.
static bool solve(Job *job)
{
    job->solver_options.device = choose_device(job->device_part, job->device_name);
    if (!job->solver_options.device) {
        return false;
    }
    job->solve_options.progress = note_progress;
    job->solve_options.user_data = job;
    job->shows_progress = isatty(STDERR_FILENO);
    add_sample(job, 0, 1);
    anycl_solver *solver =
        anycl_solver_for_matrix(&job->matrix, &job->solver_options, &job->report);
    if (solver) {
        double start = now();
        job->report = anycl_solve(solver, job->b, job->x, &job->solve_options);
        job->seconds = now() - start;
        job->is_double = anycl_solver_is_double(solver);
        anycl_solver_destroy(solver);
    }
    if (job->last_shown > 0) {
        fputs("\r\033[K", stderr);
    }
    if (!solver || job->report.status >= ANYCL_SOLVER_BAD_INPUT) {
        failure("%s: %s", job->matrix_path, job->report.message);
        return false;
    }
    add_sample(job, job->report.iterations, job->report.relative_residual);
    return true;
}

static double relative_error(const Job *job)
{
    double error = 0;
    double size = 0;
    for (size_t i = 0; i < job->matrix.rows; i++) {
        error += pow(job->x[i] - known_solution(i), 2);
        size += pow(known_solution(i), 2);
    }
    return sqrt(size > 0 ? error / size : error);
}

static void print_summary(const Job *job)
{
    FILE *out = stdout;
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        out = job->output_paths[i] && strcmp(job->output_paths[i], "-") == 0 ? stderr : out;
    }
    size_t rows = job->matrix.rows;
    fprintf(out, "matrix             %zu rows, %d nonzeros\n", rows, job->matrix.row_starts[rows]);
    fprintf(out, "device             %s\n", job->device_name);
    fprintf(out, "method             %s, in %s\n",
            job->solver_options.preconditioner == ANYCL_CHEBYSHEV ? "Chebyshev" : "Jacobi",
            job->is_double ? "double" : "float with refinement");
    fprintf(out, "result             %s\n", job->report.message);
    fprintf(out, "iterations         %zu\n", job->report.iterations);
    fprintf(out, "relative residual  %.3g\n", job->report.relative_residual);
    if (!job->rhs_path) {
        fprintf(out, "relative error     %.3g\n", relative_error(job));
    }
    fprintf(out, "seconds            %.3g\n", job->seconds);
    fflush(out);
}

static void write_json(const Job *job, FILE *out)
{
    const anycl_solver_report *report = &job->report;
    json_t *summary = json_object();
    json_object_set_new(summary, "converged",
                        json_boolean(report->status == ANYCL_SOLVER_CONVERGED));
    json_object_set_new(summary, "iterations", json_integer((json_int_t)report->iterations));
    json_object_set_new(summary, "relative_residual", json_real(report->relative_residual));
    json_object_set_new(summary, "seconds", json_real(job->seconds));
    json_object_set_new(summary, "device", json_string(job->device_name));
    json_object_set_new(summary, "reason", json_string(report->message));
    if (!job->rhs_path) {
        json_object_set_new(summary, "relative_error", json_real(relative_error(job)));
    }
    json_dumpf(summary, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(summary);
}

static bool write_outputs(Job *job)
{
    Output *outputs = job->outputs;
    bool are_written = true;
    if (outputs[SOLUTION].stream && job->report.status == ANYCL_SOLVER_CONVERGED) {
        write_vector(outputs[SOLUTION].stream, job->matrix.rows, job->x);
        are_written &= output_finish(&outputs[SOLUTION]);
    }
    if (outputs[JSON].stream) {
        write_json(job, outputs[JSON].stream);
        are_written &= output_finish(&outputs[JSON]);
    }
    if (outputs[PLOT].stream) {
        write_plot(outputs[PLOT].stream, job->samples, job->sample_count,
                   job->solve_options.tolerance);
        are_written &= output_finish(&outputs[PLOT]);
    }
    return are_written;
}

static int carry_out(Job *job)
{
    if (!read_system(job)) {
        return EXIT_FAILED;
    }
    for (int i = 0; i < OUTPUT_COUNT; i++) { // before the solve, which may be long
        if (job->output_paths[i] && !output_open(&job->outputs[i], job->output_paths[i])) {
            return EXIT_FAILED;
        }
    }
    if (!solve(job)) {
        return EXIT_FAILED;
    }
    print_summary(job);
    if (!write_outputs(job)) {
        return EXIT_FAILED;
    }
    if (job->report.status != ANYCL_SOLVER_CONVERGED) {
        return failure("did not converge to %g: %s; the residual is %.3g after %zu iterations",
                       job->solve_options.tolerance, job->report.message,
                       job->report.relative_residual, job->report.iterations);
    }
    return EXIT_DONE;
}

static int run(int argc, char **argv)
{
    Job job = {0};
    int status = parse_arguments(&job, argc, argv);
    status = status == GO_ON ? carry_out(&job) : status;
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        output_discard(&job.outputs[i]);
    }
    free_matrix(&job.matrix);
    free(job.b);
    free(job.x);
    return status;
}

const Command solve_command = {"solve", "Solve a sparse system by conjugate gradients", help, run};
