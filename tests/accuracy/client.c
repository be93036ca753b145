#include "client.h"

#include <stdlib.h>

#include "precompiler.h"

enum {
    ARGUMENT_LIMIT = 8,
    LOG_LIMIT = 4096,
    EXIT_NO_DEVICE = 77, // CTest counts it as a skip
};

void client_check(cl_int status, const char *call)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", call, status);
        exit(EXIT_FAILURE);
    }
}

void *client_allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    client_check(memory ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
    return memory;
}

static cl_device_fp_config fp_config(cl_device_id device, cl_device_info name)
{
    cl_device_fp_config config = 0;
    client_check(clGetDeviceInfo(device, name, sizeof config, &config, NULL), "clGetDeviceInfo");
    return config;
}

Client client_open(void)
{
    Client client = {0};
    cl_platform_id platform;
    client_check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &client.device, NULL);
    if (status == CL_DEVICE_NOT_FOUND) {
        exit(EXIT_NO_DEVICE);
    }
    client_check(status, "clGetDeviceIDs");
    client.context = clCreateContext(NULL, 1, &client.device, NULL, NULL, &status);
    client_check(status, "clCreateContext");
    client.queue = clCreateCommandQueue(client.context, client.device, 0, &status);
    client_check(status, "clCreateCommandQueue");
    client.has_doubles = fp_config(client.device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    client.has_float_denormals =
        fp_config(client.device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM;
    return client;
}

void client_close(const Client *client)
{
    clReleaseCommandQueue(client->queue);
    clReleaseContext(client->context);
}

void source_open(Source *source)
{
    source->stream = open_memstream(&source->text, &source->length);
    client_check(source->stream ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "open_memstream");
}

cl_kernel client_build(const Client *client, Source *source)
{
    fclose(source->stream);
    const char *text = source->text;
    Arena *arena = arena_create();
    cl_program program = create_test_program(arena, client->context, client->device, text, "");
    arena_destroy(arena);
    cl_int status = clBuildProgram(program, 1, &client->device, "", NULL, NULL);
    if (status != CL_SUCCESS) {
        char log[LOG_LIMIT] = "";
        clGetProgramBuildInfo(program, client->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fprintf(stderr, "%s\n%s\n", text, log);
    }
    client_check(status, "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, "test", &status);
    client_check(status, "clCreateKernel");
    clReleaseProgram(program);
    free(source->text);
    return kernel;
}

// Returns the buffer that it made, if any.
static cl_mem bind(const Client *client, cl_kernel kernel, cl_uint index, const Argument *argument)
{
    cl_mem buffer = NULL;
    cl_int status;
    if (argument->sampler) {
        status = clSetKernelArg(kernel, index, sizeof(cl_sampler), &argument->sampler);
    } else if (argument->image) {
        status = clSetKernelArg(kernel, index, sizeof(cl_mem), &argument->image);
    } else {
        buffer = clCreateBuffer(client->context, CL_MEM_COPY_HOST_PTR, argument->size,
                                argument->data, &status);
        client_check(status, "clCreateBuffer");
        status = clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer);
    }
    client_check(status, "clSetKernelArg");
    return buffer;
}

void client_run(const Client *client, cl_kernel kernel, size_t item_count,
                const Argument *arguments, size_t argument_count)
{
    cl_mem buffers[ARGUMENT_LIMIT] = {0};
    for (cl_uint i = 0; i < argument_count; i++) {
        buffers[i] = bind(client, kernel, i, &arguments[i]);
    }
    cl_command_queue queue = client->queue;
    client_check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &item_count, NULL, 0, NULL, NULL),
                 "clEnqueueNDRangeKernel");
    for (size_t i = 0; i < argument_count; i++) {
        if (buffers[i]) {
            client_check(clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 0, arguments[i].size,
                                             arguments[i].data, 0, NULL, NULL),
                         "clEnqueueReadBuffer");
            clReleaseMemObject(buffers[i]);
        }
    }
}

uint64_t random_bits(void)
{
    static unsigned short state[3] = {0x1234, 0x5678, 0x9abc};
    uint64_t high = (uint32_t)jrand48(state);
    return high << 32 | (uint32_t)jrand48(state);
}

uint32_t random_below(uint32_t limit)
{
    return (uint32_t)(random_bits() >> 32) % limit;
}

double random_between(double low, double high)
{
    return low + (high - low) * (double)(random_bits() >> 11) * 0x1p-53;
}
