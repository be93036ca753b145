// Exits and forks at awkward moments. The driver starts only in child processes.
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "busy.h"
#include "child.h"
#include "typical.h"

enum {
    SHORT_ROUNDS = 300,
    CAPPED_ROUNDS = 60000, // about the most that llvmpipe allows
    OWN_STATUS = 42,
};

static Busy busy; // where a leak checker finds it

static bool is_on_cpu(void)
{
    const char *devices = getenv("ANYCL_DEVICES");
    return !devices || strcmp(devices, "cpu") == 0;
}

// On cpu the pause lets LLVM be opened, or be in the middle of the kernel.
static int exit_while_busy(long milliseconds)
{
    busy = start_long_launch(SHORT_ROUNDS);
    usleep((useconds_t)milliseconds * 1000);
    return OWN_STATUS;
}

static void exit_may_come_at_any_moment(void **state)
{
    (void)state;
    for (long milliseconds = 0; milliseconds < 100; milliseconds = 3 * milliseconds + 4) {
        assert_int_equal(run_child(exit_while_busy, milliseconds), OWN_STATUS);
    }
}

static int exit_during_long_launch(long unused)
{
    (void)unused;
    busy = start_long_launch(is_on_cpu() ? INT_MAX : CAPPED_ROUNDS);
    return OWN_STATUS;
}

static void exit_does_not_wait_out_a_long_launch(void **state)
{
    (void)state;
    assert_int_equal(run_child(exit_during_long_launch, 0), OWN_STATUS);
}

static void CL_CALLBACK leave_after_command(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)unused;
    _exit(status == CL_COMPLETE ? OWN_STATUS : EXIT_FAILURE);
}

static int exit_after_flushing(long unused)
{
    (void)unused;
    fixture_set_up((void **)&busy.fixture);
    cl_context context = busy.fixture->context;
    cl_kernel kernel = make_affine_kernel(context);
    busy.buffer = make_counting_buffer(context);
    cl_event gate = make_user_event(context);
    for (int i = 0; i < 20; i++) {
        enqueue_affine(busy.fixture->queue, kernel, busy.buffer, 1, 1, gate, &busy.event);
    }
    assert_ok(clSetEventCallback(busy.event, CL_COMPLETE, leave_after_command, NULL));
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clFlush(busy.fixture->queue));
    return EXIT_FAILURE;
}

static void flushed_work_and_its_callbacks_run_before_exit(void **state)
{
    (void)state;
    assert_int_equal(run_child(exit_after_flushing, 0), OWN_STATUS);
}

static void work_in_exit_handler(void)
{
    _exit(run_typical_process(1) == CL_SUCCESS ? OWN_STATUS : EXIT_FAILURE);
}

// Registered first, the handler runs after the driver's.
static int exit_and_work(long unused)
{
    (void)unused;
    setenv("ANYCL_DEVICES", "cpu", 1);
    atexit(work_in_exit_handler);
    return run_typical_process(0);
}

static void an_exit_handler_may_use_the_cpu(void **state)
{
    (void)state;
    assert_int_equal(run_child(exit_and_work, 0), OWN_STATUS);
}

// Mesa's exit handler joins threads that the child of a fork does not have.
static int leave_child(long status)
{
    if (!is_on_cpu()) {
        _exit((int)status);
    }
    return (int)status;
}

// Gives an error as a positive status.
static int go_on_in_child(long has_launch)
{
    return leave_child(-(has_launch ? finish_long_launch(&busy) : run_typical_process(1)));
}

static int fork_when_idle(long unused)
{
    (void)unused;
    assert_true(has_device());
    int expected = is_on_cpu() ? CL_SUCCESS : -CL_DEVICE_NOT_AVAILABLE;
    for (int i = 0; i < 3; i++) {
        busy = start_long_launch(10);
        assert_ok(finish_long_launch(&busy));
        assert_int_equal(run_child(go_on_in_child, false), expected);
    }
    return EXIT_SUCCESS;
}

static void a_child_has_the_cpu_but_no_gpu(void **state)
{
    (void)state;
    assert_ok(run_child(fork_when_idle, 0));
}

static int fork_after_looking_for_gpus(long unused)
{
    unsetenv("ANYCL_DEVICES");
    setenv("ANYCL_CPU_AS_GPU", "off", true);
    cl_uint gpu_count = 0;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_GPU, 0, NULL, &gpu_count);
    return gpu_count == 0 ? fork_when_idle(unused) : EXIT_SUCCESS;
}

static void a_renderer_that_is_passed_over_leaves_no_threads(void **state)
{
    (void)state;
    if (!is_on_cpu()) {
        skip();
    }
    assert_ok(run_child(fork_after_looking_for_gpus, 0));
}

// The cache is off, so listing the device has to start its driver.
static int fork_after_listing(long unused)
{
    (void)unused;
    cl_device_id device = NULL;
    char vendor[128] = "";
    assert_ok(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    assert_ok(clGetDeviceInfo(device, CL_DEVICE_VENDOR, sizeof vendor, vendor, NULL));
    int outcome = run_child(go_on_in_child, false);
    assert_true(outcome == CL_SUCCESS || strstr(vendor, "NVIDIA")); // whose driver stays started
    return -run_typical_process(1);
}

static void listing_devices_leaves_them_to_child_and_parent(void **state)
{
    (void)state;
    assert_ok(run_child(fork_after_listing, 0));
}

static int fork_when_busy(long unused)
{
    (void)unused;
    busy = start_long_launch(SHORT_ROUNDS);
    pid_t exiting = start_child(leave_child, OWN_STATUS);
    int outcome = run_child(go_on_in_child, true);
    assert_true(outcome == -CL_OUT_OF_RESOURCES || (outcome == CL_SUCCESS && is_on_cpu()));
    assert_int_equal(await_child(exiting), OWN_STATUS);
    return finish_long_launch(&busy);
}

static void a_fork_during_a_launch_hangs_neither_side(void **state)
{
    (void)state;
    assert_ok(run_child(fork_when_busy, 0));
}

#define SHARED(name) ((__typeof__(name) *)dlsym(library, #name))

// The shared library is a second driver, beside the one that is linked in.
static int unload_while_busy(long unused)
{
    (void)unused;
    static cl_context contexts[2];
    static cl_command_queue queues[2];
    static cl_mem buffers[2];
    for (int i = 0; i < 2; i++) {
        void *library = dlopen(DRIVER_PATH, RTLD_NOW | RTLD_LOCAL);
        assert_non_null(library);
        cl_device_id device = NULL;
        size_t size = 8 << 20;
        assert_ok(SHARED(clGetDeviceIDs)(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
        assert_ok(i > 0 ? SHARED(clFinish)(queues[0]) : CL_SUCCESS);
        contexts[i] = SHARED(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
        queues[i] = SHARED(clCreateCommandQueue)(contexts[i], device, 0, NULL);
        buffers[i] = SHARED(clCreateBuffer)(contexts[i], 0, size, NULL, NULL);
        assert_ok(SHARED(clEnqueueFillBuffer)(queues[i], buffers[i], &i, sizeof i, 0, size, 0, NULL,
                                              NULL));
        assert_ok(SHARED(clFlush)(queues[i]));
        assert_ok(dlclose(library));
    }
    return OWN_STATUS;
}

static void the_library_may_be_unloaded_while_busy(void **state)
{
    (void)state;
    assert_int_equal(run_child(unload_while_busy, 0), OWN_STATUS);
}

int main(void)
{
    if (!child_finds_device()) {
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exit_may_come_at_any_moment),
        cmocka_unit_test(exit_does_not_wait_out_a_long_launch),
        cmocka_unit_test(flushed_work_and_its_callbacks_run_before_exit),
        cmocka_unit_test(an_exit_handler_may_use_the_cpu),
        cmocka_unit_test(a_child_has_the_cpu_but_no_gpu),
        cmocka_unit_test(a_renderer_that_is_passed_over_leaves_no_threads),
        cmocka_unit_test(listing_devices_leaves_them_to_child_and_parent),
        cmocka_unit_test(a_fork_during_a_launch_hangs_neither_side),
        cmocka_unit_test(the_library_may_be_unloaded_while_busy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
