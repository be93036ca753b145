// Runs launches: on the calling thread if they are small, else on the pool as well.
#pragma once

#include "runtime/device.h"

typedef struct Launcher Launcher;

Launcher *launcher_create(unsigned thread_count); // NULL when memory runs out
void launcher_destroy(Launcher *launcher);

// Returns when the launch is complete.
cl_int launcher_run(Launcher *launcher, const Launch *launch, DeviceError *error);
