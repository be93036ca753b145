#include "devices/vulkan/dispatch.h"

#include <string.h>

#include "compiler/shader/spirv/spirv.h"
#include "devices/vulkan/barriers.h"
#include "devices/vulkan/batches.h"
#include "devices/vulkan/pipelines.h"
#include "devices/vulkan/textures.h"
#include "devices/vulkan/timer.h"
#include "devices/vulkan/transfers.h"

static void fill_block(DriverPipeline *pipeline, const BufferRange *ranges, const uint32_t *words)
{
    uint8_t *end = pipeline->block;
    for (uint32_t left = pipeline->addressed_bindings; left; left &= left - 1) {
        const BufferRange *range = &ranges[__builtin_ctz(left)];
        uint64_t address = as_buffer(range->buffer)->address + range->offset;
        memcpy(end, &address, sizeof address);
        end += sizeof address;
    }
    memcpy(end, words, pipeline->word_count * sizeof *words);
}

static Batch *batch_for(Vulkan *vulkan, const DriverPipeline *pipeline)
{
    const Batch *batch = current_batch(vulkan);
    if (batch && (batch->set_count == SETS_A_BATCH ||
                  batch->texture_count + TEXTURE_UNIT_LIMIT > TEXTURES_A_BATCH ||
                  batch->descriptor_count + SHADER_BINDING_LIMIT > DESCRIPTORS_A_BATCH)) {
        submit_batch(vulkan);
    }
    return batch_with_room(vulkan, pipeline->has_uniform_buffer ? pipeline->block_size : 0);
}

typedef struct SetContents {
    VkDescriptorSet set;
    VkDescriptorBufferInfo buffers[SHADER_BINDING_LIMIT + 1];
    VkWriteDescriptorSet writes[SPIRV_BINDING_COUNT];
    uint32_t count;
} SetContents;

static void describe(SetContents *contents, uint32_t binding, const Buffer *buffer, size_t offset,
                     size_t size)
{
    uint32_t index = contents->count++;
    contents->buffers[index] = (VkDescriptorBufferInfo){buffer->handle, offset, size};
    contents->writes[index] = (VkWriteDescriptorSet){
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = contents->set,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = binding == SPIRV_BLOCK_BINDING ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                         : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &contents->buffers[index]};
}

// These go last, since they have no place among the set's buffers.
static void describe_textures(SetContents *contents, Vulkan *vulkan, Batch *batch, uint32_t units)
{
    for (uint32_t left = units; left; left &= left - 1) {
        uint32_t unit = (uint32_t)__builtin_ctz(left);
        contents->writes[contents->count++] =
            (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = contents->set,
                                   .dstBinding = SPIRV_FIRST_TEXTURE_BINDING + unit,
                                   .descriptorCount = 1,
                                   .descriptorType = descriptor_type_of_unit(unit),
                                   .pImageInfo = &vulkan->textures[unit]};
        batch->texture_count++;
    }
    vulkan->has_new_textures = false;
}

static bool bind_new_set(Vulkan *vulkan, Batch *batch, const DriverPipeline *pipeline,
                         const BufferRange *ranges)
{
    const VulkanApi *vk = &vulkan->vk;
    VkDescriptorSetAllocateInfo request = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = batch->descriptor_pool,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &pipeline->set_layout};
    SetContents contents;
    contents.count = 0;
    if (!succeeds(vulkan, vk->AllocateDescriptorSets(vulkan->device, &request, &contents.set))) {
        return false;
    }
    for (uint32_t left = pipeline->described_bindings; left; left &= left - 1) {
        uint32_t binding = (uint32_t)__builtin_ctz(left);
        const BufferRange *range = &ranges[binding];
        batch->ranges[binding] = *range;
        describe(&contents, binding, as_buffer(range->buffer), range->offset, range->size);
    }
    batch->set_count++;
    batch->descriptor_count += contents.count;
    if (pipeline->has_uniform_buffer) {
        size_t offset = stage(vulkan, batch, pipeline->block, pipeline->block_size);
        describe(&contents, SPIRV_BLOCK_BINDING, vulkan->upload_staging, offset,
                 pipeline->block_size);
    }
    describe_textures(&contents, vulkan, batch, pipeline->texture_units);
    vk->UpdateDescriptorSets(vulkan->device, contents.count, contents.writes, 0, NULL);
    vk->CmdBindDescriptorSets(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->layout, 0,
                              1, &contents.set, 0, NULL);
    return true;
}

static bool needs_new_set(const Vulkan *vulkan, const Batch *batch, const DriverPipeline *pipeline,
                          const BufferRange *ranges)
{
    bool needs =
        batch->pipeline != pipeline || pipeline->has_uniform_buffer || vulkan->has_new_textures;
    for (uint32_t left = pipeline->described_bindings; left && !needs; left &= left - 1) {
        unsigned binding = (unsigned)__builtin_ctz(left);
        needs = memcmp(&batch->ranges[binding], &ranges[binding], sizeof *ranges) != 0;
    }
    return needs && pipeline->set_layout;
}

void vulkan_dispatch(GpuDriver *driver, DriverPipeline *pipeline, const BufferRange *ranges,
                     const uint32_t *words, const uint64_t group_count[3])
{
    Vulkan *vulkan = as_vulkan(driver);
    const VulkanApi *vk = &vulkan->vk;
    fill_block(pipeline, ranges, words);
    Batch *batch = batch_for(vulkan, pipeline);
    if (!batch || (needs_new_set(vulkan, batch, pipeline, ranges) &&
                   !bind_new_set(vulkan, batch, pipeline, ranges))) {
        return;
    }
    if (batch->pipeline != pipeline) {
        batch->pipeline = pipeline;
        vk->CmdBindPipeline(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    }
    if (pipeline->block_size > 0 && !pipeline->has_uniform_buffer) {
        vk->CmdPushConstants(batch->commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             pipeline->block_size, pipeline->block);
    }
    timer_mark_start(vulkan, batch);
    order_dispatch(vulkan, batch);
    vk->CmdDispatch(batch->commands, (uint32_t)group_count[0], (uint32_t)group_count[1],
                    (uint32_t)group_count[2]);
    batch->command_count++;
    batch->group_count += group_count[0] * group_count[1] * group_count[2];
}
