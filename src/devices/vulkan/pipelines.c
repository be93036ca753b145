// Each pipeline has a VkPipelineCache of its own, so that it is one entry of the disk cache. It is
// saved as the size of its SPIR-V, that SPIR-V, and the data of its cache.
#include "devices/vulkan/pipelines.h"

#include <string.h>

#include "compiler/shader/spirv/spirv.h"
#include "devices/vulkan/batches.h"
#include "devices/vulkan/claims.h"
#include "devices/vulkan/compilers.h"
#include "devices/vulkan/statistics.h"
#include "devices/vulkan/textures.h"
#include "support/heap.h"

PipelineCode vulkan_print(Arena *arena, const Shader *shader)
{
    SpirvCode code = print_spirv(arena, shader);
    return (PipelineCode){.bytes = code.words, .size = code.count * sizeof *code.words};
}

static VkResult create_set_layout(const Vulkan *vulkan, DriverPipeline *pipeline)
{
    VkDescriptorSetLayoutBinding bindings[SPIRV_BINDING_COUNT];
    uint32_t count = 0;
    for (uint32_t left = pipeline->described_bindings; left; left &= left - 1) {
        bindings[count++] = (VkDescriptorSetLayoutBinding){(uint32_t)__builtin_ctz(left),
                                                           VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                           VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    if (pipeline->has_uniform_buffer) {
        bindings[count++] =
            (VkDescriptorSetLayoutBinding){SPIRV_BLOCK_BINDING, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                           1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    for (uint32_t left = pipeline->texture_units; left; left &= left - 1) {
        uint32_t unit = (uint32_t)__builtin_ctz(left);
        bindings[count++] = (VkDescriptorSetLayoutBinding){SPIRV_FIRST_TEXTURE_BINDING + unit,
                                                           descriptor_type_of_unit(unit), 1,
                                                           VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    if (count == 0) {
        return VK_SUCCESS;
    }
    VkDescriptorSetLayoutCreateInfo request = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings};
    return vulkan->vk.CreateDescriptorSetLayout(vulkan->device, &request, NULL,
                                                &pipeline->set_layout);
}

static VkResult create_layout(const Vulkan *vulkan, DriverPipeline *pipeline)
{
    VkResult result = create_set_layout(vulkan, pipeline);
    if (result != VK_SUCCESS) {
        return result;
    }
    VkPushConstantRange constants = {VK_SHADER_STAGE_COMPUTE_BIT, 0, pipeline->block_size};
    VkPipelineLayoutCreateInfo request = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = pipeline->set_layout != VK_NULL_HANDLE,
                                          .pSetLayouts = &pipeline->set_layout,
                                          .pushConstantRangeCount = pipeline->block_size > 0 &&
                                                                    !pipeline->has_uniform_buffer,
                                          .pPushConstantRanges = &constants};
    return vulkan->vk.CreatePipelineLayout(vulkan->device, &request, NULL, &pipeline->layout);
}

static VkResult compile_module(DriverPipeline *pipeline, VkShaderModule module)
{
    const Vulkan *vulkan = pipeline->vulkan;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = pipeline->required_sub_group_size};
    VkComputePipelineCreateInfo request = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = wants_statistics(vulkan) ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = size.requiredSubgroupSize ? &size : NULL,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main"},
        .layout = pipeline->layout};
    return vulkan->vk.CreateComputePipelines(vulkan->device, pipeline->cache, 1, &request, NULL,
                                             &pipeline->handle);
}

static void compile(DriverPipeline *pipeline)
{
    const Vulkan *vulkan = pipeline->vulkan;
    VkShaderModuleCreateInfo request = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = pipeline->spirv_size,
                                        .pCode = pipeline->spirv};
    VkShaderModule module = VK_NULL_HANDLE;
    pipeline->result = vulkan->vk.CreateShaderModule(vulkan->device, &request, NULL, &module);
    if (pipeline->result == VK_SUCCESS) {
        pipeline->result = compile_module(pipeline, module);
        vulkan->vk.DestroyShaderModule(vulkan->device, module, NULL);
    }
    pipeline->is_compiled = true;
}

static void *compile_in_background(void *pipeline)
{
    compile(pipeline);
    compiler_is_done();
    return NULL;
}

static void join_compiler(DriverPipeline *pipeline)
{
    if (pipeline->has_thread) {
        pthread_join(pipeline->thread, NULL);
        pipeline->has_thread = false;
    }
}

static void destroy_pipeline(Vulkan *vulkan, Retiree *retiree)
{
    DriverPipeline *pipeline = (DriverPipeline *)retiree;
    const VulkanApi *vk = &vulkan->vk;
    join_compiler(pipeline);
    heap_free(pipeline->spirv);
    vk->DestroyPipeline(vulkan->device, pipeline->handle, NULL);
    vk->DestroyPipelineCache(vulkan->device, pipeline->cache, NULL);
    vk->DestroyPipelineLayout(vulkan->device, pipeline->layout, NULL);
    vk->DestroyDescriptorSetLayout(vulkan->device, pipeline->set_layout, NULL);
    heap_free(pipeline);
}

static DriverPipeline *describe_pipeline(const Vulkan *vulkan, const PipelineRequest *request)
{
    const ShaderTarget *target = request->target;
    const ShaderInterface *interface = request->interface;
    uint32_t block_size = spirv_block_size(target, interface);
    DriverPipeline *pipeline = heap_alloc(sizeof *pipeline + block_size);
    if (!pipeline) {
        return NULL;
    }
    bool has_addresses = (target->capabilities & SHADER_BUFFER_ADDRESSES) != 0;
    pipeline->retiree.destroy = destroy_pipeline;
    pipeline->described_bindings = has_addresses ? 0 : interface->used_bindings;
    pipeline->addressed_bindings = has_addresses ? interface->used_bindings : 0;
    pipeline->texture_units = interface->texture_units;
    pipeline->word_count = interface->word_count;
    pipeline->block_size = block_size;
    pipeline->has_uniform_buffer = block_size > 0 && !spirv_uses_push_constants(target, interface);
    pipeline->vulkan = vulkan;
    if (interface->uses_sub_groups && chooses_sub_group_size(&vulkan->adapter)) {
        pipeline->required_sub_group_size = target->sub_group_size;
    }
    return pipeline;
}

// False if the bytes are not what vulkan_save_pipeline makes.
static bool split_saved(PipelineCode saved, PipelineCode *spirv, VkPipelineCacheCreateInfo *cache)
{
    uint32_t size = 0;
    if (saved.size < sizeof size) {
        return false;
    }
    memcpy(&size, saved.bytes, sizeof size);
    if (size > saved.size - sizeof size) {
        return false;
    }
    *spirv = (PipelineCode){.bytes = (const uint8_t *)saved.bytes + sizeof size, .size = size};
    cache->initialDataSize = saved.size - sizeof size - size;
    cache->pInitialData = (const uint8_t *)spirv->bytes + size;
    return true;
}

cl_int vulkan_create_pipeline(GpuDriver *driver, const PipelineRequest *request,
                              DriverPipeline **pipeline, DeviceError *error)
{
    Vulkan *vulkan = as_vulkan(driver);
    VkPipelineCacheCreateInfo cache = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    PipelineCode spirv = request->code;
    if (request->code.is_saved && !split_saved(request->code, &spirv, &cache)) {
        return CL_INVALID_BINARY;
    }
    DriverPipeline *made = describe_pipeline(vulkan, request);
    if (!made) {
        return fail_on_host(error);
    }
    made->spirv = heap_copy(spirv.bytes, spirv.size);
    made->spirv_size = (uint32_t)spirv.size;
    VkResult result = made->spirv ? create_layout(vulkan, made) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_SUCCESS) {
        result = vulkan->vk.CreatePipelineCache(vulkan->device, &cache, NULL, &made->cache);
    }
    if (result != VK_SUCCESS) {
        destroy_pipeline(vulkan, &made->retiree);
        return fail_in_vulkan(result, "making a pipeline", error);
    }
    if (request->code.is_saved || request->is_awaited) {
        compile(made);
    } else {
        made->has_thread = start_compiler(&made->thread, compile_in_background, made);
    }
    if (request->code.is_saved && made->result != VK_SUCCESS) {
        destroy_pipeline(vulkan, &made->retiree);
        return CL_INVALID_BINARY;
    }
    *pipeline = made;
    return CL_SUCCESS;
}

bool vulkan_is_compiling(GpuDriver *driver, const DriverPipeline *pipeline)
{
    (void)driver;
    return pipeline->has_thread && !pipeline->is_compiled;
}

cl_int vulkan_complete_pipeline(GpuDriver *driver, DriverPipeline *pipeline, DeviceError *error)
{
    (void)driver;
    join_compiler(pipeline);
    if (!pipeline->is_compiled) {
        compile(pipeline); // there was no thread to be had
    }
    return pipeline->result == VK_SUCCESS
               ? CL_SUCCESS
               : fail_in_vulkan(pipeline->result, "compiling its shader", error);
}

void *vulkan_save_pipeline(GpuDriver *driver, const DriverPipeline *pipeline, size_t *size)
{
    const Vulkan *vulkan = as_vulkan(driver);
    const VulkanApi *vk = &vulkan->vk;
    uint32_t spirv_size = pipeline->spirv_size;
    size_t start = sizeof spirv_size + spirv_size;
    size_t data_size = 0;
    if (vk->GetPipelineCacheData(vulkan->device, pipeline->cache, &data_size, NULL) != VK_SUCCESS) {
        return NULL;
    }
    uint8_t *saved = heap_alloc(start + data_size);
    if (!saved || vk->GetPipelineCacheData(vulkan->device, pipeline->cache, &data_size,
                                           saved + start) != VK_SUCCESS) {
        heap_free(saved);
        return NULL;
    }
    memcpy(saved, &spirv_size, sizeof spirv_size);
    memcpy(saved + sizeof spirv_size, pipeline->spirv, spirv_size);
    *size = start + data_size;
    return saved;
}

// A compilation cannot be stopped, and the device's thread has better things to do than wait.
void vulkan_destroy_pipeline(GpuDriver *driver, DriverPipeline *pipeline)
{
    Vulkan *vulkan = as_vulkan(driver);
    for (Retiree **link = &vulkan->abandoned; *link;) {
        Retiree *abandoned = *link;
        if (vulkan_is_compiling(driver, (DriverPipeline *)abandoned)) {
            link = &abandoned->next;
        } else {
            *link = abandoned->next;
            destroy_pipeline(vulkan, abandoned);
        }
    }
    if (vulkan_is_compiling(driver, pipeline)) {
        pipeline->retiree.next = vulkan->abandoned;
        vulkan->abandoned = &pipeline->retiree;
    } else {
        retire(vulkan, &pipeline->retiree);
    }
}

void destroy_abandoned_pipelines(Vulkan *vulkan)
{
    while (vulkan->abandoned) {
        Retiree *abandoned = vulkan->abandoned;
        vulkan->abandoned = abandoned->next;
        destroy_pipeline(vulkan, abandoned);
    }
}
