// Shared memory is copied directly while the GPU is idle. All else passes through the staging
// buffers in chunks, so that the host copies one chunk while the GPU copies another.
#include "devices/vulkan/transfers.h"

#include <string.h>

#include "devices/vulkan/barriers.h"
#include "devices/vulkan/batches.h"
#include "devices/vulkan/timer.h"

enum {
    STAGING_ALIGNMENT = 256, // the most that Vulkan may ask of a uniform buffer
};

Batch *batch_with_room(Vulkan *vulkan, size_t size)
{
    const Batch *batch = current_batch(vulkan);
    if (batch && batch->staged_size + size > vulkan->staging_size) {
        submit_batch(vulkan);
    }
    return current_batch(vulkan);
}

size_t stage(Vulkan *vulkan, Batch *batch, const void *bytes, size_t size)
{
    size_t offset = staging_offset(vulkan, batch) + batch->staged_size;
    memcpy(vulkan->upload_staging->bytes + offset, bytes, size);
    batch->staged_size += align_up(size, STAGING_ALIGNMENT);
    return offset;
}

static void record_copy(const Vulkan *vulkan, Batch *batch, const Buffer *to, const Buffer *from,
                        VkBufferCopy region)
{
    vulkan->vk.CmdCopyBuffer(batch->commands, from->handle, to->handle, 1, &region);
    batch->command_count++;
}

Batch *begin_copy(Vulkan *vulkan, BufferRange to, BufferRange from)
{
    Batch *batch = current_batch(vulkan);
    if (batch) {
        timer_mark_start(vulkan, batch);
        order_transfer(vulkan, batch, to, from);
    }
    return batch;
}

void vulkan_copy(GpuDriver *driver, BufferRange to, BufferRange from)
{
    Vulkan *vulkan = as_vulkan(driver);
    Batch *batch = to.size > 0 ? begin_copy(vulkan, to, from) : NULL;
    if (batch) {
        record_copy(vulkan, batch, as_buffer(to.buffer), as_buffer(from.buffer),
                    (VkBufferCopy){from.offset, to.offset, to.size});
    }
}

static BufferRange chunk_of(const Vulkan *vulkan, BufferRange range, size_t start)
{
    size_t size = MIN(range.size - start, vulkan->staging_size);
    return (BufferRange){range.buffer, range.offset + start, size};
}

static void write_chunk(Vulkan *vulkan, BufferRange to, const void *from)
{
    Batch *batch = batch_with_room(vulkan, to.size);
    if (batch) {
        size_t offset = stage(vulkan, batch, from, to.size);
        order_transfer(vulkan, batch, to, (BufferRange){0});
        record_copy(vulkan, batch, as_buffer(to.buffer), vulkan->upload_staging,
                    (VkBufferCopy){offset, to.offset, to.size});
    }
}

cl_int vulkan_write(GpuDriver *driver, BufferRange to, const void *from, DeviceError *error)
{
    Vulkan *vulkan = as_vulkan(driver);
    uint8_t *shared = as_buffer(to.buffer)->bytes;
    if (shared && to.size > vulkan->staging_size) {
        wait_until_idle(vulkan);
    }
    if (shared && is_idle(vulkan)) {
        memmove(shared + to.offset, from, to.size);
    } else {
        for (size_t done = 0; done < to.size; done += vulkan->staging_size) {
            write_chunk(vulkan, chunk_of(vulkan, to, done), (const uint8_t *)from + done);
        }
    }
    return driver->ops->check(driver, "writing a buffer", false, error);
}

// Each chunk takes a batch, and so that batch's part of the download staging buffer.
static void request_chunk(Vulkan *vulkan, BufferRange from)
{
    Batch *batch = current_batch(vulkan);
    if (batch) {
        order_transfer(vulkan, batch, (BufferRange){0}, from);
        record_copy(vulkan, batch, vulkan->download_staging, as_buffer(from.buffer),
                    (VkBufferCopy){from.offset, staging_offset(vulkan, batch), from.size});
        batch->is_read_by_host = true;
        submit_batch(vulkan);
    }
}

static void collect_chunk(Vulkan *vulkan, uint64_t batch_number, void *to, size_t size)
{
    const Buffer *staging = vulkan->download_staging;
    size_t offset = staging_offset(vulkan, &vulkan->batches[batch_number % BATCH_COUNT]);
    wait_for_batches(vulkan, batch_number + 1);
    if (!(staging->flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) {
        VkMappedMemoryRange range = {.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                                     .memory = staging->memory,
                                     .offset = offset,
                                     .size = align_up(size, STAGING_ALIGNMENT)};
        succeeds(vulkan, vulkan->vk.InvalidateMappedMemoryRanges(vulkan->device, 1, &range));
    }
    if (!vulkan->base.is_lost) {
        memcpy(to, staging->bytes + offset, size);
    }
}

static void read_in_chunks(Vulkan *vulkan, uint8_t *to, BufferRange from)
{
    size_t step = vulkan->staging_size;
    size_t count = divide_up(from.size, step);
    uint64_t first_batch = vulkan->submitted_count;
    for (size_t requested = 0, collected = 0; collected < count; collected++) {
        for (; requested < MIN(count, collected + BATCH_COUNT); requested++) {
            request_chunk(vulkan, chunk_of(vulkan, from, requested * step));
        }
        collect_chunk(vulkan, first_batch + collected, to + collected * step,
                      chunk_of(vulkan, from, collected * step).size);
    }
}

// The host reads uncached memory slowly, so that goes through cached staging if there is any.
static bool is_read_directly(const Vulkan *vulkan, const Buffer *buffer)
{
    return buffer->bytes &&
           (buffer->flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT ||
            !(vulkan->download_staging->flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT));
}

cl_int vulkan_read(GpuDriver *driver, void *to, BufferRange from, DeviceError *error)
{
    Vulkan *vulkan = as_vulkan(driver);
    const Buffer *buffer = as_buffer(from.buffer);
    bool is_direct = is_read_directly(vulkan, buffer);
    if (!is_direct) {
        read_in_chunks(vulkan, to, from);
    }
    wait_until_idle(vulkan);
    if (is_direct && !driver->is_lost) {
        memmove(to, buffer->bytes + from.offset, from.size);
    }
    return driver->ops->check(driver, "reading a buffer", true, error);
}
