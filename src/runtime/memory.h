// Buffers, images and pipes. Each is a range of a root object's bytes; coherence.h knows where
// those are.
#pragma once

#include "runtime/callback.h"
#include "runtime/executor.h"
#include "support/interval_tree.h"

enum {
    MEMORY_ALIGNMENT = 128,
};

// Of linear memory. A layer of an array is a slice; unused sizes are 1.
typedef struct ImageLayout {
    cl_image_format format;
    size_t pixel_size;
    size_t extent[3];
    size_t row_pitch;
    size_t slice_pitch;
} ImageLayout;

typedef struct PipeShape {
    cl_uint packet_size;
    cl_uint capacity;
} PipeShape;

typedef struct DeviceCopy {
    Executor *executor;
    DeviceStorage *storage;
} DeviceCopy;

typedef enum UsmKind {
    USM_NONE,
    USM_HOST,
    USM_DEVICE,
    USM_SHARED,
} UsmKind;

// How an allocation of cl_intel_unified_shared_memory was asked for.
typedef struct UsmTerms {
    UsmKind kind;
    Executor *device; // may be NULL
    cl_bitfield flags;
} UsmTerms;

struct _cl_mem {
    Object object;
    Context *context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    bool has_property_list; // it was made with an empty one
    size_t size;
    Memory *parent; // of a sub-buffer, or of an image that was made from another object
    Memory *root;
    size_t offset;         // in the root
    uint8_t *user_pointer; // under CL_MEM_USE_HOST_PTR, and of an SVM allocation
    ImageLayout image;
    PipeShape pipe;
    struct GlObject *gl_object; // that it was made from, or NULL; from the heap
    DestructorStack destructors;
    Callback destruction;
    IntervalTree open_mappings; // see mapping.c

    // In the root alone.
    bool is_svm; // see svm.h; a buffer made over it has it as its root, but no parent
    UsmTerms usm;
    Memory *next_allocation; // see svm.c
    Memory **allocation_link;
    _Atomic(uint8_t *) host; // NULL until needed
    void *host_allocation;
    Executor *exposed_by; // the device whose storage `host` points into, if any
    DeviceCopy copies[DEVICE_LIMIT];
    atomic_uint current_places; // see coherence.c
    unsigned shared_claims;
    unsigned exclusive_claims;
    IntervalTree open_for[2]; // see mapping.c; by whether they are for writing
    IntervalTree being_written;
    Chore removal;
    void *watcher_notes;
};

struct _cl_sampler {
    Object object;
    Context *context;
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    cl_sampler_properties property_list[7]; // as the program gave it: three pairs and a zero
    size_t property_count;
};

// `host_pointer` is used or copied, as the flags say.
cl_int buffer_create(Context *context, cl_mem_flags flags, size_t size, void *host_pointer,
                     Memory **created);
// The layout's pitches are those of `host_pointer`.
cl_int image_create(Context *context, cl_mem_flags flags, cl_mem_object_type type,
                    const ImageLayout *layout, void *host_pointer, Memory **created);
cl_int pipe_create(Context *context, cl_mem_flags flags, PipeShape shape, Memory **created);
// A buffer over part of another. NULL if memory runs out.
Memory *memory_create_view(Memory *parent, cl_mem_flags flags, size_t offset, size_t size);
// The root of an SVM allocation. NULL if memory runs out.
Memory *memory_create_shared(Context *context, cl_mem_flags flags, size_t size, size_t alignment);
void memory_release(Memory *memory);

// The root's bytes in host memory, whether or not they are current. NULL if memory runs out.
uint8_t *memory_host_bytes(Memory *root);

static inline bool memory_is_image(const Memory *memory)
{
    return memory->type != CL_MEM_OBJECT_BUFFER && memory->type != CL_MEM_OBJECT_PIPE;
}

static inline bool memory_is_pipe(const Memory *memory)
{
    return memory->type == CL_MEM_OBJECT_PIPE;
}

static inline bool memory_is_buffer(const Memory *memory)
{
    return memory->type == CL_MEM_OBJECT_BUFFER;
}

// NULL if memory runs out.
Sampler *sampler_create(Context *context, cl_bool normalized, cl_addressing_mode addressing,
                        cl_filter_mode filter);
void sampler_release(Sampler *sampler);
