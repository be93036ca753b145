// Finds the vendor's OpenCL library without an ICD loader, which most phones lack.
#pragma once

#include <stdbool.h>

// With no path, takes the first library in the usual places that has a platform. Says why it fails.
bool load_opencl(const char *path);
