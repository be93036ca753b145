// An open Vulkan device, which all of its files share. One thread makes all the calls, apart from
// those that compile pipelines.
#pragma once

#include "devices/gpu/texture_ops.h"
#include "devices/vulkan/adapter.h"

enum {
    BATCH_COUNT = 4,
    PENDING_RANGE_LIMIT = 8,
};

typedef struct Vulkan Vulkan;

// An object that is destroyed once the commands that may use it have completed.
typedef struct Retiree {
    void (*destroy)(Vulkan *vulkan, struct Retiree *retiree);
    size_t size; // of its memory
    struct Retiree *next;
} Retiree;

typedef struct Buffer {
    Retiree retiree;
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address; // 0 without buffer addresses
    uint8_t *bytes;          // NULL unless the host can reach them
    VkMemoryPropertyFlags flags;
} Buffer;

// One command buffer, and all that must last until it has completed.
typedef struct Batch {
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkFence fence;
    VkDescriptorPool descriptor_pool;
    Retiree *retirees;

    // Since its recording began.
    unsigned command_count;
    uint64_t group_count;
    unsigned set_count;
    unsigned descriptor_count;
    unsigned texture_count;
    size_t staged_size;
    bool is_read_by_host;
    const DriverPipeline *pipeline;           // the bound one
    BufferRange ranges[SHADER_BINDING_LIMIT]; // in its set
} Batch;

// The bytes of one buffer that transfers have read, or written, since the last barrier.
typedef struct PendingRange {
    const Buffer *buffer;
    size_t start;
    size_t end;
    bool is_written;
} PendingRange;

struct Vulkan {
    GpuDriver base;
    VulkanApi vk;
    Adapter adapter;
    VkDevice device;
    VkQueue queue;
    VkResult failure; // that lost the device

    // batches.c
    Batch batches[BATCH_COUNT];
    uint64_t submitted_count;
    uint64_t completed_count;
    bool is_recording;
    uint64_t offer_time; // when the GPU was last asked whether it needs work
    size_t retired_size;

    // buffers.c
    bool shares_memory; // with the host
    Buffer *upload_staging;
    Buffer *download_staging;
    size_t staging_size; // of each batch's part of those

    // barriers.c
    VkPipelineStageFlags waiting_stages; // for the dispatches so far
    PendingRange pending[PENDING_RANGE_LIMIT];
    unsigned pending_count;

    // pipelines.c
    Retiree *abandoned; // while they were being compiled

    // textures.c
    VkSampler samplers[TEXTURE_STORE][2];               // for integers, and for floats
    VkDescriptorImageInfo textures[TEXTURE_UNIT_LIMIT]; // of the launch at hand
    bool has_new_textures;                              // which are in no set yet

    struct Timer *timer; // NULL until a command is timed
};

static inline Vulkan *as_vulkan(GpuDriver *driver)
{
    return (Vulkan *)driver;
}

static inline Buffer *as_buffer(DriverBuffer buffer)
{
    return (Buffer *)(uintptr_t)buffer;
}
