// The benchmarks: their sizes, their work, and what each element of their result should be.
#pragma once

#include <stddef.h>

typedef struct Case {
    const char *name;
    int n;
    size_t input_count; // floats in each input
    size_t output_count;
    size_t global_size[2]; // all 0 for the product that CLBlast launches itself
    size_t local_size[2];  // 0 leaves it to the driver
    double bytes;          // that must cross the memory bus
    double operations;     // of arithmetic; a multiply-add is two
    double (*expected)(const float *a, const float *b, size_t n, size_t index);
} Case;

enum {
    CASE_COUNT = 9,
};

extern const Case cases[CASE_COUNT];
extern const char case_source[];
