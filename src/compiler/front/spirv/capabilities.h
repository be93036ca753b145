// What of SPIR-V a device takes. That follows from the extensions and features that it lists.
#pragma once

#include "compiler/front/opencl_c/request.h"

// Those that the front end asks about by name.
typedef enum SpirvCapability {
    CAPABILITY_KERNEL = 6,
    CAPABILITY_FLOAT64 = 10,
    CAPABILITY_INT64_ATOMICS = 12,
    CAPABILITY_IMAGE_BASIC = 13,
    CAPABILITY_IMAGE_READ_WRITE = 14,
    CAPABILITY_PIPES = 17,
    CAPABILITY_GROUPS = 18,
    CAPABILITY_DEVICE_ENQUEUE = 19,
    CAPABILITY_GENERIC_POINTER = 38,
    CAPABILITY_VOTE = 62,
    CAPABILITY_NON_UNIFORM_ARITHMETIC = 63,
    CAPABILITY_BALLOT = 64,
    CAPABILITY_IMAGE_BLOCKS = 5570,
    CAPABILITY_UNIFORM_ARITHMETIC = 6400,
} SpirvCapability;

enum {
    SPIRV_LIST_LIMIT = 96, // of each list below
};

// Each fills in a list, and returns its length. The strings last for ever.
size_t spirv_list_capabilities(const CompileTarget *target, uint32_t *numbers);
size_t spirv_list_extensions(const CompileTarget *target, const char **names);
size_t spirv_list_instruction_sets(const char **names);

// NULL if the device has the capability. Otherwise words that finish "this needs ...".
const char *spirv_lacks_capability(Arena *arena, const CompileTarget *target, uint32_t number);
bool spirv_has_extension(const CompileTarget *target, const char *name);
