// Vulkan's functions, from a library that is opened at run time or from the application.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "devices/gpu/driver.h"

typedef struct VulkanApi {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
#define GLOBAL(name) PFN_vk##name name;
#define INSTANCE GLOBAL
#define DEVICE GLOBAL
#define EXTENSION GLOBAL
#include "devices/vulkan/functions.def"
#undef GLOBAL
#undef INSTANCE
#undef DEVICE
#undef EXTENSION
} VulkanApi;

// Each is false, with the reason, if a function is missing. An extension's function may be NULL.
bool load_global_functions(VulkanApi *vk, DeviceError *error);
bool load_instance_functions(VulkanApi *vk, VkInstance instance, DeviceError *error);
bool load_device_functions(VulkanApi *vk, VkDevice device, DeviceError *error);

// As in DriverOps.
bool vulkan_is_lent(void);
void vulkan_dismiss(void);

// Turns a failure of Vulkan's while `doing` something into OpenCL's.
cl_int fail_in_vulkan(VkResult result, const char *doing, DeviceError *error);
