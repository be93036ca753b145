// Runs one launch on gles2 and on the CPU, from equal buffers, and compares every byte of them.
#pragma once

#include <CL/cl.h>
#include <stdbool.h>

typedef struct Side {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    char report[512]; // the driver's last
} Side;

typedef struct TestLaunch {
    char kernel[64];
    cl_uint dimensions;
    size_t global[3];
    size_t local[3];
    size_t offset[3];
    cl_int values[8]; // the words of the integer arguments, in order
    bool is_aliased;  // all pointers are to one buffer
    bool uses_sub_buffers;
} TestLaunch;

// The GPU's and then the CPU's. False if there is no gles2 device.
bool open_sides(Side sides[2]);
void close_sides(Side sides[2]);
bool build_on_sides(Side sides[2], const char *source);

// NULL if both ran it alike; otherwise what went wrong, valid until the next call.
const char *compare_launch(Side sides[2], const TestLaunch *launch);
