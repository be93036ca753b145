// Which versions of OpenCL, of OpenCL C and of its extensions a device has.
#pragma once

#include "api/query.h"
#include "runtime/device.h"

// The newest of its devices'.
cl_version platform_version(void);

cl_int answer_version_text(const Query *query, cl_version version);
cl_int answer_about_versions(const Query *query, const CompileTarget *target);
// Of names that are separated by spaces, as cl_name_version.
cl_int answer_extension_versions(const Query *query, const char *names);
