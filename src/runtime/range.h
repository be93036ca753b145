// Cuts a range whose last groups are smaller into parts that each have groups of one size, so that
// no device needs to know of non-uniform work-groups.
#pragma once

#include "runtime/device.h"

enum {
    RANGE_PART_LIMIT = 8, // each dimension has full groups, a smaller one, or both
};

bool range_is_uniform(const Launch *range);

// Makes `part` the whole's part of this number, which then refers to `rest`. False if it is empty.
bool range_find_part(const Launch *whole, unsigned number, Launch *part, IrRangeRest *rest);

// In the order of their numbers. Both hold for a launch that is no part.
bool range_is_first_part(const Launch *launch);
bool range_is_last_part(const Launch *launch);
