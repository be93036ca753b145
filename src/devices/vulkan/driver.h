// Opens and closes the Vulkan device.
#pragma once

#include "devices/gpu/driver.h"

extern const DriverOps vulkan_driver_ops;
