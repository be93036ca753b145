// Native code as the cache and program binaries store it: the memory that it needs, and then its
// object.
#pragma once

#include "devices/cpu/native/libllvm.h"
#include "devices/cpu/native/loader.h"
#include "devices/cpu/native/native.h"

typedef struct LoadedCode {
    NativeEntry entry;
    LoadedObject object;
} LoadedCode;

// From the heap; NULL if memory runs out.
void *blob_create(const VectorProgram *program, const LlvmResult *result, size_t *size);

// As loader_load. `code` changes only on success.
const char *blob_load(const void *blob, size_t size, LoadedCode *code);
