// What a profile's extensions promise, and the emulator does not do. Using such a thing must not
// pass for the program's own mistake.
#pragma once

#include "compiler/front/opencl_c/request.h"
#include "emulator/profile/profile.h"

// For CompileTarget.missing, in the arena.
const MissingFeature *list_missing_features(Arena *arena, const CompileTarget *target);

// The device's extension that has this entry point, or NULL.
const char *find_extension_of_entry_point(const CompileTarget *target, const char *name);

// A property of a context or a queue, or a memory flag.
typedef struct ExtensionToken {
    const char *extension;
    cl_ulong value;
    bool is_memory_flag;
    bool is_hint; // so ignoring it is a true emulation
} ExtensionToken;

// NULL unless one of the device's extensions has it.
const ExtensionToken *find_extension_token(const CompileTarget *target, cl_ulong value,
                                           bool is_memory_flag);
