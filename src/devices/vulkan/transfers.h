// Moving bytes to, from and within the GPU's memory.
#pragma once

#include "devices/vulkan/state.h"

// The batch in which to record a copy on the GPU, after what it depends on, or NULL.
Batch *begin_copy(Vulkan *vulkan, BufferRange to, BufferRange from);

// As in ComputeOps.
cl_int vulkan_write(GpuDriver *driver, BufferRange to, const void *from, DeviceError *error);
cl_int vulkan_read(GpuDriver *driver, void *to, BufferRange from, DeviceError *error);
void vulkan_copy(GpuDriver *driver, BufferRange to, BufferRange from);

// A batch with room to stage so many bytes, at most `staging_size`. NULL if the device is lost.
Batch *batch_with_room(Vulkan *vulkan, size_t size);
// Copies bytes into that room, and returns their offset in the upload staging buffer.
size_t stage(Vulkan *vulkan, Batch *batch, const void *bytes, size_t size);
