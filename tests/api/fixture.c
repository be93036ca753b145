#include "fixture.h"

#include <sched.h>
#include <stdlib.h>

bool has_device(void)
{
    cl_uint count = 0;
    return clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 0, NULL, &count) == CL_SUCCESS;
}

int fixture_set_up(void **state)
{
    Fixture *fixture = calloc(1, sizeof *fixture);
    assert_ok(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_DEFAULT, 1, &fixture->device, NULL));
    fixture->context = clCreateContext(NULL, 1, &fixture->device, NULL, NULL, NULL);
    fixture->queue = make_queue(fixture->context, fixture->device, 0);
    *state = fixture;
    return 0;
}

int fixture_tear_down(void **state)
{
    Fixture *fixture = *state;
    assert_ok(clFinish(fixture->queue));
    assert_ok(clReleaseCommandQueue(fixture->queue));
    assert_ok(clReleaseContext(fixture->context));
    free(fixture);
    return 0;
}

cl_command_queue make_queue(cl_context context, cl_device_id device, cl_bitfield properties)
{
    cl_command_queue queue = clCreateCommandQueue(context, device, properties, NULL);
    assert_non_null(queue);
    return queue;
}

cl_mem make_counting_buffer(cl_context context)
{
    int items[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        items[i] = i;
    }
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof items, items, NULL);
    assert_non_null(buffer);
    return buffer;
}

cl_mem make_sub_buffer(cl_mem buffer, size_t first_item, size_t items)
{
    cl_buffer_region region = {first_item * sizeof(int), items * sizeof(int)};
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    assert_non_null(part);
    return part;
}

cl_event make_user_event(cl_context context)
{
    cl_event event = clCreateUserEvent(context, NULL);
    assert_non_null(event);
    return event;
}

cl_program make_program(cl_context context, const char *source)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    assert_non_null(program);
    return program;
}

cl_kernel make_kernel(cl_context context, const char *source)
{
    return make_kernel_with(context, source, NULL);
}

cl_kernel make_kernel_with(cl_context context, const char *source, const char *options)
{
    cl_program program = make_program(context, source);
    assert_ok(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_non_null(kernel);
    assert_ok(clReleaseProgram(program));
    return kernel;
}

cl_kernel make_affine_kernel(cl_context context)
{
    return make_kernel(context, "kernel void k(global int *v, int factor, int addend) {"
                                "  size_t i = get_global_id(0); v[i] = v[i] * factor + addend; }");
}

static size_t item_count(cl_mem buffer)
{
    size_t size = 0;
    assert_ok(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
    return size / sizeof(int);
}

void enqueue_affine(cl_command_queue queue, cl_kernel kernel, cl_mem buffer, int factor, int addend,
                    cl_event after, cl_event *event)
{
    size_t items = item_count(buffer);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_ok(clSetKernelArg(kernel, 1, sizeof factor, &factor));
    assert_ok(clSetKernelArg(kernel, 2, sizeof addend, &addend));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, after != NULL,
                                     after ? &after : NULL, event));
}

void assert_affine(cl_command_queue queue, cl_mem buffer, int factor, int addend)
{
    int items[ITEMS];
    size_t count = item_count(buffer);
    assert_in_range(count, 1, ITEMS);
    assert_ok(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(int), items, 0, NULL, NULL));
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(items[i], (int)i * factor + addend);
    }
}

cl_int event_status(cl_event event)
{
    cl_int status = CL_QUEUED;
    assert_ok(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

void poll_until_ended(cl_event event)
{
    while (event_status(event) > CL_COMPLETE) {
        sched_yield();
    }
}
