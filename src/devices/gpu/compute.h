// What the compute engine asks of a graphics API, beyond DriverOps. One thread makes all the calls.
// Commands may be held back until a flush, but take effect in order, except as `barrier` says.
#pragma once

#include "compiler/shader/shader.h"
#include "devices/gpu/driver.h"

// What is known of the driver. It has no padding, and is cached as bytes.
typedef struct GpuFacts {
    ShaderTarget target;
    uint32_t max_group_count[3];
    uint32_t binding_alignment;
    uint32_t memory_mib;         // 0 if the API does not tell
    uint32_t largest_buffer_mib; // likewise
    uint32_t shares_host_memory; // so that ComputeOps.buffer_bytes gives them
    uint32_t compiles_in_background;
    uint32_t has_stopwatch;
    uint32_t has_quick_dot_products;
    uint8_t uuid[16]; // zeros if the API does not tell

    // The engine adds these.
    uint32_t sub_group_size; // that the device reports
    uint32_t rounds_to_nearest;
    uint32_t has_infinity_and_nan;
} GpuFacts;

typedef uint64_t DriverBuffer;                // the API's handle
typedef struct DriverPipeline DriverPipeline; // each API's own

typedef struct BufferRange {
    DriverBuffer buffer;
    size_t offset;
    size_t size;
} BufferRange;

// A shader in the API's language, or a pipeline as the driver saved it.
typedef struct PipelineCode {
    const void *bytes;
    size_t size;
    bool is_saved;
} PipelineCode;

typedef struct PipelineRequest {
    const ShaderTarget *target;
    const ShaderInterface *interface;
    PipelineCode code;
    bool is_awaited; // so nothing is gained by compiling in the background
} PipelineRequest;

// What a compiled shader asks of the GPU's registers. It is zero where the driver does not tell.
typedef struct RegisterUse {
    bool spills;
    uint32_t occupancy; // how many of its threads a mobile GPU's core holds, in the driver's unit
} RegisterUse;

typedef enum BarrierScope {
    BARRIER_FOR_DISPATCHES,
    BARRIER_FOR_ALL, // writes, reads and copies too
} BarrierScope;

typedef struct ComputeOps {
    // After the driver is opened, and before it is closed. Both may be NULL.
    void (*begin)(GpuDriver *driver);
    void (*end)(GpuDriver *driver);
    // The driver's limits and what it seems to guarantee, which the self-test may take back.
    void (*read_claims)(GpuDriver *driver, GpuFacts *facts);

    // A buffer may be larger than a binding. Ranges that are transferred have any alignment.
    cl_int (*create_buffer)(GpuDriver *driver, size_t size, DriverBuffer *buffer,
                            DeviceError *error);
    void (*destroy_buffer)(GpuDriver *driver, DriverBuffer buffer); // commands may still use it
    // These two are called only where the facts say that buffers have addresses, or host bytes.
    uint64_t (*buffer_address)(DriverBuffer buffer);
    uint8_t *(*buffer_bytes)(DriverBuffer buffer);
    cl_int (*write)(GpuDriver *driver, BufferRange to, const void *from, DeviceError *error);
    cl_int (*read)(GpuDriver *driver, void *to, BufferRange from, DeviceError *error); // waits
    void (*copy)(GpuDriver *driver, BufferRange to, BufferRange from);

    PipelineCode (*print)(Arena *arena, const Shader *shader);
    // The driver may go on compiling in the background, and the code lasts until that is complete.
    // A saved pipeline is complete at once, or else gives CL_INVALID_BINARY.
    cl_int (*create_pipeline)(GpuDriver *driver, const PipelineRequest *request,
                              DriverPipeline **pipeline, DeviceError *error);
    bool (*is_compiling)(GpuDriver *driver, const DriverPipeline *pipeline);
    // Waits for the compiler. CL_OUT_OF_RESOURCES if it refuses the shader.
    cl_int (*complete_pipeline)(GpuDriver *driver, DriverPipeline *pipeline, DeviceError *error);
    // The caller frees the bytes with heap_free. NULL if the driver gives none.
    void *(*save_pipeline)(GpuDriver *driver, const DriverPipeline *pipeline, size_t *size);
    RegisterUse (*register_use)(GpuDriver *driver, const DriverPipeline *pipeline); // may be NULL
    void (*destroy_pipeline)(GpuDriver *driver, DriverPipeline *pipeline);

    // `ranges` are by binding, and `words` are the interface's uniform words.
    void (*dispatch)(GpuDriver *driver, DriverPipeline *pipeline, const BufferRange *ranges,
                     const uint32_t *words, const uint64_t group_count[3]);
    // Makes later commands wait for the dispatches so far, and see what they wrote.
    void (*barrier)(GpuDriver *driver, BarrierScope scope);

    // Where the facts say so. They go around some work, and do not disturb the
    // timing of a command. The second waits, and gives seconds; or 0 if it cannot tell.
    void (*start_stopwatch)(GpuDriver *driver);
    double (*stop_stopwatch)(GpuDriver *driver);

    const struct TextureOps *textures;
} ComputeOps;
