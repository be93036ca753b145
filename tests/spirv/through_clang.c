// Linked with --wrap, this makes a test of the API send its sources through Clang and SPIR-V.
#include <stdlib.h>

#include "module.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's name
cl_program __wrap_clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                            const size_t *lengths, cl_int *errcode_ret);

cl_program __wrap_clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                            const size_t *lengths, cl_int *errcode_ret)
{
    assert_true(count == 1 && !lengths);
    Text module = compile_with_clang(strings[0], getenv("TEST_CLANG_OPTIONS"));
    return clCreateProgramWithIL(context, module.data, module.length, errcode_ret);
}
// NOLINTEND(bugprone-reserved-identifier)
