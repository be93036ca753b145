#include "emulator/device/region.h"

#include <string.h>

#include "support/heap.h"

Region *region_create(size_t size)
{
    Region *region = size < SIZE_MAX / 16 ? heap_alloc(sizeof *region) : NULL;
    if (!region) {
        return NULL;
    }
    region->size = size;
    region->bytes = heap_alloc(size + 1);
    region->marks = heap_alloc((size + 1) * sizeof *region->marks);
    if (!region->bytes || !region->marks) {
        region_destroy(region);
        return NULL;
    }
    return region;
}

void region_share(Region *region, void *address, bool is_fine_grained)
{
    region->svm_address = address;
    if (is_fine_grained) {
        heap_free(region->bytes);
        heap_free(region->marks);
        region->bytes = address;
        region->marks = NULL;
    }
}

static bool is_the_hosts(const Region *region)
{
    return region->bytes == region->svm_address;
}

void region_forget_races(Region *region)
{
    for (int i = 0; i < ACCESS_CLASS_COUNT; i++) {
        heap_free(region->cells[i]);
        region->cells[i] = NULL;
    }
}

void region_destroy(Region *region)
{
    if (region) {
        heap_free(is_the_hosts(region) ? NULL : region->bytes);
        heap_free(region->marks);
        region_forget_races(region);
        heap_free(region);
    }
}

void region_write(Region *region, size_t offset, const void *bytes, size_t size)
{
    if (region->bytes + offset != bytes) {
        memmove(region->bytes + offset, bytes, size);
    }
    if (size == region->size) {
        heap_free(region->marks);
        region->marks = NULL;
    } else if (region->marks) {
        memset(region->marks + offset, 0xff, size * sizeof *region->marks);
    }
}

bool region_copy(Region *to, size_t to_offset, const Region *from, size_t from_offset, size_t size)
{
    if (!from->marks || is_the_hosts(to)) {
        region_write(to, to_offset, from->bytes + from_offset, size);
        return true;
    }
    if (!to->marks) {
        to->marks = heap_alloc(to->size * sizeof *to->marks);
        if (!to->marks) {
            return false;
        }
        memset(to->marks, 0xff, to->size * sizeof *to->marks);
    }
    memmove(to->bytes + to_offset, from->bytes + from_offset, size);
    memmove(to->marks + to_offset, from->marks + from_offset, size * sizeof *to->marks);
    return true;
}
