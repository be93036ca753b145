// Deals a launch's buffers to the driver's bindings: one each while they last, else one a slab.
// Arguments with the same storage always share a binding.
#pragma once

#include "devices/gl/gles3/storage.h"

typedef struct Bindings {
    BoundRange ranges[SHADER_BINDING_LIMIT];
    bool are_slabs;
} Bindings;

// Fills in `places` by argument index. May move storage. `pieces` is room for a pointer an
// argument.
cl_int assign_bindings(Gpu *gpu, const Launch *launch, Bindings *bindings, ArgumentPlace *places,
                       DeviceStorage **pieces, DeviceError *error);

// How far into its binding an argument's memory starts.
size_t base_in_binding(const Bindings *bindings, const LaunchMemory *memory);

BoundRange range_of_storage(const DeviceStorage *storage);
void bind_range(Gpu *gpu, unsigned binding, BoundRange range);
