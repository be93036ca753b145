#include "cli/installation.h"

#include <libgen.h>
#include <stdlib.h>

#include "cli/command.h"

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

char *find_library(const char *name)
{
    char *path = find_beside_command(".", name);
    path = path ? path : find_beside_command("../lib", name);
    if (!path) {
        failure("cannot find %s beside the command, or in its ../lib", name);
    }
    return path;
}

char *find_data(const char *name)
{
    char *path = find_beside_command(".", name);
    path = path ? path : find_beside_command("../share/anycl", name);
    if (!path) {
        failure("cannot find %s beside the command, or in its ../share/anycl", name);
    }
    return path;
}

bool offer_only(const char *library_name)
{
    char *path = find_library(library_name);
    bool is_offered = path && setenv("OCL_ICD_VENDORS", path, true) == 0;
    free(path);
    return is_offered;
}
