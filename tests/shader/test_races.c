// Many work-items store to each byte or short. Every stored value has one bit set, so an element
// with any other number of bits is a mixture that nobody stored.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <CL/cl.h>
#include <cmocka.h>

enum {
    ELEMENT_COUNT = 16,
    ITEM_COUNT = 256,
    GROUP_SIZE = 64,
    EXIT_NO_DEVICE = 77,
};

typedef struct Race {
    const char *name;
    size_t element_size;
    const char *body; // `i` is the item's id, `bit` its value, and `out` starts as all ones
} Race;

static Race races[] = {
    {"bytes", 1, "out[i >> 4] = bit;"},
    {"shorts", 2, "out[i >> 4] = bit << 4;"},
    {"neighbours", 1, "out[i / 2 % 16] = bit;"},
    {"pairs", 1, "((global uchar2 *)out)[i >> 5] = (uchar2)(bit, 128 / bit);"},
    {"two constants", 1, "if (i & 1) { out[i >> 4] = 1; } else { out[(i + 1) >> 4] = 2; }"},
    {"volatile", 1, "((volatile global T *)out)[i >> 4] = bit;"},
    {"read meanwhile", 1, "if (out[i >> 4] != bit) { out[i >> 4] = bit; }"},
    {"in a loop", 1, "for (int k = i % 2; k < 16; k += 1 + i % 3) { out[k] = bit; }"},
    {"local", 1,
     "local T shared[4];"
     "shared[i / 16 % 4] = bit;"
     "barrier(CLK_LOCAL_MEM_FENCE);"
     "if (i % 16 == 0) { out[i / 16] = shared[i / 16 % 4]; }"},
};

static cl_context context;
static cl_command_queue queue;

static void one_store_wins(void **state)
{
    const Race *race = *state;
    char source[512];
    snprintf(source, sizeof source,
             "typedef %s T;"
             "kernel void race(global T *out) { int i = get_global_id(0), bit = 1 << i %% 8; %s }",
             race->element_size == 1 ? "uchar" : "ushort", race->body);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "race", NULL);

    union {
        uint8_t bytes[ELEMENT_COUNT];
        uint16_t shorts[ELEMENT_COUNT];
    } data;
    for (size_t i = 0; i < ELEMENT_COUNT; i++) {
        data.shorts[i] = UINT16_MAX;
    }
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, &data, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    assert_int_equal(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEM_COUNT},
                                            &(size_t){GROUP_SIZE}, 0, NULL, NULL),
                     CL_SUCCESS);
    assert_int_equal(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, &data, 0, NULL, NULL),
        CL_SUCCESS);
    for (size_t i = 0; i < ELEMENT_COUNT; i++) {
        unsigned element = race->element_size == 1 ? data.bytes[i] : data.shorts[i];
        assert_int_equal(__builtin_popcount(element), 1);
    }
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

int main(void)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
        return EXIT_NO_DEVICE;
    }
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    struct CMUnitTest tests[sizeof races / sizeof *races];
    for (size_t i = 0; i < sizeof races / sizeof *races; i++) {
        tests[i] = (struct CMUnitTest){races[i].name, one_store_wins, NULL, NULL, &races[i]};
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return failures;
}
