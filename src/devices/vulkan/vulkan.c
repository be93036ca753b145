#include "devices/vulkan/vulkan.h"

#include "devices/gpu/gpu.h"
#include "devices/vulkan/barriers.h"
#include "devices/vulkan/buffers.h"
#include "devices/vulkan/claims.h"
#include "devices/vulkan/dispatch.h"
#include "devices/vulkan/driver.h"
#include "devices/vulkan/pipelines.h"
#include "devices/vulkan/statistics.h"
#include "devices/vulkan/textures.h"
#include "devices/vulkan/timer.h"
#include "devices/vulkan/transfers.h"

static const ComputeOps compute_ops = {
    .read_claims = vulkan_read_claims,
    .create_buffer = vulkan_create_buffer,
    .destroy_buffer = vulkan_destroy_buffer,
    .buffer_address = vulkan_buffer_address,
    .buffer_bytes = vulkan_buffer_bytes,
    .write = vulkan_write,
    .read = vulkan_read,
    .copy = vulkan_copy,
    .print = vulkan_print,
    .create_pipeline = vulkan_create_pipeline,
    .is_compiling = vulkan_is_compiling,
    .complete_pipeline = vulkan_complete_pipeline,
    .save_pipeline = vulkan_save_pipeline,
    .register_use = vulkan_register_use,
    .destroy_pipeline = vulkan_destroy_pipeline,
    .dispatch = vulkan_dispatch,
    .barrier = vulkan_barrier,
    .start_stopwatch = vulkan_start_stopwatch,
    .stop_stopwatch = vulkan_stop_stopwatch,
    .textures = &vulkan_texture_ops,
};

static const GpuKind kind = {
    .name = "vulkan",
    .engine = &compute_engine,
    .driver = &vulkan_driver_ops,
    .driver_size = sizeof(Vulkan),
    .compute = &compute_ops,
    .many_gpus_lack_it = true,
};

bool vulkan_describe(Device *device, bool allow_software, DeviceError *why_not)
{
    return gpu_describe(device, &kind, allow_software, why_not);
}
