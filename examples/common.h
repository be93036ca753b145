// The set-up that every OpenCL program needs. An error ends the program, with a message.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <CL/cl.h>

typedef struct Example {
    const char *name;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_mem buffers[128];
    cl_kernel kernels[16];
    void *arrays[32];
    size_t buffer_count;
    size_t kernel_count;
    size_t array_count;
} Example;

// Builds the source, if there is one, on the first device of the first platform.
Example example_start(const char *name, const char *source);

// The same in steps. Devices are counted round and round, and `properties` may be NULL.
cl_device_id pick_device(int index);
Example example_open(const char *name, cl_device_id device,
                     const cl_context_properties *properties);
void example_build(Example *example, const char *source, const char *options);

// The largest power of two, up to `wanted`, that the device really runs as a group.
size_t usable_group_size(const Example *example, size_t wanted);

// Prints the outcome, frees what the example made, and returns the exit status.
int example_finish(Example *example, bool is_right, double seconds);
void example_close(Example *example); // only frees

void check(cl_int status, const char *what);
void require(bool holds, const char *subject, const char *problem);
void *make_array(Example *example, size_t count, size_t size);           // zeroed
cl_mem make_buffer(Example *example, size_t size, const void *contents); // these may be NULL
cl_kernel make_kernel(Example *example, const char *name);

#define SET_ARGUMENT(kernel, index, value)                                                         \
    check(clSetKernelArg(kernel, index, sizeof(value), &(value)), "clSetKernelArg")

typedef struct Argument {
    size_t size;
    const void *value;
} Argument;

#define ARG(variable) ((Argument){sizeof(variable), &(variable)})
#define ARGUMENTS(...) ((const Argument[]){__VA_ARGS__, {0}})

// Sets several, from the index `first` on.
void set_arguments(cl_kernel kernel, cl_uint first, const Argument *arguments);

// A `local_size` of 0 leaves the choice to the driver.
void launch_1d(const Example *example, cl_kernel kernel, size_t size, size_t local_size);
void launch_2d(const Example *example, cl_kernel kernel, size_t width, size_t height,
               size_t local_side);
void read_buffer(const Example *example, cl_mem buffer, size_t size, void *to);

double seconds_now(void);

// Such as "PREFIX0007.png". The caller frees it.
char *numbered_path(const char *prefix, int number, const char *extension);

static inline int clamp(int value, int highest)
{
    int capped = value < highest ? value : highest;
    return capped > 0 ? capped : 0;
}

// The same sequence in every run.
uint32_t random_bits(void);
float random_fraction(void);

// Whether `sorted` is `keys` in order. It sorts `keys`.
bool is_sorted_copy(const uint32_t *sorted, uint32_t *keys, size_t count);
