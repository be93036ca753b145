// The checks of a kernel's pointers that SVM and unified shared memory share.
#pragma once

#include "runtime/kernel.h"

// The kernel, the index, and that the argument is a pointer to global or constant memory.
bool check_pointer_argument(cl_int *status, cl_kernel kernel, cl_uint index);

// From a value of clSetKernelExecInfo.
cl_int set_pointer_list(PointerList *list, size_t size, const void *value);
