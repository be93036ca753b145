// Compute pipelines, which are compiled on threads of their own.
#pragma once

#include <pthread.h>

#include "devices/vulkan/state.h"

struct DriverPipeline {
    Retiree retiree;
    VkPipeline handle;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout; // null if it needs no set

    // How it takes its parameters; see spirv.h.
    uint32_t described_bindings;
    uint32_t addressed_bindings;
    uint32_t texture_units;
    uint32_t word_count;
    uint32_t block_size;
    bool has_uniform_buffer;

    // Its compilation.
    const Vulkan *vulkan;
    void *spirv; // a copy, until the pipeline is destroyed
    uint32_t spirv_size;
    VkPipelineCache cache;
    uint32_t required_sub_group_size; // or 0
    bool has_thread;
    pthread_t thread;
    atomic_bool is_compiled;
    VkResult result;

    uint8_t block[]; // room for the parameter block
};

// As in ComputeOps.
PipelineCode vulkan_print(Arena *arena, const Shader *shader);
cl_int vulkan_create_pipeline(GpuDriver *driver, const PipelineRequest *request,
                              DriverPipeline **pipeline, DeviceError *error);
bool vulkan_is_compiling(GpuDriver *driver, const DriverPipeline *pipeline);
cl_int vulkan_complete_pipeline(GpuDriver *driver, DriverPipeline *pipeline, DeviceError *error);
void *vulkan_save_pipeline(GpuDriver *driver, const DriverPipeline *pipeline, size_t *size);
void vulkan_destroy_pipeline(GpuDriver *driver, DriverPipeline *pipeline);

// Waits for the compilations of pipelines that were destroyed meanwhile.
void destroy_abandoned_pipelines(Vulkan *vulkan);
