// The geometry of rectangular copies.
#include "api/memory.h"

// The offset of a byte, unless that overflows.
static bool offset_of(const Area *area, size_t x, size_t y, size_t z, size_t *offset)
{
    size_t rows = 0;
    size_t slices = 0;
    return !__builtin_mul_overflow(y, area->row_pitch, &rows) &&
           !__builtin_mul_overflow(z, area->slice_pitch, &slices) &&
           !__builtin_add_overflow(rows, slices, offset) &&
           !__builtin_add_overflow(*offset, x, offset);
}

bool place_box(cl_int *status, Area *area, const size_t *origin, const size_t *region)
{
    if (!REQUIRE(status, origin && region, CL_INVALID_VALUE, "an origin or the region is null") ||
        !REQUIRE(status, region[0] && region[1] && region[2], CL_INVALID_VALUE,
                 "the region is empty")) {
        return false;
    }
    area->row_pitch = area->row_pitch ? area->row_pitch : region[0];
    size_t slice_size = 0;
    bool fits = !__builtin_mul_overflow(area->row_pitch, region[1], &slice_size);
    area->slice_pitch = area->slice_pitch ? area->slice_pitch : slice_size;
    size_t span = 0;
    fits = fits && offset_of(area, origin[0], origin[1], origin[2], &area->offset) &&
           offset_of(area, region[0], region[1] - 1, region[2] - 1, &span);
    return REQUIRE(status, fits, CL_INVALID_VALUE, "the region lies beyond the address space") &&
           REQUIRE(status, area->row_pitch >= region[0], CL_INVALID_VALUE,
                   "a row pitch of %zu is less than a row of %zu bytes", area->row_pitch,
                   region[0]) &&
           REQUIRE(status, area->slice_pitch >= slice_size, CL_INVALID_VALUE,
                   "a slice pitch of %zu is less than a slice of %zu bytes", area->slice_pitch,
                   slice_size) &&
           (!area->memory || check_range(status, area->memory, area->offset, span));
}

static size_t row_start(const Area *area, const size_t extent[3], size_t row)
{
    return area->memory->offset + area->offset + row / extent[1] * area->slice_pitch +
           row % extent[1] * area->row_pitch;
}

// The rows of each box are in ascending order, so one pass over both finds any that meet.
static bool boxes_overlap(const Transfer *transfer)
{
    const size_t *extent = transfer->extent;
    size_t rows = extent[1] * extent[2];
    for (size_t to_row = 0, from_row = 0; to_row < rows && from_row < rows;) {
        size_t to = row_start(&transfer->to, extent, to_row);
        size_t from = row_start(&transfer->from, extent, from_row);
        if (to + extent[0] <= from) {
            to_row++;
        } else if (from + extent[0] <= to) {
            from_row++;
        } else {
            return true;
        }
    }
    return false;
}

bool check_no_overlap(cl_int *status, const Transfer *transfer)
{
    return REQUIRE(status,
                   transfer->to.memory->root != transfer->from.memory->root ||
                       !boxes_overlap(transfer),
                   CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
}
