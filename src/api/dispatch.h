// The table through which an ICD loader calls the driver.
#pragma once

#include <CL/cl_icd.h>

extern const cl_icd_dispatch dispatch_table;
