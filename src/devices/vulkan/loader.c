#include "devices/vulkan/loader.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "runtime/settings.h"
#include "support/heap.h"
#include "support/libraries.h"

#if defined(__ANDROID__)
#define VULKAN_LIBRARY "libvulkan.so"
#elif defined(__APPLE__)
#define VULKAN_LIBRARY "libvulkan.1.dylib"
#else
#define VULKAN_LIBRARY "libvulkan.so.1"
#endif

enum {
    ENUMERATE_PORTABILITY = 1, // VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR, in newer headers
};

typedef enum Level {
    LEVEL_GLOBAL,
    LEVEL_INSTANCE,
    LEVEL_DEVICE,
} Level;

static const struct {
    const char *name;
    size_t offset;
    Level level;
    bool is_optional;
} functions[] = {
#define GLOBAL(name) {"vk" #name, offsetof(VulkanApi, name), LEVEL_GLOBAL, false},
#define INSTANCE(name) {"vk" #name, offsetof(VulkanApi, name), LEVEL_INSTANCE, false},
#define DEVICE(name) {"vk" #name, offsetof(VulkanApi, name), LEVEL_DEVICE, false},
#define EXTENSION(name) {"vk" #name, offsetof(VulkanApi, name), LEVEL_DEVICE, true},
#include "devices/vulkan/functions.def"
};

// One instance serves the whole process until it is dismissed, however often the device is opened.
static struct {
    VkInstance handle;
    PFN_vkDestroyInstance destroy;
    pid_t process;
} shared;

static bool load_level(VulkanApi *vk, Level level, VkInstance instance, VkDevice device,
                       DeviceError *error)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (functions[i].level != level) {
            continue;
        }
        const char *name = functions[i].name;
        PFN_vkVoidFunction function =
            device ? vk->GetDeviceProcAddr(device, name) : vk->GetInstanceProcAddr(instance, name);
        if (!function && !functions[i].is_optional) {
            device_fail(error, 0, "Vulkan 1.1 is needed, and its function %s is missing", name);
            return false;
        }
        memcpy((char *)vk + functions[i].offset, &function, sizeof function);
    }
    return true;
}

bool vulkan_is_lent(void)
{
    return settings()->vulkan_loader != NULL;
}

void vulkan_dismiss(void)
{
    if (shared.handle && shared.destroy && shared.process == getpid()) {
        // The loader would unload drivers and layers, which then leak what they had allocated.
        pin_libraries_that_export("vk_icdGetInstanceProcAddr");
        pin_libraries_that_export("vkNegotiateLoaderLayerInterfaceVersion");
        shared.destroy(shared.handle, NULL);
        shared.handle = VK_NULL_HANDLE;
    }
}

// The library stays loaded: drivers leave threads and exit handlers behind.
static PFN_vkGetInstanceProcAddr find_loader(void)
{
    if (vulkan_is_lent()) {
        return (PFN_vkGetInstanceProcAddr)settings()->vulkan_loader;
    }
    void *library = dlopen(VULKAN_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    return library ? (PFN_vkGetInstanceProcAddr)dlsym(library, "vkGetInstanceProcAddr") : NULL;
}

uint32_t wanted_version(const VulkanApi *vk)
{
    uint32_t version = VK_API_VERSION_1_1;
    if (!settings()->minimum_vulkan_limits) {
        vk->EnumerateInstanceVersion(&version);
    }
    return MIN(MAX(version, VK_API_VERSION_1_1), VK_API_VERSION_1_3);
}

static VkResult enumerate_extensions(const VulkanApi *vk, VkPhysicalDevice device, uint32_t *count,
                                     VkExtensionProperties *list)
{
    return device ? vk->EnumerateDeviceExtensionProperties(device, NULL, count, list)
                  : vk->EnumerateInstanceExtensionProperties(NULL, count, list);
}

ExtensionList list_extensions(const VulkanApi *vk, VkPhysicalDevice device)
{
    ExtensionList list = {0};
    if (enumerate_extensions(vk, device, &list.count, NULL) >= 0) {
        list.items = heap_alloc((list.count + 1) * sizeof *list.items);
    }
    if (!list.items || enumerate_extensions(vk, device, &list.count, list.items) < 0) {
        heap_free(list.items);
        return (ExtensionList){0};
    }
    return list;
}

bool has_extension(ExtensionList list, const char *name)
{
    for (uint32_t i = 0; i < list.count; i++) {
        if (strcmp(list.items[i].extensionName, name) == 0) {
            return true;
        }
    }
    return false;
}

// The loader hides drivers such as MoltenVK from an application that does not ask for them.
static bool create_instance(const VulkanApi *vk, DeviceError *error)
{
    static const char *const portability = "VK_KHR_portability_enumeration";
    ExtensionList extensions = list_extensions(vk, VK_NULL_HANDLE);
    if (!extensions.items) {
        fail_on_host(error);
        return false;
    }
    bool lists_portable = has_extension(extensions, portability);
    heap_free(extensions.items);
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pEngineName = "AnyCL",
                                     .apiVersion = wanted_version(vk)};
    VkInstanceCreateInfo request = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .flags = lists_portable ? ENUMERATE_PORTABILITY : 0,
                                    .pApplicationInfo = &application,
                                    .enabledExtensionCount = lists_portable,
                                    .ppEnabledExtensionNames = &portability};
    VkInstance instance = VK_NULL_HANDLE;
    VkResult result = vk->CreateInstance(&request, NULL, &instance);
    if (result != VK_SUCCESS) {
        fail_in_vulkan(result, "starting", error);
        return false;
    }
    shared.handle = instance;
    shared.process = getpid();
    return true;
}

VkInstance open_instance(VulkanApi *vk, DeviceError *error)
{
    if (shared.handle && shared.process != getpid()) {
        device_fail(error, 0, "Vulkan was started before a fork, and stays with the parent");
        return VK_NULL_HANDLE;
    }
    vk->GetInstanceProcAddr = find_loader();
    if (!vk->GetInstanceProcAddr) {
        const char *why = dlerror();
        device_fail(error, 0, "Vulkan cannot be loaded: %s", why ? why : VULKAN_LIBRARY);
        return VK_NULL_HANDLE;
    }
    if (!load_level(vk, LEVEL_GLOBAL, VK_NULL_HANDLE, VK_NULL_HANDLE, error) ||
        (!shared.handle && !create_instance(vk, error))) {
        return VK_NULL_HANDLE;
    }
    bool is_whole = load_level(vk, LEVEL_INSTANCE, shared.handle, VK_NULL_HANDLE, error);
    shared.destroy = vk->DestroyInstance;
    return is_whole ? shared.handle : VK_NULL_HANDLE;
}

bool load_device_functions(VulkanApi *vk, VkDevice device, DeviceError *error)
{
    if (!load_level(vk, LEVEL_DEVICE, VK_NULL_HANDLE, device, error)) {
        return false;
    }
    if (!vk->GetBufferDeviceAddressKHR) {
        vk->GetBufferDeviceAddressKHR = vk->GetBufferDeviceAddress;
    }
    return true;
}

cl_int fail_in_vulkan(VkResult result, const char *doing, DeviceError *error)
{
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
    case VK_ERROR_MEMORY_MAP_FAILED:
        error->lacked_memory = true;
        return device_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                           "the Vulkan driver ran out of memory while %s", doing);
    case VK_ERROR_DEVICE_LOST:
        return device_fail(error, CL_OUT_OF_RESOURCES, "the GPU was reset while %s", doing);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return device_fail(error, CL_OUT_OF_RESOURCES, "no Vulkan driver is installed");
    default:
        return device_fail(error, CL_OUT_OF_RESOURCES,
                           "the Vulkan driver reported error %d while %s", result, doing);
    }
}
