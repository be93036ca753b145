#include "mock_vulkan.h"

#include <anycl/embed.h>
#include <dlfcn.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "support/util.h"

#define WRAPPED(X)                                                                                 \
    X(AllocateMemory)                                                                              \
    X(BeginCommandBuffer)                                                                          \
    X(CmdCopyBuffer)                                                                               \
    X(CmdDispatch)                                                                                 \
    X(CmdPipelineBarrier)                                                                          \
    X(CreateBuffer)                                                                                \
    X(CreateDevice)                                                                                \
    X(CreateImageView)                                                                             \
    X(CreateInstance)                                                                              \
    X(CreatePipelineCache)                                                                         \
    X(CreateSampler)                                                                               \
    X(CreateShaderModule)                                                                          \
    X(EnumerateDeviceExtensionProperties)                                                          \
    X(EnumeratePhysicalDevices)                                                                    \
    X(FreeMemory)                                                                                  \
    X(GetDeviceProcAddr)                                                                           \
    X(GetPhysicalDeviceImageFormatProperties)                                                      \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(QueueSubmit)                                                                                 \
    X(WaitForFences)

enum {
    SPIRV_HEADER_WORDS = 5,
    EXTENSION_LIMIT = 64,
};

MockVulkan mock_vulkan;

#define DECLARE(name) PFN_vk##name name;
static struct {
    WRAPPED(DECLARE)
} real;

static PFN_vkGetInstanceProcAddr real_loader;
static atomic_bool is_lost;
static bool lists_portable;

static const VkExtensionProperties added_extensions[] = {{"VK_KHR_portability_subset", 1},
                                                         {"VK_NV_shader_sm_builtins", 1}};

static VkResult next_result(bool may_lose_device)
{
    bool loses = mock_vulkan.fault == VK_ERROR_DEVICE_LOST;
    if ((may_lose_device || !loses) && mock_vulkan.calls_to_fault > 0 &&
        --mock_vulkan.calls_to_fault == 0) {
        mock_vulkan.has_faulted = true;
        is_lost = loses;
        return mock_vulkan.fault;
    }
    return is_lost && may_lose_device ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

// Another GPU

static VkResult CreateInstance(const VkInstanceCreateInfo *request,
                               const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    lists_portable = request->flags != 0;
    return real.CreateInstance(request, allocator, instance);
}

static VkResult EnumeratePhysicalDevices(VkInstance instance, uint32_t *count,
                                         VkPhysicalDevice *devices)
{
    if (mock_vulkan.is_portable && !lists_portable) {
        *count = 0;
        return VK_SUCCESS;
    }
    return real.EnumeratePhysicalDevices(instance, count, devices);
}

static void disguise(VkPhysicalDeviceProperties *properties)
{
    properties->deviceType = mock_vulkan.is_hardware ? mock_vulkan.type : properties->deviceType;
    properties->apiVersion = mock_vulkan.is_portable ? VK_API_VERSION_1_1 : properties->apiVersion;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice device,
                                        VkPhysicalDeviceProperties *properties)
{
    real.GetPhysicalDeviceProperties(device, properties);
    disguise(properties);
}

static void GetPhysicalDeviceProperties2(VkPhysicalDevice device,
                                         VkPhysicalDeviceProperties2 *properties)
{
    real.GetPhysicalDeviceProperties2(device, properties);
    disguise(&properties->properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV) {
            ((VkPhysicalDeviceShaderSMBuiltinsPropertiesNV *)link)->shaderSMCount =
                MOCK_COMPUTE_UNITS;
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES &&
                   mock_vulkan.driver) {
            ((VkPhysicalDeviceDriverProperties *)link)->driverID = mock_vulkan.driver;
        }
    }
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char *layer,
                                                   uint32_t *count, VkExtensionProperties *list)
{
    VkResult result = real.EnumerateDeviceExtensionProperties(device, layer, count, list);
    if (mock_vulkan.is_portable) {
        if (list) {
            memcpy(list + *count, added_extensions, sizeof added_extensions);
        }
        *count += COUNT_OF(added_extensions);
    }
    return result;
}

static VkResult CreateDevice(VkPhysicalDevice adapter, const VkDeviceCreateInfo *request,
                             const VkAllocationCallbacks *allocator, VkDevice *device)
{
    const char *names[EXTENSION_LIMIT];
    VkDeviceCreateInfo passed = *request;
    passed.ppEnabledExtensionNames = names;
    passed.enabledExtensionCount = 0;
    for (uint32_t i = 0; i < request->enabledExtensionCount; i++) {
        if (strcmp(request->ppEnabledExtensionNames[i], added_extensions[0].extensionName) == 0) {
            mock_vulkan.has_enabled_subset = true;
        } else {
            names[passed.enabledExtensionCount++] = request->ppEnabledExtensionNames[i];
        }
    }
    is_lost = false;
    return real.CreateDevice(adapter, &passed, allocator, device);
}

// Calls that may fail

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *request,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    VkResult result = next_result(false);
    result = result ? result : real.AllocateMemory(device, request, allocator, memory);
    mock_vulkan.allocations += result == VK_SUCCESS;
    return result;
}

static VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo *request,
                             const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    VkResult result = next_result(false);
    return result ? result : real.CreateBuffer(device, request, allocator, buffer);
}

static VkResult CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *request,
                                    const VkAllocationCallbacks *allocator, VkPipelineCache *cache)
{
    mock_vulkan.compilations += request->initialDataSize == 0;
    VkResult result = next_result(false);
    return result ? result : real.CreatePipelineCache(device, request, allocator, cache);
}

// A module starts with its capabilities, in two words each.
static bool is_refused(const uint32_t *instruction)
{
    SpvOp op = instruction[0] & SpvOpCodeMask;
    bool is_slow_on_metal = op == SpvOpUMulExtended || op == SpvOpSMulExtended ||
                            (op == SpvOpDecorate && instruction[2] == SpvDecorationNoContraction);
    return (op == SpvOpCapability && instruction[1] == mock_vulkan.refused_capability) ||
           (is_slow_on_metal && mock_vulkan.driver == VK_DRIVER_ID_MOLTENVK);
}

static VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *request,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    const uint32_t *end = request->pCode + request->codeSize / sizeof *end;
    for (const uint32_t *at = request->pCode + SPIRV_HEADER_WORDS; at < end;
         at += at[0] >> SpvWordCountShift) {
        if (is_refused(at)) {
            return VK_ERROR_UNKNOWN;
        }
    }
    VkResult result = next_result(false);
    return result ? result : real.CreateShaderModule(device, request, allocator, module);
}

static VkResult BeginCommandBuffer(VkCommandBuffer commands,
                                   const VkCommandBufferBeginInfo *request)
{
    VkResult result = next_result(false);
    return result ? result : real.BeginCommandBuffer(commands, request);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submissions,
                            VkFence fence)
{
    mock_vulkan.submissions++;
    VkResult result = next_result(true);
    return result ? result : real.QueueSubmit(queue, count, submissions, fence);
}

static VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence *fences,
                              VkBool32 waits_for_all, uint64_t timeout)
{
    mock_vulkan.waits++;
    VkResult result = next_result(true);
    return result ? result : real.WaitForFences(device, count, fences, waits_for_all, timeout);
}

static VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice device, VkFormat format,
                                                       VkImageType type, VkImageTiling tiling,
                                                       VkImageUsageFlags usage,
                                                       VkImageCreateFlags flags,
                                                       VkImageFormatProperties *properties)
{
    return mock_vulkan.lacks_images ? VK_ERROR_FORMAT_NOT_SUPPORTED
                                    : real.GetPhysicalDeviceImageFormatProperties(
                                          device, format, type, tiling, usage, flags, properties);
}

static VkResult CreateImageView(VkDevice device, const VkImageViewCreateInfo *request,
                                const VkAllocationCallbacks *allocator, VkImageView *view)
{
    VkImageViewCreateInfo changed = *request;
    if (mock_vulkan.swaps_channels) {
        changed.components.r = VK_COMPONENT_SWIZZLE_B;
        changed.components.b = VK_COMPONENT_SWIZZLE_R;
    }
    return mock_vulkan.refuses_textures ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                        : real.CreateImageView(device, &changed, allocator, view);
}

static VkResult CreateSampler(VkDevice device, const VkSamplerCreateInfo *request,
                              const VkAllocationCallbacks *allocator, VkSampler *sampler)
{
    VkSamplerCreateInfo changed = *request;
    if (mock_vulkan.has_white_borders) {
        changed.borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE;
    }
    return real.CreateSampler(device, &changed, allocator, sampler);
}

// Calls that are only counted

static void FreeMemory(VkDevice device, VkDeviceMemory memory,
                       const VkAllocationCallbacks *allocator)
{
    mock_vulkan.allocations -= memory != VK_NULL_HANDLE;
    real.FreeMemory(device, memory, allocator);
}

static void CmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                          const VkBufferCopy *regions)
{
    mock_vulkan.copies++;
    real.CmdCopyBuffer(commands, from, to, count, regions);
}

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    if (!atomic_exchange(&mock_vulkan.drops_next_dispatch, false)) {
        real.CmdDispatch(commands, x, y, z);
    }
}

static void CmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags earlier,
                               VkPipelineStageFlags later, VkDependencyFlags flags, uint32_t count,
                               const VkMemoryBarrier *barriers, uint32_t buffer_count,
                               const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                               const VkImageMemoryBarrier *images)
{
    mock_vulkan.barriers += later != VK_PIPELINE_STAGE_HOST_BIT;
    real.CmdPipelineBarrier(commands, earlier, later, flags, count, barriers, buffer_count, buffers,
                            image_count, images);
}

// Lookup

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name);

#define DESCRIBE(name) {"vk" #name, &real.name, (PFN_vkVoidFunction)(name)},
static const struct {
    const char *name;
    void *real;
    PFN_vkVoidFunction wrapper;
} wrappers[] = {WRAPPED(DESCRIBE)};

static PFN_vkVoidFunction wrap(const char *name, PFN_vkVoidFunction function)
{
    for (size_t i = 0; i < COUNT_OF(wrappers) && function; i++) {
        if (strcmp(wrappers[i].name, name) == 0) {
            memcpy(wrappers[i].real, &function, sizeof function);
            return wrappers[i].wrapper;
        }
    }
    return function;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name)
{
    return wrap(name, real.GetDeviceProcAddr(device, name));
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char *name)
{
    return wrap(name, real_loader(instance, name));
}

bool lend_mock_vulkan(void)
{
    void *library = dlopen("libvulkan.so.1", RTLD_NOW);
    real_loader =
        library ? (PFN_vkGetInstanceProcAddr)dlsym(library, "vkGetInstanceProcAddr") : NULL;
    return real_loader &&
           clSetVulkanLoaderANYCL((cl_vulkan_function_anycl)GetInstanceProcAddr) == CL_SUCCESS;
}
