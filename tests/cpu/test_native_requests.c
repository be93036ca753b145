// The native engine's life in a process: its queue, the disk cache, exit and fork. Each scenario
// runs in a child, which starts without LLVM and whose end is part of what is tested.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/ir/link.h"
#include "devices/cpu/cpu.h"
#include "devices/cpu/native/libllvm.h"
#include "devices/cpu/native/native.h"

enum {
    ITEMS = 100,
    EXIT_SKIPPED = 77,
    TIME_LIMIT = 60,
};

static const char source[] = "constant int odd[] = {1, 3, 5, 7};"
                             "constant int *constant tables[] = {odd, odd + 2};"
                             "kernel void fill(global int *out) {"
                             "    size_t i = get_global_id(0);"
                             "    out[i] = i * tables[i & 1][i >> 1 & 1];"
                             "}";

static Device device;
static BuildOptions options;
static DeviceKernel kernel;

static void compile(Arena *arena, void *unused)
{
    (void)unused;
    Text log = {.arena = arena};
    assert_true(build_options_parse(arena, NULL, STAGE_BUILD, &options, &log));
    CompileRequest request = {
        .source = {"fill.cl", source, strlen(source)},
        .options = &options,
        .target = &device.info.target,
        .is_whole_program = true,
    };
    IrModule *module = compile_source(arena, &request, &log);
    assert_true(module && ir_finish_module(module, &log));
    kernel = (DeviceKernel){module, module->kernels.items[0], .options = &options};
}

static NativeCode *request(uint32_t group_size)
{
    return native_request(&kernel, &(Variant){.launch.local_size = {group_size, 1, 1}});
}

static bool gives_right_results(NativeCode *code)
{
    NativeEntry entry;
    if (!code || native_wait(code, &entry) != NATIVE_READY) {
        return false;
    }
    int out[ITEMS] = {0};
    uint64_t pointer = (uintptr_t)out;
    GroupContext context = {
        .global_size = {ITEMS, 1, 1},
        .local_size = {ITEMS, 1, 1},
        .group_count = {1, 1, 1},
        .arguments = (const uint8_t *)&pointer,
        .scratch = aligned_alloc(128, align_up(entry.scratch_size, 128)),
    };
    entry.function(&context, 0, 0, 0, 1);
    free(context.scratch);
    native_release(code);
    static const int factors[] = {1, 5, 3, 7};
    bool is_right = true;
    for (int i = 0; i < ITEMS; i++) {
        is_right &= out[i] == i * factors[i % 4];
    }
    return is_right;
}

static int is_llvm(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    return strstr(library->dlpi_name, "libLLVM") != NULL;
}

static bool succeeds_in_child(bool (*scenario)(unsigned), unsigned parameter)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(TIME_LIMIT);
        exit(scenario(parameter) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
}

// Scenarios

static bool finds_compiler(unsigned unused)
{
    (void)unused;
    return native_compiles_quickly() || libllvm_open();
}

static bool compiles(unsigned group_size)
{
    return gives_right_results(request(group_size));
}

static bool loads_llvm_only_if_needed(unsigned group_size)
{
    return compiles(group_size) && !dl_iterate_phdr(is_llvm, NULL) == native_compiles_quickly();
}

static bool is_cached(unsigned group_size)
{
    NativeCode *code =
        native_find_cached(&kernel, &(Variant){.launch.local_size = {group_size, 1, 1}});
    return gives_right_results(code) && !dl_iterate_phdr(is_llvm, NULL);
}

static bool releases_early(unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        NativeCode *first = request(2);
        NativeCode *second = request(3);
        usleep(500 * i);
        native_release(second);
        native_release(first);
    }
    return compiles(ITEMS);
}

static bool leaves_while_compiling(unsigned microseconds)
{
    static NativeCode *volatile codes[4];
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        codes[i] = request(10 + i);
    }
    usleep(microseconds);
    return codes[0] != NULL;
}

// A child of a process with threads may not run exit handlers, such as a leak checker's.
static bool forks_while_compiling(unsigned unused)
{
    (void)unused;
    NativeCode *code = request(ITEMS);
    pid_t child = fork();
    if (child == 0) {
        NativeEntry entry;
        alarm(TIME_LIMIT);
        _exit(native_wait(code, &entry) == NATIVE_PENDING);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0 && gives_right_results(code);
}

// Tests

static void a_cache_hit_needs_no_llvm(void **state)
{
    (void)state;
    assert_false(succeeds_in_child(is_cached, ITEMS));
    assert_true(succeeds_in_child(loads_llvm_only_if_needed, ITEMS));
    assert_true(succeeds_in_child(is_cached, ITEMS));
}

static void code_may_be_released_at_any_stage(void **state)
{
    (void)state;
    assert_true(succeeds_in_child(releases_early, 8));
}

static void exit_during_a_compilation_is_clean(void **state)
{
    (void)state;
    for (unsigned microseconds = 0; microseconds < 50000; microseconds += 7000) {
        assert_true(succeeds_in_child(leaves_while_compiling, microseconds));
    }
}

static void a_forked_child_does_not_wait_for_ever(void **state)
{
    (void)state;
    assert_true(succeeds_in_child(forks_while_compiling, 0));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cache_hit_needs_no_llvm),
        cmocka_unit_test(code_may_be_released_at_any_stage),
        cmocka_unit_test(exit_during_a_compilation_is_clean),
        cmocka_unit_test(a_forked_child_does_not_wait_for_ever),
    };
    char folder[] = "native-cache-XXXXXX";
    static Arena *arena;
    arena = arena_create();
    if (!mkdtemp(folder) || setenv("ANYCL_CACHE", folder, true) != 0) {
        return EXIT_FAILURE;
    }
    cpu_describe(&device);
    int status = EXIT_FAILURE;
    if (arena_guard(arena, compile, NULL) == ARENA_OK) {
        status = succeeds_in_child(finds_compiler, 0) ? cmocka_run_group_tests(tests, NULL, NULL)
                                                      : EXIT_SKIPPED;
    }
    arena_destroy(arena);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return status;
}
