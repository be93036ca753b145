#include "tools/command/probe/standalone/opencl.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <limits.h>

#include "support/log.h"
#include "tools/command/command.h"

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

typedef void(CL_CALLBACK *ContextCallback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *BuildCallback)(cl_program, void *);

static struct {
#define CL_FUNCTION(result, name, parameters, arguments) __typeof__(name) *(name);
#include "tools/command/probe/standalone/functions.def"
#undef CL_FUNCTION
} loaded;

#define CL_FUNCTION(result, name, parameters, arguments)                                           \
    result CL_API_CALL name parameters                                                             \
    {                                                                                              \
        return loaded.name arguments;                                                              \
    }
#include "tools/command/probe/standalone/functions.def"
#undef CL_FUNCTION

// Returns why the library will not do, or NULL.
static const char *try_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    bool is_whole = library != NULL;
#define CL_FUNCTION(result, name, parameters, arguments)                                           \
    is_whole = is_whole && (loaded.name = dlsym(library, #name)) != NULL;
#include "tools/command/probe/standalone/functions.def"
#undef CL_FUNCTION
    if (!is_whole) {
        return dlerror();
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
