// How entry points check their arguments. A check is true if it passes. Otherwise it sets the
// call's status, logs why, and is false, so checks chain with && and the first failure counts.
#pragma once

#include <CL/cl.h>

#include "runtime/context.h"
#include "runtime/memory.h"
#include "runtime/queue.h"

#define REQUIRE(status, condition, code, ...)                                                      \
    ((condition) || (*(status) = refuse(code, #code, __VA_ARGS__), false))

// Gives the code.
#define REFUSE(code, ...) refuse(code, #code, __VA_ARGS__)

cl_int refuse(cl_int code, const char *code_name, const char *format, ...) PRINTF_LIKE(3, 4);
cl_int refuse_handle(ObjectKind kind);

static inline bool check_handle(cl_int *status, const void *handle, ObjectKind kind)
{
    if (object_is(handle, kind)) {
        return true;
    }
    *status = refuse_handle(kind);
    return false;
}

// What a clRetain function does.
cl_int retain_handle(void *handle, ObjectKind kind);

bool check_allocated(cl_int *status, const void *object);
bool check_device_of(cl_int *status, const DeviceList *devices, cl_device_id device);
// An array that the call fills must have room, and the call must have something to give.
bool check_output_list(cl_int *status, cl_uint capacity, const void *items, const cl_uint *count);
bool check_callback(cl_int *status, bool has_callback, const void *user_data);
// Whether one of the context's devices lists the extension or the feature.
bool context_has_feature(const Context *context, const char *name);
bool check_svm(cl_int *status, cl_device_svm_capabilities capabilities);

bool check_host_queue(cl_int *status, cl_command_queue queue);
// The queue and the wait list.
bool check_submission(cl_int *status, const Submission *submission);
bool check_memory_on_queue(cl_int *status, cl_mem memory, const Queue *queue);

// Ends a call that returns an object or a pointer.
void *conclude(void *result, cl_int status, cl_int *errcode_ret);

// A null device becomes the kernel's, if that has only one.
bool check_kernel_on_device(cl_int *status, cl_kernel kernel, cl_device_id *device);
