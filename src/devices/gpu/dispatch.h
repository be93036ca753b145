// Runs a pipeline over a launch's range.
#pragma once

#include "devices/gpu/addresses.h"
#include "devices/gpu/bindings.h"
#include "devices/gpu/geometry.h"
#include "devices/gpu/pipeline.h"
#include "devices/gpu/texture_plan.h"

typedef struct Dispatch {
    const Launch *launch;
    Pipeline *pipeline;
    const Geometry *geometry;
    const WorkModel *model;
    Paces *paces;
    Bindings bindings;
    const TexturePlan *textures;
    uint8_t *block; // room for the argument block, the LaunchWords and the BufferAddresses
    Reachable reachable;
} Dispatch;

// If the driver cut a loop short, this fails, and says whether the memory is as it was.
cl_int dispatch(Gpu *gpu, Dispatch *work, DeviceError *error);
