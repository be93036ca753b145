// The device list of libanycl-emulator.so, which takes the place of ../discovery.c.
#include "api/discovery.h"

#include <stdlib.h>

#include "api/platform.h"
#include "devices/cpu/cpu.h"
#include "emulator/api/describe.h"
#include "emulator/device/emulator.h"
#include "runtime/executor.h"
#include "support/log.h"

static pthread_once_t discovery_once = PTHREAD_ONCE_INIT;
static Discovery discovery;
static Executor executor;

static const Profile generic = {
    .name = "generic",
    .behaviour = {.address_bits = 64, .keeps_float_denormals = true, .simd_width = 32},
};
static const Profile *profile = &generic;

static bool load_profile(const char *path)
{
    ProfileError error = {"out of memory"};
    Profile *loaded = profile_load(path, &error);
    if (!loaded || !describe_from_profile(&executor.device.info, loaded)) {
        log_message(LOG_ERROR, "%s: %s", path, error.reason);
        profile_destroy(loaded);
        return false;
    }
    profile = loaded;
    return true;
}

static void discover(void)
{
    cpu_describe(&executor.device);
    const char *path = getenv(PROFILE_VARIABLE);
    if (path && *path && !load_profile(path)) {
        return;
    }
    emulator_attach(&executor.device, profile);
    executor_init(&executor, (const Object *)the_platform(), 0, NULL);
    discovery.offered.items[discovery.offered.count++] = &executor;
}

const Discovery *discover_devices(void)
{
    pthread_once(&discovery_once, discover);
    return &discovery;
}

const Profile *active_profile(void)
{
    discover_devices();
    return profile;
}
