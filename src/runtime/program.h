// A program: its source or binaries, and the latest build for each of its devices.
#pragma once

#include "runtime/build.h"
#include "runtime/context.h"

// What a program has for one of its context's devices.
typedef struct ProgramPart {
    Build *loaded;    // if it was made from binaries
    Build *build;     // the latest
    Build *inherited; // of a sub-device: the executable of a device above it
    bool is_building;
} ProgramPart;

// The SPIR-V module that a program was made from.
typedef struct ProgramIl {
    Arena *arena;
    const void *bytes; // NULL if there is none
    size_t size;
    SpirvSurvey survey; // the program's lock guards the values of its constants
} ProgramIl;

struct _cl_program {
    Object object;
    Context *context;
    DeviceList devices;
    char *source; // NULL unless it was made from source
    size_t source_length;
    ProgramIl il;

    pthread_mutex_t lock; // guards the rest
    unsigned kernel_count;
    ProgramPart parts[]; // in the order of the context's devices
};

// Of one of the context's devices.
static inline ProgramPart *program_part(Program *program, const Executor *device)
{
    return &program->parts[device_list_find(&program->context->made_with.devices, device)];
}

// Needs the lock, or an attached kernel. It may be NULL.
static inline Build *program_part_build(const ProgramPart *part)
{
    return part->build ? part->build : part->inherited;
}

// Both return NULL if memory runs out.
Program *program_create_empty(Context *context, const DeviceList *devices);
Program *program_create_from_source(Context *context, cl_uint count, const char *const *strings,
                                    const size_t *lengths);
void program_release(Program *program);

// Both before the program is shared. If a module is refused, its arena has the reason.
ArenaStatus program_load_il(Program *program, const void *bytes, size_t size);
cl_int program_load_binary(Program *program, Executor *device, const uint8_t *binary, size_t size);

// NULL if the module has no such constant. A value counts from the next build on.
SpirvSpecialization *program_find_specialization(Program *program, uint32_t id);
void program_specialize(Program *program, SpirvSpecialization *constant, const void *value);

// CL_INVALID_OPERATION if it has kernels, or is being built. Without a source or inputs in the
// request, each device starts from the program's SPIR-V, or else from the binary that it was given.
cl_int program_build(Program *program, const DeviceList *devices, const BuildRequest *request);

// Retained, or NULL if there is none.
Build *program_get_build(Program *program, const Executor *device);
Build *program_get_any_executable(Program *program);
cl_build_status program_build_status(Program *program, const Executor *device);

// While a kernel is attached, the builds do not change. False if one is under way.
bool program_attach_kernel(Program *program);
void program_detach_kernel(Program *program);
