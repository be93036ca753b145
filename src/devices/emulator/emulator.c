#include "devices/emulator/emulator.h"

#include "devices/cpu/cpu.h"

void emulator_attach(Device *device, const Profile *profile)
{
    (void)profile;
    Device cpu = {0};
    cpu_describe(&cpu);
    device->ops = cpu.ops;
}
