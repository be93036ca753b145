// The checks that buffers and images share.
#pragma once

#include "api/check.h"
#include "runtime/transfer.h"

typedef enum HostAccess {
    HOST_READS = 1,
    HOST_WRITES = 2,
} HostAccess;

bool check_memory_properties(cl_int *status, const cl_mem_properties *properties);
bool check_memory_flags(cl_int *status, cl_mem_flags flags);
bool check_host_pointer(cl_int *status, cl_mem_flags flags, const void *pointer);
// For an object made from `parent`. Adds the flags that it inherits.
bool inherit_memory_flags(cl_int *status, cl_mem_flags *flags, const Memory *parent);
// The largest object that one of the context's devices can hold.
cl_ulong allocation_limit(const Context *context);
bool check_allocation_size(cl_int *status, size_t size, cl_ulong limit);
bool check_alignment(cl_int *status, cl_uint alignment);

bool check_buffer(cl_int *status, cl_mem buffer, const Queue *queue);
bool check_range(cl_int *status, const Memory *buffer, size_t offset, size_t size);
bool check_host_access(cl_int *status, const Memory *memory, HostAccess access);
// `memory` may be NULL.
bool check_map_flags(cl_int *status, const Memory *memory, cl_map_flags flags);
bool check_migration_flags(cl_int *status, cl_mem_migration_flags flags);
// Completes a fill of one row, which starts at this offset or address.
bool read_fill_pattern(cl_int *status, Fill *fill, const void *pattern, size_t start);

// Fills in the offset of a box and whichever pitches are 0, and checks that it fits.
bool place_box(cl_int *status, Area *area, const size_t *origin, const size_t *region);
bool check_no_overlap(cl_int *status, const Transfer *transfer);
