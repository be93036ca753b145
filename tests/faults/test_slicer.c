// The estimates of work, and the slicer on a simulated GPU whose clock is the test's.
#include "../api/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/link.h"
#include "devices/gpu/claims.h"
#include "devices/gpu/slicer.h"

uint64_t __wrap_monotonic_nanoseconds(void);

typedef struct Estimate {
    const char *body;
    int n;
    Work work;
} Estimate;

static void estimate(Arena *arena, void *context)
{
    Estimate *request = context;
    Text log = {.arena = arena};
    BuildOptions options;
    build_options_parse(arena, NULL, STAGE_BUILD, &options, &log);
    const char *source = text_format(arena,
                                     "kernel void k(int n, global int *v) { int i = "
                                     "get_global_id(0), s = v[i]; %s v[i] = s; }",
                                     request->body);
    CompileRequest compilation = {.source = {"test", source, strlen(source)},
                                  .options = &options,
                                  .target = &compute_compile_target,
                                  .is_whole_program = true};
    IrModule *module = compile_source(arena, &compilation, &log);
    assert_true(module && ir_finish_module(module, &log));
    WorkModel model =
        model_work(arena, prepare_kernel(arena, module->kernels.items[0], &(Variant){0}));
    const int arguments[4] = {request->n};
    request->work = estimate_work(&model, &(WorkInputs){(const uint8_t *)arguments, (size_t[3]){0},
                                                        (size_t[3]){1000, 1, 1}, (size_t[3]){0}});
}

static Work work_of(const char *body, int n)
{
    Estimate request = {.body = body, .n = n};
    Arena *arena = arena_create();
    assert_int_equal(arena_guard(arena, estimate, &request), ARENA_OK);
    arena_destroy(arena);
    return request.work;
}

static void estimates_follow_the_arguments(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        unsigned growth; // when n grows tenfold
        bool is_bounded;
        bool is_even;
    } cases[] = {
        {"s += n;", 1, true, true},
        {"for (int k = 0; k < n; k++) s = s * s + k;", 10, true, true},
        {"if (i < n) for (size_t k = 0; k != n; k++) s = s * s + 1;", 10, true, true},
        {"while (n--) s = s * s + 1;", 10, true, true},
        {"do s = s * s + 1; while ((n -= 3) > 0);", 10, true, true},
        {"for (float t = 0; t < n; t += 0.5f) s = s * s + 1;", 10, true, true},
        {"for (global int *p = v; p < v + n; p++) s += *p;", 10, true, true},
        {"for (int k = i; k < n; k += get_global_size(0)) s += v[k];", 10, true, true},
        {"for (int k = 0; k < n; k++) for (int j = 0; j < k; j++) s = s * s + j;", 100, true, true},
        {"for (int k = n; k > 0; k >>= 1) s = s * s + k;", 1, true, true},
        {"for (int k = 0; k < n && s != 7; k++) s = s * s + k;", 10, true, false},
        {"for (int k = 0; k < i * (n / 1000); k++) s = s * s + k;", 10, true, false},
        {"if (i > 500) for (int k = 0; k < n; k++) s = s * s + k;", 10, true, false},
        {"if (s) for (int k = 0; k < n; k++) s = s * s + k;", 10, true, false},
        {"for (int k = 0; k < v[0]; k++) s = s * s + k;", 1, false, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Work less = work_of(cases[i].body, 100000);
        Work more = work_of(cases[i].body, 1000000);
        double growth = more.steps / less.steps / cases[i].growth;
        if (growth < 0.9 || growth > 1.1 || more.is_bounded != cases[i].is_bounded ||
            more.is_even != cases[i].is_even) {
            fail_msg("%s: %g to %g steps, bounded %d, even %d", cases[i].body, less.steps,
                     more.steps, more.is_bounded, more.is_even);
        }
    }
}

static void an_unknown_loop_is_told_apart_by_its_arguments(void **state)
{
    (void)state;
    const char *body = "while (s % n != 1) s = s * s + 1;";
    assert_int_equal(work_of(body, 1030).kind, work_of(body, 1900).kind);
    assert_int_not_equal(work_of(body, 1030).kind, work_of(body, 100000).kind);
    assert_false(work_of(body, 1).may_wait);
    assert_true(work_of("while (atomic_add(v, 0) < n) s++;", 1).may_wait);
}

enum {
    GROUP = 256,
    WAIT_NANOSECONDS = 100000,
};

// Seconds are of the whole launch; a cell's share of them grows by `slope` from first to last.
typedef struct Simulation {
    Grid grid;
    double seconds;
    double slope;

    uint64_t next_cell;
    double unflushed;
    double longest_job;
    double now;
    unsigned waits;
} Simulation;

static Simulation simulation;
static Slicer slicer;
static Paces paces;

uint64_t __wrap_monotonic_nanoseconds(void)
{
    return (uint64_t)(simulation.now * 1e9);
}

static void flush(GpuDriver *driver)
{
    (void)driver;
    simulation.longest_job = MAX(simulation.longest_job, simulation.unflushed);
    simulation.now += simulation.unflushed;
    simulation.unflushed = 0;
}

static void finish(GpuDriver *driver)
{
    flush(driver);
    simulation.now += WAIT_NANOSECONDS * 1e-9;
    simulation.waits++;
}

static cl_int check(GpuDriver *driver, const char *doing, bool has_waited, DeviceError *error)
{
    (void)driver;
    (void)doing;
    (void)has_waited;
    (void)error;
    return CL_SUCCESS;
}

static void run_box(void *context, const Box *box)
{
    (void)context;
    const uint64_t *size = simulation.grid.size;
    uint64_t cells = 1;
    for (unsigned d = 0; d < 3; d++) {
        assert_in_range(box->size[d], 1, simulation.grid.largest_box[d]);
        assert_in_range(box->first[d] + box->size[d], 1, size[d]);
        cells *= box->size[d];
    }
    assert_in_range(cells, 1, simulation.grid.most_cells);
    assert_true(box->size[1] * box->size[2] == 1 || box->size[0] == size[0]);
    assert_true(box->size[2] == 1 || box->size[1] == size[1]);
    assert_int_equal(box->first[0] + size[0] * (box->first[1] + size[1] * box->first[2]),
                     simulation.next_cell);
    double total = (double)(size[0] * size[1] * size[2]);
    double middle = ((double)simulation.next_cell + (double)cells / 2) / total;
    simulation.unflushed +=
        simulation.seconds * (double)cells / total * (1 + simulation.slope * (2 * middle - 1));
    simulation.next_cell += cells;
    if (slicer.driver->overlaps_dispatches) {
        flush(slicer.driver);
    }
}

static void start_gpu(const char *renderer)
{
    static const DriverOps ops = {.flush = flush, .wait = finish, .check = check};
    static GpuDriver driver = {.ops = &ops};
    driver.family = find_gpu_family(renderer, "");
    driver.overlaps_dispatches = strstr(renderer, "NVIDIA") != NULL;
    slicer = slicer_create(&driver);
    paces = (Paces){0};
}

static Grid make_grid(uint64_t x, uint64_t y, uint64_t z, double item_steps)
{
    return (Grid){{x, y, z},
                  {65535, 65535, 65535},
                  UINT64_MAX,
                  GROUP,
                  {.steps = item_steps * GROUP, .is_bounded = true, .is_even = true}};
}

static void simulate(Grid grid, double seconds, double slope)
{
    simulation = (Simulation){.grid = grid, .seconds = seconds, .slope = slope};
    DeviceError error = {0};
    assert_ok(slicer_run(&slicer, &paces, &grid, run_box, NULL, &error));
    flush(slicer.driver);
    assert_int_equal(simulation.next_cell, grid.size[0] * grid.size[1] * grid.size[2]);
    if (simulation.longest_job > 0.25 || simulation.now > seconds * 1.01 + 0.001) {
        fail_msg("%g s took %g s, with a job of %g s", seconds, simulation.now,
                 simulation.longest_job);
    }
}

static void a_first_launch_is_sliced_on_slow_and_quick_gpus(void **state)
{
    (void)state;
    static const struct {
        const char *renderer;
        double steps_a_second;
    } gpus[] = {{"V3D", 2e9}, {"Mali", 1e10}, {"Mali", 1e12}, {"NVIDIA", 2e11}, {"NVIDIA", 3e13}};
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        Grid grid = make_grid(1000, 300, 1, 5 * gpus[i].steps_a_second / (1000 * 300 * GROUP));
        start_gpu(gpus[i].renderer);
        simulate(grid, 5, 0);
        start_gpu(gpus[i].renderer);
        grid.work.is_even = false;
        simulate(grid, 5, 1);
        simulate(grid, 5, -1);
        start_gpu(gpus[i].renderer);
        grid.work = (Work){.steps = GROUP};
        simulate(grid, 5, 0);
    }
}

static void a_short_launch_is_left_alone_until_it_grows(void **state)
{
    (void)state;
    start_gpu("NVIDIA");
    simulate(make_grid(1 << 18, 1, 1, 50), 0.0004, 0);
    assert_int_equal(simulation.waits, 0);
    simulate(make_grid(1 << 16, 1, 1, 1e4), 0.006, 0);
    assert_in_range(simulation.waits, 1, 4);
    simulate(make_grid(1 << 16, 1, 1, 1e4), 0.006, 0);
    assert_int_equal(simulation.waits, 0);
    simulate(make_grid(1 << 16, 1, 1, 1e7), 6, 0);
}

static void short_launches_do_not_pile_up_as_one_job(void **state)
{
    (void)state;
    start_gpu("V3D");
    simulation = (Simulation){.grid = make_grid(1000, 1, 1, 100), .seconds = 0.01};
    for (int i = 0; i < 200; i++) {
        simulation.next_cell = 0;
        assert_ok(slicer_run(&slicer, &paces, &simulation.grid, run_box, NULL, &(DeviceError){0}));
    }
    flush(slicer.driver);
    assert_true(simulation.longest_job < 0.25);
    assert_int_equal(simulation.waits, 0);
}

static void boxes_cover_any_grid_once(void **state)
{
    (void)state;
    unsigned short seed[3] = {1};
    for (int i = 0; i < 2000; i++) {
        Grid grid = make_grid(1, 1, 1, (double)(1L << nrand48(seed) % 24));
        for (unsigned d = 0; d < 3; d++) {
            grid.size[d] = 1 + (uint64_t)nrand48(seed) % 12;
            grid.largest_box[d] = 1 + (uint64_t)nrand48(seed) % 30;
        }
        grid.most_cells = 1 + (uint64_t)nrand48(seed) % 2000;
        start_gpu("V3D");
        simulate(grid, 0.2, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_follow_the_arguments),
        cmocka_unit_test(an_unknown_loop_is_told_apart_by_its_arguments),
        cmocka_unit_test(a_first_launch_is_sliced_on_slow_and_quick_gpus),
        cmocka_unit_test(a_short_launch_is_left_alone_until_it_grows),
        cmocka_unit_test(short_launches_do_not_pile_up_as_one_job),
        cmocka_unit_test(boxes_cover_any_grid_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
