// Makes the runner's process look like a machine without libLLVM, libEGL and libGLESv2. A
// definition in the executable comes before the C library's, also for the driver.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
__attribute__((visibility("default"))) void *dlopen(const char *name, int flags)
{
    void *(*open_library)(const char *, int) = NULL;
    *(void **)&open_library = dlsym(RTLD_NEXT, "dlopen");
    if (name && (strstr(name, "libLLVM") || strstr(name, "libEGL") || strstr(name, "libGLES"))) {
        printf("withheld %s\n", name);
        return open_library("/dev/null/absent.so", flags);
    }
    return open_library(name, flags);
}
