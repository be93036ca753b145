// A kernel whose shader would keep a software renderer's compiler busy for many seconds.
#include "../api/fixture.h"

#include <anycl/embed.h>
#include <stdatomic.h>
#include <string.h>

static const char source[] = "#define A(i) sum += v[(i) * sum % 64];\n"
                             "#define B(i) A(i) A(i + 1) A(i + 2) A(i + 3)\n"
                             "#define C(i) B(i) B(i + 4) B(i + 8) B(i + 12)\n"
                             "#define D(i) C(i) C(i + 16) C(i + 32) C(i + 48)\n"
                             "#define E(i) D(i) D(i + 64) D(i + 128) D(i + 192)\n"
                             "kernel void k(global uint *v) {\n"
                             "    uint sum = 1;\n"
                             "    E(0) E(256) E(512) E(768) E(1024) E(1280) E(1536) E(1792)\n"
                             "    E(2048) E(2304) E(2560) E(2816) E(3072) E(3328) E(3584) E(3840)\n"
                             "    v[0] = sum;\n"
                             "}\n";

enum {
    WORD_COUNT = 64,
    STEP_COUNT = 4096,
    LAUNCH_COUNT = 3,
};

static atomic_int warnings;
static atomic_int shaders;

static void CL_CALLBACK count_messages(cl_log_level_anycl level, const char *message, void *unused)
{
    (void)level;
    (void)unused;
    warnings += strstr(message, "runs on the CPU") && strstr(message, "to compile");
    shaders += strstr(message, "a shader for 'k'") != NULL;
}

static void a_few_short_launches_do_not_wait_for_it(void **state)
{
    const Fixture *fixture = *state;
    cl_uint expected[WORD_COUNT];
    for (cl_uint i = 0; i < WORD_COUNT; i++) {
        expected[i] = i * i + 1;
    }
    cl_kernel kernel = make_kernel(fixture->context, source);
    cl_mem buffer =
        clCreateBuffer(fixture->context, CL_MEM_COPY_HOST_PTR, sizeof expected, expected, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    for (int launch = 0; launch < LAUNCH_COUNT; launch++) {
        assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &(size_t){1}, NULL, 0,
                                         NULL, NULL));
        cl_uint sum = 1;
        for (cl_uint i = 0; i < STEP_COUNT; i++) {
            sum += expected[i * sum % WORD_COUNT];
        }
        expected[0] = sum;
    }
    cl_uint found[WORD_COUNT];
    assert_ok(clEnqueueReadBuffer(fixture->queue, buffer, CL_TRUE, 0, sizeof found, found, 0, NULL,
                                  NULL));
    assert_memory_equal(found, expected, sizeof found);
    assert_int_equal(warnings, 1);
    assert_int_equal(shaders, 0);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

int main(void)
{
    clSetLogCallbackANYCL(CL_LOG_DEBUG_ANYCL, count_messages, NULL);
    if (!has_device()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {FIXTURE_TEST(a_few_short_launches_do_not_wait_for_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
