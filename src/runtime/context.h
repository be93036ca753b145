// A context: some devices, and the program's wish to hear of errors on them.
#pragma once

#include "runtime/callback.h"
#include "runtime/device.h"
#include "runtime/object.h"

typedef void(CL_CALLBACK *ErrorListener)(const char *message, const void *details, size_t size,
                                         void *user_data);

enum {
    CONTEXT_PROPERTY_LIMIT = 9, // four pairs, with an emulated device's hints, and the final zero
};

typedef struct DeviceList {
    Executor *items[DEVICE_LIST_LIMIT];
    unsigned count;
} DeviceList;

// The device's place in the list, or else the list's length.
unsigned device_list_find(const DeviceList *list, const Executor *device);

static inline bool device_list_has(const DeviceList *list, const Executor *device)
{
    return device_list_find(list, device) < list->count;
}

typedef struct ContextRequest {
    DeviceList devices;
    cl_context_properties properties[CONTEXT_PROPERTY_LIMIT];
    size_t property_count;
    ErrorListener listener;
    void *listener_data;
} ContextRequest;

struct _cl_context {
    Object object;
    ContextRequest made_with;
    bool moves_memory;      // it has several devices, and one has storage of its own
    bool needs_host_memory; // one of its devices works there
    cl_device_svm_capabilities svm_of_any_device;
    cl_device_svm_capabilities svm_of_all_devices;
    void *svm_allocations;       // see svm.c
    Memory *allocation_list;     // likewise
    atomic_uint large_svm_count; // of those that rule out LaunchFacts.narrow_offsets
    Queue *queues;               // under the scheduler's lock
    struct GlBridge *gl_bridge;  // NULL unless it shares with a GL context
    DestructorStack destructors;
    CallbackQueue callbacks; // its own, and those of its objects
    Callback destruction;
};

// Starts the devices.
cl_int context_create(const ContextRequest *request, Context **created);
void context_release(Context *context);

// Logs an error that no call can return, and tells the program's listener.
void context_report(Context *context, const char *message);
