// The device below the runtime: every way of merging against the interpreter, and what only large
// launches and many buffers reach, brought closer by lowering the driver's limits.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "compile_file.h"
#include "devices/cpu/cpu.h"
#include "devices/gl/gles3/gles3.h"
#include "devices/gpu/kernel.h"
#include "devices/gpu/storage.h"

enum {
    WORD_COUNT = 4096,
    BYTE_COUNT = WORD_COUNT * sizeof(uint32_t),
    WIDTH = 48,
    SKIPPED = 77,
};

static const Tactic plain = {.merge = {1, 1}, .invocations = 32};

static Device cpu;
static Gpu *gpu;
static const IrModule *module;
static uint32_t input[WORD_COUNT];
static DeviceError error;

typedef struct Case {
    DeviceKernel kernel;
    uint64_t arguments[3];
    LaunchMemory memory[3];
    Launch launch;
    uint32_t output[WORD_COUNT];
} Case;

static void prepare(Case *test, const char *name, int n)
{
    static const bool may_write[3] = {true};
    *test = (Case){.kernel = {.module = module, .kernel = ir_module_find_kernel(module, name)},
                   .arguments = {0, 0, (uint64_t)n},
                   .memory = {{.size = BYTE_COUNT}, {.size = BYTE_COUNT}}};
    test->launch = (Launch){.kernel = &test->kernel,
                            .dimensions = 2,
                            .global_size = {(size_t)n, 8, 1},
                            .local_size = {16, 4, 1},
                            .argument_block = (const uint8_t *)test->arguments,
                            .memory = test->memory,
                            .may_write = may_write};
    memset(test->output, 0x5a, sizeof test->output);
}

static void run_on_cpu(Case *test)
{
    test->memory[0].host = test->output;
    test->memory[1].host = input;
    assert_int_equal(cpu.ops->launch(&cpu, &test->launch, &error), CL_SUCCESS);
    cpu.ops->forget_kernel(&cpu, &test->kernel);
}

static DeviceStorage *new_storage(size_t size, const void *contents, size_t filled)
{
    DeviceStorage *storage = NULL;
    assert_int_equal(storage_allocate(gpu, size, &storage, &error), CL_SUCCESS);
    assert_int_equal(storage_upload(gpu, storage, 0, contents, filled, &error), CL_SUCCESS);
    return storage;
}

static cl_int run_on_gpu(Case *test, Tactic tactic)
{
    DeviceStorage *out = test->memory[0].storage =
        new_storage(BYTE_COUNT, test->output, BYTE_COUNT);
    DeviceStorage *in = test->memory[1].storage = new_storage(BYTE_COUNT, input, BYTE_COUNT);
    cl_int status = kernel_launch_with(gpu, &test->launch, tactic, &error);
    assert_int_equal(storage_download(gpu, test->output, out, 0, BYTE_COUNT, &error), CL_SUCCESS);
    kernel_forget(gpu, &test->kernel);
    storage_release(gpu, out);
    storage_release(gpu, in);
    return status;
}

static void compare(const char *name, Tactic tactic)
{
    static Case wanted;
    static Case got;
    prepare(&wanted, name, WIDTH);
    run_on_cpu(&wanted);
    prepare(&got, name, WIDTH);
    if (run_on_gpu(&got, tactic) != CL_SUCCESS) {
        fail_msg("%s: %s", name, error.reason);
    }
    if (memcmp(got.output, wanted.output, BYTE_COUNT) != 0) {
        fail_msg("%s is wrong when merged %ux%u", name, tactic.merge[0], tactic.merge[1]);
    }
}

static void every_tactic_gives_the_interpreters_results(void **state)
{
    (void)state;
    static const char *const names[] = {"stencil", "bytes", "product", "uneven_loops", "tile"};
    static const Tactic tactics[] = {
        {.merge = {4, 1}, .invocations = 64},
        {.merge = {4, 2}, .unroll = 4, .invocations = 32},
        {.merge = {2, 1}, .unroll = 4, .is_strided = true, .fuses_groups = true, .invocations = 96},
    };
    for (size_t i = 0; i < COUNT_OF(names) * COUNT_OF(tactics); i++) {
        compare(names[i / COUNT_OF(tactics)], tactics[i % COUNT_OF(tactics)]);
    }
}

static int restore_facts(void **state)
{
    gpu->facts = *(const GpuFacts *)*state;
    return 0;
}

static void a_range_beyond_the_dispatch_limits_is_split(void **state)
{
    (void)state;
    gpu->facts.max_group_count[0] = 2;
    gpu->facts.max_group_count[1] = 1;
    compare("tile", plain);
}

static void a_group_is_folded_by_a_factor_that_does_not_divide_it(void **state)
{
    (void)state;
    gpu->facts.target.max_invocations = 24;
    compare("tile", plain);
}

static void local_memory_that_the_driver_lacks_is_spilled(void **state)
{
    (void)state;
    gpu->facts.target.shared_size = 64;
    compare("tile", plain);
}

static void a_buffer_may_span_bindings(void **state)
{
    (void)state;
    gpu->facts.target.binding_size = BYTE_COUNT / 3 & -gpu->facts.binding_alignment;
    if (gpu->facts.target.block_count < 9) {
        skip();
    }
    static const char *const names[] = {"stencil", "bytes", "product", "uneven_loops", "tile"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        compare(names[i], plain);
        compare(names[i], (Tactic){.merge = {4, 1}, .unroll = 4, .invocations = 64});
    }
}

static void a_buffer_that_the_kernel_never_touches_takes_no_binding(void **state)
{
    (void)state;
    static Case test;
    gpu->facts.target.block_count = 2;
    gpu->facts.target.binding_size = BYTE_COUNT;
    prepare(&test, "count", WIDTH);
    assert_int_equal(run_on_gpu(&test, plain), CL_SUCCESS);
    prepare(&test, "tile", WIDTH);
    assert_int_equal(run_on_gpu(&test, plain), CL_OUT_OF_RESOURCES);
}

static void a_loop_is_either_finished_or_undone(void **state)
{
    (void)state;
    static Case wanted;
    static Case got;
    Case *cases[] = {&wanted, &got};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        prepare(cases[i], "count", 200000);
        memcpy(cases[i]->launch.global_size, (size_t[]){1, 1, 1}, sizeof(size_t[3]));
        memcpy(cases[i]->launch.local_size, (size_t[]){1, 1, 1}, sizeof(size_t[3]));
    }
    if (gpu->facts.target.loop_cap == 0) {
        run_on_cpu(&wanted);
        assert_int_equal(run_on_gpu(&got, plain), CL_SUCCESS);
    } else {
        assert_int_equal(run_on_gpu(&got, plain), CL_OUT_OF_RESOURCES);
        assert_true(error.cpu_may_run_it);
    }
    assert_memory_equal(got.output, wanted.output, BYTE_COUNT);
}

static void gathering_keeps_contents_or_says_why_not(void **state)
{
    (void)state;
    const size_t size = 5 << 20; // each gets a slab of its own
    DeviceStorage *pieces[5];
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        pieces[i] = new_storage(size, input + i, 101);
    }
    gpu->facts.target.binding_size = 2 * size;
    assert_int_equal(storage_gather(gpu, pieces, COUNT_OF(pieces), 2, &error), CL_OUT_OF_RESOURCES);
    assert_non_null(strstr(error.reason, "do not fit"));
    assert_int_equal(storage_gather(gpu, pieces, COUNT_OF(pieces), 3, &error), CL_SUCCESS);
    size_t slab_count = 0;
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        slab_count += pieces[i]->offset == 0;
        uint8_t bytes[98];
        assert_int_equal(storage_download(gpu, bytes, pieces[i], 3, sizeof bytes, &error),
                         CL_SUCCESS);
        assert_memory_equal(bytes, (const uint8_t *)(input + i) + 3, sizeof bytes);
        storage_release(gpu, pieces[i]);
    }
    assert_int_equal(slab_count, 3);
}

static void a_freed_gap_is_used_again(void **state)
{
    (void)state;
    DeviceStorage *pieces[4];
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        pieces[i] = new_storage(4 << 20, input, 1);
    }
    const Slab *slab = pieces[1]->slab;
    size_t offset = pieces[1]->offset;
    storage_release(gpu, pieces[1]);
    pieces[1] = new_storage(1000, input, 1);
    assert_ptr_equal(pieces[1]->slab, slab);
    assert_int_equal(pieces[1]->offset, offset);
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        storage_release(gpu, pieces[i]);
    }
}

static void load_module(Arena *arena, void *path)
{
    module = compile_file(arena, path);
}

static RegisterUse reported_uses[2]; // of the first shader, and of those after it
static const DriverPipeline *first_pipeline;
static const DriverPipeline *dispatched_pipeline;

static RegisterUse report_use(GpuDriver *driver, const DriverPipeline *pipeline)
{
    (void)driver;
    first_pipeline = first_pipeline ? first_pipeline : pipeline;
    return reported_uses[pipeline != first_pipeline];
}

static void note_dispatch(GpuDriver *driver, DriverPipeline *pipeline, const BufferRange *ranges,
                          const uint32_t *words, const uint64_t group_count[3])
{
    (void)driver, (void)ranges, (void)words, (void)group_count;
    dispatched_pipeline = pipeline;
}

// The product's first tactic merges items. Nothing is really dispatched.
static bool keeps_first_tactic(RegisterUse merged, RegisterUse unmerged)
{
    static Case test;
    prepare(&test, "product", 512);
    test.launch.global_size[1] = 512;
    test.memory[0].storage = new_storage(BYTE_COUNT, input, BYTE_COUNT);
    test.memory[1].storage = new_storage(BYTE_COUNT, input, BYTE_COUNT);
    reported_uses[0] = merged;
    reported_uses[1] = unmerged;
    first_pipeline = NULL;
    assert_int_equal(kernel_launch(gpu, &test.launch, &error), CL_SUCCESS);
    kernel_forget(gpu, &test.kernel);
    storage_release(gpu, test.memory[0].storage);
    storage_release(gpu, test.memory[1].storage);
    return dispatched_pipeline == first_pipeline;
}

static void a_first_tactic_must_not_spill_or_halve_the_occupancy(void **state)
{
    (void)state;
    const ComputeOps *api = gpu->api;
    GpuDriver driver = *gpu->driver;
    ComputeOps reporting = *api;
    reporting.register_use = report_use;
    reporting.dispatch = note_dispatch;
    gpu->api = &reporting;
    gpu->driver->identity.is_software = false;
    gpu->driver->family.merge_limit = 2;
    gpu->facts.target.needs_dry_run = gpu->facts.target.proves_completion = false;
    assert_true(keeps_first_tactic((RegisterUse){.occupancy = 12}, (RegisterUse){.occupancy = 16}));
    assert_false(keeps_first_tactic((RegisterUse){.occupancy = 8}, (RegisterUse){.occupancy = 16}));
    assert_false(keeps_first_tactic((RegisterUse){.spills = true}, (RegisterUse){0}));
    gpu->api = api;
    *gpu->driver = driver;
}

static unsigned shaders_begun;

static cl_int count_and_refuse(GpuDriver *driver, const PipelineRequest *request,
                               DriverPipeline **pipeline, DeviceError *why)
{
    (void)driver, (void)request, (void)pipeline;
    shaders_begun++;
    return device_fail(why, CL_OUT_OF_RESOURCES, "refused");
}

static void launches_that_are_left_to_the_cpu_start_no_shader(void **state)
{
    (void)state;
    const ComputeOps *api = gpu->api;
    GpuDriver driver = *gpu->driver;
    ComputeOps counting = *api;
    counting.create_pipeline = count_and_refuse;
    gpu->api = &counting;
    gpu->driver->identity.is_software = false;
    gpu->facts.compiles_in_background = true;
    static Case test;
    prepare(&test, "large", 16);
    test.launch.cpu_may_stand_in = true;
    test.memory[0].storage = new_storage(BYTE_COUNT, input, BYTE_COUNT);
    for (int launch = 0; launch < 4; launch++) {
        assert_int_equal(kernel_launch(gpu, &test.launch, &error), CL_OUT_OF_RESOURCES);
        assert_true(error.cpu_may_run_it);
    }
    kernel_forget(gpu, &test.kernel);
    storage_release(gpu, test.memory[0].storage);
    gpu->api = api;
    *gpu->driver = driver;
    assert_int_equal(shaders_begun, 0);
}

static int run_device_tests(void)
{
    for (uint32_t i = 0; i < WORD_COUNT; i++) {
        input[i] = (uint32_t)hash_bytes(&i, sizeof i);
    }
    GpuFacts facts = gpu->facts;
#define TEST(name) cmocka_unit_test_prestate_setup_teardown(name, NULL, restore_facts, &facts)
    const struct CMUnitTest tests[] = {
        TEST(every_tactic_gives_the_interpreters_results),
        TEST(a_buffer_that_the_kernel_never_touches_takes_no_binding),
        TEST(a_range_beyond_the_dispatch_limits_is_split),
        TEST(a_first_tactic_must_not_spill_or_halve_the_occupancy),
        TEST(launches_that_are_left_to_the_cpu_start_no_shader),
        TEST(a_group_is_folded_by_a_factor_that_does_not_divide_it),
        TEST(local_memory_that_the_driver_lacks_is_spilled),
        TEST(a_buffer_may_span_bindings),
        TEST(a_loop_is_either_finished_or_undone),
        TEST(gathering_keeps_contents_or_says_why_not),
        TEST(a_freed_gap_is_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int argc, char **argv)
{
    Device device;
    if (!gles3_describe(&device, true, &error) ||
        device.ops->start(&device, &error) != CL_SUCCESS) {
        fprintf(stderr, "skipped: %s\n", error.reason);
        return SKIPPED;
    }
    gpu = ((GpuSession *)device.state)->engine;
    cpu_describe(&cpu);
    Arena *arena = arena_create();
    int failures = 1;
    if (argc != 2 || arena_guard(arena, load_module, argv[1]) != ARENA_OK) {
        fprintf(stderr, "the kernels do not compile: %s\n", arena_failure_reason(arena));
    } else if (cpu.ops->start(&cpu, &error) == CL_SUCCESS) {
        failures = run_device_tests();
        cpu.ops->stop(&cpu);
    }
    device.ops->stop(&device);
    arena_destroy(arena);
    return failures;
}
