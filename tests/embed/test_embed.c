// test_embed CASE: anycl/embed.h, as an application that links libanycl.a sees it.
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../api/fixture.h"
#include "lender.h"

// The driver has functions of these names. They must neither clash with these, nor be these.
int settings, log_message, heap_alloc, arena_create, gl_open, discover_devices;

static Lender lender;
static atomic_uint egl_openings;
static char scratch[] = P_tmpdir "/anycl-embed-XXXXXX";

static struct {
    unsigned count;
    cl_log_level_anycl level;
    char last[4096];
} heard;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses the names
void *__real_dlopen(const char *path, int flags);
void *__wrap_dlopen(const char *path, int flags);

void *__wrap_dlopen(const char *path, int flags)
{
    egl_openings += strstr(path, "EGL") || strstr(path, "GLES");
    return __real_dlopen(path, flags);
}
// NOLINTEND(bugprone-reserved-identifier)

static void hear(cl_log_level_anycl level, const char *message, void *user_data)
{
    heard.count += user_data == &heard;
    heard.level = level;
    snprintf(heard.last, sizeof heard.last, "%s", message);
}

static void make_a_wrong_call(void)
{
    assert_int_equal(clGetPlatformIDs(0, NULL, NULL), CL_INVALID_VALUE);
}

static void test_log(void **state)
{
    assert_int_equal(clSetLogCallbackANYCL(CL_LOG_DEBUG_ANYCL + 1, hear, NULL), CL_INVALID_VALUE);
    assert_ok(clSetLogCallbackANYCL(CL_LOG_WARN_ANYCL, hear, &heard));
    make_a_wrong_call();
    assert_int_equal(heard.count, 0);

    assert_ok(clSetLogCallbackANYCL(CL_LOG_INFO_ANYCL, hear, &heard));
    make_a_wrong_call();
    assert_int_equal(heard.count, 1);
    assert_int_equal(heard.level, CL_LOG_INFO_ANYCL);
    assert_non_null(strstr(heard.last, "CL_INVALID_VALUE"));

    fixture_set_up(state);
    const Fixture *fixture = *state;
    char source[1024];
    snprintf(source, sizeof source, "#error %0*d the end\n", 800, 0);
    cl_program program = make_program(fixture->context, source);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_non_null(strstr(heard.last, "0 the end"));
    assert_ok(clReleaseProgram(program));
    fixture_tear_down(state);

    assert_ok(clSetLogCallbackANYCL(CL_LOG_DEBUG_ANYCL, NULL, NULL));
    heard.count = 0;
    make_a_wrong_call();
    assert_int_equal(heard.count, 0);
}

static size_t count_files(const char *folder)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/%s/*", scratch, folder);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

// Finding a GPU device leaves an entry. Without a GL source it opens EGL, which shows that
// egl_openings counts.
static void fill_cache(const char *chosen)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/variable", scratch);
    setenv("ANYCL_CACHE", folder, true);
    setenv("ANYCL_DEVICES", "gles2", true);
    assert_ok(clSetCacheFolderANYCL(chosen));
    assert_true(has_device());
    assert_true(egl_openings > 0);
    assert_int_equal(count_files("variable"), 0);
    assert_int_equal(clSetCacheFolderANYCL(scratch), CL_INVALID_OPERATION);
}

static void test_cache_folder(void **state)
{
    (void)state;
    char folder[PATH_MAX + 1] = "";
    assert_int_equal(clSetCacheFolderANYCL(folder), CL_INVALID_VALUE);
    memset(folder, 'a', PATH_MAX);
    assert_int_equal(clSetCacheFolderANYCL(folder), CL_INVALID_VALUE);
    snprintf(folder, sizeof folder, "%s/new/chosen", scratch);
    fill_cache(folder);
    assert_true(count_files("new/chosen") > 0);
}

static void test_no_cache(void **state)
{
    (void)state;
    fill_cache(NULL);
}

static void lend_to(const char *device)
{
    setenv("ANYCL_DEVICES", device, true);
    assert_true(lender_open(&lender));
    assert_ok(clSetLogCallbackANYCL(CL_LOG_WARN_ANYCL, hear, &heard));
    cl_gl_source_anycl source = lender_source(&lender);
    source.release = NULL;
    assert_int_equal(clSetGLSourceANYCL(&source), CL_INVALID_VALUE);
    source = lender_source(&lender);
    assert_ok(clSetGLSourceANYCL(&source));
}

static void run_on_lent_context(void **state, const char *device, unsigned version)
{
    lend_to(device);
    fixture_set_up(state);
    const Fixture *fixture = *state;
    cl_kernel kernel = make_affine_kernel(fixture->context);
    cl_mem buffer = make_counting_buffer(fixture->context);
    enqueue_affine(fixture->queue, kernel, buffer, 3, 5, NULL, NULL);
    assert_affine(fixture->queue, buffer, 3, 5);
    assert_int_equal(lender.version_asked, version);
    assert_int_equal(lender.loans, lender.returns + 1);
    assert_int_equal(egl_openings, 0);
    assert_int_equal(heard.count, 0);
    assert_int_equal(clSetGLSourceANYCL(NULL), CL_INVALID_OPERATION);
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
    fixture_tear_down(state);
}

static void test_lent_gles3(void **state)
{
    run_on_lent_context(state, "gles3", 31);
}

static void test_lent_gles2(void **state)
{
    run_on_lent_context(state, "gles2", 20);
}

static void assert_absent(const char *reason)
{
    lend_to("gles3");
    assert_false(has_device());
    assert_non_null(strstr(heard.last, reason));
    assert_int_equal(lender.loans, lender.returns);
    assert_int_equal(egl_openings, 0);
}

static void test_no_context(void **state)
{
    (void)state;
    lender.refuses = true;
    assert_absent("gives no OpenGL ES 3.1 context");
}

static void test_not_current(void **state)
{
    (void)state;
    lender.forgets_to_make_current = true;
    assert_absent("not current");
}

static void test_lacks_function(void **state)
{
    (void)state;
    lender.hidden_function = "glDispatchCompute";
    assert_absent("glDispatchCompute cannot be found");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_log),         cmocka_unit_test(test_cache_folder),
        cmocka_unit_test(test_no_cache),    cmocka_unit_test(test_lent_gles3),
        cmocka_unit_test(test_lent_gles2),  cmocka_unit_test(test_no_context),
        cmocka_unit_test(test_not_current), cmocka_unit_test(test_lacks_function),
    };
    for (size_t i = 0; count == 2 && i < sizeof tests / sizeof *tests; i++) {
        if (strcmp(tests[i].name + strlen("test_"), arguments[1]) == 0 && mkdtemp(scratch)) {
            const struct CMUnitTest chosen[] = {tests[i]};
            int failures = cmocka_run_group_tests(chosen, NULL, NULL);
            nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
            return failures;
        }
    }
    fprintf(stderr, "usage: test_embed CASE\n");
    return 2;
}
