#include "devices/vulkan/buffers.h"

#include "devices/vulkan/batches.h"
#include "runtime/settings.h"
#include "support/heap.h"

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    COHERENT = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,

    STAGING_SIZE = 4 << 20,
    SHARED_STAGING_SIZE = 512 << 10, // most transfers then do without
    NO_TYPE = VK_MAX_MEMORY_TYPES,
};

typedef struct Purpose {
    VkBufferUsageFlags usage;
    bool is_mapped;
    VkMemoryPropertyFlags choices[3]; // the best first
} Purpose;

enum {
    STORAGE_USAGE = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                    VK_BUFFER_USAGE_TRANSFER_DST_BIT,
};

static const Purpose own_storage = {STORAGE_USAGE, false, {LOCAL}};
static const Purpose shared_storage = {
    STORAGE_USAGE, true, {LOCAL | VISIBLE | COHERENT | CACHED, LOCAL | VISIBLE | COHERENT}};
static const Purpose uploading = {VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                      VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT,
                                  true,
                                  {VISIBLE | COHERENT}};
static const Purpose downloading = {
    VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    true,
    {VISIBLE | COHERENT | CACHED, VISIBLE | CACHED, VISIBLE | COHERENT}};

// Vulkan lists the types so that the first with some flags has the fewest others.
static uint32_t find_type(const Vulkan *vulkan, const Purpose *purpose, uint32_t allowed)
{
    const VkPhysicalDeviceMemoryProperties *memory = &vulkan->adapter.memory;
    for (size_t i = 0; i < COUNT_OF(purpose->choices) && purpose->choices[i]; i++) {
        VkMemoryPropertyFlags wanted = purpose->choices[i];
        for (uint32_t type = 0; type < memory->memoryTypeCount; type++) {
            if (allowed >> type & 1 &&
                (memory->memoryTypes[type].propertyFlags & wanted) == wanted) {
                return type;
            }
        }
    }
    return NO_TYPE;
}

static const Purpose *storage_purpose(const Vulkan *vulkan)
{
    return vulkan->shares_memory ? &shared_storage : &own_storage;
}

uint64_t storage_heap_size(const Vulkan *vulkan)
{
    const VkPhysicalDeviceMemoryProperties *memory = &vulkan->adapter.memory;
    uint32_t type = find_type(vulkan, storage_purpose(vulkan), UINT32_MAX);
    return type == NO_TYPE ? 0 : memory->memoryHeaps[memory->memoryTypes[type].heapIndex].size;
}

VkResult allocate_local_memory(const Vulkan *vulkan, const VkMemoryRequirements *needs,
                               VkDeviceMemory *memory)
{
    VkMemoryAllocateInfo request = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .allocationSize = needs->size,
                                    .memoryTypeIndex =
                                        find_type(vulkan, &own_storage, needs->memoryTypeBits)};
    VkDeviceMemory allocated = VK_NULL_HANDLE;
    VkResult result = request.memoryTypeIndex == NO_TYPE
                          ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                          : vulkan->vk.AllocateMemory(vulkan->device, &request, NULL, &allocated);
    *memory = result == VK_SUCCESS ? allocated : VK_NULL_HANDLE;
    return result;
}

static void destroy_buffer(Vulkan *vulkan, Retiree *retiree)
{
    Buffer *buffer = (Buffer *)retiree;
    if (buffer) {
        vulkan->vk.DestroyBuffer(vulkan->device, buffer->handle, NULL);
        vulkan->vk.FreeMemory(vulkan->device, buffer->memory, NULL);
        heap_free(buffer);
    }
}

static VkResult give_memory(Vulkan *vulkan, Buffer *buffer, const Purpose *purpose,
                            bool has_address)
{
    const VulkanApi *vk = &vulkan->vk;
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(vulkan->device, buffer->handle, &needs);
    const VkPhysicalDeviceMemoryProperties *memory = &vulkan->adapter.memory;
    uint32_t type = find_type(vulkan, purpose, needs.memoryTypeBits);
    if (type == NO_TYPE ||
        needs.size > memory->memoryHeaps[memory->memoryTypes[type].heapIndex].size) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    buffer->flags = memory->memoryTypes[type].propertyFlags;
    VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo request = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .pNext = has_address ? &addressed : NULL,
                                    .allocationSize = needs.size,
                                    .memoryTypeIndex = type};
    VkDeviceMemory allocated = VK_NULL_HANDLE;
    VkResult result = vk->AllocateMemory(vulkan->device, &request, NULL, &allocated);
    if (result == VK_SUCCESS) {
        buffer->memory = allocated;
        result = vk->BindBufferMemory(vulkan->device, buffer->handle, allocated, 0);
    }
    if (result == VK_SUCCESS && purpose->is_mapped) {
        void *bytes = NULL;
        result = vk->MapMemory(vulkan->device, allocated, 0, VK_WHOLE_SIZE, 0, &bytes);
        buffer->bytes = bytes;
    }
    if (result == VK_SUCCESS && has_address) {
        VkBufferDeviceAddressInfo query = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                           .buffer = buffer->handle};
        buffer->address = vk->GetBufferDeviceAddressKHR(vulkan->device, &query);
    }
    return result;
}

static VkResult create_buffer(Vulkan *vulkan, size_t size, const Purpose *purpose, Buffer **created)
{
    bool has_address =
        purpose->usage == STORAGE_USAGE && vulkan->adapter.features.addresses.bufferDeviceAddress;
    VkBufferCreateInfo request = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = purpose->usage | (has_address ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0)};
    Buffer *buffer = heap_alloc(sizeof *buffer);
    if (!buffer) {
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    buffer->retiree = (Retiree){.destroy = destroy_buffer, .size = size};
    VkResult result = vulkan->vk.CreateBuffer(vulkan->device, &request, NULL, &buffer->handle);
    if (result != VK_SUCCESS) {
        heap_free(buffer);
        return result;
    }
    result = give_memory(vulkan, buffer, purpose, has_address);
    if (result != VK_SUCCESS) {
        destroy_buffer(vulkan, &buffer->retiree);
        return result;
    }
    *created = buffer;
    return VK_SUCCESS;
}

// A discrete GPU may let the host reach its memory too, but only across the bus.
static bool can_share_memory(const Vulkan *vulkan)
{
    VkPhysicalDeviceType type = vulkan->adapter.properties.core.properties.deviceType;
    return (type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ||
            type == VK_PHYSICAL_DEVICE_TYPE_CPU) &&
           find_type(vulkan, &shared_storage, UINT32_MAX) != NO_TYPE;
}

VkResult create_staging(Vulkan *vulkan)
{
    vulkan->shares_memory = !settings()->minimum_vulkan_limits && can_share_memory(vulkan);
    vulkan->staging_size = vulkan->shares_memory ? SHARED_STAGING_SIZE : STAGING_SIZE;
    size_t size = vulkan->staging_size * BATCH_COUNT;
    VkResult result = create_buffer(vulkan, size, &uploading, &vulkan->upload_staging);
    return result == VK_SUCCESS
               ? create_buffer(vulkan, size, &downloading, &vulkan->download_staging)
               : result;
}

void destroy_staging(Vulkan *vulkan)
{
    destroy_buffer(vulkan, (Retiree *)vulkan->upload_staging);
    destroy_buffer(vulkan, (Retiree *)vulkan->download_staging);
}

cl_int vulkan_create_buffer(GpuDriver *driver, size_t size, DriverBuffer *buffer,
                            DeviceError *error)
{
    Vulkan *vulkan = as_vulkan(driver);
    Buffer *created = NULL;
    VkResult result = create_buffer(vulkan, size, storage_purpose(vulkan), &created);
    if (result != VK_SUCCESS && vulkan->retired_size > 0) {
        wait_until_idle(vulkan);
        result = create_buffer(vulkan, size, storage_purpose(vulkan), &created);
    }
    *buffer = (uintptr_t)created;
    return result == VK_SUCCESS ? CL_SUCCESS : fail_in_vulkan(result, "making a buffer", error);
}

void vulkan_destroy_buffer(GpuDriver *driver, DriverBuffer buffer)
{
    retire(as_vulkan(driver), &as_buffer(buffer)->retiree);
}

uint64_t vulkan_buffer_address(DriverBuffer buffer)
{
    return as_buffer(buffer)->address;
}

uint8_t *vulkan_buffer_bytes(DriverBuffer buffer)
{
    return as_buffer(buffer)->bytes;
}
