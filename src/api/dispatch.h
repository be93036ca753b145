// The table through which an ICD loader calls the driver.
#pragma once

#include <CL/cl_icd.h>
#include <stddef.h>

// Headers from before OpenCL 3.1 lack this function, and its place at the table's end.
// NOLINTNEXTLINE(readability-redundant-declaration)
cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue command_queue, cl_kernel kernel,
                                         cl_uint work_dim, const size_t *global_work_offset,
                                         const size_t *global_work_size,
                                         size_t *suggested_local_work_size);

enum {
    FIRST_SLOT_OF_3_1 =
        offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1,
};

typedef union DispatchTable {
    cl_icd_dispatch named;
    void *slots[FIRST_SLOT_OF_3_1 + 1];
} DispatchTable;

extern DispatchTable dispatch_table;
