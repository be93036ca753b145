// A hardware GPU behind a portability layer such as MoltenVK, whose 16-bit integers do not work.
#include "../api/fixture.h"

#include <anycl/embed.h>
#include <ftw.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../faults/typical.h"
#include "mock_vulkan.h"

static const char *text_of(cl_device_id device, cl_device_info name)
{
    static char text[4096];
    assert_ok(clGetDeviceInfo(device, name, sizeof text, text, NULL));
    return text;
}

static void it_is_the_default_and_the_only_gpu(void **state)
{
    const Fixture *fixture = *state;
    cl_uint count = 0;
    assert_ok(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_GPU, 0, NULL, &count));
    assert_int_equal(count, 1);
    assert_memory_equal(text_of(fixture->device, CL_DEVICE_NAME), "vulkan ", strlen("vulkan "));
    assert_true(mock_vulkan.has_enabled_subset);
    assert_ok(
        clGetDeviceInfo(fixture->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof count, &count, NULL));
    assert_int_equal(count, MOCK_COMPUTE_UNITS);
    assert_int_equal(clSetVulkanLoaderANYCL(NULL), CL_INVALID_OPERATION);
}

static void only_the_broken_feature_goes_unused(void **state)
{
    const Fixture *fixture = *state;
    assert_null(strstr(text_of(fixture->device, CL_DEVICE_EXTENSIONS), "cl_khr_fp16"));
    assert_non_null(strstr(text_of(fixture->device, CL_DEVICE_EXTENSIONS), "cl_khr_fp64"));
    cl_kernel kernel =
        make_kernel(fixture->context, "kernel void k(global short *v, int a, int b) {"
                                      "  v[2 * get_global_id(0)] *= (short)a; }");
    cl_mem buffer = make_counting_buffer(fixture->context);
    enqueue_affine(fixture->queue, kernel, buffer, 3, 0, NULL, NULL);
    assert_affine(fixture->queue, buffer, 3, 0);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void pipelines_come_from_the_cache(void **state)
{
    const Fixture *fixture = *state;
    for (int run = 0; run < 2; run++) {
        mock_vulkan.compilations = 0;
        assert_ok(run_typical_program(fixture->context, 0));
        assert_int_equal(mock_vulkan.compilations > 0, run == 0);
    }
}

// The launches are long enough to earn trials, which are compiled in the background.
static void tuning_tries_other_shaders_and_changes_no_result(void **state)
{
    const Fixture *fixture = *state;
    enum {
        MANY = 1 << 18,
        MOST_LAUNCHES = 5000
    };
    cl_kernel kernel = make_affine_kernel(fixture->context);
    cl_mem buffer = clCreateBuffer(fixture->context, 0, MANY * sizeof(int), NULL, NULL);
    cl_mem counting = make_counting_buffer(fixture->context);
    assert_ok(clEnqueueCopyBuffer(fixture->queue, counting, buffer, 0, 0, BYTES, 0, NULL, NULL));
    enqueue_affine(fixture->queue, kernel, buffer, 1, 1, NULL, NULL);
    assert_ok(clFinish(fixture->queue));
    mock_vulkan.compilations = 0;
    int launches = 1;
    for (; mock_vulkan.compilations < 4 && launches < MOST_LAUNCHES; launches++) {
        assert_ok(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &(size_t){MANY}, NULL, 0,
                                         NULL, NULL));
        assert_ok(clFinish(fixture->queue));
    }
    assert_true(launches < MOST_LAUNCHES);
    assert_ok(clEnqueueCopyBuffer(fixture->queue, buffer, counting, 0, 0, BYTES, 0, NULL, NULL));
    assert_affine(fixture->queue, counting, 1, launches);
    clReleaseMemObject(buffer);
    clReleaseMemObject(counting);
    clReleaseKernel(kernel);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

int main(void)
{
    mock_vulkan.is_hardware = mock_vulkan.is_portable = true;
    mock_vulkan.type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    mock_vulkan.refused_capability = SpvCapabilityInt16;
    if (!lend_mock_vulkan()) {
        return SKIPPED_STATUS;
    }
    char cache[] = "cache-XXXXXX";
    if (!mkdtemp(cache) || clSetCacheFolderANYCL(cache) != CL_SUCCESS) {
        return EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(it_is_the_default_and_the_only_gpu),
        FIXTURE_TEST(only_the_broken_feature_goes_unused),
        FIXTURE_TEST(pipelines_come_from_the_cache),
        FIXTURE_TEST(tuning_tries_other_shaders_and_changes_no_result),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(cache, remove_entry, 2, FTW_DEPTH);
    return failures;
}
