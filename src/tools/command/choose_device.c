#include "tools/command/choose_device.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "tools/command/command.h"
#include "tools/command/installation.h"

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
    char *library = find_library(DRIVER_LIBRARY);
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
    static const char *const kinds[] = {"cpu", "vulkan", "gles3", "gles2"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strncasecmp(name, kinds[i], strlen(kinds[i])) == 0) {
            return kinds[i];
        }
    }
    return NULL;
}

cl_device_id choose_device(const char *part, char name[DEVICE_NAME_SIZE])
{
    if (part && device_kind_of(part)) { // naming a software renderer counts as asking for it
        setenv("ANYCL_DEVICES", device_kind_of(part), false);
    }
    if (!open_loader()) {
        return NULL;
    }
    if (!getenv("OCL_ICD_VENDORS")) {
        load_drivers();
    }
    return find_device(part, name);
}
