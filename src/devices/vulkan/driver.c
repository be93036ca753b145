#include "devices/vulkan/driver.h"

#include "devices/vulkan/batches.h"
#include "devices/vulkan/buffers.h"
#include "devices/vulkan/claims.h"
#include "devices/vulkan/pipelines.h"
#include "devices/vulkan/textures.h"
#include "devices/vulkan/timer.h"
#include "support/heap.h"
#include "support/log.h"

static bool has_succeeded(VkResult result, const char *doing, DeviceError *error)
{
    if (result != VK_SUCCESS) {
        fail_in_vulkan(result, doing, error);
    }
    return result == VK_SUCCESS;
}

static bool create_device(Vulkan *vulkan, DeviceError *error)
{
    VulkanApi *vk = &vulkan->vk;
    const Adapter *adapter = &vulkan->adapter;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = adapter->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){0.5F}};
    VkDeviceCreateInfo request = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &adapter->features.core,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = adapter->extension_count,
                                  .ppEnabledExtensionNames = adapter->extensions};
    VkDevice device = VK_NULL_HANDLE;
    VkResult result = vk->CreateDevice(adapter->handle, &request, NULL, &device);
    if (!has_succeeded(result, "opening the GPU", error)) {
        return false;
    }
    if (!load_device_functions(vk, device, error)) {
        if (vk->DestroyDevice) {
            vk->DestroyDevice(device, NULL);
        }
        return false;
    }
    vulkan->device = device;
    vk->GetDeviceQueue(device, adapter->queue_family, 0, &vulkan->queue);
    return has_succeeded(create_batches(vulkan), "opening the GPU", error) &&
           has_succeeded(create_staging(vulkan), "opening the GPU", error);
}

static void close_driver(GpuDriver *driver)
{
    Vulkan *vulkan = as_vulkan(driver);
    const VulkanApi *vk = &vulkan->vk;
    if (vulkan->device) {
        vk->DeviceWaitIdle(vulkan->device);
        destroy_abandoned_pipelines(vulkan);
        destroy_batches(vulkan);
        destroy_samplers(vulkan);
        destroy_staging(vulkan);
        destroy_timer(vulkan);
        vk->DestroyDevice(vulkan->device, NULL);
    }
    heap_free(vulkan);
}

static GpuDriver *open_driver(size_t size, unsigned version, const struct GlPeer *peer,
                              DeviceError *error)
{
    (void)peer;
    (void)version;
    Vulkan *vulkan = heap_alloc(size);
    if (!vulkan) {
        fail_on_host(error);
        return NULL;
    }
    GpuDriver *driver = &vulkan->base;
    driver->ops = &vulkan_driver_ops;
    VkInstance instance = open_instance(&vulkan->vk, error);
    if (!instance || !choose_adapter(&vulkan->vk, instance, &vulkan->adapter, error) ||
        !create_device(vulkan, error)) {
        close_driver(driver);
        return NULL;
    }
    identify_adapter(&vulkan->adapter, driver);
    log_message(LOG_DEBUG, "the Vulkan device is %s, %s", driver->identity.name,
                driver->identity.version);
    return driver;
}

static void flush(GpuDriver *driver)
{
    submit_batch(as_vulkan(driver));
}

// A timed command is offered once its last timestamp is recorded.
static void offer(GpuDriver *driver)
{
    if (!is_timing(as_vulkan(driver))) {
        offer_batch(as_vulkan(driver));
    }
}

static void wait_for_jobs(GpuDriver *driver)
{
    wait_until_idle(as_vulkan(driver));
}

static cl_int check(GpuDriver *driver, const char *doing, bool has_waited, DeviceError *error)
{
    (void)has_waited;
    if (!driver->is_lost) {
        return CL_SUCCESS;
    }
    VkResult failure = as_vulkan(driver)->failure;
    if (failure == VK_SUCCESS) {
        return fail_as_cut_short(driver, error);
    }
    fail_in_vulkan(failure, "running commands", error);
    return device_fail(error, CL_OUT_OF_RESOURCES,
                       "%s, which lost its buffers; this was found while %s", error->reason, doing);
}

const DriverOps vulkan_driver_ops = {
    .open = open_driver,
    .close = close_driver,
    .flush = flush,
    .offer = offer,
    .wait = wait_for_jobs,
    .check = check,
    .begin_timing = vulkan_begin_timing,
    .end_timing = vulkan_end_timing,
    .read_timing = vulkan_read_timing,
    .is_lent = vulkan_is_lent,
    .dismiss = vulkan_dismiss,
};
