// Groups should fill whole vectors along a row, hold a few rows that may share their loads, and be
// numerous enough to balance the threads.
#include "devices/cpu/group_size.h"

#include <string.h>

#include "devices/cpu/interpreter/interpreter.h"

enum {
    VECTOR_LANES = 32,
    WIDEST_ROW = 128,
    MOST_ROWS = 16,      // so that a column of floats fills a cache line
    ITEMS_WANTED = 256,  // in a group of narrow rows
    GROUPS_A_THREAD = 4, // at least
};

// The divisor that wastes the fewest lanes, and of those the largest.
static size_t best_divisor(size_t size, size_t limit)
{
    size_t best = 1;
    for (size_t divisor = 2; divisor <= MIN(size, limit); divisor++) {
        if (size % divisor == 0 &&
            divisor * align_up(best, VECTOR_LANES) >= best * align_up(divisor, VECTOR_LANES)) {
            best = divisor;
        }
    }
    return best;
}

static size_t power_of_two_divisor(size_t size, size_t limit)
{
    return MIN(size & -size, (size_t)1 << floor_log2(limit));
}

static size_t choose_width(size_t row, bool kernel_sees_groups, size_t limit)
{
    if (row < 2 * VECTOR_LANES && row <= limit) {
        return row;
    }
    // The engines join such groups along a row, so any width will do, and these make few variants.
    if (!kernel_sees_groups) {
        return power_of_two_divisor(row, MIN(limit, WIDEST_ROW));
    }
    size_t width = best_divisor(row, MIN(limit, 2 * WIDEST_ROW));
    return width >= VECTOR_LANES / 2 ? width : best_divisor(row, INTERPRETER_MAX_GROUP_SIZE);
}

void choose_group_size(const size_t global_size[3], bool kernel_sees_groups, unsigned thread_count,
                       size_t local_size[3])
{
    uint64_t items = (uint64_t)global_size[0] * global_size[1] * global_size[2];
    // GPUs make one group of a small range, and the last step of a reduction often counts on that.
    if (kernel_sees_groups && items <= ITEMS_WANTED) {
        memcpy(local_size, global_size, 3 * sizeof *local_size);
        return;
    }
    uint64_t share = items / ((uint64_t)thread_count * GROUPS_A_THREAD);
    size_t limit = (size_t)MIN(MAX(share, VECTOR_LANES), INTERPRETER_MAX_GROUP_SIZE);
    bool is_tall = !kernel_sees_groups && global_size[1] % MOST_ROWS == 0;
    size_t width_limit = is_tall ? MAX(limit / MOST_ROWS, VECTOR_LANES) : limit;
    local_size[0] = choose_width(global_size[0], kernel_sees_groups, width_limit);
    if (global_size[0] >= 2 * VECTOR_LANES) {
        size_t rows = MIN(MAX(limit / local_size[0], 1), MOST_ROWS);
        local_size[1] = power_of_two_divisor(global_size[1], rows);
        local_size[2] = 1;
        return;
    }
    size_t room = MAX(MIN(limit, ITEMS_WANTED) / local_size[0], 1);
    local_size[1] = best_divisor(global_size[1], room);
    local_size[2] = best_divisor(global_size[2], room / local_size[1]);
}
