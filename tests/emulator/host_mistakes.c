// host_mistakes CASE [mended]: makes one mistake of the host's, or does the same thing properly. It
// prints a number that shows what the host saw.
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    ITEMS = 256,
    BYTES = ITEMS * sizeof(int),
};

static const char *source = "kernel void add(global int *v) { v[get_global_id(0)] += 1; }"
                            "kernel void set(global int *v) { v[get_global_id(0)] = 7; }"
                            "kernel void pad(global int3 *v) { v[get_global_id(0)].x = 7; }"
                            "kernel void spin(global int *v) { float x = v[0]; for (int i = 0; i < "
                            "2000; i++) x = x * x + 1;"
                            "    v[get_global_id(0)] = x > 0; }";

static cl_context context;
static cl_program program;
static cl_command_queue queues[2];
static cl_mem buffer;
static int data[ITEMS];
static bool is_mended;

static void make_buffer(cl_mem_flags flags)
{
    buffer = clCreateBuffer(context, flags, BYTES, flags ? data : NULL, NULL);
}

static void launch(int queue, const char *name, size_t first, size_t items, cl_event *event)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clEnqueueNDRangeKernel(queues[queue], kernel, 1, &first, &items, NULL, 0, NULL, event);
    clReleaseKernel(kernel);
}

static void read_all(cl_bool blocks, cl_event *event)
{
    clEnqueueReadBuffer(queues[0], buffer, blocks, 0, BYTES, data, 0, NULL, event);
}

static int *map_all(cl_map_flags flags)
{
    return clEnqueueMapBuffer(queues[0], buffer, CL_TRUE, flags, 0, BYTES, 0, NULL, NULL, NULL);
}

// Waiting for another queue makes the read run, but does not order the host after it.
static long early_use(void)
{
    make_buffer(CL_MEM_COPY_HOST_PTR);
    launch(0, "set", 0, ITEMS, NULL);
    cl_event event = NULL;
    read_all(CL_FALSE, &event);
    clFlush(queues[0]);
    for (int i = 0; i < 4; i++) {
        clFinish(queues[1]);
    }
    cl_int status = CL_QUEUED;
    while (is_mended && status != CL_COMPLETE) {
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    }
    clReleaseEvent(event);
    return data[ITEMS - 1];
}

// The queue's order hands the data from the read to the write.
static long relay(void)
{
    make_buffer(CL_MEM_COPY_HOST_PTR);
    launch(0, "set", 0, ITEMS, NULL);
    read_all(CL_FALSE, NULL);
    launch(0, "add", 0, ITEMS, NULL);
    clEnqueueWriteBuffer(queues[0], buffer, CL_FALSE, 0, BYTES, data, 0, NULL, NULL);
    read_all(CL_TRUE, NULL);
    return data[0];
}

static long unmapped_read(void)
{
    make_buffer(CL_MEM_USE_HOST_PTR);
    launch(0, "set", 0, ITEMS, NULL);
    if (is_mended) {
        clEnqueueUnmapMemObject(queues[0], buffer, map_all(CL_MAP_READ), 0, NULL, NULL);
    }
    clFinish(queues[0]);
    return data[0];
}

static long unmapped_write(void)
{
    make_buffer(CL_MEM_USE_HOST_PTR);
    launch(0, "add", 0, ITEMS, NULL);
    clFinish(queues[0]);
    int *mapped = is_mended ? map_all(CL_MAP_WRITE) : NULL;
    data[0] = 40;
    if (mapped) {
        clEnqueueUnmapMemObject(queues[0], buffer, mapped, 0, NULL, NULL);
    }
    launch(0, "add", 0, ITEMS, NULL);
    read_all(CL_TRUE, NULL);
    return data[0];
}

static long two_queues(void)
{
    make_buffer(CL_MEM_COPY_HOST_PTR);
    cl_event event = NULL;
    launch(1, "set", 0, ITEMS, &event);
    clFlush(queues[1]);
    clEnqueueReadBuffer(queues[0], buffer, CL_TRUE, 0, BYTES, data, is_mended,
                        is_mended ? &event : NULL, NULL);
    clFinish(queues[1]);
    clReleaseEvent(event);
    return is_mended ? data[0] : 0;
}

static long two_halves(void)
{
    make_buffer(CL_MEM_COPY_HOST_PTR);
    launch(0, "add", 0, ITEMS / 2 + !is_mended, NULL);
    launch(1, "add", ITEMS / 2, ITEMS / 2, NULL);
    clFinish(queues[1]);
    read_all(CL_TRUE, NULL);
    return data[ITEMS / 2];
}

static long unwritten(void)
{
    make_buffer(0);
    launch(0, "set", 0, ITEMS - !is_mended, NULL);
    read_all(CL_TRUE, NULL);
    return data[0];
}

static long padding(void)
{
    make_buffer(0);
    launch(0, "pad", 0, ITEMS / 4, NULL);
    read_all(CL_TRUE, NULL);
    return data[0];
}

static long small_reads(void)
{
    make_buffer(CL_MEM_COPY_HOST_PTR);
    for (int i = 0; i < 20; i++) {
        launch(0, "add", 0, ITEMS, NULL);
        read_all(!is_mended || i == 19, NULL);
    }
    return data[0];
}

// In nanoseconds.
static long event_time(void)
{
    make_buffer(CL_MEM_COPY_HOST_PTR);
    cl_event event = NULL;
    launch(1, "spin", 1, ITEMS - 1, &event);
    clFinish(queues[1]);
    cl_ulong start = 0;
    cl_ulong end = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(event);
    return (long)(end - start);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        long (*run)(void);
    } cases[] = {
        {"early_use", early_use},         {"relay", relay},
        {"unmapped_read", unmapped_read}, {"unmapped_write", unmapped_write},
        {"two_queues", two_queues},       {"two_halves", two_halves},
        {"unwritten", unwritten},         {"padding", padding},
        {"small_reads", small_reads},     {"event_time", event_time},
    };
    cl_device_id device = NULL;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queues[0] = clCreateCommandQueue(context, device, 0, NULL);
    queues[1] = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    is_mended = argc > 2;
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            printf("saw %ld\n", cases[i].run());
        }
    }
    return 0;
}
