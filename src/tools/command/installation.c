#include "tools/command/installation.h"

#include <libgen.h>
#include <stdlib.h>

#include "tools/command/command.h"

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

// ocl-icd takes a library in OCL_ICD_VENDORS. To Khronos' loader that is a folder that it cannot
// open, which hides the system's drivers, and it takes the library in OCL_ICD_FILENAMES.
bool offer_only(const char *library_name)
{
    char *path = find_library(library_name);
    bool is_offered = path && setenv("OCL_ICD_VENDORS", path, true) == 0 &&
                      setenv("OCL_ICD_FILENAMES", path, true) == 0;
    free(path);
    return is_offered;
}
