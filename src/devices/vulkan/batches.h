// Commands are recorded into a ring of batches. Each batch is one submission.
//
// If recording or submitting fails, commands that were thought issued are gone. So any such failure
// loses the device, and nothing is recorded or waited for after it.
#pragma once

#include "devices/vulkan/state.h"

enum {
    SETS_A_BATCH = 512,
    DESCRIPTORS_A_BATCH = 4096,
    TEXTURES_A_BATCH = 512,
};

VkResult create_batches(Vulkan *vulkan);
void destroy_batches(Vulkan *vulkan);

// Loses the device unless the result is a success.
bool succeeds(Vulkan *vulkan, VkResult result);

// The batch to record into, which may take a wait for the oldest. NULL if the device is lost.
Batch *current_batch(Vulkan *vulkan);
// Where its part of the staging buffers starts.
size_t staging_offset(const Vulkan *vulkan, const Batch *batch);

// Submits what has been recorded.
void submit_batch(Vulkan *vulkan);
// Does so if the GPU would otherwise run out of work that is worth a submission.
void offer_batch(Vulkan *vulkan);

// Waits until so many batches have completed since the device was opened.
void wait_for_batches(Vulkan *vulkan, uint64_t count);
// Submits, and waits for all.
void wait_until_idle(Vulkan *vulkan);
bool is_idle(Vulkan *vulkan);

void retire(Vulkan *vulkan, Retiree *retiree);
