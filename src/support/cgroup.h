// The limits that Linux's control groups, of either version, put on this process.
#pragma once

#include <stdint.h>

// Each is the tightest in the process's group and those above it, or UINT64_MAX if there is none.
typedef struct CgroupLimits {
    uint64_t processors; // whose whole time the quota amounts to, rounded up
    uint64_t memory_size;
} CgroupLimits;

// `process_folder` is /proc/self, or a stand-in with its files `cgroup` and `mountinfo`.
CgroupLimits cgroup_read_limits(const char *process_folder);
