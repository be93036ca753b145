// A kernel object: one function of a built program, and the arguments set for it so far.
#pragma once

#include "runtime/program.h"

typedef struct KernelArgument {
    bool is_set;
    Memory *memory;          // not retained, as the specification has it
    const void *svm_pointer; // in its stead
    size_t local_size;       // of a local argument
} KernelArgument;

struct _cl_kernel {
    Object object;
    Program *program;
    BuiltKernel *built[DEVICE_LIMIT]; // NULL where the program has no executable
    const IrKernel *signature;        // any device's
    unsigned argument_count;          // without the hidden ones
    bool describes_arguments;         // it was built with -cl-kernel-arg-info
    size_t block_size;                // enough for every device
    KernelArgument *arguments;
    uint8_t *block;
    const void **indirect_pointers; // into the SVM allocations that it may use beside its arguments
    size_t indirect_count;
};

// Returns the errors of clCreateKernel.
cl_int kernel_create(Program *program, const char *name, Kernel **created);
cl_int kernel_clone(const Kernel *source, Kernel **created);
void kernel_release(Kernel *kernel);

// Each is for an argument of its kind.
void kernel_set_value(Kernel *kernel, unsigned index, const void *value);
void kernel_set_local(Kernel *kernel, unsigned index, size_t size);
void kernel_set_memory(Kernel *kernel, unsigned index, Memory *memory); // a buffer may be NULL
void kernel_set_svm_pointer(Kernel *kernel, unsigned index, const void *pointer);
void kernel_set_sampler(Kernel *kernel, unsigned index, const Sampler *sampler);

// False if memory runs out.
bool kernel_set_indirect_pointers(Kernel *kernel, const void *const *pointers, size_t count);

// Bytes for a group's local variables and local arguments.
cl_ulong kernel_local_memory_size(const Kernel *kernel, const BuiltKernel *built);
