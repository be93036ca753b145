// What shared virtual memory and Intel's unified shared memory have in common.
#pragma once

#include "runtime/queue.h"

// Each checks its arguments, but for the submission.
cl_int enqueue_pointer_copy(const Submission *submission, void *to, const void *from, size_t size);
cl_int enqueue_pointer_fill(const Submission *submission, void *to, const void *pattern,
                            size_t pattern_size, size_t size);
