// The device list of libanycl-emulator.so, which takes the place of ../discovery.c.
#include "api/discovery.h"

#include "api/platform.h"
#include "devices/cpu/cpu.h"
#include "devices/emulator/emulator.h"
#include "runtime/executor.h"

static pthread_once_t discovery_once = PTHREAD_ONCE_INIT;
static Discovery discovery;
static Executor executor;

static void discover(void)
{
    static const Profile generic = {
        .name = "generic",
        .behaviour = {.address_bits = 64, .keeps_float_denormals = true, .simd_width = 32},
    };
    cpu_describe(&executor.device);
    emulator_attach(&executor.device, &generic);
    executor_init(&executor, (const Object *)the_platform(), 0, NULL);
    discovery.offered.items[discovery.offered.count++] = &executor;
}

const Discovery *discover_devices(void)
{
    pthread_once(&discovery_once, discover);
    return &discovery;
}
