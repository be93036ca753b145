#include "tools/command/opencl/opencl.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>

typedef void(CL_CALLBACK *ContextCallback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *BuildCallback)(cl_program, void *);

static struct {
#define CL_FUNCTION(result, name, parameters, arguments) __typeof__(name) *(name);
#include "tools/command/opencl/functions.def"
#undef CL_FUNCTION
} loaded;

// Only `anycl devices` needs this, and a library of OpenCL 1.1 lacks it.
static __typeof__(clGetExtensionFunctionAddressForPlatform) *find_extension;

#define CL_FUNCTION(result, name, parameters, arguments)                                           \
    result CL_API_CALL name parameters                                                             \
    {                                                                                              \
        return loaded.name arguments;                                                              \
    }
#include "tools/command/opencl/functions.def"
#undef CL_FUNCTION

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    return find_extension ? find_extension(platform, func_name) : NULL;
}

const char *open_opencl(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    bool is_whole = library != NULL;
#define CL_FUNCTION(result, name, parameters, arguments)                                           \
    is_whole = is_whole && (loaded.name = dlsym(library, #name)) != NULL;
#include "tools/command/opencl/functions.def"
#undef CL_FUNCTION
    if (!is_whole) {
        return dlerror();
    }
    find_extension = dlsym(library, "clGetExtensionFunctionAddressForPlatform");
    return NULL;
}
