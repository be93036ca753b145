// The command that runs a kernel.
#pragma once

#include "runtime/kernel.h"
#include "runtime/queue.h"

// Of `range`, only the dimensions, offsets and sizes count. The arguments are copied.
cl_int launch_submit(const Submission *submission, const Kernel *kernel, const Launch *range);
