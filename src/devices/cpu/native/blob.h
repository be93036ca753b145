// Native code as the cache and program binaries store it: the memory that it needs, and then its
// object.
#pragma once

#include "devices/cpu/native/instruction_set.h"
#include "devices/cpu/native/loader.h"
#include "devices/cpu/native/native.h"
#include "support/text.h"

typedef struct LoadedCode {
    NativeEntry entry;
    LoadedObject object;
} LoadedCode;

// How to compile. The last two matter only if the set needs LLVM; see libllvm_compile.
typedef struct BlobTarget {
    const InstructionSet *set;
    bool is_this_processor;
    void (*give_up)(const char *reason);
} BlobTarget;

// Uses up the program. Call it under arena_guard.
Text blob_compile(const VectorProgram *program, BlobTarget target);

// As loader_load. `code` changes only on success.
const char *blob_load(const void *blob, size_t size, LoadedCode *code);
