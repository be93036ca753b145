#include "tools/command/probe/standalone/search.h"

#include <CL/cl.h>
#include <limits.h>

#include "support/log.h"
#include "tools/command/command.h"
#include "tools/command/opencl/opencl.h"

#if UINTPTR_MAX > UINT32_MAX
#define LIB "lib64/"
#else
#define LIB "lib/"
#endif

// The first is wherever the dynamic linker looks.
static const char *const folders[] = {
    "",
    "/vendor/" LIB,
    "/vendor/" LIB "egl/",
    "/system/vendor/" LIB,
    "/system/vendor/" LIB "egl/",
    "/system/" LIB,
    "/system/" LIB "egl/",
};

static const char *const libraries[] = {
    "libOpenCL.so", "libOpenCL.so.1", "libOpenCL-pixel.so", "libGLES_mali.so",
    "libmali.so",   "libMali.so",     "libPVROCL.so",
};

// Returns why the library will not do, or NULL.
static const char *try_library(const char *path)
{
    const char *reason = open_opencl(path);
    if (reason) {
        return reason;
    }
    cl_uint count = 0;
    clGetPlatformIDs(0, NULL, &count);
    return count > 0 ? NULL : "it has no platform";
}

static bool search_usual_places(void)
{
    for (size_t i = 0; i < COUNT_OF(folders) * COUNT_OF(libraries); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", folders[i / COUNT_OF(libraries)],
                 libraries[i % COUNT_OF(libraries)]);
        const char *reason = try_library(path);
        log_message(LOG_INFO, "probe: %s: %s", path, reason ? reason : "taken");
        if (!reason) {
            return true;
        }
    }
    failure("no OpenCL library with a platform is in the usual places. ANYCL_LOG=info lists them, "
            "and --library names another");
    return false;
}

bool load_opencl(const char *path)
{
    if (!path) {
        return search_usual_places();
    }
    const char *reason = try_library(path);
    if (reason) {
        failure("cannot use %s: %s", path, reason);
    }
    return !reason;
}
