#include "devices/vulkan/adapter.h"

#include "runtime/settings.h"
#include "support/heap.h"

enum {
    ADAPTER_LIMIT = 32,
    QUEUE_FAMILY_LIMIT = 16,
    NVIDIA_VENDOR_ID = 0x10de,
};

// A structure for a chain. It comes with an extension, with a version of Vulkan, or with either.
typedef struct Link {
    const char *extension;
    uint32_t minor_version; // or 0
    VkStructureType type;
    size_t offset;
} Link;

#define FEATURE(type, field) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, offsetof(Features, field)
#define PROPERTY(type, field) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, offsetof(Properties, field)

static const Link feature_links[] = {
    {NULL, 1, FEATURE(16BIT_STORAGE_FEATURES, short_storage)},
    {"VK_KHR_8bit_storage", 2, FEATURE(8BIT_STORAGE_FEATURES, byte_storage)},
    {"VK_KHR_shader_float16_int8", 2, FEATURE(SHADER_FLOAT16_INT8_FEATURES, small_types)},
    {"VK_KHR_shader_atomic_int64", 2, FEATURE(SHADER_ATOMIC_INT64_FEATURES, long_atomics)},
    {"VK_KHR_buffer_device_address", 2, FEATURE(BUFFER_DEVICE_ADDRESS_FEATURES, addresses)},
    {"VK_KHR_shader_integer_dot_product", 3,
     FEATURE(SHADER_INTEGER_DOT_PRODUCT_FEATURES, dot_products)},
    {"VK_EXT_subgroup_size_control", 3, FEATURE(SUBGROUP_SIZE_CONTROL_FEATURES, size_control)},
    {"VK_KHR_pipeline_executable_properties", 0,
     FEATURE(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, statistics)},
};

static const Link property_links[] = {
    {NULL, 1, PROPERTY(ID_PROPERTIES, ids)},
    {NULL, 1, PROPERTY(MAINTENANCE_3_PROPERTIES, allocations)},
    {NULL, 1, PROPERTY(SUBGROUP_PROPERTIES, sub_groups)},
    {"VK_KHR_shader_float_controls", 2, PROPERTY(FLOAT_CONTROLS_PROPERTIES, floats)},
    {"VK_KHR_driver_properties", 2, PROPERTY(DRIVER_PROPERTIES, driver)},
    {"VK_KHR_shader_integer_dot_product", 3,
     PROPERTY(SHADER_INTEGER_DOT_PRODUCT_PROPERTIES, dot_products)},
    {"VK_EXT_subgroup_size_control", 3,
     PROPERTY(SUBGROUP_SIZE_CONTROL_PROPERTIES, sub_group_sizes)},
    {"VK_NV_shader_sm_builtins", 0, PROPERTY(SHADER_SM_BUILTINS_PROPERTIES_NV, nvidia_cores)},
    {"VK_AMD_shader_core_properties2", 0, PROPERTY(SHADER_CORE_PROPERTIES_2_AMD, amd_cores)},
#ifdef VK_ARM_shader_core_builtins
    {"VK_ARM_shader_core_builtins", 0, PROPERTY(SHADER_CORE_BUILTINS_PROPERTIES_ARM, arm_cores)},
#endif
};

// What a device offers.
typedef struct Offer {
    uint32_t minor_version;
    ExtensionList extensions;
} Offer;

static bool lists(Offer offered, const char *extension)
{
    return extension && has_extension(offered.extensions, extension);
}

// `head` is the first member of the structure that the links' offsets are in.
static void build_chain(void *head, const Link *links, size_t count, Offer offered)
{
    VkBaseOutStructure *last = head;
    for (const Link *link = links; link < links + count; link++) {
        if ((link->minor_version > 0 && link->minor_version <= offered.minor_version) ||
            lists(offered, link->extension)) {
            last = last->pNext = (VkBaseOutStructure *)((char *)head + link->offset);
            last->sType = link->type;
        }
    }
}

static void enable_if_offered(Adapter *adapter, Offer offered, const char *name)
{
    if (lists(offered, name)) {
        adapter->extensions[adapter->extension_count++] = name;
    }
}

// Some features that shaders do not need, such as robust access, would slow them down.
static void choose_features(const VulkanApi *vk, Adapter *adapter, Offer offered)
{
    Features *features = &adapter->features;
    build_chain(features, feature_links, COUNT_OF(feature_links), offered);
    vk->GetPhysicalDeviceFeatures2(adapter->handle, &features->core);
    VkPhysicalDeviceFeatures *core = &features->core.features;
    *core = (VkPhysicalDeviceFeatures){.shaderInt16 = core->shaderInt16,
                                       .shaderInt64 = core->shaderInt64,
                                       .shaderFloat64 = core->shaderFloat64};
    features->addresses.bufferDeviceAddressCaptureReplay = VK_FALSE;
    features->addresses.bufferDeviceAddressMultiDevice = VK_FALSE;
    for (size_t i = 0; i < COUNT_OF(feature_links); i++) {
        enable_if_offered(adapter, offered, feature_links[i].extension);
    }
    enable_if_offered(adapter, offered, "VK_KHR_shader_float_controls");
}

static bool read_adapter(const VulkanApi *vk, Adapter *adapter, DeviceError *error)
{
    VkPhysicalDeviceProperties core;
    vk->GetPhysicalDeviceProperties(adapter->handle, &core);
    Offer offered = {.minor_version =
                         VK_API_VERSION_MINOR(MIN(core.apiVersion, wanted_version(vk)))};
    offered.extensions = list_extensions(vk, adapter->handle);
    if (!offered.extensions.items) {
        fail_on_host(error);
        return false;
    }
    adapter->properties.core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    build_chain(&adapter->properties, property_links, COUNT_OF(property_links), offered);
    vk->GetPhysicalDeviceProperties2(adapter->handle, &adapter->properties.core);
    vk->GetPhysicalDeviceMemoryProperties(adapter->handle, &adapter->memory);
    adapter->features.core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    if (!settings()->minimum_vulkan_limits) {
        choose_features(vk, adapter, offered);
    }
    // It must be enabled where it is offered. All that it takes away is graphics, or events.
    enable_if_offered(adapter, offered, "VK_KHR_portability_subset");
    heap_free(offered.extensions.items);
    return true;
}

// A queue without graphics leaves the display's own to the display.
static bool choose_queue(const VulkanApi *vk, VkPhysicalDevice device, Adapter *adapter)
{
    VkQueueFamilyProperties families[QUEUE_FAMILY_LIMIT];
    uint32_t count = COUNT_OF(families);
    vk->GetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    unsigned best = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkQueueFlags flags = families[i].queueFlags;
        unsigned merit =
            1 + 2 * (families[i].timestampValidBits > 0) + !(flags & VK_QUEUE_GRAPHICS_BIT);
        if (flags & VK_QUEUE_COMPUTE_BIT && merit > best) {
            best = merit;
            adapter->queue_family = i;
            adapter->timestamp_bits = families[i].timestampValidBits;
        }
    }
    return best > 0;
}

static unsigned merit_of(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return 1;
    default:
        return 2;
    }
}

bool choose_adapter(const VulkanApi *vk, VkInstance instance, Adapter *adapter, DeviceError *error)
{
    VkPhysicalDevice devices[ADAPTER_LIMIT];
    uint32_t count = COUNT_OF(devices);
    VkResult result = vk->EnumeratePhysicalDevices(instance, &count, devices);
    // The loader reports a failure to initialise if none of its drivers finds a GPU.
    if (result < 0 && result != VK_ERROR_INITIALIZATION_FAILED) {
        fail_in_vulkan(result, "listing GPUs", error);
        return false;
    }
    device_fail(error, 0, "no Vulkan driver finds a GPU that can compute");
    unsigned best = 0;
    for (uint32_t i = 0; i < count && result >= 0; i++) {
        VkPhysicalDeviceProperties properties;
        vk->GetPhysicalDeviceProperties(devices[i], &properties);
        adapter->sees_nvidia |= properties.vendorID == NVIDIA_VENDOR_ID;
        unsigned merit = merit_of(properties.deviceType);
        if (properties.apiVersion < VK_API_VERSION_1_1) {
            device_fail(error, 0, "%.128s has Vulkan 1.0, but 1.1 is needed",
                        properties.deviceName);
        } else if (merit > best && choose_queue(vk, devices[i], adapter)) {
            best = merit;
            adapter->handle = devices[i];
        }
    }
    return adapter->handle && read_adapter(vk, adapter, error);
}
