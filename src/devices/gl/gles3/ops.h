// The ComputeOps of OpenGL ES 3.1, which compute.h describes.
#pragma once

#include "devices/gl/sharing.h"
#include "devices/gpu/texture_ops.h"

typedef struct Gles3 {
    GlDriver driver;
    bool has_buffer_storage;
    GLuint upload_staging;
    GLuint download_staging;
    GLuint samplers[TEXTURE_STORE]; // by TextureAccess
    bool has_textures;              // or has had

    // What GL has now, so that a launch repeats no call.
    const DriverPipeline *pipeline;
    BufferRange bound[SHADER_BINDING_LIMIT];
} Gles3;

void gles3_read_claims(GpuDriver *driver, GpuFacts *facts);

cl_int gles3_create_buffer(GpuDriver *driver, size_t size, DriverBuffer *buffer,
                           DeviceError *error);
void gles3_destroy_buffer(GpuDriver *driver, DriverBuffer buffer);
cl_int gles3_write(GpuDriver *driver, BufferRange to, const void *from, DeviceError *error);
cl_int gles3_read(GpuDriver *driver, void *to, BufferRange from, DeviceError *error);
void gles3_copy(GpuDriver *driver, BufferRange to, BufferRange from);

PipelineCode gles3_print(Arena *arena, const Shader *shader);
cl_int gles3_create_pipeline(GpuDriver *driver, const PipelineRequest *request,
                             DriverPipeline **pipeline, DeviceError *error);
bool gles3_is_compiling(GpuDriver *driver, const DriverPipeline *pipeline);
cl_int gles3_complete_pipeline(GpuDriver *driver, DriverPipeline *pipeline, DeviceError *error);
void *gles3_save_pipeline(GpuDriver *driver, const DriverPipeline *pipeline, size_t *size);
void gles3_destroy_pipeline(GpuDriver *driver, DriverPipeline *pipeline);

void gles3_dispatch(GpuDriver *driver, DriverPipeline *pipeline, const BufferRange *ranges,
                    const uint32_t *words, const uint64_t group_count[3]);
void gles3_barrier(GpuDriver *driver, BarrierScope scope);

extern const TextureOps gles3_texture_ops;
extern const GlSharingOps gles3_sharing_ops;
