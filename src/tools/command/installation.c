#include "tools/command/installation.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "tools/command/command.h"
#include "tools/command/opencl/opencl.h"

#define LOADER_LIBRARY "libOpenCL.so.1"

// `folder` is relative to the command's own.
static char *find_beside_command(const char *folder, const char *name)
{
    char *command = realpath("/proc/self/exe", NULL);
    char *candidate = NULL;
    char *found = NULL;
    if (command && asprintf(&candidate, "%s/%s/%s", dirname(command), folder, name) >= 0) {
        found = realpath(candidate, NULL);
        free(candidate);
    }
    free(command);
    return found;
}

static char *find(const char *name, const char *installed_folder)
{
    char *path = find_beside_command(".", name);
    path = path ? path : find_beside_command(installed_folder, name);
    if (!path) {
        failure("cannot find %s beside the command, or in its %s", name, installed_folder);
    }
    return path;
}

char *find_library(const char *name)
{
    return find(name, INSTALLED_LIBRARIES);
}

char *find_data(const char *name)
{
    return find(name, INSTALLED_DATA);
}

// AnyCL's own libOpenCL.so.1 does not count, since it cannot load the emulator.
static bool has_loader(void)
{
    void *loader = dlopen(LOADER_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    bool is_loader = loader && !dlsym(loader, "clSetLogCallbackANYCL");
    if (loader) {
        dlclose(loader);
    }
    return is_loader;
}

// Programs that were linked against a loader then find the library under its name.
static void stand_in_for_loader(const char *library_name)
{
    bool is_emulator = strcmp(library_name, EMULATOR_LIBRARY) == 0;
    char *folder = find_beside_command("standalone", is_emulator ? "emulator" : ".");
    if (!folder) {
        folder = find_beside_command(INSTALLED_LIBRARIES, is_emulator ? "anycl/emulator" : "anycl");
    }
    const char *others = getenv("LD_LIBRARY_PATH");
    bool has_others = others && *others;
    char *list = NULL;
    if (folder &&
        asprintf(&list, "%s%s%s", folder, has_others ? ":" : "", has_others ? others : "") >= 0) {
        setenv("LD_LIBRARY_PATH", list, true);
        free(list);
    }
    free(folder);
}

// ocl-icd takes a library in OCL_ICD_VENDORS. To Khronos' loader that is a folder that it cannot
// open, which hides the system's drivers, and it takes the library in OCL_ICD_FILENAMES.
bool offer_only(const char *library_name)
{
    char *path = find_library(library_name);
    bool is_offered = path && setenv("OCL_ICD_VENDORS", path, true) == 0 &&
                      setenv("OCL_ICD_FILENAMES", path, true) == 0;
    free(path);
    // Without this, the list that DPC++ installs hides every OpenCL device that is not Intel's.
    setenv("SYCL_DEVICE_ALLOWLIST", "", false);
    if (is_offered && !has_loader()) {
        stand_in_for_loader(library_name);
    }
    return is_offered;
}

bool open_loader(void)
{
    if (!open_opencl(LOADER_LIBRARY)) {
        return true;
    }
    char *path = find_library(DRIVER_LIBRARY);
    const char *reason = path ? open_opencl(path) : NULL;
    if (reason) {
        failure("cannot use %s: %s", path, reason);
    }
    bool is_open = path && !reason;
    free(path);
    return is_open;
}
