// The physical device: which one to use, and what it says of itself.
#pragma once

#include "devices/vulkan/loader.h"

enum {
    EXTENSION_LIMIT = 16,
};

// Those that neither its version nor its extensions bring are zero.
typedef struct Features {
    VkPhysicalDeviceFeatures2 core; // heads the chain of the others
    VkPhysicalDevice16BitStorageFeatures short_storage;
    VkPhysicalDevice8BitStorageFeatures byte_storage;
    VkPhysicalDeviceShaderFloat16Int8Features small_types;
    VkPhysicalDeviceShaderAtomicInt64Features long_atomics;
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses;
    VkPhysicalDeviceShaderIntegerDotProductFeatures dot_products;
    VkPhysicalDeviceSubgroupSizeControlFeatures size_control;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics;
} Features;

typedef struct Properties {
    VkPhysicalDeviceProperties2 core; // likewise
    VkPhysicalDeviceMaintenance3Properties allocations;
    VkPhysicalDeviceIDProperties ids;
    VkPhysicalDeviceShaderIntegerDotProductProperties dot_products;
    VkPhysicalDeviceSubgroupProperties sub_groups;
    VkPhysicalDeviceSubgroupSizeControlProperties sub_group_sizes;
    VkPhysicalDeviceFloatControlsProperties floats;
    VkPhysicalDeviceDriverProperties driver;
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia_cores;
    VkPhysicalDeviceShaderCoreProperties2AMD amd_cores;
#ifdef VK_ARM_shader_core_builtins
    VkPhysicalDeviceShaderCoreBuiltinsPropertiesARM arm_cores;
#endif
} Properties;

// It points into itself, so it cannot be copied.
typedef struct Adapter {
    VkPhysicalDevice handle;
    uint32_t queue_family;
    uint32_t timestamp_bits; // 0 if that queue has no timestamps
    bool sees_nvidia;        // some GPU of the instance is theirs, perhaps not this one
    Properties properties;
    VkPhysicalDeviceMemoryProperties memory;

    // What is to be enabled. At the minimum limits, that is only what the device insists on.
    Features features;
    const char *extensions[EXTENSION_LIMIT];
    uint32_t extension_count;
} Adapter;

// Fills in a zeroed adapter for the most powerful GPU, or says why there is none.
bool choose_adapter(const VulkanApi *vk, VkInstance instance, Adapter *adapter, DeviceError *error);
