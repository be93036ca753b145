// Programs in SPIR-V.
#pragma once

#include "api/query.h"
#include "compiler/front/opencl_c/request.h"

// cl_khr_spirv_queries, which Debian's headers predate.
#ifndef CL_DEVICE_SPIRV_CAPABILITIES_KHR
#define CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR 0x12B9
#define CL_DEVICE_SPIRV_EXTENSIONS_KHR 0x12BA
#define CL_DEVICE_SPIRV_CAPABILITIES_KHR 0x12BB
#endif

// CL_DEVICE_IL_VERSION, CL_DEVICE_ILS_WITH_VERSION and the three above.
cl_int answer_about_spirv(const Query *query, const CompileTarget *target);
