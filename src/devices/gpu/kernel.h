// A kernel on the GPU: its shaders, and the choice among them for each launch.
#pragma once

#include "devices/gpu/geometry.h"
#include "devices/gpu/gpu.h"
#include "devices/gpu/texture_plan.h"

cl_int kernel_launch(Gpu *gpu, const Launch *launch, DeviceError *error);

// The same with a given tactic; CL_INVALID_VALUE if the launch's sizes do not allow it.
cl_int kernel_launch_with(Gpu *gpu, const Launch *launch, Tactic tactic, DeviceError *error);

// For the self-test: runs with these textures, and one item an invocation.
cl_int kernel_launch_by_plan(Gpu *gpu, const Launch *launch, const TexturePlan *textures,
                             DeviceError *error);

void kernel_forget(Gpu *gpu, DeviceKernel *kernel);
