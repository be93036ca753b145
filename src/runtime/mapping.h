// Mapping a box of a memory object copies it to the object's host memory, and unmapping copies it
// back. Where the bytes are current in host memory already, both copies do nothing.
#pragma once

#include "runtime/transfer.h"

cl_int map_submit(const Submission *submission, const Area *area, const size_t extent[3],
                  cl_map_flags flags, void **pointer);
// CL_INVALID_VALUE if the object is not mapped at that pointer.
cl_int unmap_submit(const Submission *submission, Memory *memory, const void *pointer);

cl_uint mapping_count(const Memory *memory);
// The flags of the mappings that overlap the object, but for those whose unmap is enqueued.
cl_map_flags mapping_open_flags(const Memory *memory);
void mapping_forget_all(const Memory *memory);

typedef struct ByteRange {
    size_t start;
    size_t end;
} ByteRange;

// The first range of the root's host memory that is mapped for writing and ends after `offset`.
// If there is none, the empty range at its end.
ByteRange mapping_next_being_written(const Memory *root, size_t offset);
