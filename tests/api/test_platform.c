// What programs look at when they choose a platform and a device.
#include <anycl/embed.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "support/text.h"

enum {
    MOST_DEVICES = 8,
    LIST_SIZE = 4096,
};

static cl_device_id devices[MOST_DEVICES];
static cl_uint device_count;

static void all_devices_may_be_asked_for_with_an_int(void **state)
{
    (void)state;
    cl_uint count = 0;
    assert_ok(clGetDeviceIDs(NULL, (int)CL_DEVICE_TYPE_ALL, 0, NULL, &count));
    assert_int_equal(count, device_count);
    assert_ok(
        clReleaseContext(clCreateContextFromType(NULL, (int)CL_DEVICE_TYPE_ALL, NULL, NULL, NULL)));
}

static void every_device_has_a_clock_and_the_cpu_a_vendor(void **state)
{
    (void)state;
    cl_uint value = 0;
    for (cl_uint i = 0; i < device_count; i++) {
        assert_ok(
            clGetDeviceInfo(devices[i], CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof value, &value, NULL));
        assert_in_range(value, 50, 10000);
    }
    assert_ok(clGetDeviceInfo(devices[0], CL_DEVICE_VENDOR_ID, sizeof value, &value, NULL));
    assert_int_not_equal(value, 0);
}

static void the_platform_has_the_extensions_that_all_devices_have(void **state)
{
    (void)state;
    char shared[LIST_SIZE];
    char own[MOST_DEVICES][LIST_SIZE];
    assert_ok(clGetPlatformInfo(NULL, CL_PLATFORM_EXTENSIONS, sizeof shared, shared, NULL));
    assert_non_null(strstr(shared, "cl_khr_icd"));
    assert_non_null(strstr(shared, "cl_khr_byte_addressable_store"));
    for (cl_uint i = 0; i < device_count; i++) {
        assert_ok(clGetDeviceInfo(devices[i], CL_DEVICE_EXTENSIONS, LIST_SIZE, own[i], NULL));
    }
    for (const char *name = strtok(own[0], " "); name; name = strtok(NULL, " ")) {
        bool all_have = true;
        for (cl_uint i = 1; i < device_count; i++) {
            all_have &= text_has_word(own[i], name, strlen(name));
        }
        assert_int_equal(text_has_word(shared, name, strlen(name)), all_have);
    }
}

static void CL_CALLBACK keep_message(cl_log_level_anycl level, const char *message, void *kept)
{
    (void)level;
    snprintf(kept, LIST_SIZE, "%s", message);
}

static void the_log_names_the_error_when_no_device_is_found(void **state)
{
    (void)state;
    char message[LIST_SIZE] = "";
    cl_uint count = 0;
    assert_ok(clSetLogCallbackANYCL(CL_LOG_INFO_ANYCL, keep_message, message));
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &count);
    assert_ok(clSetLogCallbackANYCL(CL_LOG_INFO_ANYCL, NULL, NULL));
    assert_string_equal(strtok(message, ":"), "CL_DEVICE_NOT_FOUND");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_devices_may_be_asked_for_with_an_int),
        cmocka_unit_test(every_device_has_a_clock_and_the_cpu_a_vendor),
        cmocka_unit_test(the_platform_has_the_extensions_that_all_devices_have),
        cmocka_unit_test(the_log_names_the_error_when_no_device_is_found),
    };
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &device_count);
    return device_count > 0 ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}
