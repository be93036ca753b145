// Memory of the emulated device, with what the checks know of each byte.
#pragma once

#include "runtime/mapping.h"

// A byte's mark is one of these, or the site that its uninitialised value came from.
enum {
    MARK_UNWRITTEN = 0,
    MARK_SET = UINT16_MAX,
};

// Accesses of different classes race by different rules, so they are recorded apart.
typedef enum AccessClass {
    ACCESS_PLAIN,
    ACCESS_ATOMIC, // a volatile read counts, as it may poll an atomic
    ACCESS_COPY,   // by an asynchronous copy
    ACCESS_CLASS_COUNT,
} AccessClass;

typedef struct RaceCell RaceCell;

typedef struct DeviceStorage {
    size_t size;
    uint8_t *bytes;
    uint16_t *marks;      // NULL if every byte is set
    uint8_t *svm_address; // of the SVM allocation that it stands for, or NULL

    // In the host's latest launch that used it. That launch's children see it there too.
    uint64_t address;
    const char *name;

    // The bytes around a launch's first read, and around its first write, that it used without a
    // gap.
    ByteRange first_run[2];

    // During a launch that may write it.
    RaceCell *cells[ACCESS_CLASS_COUNT]; // NULL for a class that the kernel does not use on it
    unsigned cell_shift;                 // a cell covers 1 << cell_shift bytes
} Region;

static inline void region_note_use(Region *region, bool writes, size_t start, size_t size)
{
    ByteRange *run = &region->first_run[writes];
    if (start == run->end && start > 0) {
        run->end += size;
    } else if (run->end == 0) {
        *run = (ByteRange){start, start + size};
    } else if (start + size == run->start) {
        run->start = start;
    }
}

static inline size_t region_cell_count(const Region *region)
{
    return (region->size >> region->cell_shift) + 1;
}

// Where there is no atomic for them to poll, volatile reads are recorded with the plain ones.
static inline RaceCell *region_cells_for(const Region *region, AccessClass access_class)
{
    return region->cells[access_class] ? region->cells[access_class] : region->cells[ACCESS_PLAIN];
}

Region *region_create(size_t size); // unwritten; NULL when memory runs out
void region_destroy(Region *region);
void region_forget_races(Region *region);
// A fine-grained region's bytes are the host's own, and all count as set.
void region_share(Region *region, void *address, bool is_fine_grained);
void region_write(Region *region, size_t offset, const void *bytes, size_t size);
// False when memory runs out.
bool region_copy(Region *to, size_t to_offset, const Region *from, size_t from_offset, size_t size);
