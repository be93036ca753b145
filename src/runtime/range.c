// Bit d of a part's number chooses, in dimension d, the smaller last group over the full ones.
#include "runtime/range.h"

#include <string.h>

bool range_is_uniform(const Launch *range)
{
    for (unsigned d = 0; d < 3; d++) {
        if (range->local_size[d] != 0 && range->global_size[d] % range->local_size[d] != 0) {
            return false;
        }
    }
    return true;
}

void range_fit_group(const Launch *range, const DeviceInfo *device, size_t room,
                     size_t local_size[3])
{
    room = MIN(room, device->max_group_size);
    for (unsigned d = 0; d < 3; d++) {
        size_t size = MAX(MIN(room, device->max_item_sizes[d]), 1);
        while (range->global_size[d] % size != 0) {
            size--;
        }
        local_size[d] = size;
        room /= size;
    }
}

bool range_find_part(const Launch *whole, unsigned number, Launch *part, IrRangeRest *rest)
{
    *part = *whole;
    part->rest = rest;
    for (unsigned d = 0; d < 3; d++) {
        size_t full_groups = whole->global_size[d] / whole->local_size[d];
        size_t remainder = whole->global_size[d] % whole->local_size[d];
        size_t full_items = whole->global_size[d] - remainder;
        bool is_tail = number >> d & 1;
        part->global_size[d] = is_tail ? remainder : full_items;
        if (part->global_size[d] == 0) {
            return false;
        }
        if (is_tail) {
            part->global_offset[d] += full_items;
            part->local_size[d] = remainder;
        }
        rest->items_before[d] = is_tail ? full_items : 0;
        rest->groups_before[d] = is_tail ? full_groups : 0;
        rest->other_items[d] = is_tail ? full_items : remainder;
        rest->other_groups[d] = is_tail ? full_groups : remainder != 0;
        rest->group_shortfall[d] = whole->local_size[d] - part->local_size[d];
    }
    return true;
}

bool range_is_first_part(const Launch *launch)
{
    const IrRangeRest *rest = launch->rest;
    return !rest || !(rest->items_before[0] | rest->items_before[1] | rest->items_before[2]);
}

bool range_is_last_part(const Launch *launch)
{
    const IrRangeRest *rest = launch->rest;
    return !rest || memcmp(rest->items_before, rest->other_items, sizeof rest->other_items) == 0;
}
