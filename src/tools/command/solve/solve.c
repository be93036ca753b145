// `anycl solve`: solves a sparse system from Matrix Market files.
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "tools/command/choose_device.h"
#include "tools/command/command.h"
#include "tools/command/solve/plot.h"
#include "tools/command/solve/summary.h"
#include "tools/command/solve/system.h"

static const char help[] =
    "Usage: anycl solve A.mtx [OPTION...]\n"
    "\n"
    "Solves Ax = b for a square matrix in a Matrix Market file, which may be compressed or be in\n"
    "a SuiteSparse archive. The exit status is 1 unless it converges.\n"
    "\n"
    "  --rhs FILE           one or more right-hand sides, as Matrix Market or in plain columns; "
    "by\n"
    "                       default Ax for a known x, and the error against that x is printed too\n"
    "  --tol T              stop when |b - Ax| / |b| is at most T (1e-8)\n"
    "  --max-iterations N   stop after so many (10,000 + 20 rows)\n"
    "  --method M           cg or bicgstab; by default chosen from the matrix\n"
    "  --preconditioner P   multigrid, jacobi, chebyshev or inverse; by default chosen too\n"
    "  --no-condition       do not estimate the condition, which costs about another solve\n"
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
    bool skips_condition;
    Vectors b;
    Vectors x;
    size_t column; // how many right-hand sides have been tried
    char device_name[DEVICE_NAME_SIZE];
    Output outputs[OUTPUT_COUNT];

    Sample samples[MOST_SAMPLES + 1];
    size_t sample_count;
    bool shows_progress;
    double last_shown;

    Summary summary;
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

static int take_method(Job *job)
{
    for (anycl_method method = 0; method <= ANYCL_BICGSTAB; method++) {
        if (strcasecmp(optarg, anycl_method_name(method)) == 0) {
            job->solver_options.method = method;
            return GO_ON;
        }
    }
    return usage_error(&solve_command, "--method takes cg or bicgstab, not '%s'", optarg);
}

static int take_preconditioner(Job *job)
{
    for (anycl_preconditioner kind = 0; kind < ANYCL_CALLERS; kind++) {
        if (strcasecmp(optarg, anycl_preconditioner_name(kind)) == 0) {
            job->solver_options.preconditioner = kind;
            return GO_ON;
        }
    }
    return usage_error(&solve_command,
                       "--preconditioner takes multigrid, jacobi, chebyshev or inverse, not '%s'",
                       optarg);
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
        return take_preconditioner(job);
    case 'e':
        return take_method(job);
    case 'n':
        job->skips_condition = true;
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
        {"method", required_argument, NULL, 'e'},
        {"no-condition", no_argument, NULL, 'n'},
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

static bool allocate_vectors(Vectors *vectors, size_t rows, size_t count)
{
    *vectors = (Vectors){count, calloc(rows * count, sizeof(double))};
    if (!vectors->values) {
        failure("out of memory");
    }
    return vectors->values != NULL;
}

static bool read_system(Job *job)
{
    if (!read_matrix(job->matrix_path, &job->matrix)) {
        return false;
    }
    size_t rows = job->matrix.rows;
    if (job->rhs_path ? !read_vectors(job->rhs_path, rows, &job->b)
                      : !allocate_vectors(&job->b, rows, 1)) {
        return false;
    }
    if (!job->rhs_path) {
        make_right_hand_side(&job->matrix, job->b.values);
    }
    return allocate_vectors(&job->x, rows, job->b.count);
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
    iterations += job->summary.report.iterations;
    add_sample(job, iterations, residual);
    if (job->shows_progress && now() - job->last_shown > progress_interval) {
        fprintf(stderr, "\riteration %zu, residual %.2e\033[K", iterations, residual);
        job->last_shown = now();
    }
    return true;
}

static double relative_error(const Job *job)
{
    double error = 0;
    double size = 0;
    for (size_t i = 0; i < job->matrix.rows; i++) {
        error += pow(job->x.values[i] - known_solution(i), 2);
        size += pow(known_solution(i), 2);
    }
    return sqrt(size > 0 ? error / size : error);
}

// Solves for one right-hand side, and merges its report into the summary's.
static void solve_column(Job *job, anycl_solver *solver, size_t column)
{
    const double *b = job->b.values + column * job->matrix.rows;
    double *x = job->x.values + column * job->matrix.rows;
    Summary *summary = &job->summary;
    const anycl_solver_report before = summary->report;
    add_sample(job, before.iterations, 1);
    double start = now();
    anycl_solver_report report = anycl_solve(solver, b, x, &job->solve_options);
    summary->solve_seconds += now() - start;

    bool has_answer =
        report.status == ANYCL_SOLVER_CONVERGED || report.status == ANYCL_SOLVER_STAGNATED;
    if (has_answer && !job->skips_condition) { // in a solve with nothing to do, to time it apart
        const anycl_solve_options estimating = {
            .tolerance = INFINITY, .warm_start = true, .estimate_condition = true};
        anycl_solver_report estimate = anycl_solve(solver, b, x, &estimating);
        report.condition = estimate.condition;
        report.error_bound = fmax(estimate.error_bound, before.error_bound);
    }
    report.iterations += before.iterations;
    add_sample(job, report.iterations, report.relative_residual);
    report.relative_residual = fmax(report.relative_residual, before.relative_residual);
    summary->report = report;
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
    Summary *summary = &job->summary;
    *summary = (Summary){
        .rows = job->matrix.rows,
        .entries = (size_t)job->matrix.row_starts[job->matrix.rows],
        .right_hand_sides = job->b.count,
        .device = job->device_name,
    };
    anycl_solver_report *report = &summary->report;
    double start = now();
    anycl_solver *solver = anycl_solver_for_matrix(&job->matrix, &job->solver_options, report);
    summary->set_up_seconds = now() - start;
    for (; solver && job->column < job->b.count && report->status == ANYCL_SOLVER_CONVERGED;
         job->column++) {
        solve_column(job, solver, job->column);
    }
    summary->is_double = solver && anycl_solver_is_double(solver);
    summary->relative_error = job->rhs_path ? -1 : relative_error(job);
    anycl_solver_destroy(solver);
    if (job->last_shown > 0) {
        fputs("\r\033[K", stderr);
    }
    if (!solver || report->status == ANYCL_SOLVER_BAD_INPUT ||
        report->status == ANYCL_SOLVER_DEVICE_ERROR ||
        report->status == ANYCL_SOLVER_OUT_OF_MEMORY) {
        failure("%s: %s", job->matrix_path, report->message);
        return false;
    }
    return true;
}

static FILE *summary_stream(const Job *job)
{
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (job->output_paths[i] && strcmp(job->output_paths[i], "-") == 0) {
            return stderr;
        }
    }
    return stdout;
}

static bool write_outputs(Job *job)
{
    Output *outputs = job->outputs;
    bool are_written = true;
    if (outputs[SOLUTION].stream && job->summary.report.status == ANYCL_SOLVER_CONVERGED) {
        write_vectors(outputs[SOLUTION].stream, job->matrix.rows, &job->x);
        are_written &= output_finish(&outputs[SOLUTION]);
    }
    if (outputs[JSON].stream) {
        write_summary_as_json(outputs[JSON].stream, &job->summary);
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
    print_summary(summary_stream(job), &job->summary);
    if (!write_outputs(job)) {
        return EXIT_FAILED;
    }
    const anycl_solver_report *report = &job->summary.report;
    if (report->status != ANYCL_SOLVER_CONVERGED) {
        char which[64] = "";
        if (job->b.count > 1) {
            snprintf(which, sizeof which, "right-hand side %zu ", job->column);
        }
        return failure("%sdid not converge to %g: %s; the residual is %.3g after %zu iterations",
                       which, job->solve_options.tolerance, report->message,
                       report->relative_residual, report->iterations);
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
    free(job.b.values);
    free(job.x.values);
    return status;
}

const Command solve_command = {"solve", "Solve a sparse linear system", help, run};
