// Gives gles3 the 32-bit pointers that it has on a 32-bit host. The linker sends the driver's own
// call here.
#include "devices/gl/gles3/gles3.h"

bool __real_gles3_describe(Device *device, bool allow_software, DeviceError *why_not);
bool __wrap_gles3_describe(Device *device, bool allow_software, DeviceError *why_not);

bool __wrap_gles3_describe(Device *device, bool allow_software, DeviceError *why_not)
{
    bool exists = __real_gles3_describe(device, allow_software, why_not);
    device->info.target.pointer_bits = 32;
    return exists;
}
