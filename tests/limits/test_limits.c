// Within the limits a program builds and runs, from source and from its binary; past them
// clBuildProgram names the limit. All of it happens with the least stack that it is promised.
#include <pthread.h>
#include <string.h>

#include "../api/fixture.h"
#include "../fuzz/back_ends.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/link.h"
#include "patterns.h"
#include "runtime/binary.h"

// Just enough that the compiler stays on this thread.
#define STACK_SIZE (GUARDED_STACK_SIZE + (128 << 10))

enum {
    LONG_CHAIN = 1000,
    USUAL_NESTING = 40,
    ABSURD_NESTING = 1024,
};

// Returns the log of a build that fails, or NULL.
static const char *refusal_of(const Fixture *fixture, Arena *arena, const char *source)
{
    cl_program program = make_program(fixture->context, source);
    cl_int status = clBuildProgram(program, 0, NULL, "-w", NULL, NULL);
    size_t size = 0;
    assert_ok(
        clGetProgramBuildInfo(program, fixture->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = arena_alloc(arena, size);
    assert_ok(
        clGetProgramBuildInfo(program, fixture->device, CL_PROGRAM_BUILD_LOG, size, log, NULL));
    assert_ok(clReleaseProgram(program));
    assert_true(status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE);
    return status == CL_SUCCESS ? NULL : log;
}

static void assert_refused_for(const Fixture *fixture, const Pattern *pattern, unsigned count,
                               const char *reason)
{
    Arena *arena = arena_create();
    const char *log = refusal_of(fixture, arena, pattern_text(arena, pattern, count));
    if (!log || !strstr(log, reason)) {
        fail_msg("%u of '%s' gave no '%s': %.400s", count, pattern->opening, reason,
                 log ? log : "");
    }
    arena_destroy(arena);
}

static Text binary_of(const Fixture *fixture, Arena *arena, const char *source)
{
    cl_program program = make_program(fixture->context, source);
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    Text binary = {0};
    assert_ok(
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size_t), &binary.length, NULL));
    binary.data = arena_alloc(arena, binary.length);
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(char *), &binary.data, NULL));
    assert_ok(clReleaseProgram(program));
    return binary;
}

static cl_program load(const Fixture *fixture, Text binary, cl_int *status)
{
    const unsigned char *bytes = (const unsigned char *)binary.data;
    return clCreateProgramWithBinary(fixture->context, 1, &fixture->device, &binary.length, &bytes,
                                     NULL, status);
}

static int result_of(const Fixture *fixture, Text binary)
{
    cl_program program = load(fixture, binary, NULL);
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    // Given one buffer twice, the runtime also analyses the kernel, on the caller's thread.
    cl_mem buffer = make_counting_buffer(fixture->context);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clSetKernelArg(kernel, 1, sizeof buffer, &buffer));
    const size_t one = 1;
    assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    int result = 0;
    assert_ok(clEnqueueReadBuffer(fixture->queue, buffer, CL_TRUE, 0, sizeof result, &result, 0,
                                  NULL, NULL));
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseProgram(program));
    return result;
}

// A device may refuse a kernel that it finds too large, but not fail on it.
static void translate(Arena *arena, void *context)
{
    const Text *binary = context;
    BinaryContents contents;
    assert_null(binary_read(arena, (const uint8_t *)binary->data, binary->length, &contents));
    assert_true(ir_finish_module(contents.module, &(Text){.arena = arena}));
    back_end_translate(arena, BACK_END_LLVM, contents.module);
    back_end_translate(arena, BACK_END_EMULATOR, contents.module);
    back_end_translate(arena, BACK_END_GLES3, contents.module);
}

static void assert_runs(const Fixture *fixture, const Pattern *pattern, unsigned count)
{
    Arena *arena = arena_create();
    Text binary = binary_of(fixture, arena, pattern_text(arena, pattern, count));
    int result = result_of(fixture, binary);
    if (result != 1) {
        fail_msg("%u of '%s%s' gave %d", count, pattern->opening, pattern->closing, result);
    }
    assert_int_equal(arena_guard(arena, translate, &binary), ARENA_OK);
    arena_destroy(arena);
}

static void long_chains_run(void **state)
{
    for (const Pattern *pattern = chains; pattern->start; pattern++) {
        assert_runs(*state, pattern, LONG_CHAIN);
    }
}

static unsigned deepest_accepted(const Fixture *fixture, const Pattern *pattern)
{
    unsigned deepest = 0;
    for (unsigned step = ABSURD_NESTING / 2; step > 0; step /= 2) {
        Arena *arena = arena_create();
        deepest +=
            refusal_of(fixture, arena, pattern_text(arena, pattern, deepest + step)) ? 0 : step;
        arena_destroy(arena);
    }
    return deepest;
}

static void the_deepest_nests_run_and_deeper_ones_are_refused(void **state)
{
    for (const Pattern *pattern = nests; pattern->start; pattern++) {
        unsigned deepest = deepest_accepted(*state, pattern);
        assert_in_range(deepest, USUAL_NESTING, ABSURD_NESTING);
        assert_runs(*state, pattern, deepest);
        assert_refused_for(*state, pattern, deepest + 1, "nested");
        assert_refused_for(*state, pattern, 2 * ABSURD_NESTING, "nested");
    }
}

static void growth_is_refused(void **state)
{
    static const struct {
        Pattern pattern;
        unsigned allowed; // or 0, where that would take long
        unsigned refused;
        const char *reason;
    } cases[] = {
        {{"#define M0 1\n", "#define M` M@ * M@\n", KERNEL_START "x = M@;", "", KERNEL_END},
         12,
         60,
         "expanding this macro takes more than"},
        {{"#define M0 x = -~x;\n", "#define M` M@ M@\n", KERNEL_START "M@ M@ M@ M@", "",
          KERNEL_END},
         0,
         17,
         "the program has more than 1500000 operators and operands"},
        {{"#define M0\n", "#define M` M@ M@\n", "", "M18 M18 M18 ", ""},
         0,
         19,
         "expanding the program's macros takes more than"},
        {{"int f0(int x) { return x | 1; }", "int f`(int x) { return f@(f@(x)); }",
          KERNEL_START "x = f@(x);", "", KERNEL_END},
         16,
         100,
         "'k' has more than 2000000 operations once its calls are inlined"},
        {{"typedef struct { float16 a, b, c, d; } S; typedef struct { S a, b, c, d; } "
          "T;" KERNEL_START "T a, b;",
          "a = b; b = a; a = b; b = a;", "", "", KERNEL_END},
         0,
         1000,
         "the program has more than 2000000 instructions"},
        {{KERNEL_START "char a[@ << 20]; a[sizeof a - 1] = 1; x = a[sizeof a - 1 - x];", "", "", "",
          KERNEL_END},
         31,
         32,
         "'k' needs more than 32 MiB of private memory"},
        {{"int f0(int x) { char a[1 << 20]; a[x] = 1; return a[0]; }",
          "int f`(int x) { char a[1 << 20]; a[x] = f@(x); return a[0]; }",
          KERNEL_START "x = f@(x);", "", KERNEL_END},
         30,
         31,
         "'k' needs more than 32 MiB of private memory"},
        {{"int g(int x); int f0(int x) { return g(x); }", "int f`(int x) { return f@(x); }",
          "int g(int x) { return x ? f@(x) : 1; }" KERNEL_START "x = g(x);", "", KERNEL_END},
         0,
         100,
         "'g' is recursive"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (cases[i].allowed) {
            assert_runs(*state, &cases[i].pattern, cases[i].allowed);
        }
        assert_refused_for(*state, &cases[i].pattern, cases[i].refused, cases[i].reason);
    }
}

static void a_huge_source_is_refused(void **state)
{
    enum {
        SIZE = (64 << 20) + 1
    };
    Arena *arena = arena_create();
    const char *log = refusal_of(*state, arena, memset(arena_alloc(arena, SIZE + 1), ' ', SIZE));
    assert_non_null(strstr(log, "is larger than 64 MiB"));
    arena_destroy(arena);
}

static Text nested_binary(Arena *arena, unsigned depth)
{
    IrModule *module = ir_module_create(arena, ir_integer_type(8 * sizeof(void *)));
    IrFunction *function = ir_module_add_function(module, "f");
    function->is_defined = true;
    IrBuilder builder = ir_builder_at_end(function, &function->body);
    for (unsigned i = 0; i < depth; i++) {
        builder = ir_builder_in(&builder, ir_if(&builder, ir_bool(&builder, true)), IR_THEN);
    }
    Text binary = {.arena = arena};
    binary_write(&(BinaryContents){.type = CL_PROGRAM_BINARY_TYPE_LIBRARY, .module = module},
                 &binary);
    return binary;
}

static void a_binary_may_nest_no_deeper_than_a_source(void **state)
{
    Arena *arena = arena_create();
    assert_ok(clReleaseProgram(load(*state, nested_binary(arena, IR_DEEPEST_NESTING - 1), NULL)));
    assert_refused(load(*state, nested_binary(arena, IR_DEEPEST_NESTING + 1), &status),
                   CL_INVALID_BINARY);
    arena_destroy(arena);
}

static void *run_group(void *failures)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(long_chains_run),
        FIXTURE_TEST(the_deepest_nests_run_and_deeper_ones_are_refused),
        FIXTURE_TEST(growth_is_refused),
        FIXTURE_TEST(a_huge_source_is_refused),
        FIXTURE_TEST(a_binary_may_nest_no_deeper_than_a_source),
    };
    *(int *)failures = cmocka_run_group_tests(tests, NULL, NULL);
    return NULL;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int failures = 1;
    pthread_t thread;
    if (pthread_create(&thread, &attributes, run_group, &failures) == 0) {
        pthread_join(thread, NULL);
    }
    pthread_attr_destroy(&attributes);
    return failures;
}
