// Times commands by the GPU's timestamps, so that profiling need not wait after each.
#pragma once

#include "devices/vulkan/state.h"

// As in DriverOps.
void vulkan_begin_timing(GpuDriver *driver);
uint64_t vulkan_end_timing(GpuDriver *driver);
bool vulkan_read_timing(GpuDriver *driver, uint64_t ticket, TimeSpan *span);

// As in ComputeOps.
void vulkan_start_stopwatch(GpuDriver *driver);
double vulkan_stop_stopwatch(GpuDriver *driver);

// The first goes before each dispatch and copy, and the second before a batch is submitted.
void timer_mark_start(Vulkan *vulkan, const Batch *batch);
void timer_mark_end(Vulkan *vulkan, const Batch *batch);

bool is_timing(const Vulkan *vulkan);
void destroy_timer(Vulkan *vulkan);
