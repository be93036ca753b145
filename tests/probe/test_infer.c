// The probe's inferences, on curves recorded from an NVIDIA H100 and an AMD EPYC, and on curves of
// made-up devices with noise. No clock is read here.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "tools/probe/infer.h"

typedef struct Point {
    double x;
    double y;
} Point;

static const Point h100_groups[] = {
    {1, 2.998},   {2, 2.998},   {4, 3.003},   {8, 3},       {16, 2.999},  {32, 3.002},
    {64, 3.004},  {128, 3.001}, {132, 3.002}, {133, 5.993}, {134, 5.993}, {136, 5.996},
    {144, 5.996}, {160, 5.994}, {192, 5.996}, {256, 5.996}, {264, 5.993}, {265, 8.991},
};
static const Point h100_spans[] = {
    {1, 6.005},  {2, 6},       {4, 6.003},   {8, 6.004}, {16, 6.004},   {32, 3.005},
    {64, 3.003}, {128, 3.003}, {256, 3.004}, {512, 3},   {1024, 2.999},
};
static const Point h100_distances[] = {
    {4, 81.61}, {8, 81.67}, {16, 81.6}, {32, 143}, {64, 142.9}, {128, 142.9}, {256, 143},
};
static const Point h100_sets[] = {
    {16384, 20.27},     {24576, 20.39},   {32768, 20.52},     {49152, 20.76},     {65536, 21},
    {98304, 21.49},     {131072, 21.97},  {196608, 22.92},    {262144, 95.77},    {393216, 123.6},
    {524288, 131.7},    {786432, 137.6},  {1048576, 139.8},   {1572864, 142.8},   {2097152, 142.8},
    {3145728, 143},     {4194304, 142.9}, {6291456, 142.9},   {8388608, 142.9},   {12582912, 143},
    {16777216, 142.9},  {25165824, 148},  {33554432, 253.3},  {50331648, 272.6},  {67108864, 339.6},
    {100663296, 345.6}, {134217728, 346}, {201326592, 344.9}, {268435456, 345.9},
};
static const Point epyc_sets[] = {
    {8192, 1.942},    {12288, 2.051},    {16384, 1.926},    {24576, 1.929},   {32768, 1.98},
    {49152, 4.496},   {65536, 4.551},    {98304, 4.504},    {131072, 4.539},  {196608, 4.569},
    {262144, 5.102},  {393216, 6.093},   {524288, 8.48},    {786432, 13.94},  {1048576, 15.53},
    {1572864, 16.55}, {2097152, 17.29},  {3145728, 18.21},  {4194304, 18.42}, {6291456, 125.4},
    {8388608, 136.2}, {12582912, 143.6}, {16777216, 152.8},
};

static const Curve *curve_of(const Point *points, size_t count)
{
    static Curve curve;
    curve = (Curve){0};
    for (size_t i = 0; i < count; i++) {
        curve_add(&curve, points[i].x, points[i].y);
    }
    return &curve;
}

#define CURVE(points) curve_of(points, COUNT_OF(points))

static void reads_an_h100(void **state)
{
    (void)state;
    assert_int_equal(infer_units(CURVE(h100_groups)).value, 132);
    assert_int_equal(infer_units(CURVE(h100_groups)).confidence, HIGH);
    assert_int_equal(infer_simd_width(CURVE(h100_spans)).value, 32);
    assert_int_equal(infer_line_size(CURVE(h100_distances)).value, 32);
    assert_int_equal(round_to_lanes(126.0), 128);
    double sizes[MOST_CACHES];
    assert_int_equal(infer_cache_sizes(CURVE(h100_sets), sizes), 2);
    assert_int_equal(sizes[0], 192 << 10);
    assert_int_equal(sizes[1], 24 << 20);
}

static void reads_three_levels_of_cache(void **state)
{
    (void)state;
    double sizes[MOST_CACHES];
    assert_int_equal(infer_cache_sizes(CURVE(epyc_sets), sizes), 3);
    assert_int_equal(sizes[0], 32 << 10);
    assert_in_range(sizes[1], 384 << 10, 512 << 10);
}

static double noisy(double time)
{
    return time * (1 + 0.1 * drand48());
}

static void finds_any_count_through_noise(void **state)
{
    (void)state;
    srand48(1);
    for (unsigned units = 1; units <= 300; units++) {
        const unsigned counts[] = {2 * units + 1, 1, units, units + 1, 2 * units, units / 2 + 1};
        Curve groups = {0};
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            curve_add(&groups, counts[i], noisy((double)divide_up(counts[i], units)));
        }
        assert_int_equal(infer_units(&groups).value, units);
    }
    for (unsigned width = 1; width <= 256; width *= 2) {
        Curve spans = {0};
        for (unsigned span = 1; span <= 256; span *= 2) {
            curve_add(&spans, span, noisy(span < width ? 2 : 1));
        }
        // A wave as wide as the group could as well be wider.
        assert_int_equal(infer_simd_width(&spans).value, width < 256 ? width : 0);
    }
}

static void says_unknown_and_does_not_guess(void **state)
{
    (void)state;
    static const Point ramp[] = {{1, 1}, {16, 1.1}, {23, 1.45}, {24, 1.51}, {46, 2.9}, {47, 2.95}};
    static const Point line[] = {{1, 1.4}, {2, 2}, {3, 3}, {4, 4}, {5, 5}};
    static const Point flat[] = {{4, 1}, {8, 1.02}, {16, 1}, {32, 1.01}, {64, 1}};
    static const Point jagged[] = {{1, 2}, {2, 1}, {4, 2}, {8, 1}, {16, 1}};
    double sizes[MOST_CACHES];
    assert_int_equal(infer_units(CURVE(ramp)).value, 0);
    assert_int_equal(infer_units(CURVE(line)).value, 0);
    assert_int_equal(infer_units(CURVE(flat)).value, 0);
    assert_int_equal(infer_units(&(Curve){0}).value, 0);
    assert_int_equal(infer_simd_width(CURVE(jagged)).value, 0);
    assert_int_equal(infer_line_size(CURVE(flat)).value, 0);
    assert_int_equal(infer_cache_sizes(CURVE(flat), sizes), 0);
    assert_int_equal(round_to_lanes(104), 0);
    assert_int_equal(round_to_lanes(0.3), 0);
    assert_int_equal(round_to_lanes(370), 384);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_an_h100),
        cmocka_unit_test(reads_three_levels_of_cache),
        cmocka_unit_test(finds_any_count_through_noise),
        cmocka_unit_test(says_unknown_and_does_not_guess),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
