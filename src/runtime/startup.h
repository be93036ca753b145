// Starts a device for its first context, and stops it when the process exits.
#pragma once

#include "runtime/executor.h"

cl_int start_device(Executor *executor, DeviceError *error);
