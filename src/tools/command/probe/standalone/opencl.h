// Stands in for the ICD loader, which most phones lack: it defines the cl* functions that the probe
// calls, and passes each call to a library that is opened at run time.
#pragma once

#include <stdbool.h>

// With no path, takes the first library in the usual places that has a platform. Says why it fails.
bool load_opencl(const char *path);
