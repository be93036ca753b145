// Buffers, each with an allocation of its own. The engine carves small ones from them.
#pragma once

#include "devices/vulkan/state.h"

// Decides whether memory is shared with the host, and makes the staging buffers.
VkResult create_staging(Vulkan *vulkan);
void destroy_staging(Vulkan *vulkan);

// The bytes in the heap that the engine's buffers come from.
uint64_t storage_heap_size(const Vulkan *vulkan);

// Memory that only the GPU uses.
VkResult allocate_local_memory(const Vulkan *vulkan, const VkMemoryRequirements *needs,
                               VkDeviceMemory *memory);

// As in ComputeOps.
cl_int vulkan_create_buffer(GpuDriver *driver, size_t size, DriverBuffer *buffer,
                            DeviceError *error);
void vulkan_destroy_buffer(GpuDriver *driver, DriverBuffer buffer);
uint64_t vulkan_buffer_address(DriverBuffer buffer);
uint8_t *vulkan_buffer_bytes(DriverBuffer buffer);
