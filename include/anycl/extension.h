// AnyCL's own additions to OpenCL. Get them with clGetExtensionFunctionAddressForPlatform.
#pragma once

#include <CL/cl.h>

// Names a device that the platform does not offer here, and says why in a sentence. Count `index`
// from 0 until the result is CL_INVALID_VALUE. The strings last as long as the platform.
typedef cl_int(CL_API_CALL *clGetAbsentDeviceANYCL_fn)(cl_platform_id platform, cl_uint index,
                                                       const char **name, const char **reason);
