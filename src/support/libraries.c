#include "support/libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

// Names are copied one at a time: dlopen must not be called while the loader walks its list.
typedef struct Library {
    unsigned index;
    char path[PATH_MAX];
} Library;

#ifdef __APPLE__
#include <mach-o/dyld.h>

static bool find_library(Library *library)
{
    const char *path = _dyld_get_image_name(library->index);
    snprintf(library->path, sizeof library->path, "%s", path ? path : "");
    return path != NULL;
}
#else
#include <link.h>

typedef struct Walk {
    Library *wanted;
    unsigned passed;
} Walk;

static int visit(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    Walk *walk = context;
    if (walk->passed++ < walk->wanted->index) {
        return 0;
    }
    const char *path = info->dlpi_name ? info->dlpi_name : "";
    snprintf(walk->wanted->path, sizeof walk->wanted->path, "%s", path);
    return 1;
}

static bool find_library(Library *library)
{
    Walk walk = {library, 0};
    return dl_iterate_phdr(visit, &walk) != 0;
}
#endif

void pin_libraries_that_export(const char *symbol)
{
    for (Library library = {0}; find_library(&library); library.index++) {
        void *handle = dlopen(library.path, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
        if (handle && !dlsym(handle, symbol)) {
            dlclose(handle);
        }
    }
    dlerror(); // the application's next dlerror must not report these misses
}
