// run_kernels [--options TEXT] FILE.cl...
//
// Runs the tests in kernel files on the first device of the first platform. It is an ordinary
// OpenCL client, so another driver can check what the tests expect.
#include <CL/cl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "precompiler.h"
#include "spec.h"

enum {
    MISMATCHES_SHOWN = 4,
    EXIT_USAGE = 2,
    EXIT_NO_DEVICE = 77, // CTest counts it as a skip
};

typedef struct Runner {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    char device_name[256];
    char extensions[8192];
    cl_name_version features[64]; // the rest are empty
    bool keeps_denormals;
    const char *options;
    const char *path;
    unsigned passed;
    unsigned failed;
    unsigned skipped;
} Runner;

static bool succeeded(const Runner *runner, const Test *test, const char *what, cl_int status)
{
    if (status != CL_SUCCESS) {
        printf("%s:%u: %s: %s gave error %d\n", runner->path, test->line, test->kernel, what,
               status);
    }
    return status == CL_SUCCESS;
}

static bool meets(const Runner *runner, const char *requirement)
{
    for (size_t i = 0; requirement && i < COUNT_OF(runner->features); i++) {
        if (strcmp(runner->features[i].name, requirement) == 0) {
            return true;
        }
    }
    if (requirement && strcmp(requirement, "denormals") == 0) {
        return runner->keeps_denormals;
    }
    return !requirement || strstr(runner->extensions, requirement) ||
           strncmp(runner->device_name, requirement, strlen(requirement)) == 0;
}

static size_t size_of(const Argument *argument)
{
    return argument->before.count * argument->type->size;
}

static uint8_t *pack(Arena *arena, const Argument *argument)
{
    size_t size = argument->type->size;
    uint8_t *bytes = arena_alloc_array(arena, argument->before.count, size);
    for (size_t i = 0; i < argument->before.count; i++) {
        memcpy(bytes + i * size, &argument->before.items[i].bits, size);
    }
    return bytes;
}

static cl_int set_argument(Arena *arena, const Runner *runner, cl_kernel kernel, cl_uint index,
                           const Argument *argument, cl_mem *buffers)
{
    cl_int status = CL_SUCCESS;
    switch (argument->kind) {
    case ARGUMENT_VALUE:
        return clSetKernelArg(kernel, index, size_of(argument), pack(arena, argument));
    case ARGUMENT_LOCAL:
        return clSetKernelArg(kernel, index, argument->number, NULL);
    case ARGUMENT_SAME:
        return clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[argument->number]);
    case ARGUMENT_BUFFER:
        buffers[index] = clCreateBuffer(runner->context, CL_MEM_COPY_HOST_PTR, size_of(argument),
                                        pack(arena, argument), &status);
        break;
    case ARGUMENT_NULL:
        break;
    }
    return status != CL_SUCCESS ? status
                                : clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index]);
}

static bool matches(const Argument *argument, uint64_t got, Element wanted)
{
    if (wanted.is_any || memcmp(&got, &wanted.bits, argument->type->size) == 0) {
        return true;
    }
    if (argument->type->kind != ELEMENT_FLOAT) {
        return false;
    }
    double actual = element_to_double(argument->type, got);
    double expected = element_to_double(argument->type, wanted.bits);
    if (!isfinite(expected)) {
        return isnan(expected) && isnan(actual);
    }
    return fabs(actual - expected) < argument->tolerance * fmax(fabs(expected), 1);
}

static void print_element(const ElementType *type, uint64_t bits)
{
    unsigned unused = 64 - 8 * (unsigned)type->size;
    if (type->kind == ELEMENT_FLOAT) {
        printf("%.*g", type->size == sizeof(float) ? 9 : 17, element_to_double(type, bits));
    } else if (type->kind == ELEMENT_SIGNED) {
        printf("%" PRId64, (int64_t)(bits << unused) >> unused);
    } else {
        printf("%" PRIu64, bits << unused >> unused);
    }
}

static bool check_buffer(Arena *arena, const Runner *runner, const Test *test, size_t index,
                         cl_mem buffer)
{
    const Argument *argument = &test->arguments.items[index];
    size_t size = argument->type->size;
    size_t count = argument->after.count;
    uint8_t *bytes = arena_alloc_array(arena, count, size);
    cl_int status =
        clEnqueueReadBuffer(runner->queue, buffer, CL_TRUE, 0, count * size, bytes, 0, NULL, NULL);
    if (!succeeded(runner, test, "reading a buffer", status)) {
        return false;
    }
    unsigned mismatches = 0;
    for (size_t i = 0; i < count && mismatches < MISMATCHES_SHOWN; i++) {
        uint64_t got = 0;
        memcpy(&got, bytes + i * size, size);
        if (!matches(argument, got, argument->after.items[i])) {
            mismatches++;
            printf("%s:%u: %s: argument %zu has ", runner->path, test->line, test->kernel, index);
            print_element(argument->type, got);
            printf(" at [%zu], not ", i);
            print_element(argument->type, argument->after.items[i].bits);
            printf("\n");
        }
    }
    return mismatches == 0;
}

static bool launch(const Runner *runner, const Test *test, cl_kernel kernel)
{
    cl_event event = NULL;
    const size_t *local_size = test->local_size[0] ? test->local_size : NULL;
    cl_int status = clEnqueueNDRangeKernel(runner->queue, kernel, test->dimensions, test->offset,
                                           test->global_size, local_size, 0, NULL, &event);
    if (status == CL_SUCCESS) {
        status = clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
    return succeeded(runner, test, "the launch", status);
}

static bool run_test(Arena *arena, const Runner *runner, cl_program program, const Test *test)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, test->kernel, &status);
    if (!succeeded(runner, test, "clCreateKernel", status)) {
        return false;
    }
    cl_mem *buffers = ARENA_ARRAY(arena, cl_mem, test->arguments.count);
    for (cl_uint i = 0; i < test->arguments.count && status == CL_SUCCESS; i++) {
        status = set_argument(arena, runner, kernel, i, &test->arguments.items[i], buffers);
    }
    bool ran = succeeded(runner, test, "an argument", status) && launch(runner, test, kernel);
    bool passed = ran;
    for (size_t i = 0; i < test->arguments.count; i++) {
        if (buffers[i]) {
            passed &= ran && check_buffer(arena, runner, test, i, buffers[i]);
            clReleaseMemObject(buffers[i]);
        }
    }
    clReleaseKernel(kernel);
    return passed;
}

static const char *read_source(Arena *arena, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        arena_fail(arena, "the file cannot be opened");
    }
    Text text = {.arena = arena};
    char piece[4096];
    size_t length;
    while ((length = fread(piece, 1, sizeof piece, file)) > 0) {
        text_append_bytes(&text, piece, length);
    }
    fclose(file);
    return text_string(&text);
}

static cl_program build(Arena *arena, const Runner *runner, const char *source, const char *options)
{
    options = text_format(arena, "%s %s", options, runner->options);
    cl_program program =
        create_test_program(arena, runner->context, runner->device, source, options);
    cl_int status = clBuildProgram(program, 1, &runner->device, options, NULL, NULL);
    if (status != CL_SUCCESS) {
        size_t size = 0;
        clGetProgramBuildInfo(program, runner->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
        char *log = arena_alloc(arena, size + 1);
        clGetProgramBuildInfo(program, runner->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
        printf("%s", log);
        clReleaseProgram(program);
        arena_fail(arena, "the build gave error %d", status);
    }
    return program;
}

static void run_file(Arena *arena, void *context)
{
    Runner *runner = context;
    const char *source = read_source(arena, runner->path);
    TestFile file = parse_test_file(arena, source);
    if (!meets(runner, file.requirement)) {
        runner->skipped += (unsigned)file.tests.count;
        return;
    }
    cl_program program = build(arena, runner, source, file.options);
    for (size_t i = 0; i < file.tests.count; i++) {
        if (!meets(runner, file.tests.items[i].requirement)) {
            runner->skipped++;
        } else if (run_test(arena, runner, program, &file.tests.items[i])) {
            runner->passed++;
        } else {
            runner->failed++;
        }
    }
    clReleaseProgram(program);
}

static bool find_device(Runner *runner)
{
    cl_platform_id platform;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &runner->device, NULL) != CL_SUCCESS) {
        return false;
    }
    clGetDeviceInfo(runner->device, CL_DEVICE_NAME, sizeof runner->device_name, runner->device_name,
                    NULL);
    clGetDeviceInfo(runner->device, CL_DEVICE_EXTENSIONS, sizeof runner->extensions,
                    runner->extensions, NULL);
    clGetDeviceInfo(runner->device, CL_DEVICE_OPENCL_C_FEATURES, sizeof runner->features,
                    runner->features, NULL);
    cl_device_fp_config floats = 0;
    clGetDeviceInfo(runner->device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL);
    runner->keeps_denormals = floats & CL_FP_DENORM;
    return true;
}

int main(int argc, char **argv)
{
    bool has_options = argc > 2 && strcmp(argv[1], "--options") == 0;
    int first_file = has_options ? 3 : 1;
    if (first_file >= argc) {
        fprintf(stderr, "usage: run_kernels [--options TEXT] FILE.cl...\n");
        return EXIT_USAGE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    Runner runner = {.options = has_options ? argv[2] : ""};
    if (!find_device(&runner)) {
        printf("no OpenCL device\n");
        return EXIT_NO_DEVICE;
    }
    runner.context = clCreateContext(NULL, 1, &runner.device, NULL, NULL, NULL);
    runner.queue = clCreateCommandQueueWithProperties(runner.context, runner.device, NULL, NULL);

    for (int i = first_file; i < argc; i++) {
        runner.path = argv[i];
        Arena *arena = arena_create();
        if (!arena || arena_guard(arena, run_file, &runner) != ARENA_OK) {
            printf("%s: %s\n", runner.path, arena ? arena_failure_reason(arena) : "out of memory");
            runner.failed++;
        }
        arena_destroy(arena);
    }
    clReleaseCommandQueue(runner.queue);
    clReleaseContext(runner.context);
    printf("%s: %u passed, %u failed, %u skipped\n", runner.device_name, runner.passed,
           runner.failed, runner.skipped);
    return runner.failed > 0 || runner.passed == 0;
}
