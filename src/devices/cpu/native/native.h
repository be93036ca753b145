// The native engine: machine code for one variant of a kernel, from the disk cache, or compiled
// on a thread of its own. Every function is safe on any thread.
#pragma once

#include "compiler/group_function.h"
#include "runtime/device.h"

typedef struct NativeCode NativeCode;

// The code holds its own constants and keeps local variables in its scratch memory, so running it
// takes no prepared kernel. It runs in the caller's floating-point mode, and is fastest when given
// many groups at a time.
typedef struct NativeEntry {
    GroupFunction *function;
    uint64_t scratch_size;     // it needs so many bytes,
    uint64_t scratch_per_item; // and so many more for each item of a group
    size_t stack_size;         // of its frames, which have no probes: the caller checks for room
    size_t code_size;
    bool has_rival; // as in VectorProgram
} NativeEntry;

typedef enum NativeStatus {
    NATIVE_PENDING,
    NATIVE_READY,
    NATIVE_FAILED, // for good; the reason has been logged
} NativeStatus;

enum {
    CPU_INLINING_LIMIT = 100, // as in PipelineOptions
};

// TargetTraits.traits for this machine. Both engines must use them.
uint32_t native_traits(void);
bool native_has_dot_product(void);

// Whether the driver's own code generator serves this processor. If not, native code needs LLVM.
bool native_compiles_quickly(void);

// Whether it was built with -g, and its native code can tell a debugger of its source. Such code is
// never cached, since the files that it names may not last.
bool native_has_source(const DeviceKernel *kernel);

// Code that is ready, or NULL. Compiles nothing.
NativeCode *native_find_cached(const DeviceKernel *kernel, const Variant *variant);

// Starts to compile in the background. NULL if there is no compiler, or no memory. The kernel's
// module must live until native_release.
NativeCode *native_request(const DeviceKernel *kernel, const Variant *variant);

// These fill in `entry` when the code is ready. Polling costs one atomic load.
NativeStatus native_poll(NativeCode *code, NativeEntry *entry);
NativeStatus native_wait(NativeCode *code, NativeEntry *entry);

// No thread may be running the code. Does not wait for machine code. Accepts NULL.
void native_release(NativeCode *code);

// For the process's exit. Drops what is queued, waits a moment for the compilations in progress,
// and then abandons them. Later requests are refused.
void native_stop(void);
