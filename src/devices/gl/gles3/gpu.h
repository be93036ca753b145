// The state of a started `gles3` device, which all of its files share. One thread uses it.
#pragma once

#include "compiler/shader/shader.h"
#include "devices/gpu/slicer.h"

// What is known of the driver, after ANYCL_GLES_LIMITS. It is cached as bytes.
typedef struct GpuFacts {
    GlIdentity identity;
    ShaderTarget target;
    uint32_t max_group_count[3];
    uint32_t binding_alignment;
    uint32_t sub_group_size; // that the device reports
    uint64_t max_binding_size;
    uint64_t memory_size;
    uint16_t has_buffer_storage;
    uint16_t compiles_in_background;
    uint32_t is_tested; // the self-test has run, and has corrected `target`
    uint32_t rounds_to_nearest;
    uint32_t has_infinity_and_nan;
} GpuFacts;

typedef struct BoundRange {
    GLuint buffer;
    size_t offset;
    size_t size;
} BoundRange;

typedef struct Gpu {
    Gl gl;
    GpuFacts facts;
    GlQuirks quirks;
    Slicer slicer;

    struct Slab *slabs;
    GLuint upload_staging;
    GLuint download_staging;
    uint64_t epoch;           // counts memory barriers
    bool has_unseen_launches; // transfers need a barrier first

    // What GL has now, so that a launch repeats no call.
    const struct Program *current_program;
    BoundRange bound[SHADER_BINDING_LIMIT];
} Gpu;

// Reads the limits and claims of the driver whose context is open.
void read_driver_claims(const Gl *gl, GpuFacts *facts);

// Runs kernels to find which claims hold. False, with the reason, if the driver cannot be used.
bool run_self_test(Gpu *gpu, DeviceError *error);

// Runs a small kernel, so that the first real one does not pay for waking the driver's compiler.
void warm_up(Gpu *gpu);
