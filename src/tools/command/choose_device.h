// Chooses a device of any platform, as an ordinary OpenCL client.
#pragma once

#include "tools/command/find_device.h"

// As find_device, with AnyCL's devices beside the system's. Call it before any other OpenCL
// function.
cl_device_id choose_device(const char *part, char name[DEVICE_NAME_SIZE]);

// Which of AnyCL's kinds of device a name starts with, or NULL.
const char *device_kind_of(const char *name);
