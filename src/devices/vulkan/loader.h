// Vulkan's functions and its instance. The functions come from a library that is opened at run
// time, or from the application.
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

// Each fails, with the reason, if a function is missing. An extension's function may be NULL.
VkInstance open_instance(VulkanApi *vk, DeviceError *error);
bool load_device_functions(VulkanApi *vk, VkDevice device, DeviceError *error);

// The newest version of Vulkan that AnyCL uses here.
uint32_t wanted_version(const VulkanApi *vk);

typedef struct ExtensionList {
    VkExtensionProperties *items; // NULL if memory ran out; the caller frees them with heap_free
    uint32_t count;
} ExtensionList;

// Those of a physical device or, without one, of the instance.
ExtensionList list_extensions(const VulkanApi *vk, VkPhysicalDevice device);
bool has_extension(ExtensionList list, const char *name);

// As in DriverOps.
bool vulkan_is_lent(void);
void vulkan_dismiss(void);

// Turns a failure of Vulkan's while `doing` something into OpenCL's.
cl_int fail_in_vulkan(VkResult result, const char *doing, DeviceError *error);
