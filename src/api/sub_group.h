// What the other queries need to know of sub-groups.
#pragma once

#include <CL/cl_ext.h>

#include "api/query.h"
#include "runtime/device.h"

bool has_required_sub_group_sizes(const DeviceInfo *info);

// CL_DEVICE_MAX_NUM_SUB_GROUPS and CL_DEVICE_SUB_GROUP_SIZES_INTEL.
cl_int answer_about_sub_groups(const Query *query, const DeviceInfo *info);
