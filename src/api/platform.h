// The one platform, and the devices that it offers.
#pragma once

#include "runtime/context.h"

cl_platform_id the_platform(void);

// NULL stands for the platform, too.
bool check_platform(cl_int *status, cl_platform_id platform);

// The errors are those of clGetDeviceIDs.
bool find_devices(cl_int *status, cl_device_type type, bool only_counts, DeviceList *found);
