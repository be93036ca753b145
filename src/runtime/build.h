// The outcome of building, compiling, linking or loading a program for one device. It does not
// change, and it outlives its program while commands still use it.
#pragma once

#include "compiler/front/spirv/spirv.h"
#include "runtime/executor.h"
#include "support/map.h"

typedef struct Build Build;

typedef struct BuiltKernel {
    Build *build;
    const IrKernel *ir;
    ResidentKernel on_device;
    ResidentKernel on_fallback;
    double seconds_on_fallback; // only the device's thread uses it
    // By argument. The first goes by types alone; the second is NULL until someone needs it.
    const bool *may_write;
    _Atomic(bool *) does_write;
    atomic_bool follows_pointers;  // that it finds in memory; known once `does_write` is
    atomic_bool was_suggested_for; // a group size, which its launches must then get
    atomic_uint registers;         // the emulator's estimate; 0 until it is needed
} BuiltKernel;

struct Build {
    Object object;
    Executor *device;
    cl_int outcome; // what the call that made it returns
    cl_build_status status;
    cl_program_binary_type binary_type;
    const char *option_text;
    const char *log;
    const SourceText *source; // see DeviceKernel
    const uint8_t *binary;
    size_t binary_size;

    // Of an executable.
    BuiltKernel *kernels;
    size_t kernel_count; // with those of blocks, which have no name for the host
    Map kernels_by_name;
    const IrModule *module;
    const char *kernel_names; // separated by semicolons
    Memory *printf_buffer;    // the device's owner makes it
    Memory *enqueue_buffer;   // likewise
    Memory *variables;        // likewise; see program_variables.h

    Arena *arena;
    BuildOptions options;
    char *extended_log;
    Chore removal;
};

typedef struct BuildRequest {
    BuildStage stage;
    const char *options; // may be NULL

    // What to start from: the source, a SPIR-V module, or the inputs' binaries.
    const SourceText *source;
    const SourceText *headers;
    size_t header_count;
    Build *const *inputs;
    size_t input_count;
    const SpirvSource *il;
} BuildRequest;

// Both return NULL only if memory runs out. `outcome` and `log` tell of other failures.
Build *build_create(Executor *device, const BuildRequest *request);
Build *build_load(Executor *device, const uint8_t *binary, size_t size);
void build_release(Build *build);

static inline bool build_is_executable(const Build *build)
{
    return build && build->kernels;
}

// Why the groups of an executable's launch must all have one size, or NULL.
const char *build_why_uniform(const Build *build);

BuiltKernel *build_find_kernel(const Build *build, const char *name);

// Narrows may_write down to what the kernel's code does. The first call optimises the kernel.
const bool *built_kernel_analyze_writes(BuiltKernel *kernel);
