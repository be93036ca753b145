// Runs kernels that print, on the first device, and compares what reaches standard output.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <CL/cl.h>
#include <cmocka.h>

#include "precompiler.h"

static char output[1 << 20];

static void launch(const char *body, size_t items)
{
    cl_platform_id platform;
    cl_device_id device;
    assert_int_equal(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    assert_int_equal(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), CL_SUCCESS);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    Arena *arena = arena_create();
    const char *source =
        text_format(arena, "kernel void k(void) { int i = get_global_id(0); %s }", body);
    cl_program program = create_test_program(arena, context, device, source, "");
    arena_destroy(arena);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_int status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    clFinish(queue);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    assert_int_equal(status, CL_SUCCESS);
}

static const char *printed_by(const char *body, size_t items)
{
    FILE *capture = tmpfile();
    assert_non_null(capture);
    fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    launch(body, items);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    rewind(capture);
    output[fread(output, 1, sizeof output - 1, capture)] = '\0';
    fclose(capture);
    return output;
}

static void specifiers_follow_the_specification(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"printf(\"%d|%5u|%-4x|%#o|%+.3i|%%\", -1, 2, 255, 8, 7);", "-1|    2|ff  |010|+007|%"},
        {"printf(\"%hhd %hu %ld %lx\", 200, -1, -5000000000, ~0ul);",
         "-56 65535 -5000000000 ffffffffffffffff"},
        {"printf(\"%llu %lld %lu %lld\", ~0ULL + i, (-1LL - i) << 100, 5ULL + i, -7l);",
         "340282366920938463463374607431768211455 -1267650600228229401496703205376 5 -7"},
        {"printf(\"%#llX|%-+5lld|%05lld|%6.3llx|%#llo|%.0llu\", 0xabULL << 64, 3LL, -4LL, 10LL, "
         "8LL, 0LL);",
         "0XAB0000000000000000|+3   |-0004|   00a|010|"},
        {"printf(\"%.2f %e %G %a %f\", 2.5f, 1e3f, 1e-9f, 1.5f, -NAN);",
         "2.50 1.000000e+03 1E-09 0x1.8p+0 nan"},
        {"printf(\"%.1v2hlf %#v3hhx %v2ld\", (float2)(1, 2), (char3)(-1, 0, 1), (long2)(-1, 1));",
         "1.0,2.0 0xff,0,0x1 -1,1"},
        {"char own[] = \"four\"; printf(\"%s|%-5.2s|%3c|%s\", \"\", \"abc\", 'x', own);",
         "|ab   |  x|four"},
        {"printf(i ? \"%d\" : \"<%s>\", \"chosen\");", "<chosen>"},
        {"printf(\"%d\", printf(\"first \"));", "first 0"},
        {"printf(\"%d %s\", 1);", "1 %s"},
        {"printf(\"%n %d %s %d\", 1.0f, 2);", "%n %d %s %d"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        bool is_beyond_spirv = getenv("TEST_TO_SPIRV") && strstr(cases[i][0], "LL"); // 128 bits
        if (!is_beyond_spirv) {
            assert_string_equal(printed_by(cases[i][0], 1), cases[i][1]);
        }
    }
}

static void a_full_buffer_keeps_whole_records(void **state)
{
    (void)state;
    const char *text = printed_by("printf(\"%06d\\n\", i);", 100000);
    size_t record_size = 6 * sizeof(uint32_t);
    assert_int_equal(strlen(text), ((1 << 20) - 16) / record_size * strlen("000000\n"));
    assert_int_equal(strspn(text, "0123456789\n"), strlen(text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(specifiers_follow_the_specification),
        cmocka_unit_test(a_full_buffer_keeps_whole_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
