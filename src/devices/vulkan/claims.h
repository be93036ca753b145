// What the driver says of itself, in the engine's terms.
#pragma once

#include "devices/vulkan/state.h"

// Fills in the GpuDriver, but for its operations.
void identify_adapter(const Adapter *adapter, GpuDriver *driver);

// As in ComputeOps.
void vulkan_read_claims(GpuDriver *driver, GpuFacts *facts);

bool is_mesa(const Properties *properties);

// Whether the driver has several sizes of sub-group, and a pipeline can ask for one.
bool chooses_sub_group_size(const Adapter *adapter);
