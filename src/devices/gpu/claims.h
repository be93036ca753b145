// What the driver claims, and what a device with the compute engine claims in turn.
#pragma once

#include "devices/gpu/gpu.h"

// What programs see of such a device, whichever driver it has. Features add to it.
extern const CompileTarget compute_compile_target;

void read_claims(Gpu *gpu);
// Draws the consequences of the capabilities that have passed the self-test.
void settle_claims(GpuFacts *facts);

// Whether buffers can be placed BY_ADDRESS.
bool has_real_pointers(const GpuFacts *facts);

// The sizes of the GPU's memory, and of the largest buffer.
uint64_t memory_size(const GpuFacts *facts);
uint64_t largest_buffer(const GpuFacts *facts);

void describe_compute_device(const void *facts, DeviceInfo *info);
