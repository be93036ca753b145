#include "tools/command/find_device.h"

#include <string.h>

#include "tools/command/command.h"

enum {
    MOST_PLATFORMS = 32,
    MOST_DEVICES = 128,
};

static size_t list_devices(cl_device_id *devices)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
    size_t count = 0;
    for (int wants_ours = 1; wants_ours >= 0; wants_ours--) {
        for (cl_uint i = 0; i < MIN(platform_count, MOST_PLATFORMS); i++) {
            char name[DEVICE_NAME_SIZE] = "";
            clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
            cl_uint room = (cl_uint)(MOST_DEVICES - count);
            cl_uint added = 0;
            if ((strcmp(name, "AnyCL") == 0) == wants_ours &&
                clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, devices + count, &added) ==
                    CL_SUCCESS) {
                count += MIN(added, room);
            }
        }
    }
    return count;
}

cl_device_id find_device(const char *part, char name[DEVICE_NAME_SIZE])
{
    cl_device_id devices[MOST_DEVICES];
    size_t count = list_devices(devices);
    for (size_t i = 0; i < count; i++) {
        clGetDeviceInfo(devices[i], CL_DEVICE_NAME, DEVICE_NAME_SIZE, name, NULL);
        if (!part || strcasestr(name, part)) {
            return devices[i];
        }
    }
    if (count == 0) {
        failure("there is no OpenCL device; 'anycl devices' says why");
        return NULL;
    }
    failure("no device's name holds '%s'. There are:", part);
    for (size_t i = 0; i < count; i++) {
        clGetDeviceInfo(devices[i], CL_DEVICE_NAME, DEVICE_NAME_SIZE, name, NULL);
        fprintf(stderr, "  %s\n", name);
    }
    return NULL;
}
