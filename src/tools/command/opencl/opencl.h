// Defines the cl* functions that the command and the probe call, and passes each call to a library
// that is opened at run time. So both start on a machine that has no ICD loader.
#pragma once

// Returns why the library cannot be used, or NULL. No cl* function may be called before that.
const char *open_opencl(const char *path);
