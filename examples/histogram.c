// Counts the values of four million bytes, with local memory and atomics.
#include <string.h>

#include "common.h"

static const char source[] = {
#include "histogram.inc"
};

int main(void)
{
    Example example = example_start("histogram", source);
    const cl_int count = 1 << 22;
    uint8_t *bytes = make_array(&example, count, 1);
    cl_uint expected[256] = {0};
    for (cl_int i = 0; i < count; i++) {
        bytes[i] = (uint8_t)(255 * random_fraction() * random_fraction());
        expected[bytes[i]]++;
    }
    cl_uint bins[256] = {0};
    cl_mem bytes_buffer = make_buffer(&example, count, bytes);
    cl_mem bins_buffer = make_buffer(&example, sizeof bins, bins);
    size_t group_size = usable_group_size(&example, 128);

    double start = seconds_now();
    cl_kernel kernel = make_kernel(&example, "histogram");
    SET_ARGUMENT(kernel, 0, bytes_buffer);
    SET_ARGUMENT(kernel, 1, count);
    SET_ARGUMENT(kernel, 2, bins_buffer);
    launch_1d(&example, kernel, 256 * 128, group_size);
    read_buffer(&example, bins_buffer, sizeof bins, bins);
    double seconds = seconds_now() - start;

    return example_finish(&example, memcmp(bins, expected, sizeof bins) == 0, seconds);
}
