// Facts about the host.
#pragma once

#include "runtime/device.h"

enum {
    FALSE_SHARING_SIZE = 128, // some processors fetch cache lines in pairs
};

// Fills in the name, vendor, clock, caches, memory and vector width.
void machine_describe(DeviceInfo *info);

uint64_t machine_nanoseconds(void);

// Has this thread treat denormals as zero, where the processor can. Returns the mode to restore.
uint64_t machine_flush_denormals(void);
void machine_restore_float_mode(uint64_t mode);
