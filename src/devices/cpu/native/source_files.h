// A program comes as a string, but debuggers and profilers read files.
#pragma once

#include "compiler/codegen/ir/debug_info.h"

// Those that exist only in memory, because the cache is off. A zeroed one is empty.
typedef struct SourceFiles {
    int descriptors[8];
    unsigned count;
} SourceFiles;

// Gives each file that has a text a path where it can be read. Failing leaves its old name.
void source_files_write(Arena *arena, DebugInfo *info, SourceFiles *files);
void source_files_close(SourceFiles *files);
