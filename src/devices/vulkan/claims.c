#include "devices/vulkan/claims.h"

#include <stdio.h>
#include <string.h>

#include "devices/gpu/workarounds.h"
#include "devices/vulkan/buffers.h"
#include "runtime/settings.h"
#include "support/resources.h"

enum {
    MINIMUM_GROUP_COUNT = 65535,
    MINIMUM_ALLOCATION_SIZE = 1 << 30,
    LARGEST_BLOCK_SIZE = 16384, // every driver takes a uniform buffer of this size
    PREFERRED_SUB_GROUP_SIZE = 32,
    ALL_WIDTHS = 16 + 32 + 64,
};

// Identity

bool is_mesa(const Properties *properties)
{
    return strstr(properties->driver.driverInfo, "Mesa") != NULL;
}

static bool is_nvidias_own(const Properties *properties)
{
    return properties->driver.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
}

static bool is_on_metal(const Properties *properties)
{
    return properties->driver.driverID == VK_DRIVER_ID_MOLTENVK;
}

// An emulator that passes a driver on to its guest has an id of its own, but quotes the name.
static bool is_named(const Properties *properties, const char *name)
{
    return strstr(properties->core.properties.deviceName, name) != NULL;
}

static uint32_t find_workarounds(const Properties *properties)
{
    return (is_nvidias_own(properties) ? NVIDIA_WORKAROUNDS : 0) |
           (is_mesa(properties) ? MESA_WORKAROUNDS : 0) |
           (is_on_metal(properties) ? SHADER_WIDEN_HIGH_PRODUCTS : 0) |
           (is_named(properties, "llvmpipe") ? LLVMPIPE_WORKAROUNDS : 0) |
           (is_named(properties, "SwiftShader") ? SWIFTSHADER_WORKAROUNDS : 0);
}

// 0 if no extension tells.
static uint32_t count_compute_units(const Properties *properties)
{
    uint32_t count =
        MAX(properties->nvidia_cores.shaderSMCount, properties->amd_cores.activeComputeUnitCount);
#ifdef VK_ARM_shader_core_builtins
    count = MAX(count, properties->arm_cores.shaderCoreCount);
#endif
    return count;
}

void identify_adapter(const Adapter *adapter, GpuDriver *driver)
{
    const Properties *properties = &adapter->properties;
    const VkPhysicalDeviceProperties *core = &properties->core.properties;
    GpuIdentity *identity = &driver->identity;
    snprintf(identity->name, sizeof identity->name, "%.191s", core->deviceName);
    snprintf(identity->vendor, sizeof identity->vendor, "%s", name_gpu_vendor(core->vendorID));
    uint64_t build = hash_bytes(core->pipelineCacheUUID, sizeof core->pipelineCacheUUID);
    snprintf(identity->version, sizeof identity->version, "Vulkan %x, %.50s (%x %x %016llx)",
             core->apiVersion, properties->driver.driverInfo, core->driverVersion, core->deviceID,
             (unsigned long long)build);
    identity->is_software = core->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;

    driver->family = find_gpu_family(identity->name, identity->vendor);
    driver->family.vendor_id = core->vendorID ? core->vendorID : driver->family.vendor_id;
    uint32_t units = count_compute_units(properties);
    driver->family.compute_units = units > 0 ? units : driver->family.compute_units;
    driver->overlaps_dispatches =
        is_nvidias_own(properties) && core->deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    // Destroying the instance unloads NVIDIA's driver, which corrupts the heap if loaded again.
    driver->cannot_restart = adapter->sees_nvidia;
    // The kernel drivers under these two stop a long job, and signal its fence as if it had ended.
    VkDriverId id = properties->driver.driverID;
    driver->reports_resets = id != VK_DRIVER_ID_MESA_V3DV && id != VK_DRIVER_ID_MESA_PANVK;
}

// Features

static uint32_t read_capabilities(const Features *features)
{
    const VkPhysicalDeviceFeatures *core = &features->core.features;
    const struct {
        VkBool32 is_present;
        ShaderCapability capability;
    } table[] = {
        {features->small_types.shaderInt8, SHADER_INT8},
        {core->shaderInt16, SHADER_INT16},
        {core->shaderInt64, SHADER_INT64},
        {features->small_types.shaderFloat16 && core->shaderInt16, SHADER_FLOAT16},
        {core->shaderFloat64 && core->shaderInt64, SHADER_FLOAT64},
        {features->byte_storage.storageBuffer8BitAccess, SHADER_BYTE_STORAGE},
        {features->short_storage.storageBuffer16BitAccess, SHADER_SHORT_STORAGE},
        {features->long_atomics.shaderBufferInt64Atomics && core->shaderInt64,
         SHADER_INT64_ATOMICS},
        {features->dot_products.shaderIntegerDotProduct, SHADER_DOT_PRODUCTS},
        {features->addresses.bufferDeviceAddress, SHADER_BUFFER_ADDRESSES},
    };
    uint32_t capabilities = 0;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        capabilities |= table[i].is_present ? table[i].capability : 0;
    }
    return capabilities;
}

static uint32_t widths(VkBool32 of_half, VkBool32 of_float, VkBool32 of_double)
{
    return (of_half ? 16 : 0) | (of_float ? 32 : 0) | (of_double ? 64 : 0);
}

// Some drivers can set a mode only for all the widths together, or for 16 and 64 together.
static uint32_t settable_widths(uint32_t wanted, uint32_t supported, uint32_t present,
                                VkShaderFloatControlsIndependence independence)
{
    uint32_t tied = 0;
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE) {
        tied = ALL_WIDTHS & present;
    } else if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY) {
        tied = (16 + 64) & present;
    }
    bool sets_tied = (supported & tied) == tied && (wanted & tied) != 0;
    return (wanted & supported & present & ~tied) | (sets_tied ? tied : 0);
}

// Denormal floats are left to the driver, since keeping them slows some GPUs down.
static FloatControls read_float_controls(const VkPhysicalDeviceFloatControlsProperties *floats,
                                         uint32_t capabilities)
{
    uint32_t present = widths(capabilities & SHADER_FLOAT16, true, capabilities & SHADER_FLOAT64);
    uint32_t specials = widths(floats->shaderSignedZeroInfNanPreserveFloat16,
                               floats->shaderSignedZeroInfNanPreserveFloat32,
                               floats->shaderSignedZeroInfNanPreserveFloat64);
    uint32_t denormals =
        widths(floats->shaderDenormPreserveFloat16, floats->shaderDenormPreserveFloat32,
               floats->shaderDenormPreserveFloat64);
    uint32_t rounding =
        widths(floats->shaderRoundingModeRTEFloat16, floats->shaderRoundingModeRTEFloat32,
               floats->shaderRoundingModeRTEFloat64);
    return (FloatControls){
        .keeps_specials = specials & present,
        .keeps_denormals =
            settable_widths(16 + 64, denormals, present, floats->denormBehaviorIndependence),
        .rounds_to_even =
            settable_widths(ALL_WIDTHS, rounding, present, floats->roundingModeIndependence),
    };
}

bool chooses_sub_group_size(const Adapter *adapter)
{
    const VkPhysicalDeviceSubgroupSizeControlProperties *sizes =
        &adapter->properties.sub_group_sizes;
    return adapter->features.size_control.subgroupSizeControl &&
           sizes->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT &&
           sizes->minSubgroupSize < sizes->maxSubgroupSize;
}

static uint32_t sub_group_size(const Adapter *adapter, uint32_t max_invocations)
{
    const VkPhysicalDeviceSubgroupProperties *sub_groups = &adapter->properties.sub_groups;
    uint32_t needed = VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT |
                      VK_SUBGROUP_FEATURE_BALLOT_BIT;
    if (!(sub_groups->supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) ||
        (sub_groups->supportedOperations & needed) != needed) {
        return 0;
    }
    if (!chooses_sub_group_size(adapter)) {
        return sub_groups->subgroupSize;
    }
    // The largest group must not be more sub-groups than the driver allows.
    const VkPhysicalDeviceSubgroupSizeControlProperties *sizes =
        &adapter->properties.sub_group_sizes;
    uint32_t size =
        MIN(MAX(PREFERRED_SUB_GROUP_SIZE, sizes->minSubgroupSize), sizes->maxSubgroupSize);
    while (size <= sizes->maxSubgroupSize &&
           (uint64_t)size * sizes->maxComputeWorkgroupSubgroups < max_invocations) {
        size *= 2;
    }
    return size <= sizes->maxSubgroupSize ? size : 0;
}

static void read_features(const Adapter *adapter, ShaderTarget *target)
{
    target->capabilities = read_capabilities(&adapter->features);
    target->float_controls = read_float_controls(&adapter->properties.floats, target->capabilities);
    target->sub_group_size = sub_group_size(adapter, target->max_invocations);
    target->guarantees |= SHADER_FUSED_FMA | SHADER_FULL_RANGE_DIVISION |
                          SHADER_SATURATING_CONVERSIONS | SHADER_MIN_DROPS_NAN |
                          SHADER_EXACT_SIGNS | SHADER_FUSED_DOUBLE_FMA | SHADER_FUSED_HALF_FMA;
    // NVIDIA's floats always round to even, but asking for that makes their division exact, and
    // slow.
    if (is_nvidias_own(&adapter->properties) &&
        adapter->properties.floats.roundingModeIndependence !=
            VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE) {
        target->float_controls.rounds_to_even &= ~32U;
    }
    // A self-test cannot tell a quotient that is always rounded right from one that nearly always
    // is.
    const Properties *properties = &adapter->properties;
    if (is_nvidias_own(properties) || properties->driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) {
        target->guarantees |= SHADER_EXACT_DOUBLES;
    }
    if (is_nvidias_own(properties)) {
        target->guarantees |= SHADER_CLOSE_EXP2;
    }
    // These have registers of 16 bits, where packing halves into words only costs.
    const char *vendor = name_gpu_vendor(properties->core.properties.vendorID);
    if (!strstr(vendor, "Qualcomm") && !strstr(vendor, "Apple")) {
        target->guarantees |= SHADER_PAIRED_HALVES;
    }
    if (target->float_controls.keeps_specials & 32) {
        target->guarantees |= SHADER_PLAIN_TESTS;
    }
}

// Limits

// The parameter block is a resource too. In Metal, it takes one of the buffers' own slots.
static uint32_t count_bindings(const Properties *properties)
{
    const VkPhysicalDeviceLimits *limits = &properties->core.properties.limits;
    uint32_t count = MIN(limits->maxPerStageDescriptorStorageBuffers - is_on_metal(properties),
                         limits->maxDescriptorSetStorageBuffers);
    return MIN(count, limits->maxPerStageResources - 1);
}

static void read_limits(const Adapter *adapter, GpuFacts *facts)
{
    const VkPhysicalDeviceLimits *limits = &adapter->properties.core.properties.limits;
    ShaderTarget *target = &facts->target;
    target->max_invocations = limits->maxComputeWorkGroupInvocations;
    target->shared_size = limits->maxComputeSharedMemorySize;
    target->block_count = count_bindings(&adapter->properties);
    target->binding_size = limits->maxStorageBufferRange;
    target->push_size = MIN(limits->maxPushConstantsSize, LARGEST_BLOCK_SIZE);
    for (unsigned axis = 0; axis < 3; axis++) {
        target->max_group_size[axis] = limits->maxComputeWorkGroupSize[axis];
        facts->max_group_count[axis] = limits->maxComputeWorkGroupCount[axis];
    }
    // The block may have to hold every binding's address too.
    target->uniform_words =
        (LARGEST_BLOCK_SIZE - SHADER_BINDING_LIMIT * sizeof(uint64_t)) / sizeof(uint32_t);
}

static uint32_t in_mib(uint64_t size)
{
    return (uint32_t)MIN(size >> 20, UINT32_MAX);
}

// A GPU that shares the host's memory is left half of it.
static void read_memory(const Vulkan *vulkan, GpuFacts *facts)
{
    const Properties *properties = &vulkan->adapter.properties;
    uint64_t size = storage_heap_size(vulkan);
    if (properties->core.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) {
        size = MIN(size, usable_memory_size() / 2);
    }
    uint64_t allocation = settings()->minimum_vulkan_limits
                              ? MINIMUM_ALLOCATION_SIZE
                              : properties->allocations.maxMemoryAllocationSize;
    facts->memory_mib = in_mib(size);
    facts->largest_buffer_mib = in_mib(MIN(allocation, size));
    facts->shares_host_memory = vulkan->shares_memory;
}

void vulkan_read_claims(GpuDriver *driver, GpuFacts *facts)
{
    const Vulkan *vulkan = as_vulkan(driver);
    const Adapter *adapter = &vulkan->adapter;
    const Properties *properties = &adapter->properties;
    *facts = (GpuFacts){
        .target = minimum_vulkan_target,
        .max_group_count = {MINIMUM_GROUP_COUNT, MINIMUM_GROUP_COUNT, MINIMUM_GROUP_COUNT},
        .binding_alignment =
            (uint32_t)properties->core.properties.limits.minStorageBufferOffsetAlignment,
        .compiles_in_background = true,
        .has_stopwatch = adapter->timestamp_bits > 0,
    };
    memcpy(facts->uuid, properties->ids.deviceUUID, sizeof facts->uuid);
    facts->has_quick_dot_products =
        properties->dot_products.integerDotProduct4x8BitPackedSignedAccelerated &&
        properties->dot_products.integerDotProduct4x8BitPackedUnsignedAccelerated;
    read_memory(vulkan, facts);
    if (!settings()->minimum_vulkan_limits) {
        read_limits(adapter, facts);
        read_features(adapter, &facts->target);
    }
    facts->target.workarounds = find_workarounds(properties);
    // Each op that is marked so would become a call of a function that Metal may not optimise.
    if (is_on_metal(properties)) {
        facts->target.guarantees &= ~(uint32_t)SHADER_PRECISE;
    }
}
