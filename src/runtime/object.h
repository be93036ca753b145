// What every OpenCL object starts with, and the runtime's names for those objects.
#pragma once

#include <CL/cl.h>
#include <stdatomic.h>

#include "support/util.h"

typedef struct _cl_device_id Executor;
typedef struct _cl_context Context;
typedef struct _cl_command_queue Queue;
typedef struct _cl_event Event;
typedef struct _cl_mem Memory;
typedef struct _cl_sampler Sampler;
typedef struct _cl_program Program;
typedef struct _cl_kernel Kernel;

enum {
    DEVICE_LIMIT = 4,        // of a platform, without sub-devices; see Executor.index
    DEVICE_LIST_LIMIT = 256, // of a context, and of one partition
};

// The values are unlikely ones, so that a handle of the wrong kind is noticed.
typedef enum ObjectKind {
    OBJECT_DESTROYED,
    OBJECT_PLATFORM = 0x416e7900,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_EVENT,
    OBJECT_MEMORY,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_BUILD,
} ObjectKind;

typedef struct Object {
    const void *dispatch; // the ICD loader expects its table here
    ObjectKind kind;
    atomic_uint references;
} Object;

static inline void object_init(Object *object, ObjectKind kind, const Object *parent)
{
    object->dispatch = parent->dispatch;
    object->kind = kind;
    atomic_init(&object->references, 1);
}

static inline bool object_is(const void *handle, ObjectKind kind)
{
    return handle && ((const Object *)handle)->kind == kind;
}

// Returns the handle.
static inline void *object_retain(void *handle)
{
    atomic_fetch_add_explicit(&((Object *)handle)->references, 1, memory_order_relaxed);
    return handle;
}

// True if that was the last reference: the caller then destroys the object.
static inline bool object_drop(Object *object)
{
    if (atomic_fetch_sub_explicit(&object->references, 1, memory_order_acq_rel) != 1) {
        return false;
    }
    object->kind = OBJECT_DESTROYED;
    return true;
}

// A function of the program's, to be called when an object is destroyed.
typedef struct Destructor {
    union {
        void(CL_CALLBACK *of_context)(cl_context context, void *user_data);
        void(CL_CALLBACK *of_memory)(cl_mem memory, void *user_data);
    };
    void *user_data;
    struct Destructor *next;
} Destructor;

typedef _Atomic(Destructor *) DestructorStack;

bool destructor_push(DestructorStack *stack, Destructor destructor); // false if memory runs out
bool destructor_pop(DestructorStack *stack, Destructor *destructor); // for the object's last user
