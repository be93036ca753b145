// The limits that are the same on every device.
#pragma once

#include "runtime/executor.h"
#include "runtime/image_format.h"

enum {
    IMAGE_2D_SIZE_LIMIT = 16384,
    IMAGE_3D_SIZE_LIMIT = 2048,
    IMAGE_LAYER_LIMIT = 2048,
    READ_IMAGE_ARGUMENT_LIMIT = 128,
    WRITE_IMAGE_ARGUMENT_LIMIT = 64,
    SAMPLER_LIMIT = 16,
    CONSTANT_ARGUMENT_LIMIT = 8,
    PARAMETER_SIZE_LIMIT = 1024,
    PIPE_ARGUMENT_LIMIT = 128,
    PIPE_PACKET_SIZE_LIMIT = 1 << 20,
    CLAIMED_FOR_NO_LIMIT = 1 << 20, // of a pipe's reservations, and of a device's queues and events
};

#define QUEUE_PROPERTIES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

// In pixels. An image's byte offsets stay within 31 bits.
static inline size_t image_buffer_size_limit(const Executor *device)
{
    return (size_t)(MIN(device->device.info.max_allocation_size, 1U << 30) / PIXEL_SIZE_LIMIT);
}
