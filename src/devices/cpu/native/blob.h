// Native code as the cache and program binaries store it: the memory that it needs, its object,
// and what debuggers and profilers are told of it.
#pragma once

#include "devices/cpu/native/instruction_set.h"
#include "devices/cpu/native/loader.h"
#include "devices/cpu/native/native.h"
#include "support/text.h"

// They follow the header in this order.
typedef enum BlobPart {
    PART_OBJECT,
    PART_NAME, // with its NUL
    PART_SYMBOL_FILE,
    PART_ADDRESSES,
    PART_LINES,
    PART_COUNT,
} BlobPart;

typedef struct BlobHeader {
    uint64_t scratch_size;
    uint64_t scratch_per_item;
    uint64_t stack_size;
    uint64_t code_size;
    uint64_t has_rival;
    uint64_t part_sizes[PART_COUNT];
} BlobHeader;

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
