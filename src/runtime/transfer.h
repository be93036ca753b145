// The commands that copy, fill and move memory. Buffers and images alike are boxes of bytes here.
#pragma once

#include "runtime/memory.h"
#include "runtime/queue.h"

// Where a box starts, in a memory object or else in the program's memory, and how it is spaced.
typedef struct Area {
    Memory *memory;
    uint8_t *pointer;
    size_t offset;
    size_t row_pitch;
    size_t slice_pitch;
} Area;

typedef struct Transfer {
    Area to;
    Area from;
    size_t extent[3]; // bytes in a row, rows, slices
} Transfer;

enum {
    FILL_PATTERN_LIMIT = 128,
};

typedef struct Fill {
    Area to;
    size_t extent[3];
    size_t pattern_size; // a power of two
    uint8_t pattern[FILL_PATTERN_LIMIT];
} Fill;

// Bytes from the box's first to just past its last.
size_t area_span(const Area *area, const size_t extent[3]);

// For the executor's owner. It may be HOST.
cl_int transfer_now(Executor *executor, const Transfer *transfer, DeviceError *error);

cl_int transfer_submit(const Submission *submission, const Transfer *transfer);
cl_int fill_submit(const Submission *submission, const Fill *fill);
cl_int migration_submit(const Submission *submission, Memory *const *objects, cl_uint count,
                        cl_mem_migration_flags flags);
