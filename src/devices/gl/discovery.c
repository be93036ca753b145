// The cache key is a fingerprint of all that chooses a driver and can be read without starting one.
#include "devices/gl/discovery.h"

#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/cache.h"
#include "runtime/settings.h"
#include "support/heap.h"
#include "support/thread.h"
#include "support/util.h"

extern char **environ;

static const char *const variable_prefixes[] = {
    "EGL_",
    "__EGL_",
    "__NV_",
    "LIBGL_",
    "MESA_",
    "DRI_",
    "LP_",
    "GALLIUM_",
    "LD_LIBRARY_PATH=",
    "LD_PRELOAD=",
    "CUDA_VISIBLE_DEVICES=",
};

static const char *const telling_files[] = {
    "/dev/dri",
    "/dev/nvidiactl",
    "/dev/kgsl-3d0",
    "/dev/mali0",
    "/etc/ld.so.cache",
    "/etc/glvnd/egl_vendor.d",
    "/usr/share/glvnd/egl_vendor.d",
    "/vendor/build.prop",
};

static Hash128 add_variables(Hash128 key)
{
    uint64_t sum = 0; // whatever their order
    for (char **variable = environ; variable && *variable; variable++) {
        for (size_t i = 0; i < COUNT_OF(variable_prefixes); i++) {
            if (strncmp(*variable, variable_prefixes[i], strlen(variable_prefixes[i])) == 0) {
                sum += hash_bytes(*variable, strlen(*variable));
            }
        }
    }
    return hash_extend(key, &sum, sizeof sum);
}

static Hash128 fingerprint(const char *kind)
{
    Hash128 key = add_variables(hash_bytes_128(kind, strlen(kind)));
    for (size_t i = 0; i < COUNT_OF(telling_files); i++) {
        struct stat status;
        int64_t changed = stat(telling_files[i], &status) == 0 ? status.st_ctime : -1;
        key = hash_extend(key, &changed, sizeof changed);
    }
    const bool choices[] = {settings()->minimum_gles_limits, gl_contexts_are_lent()};
    return hash_extend(key, choices, sizeof choices);
}

bool gl_recall_facts(const char *kind, void *facts, size_t size)
{
    size_t found_size = 0;
    void *found = cache_load(fingerprint(kind), &found_size);
    bool is_found = found && found_size == size;
    if (is_found) {
        memcpy(facts, found, size);
    }
    heap_free(found);
    return is_found;
}

void gl_remember_facts(const char *kind, const void *facts, size_t size)
{
    cache_store(fingerprint(kind), facts, size);
}

bool gl_test_was_fair(Gl *gl, DeviceError *error)
{
    bool is_intact = gl_check_results(gl, "running the self-test", error) == CL_SUCCESS;
    if (error->lacked_memory) {
        gl_fail(error, 0, "memory ran out during the self-test");
    }
    return is_intact && !error->lacked_memory;
}

static bool run_on_new_thread(void *(*work)(void *context), void *context)
{
    pthread_t thread;
    bool started = thread_start(&thread, work, context);
    if (started) {
        pthread_join(thread, NULL);
    }
    return started;
}

typedef struct Looking {
    const GlSearch *search;
    bool allow_software;
    DeviceError *why_not;
    bool is_found;
} Looking;

static void *look(void *context)
{
    Looking *work = context;
    work->is_found = work->search->look(work->search->facts, work->allow_software, work->why_not);
    if (!work->allow_software && (!work->is_found || work->search->identity->is_software)) {
        gl_dismiss_drivers();
    }
    return NULL;
}

bool gl_find_device(const GlSearch *search, bool allow_software, DeviceError *why_not)
{
    // Which driver an application will lend is known only by asking it.
    Looking work = {search, allow_software, why_not,
                    !gl_contexts_are_lent() &&
                        gl_recall_facts(search->kind, search->facts, search->size) &&
                        (*search->is_tested || !allow_software)};
    if (!work.is_found && !run_on_new_thread(look, &work)) {
        gl_fail(why_not, CL_OUT_OF_HOST_MEMORY, "no thread can be started to look for a GL driver");
    }
    if (work.is_found && search->identity->is_software && !allow_software) {
        gl_fail(why_not, 0, "%s is a software renderer; name %s in ANYCL_DEVICES to use it",
                search->identity->renderer, search->kind);
        return false;
    }
    return work.is_found;
}
