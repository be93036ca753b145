#include "module.h"

#include "precompiler.h"

Arena *test_arena(void)
{
    static Arena *arena;
    if (!arena) {
        arena = arena_create();
    }
    return arena;
}

static Text make_module(const char *text, const char *command)
{
    Text module = filter_text(test_arena(), text, command);
    assert_true(module.length > 0);
    return module;
}

Text assemble_text(const char *text)
{
    return make_module(text, TEST_FOLDER "/assemble");
}

Text compile_with_clang(const char *source, const char *options)
{
    return make_module(source, text_format(test_arena(), TEST_FOLDER "/to_spirv %s", options));
}

cl_program program_from_module(const Fixture *fixture, Text module)
{
    cl_int status = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithIL(fixture->context, module.data, module.length, &status);
    assert_ok(status);
    return program;
}

const char *build_log(const Fixture *fixture, cl_program program)
{
    char log[1024];
    assert_ok(clGetProgramBuildInfo(program, fixture->device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                                    NULL));
    return arena_copy_string(test_arena(), log);
}

void run_on_words(const Fixture *fixture, cl_program program, uint32_t *words, size_t count)
{
    size_t size = count * sizeof *words;
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    if (!kernel) {
        fail_msg("%s", build_log(fixture, program));
    }
    cl_mem buffer = clCreateBuffer(fixture->context, CL_MEM_COPY_HOST_PTR, size, words, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
    assert_ok(clEnqueueReadBuffer(fixture->queue, buffer, CL_TRUE, 0, size, words, 0, NULL, NULL));
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}
