#include "devices/vulkan/barriers.h"

enum {
    DISPATCHES = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
    TRANSFERS = VK_PIPELINE_STAGE_TRANSFER_BIT,
    HOST_READS = VK_PIPELINE_STAGE_HOST_BIT,
};

static VkAccessFlags writes_of(VkPipelineStageFlags stages)
{
    return (stages & DISPATCHES ? VK_ACCESS_SHADER_WRITE_BIT : 0) |
           (stages & TRANSFERS ? VK_ACCESS_TRANSFER_WRITE_BIT : 0);
}

static VkAccessFlags reads_of(VkPipelineStageFlags stages)
{
    return (stages & DISPATCHES ? VK_ACCESS_SHADER_READ_BIT : 0) |
           (stages & TRANSFERS ? VK_ACCESS_TRANSFER_READ_BIT : 0) |
           (stages & HOST_READS ? VK_ACCESS_HOST_READ_BIT : 0);
}

static void record_barrier(const Vulkan *vulkan, const Batch *batch, VkPipelineStageFlags earlier,
                           VkPipelineStageFlags later)
{
    VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                              .srcAccessMask = writes_of(earlier),
                              .dstAccessMask = reads_of(later) | writes_of(later)};
    vulkan->vk.CmdPipelineBarrier(batch->commands, earlier, later, 0, 1, &memory, 0, NULL, 0, NULL);
}

void forget_hazards(Vulkan *vulkan)
{
    vulkan->waiting_stages = 0;
    vulkan->pending_count = 0;
}

static void resolve_hazards(Vulkan *vulkan, const Batch *batch)
{
    if (vulkan->pending_count > 0) {
        record_barrier(vulkan, batch, DISPATCHES | TRANSFERS, DISPATCHES | TRANSFERS);
    } else if (vulkan->waiting_stages) {
        record_barrier(vulkan, batch, DISPATCHES, vulkan->waiting_stages);
    }
    forget_hazards(vulkan);
}

void vulkan_barrier(GpuDriver *driver, BarrierScope scope)
{
    as_vulkan(driver)->waiting_stages |= DISPATCHES | (scope == BARRIER_FOR_ALL ? TRANSFERS : 0);
}

void order_dispatch(Vulkan *vulkan, const Batch *batch)
{
    resolve_hazards(vulkan, batch);
}

static bool conflicts(const Vulkan *vulkan, BufferRange range, bool is_written)
{
    for (unsigned i = 0; i < vulkan->pending_count; i++) {
        const PendingRange *pending = &vulkan->pending[i];
        if (pending->buffer == as_buffer(range.buffer) && (is_written || pending->is_written) &&
            pending->start < range.offset + range.size && range.offset < pending->end) {
            return true;
        }
    }
    return false;
}

// Ranges of one buffer are merged with the gaps between them, so the rows of a box take one entry.
static void add_pending(Vulkan *vulkan, BufferRange range, bool is_written)
{
    PendingRange added = {as_buffer(range.buffer), range.offset, range.offset + range.size,
                          is_written};
    if (!added.buffer) {
        return;
    }
    for (unsigned i = 0; i < vulkan->pending_count; i++) {
        PendingRange *pending = &vulkan->pending[i];
        if (pending->buffer == added.buffer && pending->is_written == is_written) {
            pending->start = MIN(pending->start, added.start);
            pending->end = MAX(pending->end, added.end);
            return;
        }
    }
    vulkan->pending[vulkan->pending_count++] = added;
}

void order_transfer(Vulkan *vulkan, const Batch *batch, BufferRange to, BufferRange from)
{
    if (vulkan->waiting_stages & TRANSFERS || vulkan->pending_count + 2 > PENDING_RANGE_LIMIT ||
        conflicts(vulkan, to, true) || conflicts(vulkan, from, false)) {
        resolve_hazards(vulkan, batch);
    }
    add_pending(vulkan, to, true);
    add_pending(vulkan, from, false);
}

void order_host_reads(Vulkan *vulkan, const Batch *batch)
{
    record_barrier(vulkan, batch, DISPATCHES | TRANSFERS, HOST_READS);
}
