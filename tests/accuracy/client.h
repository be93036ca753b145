// The little of OpenCL that these tests need, on the first device of the first platform.
// A call that fails ends the test program.
#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct Client {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    bool has_doubles;
    bool has_float_denormals;
} Client;

// Host memory that a kernel reads and may change, or else one of the handles.
typedef struct Argument {
    void *data;
    size_t size;
    cl_mem image;
    cl_sampler sampler;
} Argument;

// A program's text, written with fprintf.
typedef struct Source {
    FILE *stream;
    char *text;
    size_t length;
} Source;

void client_check(cl_int status, const char *call);
void *client_allocate(size_t count, size_t size); // zeroed

Client client_open(void);
void client_close(const Client *client);

void source_open(Source *source);
// Builds the kernel named "test", and closes the source.
cl_kernel client_build(const Client *client, Source *source);
void client_run(const Client *client, cl_kernel kernel, size_t item_count,
                const Argument *arguments, size_t argument_count);

// A seeded generator, so that every run tests the same values.
uint64_t random_bits(void);
uint32_t random_below(uint32_t limit);
double random_between(double low, double high);
