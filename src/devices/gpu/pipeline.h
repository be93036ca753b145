// A shader that the driver has compiled and has been seen to run, from the disk cache or the
// compiler.
#pragma once

#include "devices/gpu/storage.h"

typedef struct Pipeline {
    DriverPipeline *handle;
    ShaderInterface interface;
    uint32_t *word_offsets;
    uint32_t *words;      // room for their values
    bool reads_addresses; // some of them are in a BufferAddress
    bool reads_reachable; // or give the table of ReachableBuffer
    RegisterUse registers;
    DeviceStorage *service;
    size_t spill_groups; // the most that one dispatch may have
    struct Build *build; // NULL once the pipeline is complete

    // Where the target proves completion.
    uint32_t dispatched_groups; // modulo 2^32
    bool is_unconfirmed;
    struct Pipeline *next_unconfirmed;
} Pipeline;

typedef enum PipelineUrgency {
    PIPELINE_IF_CACHED, // otherwise the pipeline is NULL
    PIPELINE_WANTED,    // the driver may go on compiling in the background
    PIPELINE_AWAITED,
} PipelineUrgency;

// `key` covers all that the request says.
cl_int pipeline_create(Gpu *gpu, const ShaderRequest *request, Hash128 key, PipelineUrgency urgency,
                       Pipeline **pipeline, DeviceError *error);
bool pipeline_is_compiling(const Gpu *gpu, const Pipeline *pipeline);

// These two follow, in this order. If either fails, the pipeline can only be destroyed. The first
// waits for the driver's compiler. The second waits for the GPU, to see that it runs a new shader.
cl_int pipeline_compile(Gpu *gpu, Pipeline *pipeline, DeviceError *error);
cl_int pipeline_complete(Gpu *gpu, Pipeline *pipeline, DeviceError *error);

void pipeline_destroy(Gpu *gpu, Pipeline *pipeline);

// `block` holds the bytes that the word offsets point into.
void pipeline_dispatch(Gpu *gpu, Pipeline *pipeline, const BufferRange *ranges,
                       const uint8_t *block, const uint64_t group_count[3]);

// Fails, and gives the driver up, unless every group that was dispatched has reached its end. It
// waits for the GPU only where the target proves completion.
cl_int confirm_pipelines(Gpu *gpu, DeviceError *error);
