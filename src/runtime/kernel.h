// A kernel object: one function of a built program, and the arguments set for it so far.
#pragma once

#include "runtime/program.h"
#include "runtime/svm.h"

typedef struct KernelArgument {
    bool is_set;
    Memory *memory;          // not retained, as the specification has it
    const void *svm_pointer; // in its stead
    bool may_stray;          // it was set as a unified pointer, which may have any value
    size_t local_size;       // of a local argument
} KernelArgument;

struct _cl_kernel {
    Object object;
    Program *program;
    const IrKernel *signature; // any device's
    unsigned argument_count;   // without the hidden ones
    bool describes_arguments;  // it was built with -cl-kernel-arg-info
    size_t block_size;         // enough for every device
    KernelArgument *arguments;
    uint8_t *block;

    // What it may use beside its arguments.
    PointerList indirect_svm;
    PointerList indirect_usm;
    unsigned indirect_kinds; // a bit for each UsmKind of which it may use any allocation

    BuiltKernel *built[]; // in the order of the context's devices
};

// NULL where the program has no executable.
static inline BuiltKernel *kernel_built_for(const Kernel *kernel, const Executor *device)
{
    const DeviceList *devices = &kernel->program->context->made_with.devices;
    unsigned place = device_list_find(devices, device);
    return place < devices->count ? kernel->built[place] : NULL;
}

// Returns the errors of clCreateKernel.
cl_int kernel_create(Program *program, const char *name, Kernel **created);
cl_int kernel_clone(const Kernel *source, Kernel **created);
void kernel_release(Kernel *kernel);

// Each is for an argument of its kind.
void kernel_set_value(Kernel *kernel, unsigned index, const void *value);
void kernel_set_local(Kernel *kernel, unsigned index, size_t size);
void kernel_set_memory(Kernel *kernel, unsigned index, Memory *memory); // a buffer may be NULL
void kernel_set_svm_pointer(Kernel *kernel, unsigned index, const void *pointer);
void kernel_set_usm_pointer(Kernel *kernel, unsigned index, const void *pointer);
void kernel_set_sampler(Kernel *kernel, unsigned index, const Sampler *sampler);

// Bytes for a group's local variables and local arguments.
cl_ulong kernel_local_memory_size(const Kernel *kernel, const BuiltKernel *built);
