// Kernels that the compute engine runs for its own sake.
#pragma once

#include "devices/gpu/gpu.h"

// Takes back the claims that do not hold. False, with the reason, if the driver cannot be used.
bool run_self_test(Gpu *gpu, DeviceError *error);

// Runs a small kernel, so that the first real one does not pay for waking the driver's compiler.
void warm_up(Gpu *gpu);
