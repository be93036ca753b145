// Chooses a device of any platform, as an ordinary OpenCL client.
#pragma once

#include <CL/cl.h>

enum {
    DEVICE_NAME_SIZE = 1024,
};

// The first device whose name holds `part` in any letter case, AnyCL's before the system's; with no
// part, the first of all. Prints the choices and returns NULL if there is none. Call it before any
// other OpenCL function.
cl_device_id choose_device(const char *part, char name[DEVICE_NAME_SIZE]);

// Which of AnyCL's kinds of device a name starts with, or NULL.
const char *device_kind_of(const char *name);
