// The SPIR-V front end. docs/internals/spirv.md describes how it works.
#pragma once

#include "compiler/front/opencl_c/request.h"
#include "compiler/ir/module.h"

enum {
    SPIRV_NEWEST_MINOR_VERSION = 6, // of SPIR-V 1
};

// A specialisation constant, and the value that the host gives it.
typedef struct SpirvSpecialization {
    uint32_t id;
    uint32_t size; // in bytes; 1 for a bool
    bool is_set;
    uint64_t bits;
} SpirvSpecialization;

// What the host may ask of a module before it is built.
typedef struct SpirvSurvey {
    unsigned minor_version;
    ARRAY(SpirvSpecialization) specializations;
} SpirvSurvey;

typedef struct SpirvSource {
    const void *bytes; // in either byte order, and of any alignment
    size_t size;
    const SpirvSpecialization *specializations;
    size_t specialization_count;
} SpirvSource;

typedef struct SpirvRequest {
    SpirvSource source;
    const BuildOptions *options;
    const CompileTarget *target;
    bool is_whole_program; // nothing will be linked to it, so only what kernels reach is kept
} SpirvRequest;

bool spirv_has_magic_number(const void *bytes, size_t size);

// These two run under arena_guard, and fail the arena with a message that names the instruction.

// Checks that the bytes are a sequence of instructions.
SpirvSurvey spirv_survey(Arena *arena, const void *bytes, size_t size);

// The module is structured and valid, and runs once ir_finish_module has accepted it.
IrModule *spirv_translate(Arena *arena, const SpirvRequest *request);
