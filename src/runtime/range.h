// Cuts a range whose last groups are smaller into parts that each have groups of one size, so that
// no device needs to know of non-uniform work-groups.
#pragma once

#include "runtime/device.h"

enum {
    RANGE_PART_LIMIT = 8, // each dimension has full groups, a smaller one, or both
};

bool range_is_uniform(const Launch *range);

// The largest divisors of the range that the device allows, for a group of at most `room` items.
void range_fit_group(const Launch *range, const DeviceInfo *device, size_t room,
                     size_t local_size[3]);

// Makes `part` the whole's part of this number, which then refers to `rest`. False if it is empty.
bool range_find_part(const Launch *whole, unsigned number, Launch *part, IrRangeRest *rest);

// In the order of their numbers. Both hold for a launch that is no part.
bool range_is_first_part(const Launch *launch);
bool range_is_last_part(const Launch *launch);
