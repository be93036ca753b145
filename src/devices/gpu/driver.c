#include "devices/gpu/driver.h"

cl_int fail_as_cut_short(GpuDriver *driver, DeviceError *error)
{
    driver->is_lost = true;
    return device_fail(error, CL_OUT_OF_RESOURCES,
                       "a kernel did not finish, so the GPU's buffers are lost; the system may "
                       "have stopped it for running too long");
}

cl_int fail_as_skipped(const GpuDriver *driver, DeviceError *error)
{
    return device_fail(error, CL_OUT_OF_RESOURCES,
                       "the driver accepts the shader but does not run it; it may need more "
                       "registers than %s has",
                       driver->identity.name);
}

cl_int fail_on_host(DeviceError *error)
{
    error->lacked_memory = true;
    return device_fail(error, CL_OUT_OF_HOST_MEMORY, "out of host memory");
}

cl_int run_in_arena(Arena **arena, void (*work)(Arena *arena, void *context), void *context,
                    DeviceError *error)
{
    *arena = arena_create();
    ArenaStatus status = *arena ? arena_guard(*arena, work, context) : ARENA_OUT_OF_MEMORY;
    if (status == ARENA_LIMIT) {
        return device_fail(error, CL_OUT_OF_RESOURCES, "%s", arena_failure_reason(*arena));
    }
    return status == ARENA_OUT_OF_MEMORY ? fail_on_host(error) : CL_SUCCESS;
}
