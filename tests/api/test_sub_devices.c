// Sub-devices and native kernels, on a CPU of four threads.
#include <sched.h>
#include <stdatomic.h>

#include "fixture.h"

static cl_uint number(cl_device_id device, cl_device_info name)
{
    cl_uint value = 0;
    assert_ok(clGetDeviceInfo(device, name, sizeof value, &value, NULL));
    return value;
}

static void split_equally(cl_device_id device, cl_uint units, cl_uint count, cl_device_id *parts)
{
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, units, 0};
    cl_uint made = 0;
    assert_ok(clCreateSubDevices(device, equally, count, parts, &made));
    assert_int_equal(made, count);
}

static void parts_know_their_origin(void **state)
{
    const Fixture *f = *state;
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 3, 1, 0, 0};
    cl_device_id parts[2];
    assert_ok(clCreateSubDevices(f->device, counts, 2, parts, NULL));
    assert_int_equal(number(parts[0], CL_DEVICE_MAX_COMPUTE_UNITS), 3);
    assert_int_equal(number(parts[1], CL_DEVICE_PARTITION_MAX_SUB_DEVICES), 0);
    cl_device_partition_property told[5];
    assert_ok(clGetDeviceInfo(parts[1], CL_DEVICE_PARTITION_TYPE, sizeof told, told, NULL));
    assert_memory_equal(told, counts, sizeof counts);

    cl_device_id inner;
    split_equally(parts[0], 2, 1, &inner);
    assert_ok(clReleaseDevice(parts[0]));
    cl_device_id parent = NULL;
    assert_ok(clGetDeviceInfo(inner, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL));
    assert_int_equal(number(parent, CL_DEVICE_MAX_COMPUTE_UNITS), 3);
    assert_ok(clReleaseDevice(inner));
    assert_int_equal(clRetainDevice(parent), CL_INVALID_DEVICE);
    assert_ok(clReleaseDevice(parts[1]));
}

static void impossible_partitions_are_refused(void **state)
{
    const Fixture *f = *state;
    static const struct {
        cl_device_partition_property list[5];
        cl_int status;
    } cases[] = {
        {{CL_DEVICE_PARTITION_EQUALLY, 0}, CL_INVALID_VALUE},
        {{CL_DEVICE_PARTITION_EQUALLY, 1}, CL_INVALID_VALUE}, // four do not fit the list
        {{CL_DEVICE_PARTITION_EQUALLY, 4}, CL_DEVICE_PARTITION_FAILED},
        {{CL_DEVICE_PARTITION_EQUALLY, 5}, CL_INVALID_DEVICE_PARTITION_COUNT},
        {{CL_DEVICE_PARTITION_BY_COUNTS, 3, 2}, CL_INVALID_DEVICE_PARTITION_COUNT},
        {{CL_DEVICE_PARTITION_BY_COUNTS, -1}, CL_INVALID_DEVICE_PARTITION_COUNT},
        {{CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA},
         CL_INVALID_VALUE},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cl_device_id parts[2];
        assert_int_equal(clCreateSubDevices(f->device, cases[i].list, 2, parts, NULL),
                         cases[i].status);
    }
}

static void each_part_has_its_own_build_or_its_parents(void **state)
{
    const Fixture *f = *state;
    cl_device_id devices[5] = {f->device};
    split_equally(f->device, 1, 4, devices + 1);
    cl_context context = clCreateContext(NULL, 5, devices, NULL, NULL, NULL);
    cl_program program =
        make_program(context, "kernel void k(global int *v) { v[get_global_id(0)] += ADDEND; }");
    assert_ok(clBuildProgram(program, 1, &devices[0], "-DADDEND=1", NULL, NULL));
    assert_ok(clBuildProgram(program, 1, &devices[3], "-DADDEND=100", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = make_counting_buffer(context);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    for (int i = 0; i < 5; i++) {
        assert_ok(clReleaseDevice(devices[i])); // the context keeps it
        cl_command_queue queue = make_queue(context, devices[i], 0);
        assert_ok(
            clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
        assert_affine(queue, buffer, 1, i + 1 + (i >= 3 ? 99 : 0));
        assert_ok(clReleaseCommandQueue(queue));
    }
    assert_ok(clReleaseMemObject(buffer));
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseProgram(program));
    assert_ok(clReleaseContext(context));
}

static void CL_CALLBACK meet(void *arguments)
{
    atomic_int *arrived = *(atomic_int **)arguments;
    ++*arrived;
    while (*arrived < 2) {
        sched_yield();
    }
}

static void parts_run_side_by_side(void **state)
{
    const Fixture *f = *state;
    cl_device_id parts[2];
    split_equally(f->device, 2, 2, parts);
    cl_context context = clCreateContext(NULL, 2, parts, NULL, NULL, NULL);
    atomic_int arrived = 0;
    atomic_int *argument = &arrived;
    cl_event events[2];
    for (int i = 0; i < 2; i++) {
        cl_command_queue queue = make_queue(context, parts[i], 0);
        assert_ok(clEnqueueNativeKernel(queue, meet, &argument, sizeof argument, 0, NULL, NULL, 0,
                                        NULL, &events[i]));
        assert_ok(clReleaseCommandQueue(queue));
    }
    assert_ok(clWaitForEvents(2, events));
    assert_int_equal(arrived, 2);
    for (int i = 0; i < 2; i++) {
        assert_ok(clReleaseEvent(events[i]));
        assert_ok(clReleaseDevice(parts[i]));
    }
    assert_ok(clReleaseContext(context));
}

typedef struct Scaling {
    int factor;
    int *values;
} Scaling;

static void CL_CALLBACK scale(void *arguments)
{
    const Scaling *scaling = arguments;
    for (int i = 0; i < ITEMS; i++) {
        scaling->values[i] *= scaling->factor;
    }
}

static void a_native_kernel_gets_a_copy_with_addresses(void **state)
{
    const Fixture *f = *state;
    cl_mem buffer = make_counting_buffer(f->context);
    cl_event gate = make_user_event(f->context);
    Scaling scaling = {.factor = 3};
    const void *place = &scaling.values;
    assert_ok(clEnqueueNativeKernel(f->queue, scale, &scaling, sizeof scaling, 1, &buffer, &place,
                                    1, &gate, NULL));
    scaling.factor = 0;
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_affine(f->queue, buffer, 3, 0);

    place = &scaling + 1;
    assert_int_equal(clEnqueueNativeKernel(f->queue, scale, &scaling, sizeof scaling, 1, &buffer,
                                           &place, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_ok(clReleaseEvent(gate));
    assert_ok(clReleaseMemObject(buffer));
}

static void CL_CALLBACK report_address(void *arguments)
{
    void **words = arguments;
    *(void **)words[0] = words[1];
}

static void a_null_buffer_gives_a_null_address(void **state)
{
    const Fixture *f = *state;
    void *seen = &seen;
    void *words[] = {&seen, &seen};
    const void *place = &words[1];
    assert_ok(clEnqueueNativeKernel(f->queue, report_address, words, sizeof words, 1,
                                    &(cl_mem){NULL}, &place, 0, NULL, NULL));
    assert_ok(clFinish(f->queue));
    assert_null(seen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(parts_know_their_origin),
        FIXTURE_TEST(impossible_partitions_are_refused),
        FIXTURE_TEST(each_part_has_its_own_build_or_its_parents),
        FIXTURE_TEST(parts_run_side_by_side),
        FIXTURE_TEST(a_native_kernel_gets_a_copy_with_addresses),
        FIXTURE_TEST(a_null_buffer_gives_a_null_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
