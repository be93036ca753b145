// The command that calls a function of the program's.
#pragma once

#include "runtime/queue.h"

typedef struct NativeKernel {
    void(CL_CALLBACK *function)(void *arguments);
    const void *arguments; // may be NULL
    size_t size;
    cl_uint buffer_count;
    Memory *const *buffers;
    const void *const *places; // in `arguments`, where each buffer's address is to go
} NativeKernel;

// The arguments are copied.
cl_int native_kernel_submit(const Submission *submission, const NativeKernel *kernel);
