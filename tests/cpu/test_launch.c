// How launches move from the interpreter to native code, and to its rival. The native engine is
// played by this file, so that the code arrives at a known moment and leaves its own mark on the
// results.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/link.h"
#include "devices/cpu/contest.h"
#include "devices/cpu/cpu.h"
#include "devices/cpu/machine.h"
#include "devices/cpu/native/native.h"
#include "runtime/settings.h"

enum {
    WIDTH = 1031,
    HEIGHT = 257,
    INTERPRETED = 1,
    NATIVE = 16,
    MANY_ROUNDS = 100, // far more than a millisecond in all
    RIVAL_SCRATCH_SIZE = 2 << 20,
    PATIENCE_SECONDS = 20,
};

static const char source[] =
    "kernel void mark(global uint *marks, int rounds) {"
    "    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);"
    "    uint odd = 2 * i + 1;"
    "    for (int k = 0; k < rounds; k++) odd = odd * odd + 2;"
    "    marks[i] += odd & 1;"
    "}";

struct NativeCode {
    bool is_cached;
    bool compiles_quickly;
    bool has_rival;
    bool is_chained;
    size_t stack_size;
    NativeStatus outcome;
    unsigned requests;
    unsigned releases;
};

static NativeCode engine;
static NativeCode rival;
static atomic_uint rival_calls;
static atomic_size_t groups_done;
static atomic_size_t waiters;
static atomic_bool has_waited_in_vain;

static void wait_until(const atomic_size_t *count, uint64_t least)
{
    uint64_t deadline = machine_nanoseconds() + PATIENCE_SECONDS * UINT64_C(1000000000);
    while (*count < least && !has_waited_in_vain) {
        sched_yield();
        if (machine_nanoseconds() > deadline) {
            has_waited_in_vain = true;
        }
    }
}

// As in a chained scan, each group waits for those before it. The first lets one begin to.
static void wait_for_earlier_groups(uint64_t group)
{
    if (group > 0) {
        waiters++;
        wait_until(&groups_done, group);
    } else if (settings()->threads > 1) {
        wait_until(&waiters, 1);
    }
}

static void mark_natively(const GroupContext *context, uint64_t x, uint64_t y, uint64_t z,
                          uint64_t count)
{
    (void)z;
    const uint64_t *size = context->local_size;
    uint32_t *marks;
    memcpy(&marks, context->arguments, sizeof marks);
    if (engine.is_chained) {
        wait_for_earlier_groups(y * context->group_count[0] + x);
    }
    for (uint64_t row = y * size[1]; row < (y + 1) * size[1]; row++) {
        for (uint64_t column = x * size[0]; column < (x + count) * size[0]; column++) {
            marks[row * context->global_size[0] + column] += NATIVE;
        }
    }
    groups_done += (size_t)count;
}

static void mark_as_rival(const GroupContext *context, uint64_t x, uint64_t y, uint64_t z,
                          uint64_t count)
{
    ((uint8_t *)context->scratch)[RIVAL_SCRATCH_SIZE - 1] = 0;
    rival_calls++;
    mark_natively(context, x, y, z, count);
}

NativeCode *native_find_cached(const DeviceKernel *kernel, const Variant *variant)
{
    (void)kernel;
    (void)variant;
    return engine.is_cached ? &engine : NULL;
}

bool native_has_source(const DeviceKernel *kernel)
{
    (void)kernel;
    return false;
}

bool native_compiles_quickly(void)
{
    return engine.compiles_quickly;
}

NativeCode *native_request(const DeviceKernel *kernel, const Variant *variant)
{
    (void)kernel;
    engine.requests++;
    return variant->options.tile_rule == TILES_OF_RIVAL ? &rival : &engine;
}

NativeStatus native_poll(NativeCode *code, NativeEntry *entry)
{
    *entry = (NativeEntry){mark_natively, .scratch_size = 1 << 20, .has_rival = engine.has_rival};
    if (code == &rival) {
        *entry = (NativeEntry){mark_as_rival, .scratch_size = RIVAL_SCRATCH_SIZE,
                               .stack_size = rival.stack_size};
    }
    return code->outcome;
}

NativeStatus native_wait(NativeCode *code, NativeEntry *entry)
{
    return native_poll(code, entry);
}

void native_release(NativeCode *code)
{
    engine.releases += code != NULL;
}

void native_stop(void)
{
}

typedef struct Fixture {
    Arena *arena;
    Device device;
    BuildOptions options;
    DeviceKernel kernel;
    uint32_t marks[WIDTH * HEIGHT];
} Fixture;

static void compile(Arena *arena, void *context)
{
    Fixture *fixture = context;
    Text log = {.arena = arena};
    assert_true(build_options_parse(arena, NULL, STAGE_BUILD, &fixture->options, &log));
    CompileRequest request = {
        .source = {"mark.cl", source, strlen(source)},
        .options = &fixture->options,
        .target = &fixture->device.info.target,
        .is_whole_program = true,
    };
    IrModule *module = compile_source(arena, &request, &log);
    assert_true(module && ir_finish_module(module, &log));
    fixture->kernel =
        (DeviceKernel){module, module->kernels.items[0], .options = &fixture->options};
}

static int set_up(void **state)
{
    Fixture *fixture = calloc(1, sizeof *fixture);
    DeviceError error;
    *state = fixture;
    engine = (NativeCode){.outcome = NATIVE_READY};
    rival = engine;
    rival_calls = 0;
    cpu_describe(&fixture->device);
    fixture->arena = arena_create();
    return arena_guard(fixture->arena, compile, fixture) != ARENA_OK ||
           fixture->device.ops->start(&fixture->device, &error) != CL_SUCCESS;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    fixture->device.ops->forget_kernel(&fixture->device, &fixture->kernel);
    fixture->device.ops->stop(&fixture->device);
    arena_destroy(fixture->arena);
    free(fixture);
    return engine.releases != engine.requests + engine.is_cached;
}

// Checks that each work-item ran once, and returns how many ran as native code.
static size_t launch(Fixture *fixture, size_t width, size_t height, uint64_t rounds)
{
    size_t checked = MIN(COUNT_OF(fixture->marks), 2 * width * height);
    memset(fixture->marks, 0, checked * sizeof *fixture->marks);
    groups_done = 0;
    waiters = 0;
    uint64_t arguments[] = {0, rounds};
    Launch request = {
        .kernel = &fixture->kernel,
        .dimensions = 2,
        .global_size = {width, height, 1},
        .argument_block = (const uint8_t *)arguments,
        .memory = (LaunchMemory[]){{.host = fixture->marks, .size = sizeof fixture->marks}, {0}},
        .may_write = (bool[]){true, false},
    };
    DeviceError error;
    assert_int_equal(fixture->device.ops->launch(&fixture->device, &request, &error), CL_SUCCESS);
    size_t native_count = 0;
    for (size_t i = 0; i < checked; i++) {
        bool is_native = fixture->marks[i] == NATIVE;
        assert_int_equal(fixture->marks[i], i >= width * height ? 0
                                            : is_native         ? NATIVE
                                                                : INTERPRETED);
        native_count += is_native;
    }
    return native_count;
}

static void a_long_launch_changes_engine(void **state)
{
    size_t native_count = launch(*state, WIDTH, HEIGHT, MANY_ROUNDS);
    assert_true(native_count < WIDTH * HEIGHT);
    // The calling thread makes the change, so it may come late if others can do all the work.
    assert_true(native_count > 0 || settings()->threads > 1);
    for (unsigned tries = 0; tries < 100 && native_count < WIDTH * HEIGHT; tries++) {
        native_count = launch(*state, WIDTH, HEIGHT, MANY_ROUNDS);
    }
    assert_int_equal(native_count, WIDTH * HEIGHT);
    assert_int_equal(engine.requests, 1);
}

static void a_long_launch_waits_for_a_quick_compiler(void **state)
{
    engine.compiles_quickly = true;
    assert_int_equal(launch(*state, WIDTH, HEIGHT, 1), WIDTH * HEIGHT);
    assert_int_equal(engine.requests, 1);
}

static void one_item_waits_only_if_its_loop_is_long(void **state)
{
    engine.compiles_quickly = true;
    assert_int_equal(launch(*state, 1, 1, 3), 0);
    assert_int_equal(launch(*state, 1, 1, 1000000), 1);
}

static void cached_code_runs_from_the_start(void **state)
{
    engine.is_cached = true;
    assert_int_equal(launch(*state, WIDTH, HEIGHT, 1), WIDTH * HEIGHT);
    assert_int_equal(engine.requests, 0);
}

static void failed_code_is_not_asked_for_again(void **state)
{
    engine.outcome = NATIVE_FAILED;
    for (unsigned tries = 0; tries < 100 && engine.requests == 0; tries++) {
        assert_int_equal(launch(*state, WIDTH, HEIGHT, MANY_ROUNDS), 0);
    }
    assert_int_equal(launch(*state, WIDTH, HEIGHT, 1), 0);
    assert_int_equal(engine.requests, 1);
}

// More shapes than the kernel keeps variants for, and costs that the last launch does not foretell.
static void every_shape_is_covered(void **state)
{
    engine.outcome = NATIVE_PENDING;
    for (size_t i = 1; i < 60; i++) {
        launch(*state, i * i % 97 + 1, i * 7 % 40 + 1, 0);
        launch(*state, i * i % 97 + 1, i * 7 % 40 + 1, i % 4 ? 0 : MANY_ROUNDS);
    }
}

static void each_item_runs_once_during_a_trial(void **state)
{
    engine.compiles_quickly = true;
    engine.has_rival = true;
    for (unsigned tries = 0; tries < 1000 && rival_calls < 6; tries++) {
        assert_int_equal(launch(*state, WIDTH, HEIGHT, 1), WIDTH * HEIGHT);
    }
    assert_true(rival_calls >= 6);
    assert_int_equal(engine.requests, 2);
}

static void a_trial_holds_up_no_group_that_others_wait_for(void **state)
{
    engine.is_chained = true;
    each_item_runs_once_during_a_trial(state);
    assert_false(has_waited_in_vain);
}

static void a_rival_that_has_no_room_is_left_out(void **state)
{
    engine.compiles_quickly = true;
    engine.has_rival = true;
    rival.stack_size = SIZE_MAX / 2;
    for (unsigned after_request = 0; after_request < 5; after_request += engine.requests == 2) {
        assert_int_equal(launch(*state, WIDTH, HEIGHT, 1), WIDTH * HEIGHT);
    }
    assert_int_equal(rival_calls, 0);
}

// Reports chunks of a millisecond, each fifth as if the system had interrupted it. Returns how many
// the rival got.
static unsigned report_chunks(Contest *contest, unsigned count, double rivals_cost)
{
    unsigned of_rival = 0;
    for (unsigned i = 0; i < count; i++) {
        bool is_in_trial = contest->state == CONTEST_IN_TRIAL;
        const NativeEntry *entry = is_in_trial ? contest_turn(contest) : contest->leader;
        bool is_rival = entry->function == mark_as_rival;
        of_rival += is_rival;
        contest_report(contest, 1e6, (is_rival ? rivals_cost : 1) * (i % 5 == 0 ? 1000 : 1));
    }
    return of_rival;
}

static void the_quicker_code_leads_while_it_is_quicker(void **state)
{
    const Fixture *fixture = *state;
    engine.compiles_quickly = true;
    Contest contest;
    Variant variant = {0};
    contest_open(&contest, &fixture->kernel, &variant,
                 &(NativeEntry){mark_natively, .has_rival = true});
    assert_int_equal(report_chunks(&contest, 1, 0.5), 0);
    assert_int_equal(engine.requests, 0);
    assert_in_range(report_chunks(&contest, 1000, 0.5), 950, 999);

    report_chunks(&contest, 10000, 2);
    assert_in_range(report_chunks(&contest, 100000, 2), 1, 100);
    // A gain within the noise is no reason to change.
    assert_in_range(report_chunks(&contest, 1000000, 0.95), 1, 100);
    contest_close(&contest);
}

static void a_rival_that_fails_is_not_asked_for_again(void **state)
{
    const Fixture *fixture = *state;
    engine.compiles_quickly = true;
    rival.outcome = NATIVE_FAILED;
    Contest contest;
    Variant variant = {0};
    contest_open(&contest, &fixture->kernel, &variant,
                 &(NativeEntry){mark_natively, .has_rival = true});
    assert_int_equal(report_chunks(&contest, 1000, 0.5), 0);
    assert_int_equal(engine.requests, 1);
    contest_close(&contest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_long_launch_changes_engine, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_long_launch_waits_for_a_quick_compiler, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(one_item_waits_only_if_its_loop_is_long, set_up, tear_down),
        cmocka_unit_test_setup_teardown(cached_code_runs_from_the_start, set_up, tear_down),
        cmocka_unit_test_setup_teardown(failed_code_is_not_asked_for_again, set_up, tear_down),
        cmocka_unit_test_setup_teardown(every_shape_is_covered, set_up, tear_down),
        cmocka_unit_test_setup_teardown(each_item_runs_once_during_a_trial, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_trial_holds_up_no_group_that_others_wait_for, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_rival_that_has_no_room_is_left_out, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_quicker_code_leads_while_it_is_quicker, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_rival_that_fails_is_not_asked_for_again, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
