// The tuner, against made-up GPUs whose times are formulas.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "devices/gpu/interim.h"
#include "devices/gpu/tuner.h"

static const double drift = 100; // the clocks rise steadily
static const double compile_time = 1e-4;

static const GpuDriver driver = {
    .family = {.simd_width = 32, .compute_units = 8, .merge_limit = 16}};
static const Launch square = {.dimensions = 2, .global_size = {4096, 4096, 1}};

typedef struct Outcome {
    Tuner tuner;
    unsigned most_merged;
    unsigned draft_count;
} Outcome;

// Quickest with 8 by 2 items an invocation.
static double time_of(const GroupShape *shape, double scale)
{
    double x = floor_log2(shape->merge[0]) - 3.0;
    double y = floor_log2(shape->merge[1]) - 1.0;
    return scale * (1 + 0.2 * (x * x + y * y) + shape->is_strided);
}

// Charges for each request, as if every one compiled.
static ShaderState ask_for_shader(const TuningCase *tuning, const Geometry *geometry, double *spent)
{
    (void)tuning;
    *spent += compile_time;
    return geometry->shape.merge[1] > 4 ? SHADER_REFUSED : SHADER_READY;
}

static Outcome tune(const Survey *survey, const Launch *launch, unsigned launches, double scale)
{
    TuningCase tuning = {survey, &typical_shader_target, &driver,
                         launch, ask_for_shader,         .compiles_in_background = true};
    Outcome outcome = {0};
    Tuner *tuner = &outcome.tuner;
    tuner_start(tuner, &tuning);
    for (unsigned i = 0; i < launches; i++) {
        Geometry geometry;
        if (tuner_plan(tuner, &tuning, &geometry)) {
            tuner_record(tuner, &tuning, time_of(&geometry.shape, scale) * (1 + drift / (i + 30)));
        }
        const uint32_t *merge = geometry.shape.merge;
        assert_int_equal(launch->global_size[0] % merge[0], 0);
        assert_int_equal(launch->global_size[1] % merge[1], 0);
        outcome.most_merged = MAX(outcome.most_merged, merge[0] * merge[1]);
        outcome.draft_count += geometry.shape.is_draft;
    }
    return outcome;
}

static void a_busy_kernel_settles_on_the_quickest_tactic(void **state)
{
    (void)state;
    Tuner tuner = tune(&(Survey){.size = 20}, &square, 1000, 1e-3).tuner;
    assert_true(tuner.is_settled);
    assert_int_equal(tuner.best.merge[0], 8);
    assert_int_equal(tuner.best.merge[1], 2);
    assert_false(tuner.best.is_strided);
}

static void a_trial_that_is_clearly_slower_gets_one_launch(void **state)
{
    (void)state;
    TuningCase tuning = {&(Survey){.size = 20}, &typical_shader_target, &driver, &square,
                         .ask_for_shader = ask_for_shader};
    Tuner tuner;
    tuner_start(&tuner, &tuning);
    unsigned merged_launches = 0;
    for (unsigned i = 0; i < 1000; i++) {
        Geometry geometry;
        bool is_timed = tuner_plan(&tuner, &tuning, &geometry);
        bool is_merged = geometry.shape.merge[0] * geometry.shape.merge[1] > 1;
        merged_launches += is_merged;
        if (is_timed) {
            tuner_record(&tuner, &tuning, is_merged ? 200e-6 : 100e-6);
        }
    }
    assert_true(tuner.is_settled);
    assert_in_range(merged_launches, 1, tuner.trial_count);
}

static void the_first_launch_stores_whole_words(void **state)
{
    (void)state;
    Survey survey = {.size = 20, .packed_store_size = 1, .packed_items = 4};
    assert_int_equal(tune(&survey, &square, 1, 1e-6).most_merged, 4);
    survey.packed_items = 2;
    assert_int_equal(tune(&survey, &square, 1, 1e-6).most_merged, 2);
    const Launch odd = {.dimensions = 2, .global_size = {4095, 4096, 1}};
    assert_int_equal(tune(&survey, &odd, 1, 1e-6).most_merged, 1);
}

static void a_mobile_gpu_does_not_start_by_merging_many_loads(void **state)
{
    (void)state;
    Survey survey = {.size = 100, .load_count = 8, .packed_store_size = 1, .packed_items = 4};
    const GpuDriver mobile = {.family = {.simd_width = 16, .merge_limit = 4}};
    TuningCase tuning = {&survey, &typical_shader_target, &mobile, .launch = &square};
    Tuner tuner;
    tuner_start(&tuner, &tuning);
    assert_int_equal(tuner.guess.merge[0], 4);
    survey.load_count = 12;
    tuner_start(&tuner, &tuning);
    assert_int_equal(tuner.guess.merge[0], 1);
    assert_int_equal(tune(&survey, &square, 1, 1e-6).most_merged, 4);
}

static void few_long_items_start_in_small_groups(void **state)
{
    (void)state;
    const Launch few = {.dimensions = 1, .global_size = {2000, 1, 1}};
    Survey survey = {.size = 20, .has_loop = true};
    assert_int_equal(tune(&survey, &few, 1, 1e-6).tuner.guess.invocations, 32);
    assert_int_equal(tune(&survey, &square, 1, 1e-6).tuner.guess.invocations, 256);
    survey.has_loop = false;
    assert_int_equal(tune(&survey, &few, 1, 1e-6).tuner.guess.invocations, 256);
}

static bool is_guarded(const Survey *survey, size_t width, size_t height)
{
    const Launch launch = {.dimensions = 2, .global_size = {width, height, 1}};
    Tactic tactic = {.merge = {4, 1}, .invocations = 256};
    Geometry geometry;
    assert_true(plan_geometry(survey, &typical_shader_target, &launch, tactic, &geometry));
    return geometry.shape.is_ragged;
}

static void a_short_shader_does_not_test_a_range_that_its_groups_tile(void **state)
{
    (void)state;
    Survey survey = {.size = 20};
    assert_false(is_guarded(&survey, 1024, 1024));
    assert_true(is_guarded(&survey, 1024 + 32, 1024));
    assert_true(is_guarded(&survey, 1024, 1023));
    assert_true(is_guarded(&survey, 128, 8));
    survey.has_loop = true;
    assert_false(is_guarded(&survey, 128, 8));
    survey.size = 2000;
    assert_true(is_guarded(&survey, 1024, 1024));
}

static void the_cpu_stands_in_until_a_large_shader_pays(void **state)
{
    (void)state;
    assert_true(long_compile_seconds(&(Survey){.size = 5000}, &driver) == 0);
    Survey survey = {.size = 80000, .work.body.steps = 1000};
    double seconds = long_compile_seconds(&survey, &driver);
    DeviceKernel kernel = {.kernel = &(IrKernel){0}};
    Launch launch = {&kernel, 1, .global_size = {1000, 1, 1}};
    assert_int_equal(choose_interim(&survey, &driver, false, &launch), INTERIM_NONE);
    launch.cpu_may_stand_in = true;
    assert_int_equal(choose_interim(&survey, &driver, true, &launch), INTERIM_CPU_INSTEAD);
    launch.seconds_on_cpu = seconds / 2;
    assert_int_equal(choose_interim(&survey, &driver, false, &launch), INTERIM_CPU_INSTEAD);
    assert_int_equal(choose_interim(&survey, &driver, true, &launch), INTERIM_CPU_MEANWHILE);
    launch.seconds_on_cpu = seconds;
    assert_int_equal(choose_interim(&survey, &driver, false, &launch), INTERIM_NONE);
    launch.seconds_on_cpu = 0;
    launch.global_size[0] = 1 << 30;
    assert_int_equal(choose_interim(&survey, &driver, true, &launch), INTERIM_NONE);
}

static void a_kernel_that_has_hardly_run_gets_no_more_shaders(void **state)
{
    (void)state;
    assert_int_equal(tune(&(Survey){.size = 20}, &square, 100, 1e-6).tuner.trial_count, 1);
}

static void shared_loads_are_merged_from_the_first_launch(void **state)
{
    (void)state;
    Survey survey = {.size = 20, .shared_loop_loads = {1, 1}};
    assert_int_equal(tune(&survey, &square, 1, 1e-3).most_merged, 16);
}

static void only_a_short_first_launch_with_loops_gets_a_draft(void **state)
{
    (void)state;
    Survey survey = {.size = 20, .work.body.steps = 100};
    assert_int_equal(tune(&survey, &square, 9, 1e-6).draft_count, 0);
    survey.has_loop = true;
    assert_int_equal(tune(&survey, &square, 9, 1e-6).draft_count, 1);
    survey.work.body.steps = 1e6;
    assert_int_equal(tune(&survey, &square, 9, 1e-6).draft_count, 0);
}

static void items_that_may_wait_or_do_not_divide_are_not_merged(void **state)
{
    (void)state;
    Survey waits = {.size = 20, .may_wait = true, .shared_loop_loads = {1, 1}};
    assert_int_equal(tune(&waits, &square, 1000, 1e-3).most_merged, 1);
    Launch odd = {.dimensions = 2, .global_size = {4095, 4095, 1}};
    assert_int_equal(tune(&(Survey){.size = 20}, &odd, 1000, 1e-3).most_merged, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_busy_kernel_settles_on_the_quickest_tactic),
        cmocka_unit_test(a_trial_that_is_clearly_slower_gets_one_launch),
        cmocka_unit_test(the_first_launch_stores_whole_words),
        cmocka_unit_test(a_mobile_gpu_does_not_start_by_merging_many_loads),
        cmocka_unit_test(few_long_items_start_in_small_groups),
        cmocka_unit_test(a_short_shader_does_not_test_a_range_that_its_groups_tile),
        cmocka_unit_test(the_cpu_stands_in_until_a_large_shader_pays),
        cmocka_unit_test(a_kernel_that_has_hardly_run_gets_no_more_shaders),
        cmocka_unit_test(shared_loads_are_merged_from_the_first_launch),
        cmocka_unit_test(only_a_short_first_launch_with_loops_gets_a_draft),
        cmocka_unit_test(items_that_may_wait_or_do_not_divide_are_not_merged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
