#include "cli/choose_device.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/installation.h"

enum {
    MOST_PLATFORMS = 32,
    MOST_DEVICES = 128,
};

// An installed AnyCL is left out, since the command offers its own.
static void link_system_vendors(const char *folder)
{
    glob_t found = {0};
    glob("/etc/OpenCL/vendors/*.icd", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/system%zu.icd", folder, i);
        bool is_ours = strcmp(strrchr(found.gl_pathv[i], '/'), "/anycl.icd") == 0;
        if (!is_ours && symlink(found.gl_pathv[i], path) != 0) {
            failure("cannot offer %s", found.gl_pathv[i]);
        }
    }
    globfree(&found);
}

static void remove_vendors(const char *folder)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.icd", folder);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        unlink(found.gl_pathv[i]);
    }
    globfree(&found);
    rmdir(folder);
}

// The loader reads one folder, once. It is shown one that has the system's drivers and ours.
static void load_drivers(void)
{
    char folder[] = P_tmpdir "/anycl-vendors-XXXXXX";
    char *library = find_library("libanycl.so");
    if (library && mkdtemp(folder)) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/anycl.icd", folder);
        FILE *file = fopen(path, "w");
        if (file) {
            fprintf(file, "%s\n", library);
            fclose(file);
        }
        link_system_vendors(folder);
        setenv("OCL_ICD_VENDORS", folder, true);
        cl_uint count = 0;
        clGetPlatformIDs(0, NULL, &count);
        remove_vendors(folder);
    }
    free(library);
}

const char *device_kind_of(const char *name)
{
    static const char *const kinds[] = {"cpu", "gles3", "gles2"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strncasecmp(name, kinds[i], strlen(kinds[i])) == 0) {
            return kinds[i];
        }
    }
    return NULL;
}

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

cl_device_id choose_device(const char *part, char name[DEVICE_NAME_SIZE])
{
    if (part && device_kind_of(part)) { // naming a software renderer counts as asking for it
        setenv("ANYCL_DEVICES", device_kind_of(part), false);
    }
    if (!getenv("OCL_ICD_VENDORS")) {
        load_drivers();
    }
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
