// Finds a device by name among the platforms that the OpenCL library offers.
#pragma once

#include <CL/cl.h>

enum {
    DEVICE_NAME_SIZE = 1024,
};

// The first device whose name holds `part` in any letter case, AnyCL's before the system's; with no
// part, the first of all. Prints the choices and returns NULL if there is none.
cl_device_id find_device(const char *part, char name[DEVICE_NAME_SIZE]);
