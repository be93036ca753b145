#include "devices/vulkan/loader.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "runtime/settings.h"

#if defined(__ANDROID__)
#define VULKAN_LIBRARY "libvulkan.so"
#elif defined(__APPLE__)
#define VULKAN_LIBRARY "libvulkan.1.dylib"
#else
#define VULKAN_LIBRARY "libvulkan.so.1"
#endif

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

static _Atomic pid_t starting_process;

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
    starting_process = 0;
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

bool load_global_functions(VulkanApi *vk, DeviceError *error)
{
    if (starting_process != 0 && starting_process != getpid()) {
        device_fail(error, 0, "Vulkan was started before a fork, and stays with the parent");
        return false;
    }
    vk->GetInstanceProcAddr = find_loader();
    if (!vk->GetInstanceProcAddr) {
        const char *why = dlerror();
        device_fail(error, 0, "Vulkan cannot be loaded: %s", why ? why : VULKAN_LIBRARY);
        return false;
    }
    starting_process = getpid();
    return load_level(vk, LEVEL_GLOBAL, VK_NULL_HANDLE, VK_NULL_HANDLE, error);
}

bool load_instance_functions(VulkanApi *vk, VkInstance instance, DeviceError *error)
{
    return load_level(vk, LEVEL_INSTANCE, instance, VK_NULL_HANDLE, error);
}

bool load_device_functions(VulkanApi *vk, VkDevice device, DeviceError *error)
{
    if (!load_level(vk, LEVEL_DEVICE, VK_NULL_HANDLE, device, error)) {
        return false;
    }
    if (!vk->GetBufferDeviceAddressKHR) {
        vk->GetBufferDeviceAddressKHR = vk->GetBufferDeviceAddress;
    }
    // The loader unloads a driver with its last instance, which the driver's threads may outlive.
    Dl_info driver;
    if (dladdr((void *)vk->CmdDispatch, &driver)) {
        dlopen(driver.dli_fname, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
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
