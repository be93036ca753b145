#include "devices/vulkan/batches.h"

#include "devices/vulkan/barriers.h"
#include "devices/vulkan/timer.h"
#include "runtime/monitor.h"

enum {
    // A submission costs about as much as ten small dispatches.
    FEWEST_OFFERED_COMMANDS = 16,
    FEWEST_OFFERED_GROUPS = 256,
    MOST_COMMANDS = 512,
    ENOUGH_IN_FLIGHT = 2,
    // In nanoseconds. Otherwise a GPU that keeps up would get each short launch by itself, and the
    // submissions would then be all that it waits for.
    OFFER_INTERVAL = 80 * 1000,

    RETIRED_SIZE_LIMIT = 256 << 20,
};

static VkResult create_batch(Vulkan *vulkan, Batch *batch)
{
    const VulkanApi *vk = &vulkan->vk;
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    .queueFamilyIndex = vulkan->adapter.queue_family};
    VkResult result = vk->CreateCommandPool(vulkan->device, &pool, NULL, &batch->command_pool);
    if (result == VK_SUCCESS) {
        VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = batch->command_pool,
                                           .commandBufferCount = 1};
        result = vk->AllocateCommandBuffers(vulkan->device, &one, &batch->commands);
    }
    if (result == VK_SUCCESS) {
        VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        result = vk->CreateFence(vulkan->device, &fence, NULL, &batch->fence);
    }
    if (result == VK_SUCCESS) {
        const VkDescriptorPoolSize sizes[] = {
            {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, DESCRIPTORS_A_BATCH},
            {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, TEXTURES_A_BATCH},
            {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, TEXTURES_A_BATCH},
            {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, SETS_A_BATCH}};
        VkDescriptorPoolCreateInfo sets = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                           .maxSets = SETS_A_BATCH,
                                           .poolSizeCount = COUNT_OF(sizes),
                                           .pPoolSizes = sizes};
        result = vk->CreateDescriptorPool(vulkan->device, &sets, NULL, &batch->descriptor_pool);
    }
    return result;
}

VkResult create_batches(Vulkan *vulkan)
{
    VkResult result = VK_SUCCESS;
    for (size_t i = 0; i < BATCH_COUNT && result == VK_SUCCESS; i++) {
        result = create_batch(vulkan, &vulkan->batches[i]);
    }
    return result;
}

static void destroy_retirees(Vulkan *vulkan, Batch *batch)
{
    while (batch->retirees) {
        Retiree *retiree = batch->retirees;
        batch->retirees = retiree->next;
        vulkan->retired_size -= retiree->size;
        retiree->destroy(vulkan, retiree);
    }
}

void destroy_batches(Vulkan *vulkan)
{
    const VulkanApi *vk = &vulkan->vk;
    for (Batch *batch = vulkan->batches; batch < vulkan->batches + BATCH_COUNT; batch++) {
        vk->DestroyCommandPool(vulkan->device, batch->command_pool, NULL);
        vk->DestroyDescriptorPool(vulkan->device, batch->descriptor_pool, NULL);
        vk->DestroyFence(vulkan->device, batch->fence, NULL);
    }
    for (size_t i = 0; i < BATCH_COUNT; i++) {
        destroy_retirees(vulkan, &vulkan->batches[i]);
    }
}

bool succeeds(Vulkan *vulkan, VkResult result)
{
    if (result < 0 && !vulkan->base.is_lost) {
        vulkan->base.is_lost = true;
        vulkan->failure = result;
    }
    return result >= 0;
}

static Batch *batch_number(Vulkan *vulkan, uint64_t number)
{
    return &vulkan->batches[number % BATCH_COUNT];
}

// Waits for those among the first `count` batches, and only polls the others.
static void note_completions(Vulkan *vulkan, uint64_t count, bool polls)
{
    const VulkanApi *vk = &vulkan->vk;
    uint64_t end = polls ? vulkan->submitted_count : count;
    while (vulkan->completed_count < end && !vulkan->base.is_lost) {
        Batch *batch = batch_number(vulkan, vulkan->completed_count);
        VkResult result =
            vulkan->completed_count < count
                ? vk->WaitForFences(vulkan->device, 1, &batch->fence, true, UINT64_MAX)
                : vk->GetFenceStatus(vulkan->device, batch->fence);
        if (!succeeds(vulkan, result) || result == VK_NOT_READY) {
            return;
        }
        if (result == VK_SUCCESS) {
            vulkan->completed_count++;
            destroy_retirees(vulkan, batch);
        }
    }
}

void wait_for_batches(Vulkan *vulkan, uint64_t count)
{
    note_completions(vulkan, count, false);
}

static bool begin_batch(Vulkan *vulkan, Batch *batch)
{
    const VulkanApi *vk = &vulkan->vk;
    if (batch->set_count > 0) {
        vk->ResetDescriptorPool(vulkan->device, batch->descriptor_pool, 0);
    }
    *batch = (Batch){.command_pool = batch->command_pool,
                     .commands = batch->commands,
                     .fence = batch->fence,
                     .descriptor_pool = batch->descriptor_pool,
                     .is_read_by_host = vulkan->shares_memory};
    VkCommandBufferBeginInfo once = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return succeeds(vulkan, vk->ResetFences(vulkan->device, 1, &batch->fence)) &&
           succeeds(vulkan, vk->ResetCommandPool(vulkan->device, batch->command_pool, 0)) &&
           succeeds(vulkan, vk->BeginCommandBuffer(batch->commands, &once));
}

Batch *current_batch(Vulkan *vulkan)
{
    Batch *batch = batch_number(vulkan, vulkan->submitted_count);
    if (!vulkan->is_recording) {
        if (vulkan->submitted_count >= BATCH_COUNT) {
            wait_for_batches(vulkan, vulkan->submitted_count - BATCH_COUNT + 1);
        }
        vulkan->is_recording = !vulkan->base.is_lost && begin_batch(vulkan, batch);
    }
    return vulkan->base.is_lost ? NULL : batch;
}

size_t staging_offset(const Vulkan *vulkan, const Batch *batch)
{
    return (size_t)(batch - vulkan->batches) * vulkan->staging_size;
}

void submit_batch(Vulkan *vulkan)
{
    const VulkanApi *vk = &vulkan->vk;
    Batch *batch = vulkan->is_recording ? current_batch(vulkan) : NULL;
    if (!batch) {
        return;
    }
    timer_mark_end(vulkan, batch);
    if (batch->is_read_by_host) {
        order_host_reads(vulkan, batch);
    }
    VkSubmitInfo submission = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &batch->commands};
    if (succeeds(vulkan, vk->EndCommandBuffer(batch->commands)) &&
        succeeds(vulkan, vk->QueueSubmit(vulkan->queue, 1, &submission, batch->fence))) {
        vulkan->submitted_count++;
        vulkan->is_recording = false;
    }
}

void offer_batch(Vulkan *vulkan)
{
    const Batch *batch = vulkan->is_recording ? current_batch(vulkan) : NULL;
    if (!batch || (batch->command_count < FEWEST_OFFERED_COMMANDS &&
                   batch->group_count < FEWEST_OFFERED_GROUPS)) {
        return;
    }
    uint64_t now = monotonic_nanoseconds();
    if (now - vulkan->offer_time < OFFER_INTERVAL) {
        return;
    }
    if (vulkan->submitted_count - vulkan->completed_count >= ENOUGH_IN_FLIGHT) {
        note_completions(vulkan, 0, true);
    }
    if (vulkan->submitted_count - vulkan->completed_count < ENOUGH_IN_FLIGHT ||
        batch->command_count >= MOST_COMMANDS) {
        submit_batch(vulkan);
    }
    vulkan->offer_time = monotonic_nanoseconds();
}

void wait_until_idle(Vulkan *vulkan)
{
    submit_batch(vulkan);
    wait_for_batches(vulkan, vulkan->submitted_count);
    forget_hazards(vulkan);
}

bool is_idle(Vulkan *vulkan)
{
    if (vulkan->is_recording) {
        return false;
    }
    note_completions(vulkan, 0, true);
    return vulkan->completed_count == vulkan->submitted_count;
}

// A program that makes and frees buffers without ever waiting must not pile them up.
void retire(Vulkan *vulkan, Retiree *retiree)
{
    if (is_idle(vulkan)) {
        retiree->destroy(vulkan, retiree);
        return;
    }
    Batch *newest = batch_number(vulkan, vulkan->submitted_count - !vulkan->is_recording);
    retiree->next = newest->retirees;
    newest->retirees = retiree;
    vulkan->retired_size += retiree->size;
    if (vulkan->retired_size > RETIRED_SIZE_LIMIT) {
        wait_until_idle(vulkan);
    }
}
