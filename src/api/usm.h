// The parts of cl_intel_unified_shared_memory that core entry points answer.
#pragma once

#include "api/query.h"
#include "runtime/device.h"

cl_int answer_usm_capabilities(const Query *query, const DeviceInfo *info);
cl_int set_usm_exec_info(Kernel *kernel, cl_kernel_exec_info name, size_t size, const void *value);
