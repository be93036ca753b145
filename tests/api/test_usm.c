// cl_intel_unified_shared_memory.
#include <CL/cl_ext.h>
#include <pthread.h>
#include <unistd.h>

#include "fixture.h"

static cl_ulong allocation_info(const Fixture *f, const void *pointer, cl_mem_info_intel name)
{
    cl_ulong value = 0;
    assert_ok(clGetMemAllocInfoINTEL(f->context, pointer, name, sizeof value, &value, NULL));
    return value;
}

static void launch(const Fixture *f, cl_kernel kernel, cl_event after)
{
    assert_ok(clEnqueueNDRangeKernel(f->queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL,
                                     after != NULL, after ? &after : NULL, NULL));
}

static void allocations_describe_themselves(void **state)
{
    const Fixture *f = *state;
    const cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL,
                                              CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
    char *shared = clSharedMemAllocINTEL(f->context, f->device, placed, 100, 4096, NULL);
    assert_int_equal((uintptr_t)shared % 4096, 0);
    assert_int_equal(allocation_info(f, shared + 99, CL_MEM_ALLOC_TYPE_INTEL),
                     CL_MEM_TYPE_SHARED_INTEL);
    assert_int_equal(allocation_info(f, shared + 99, CL_MEM_ALLOC_BASE_PTR_INTEL),
                     (uintptr_t)shared);
    assert_int_equal(allocation_info(f, shared, CL_MEM_ALLOC_SIZE_INTEL), 100);
    assert_int_equal(allocation_info(f, shared, CL_MEM_ALLOC_DEVICE_INTEL), (uintptr_t)f->device);
    assert_int_equal(allocation_info(f, shared, CL_MEM_ALLOC_FLAGS_INTEL), placed[1]);
    assert_int_equal(allocation_info(f, shared + 100, CL_MEM_ALLOC_TYPE_INTEL),
                     CL_MEM_TYPE_UNKNOWN_INTEL);

    assert_refused(clHostMemAllocINTEL(f->context, placed, 4, 0, &status), CL_INVALID_PROPERTY);
    assert_refused(clHostMemAllocINTEL(f->context, NULL, 4, 3, &status), CL_INVALID_VALUE);
    assert_refused(clHostMemAllocINTEL(f->context, NULL, 0, 0, &status), CL_INVALID_BUFFER_SIZE);
    assert_refused(clDeviceMemAllocINTEL(f->context, NULL, NULL, 4, 0, &status), CL_INVALID_DEVICE);
    assert_int_equal(clMemFreeINTEL(f->context, shared + 1), CL_INVALID_VALUE);
    assert_ok(clMemFreeINTEL(f->context, shared));
    assert_int_equal(clMemFreeINTEL(f->context, shared), CL_INVALID_VALUE);
}

static void kernels_follow_pointers_between_all_kinds(void **state)
{
    const Fixture *f = *state;
    int *on_device = clDeviceMemAllocINTEL(f->context, f->device, NULL, BYTES, 0, NULL);
    int *on_host = clHostMemAllocINTEL(f->context, NULL, BYTES, 0, NULL);
    int **table = clSharedMemAllocINTEL(f->context, NULL, NULL, 3 * sizeof *table, 0, NULL);
    table[1] = on_device;
    table[2] = on_host;
    for (int i = 0; i < ITEMS; i++) {
        on_host[i] = i;
    }
    cl_kernel kernel = make_kernel_with(f->context,
                                        "kernel void k(global int *global *table) {"
                                        "    size_t i = get_global_id(0);"
                                        "    table[0][i] += table[1][i]; }",
                                        "-cl-std=CL3.0");
    const cl_bool yes = CL_TRUE;
    assert_ok(clSetKernelArgMemPointerINTEL(kernel, 0, table + 1));
    assert_ok(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                  sizeof yes, &yes));
    assert_ok(
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof on_host, &on_host));
    assert_ok(
        clEnqueueMemFillINTEL(f->queue, on_device, &(int){7}, sizeof(int), BYTES, 0, NULL, NULL));
    launch(f, kernel, NULL);
    int sums[ITEMS];
    assert_ok(clEnqueueMemcpyINTEL(f->queue, CL_TRUE, sums, on_device, BYTES, 0, NULL, NULL));
    for (int i = 0; i < ITEMS; i++) {
        assert_int_equal(sums[i], i + 7);
    }
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clMemFreeINTEL(f->context, table));
    assert_ok(clMemFreeINTEL(f->context, on_host));
    assert_ok(clMemFreeINTEL(f->context, on_device));
}

static void any_pointer_reaches_the_kernel_unchanged(void **state)
{
    const Fixture *f = *state;
    cl_ulong *seen = clHostMemAllocINTEL(f->context, NULL, sizeof *seen, 0, NULL);
    cl_kernel kernel =
        make_kernel(f->context, "kernel void k(global ulong *seen, global char *p) {"
                                "    if (get_global_id(0) == 0) *seen = (size_t)p; }");
    assert_ok(clSetKernelArgMemPointerINTEL(kernel, 0, seen));
    assert_ok(clSetKernelArgMemPointerINTEL(kernel, 1, &kernel));
    launch(f, kernel, NULL);
    assert_ok(clFinish(f->queue));
    assert_int_equal(*seen, (uintptr_t)&kernel);
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clMemFreeINTEL(f->context, seen));
}

static void *open_gate_soon(void *gate)
{
    usleep(20000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

static void a_blocking_free_waits_for_its_users_alone(void **state)
{
    const Fixture *f = *state;
    int *from = clHostMemAllocINTEL(f->context, NULL, sizeof *from, 0, NULL);
    void *unused = clHostMemAllocINTEL(f->context, NULL, 1, 0, NULL);
    *from = 5;
    int copy = 0;
    cl_event gate = make_user_event(f->context);
    assert_ok(clEnqueueMemcpyINTEL(f->queue, CL_FALSE, &copy, from, sizeof copy, 1, &gate, NULL));
    assert_ok(clMemBlockingFreeINTEL(f->context, unused));
    pthread_t opener;
    assert_int_equal(pthread_create(&opener, NULL, open_gate_soon, gate), 0);
    assert_ok(clMemBlockingFreeINTEL(f->context, from));
    assert_int_equal(copy, 5);
    pthread_join(opener, NULL);
    assert_ok(clReleaseEvent(gate));
}

static cl_bitfield capabilities(cl_device_id device, cl_device_info name)
{
    cl_bitfield bits = 0;
    return clGetDeviceInfo(device, name, sizeof bits, &bits, NULL) == CL_SUCCESS ? bits : 0;
}

// A device that has device allocations, but none on the host. NULL if there is none.
static cl_device_id find_copying_device(void)
{
    cl_device_id devices[4];
    cl_uint count = 0;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 4, devices, &count);
    for (cl_uint i = 0; i < count && i < 4; i++) {
        if (capabilities(devices[i], CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL) &&
            !capabilities(devices[i], CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL)) {
            return devices[i];
        }
    }
    return NULL;
}

static void a_gpu_that_copies_host_memory_is_one_of_its_users(void **state)
{
    (void)state;
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    cl_command_queue queue = make_queue(context, find_copying_device(), 0);
    int *on_host = clHostMemAllocINTEL(context, NULL, sizeof *on_host, 0, NULL);
    assert_ok(clEnqueueMemFillINTEL(queue, on_host, &(int){4}, sizeof(int), sizeof *on_host, 0,
                                    NULL, NULL));
    assert_ok(clFinish(queue));
    assert_int_equal(*on_host, 4);
    *on_host = 5;

    int copy[2] = {0};
    cl_event gate = make_user_event(context);
    assert_ok(clEnqueueMemcpyINTEL(queue, CL_FALSE, copy, on_host, sizeof *copy, 1, &gate, NULL));
    cl_int overrun =
        clEnqueueMemcpyINTEL(queue, CL_FALSE, copy, on_host, sizeof copy, 0, NULL, NULL);
    pthread_t opener;
    assert_int_equal(pthread_create(&opener, NULL, open_gate_soon, gate), 0);
    assert_ok(clMemBlockingFreeINTEL(context, on_host));
    assert_int_equal(copy[0], 5);
    assert_int_equal(overrun, CL_INVALID_VALUE);
    pthread_join(opener, NULL);
    assert_ok(clReleaseEvent(gate));
    assert_ok(clFinish(queue));
    assert_ok(clReleaseCommandQueue(queue));
    assert_ok(clReleaseContext(context));
}

// With an argument, it tests a context of the CPU and a GPU.
int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        const struct CMUnitTest mixed[] = {
            cmocka_unit_test(a_gpu_that_copies_host_memory_is_one_of_its_users),
        };
        return find_copying_device() ? cmocka_run_group_tests(mixed, NULL, NULL) : SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(allocations_describe_themselves),
        FIXTURE_TEST(kernels_follow_pointers_between_all_kinds),
        FIXTURE_TEST(any_pointer_reaches_the_kernel_unchanged),
        FIXTURE_TEST(a_blocking_free_waits_for_its_users_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
