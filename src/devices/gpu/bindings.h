// Deals a launch's buffers to the driver's bindings: one each while they last, else one a slab.
// Arguments with the same storage always share a binding. Memory that is too large for one binding
// goes on in those that follow it. A GPU with real pointers takes those instead of all such means.
#pragma once

#include "devices/gpu/storage.h"

typedef struct Bindings {
    BufferRange ranges[SHADER_BINDING_LIMIT];
    ArgumentPlace *places; // by argument index
    bool binds_slabs;      // so the ranges cover other buffers too
} Bindings;

// Fills in the ranges and the places. May move storage.
cl_int assign_bindings(Gpu *gpu, const Launch *launch, Bindings *bindings, DeviceError *error);

// Writes what the places want in the pointers' slots of an argument block.
void fill_pointer_slots(const Gpu *gpu, const Bindings *bindings, const Launch *launch,
                        uint8_t *block);
