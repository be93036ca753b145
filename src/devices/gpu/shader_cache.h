// A kernel's pipelines. They are found by variant, and then by group shape and by the places of the
// arguments.
#pragma once

#include "devices/gpu/geometry.h"
#include "devices/gpu/pipeline.h"
#include "runtime/variant.h"

// A zeroed one is empty.
typedef struct ShaderCache {
    VariantTable tables[2]; // without and with the arguments' low zeros, which only merging needs
} ShaderCache;

typedef struct ShaderQuery {
    const Launch *launch;
    const Geometry *geometry;
    const ArgumentPlace *places;
    bool waits;      // for a driver that compiles in the background
    bool only_looks; // in memory and on disk, and starts no compilation

    // The answer.
    Pipeline *pipeline;     // NULL until the driver has compiled it
    double compile_seconds; // that this took, less any wait for the GPU
} ShaderQuery;

// Finds or makes the pipeline. CL_OUT_OF_RESOURCES if the compiler or the driver refuses it.
cl_int shader_cache_find(Gpu *gpu, ShaderCache *cache, ShaderQuery *query, DeviceError *error);
void shader_cache_clear(Gpu *gpu, ShaderCache *cache);
