// Sorts with a bitonic network: many short launches, each depending on the last.
#include "common.h"

static const char source[] = {
#include "bitonic_sort.inc"
};

enum {
    COUNT = 1 << 16
};

int main(void)
{
    Example example = example_start("bitonic_sort", source);
    uint32_t *keys = make_array(&example, COUNT, sizeof *keys);
    uint32_t *sorted = make_array(&example, COUNT, sizeof *sorted);
    for (int i = 0; i < COUNT; i++) {
        keys[i] = random_bits();
    }
    cl_mem buffer = make_buffer(&example, COUNT * sizeof *keys, keys);

    double start = seconds_now();
    cl_kernel kernel = make_kernel(&example, "order_pairs");
    SET_ARGUMENT(kernel, 0, buffer);
    for (cl_int run = 2; run <= COUNT; run *= 2) {
        for (cl_int gap = run / 2; gap > 0; gap /= 2) {
            SET_ARGUMENT(kernel, 1, run);
            SET_ARGUMENT(kernel, 2, gap);
            launch_1d(&example, kernel, COUNT / 2, 0);
        }
    }
    read_buffer(&example, buffer, COUNT * sizeof *sorted, sorted);
    double seconds = seconds_now() - start;

    return example_finish(&example, is_sorted_copy(sorted, keys, COUNT), seconds);
}
