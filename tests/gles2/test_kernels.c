// test_gles2_kernels [--sloppy] [--save FOLDER] FILE.cl...
//
// Runs the launches that the files' comments describe on gles2, which may not fall back, and on the
// CPU. A comment before a kernel reads `// global X Y Z`, and then any of `, local X Y Z`,
// `, offset X Y Z`, `, values N...`, `, aliased` and `, sub_buffers`. With `, refused "TEXT"` the
// launch must fail with that text and the number of the next line that ends in `// here`.
// Some checks of transfers and of the number of shaders follow.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/discovery.h"
#include "comparison.h"
#include "runtime/executor.h"
#include "spy.h"

enum {
    EXIT_NO_DEVICE = 77,
    LONGEST_FILE = 1 << 16,
};

static Side sides[2];
static unsigned failure_count;

static void expect(bool holds, const char *subject, const char *complaint)
{
    if (!holds) {
        printf("%s: %s\n", subject, complaint);
        failure_count++;
    }
}

static unsigned read_numbers(const char *line, const char *key, long *numbers, unsigned limit)
{
    const char *at = strstr(line, key);
    unsigned count = 0;
    for (char *end = at ? (char *)at + strlen(key) : NULL; end && *end == ' ' && count < limit;) {
        numbers[count++] = strtol(end, &end, 10);
    }
    return count;
}

static unsigned read_sizes(const char *line, const char *key, size_t sizes[3])
{
    long numbers[3];
    unsigned count = read_numbers(line, key, numbers, 3);
    for (unsigned i = 0; i < count; i++) {
        sizes[i] = (size_t)numbers[i];
    }
    return count;
}

// A kernel's name is the last word before its parenthesis, or else a macro's first argument.
static TestLaunch read_launch(const char *line, const char *rest)
{
    TestLaunch launch = {.is_aliased = strstr(line, "aliased") != NULL,
                         .uses_sub_buffers = strstr(line, "sub_buffers") != NULL};
    launch.dimensions = read_sizes(line, "global", launch.global);
    read_sizes(line, "local", launch.local);
    read_sizes(line, "offset", launch.offset);
    long values[COUNT_OF(launch.values)];
    for (unsigned i = read_numbers(line, "values", values, COUNT_OF(values)); i-- > 0;) {
        launch.values[i] = (cl_int)values[i];
    }
    while (strncmp(rest, "//", 2) == 0) {
        rest = strchr(rest, '\n') + 1;
    }
    if (sscanf(rest, "kernel void %63[^(]", launch.kernel) != 1) {
        sscanf(rest, "%*[A-Z_](%63[^,]", launch.kernel);
    }
    return launch;
}

static void run_comment(const char *source, const char *comment)
{
    char line[128];
    snprintf(line, sizeof line, "%.*s", (int)strcspn(comment, "\n"), comment);
    TestLaunch launch = read_launch(line, comment);
    const char *fault = compare_launch(sides, &launch);
    char reason[64];
    const char *refusal = strstr(line, "refused");
    if (!refusal || sscanf(refusal, "refused \"%63[^\"]", reason) != 1) {
        expect(!fault, launch.kernel, fault);
        return;
    }
    unsigned number = 1;
    for (const char *at = strstr(comment, "// here"); at > source; at--) {
        number += *at == '\n';
    }
    char place[16];
    snprintf(place, sizeof place, ":%u: ", number);
    expect(fault && strstr(fault, reason) && strstr(fault, place), launch.kernel,
           fault ? fault : "it was not refused");
}

static void run_file(const char *path)
{
    static char source[LONGEST_FILE];
    FILE *file = fopen(path, "r");
    source[file ? fread(source, 1, sizeof source - 1, file) : 0] = '\0';
    bool is_built = file && fclose(file) == 0 && build_on_sides(sides, source);
    expect(is_built, path, "it cannot be built");
    for (const char *at = source; is_built && (at = strstr(at, "\n// global ")); at++) {
        run_comment(source, at + 1);
    }
}

static const char counting_source[] =
    "kernel void step(global int *v, int amount) { v[get_global_id(0)] += amount; }\n"
    "kernel void walk(global int *v, global const int *ends) {\n"
    "    int i = get_global_id(0), sum = v[i];\n"
    "    for (int k = 0; k < ends[i]; k++) { sum += k & 1; }\n"
    "    v[i] = sum; }\n"
    "kernel void long_loop(global uint *v, int rounds) {\n"
    "    uint x = get_global_id(0);\n"
    "    for (int k = 0; k < rounds; k++) { x = x * 1664525 + k; }\n"
    "    v[get_global_id(0)] = x; }\n"
    "kernel void turns(global int *v, int rounds) {\n"
    "    int i = get_global_id(0), sum = 0;\n"
    "    for (int turn = 0; turn < v[i] % 2 + 9; turn++) {\n"
    "        for (int k = 0; k < (i > 50 && i % 8 == turn ? rounds : 0); k++) { sum += k & 1; } }\n"
    "    v[i] = sum; }\n"
    "kernel void grow(global float *v) { *v = exp(*v); }\n";

static void launch_steps(cl_kernel step, cl_kernel walk, cl_int count, size_t size)
{
    for (cl_int i = 0; i < count; i++) {
        clSetKernelArg(step, 1, sizeof i, &i);
        clEnqueueNDRangeKernel(sides[0].queue, step, 1, NULL, &size, NULL, 0, NULL, NULL);
        clEnqueueNDRangeKernel(sides[0].queue, walk, 1, NULL, &size, NULL, 0, NULL, NULL);
    }
    clFinish(sides[0].queue);
}

// The only transfers allowed are the trial of each new shader and, on a driver with a cap, the
// check of a loop whose bound is in memory.
static void check_dependent_launches(void)
{
    enum {
        SIZE = 100,
        STEPS = 500
    };
    cl_int values[SIZE];
    for (int i = 0; i < SIZE; i++) {
        values[i] = i % 8;
    }
    cl_kernel step = clCreateKernel(sides[0].program, "step", NULL);
    cl_kernel walk = clCreateKernel(sides[0].program, "walk", NULL);
    cl_mem buffers[2];
    for (cl_uint i = 0; i < 2; i++) {
        buffers[i] =
            clCreateBuffer(sides[0].context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
        clSetKernelArg(walk, i, sizeof(cl_mem), &buffers[i]);
    }
    clSetKernelArg(step, 0, sizeof(cl_mem), &buffers[0]);
    launch_steps(step, walk, 1, SIZE);
    Spy before = spy;
    launch_steps(step, walk, STEPS, SIZE);
    unsigned trials = spy.shader_count - before.shader_count;
    expect(spy.draw_count == before.draw_count + 2 * STEPS + trials, "steps",
           "a launch is not one draw");
    expect(spy.read_count == before.read_count + trials, "steps", "something was read back");
    expect(trials <= 7, "steps", "too many shaders were made");

    clEnqueueReadBuffer(sides[0].queue, buffers[0], CL_TRUE, 0, sizeof values, values, 0, NULL,
                        NULL);
    for (int i = 0; i < SIZE; i++) {
        expect(values[i] == i % 8 + STEPS * (STEPS - 1) / 2 + (STEPS + 1) * (i % 8 / 2), "steps",
               "a sum is wrong");
    }
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(step);
    clReleaseKernel(walk);
}

static void check_long_loops(const Canvas *canvas)
{
    // The first has its bound as a constant, and the others as a uniform.
    for (cl_int rounds = 80000; rounds >= 60000; rounds -= 10000) {
        TestLaunch launch = {"long_loop", 1, {256}, .values = {rounds}};
        const char *fault = compare_launch(sides, &launch);
        uint32_t cap = canvas->facts.target.loop_cap;
        bool is_too_long = cap != 0 && (uint32_t)rounds >= cap;
        expect(is_too_long ? fault && strstr(fault, ":8: loops go round") : !fault, "long_loop",
               fault ? fault : "it was not refused");
    }
    // No work-item goes round as often as llvmpipe allows, but neighbours together do.
    const char *fault = compare_launch(sides, &(TestLaunch){"turns", 1, {64}, .values = {20000}});
    expect(!fault || strstr(fault, "loops go round"), "turns", fault);
}

static void check_truncating_gpu(Canvas *canvas)
{
    canvas->facts.target.rounds_to_nearest = false;
    const char *fault = compare_launch(sides, &(TestLaunch){"grow", 1, .global = {1}});
    expect(!fault, "grow", fault);
}

int main(int argc, char **argv)
{
    if (!open_sides(sides)) {
        return EXIT_NO_DEVICE;
    }
    // The first launch starts the device.
    bool is_started = build_on_sides(sides, counting_source) &&
                      !compare_launch(sides, &(TestLaunch){"long_loop", 1, {1}, .values = {1}});
    if (!is_started) {
        puts(sides[0].report);
        return EXIT_FAILURE;
    }
    const GpuSession *session = discover_devices()->offered.items[0]->device.state;
    Canvas *canvas = session->engine;
    spy_on(canvas);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--sloppy") == 0) {
            spy.sloppiness = (Sloppiness){.ulps = -4, .sample_tenths = 1, .truncates = true};
        } else if (strcmp(argv[i], "--save") == 0) {
            spy.folder = argv[++i];
        } else {
            run_file(argv[i]);
        }
    }
    build_on_sides(sides, counting_source);
    check_dependent_launches();
    check_long_loops(canvas);
    check_truncating_gpu(canvas);
    close_sides(sides);
    printf("%u shaders, %u failures\n", spy.shader_count, failure_count);
    return failure_count > 0;
}
