// What all GPU devices share: finding one, its cached facts, and its operations for the runtime.
//
// A kind of device is an engine on a driver. The engine turns launches into the driver's work: as
// compute shaders (gpu.h), or as draws on `gles2`.
#pragma once

#include "devices/gpu/driver.h"

// Each engine defines it for itself. It starts with the engine's facts, which are cached as bytes.
typedef struct GpuEngine GpuEngine;
typedef struct GpuKind GpuKind;

// Those without a comment are as in DeviceOps.
typedef struct EngineOps {
    size_t size;
    size_t facts_size;
    void (*begin)(GpuEngine *engine, const GpuKind *kind, GpuDriver *driver); // it comes zeroed
    void (*end)(GpuEngine *engine);

    // These two fill in the facts. The test is false, with the reason, if the GPU cannot be used.
    void (*read_claims)(GpuEngine *engine);
    bool (*self_test)(GpuEngine *engine, DeviceError *error);
    // Adds what does not follow from the GPU's identity. `info` stays where it is.
    void (*describe)(const void *facts, DeviceInfo *info);
    // When a program starts to use the device. May be NULL.
    void (*warm_up)(GpuEngine *engine);

    cl_int (*launch)(GpuEngine *engine, const Launch *launch, DeviceError *error);
    // Reads the proofs that launches have left of their completion, if any.
    cl_int (*confirm_launches)(GpuEngine *engine, DeviceError *error);
    void (*forget_kernel)(GpuEngine *engine, DeviceKernel *kernel);

    cl_int (*allocate)(GpuEngine *engine, size_t size, DeviceStorage **storage, DeviceError *error);
    void (*release)(GpuEngine *engine, DeviceStorage *storage);
    cl_int (*upload)(GpuEngine *engine, DeviceStorage *to, size_t offset, const void *from,
                     size_t size, DeviceError *error);
    cl_int (*download)(GpuEngine *engine, void *to, DeviceStorage *from, size_t offset, size_t size,
                       DeviceError *error);
    cl_int (*copy)(GpuEngine *engine, DeviceStorage *to, size_t to_offset, DeviceStorage *from,
                   size_t from_offset, size_t size, DeviceError *error);
    uint8_t *(*expose)(GpuEngine *engine, DeviceStorage *storage);
} EngineOps;

struct GpuKind {
    const char *name;
    const EngineOps *engine;
    const DriverOps *driver;
    size_t driver_size; // for DriverOps.open
    unsigned version;
    const struct ComputeOps *compute;      // for the compute engine
    const struct GlSharingOps *gl_sharing; // NULL unless the driver is GL
    // So it is usual to find only a software renderer, on a machine that has a GPU.
    bool many_gpus_lack_it;
};

// A started device's state.
typedef struct GpuSession {
    const GpuKind *kind;
    GpuDriver *driver;
    GpuEngine *engine;
} GpuSession;

// Fills in the device, or says why there is none. A software renderer counts only if allowed.
bool gpu_describe(Device *device, const GpuKind *kind, bool allow_software, DeviceError *why_not);
