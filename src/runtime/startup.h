// Starts a device for its first context, stops it when the process exits, and sees it through a
// fork.
#pragma once

#include "runtime/executor.h"

cl_int start_device(Executor *executor, DeviceError *error);

// Whether the program's exit has waited long for a device, which should then cut its work short.
bool exit_is_waiting(void);
