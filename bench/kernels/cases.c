#include "cases.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

const char case_source[] = {
#include "bench_cases.inc"
};

static double triad(const float *a, const float *b, size_t n, size_t index)
{
    return index < n ? a[index] + 3.0 * b[index] : 0;
}

static double polynomial(const float *a, const float *b, size_t n, size_t index)
{
    double sum = 0;
    for (size_t k = 0; k < n; k++) {
        sum = sum * a[index] + b[k];
    }
    return sum;
}

static double transpose(const float *a, const float *b, size_t n, size_t index)
{
    (void)b;
    return a[index % n * n + index / n];
}

static double convolution(const float *a, const float *b, size_t n, size_t index)
{
    double sum = 0;
    for (size_t k = 0; k < 25; k++) {
        size_t x = index % n + k % 5;
        size_t y = index / n + k / 5;
        sum += (double)b[k] * a[(y < n ? y : n - 1) * n + (x < n ? x : n - 1)];
    }
    return sum;
}

static double reduction(const float *a, const float *b, size_t n, size_t index)
{
    (void)b;
    double sum = 0;
    for (size_t k = 0; k < n; k++) {
        sum += a[index * n + k];
    }
    return sum;
}

static double nearest_centre(const float *a, const float *b, size_t n, size_t index)
{
    double nearest = INFINITY;
    for (size_t k = 0; k < n; k++) {
        double square = 0;
        for (size_t axis = 0; axis < 4; axis++) {
            square += pow((double)a[4 * index + axis] - b[4 * k + axis], 2);
        }
        nearest = fmin(nearest, square);
    }
    return nearest;
}

static double hash(const float *a, const float *b, size_t n, size_t index)
{
    (void)b;
    uint32_t bits = 0;
    memcpy(&bits, &a[index], sizeof bits);
    for (size_t round = 0; round < n; round++) {
        uint32_t product = bits * 0x9e3779b1U;
        bits = (product << 13 | product >> 19) ^ bits >> 7;
    }
    return bits >> 8;
}

static double waves(const float *a, const float *b, size_t n, size_t index)
{
    (void)n;
    return 2 + sin(20.0 * a[index]) * exp(-(double)b[index]);
}

static double matrix_product(const float *a, const float *b, size_t n, size_t index)
{
    double sum = 0;
    for (size_t k = 0; k < n; k++) {
        sum += (double)a[index / n * n + k] * b[k * n + index % n];
    }
    return sum;
}

enum {
    M = 1 << 20
};

const Case cases[CASE_COUNT] = {
    {"triad", 16 * M, 16 * M, 16 * M, {16 * M, 1}, {0}, 192.0 * M, 32.0 * M, triad},
    {"polynomial", 256, M, M, {M, 1}, {0}, 8.0 * M, 512.0 * M, polynomial},
    {"transpose", 4096, 16 * M, 16 * M, {4096, 4096}, {16, 16}, 128.0 * M, 0, transpose},
    {"convolution", 2048, 4 * M, 4 * M, {2048, 2048}, {0}, 32.0 * M, 200.0 * M, convolution},
    {"reduction", 4096, 16 * M, 4096, {4096 * 128, 1}, {128, 1}, 64.0 * M, 16.0 * M, reduction},
    {"nearest_centre", 64, 4 * M, M, {M, 1}, {0}, 20.0 * M, 768.0 * M, nearest_centre},
    {"hash", 64, M, M, {M, 1}, {0}, 8.0 * M, 256.0 * M, hash},
    {"waves", 0, 4 * M, 4 * M, {4 * M, 1}, {0}, 48.0 * M, 0, waves},
    {"clblast_xgemm", 1024, M, M, {0}, {0}, 12.0 * M, 2048.0 * M, matrix_product},
};
