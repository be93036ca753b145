// The `vulkan` device: Vulkan 1.1 compute shaders.
#pragma once

#include "runtime/device.h"

// Fills in the device, or says why there is none. A software renderer counts only if allowed.
bool vulkan_describe(Device *device, bool allow_software, DeviceError *why_not);
