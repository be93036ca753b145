// A program: its source or binaries, and the latest build for each of its devices.
#pragma once

#include "runtime/build.h"
#include "runtime/context.h"

struct _cl_program {
    Object object;
    Context *context;
    DeviceList devices;
    char *source; // NULL unless it was made from source
    size_t source_length;
    Build *loaded[DEVICE_LIMIT]; // if it was made from binaries

    pthread_mutex_t lock; // guards the rest
    Build *builds[DEVICE_LIMIT];
    bool is_building[DEVICE_LIMIT];
    unsigned kernel_count;
};

// Both return NULL if memory runs out.
Program *program_create_empty(Context *context, const DeviceList *devices);
Program *program_create_from_source(Context *context, cl_uint count, const char *const *strings,
                                    const size_t *lengths);
void program_release(Program *program);

// Before the program is shared.
cl_int program_load_binary(Program *program, Executor *device, const uint8_t *binary, size_t size);

// CL_INVALID_OPERATION if it has kernels, or is being built. Without a source or inputs in the
// request, each device starts from the binary that it was given.
cl_int program_build(Program *program, const DeviceList *devices, const BuildRequest *request);

// Retained, or NULL if there is none.
Build *program_get_build(Program *program, const Executor *device);
Build *program_get_any_executable(Program *program);
cl_build_status program_build_status(Program *program, const Executor *device);

// While a kernel is attached, the builds do not change. False if one is under way.
bool program_attach_kernel(Program *program);
void program_detach_kernel(Program *program);
