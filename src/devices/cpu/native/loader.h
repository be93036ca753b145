// Loads a relocatable ELF object for this machine into executable memory.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "devices/cpu/native/debugger.h"

typedef void LoadedFunction(void);

typedef struct LoadedObject {
    void *memory;
    size_t size;
    LoadedFunction *entry;
    DebuggerEntry *debugger_entry; // may be NULL
    bool keeps_addresses;          // even once it is unloaded
} LoadedObject;

// Whether objects can be loaded on this kind of processor at all.
bool loader_is_supported(void);

// NULL on success, else why not. The bytes must be aligned to 8, and are not used afterwards.
const char *loader_load(const void *bytes, size_t size, const char *entry_name,
                        LoadedObject *loaded);

// Accepts a zeroed object.
void loader_unload(LoadedObject *loaded);
