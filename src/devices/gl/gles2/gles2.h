// The `gles2` device: OpenGL ES 2.0 fragment shaders.
#pragma once

#include "runtime/device.h"

// Fills in the device, or says why there is none. A software renderer counts only if allowed.
bool gles2_describe(Device *device, bool allow_software, DeviceError *why_not);

// What programs see of the device, whichever driver it has. For `anycl build`, which goes on to
// sample_fragment_shaders (compiler/fragment/fragment.h) and needs no GL.
extern const CompileTarget gles2_compile_target;
