// The self-test of textures. There are hundreds of uses, so each is tested when it is first wanted,
// and the answer is cached.
#pragma once

#include "devices/gpu/gpu.h"

// The place's unit is 0. This fails only if earlier work did, or the device is lost.
cl_int test_texture_use(Gpu *gpu, TexturePlace use, bool *works, DeviceError *error);
