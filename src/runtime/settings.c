#include "runtime/settings.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "runtime/trace.h"
#include "support/log.h"
#include "support/resources.h"

enum {
    THREAD_LIMIT = 1024,
};

static pthread_once_t read_once = PTHREAD_ONCE_INIT;
static Settings current;
static char device_list[256];
static char cache_folder[PATH_MAX];
static char trace_path[PATH_MAX];

// The application may choose until the settings are read.
static pthread_mutex_t choice_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_too_late;
static bool cache_is_chosen;

// An empty variable counts as unset, and so does any in a set-user-ID program.
static const char *variable(const char *name)
{
    const char *value = geteuid() == getuid() ? getenv(name) : NULL;
    return value && *value ? value : NULL;
}

// The index of the variable's value among `choices`, whose first is the default.
static size_t read_choice(const char *name, const char *const *choices, size_t count)
{
    const char *value = variable(name);
    if (!value) {
        return 0;
    }
    char expected[64];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(value, choices[i]) == 0) {
            return i;
        }
        const char *separator = i + 1 == count ? " or " : ", ";
        length += (size_t)snprintf(expected + length, sizeof expected - length, "%s%s",
                                   i ? separator : "", choices[i]);
    }
    log_message(LOG_WARN, "%s is '%s'; expected %s", name, value, expected);
    return 0;
}

static unsigned read_threads(void)
{
    unsigned usable = usable_processor_count();
    const char *value = variable("ANYCL_THREADS");
    if (value) {
        char *end = NULL;
        long threads = strtol(value, &end, 10);
        if (*end == '\0' && threads >= 1 && threads <= THREAD_LIMIT) {
            return (unsigned)threads;
        }
        log_message(LOG_WARN, "ANYCL_THREADS is '%s'; expected a number from 1 to %d", value,
                    THREAD_LIMIT);
    }
    return MIN(usable, THREAD_LIMIT);
}

static const char *keep_cache_folder(const char *parent, const char *child)
{
    int length = snprintf(cache_folder, sizeof cache_folder, "%s%s", parent, child);
    if (length >= (int)sizeof cache_folder) {
        log_message(LOG_WARN, "the cache is off, because its folder's path is too long");
        return NULL;
    }
    return cache_folder;
}

static const char *read_cache_folder(void)
{
    const char *chosen = variable("ANYCL_CACHE");
    if (chosen) {
        return strcasecmp(chosen, "off") == 0 ? NULL : keep_cache_folder(chosen, "");
    }
    const char *cache_home = variable("XDG_CACHE_HOME");
    if (cache_home && cache_home[0] == '/') {
        return keep_cache_folder(cache_home, "/anycl");
    }
    const char *home = variable("HOME");
    return home ? keep_cache_folder(home, "/.cache/anycl") : NULL;
}

static void read_settings(void)
{
    static const char *const jit_modes[] = {
        [JIT_BACKGROUND] = "on", [JIT_OFF] = "off", [JIT_SYNC] = "sync", [JIT_ONLY] = "only"};
    static const char *const switches[] = {"on", "off"};
    static const char *const limits[] = {"driver", "minimum"};
    static const char *const tunings[] = {"timed", "random"};

    pthread_mutex_lock(&choice_lock);
    is_too_late = true;
    pthread_mutex_unlock(&choice_lock);

    const char *devices = variable("ANYCL_DEVICES");
    if (devices) {
        snprintf(device_list, sizeof device_list, "%s", devices);
        current.devices = device_list;
    }
    current.jit = (JitMode)read_choice("ANYCL_JIT", jit_modes, COUNT_OF(jit_modes));
    static const char *const sets[] = {
        [UP_TO_AVX512] = "avx512", [UP_TO_AVX2] = "avx2", [UP_TO_SSE2] = "sse2"};
    current.instruction_limit =
        (InstructionLimit)read_choice("ANYCL_CPU_LIMIT", sets, COUNT_OF(sets));
    current.fallback = read_choice("ANYCL_FALLBACK", switches, COUNT_OF(switches)) == 0;
    current.minimum_gles_limits = read_choice("ANYCL_GLES_LIMITS", limits, COUNT_OF(limits)) == 1;
    current.minimum_vulkan_limits =
        read_choice("ANYCL_VULKAN_LIMITS", limits, COUNT_OF(limits)) == 1;
    static const char *const texture_modes[] = {
        [TEXTURES_IF_THEY_PAY] = "auto", [TEXTURES_ALWAYS] = "always", [TEXTURES_NEVER] = "off"};
    current.textures =
        (TextureMode)read_choice("ANYCL_TEXTURES", texture_modes, COUNT_OF(texture_modes));
    current.random_gles_tactics = read_choice("ANYCL_GLES_TUNING", tunings, COUNT_OF(tunings)) == 1;
    static const char *const cpu_tunings[] = {"modelled", "random"};
    current.random_cpu_tactics =
        read_choice("ANYCL_CPU_TUNING", cpu_tunings, COUNT_OF(cpu_tunings)) == 1;
    static const char *const stand_ins[] = {
        [STAND_IN_IF_ALONE] = "auto", [STAND_IN_ON] = "on", [STAND_IN_OFF] = "off"};
    current.cpu_as_gpu = (StandIn)read_choice("ANYCL_CPU_AS_GPU", stand_ins, COUNT_OF(stand_ins));
    static const char *const perf_modes[] = {
        [PERF_OFF] = "off", [PERF_MAP] = "map", [PERF_JITDUMP] = "jitdump"};
    current.perf = (PerfMode)read_choice("ANYCL_PERF", perf_modes, COUNT_OF(perf_modes));
    if (!variable("ANYCL_PERF") && variable("PERF_BUILDID_DIR")) { // perf sets it for its command
        current.perf = PERF_MAP;
    }
    if (variable(TRACE_VARIABLE)) {
        snprintf(trace_path, sizeof trace_path, "%s", variable(TRACE_VARIABLE));
        current.trace_path = trace_path;
    }
    current.threads = read_threads();
    if (!cache_is_chosen) {
        current.cache_folder = read_cache_folder();
    }
}

const Settings *settings(void)
{
    pthread_once(&read_once, read_settings);
    return &current;
}

bool settings_choose_cache_folder(const char *folder)
{
    pthread_mutex_lock(&choice_lock);
    bool is_in_time = !is_too_late;
    if (is_in_time) {
        current.cache_folder = folder ? keep_cache_folder(folder, "") : NULL;
        cache_is_chosen = true;
    }
    pthread_mutex_unlock(&choice_lock);
    return is_in_time;
}

bool settings_choose_gl_source(const GlSource *source)
{
    pthread_mutex_lock(&choice_lock);
    bool is_in_time = !is_too_late;
    if (is_in_time) {
        current.gl_source = *source;
    }
    pthread_mutex_unlock(&choice_lock);
    return is_in_time;
}

bool settings_choose_vulkan_loader(void (*loader)(void))
{
    pthread_mutex_lock(&choice_lock);
    bool is_in_time = !is_too_late;
    if (is_in_time) {
        current.vulkan_loader = loader;
    }
    pthread_mutex_unlock(&choice_lock);
    return is_in_time;
}
