// Records a dispatch with its buffers and its parameter block.
#pragma once

#include "devices/vulkan/state.h"

// As in ComputeOps.
void vulkan_dispatch(GpuDriver *driver, DriverPipeline *pipeline, const BufferRange *ranges,
                     const uint32_t *words, const uint64_t group_count[3]);
