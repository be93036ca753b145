// A kernel on the GPU: its shaders, and the choice among them for each launch.
#pragma once

#include "devices/gpu/geometry.h"
#include "devices/gpu/gpu.h"

cl_int kernel_launch(Gpu *gpu, const Launch *launch, DeviceError *error);

// The same with a given tactic; CL_INVALID_VALUE if the launch's sizes do not allow it.
cl_int kernel_launch_with(Gpu *gpu, const Launch *launch, Tactic tactic, DeviceError *error);

void kernel_forget(Gpu *gpu, DeviceKernel *kernel);
