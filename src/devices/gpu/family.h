// What is known of GPUs by name, because graphics APIs have no query for it.
#pragma once

#include <stdint.h>

// The numbers are those of a modest member of the family.
typedef struct GpuFamily {
    uint32_t vendor_id;  // PCI's or Khronos', and never 0
    uint32_t simd_width; // invocations that run in step
    uint32_t compute_units;
    uint32_t clock_mhz;
    uint32_t merge_limit; // work-items an invocation that its registers usually allow
} GpuFamily;

GpuFamily find_gpu_family(const char *name, const char *vendor);

// For an API that gives only the vendor's id.
const char *name_gpu_vendor(uint32_t id);
