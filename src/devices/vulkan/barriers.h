// Pipeline barriers. The engine says when later commands must wait for dispatches, and the hazards
// of transfers are found here. A barrier is recorded only when the command that needs it is.
#pragma once

#include "devices/vulkan/state.h"

void vulkan_barrier(GpuDriver *driver, BarrierScope scope); // as in ComputeOps

// Each goes right before such a command. A range of a staging buffer is given as {0}.
void order_dispatch(Vulkan *vulkan, const Batch *batch);
void order_transfer(Vulkan *vulkan, const Batch *batch, BufferRange to, BufferRange from);

// At the end of a batch.
void order_host_reads(Vulkan *vulkan, const Batch *batch);
// When all commands have completed.
void forget_hazards(Vulkan *vulkan);
