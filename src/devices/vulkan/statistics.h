// What a driver's statistics say of a compiled pipeline. Each driver has its own names for them.
#pragma once

#include "devices/vulkan/state.h"

// Whether pipelines are to be made so that they keep statistics.
bool wants_statistics(const Vulkan *vulkan);

// As in ComputeOps.
RegisterUse vulkan_register_use(GpuDriver *driver, const DriverPipeline *pipeline);
