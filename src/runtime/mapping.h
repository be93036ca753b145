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
void mapping_forget_all(Memory *memory);

typedef struct ByteRange {
    size_t start;
    size_t end;
} ByteRange;

typedef struct ByteRanges {
    ByteRange *items; // from the heap
    size_t count;
} ByteRanges;

// The parts of `within`, in order, that a copy of the root's contents to `target` may overwrite. It
// must spare what the program is writing through a mapping there, and the gaps between an image's
// rows. False if memory runs out.
bool mapping_find_replaceable(const Memory *root, const uint8_t *target, ByteRange within,
                              ByteRanges *found);
