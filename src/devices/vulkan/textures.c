#include "devices/vulkan/textures.h"

#include "devices/vulkan/batches.h"
#include "devices/vulkan/buffers.h"
#include "devices/vulkan/transfers.h"
#include "runtime/settings.h"
#include "support/heap.h"

typedef struct Image {
    Retiree retiree;
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
} Image;

#define FORMATS(bits, type)                                                                        \
    {                                                                                              \
        VK_FORMAT_R##bits##_##type, VK_FORMAT_R##bits##G##bits##_##type,                           \
            VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##type                                  \
    }

static const VkFormat formats[CHANNEL_FORMAT_COUNT][CHANNEL_SET_COUNT] = {
    [CHANNEL_UNORM8] = FORMATS(8, UNORM), [CHANNEL_UNORM16] = FORMATS(16, UNORM),
    [CHANNEL_SNORM8] = FORMATS(8, SNORM), [CHANNEL_SNORM16] = FORMATS(16, SNORM),
    [CHANNEL_HALF] = FORMATS(16, SFLOAT), [CHANNEL_FLOAT] = FORMATS(32, SFLOAT),
    [CHANNEL_SINT8] = FORMATS(8, SINT),   [CHANNEL_SINT16] = FORMATS(16, SINT),
    [CHANNEL_SINT32] = FORMATS(32, SINT), [CHANNEL_UINT8] = FORMATS(8, UINT),
    [CHANNEL_UINT16] = FORMATS(16, UINT), [CHANNEL_UINT32] = FORMATS(32, UINT),
};

static const VkSamplerAddressMode wrap_modes[TEXTURE_WRAP_COUNT] = {
    [WRAP_TO_EDGE] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
    [WRAP_TO_BORDER] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
    [WRAP_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
};

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                                    VK_REMAINING_ARRAY_LAYERS};

static Image *as_image(DriverTexture texture)
{
    return (Image *)(uintptr_t)texture;
}

static TextureLimits read_limits(GpuDriver *driver, const ShaderTarget *target)
{
    (void)target;
    static const VkPhysicalDeviceLimits minimum = {.maxImageDimension2D = 4096,
                                                   .maxImageDimension3D = 256,
                                                   .maxImageArrayLayers = 256,
                                                   .maxPerStageDescriptorStorageImages = 4};
    const VkPhysicalDeviceLimits *limits =
        settings()->minimum_vulkan_limits
            ? &minimum
            : &as_vulkan(driver)->adapter.properties.core.properties.limits;
    uint32_t side = limits->maxImageDimension2D;
    uint32_t edge = limits->maxImageDimension3D;
    return (TextureLimits){.read_units = FIRST_STORE_UNIT, // as many as every driver has
                           .store_units = limits->maxPerStageDescriptorStorageImages,
                           .extents = {[TEXTURE_2D] = {side, side, 1},
                                       [TEXTURE_ARRAY] = {side, side, limits->maxImageArrayLayers},
                                       [TEXTURE_3D] = {edge, edge, edge}}};
}

static VkFormatFeatureFlags features_of(const Vulkan *vulkan, TextureFormat format)
{
    VkFormatProperties properties;
    vulkan->vk.GetPhysicalDeviceFormatProperties(
        vulkan->adapter.handle, formats[format.type][format.channels], &properties);
    bool may_store = !settings()->minimum_vulkan_limits || is_always_storable(format);
    return properties.optimalTilingFeatures &
           ~(VkFormatFeatureFlags)(may_store ? 0 : VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT);
}

static VkImageUsageFlags usage_of(const Vulkan *vulkan, TextureFormat format)
{
    bool takes_stores = features_of(vulkan, format) & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
    return VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
           VK_IMAGE_USAGE_TRANSFER_DST_BIT | (takes_stores ? VK_IMAGE_USAGE_STORAGE_BIT : 0);
}

static VkImageType image_type_of(TextureKind kind)
{
    return kind == TEXTURE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

// A format's features do not promise an image of each type. One that exists has the device's
// limits.
static bool has_images(const Vulkan *vulkan, TextureKind kind, TextureFormat format)
{
    VkImageFormatProperties properties;
    return vulkan->vk.GetPhysicalDeviceImageFormatProperties(
               vulkan->adapter.handle, formats[format.type][format.channels], image_type_of(kind),
               VK_IMAGE_TILING_OPTIMAL, usage_of(vulkan, format), 0, &properties) == VK_SUCCESS;
}

static bool claims(GpuDriver *driver, TexturePlace use)
{
    const Vulkan *vulkan = as_vulkan(driver);
    VkFormatFeatureFlags needed =
        VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
        VK_FORMAT_FEATURE_TRANSFER_DST_BIT |
        (is_filter_access(use.access) ? VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT : 0) |
        (is_store_access(use.access) ? VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT : 0);
    return (features_of(vulkan, use.format) & needed) == needed &&
           has_images(vulkan, use.kind, use.format);
}

static void destroy_image(Vulkan *vulkan, Retiree *retiree)
{
    Image *image = (Image *)retiree;
    vulkan->vk.DestroyImageView(vulkan->device, image->view, NULL);
    vulkan->vk.DestroyImage(vulkan->device, image->handle, NULL);
    vulkan->vk.FreeMemory(vulkan->device, image->memory, NULL);
    heap_free(image);
}

static VkExtent3D extent_of(const TextureShape *shape)
{
    return (VkExtent3D){shape->extent[0], shape->extent[1],
                        shape->kind == TEXTURE_3D ? shape->extent[2] : 1};
}

static uint32_t count_layers(const TextureShape *shape)
{
    return shape->kind == TEXTURE_ARRAY ? shape->extent[2] : 1;
}

static VkResult create_handle(const Vulkan *vulkan, const TextureShape *shape, Image *image)
{
    VkImageCreateInfo request = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = image_type_of(shape->kind),
                                 .format = formats[shape->format.type][shape->format.channels],
                                 .extent = extent_of(shape),
                                 .mipLevels = 1,
                                 .arrayLayers = count_layers(shape),
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .tiling = VK_IMAGE_TILING_OPTIMAL,
                                 .usage = usage_of(vulkan, shape->format)};
    VkImage handle = VK_NULL_HANDLE;
    VkResult result = vulkan->vk.CreateImage(vulkan->device, &request, NULL, &handle);
    image->handle = result == VK_SUCCESS ? handle : VK_NULL_HANDLE;
    return result;
}

static VkResult give_memory(const Vulkan *vulkan, Image *image)
{
    VkMemoryRequirements needs;
    vulkan->vk.GetImageMemoryRequirements(vulkan->device, image->handle, &needs);
    image->retiree.size = needs.size;
    VkResult result = allocate_local_memory(vulkan, &needs, &image->memory);
    return result == VK_SUCCESS
               ? vulkan->vk.BindImageMemory(vulkan->device, image->handle, image->memory, 0)
               : result;
}

static VkResult create_view(const Vulkan *vulkan, const TextureShape *shape, Image *image)
{
    static const VkImageViewType types[TEXTURE_KIND_COUNT] = {[TEXTURE_2D] = VK_IMAGE_VIEW_TYPE_2D,
                                                              [TEXTURE_ARRAY] =
                                                                  VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                                              [TEXTURE_3D] = VK_IMAGE_VIEW_TYPE_3D};
    VkImageViewCreateInfo request = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image->handle,
                                     .viewType = types[shape->kind],
                                     .format = formats[shape->format.type][shape->format.channels],
                                     .subresourceRange = whole_image};
    VkImageView view = VK_NULL_HANDLE;
    VkResult result = vulkan->vk.CreateImageView(vulkan->device, &request, NULL, &view);
    image->view = result == VK_SUCCESS ? view : VK_NULL_HANDLE;
    return result;
}

static void enter_general_layout(Vulkan *vulkan, const Image *image)
{
    const Batch *batch = current_batch(vulkan);
    VkImageMemoryBarrier change = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .dstAccessMask =
                                       VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                   .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                   .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                   .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .image = image->handle,
                                   .subresourceRange = whole_image};
    if (batch) {
        vulkan->vk.CmdPipelineBarrier(batch->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                                          VK_PIPELINE_STAGE_TRANSFER_BIT,
                                      0, 0, NULL, 0, NULL, 1, &change);
    }
}

static cl_int create(GpuDriver *driver, const TextureShape *shape, DriverTexture *texture,
                     DeviceError *error)
{
    Vulkan *vulkan = as_vulkan(driver);
    Image *image = heap_alloc(sizeof *image);
    if (!image) {
        return fail_on_host(error);
    }
    image->retiree.destroy = destroy_image;
    VkResult result = create_handle(vulkan, shape, image);
    result = result == VK_SUCCESS ? give_memory(vulkan, image) : result;
    result = result == VK_SUCCESS ? create_view(vulkan, shape, image) : result;
    if (result != VK_SUCCESS) {
        destroy_image(vulkan, &image->retiree);
        return fail_in_vulkan(result, "making a texture", error);
    }
    enter_general_layout(vulkan, image);
    *texture = (uintptr_t)image;
    return CL_SUCCESS;
}

static void destroy(GpuDriver *driver, DriverTexture texture)
{
    retire(as_vulkan(driver), &as_image(texture)->retiree);
}

// For the hazards between transfers, a texture counts as a buffer of one byte.
static BufferRange as_range(DriverTexture texture)
{
    return (BufferRange){texture, 0, 1};
}

static VkBufferImageCopy region_of(const TextureShape *shape, BufferRange range)
{
    return (VkBufferImageCopy){
        .bufferOffset = range.offset,
        .bufferRowLength = shape->row_length,
        .bufferImageHeight = shape->slice_height,
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, count_layers(shape)},
        .imageExtent = extent_of(shape)};
}

static void write_texture(GpuDriver *driver, DriverTexture to, const TextureShape *shape,
                          BufferRange from)
{
    Vulkan *vulkan = as_vulkan(driver);
    Batch *batch = begin_copy(vulkan, as_range(to), from);
    VkBufferImageCopy region = region_of(shape, from);
    if (batch) {
        vulkan->vk.CmdCopyBufferToImage(batch->commands, as_buffer(from.buffer)->handle,
                                        as_image(to)->handle, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
        batch->command_count++;
    }
}

static void read_texture(GpuDriver *driver, BufferRange to, DriverTexture from,
                         const TextureShape *shape)
{
    Vulkan *vulkan = as_vulkan(driver);
    Batch *batch = begin_copy(vulkan, to, as_range(from));
    VkBufferImageCopy region = region_of(shape, to);
    if (batch) {
        vulkan->vk.CmdCopyImageToBuffer(batch->commands, as_image(from)->handle,
                                        VK_IMAGE_LAYOUT_GENERAL, as_buffer(to.buffer)->handle, 1,
                                        &region);
        batch->command_count++;
    }
}

static VkSampler sampler_for(Vulkan *vulkan, TexturePlace place)
{
    bool is_float = texel_of(place.format) == IR_TEXEL_FLOAT;
    VkSampler *sampler = &vulkan->samplers[place.access][is_float];
    if (*sampler) {
        return *sampler;
    }
    VkFilter filter = is_filter_access(place.access) ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    VkSamplerAddressMode mode = wrap_modes[wrap_of(place.access)];
    VkSamplerCreateInfo request = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                   .magFilter = filter,
                                   .minFilter = filter,
                                   .addressModeU = mode,
                                   .addressModeV = mode,
                                   .addressModeW = mode,
                                   .borderColor = is_float ? VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK
                                                           : VK_BORDER_COLOR_INT_TRANSPARENT_BLACK};
    VkSampler made = VK_NULL_HANDLE;
    if (succeeds(vulkan, vulkan->vk.CreateSampler(vulkan->device, &request, NULL, &made))) {
        *sampler = made;
    }
    return *sampler;
}

static void bind(GpuDriver *driver, const TextureBinding *bindings, size_t count)
{
    Vulkan *vulkan = as_vulkan(driver);
    for (size_t i = 0; i < count; i++) {
        TexturePlace place = bindings[i].place;
        vulkan->textures[place.unit] = (VkDescriptorImageInfo){
            is_store_access(place.access) ? VK_NULL_HANDLE : sampler_for(vulkan, place),
            as_image(bindings[i].texture)->view, VK_IMAGE_LAYOUT_GENERAL};
    }
    vulkan->has_new_textures = true;
}

const TextureOps vulkan_texture_ops = {
    .read_limits = read_limits,
    .claims = claims,
    .create = create,
    .destroy = destroy,
    .write = write_texture,
    .read = read_texture,
    .bind = bind,
};

VkDescriptorType descriptor_type_of_unit(unsigned unit)
{
    return unit < FIRST_STORE_UNIT ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                                   : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
}

void destroy_samplers(Vulkan *vulkan)
{
    for (size_t access = 0; access < COUNT_OF(vulkan->samplers); access++) {
        for (size_t i = 0; i < COUNT_OF(vulkan->samplers[access]); i++) {
            vulkan->vk.DestroySampler(vulkan->device, vulkan->samplers[access][i], NULL);
        }
    }
}
