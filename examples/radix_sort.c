// Sorts four bits at a time: count the digits, scan the counts, scatter the keys.
#include "common.h"

static const char source[] = {
#include "radix_sort.inc"
};

enum {
    COUNT = 1 << 18,
    ITEMS = 2048,
    DIGITS = 16,
    MOST_SCAN_ITEMS = 256
};

int main(void)
{
    Example example = example_start("radix_sort", source);
    uint32_t *keys = make_array(&example, COUNT, sizeof *keys);
    uint32_t *sorted = make_array(&example, COUNT, sizeof *sorted);
    for (int i = 0; i < COUNT; i++) {
        keys[i] = random_bits();
    }
    const cl_mem buffers[] = {
        make_buffer(&example, COUNT * sizeof *keys, keys),
        make_buffer(&example, COUNT * sizeof *keys, NULL),
    };
    cl_mem places = make_buffer(&example, DIGITS * ITEMS * sizeof(cl_uint), NULL);
    size_t scan_items = usable_group_size(&example, MOST_SCAN_ITEMS);

    double start = seconds_now();
    const cl_int run = COUNT / ITEMS;
    const cl_int share = DIGITS * ITEMS / (cl_int)scan_items;
    const cl_kernel by_runs[] = {make_kernel(&example, "count_digits"),
                                 make_kernel(&example, "scatter")};
    cl_kernel scan = make_kernel(&example, "scan");
    SET_ARGUMENT(scan, 0, places);
    SET_ARGUMENT(scan, 1, share);
    for (cl_int pass = 0; pass < 8; pass++) {
        const cl_int shift = 4 * pass;
        for (int i = 0; i < 2; i++) {
            SET_ARGUMENT(by_runs[i], 0, buffers[pass % 2]);
            SET_ARGUMENT(by_runs[i], 1, places);
            SET_ARGUMENT(by_runs[i], 2, run);
            SET_ARGUMENT(by_runs[i], 3, shift);
        }
        SET_ARGUMENT(by_runs[1], 4, buffers[1 - pass % 2]);
        launch_1d(&example, by_runs[0], ITEMS, 0);
        launch_1d(&example, scan, scan_items, scan_items);
        launch_1d(&example, by_runs[1], ITEMS, 0);
    }
    read_buffer(&example, buffers[0], COUNT * sizeof *sorted, sorted);
    double seconds = seconds_now() - start;

    return example_finish(&example, is_sorted_copy(sorted, keys, COUNT), seconds);
}
