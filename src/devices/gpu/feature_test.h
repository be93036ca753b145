// The part of the self-test that tries a driver's optional features.
#pragma once

#include "devices/gpu/gpu.h"

// Takes back each capability that does not work, and each guarantee about halves and doubles.
void test_features(Gpu *gpu, DeviceError *error);
