// The compute engine, which runs kernels as compute shaders on any API that has ComputeOps.
#pragma once

#include "devices/gpu/compute.h"
#include "devices/gpu/device.h"
#include "devices/gpu/slicer.h"
#include "devices/gpu/texture_ops.h"

// Its state, which all of its files share.
struct GpuEngine {
    GpuFacts facts;
    const char *name; // of the kind of device
    GpuDriver *driver;
    const ComputeOps *api;
    Slicer slicer;

    struct Slab *slabs;
    uint64_t epoch;           // counts barriers
    bool has_unseen_launches; // transfers need a barrier first

    struct Pipeline *unconfirmed; // those that ran since their counts of groups were last read

    TextureLimits texture_limits; // zeros until an image is met
    size_t texture_count;
    uint64_t texture_bytes;
    uint8_t texture_verdicts[TEXTURE_KIND_COUNT][CHANNEL_FORMAT_COUNT][CHANNEL_SET_COUNT]
                            [TEXTURE_ACCESS_COUNT];
};

typedef GpuEngine Gpu;

extern const EngineOps compute_engine;
