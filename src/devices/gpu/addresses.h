// A pointer that a kernel keeps in memory has the address of its buffer's bytes on the host. Those
// never move, so it means the same in every launch, on the CPU, and to the program. The shader
// translates such pointers, by what this file tells it.
#pragma once

#include "devices/gpu/storage.h"

// A table of ReachableBuffer on the device. A zeroed one is empty.
typedef struct Reachable {
    DeviceStorage *storage;
    size_t count;
} Reachable;

// Writes each argument's BufferAddress into the block.
cl_int fill_host_addresses(const Launch *launch, uint8_t *block, DeviceError *error);

// Lists the launch's shared virtual memory. The caller releases the storage.
cl_int list_reachable(Gpu *gpu, const Launch *launch, Reachable *table, DeviceError *error);
