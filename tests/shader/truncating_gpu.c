// Preloaded, this makes llvmpipe round toward zero, as GLSL ES allows a GPU to. A new thread
// inherits the rounding mode, and llvmpipe runs shaders on threads of its own.
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

typedef void *Routine(void *);
typedef int CreateThread(pthread_t *, const pthread_attr_t *, Routine *, void *);

static bool belongs_to_mesa(Routine *routine)
{
    void *address = NULL;
    memcpy(&address, &routine, sizeof address);
    Dl_info info;
    return dladdr(address, &info) &&
           (strstr(info.dli_fname, "_dri") || strstr(info.dli_fname, "libgallium"));
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int pthread_create(pthread_t *thread,
                                                          const pthread_attr_t *attributes,
                                                          Routine *routine, void *argument)
{
    void *symbol = dlsym(RTLD_NEXT, "pthread_create");
    CreateThread *create = NULL;
    memcpy(&create, &symbol, sizeof create);
    int mode = fegetround();
    fesetround(belongs_to_mesa(routine) ? FE_TOWARDZERO : mode);
    int status = create(thread, attributes, routine, argument);
    fesetround(mode);
    return status;
}
