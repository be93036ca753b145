// The `cpu` device: an interpreter and native code, on a thread pool.
#pragma once

#include "runtime/device.h"

// Fills in the device. Cheap: no thread starts and no library opens before it is needed.
void cpu_describe(Device *device);
