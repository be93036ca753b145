// Building, compiling, linking, and program binaries.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

static const char affine_source[] =
    "int scale(int value, int factor);"
    "kernel void k(global int *v, int factor, int addend) {"
    "  size_t i = get_global_id(0); v[i] = scale(v[i], factor) + addend; }";
static const char scale_source[] = "int scale(int value, int factor) { return value * factor; }";

static void assert_runs_affine(const Fixture *f, cl_program program)
{
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_non_null(kernel);
    cl_mem buffer = make_counting_buffer(f->context);
    enqueue_affine(f->queue, kernel, buffer, 3, 4, NULL, NULL);
    clReleaseKernel(kernel);
    assert_affine(f->queue, buffer, 3, 4);
    clReleaseMemObject(buffer);
}

static void assert_log_has(const Fixture *f, cl_program program, const char *text)
{
    char log[1024];
    assert_ok(
        clGetProgramBuildInfo(program, f->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_non_null(strstr(log, text));
}

static unsigned char *get_binary(cl_program program, size_t *size)
{
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL));
    unsigned char *binary = malloc(*size);
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    return binary;
}

static cl_program load(const Fixture *f, const unsigned char *binary, size_t size, cl_int *status)
{
    return clCreateProgramWithBinary(f->context, 1, &f->device, &size, &binary, NULL, status);
}

static cl_program make_whole_program(const Fixture *f)
{
    // The lengths count the final NULs, as sizeof does.
    const char *pieces[] = {affine_source, scale_source};
    const size_t lengths[] = {sizeof affine_source, sizeof scale_source};
    cl_program program = clCreateProgramWithSource(f->context, 2, pieces, lengths, NULL);
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

static void a_failed_build_has_a_log_and_can_be_repeated(void **state)
{
    Fixture *f = *state;
    cl_program program = make_program(f->context, "kernel void k(global int *v) {\n *v = N; }");
    assert_refused(clCreateKernel(program, "k", &status), CL_INVALID_PROGRAM_EXECUTABLE);
    assert_int_equal(clBuildProgram(program, 0, NULL, "-bad", NULL, NULL),
                     CL_INVALID_BUILD_OPTIONS);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_log_has(f, program, ":2:7: error:");
    assert_ok(clBuildProgram(program, 0, NULL, "-DN=1", NULL, NULL));
    assert_refused(clCreateKernel(program, "other", &status), CL_INVALID_KERNEL_NAME);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_int_equal(clBuildProgram(program, 0, NULL, "-DN=2", NULL, NULL), CL_INVALID_OPERATION);

    // A command that is still waiting keeps the code that it was enqueued with.
    cl_mem buffer = clCreateBuffer(f->context, 0, sizeof(int), NULL, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clEnqueueTask(f->queue, kernel, 0, NULL, NULL));
    clReleaseKernel(kernel);
    assert_ok(clBuildProgram(program, 0, NULL, "-DN=2", NULL, NULL));
    assert_affine(f->queue, buffer, 0, 1);
    clReleaseMemObject(buffer);
    clReleaseProgram(program);
}

static void objects_and_libraries_link_through_binaries(void **state)
{
    Fixture *f = *state;
    cl_program header = make_program(f->context, scale_source);
    cl_program helper = make_program(f->context, "#include \"a/scale.h\"");
    cl_program main_part = make_program(f->context, affine_source);
    const char *name = "a/scale.h";
    assert_ok(clCompileProgram(helper, 0, NULL, NULL, 1, &header, &name, NULL, NULL));
    assert_ok(clCompileProgram(main_part, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));

    cl_int outcome = CL_SUCCESS;
    cl_program broken =
        clLinkProgram(f->context, 0, NULL, NULL, 1, &main_part, NULL, NULL, &outcome);
    assert_int_equal(outcome, CL_LINK_PROGRAM_FAILURE);
    assert_log_has(f, broken, "scale");
    assert_refused(clLinkProgram(f->context, 0, NULL, NULL, 1, &header, NULL, NULL, &status),
                   CL_INVALID_OPERATION);

    cl_program library =
        clLinkProgram(f->context, 0, NULL, "-create-library", 1, &helper, NULL, NULL, NULL);
    size_t size;
    unsigned char *binary = get_binary(library, &size);
    cl_program parts[] = {main_part, load(f, binary, size, NULL)};
    cl_program whole = clLinkProgram(f->context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL);
    assert_runs_affine(f, whole);

    free(binary);
    const cl_program all[] = {header, helper, main_part, broken, library, parts[1], whole};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        assert_ok(clReleaseProgram(all[i]));
    }
}

static void a_binary_builds_again_and_any_damage_is_noticed(void **state)
{
    Fixture *f = *state;
    cl_program original = make_whole_program(f);
    size_t size;
    unsigned char *binary = get_binary(original, &size);
    cl_program loaded = load(f, binary, size, NULL);
    for (int round = 0; round < 2; round++) {
        assert_ok(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
        assert_runs_affine(f, loaded);
    }
    for (size_t i = 1; i < size; i++) {
        assert_refused(load(f, binary, i, &status), CL_INVALID_BINARY);
        binary[i] ^= 0x10;
        assert_refused(load(f, binary, size, &status), CL_INVALID_BINARY);
        binary[i] ^= 0x10;
    }
    free(binary);
    clReleaseProgram(loaded);
    clReleaseProgram(original);
}

static cl_int launch_unevenly(const Fixture *fixture, cl_program program)
{
    const size_t items = 5;
    const size_t group = 2;
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_non_null(kernel);
    cl_int status =
        clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL);
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseProgram(program));
    return status;
}

static void non_uniform_groups_need_the_consent_of_every_part(void **state)
{
    static const struct {
        const char *options;
        cl_int status;
    } cases[] = {
        {"", CL_INVALID_WORK_GROUP_SIZE},
        {"-cl-std=CL2.0", CL_SUCCESS},
        {"-cl-std=CL3.0", CL_SUCCESS},
        {"-cl-std=CL3.0 -cl-uniform-work-group-size", CL_INVALID_WORK_GROUP_SIZE},
    };
    const Fixture *fixture = *state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cl_program whole = make_program(fixture->context, "kernel void k(void) {}");
        assert_ok(clBuildProgram(whole, 0, NULL, cases[i].options, NULL, NULL));
        assert_int_equal(launch_unevenly(fixture, whole), cases[i].status);

        cl_program parts[] = {make_program(fixture->context, "kernel void k(void) {}"),
                              make_program(fixture->context, "void f(void) {}")};
        assert_ok(clCompileProgram(parts[0], 0, NULL, "-cl-std=CL3.0", 0, NULL, NULL, NULL, NULL));
        assert_ok(clCompileProgram(parts[1], 0, NULL, cases[i].options, 0, NULL, NULL, NULL, NULL));
        cl_program linked =
            clLinkProgram(fixture->context, 0, NULL, "", 2, parts, NULL, NULL, NULL);
        assert_int_equal(launch_unevenly(fixture, linked), cases[i].status);
        assert_ok(clReleaseProgram(parts[0]));
        assert_ok(clReleaseProgram(parts[1]));
    }
}

static void assert_stored_binary_runs(const Fixture *f, const char *path)
{
    if (sizeof(void *) != sizeof(cl_ulong)) {
        skip();
    }
    unsigned char binary[1 << 14];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(binary, 1, sizeof binary, file);
    fclose(file);
    cl_program program = load(f, binary, size, NULL);
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_runs_affine(f, program);
    clReleaseProgram(program);
}

static void a_binary_of_format_version_1_still_runs(void **state)
{
    assert_stored_binary_runs(*state, TEST_FOLDER "/version1.bin");
}

// It has a program-scope variable, generic pointers and a work-group function.
static void a_binary_of_format_version_2_still_runs(void **state)
{
    assert_stored_binary_runs(*state, TEST_FOLDER "/version2.bin");
}

static void arguments_are_described(void **state)
{
    Fixture *f = *state;
    cl_program program =
        make_program(f->context, "kernel void k(constant uint4 *table) { printf(\"%d\", 1); }");
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_int_equal(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL),
                     CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    clReleaseKernel(kernel);
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    kernel = clCreateKernel(program, "k", NULL);
    clReleaseProgram(program);
    cl_uint number;
    cl_bitfield qualifiers;
    char text[16];
    assert_ok(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof number, &number, NULL));
    assert_int_equal(number, 1);
    assert_ok(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "uint4*");
    assert_ok(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof number, &number,
                                 NULL));
    assert_int_equal(number, CL_KERNEL_ARG_ADDRESS_CONSTANT);
    assert_ok(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                                 &qualifiers, NULL));
    assert_int_equal(qualifiers, CL_KERNEL_ARG_TYPE_CONST);
    clReleaseKernel(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_failed_build_has_a_log_and_can_be_repeated),
        FIXTURE_TEST(objects_and_libraries_link_through_binaries),
        FIXTURE_TEST(a_binary_builds_again_and_any_damage_is_noticed),
        FIXTURE_TEST(non_uniform_groups_need_the_consent_of_every_part),
        FIXTURE_TEST(a_binary_of_format_version_1_still_runs),
        FIXTURE_TEST(a_binary_of_format_version_2_still_runs),
        FIXTURE_TEST(arguments_are_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
