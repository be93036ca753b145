#include "busy.h"

#include <sched.h>

#include "typical.h"

enum {
    BUSY_ITEMS = 1 << 16,
};

Busy start_long_launch(int rounds)
{
    Busy busy = {.rounds = rounds};
    fixture_set_up((void **)&busy.fixture);
    cl_context context = busy.fixture->context;
    cl_kernel kernel = make_kernel(context, "kernel void k(global float *v, int rounds) {"
                                            "  float x = 0;"
                                            "  for (int k = 0; k < rounds; k++)"
                                            "    x = fmin(x + 1, get_global_id(0));"
                                            "  v[get_global_id(0)] = x; }");
    busy.buffer = clCreateBuffer(context, 0, BUSY_ITEMS * sizeof(float), NULL, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &busy.buffer));
    assert_ok(clSetKernelArg(kernel, 1, sizeof rounds, &rounds));
    assert_ok(clEnqueueNDRangeKernel(busy.fixture->queue, kernel, 1, NULL, &(size_t){BUSY_ITEMS},
                                     NULL, 0, NULL, &busy.event));
    assert_ok(clReleaseKernel(kernel));
    while (event_status(busy.event) > CL_RUNNING) {
        sched_yield();
    }
    return busy;
}

cl_int finish_long_launch(Busy *busy)
{
    float last = 0;
    cl_int status =
        clEnqueueReadBuffer(busy->fixture->queue, busy->buffer, CL_TRUE,
                            (BUSY_ITEMS - 1) * sizeof last, sizeof last, &last, 0, NULL, NULL);
    if (status != CL_SUCCESS) {
        return status;
    }
    assert_ok(clReleaseEvent(busy->event));
    assert_ok(clReleaseMemObject(busy->buffer));
    fixture_tear_down((void **)&busy->fixture);
    return last == (float)(busy->rounds < BUSY_ITEMS ? busy->rounds : BUSY_ITEMS - 1)
               ? CL_SUCCESS
               : WRONG_RESULT;
}
