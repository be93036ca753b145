// The program's locale, floating-point mode and GL context change no result, and stay as they are.
// The driver starts only in child processes, so that its threads inherit what the test has set.
#include "../api/fixture.h"

#include <fenv.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../embed/lender.h"
#include "child.h"
#include "typical.h"

#ifdef __SSE__
#include <pmmintrin.h>
#endif

enum {
    RESULT_COUNT = 8,
};

static const char source[] =
    "kernel void k(global float *v, float one, float tiny, read_only image2d_t image) {\n"
    "    float results[] = {0.1f, 1.0f / 3.0f, one / 4 + 0x1p-30f, one / 4 - 0x1p-30f,\n"
    "                       one * HALF, read_imagef(image, (int2)0).x * 255 > 127.5f,\n"
    "                       tiny / 2 > 0 && 0x1p-126f / 2 > 0, (float)16777217};\n"
    "    v[get_global_id(0)] = results[get_global_id(0)];\n"
    "}\n"
    "kernel void say(float one) { printf(\"%.2f %.1f %v2hlg\\n\", one / 8, one * 1.25f,\n"
    "                                    (float2)(0.5f, 1.5f)); }\n";

// As bits, which no mode can affect.
static const uint32_t expected[RESULT_COUNT] = {0x3dcccccd, 0x3eaaaaab, 0x3e800000, 0x3e800000,
                                                0x3f000000, 0x3f800000, 0x3f800000, 0x4b800000};
static const size_t denormal_result = 6;

static bool is_on_cpu(void)
{
    return strcmp(getenv("ANYCL_DEVICES"), "cpu") == 0;
}

static void check_printing(const Fixture *fixture, cl_program program)
{
    FILE *capture = tmpfile();
    int real_output = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    cl_kernel kernel = clCreateKernel(program, "say", NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(float), &(float){1}));
    assert_ok(clEnqueueTask(fixture->queue, kernel, 0, NULL, NULL));
    assert_ok(clFinish(fixture->queue));
    dup2(real_output, STDOUT_FILENO);
    char line[64] = "";
    rewind(capture);
    assert_non_null(fgets(line, sizeof line, capture));
    assert_string_equal(line, "0.12 1.2 0.5,1.5\n");
    fclose(capture);
    assert_ok(clReleaseKernel(kernel));
}

// The fill's colour rounds to 128 only to nearest or upward.
static cl_mem make_grey_image(const Fixture *fixture)
{
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
    cl_mem image = clCreateImage(fixture->context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
                                 &shape, NULL, NULL);
    assert_ok(clEnqueueFillImage(fixture->queue, image, (float[4]){0.501F}, (size_t[3]){0},
                                 (size_t[3]){1, 1, 1}, 0, NULL, NULL));
    return image;
}

static void check_results(void)
{
    void *state = NULL;
    fixture_set_up(&state);
    Fixture *fixture = state;
    cl_program program = make_program(fixture->context, source);
    assert_ok(clBuildProgram(program, 0, NULL, "-DHALF=0.5f", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    uint32_t results[RESULT_COUNT];
    cl_mem buffer = clCreateBuffer(fixture->context, 0, sizeof results, NULL, NULL);
    cl_mem image = make_grey_image(fixture);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clSetKernelArg(kernel, 1, sizeof(float), &(float){1}));
    assert_ok(clSetKernelArg(kernel, 2, sizeof(float), &(float){0x1p-126F}));
    assert_ok(clSetKernelArg(kernel, 3, sizeof image, &image));
    assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &(size_t){RESULT_COUNT}, NULL,
                                     0, NULL, NULL));
    assert_ok(clEnqueueReadBuffer(fixture->queue, buffer, CL_TRUE, 0, sizeof results, results, 0,
                                  NULL, NULL));
    cl_device_fp_config config = 0;
    clGetDeviceInfo(fixture->device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof config, &config, NULL);
    for (size_t i = 0; i < RESULT_COUNT; i++) {
        if (i != denormal_result || config & CL_FP_DENORM) {
            assert_int_equal(results[i], expected[i]);
        }
    }
    if (is_on_cpu()) {
        check_printing(fixture, program);
    }
    assert_ok(run_typical_program(fixture->context, 0));
    clReleaseMemObject(image);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    fixture_tear_down(&state);
}

static int work_with_decimal_comma(long unused)
{
    (void)unused;
    setenv("LOCPATH", LOCALE_FOLDER, 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    check_results();
    char text[8];
    snprintf(text, sizeof text, "%.1f", 0.5);
    assert_string_equal(text, "0,5");
    return EXIT_SUCCESS;
}

static void a_decimal_comma_changes_nothing(void **state)
{
    (void)state;
    assert_ok(run_child(work_with_decimal_comma, 0));
}

static unsigned vector_mode(void)
{
#ifdef __SSE__
    return _mm_getcsr();
#else
    return 0;
#endif
}

// With every trap on, any inexact arithmetic in the program's mode ends the process.
static int work_in_odd_mode(long rounding)
{
    fesetround((int)rounding);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
#ifdef __SSE__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
    int traps = fegetexcept();
    unsigned mode = vector_mode();
    check_results();
    assert_int_equal(fegetround(), rounding);
    assert_int_equal(fegetexcept(), traps);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    assert_int_equal(vector_mode(), mode);
    return EXIT_SUCCESS;
}

static void an_odd_float_mode_changes_nothing(void **state)
{
    (void)state;
    assert_ok(run_child(work_in_odd_mode, FE_UPWARD));
    assert_ok(run_child(work_in_odd_mode, FE_DOWNWARD));
}

static int work_with_own_context(long unused)
{
    (void)unused;
    static Lender own;
    assert_true(lender_open(&own));
    assert_true(eglMakeCurrent(own.display, EGL_NO_SURFACE, EGL_NO_SURFACE, own.context));
    check_results();
    assert_ptr_equal(eglGetCurrentContext(), own.context);
    assert_ptr_equal(eglGetCurrentDisplay(), own.display);
    EGLint version = 0; // there is none once the display has been terminated
    assert_true(eglQueryContext(own.display, own.context, EGL_CONTEXT_CLIENT_VERSION, &version));
    return EXIT_SUCCESS;
}

static void the_programs_gl_context_stays_current(void **state)
{
    (void)state;
    if (is_on_cpu()) {
        skip();
    }
    assert_ok(run_child(work_with_own_context, 0));
}

int main(void)
{
    if (!child_finds_device()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_decimal_comma_changes_nothing),
        cmocka_unit_test(an_odd_float_mode_changes_nothing),
        cmocka_unit_test(the_programs_gl_context_stays_current),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
