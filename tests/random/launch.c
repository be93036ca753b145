// The OpenCL calls. After one has failed the rest fail harmlessly, and the first is reported.
#include "launch.h"

#include <stdio.h>

#include "precompiler.h"
#include "support/hash.h"

enum {
    OUT_BUFFER,
    TWIN_BUFFER,
    BYTE_BUFFER,
    SHORT_BUFFER,
    COUNTER_BUFFER,
    INPUT_BUFFER,
    BUFFER_COUNT,
};

bool session_open(Session *session)
{
    cl_platform_id platform = NULL;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &session->device, NULL) != CL_SUCCESS) {
        return false;
    }
    session->context = clCreateContext(NULL, 1, &session->device, NULL, NULL, NULL);
    session->queue =
        clCreateCommandQueueWithProperties(session->context, session->device, NULL, NULL);
    return session->queue != NULL;
}

static void check(Outcome *outcome, const char *step, cl_int status)
{
    if (status != CL_SUCCESS && outcome->kind == OUTCOME_FINISHED) {
        outcome->kind = OUTCOME_ERROR;
        snprintf(outcome->message, sizeof outcome->message, "%s gave error %d", step, status);
    }
}

static cl_kernel build(const Session *session, Arena *arena, const char *source,
                       const char *options, Outcome *outcome)
{
    cl_program program =
        create_test_program(arena, session->context, session->device, source, options);
    cl_kernel kernel = NULL;
    cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (status == CL_SUCCESS) {
        kernel = clCreateKernel(program, "run", &status);
        check(outcome, "clCreateKernel", status);
    } else {
        size_t size = 0;
        clGetProgramBuildInfo(program, session->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
        char *log = arena_alloc(arena, size + 1);
        clGetProgramBuildInfo(program, session->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
        outcome->kind = OUTCOME_ERROR;
        snprintf(outcome->message, sizeof outcome->message, "the build failed: %s", log);
    }
    clReleaseProgram(program);
    return kernel;
}

// Words of all sizes: small ones make conditions go both ways, and large ones reach the high bits.
static cl_mem create_buffer(const Session *session, Arena *arena, size_t size, uint64_t seed)
{
    uint32_t *words = arena_alloc(arena, size);
    for (size_t i = 0; i < size / sizeof *words; i++) {
        uint64_t value = next_random(&seed);
        words[i] = (uint32_t)((int32_t)(value >> 32) >> (value & 32 ? value % 32 : 0));
    }
    return clCreateBuffer(session->context, CL_MEM_COPY_HOST_PTR, size, words, NULL);
}

static cl_int set_arguments(cl_kernel built, const RandomKernel *kernel, const cl_mem *buffers)
{
    cl_int status = CL_SUCCESS;
    cl_uint index = 0;
    for (; index < BUFFER_COUNT; index++) {
        size_t buffer = index == TWIN_BUFFER && kernel->twin_is_out ? OUT_BUFFER : index;
        status |= clSetKernelArg(built, index, sizeof(cl_mem), &buffers[buffer]);
    }
    status |= clSetKernelArg(built, index++, group_size_of(kernel) * sizeof(cl_uint), NULL);
    status |= clSetKernelArg(built, index++, sizeof kernel->n, &kernel->n);
    status |= clSetKernelArg(built, index++, sizeof kernel->pitch, &kernel->pitch);
    status |= clSetKernelArg(built, index++, sizeof kernel->total, &kernel->total);
    return status | clSetKernelArg(built, index, sizeof kernel->wide, &kernel->wide);
}

Outcome session_run(const Session *session, Arena *arena, const RandomKernel *kernel,
                    const char *build_options)
{
    Outcome outcome = {.kind = OUTCOME_FINISHED};
    cl_kernel built = build(session, arena, kernel->source, build_options, &outcome);
    if (!built) {
        return outcome;
    }
    size_t slots = (size_t)kernel->total * SLOTS_PER_ITEM;
    const size_t sizes[BUFFER_COUNT] = {
        [OUT_BUFFER] = slots * sizeof(cl_uint),
        [TWIN_BUFFER] = slots * sizeof(cl_uint),
        [BYTE_BUFFER] = slots,
        [SHORT_BUFFER] = slots * sizeof(cl_ushort),
        [COUNTER_BUFFER] = COUNTER_COUNT * sizeof(cl_uint),
        [INPUT_BUFFER] = kernel->input_words * sizeof(cl_uint),
    };
    cl_mem buffers[BUFFER_COUNT];
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        buffers[i] = create_buffer(session, arena, sizes[i], kernel->wide + i);
    }
    check(&outcome, "clSetKernelArg", set_arguments(built, kernel, buffers));
    check(&outcome, "clEnqueueNDRangeKernel",
          clEnqueueNDRangeKernel(
              session->queue, built, kernel->dimensions, kernel->global_offset, kernel->global_size,
              kernel->needs_local_size ? kernel->local_size : NULL, 0, NULL, NULL));
    Hash128 hash = {0};
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        void *contents = arena_alloc(arena, sizes[i]);
        check(&outcome, "clEnqueueReadBuffer",
              clEnqueueReadBuffer(session->queue, buffers[i], CL_TRUE, 0, sizes[i], contents, 0,
                                  NULL, NULL));
        hash = hash_extend(hash, contents, sizes[i]);
        clReleaseMemObject(buffers[i]);
    }
    clReleaseKernel(built);
    outcome.checksum = outcome.kind == OUTCOME_FINISHED ? hash.low : 0;
    return outcome;
}
