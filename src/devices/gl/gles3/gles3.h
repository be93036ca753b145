// The `gles3` device: OpenGL ES 3.1 compute shaders.
#pragma once

#include "runtime/device.h"

// Fills in the device, or says why there is none. A software renderer counts only if allowed.
bool gles3_describe(Device *device, bool allow_software, DeviceError *why_not);
