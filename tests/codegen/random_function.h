// Makes a well-defined function of the vector IR from a seed.
#pragma once

#include "compiler/simd/vectorize.h"

enum {
    WINDOW_SIZE = 1024,
    LOG_SIZE = 1 << 16,
};

// The function's parameters. It reads and writes two windows of memory, often at their very ends,
// and leaves many of its values in a log.
enum {
    PARAMETER_LOW_WINDOW,  // it may have an unmapped page before it
    PARAMETER_HIGH_WINDOW, // and this one after it
    PARAMETER_LOG,
    PARAMETER_ZERO, // which hides numbers from the optimiser
    PARAMETER_COUNT,
};

VirFunction *random_function(Arena *arena, uint64_t seed, const VectorTarget *target);

// Fills a window with numbers of all types, many of them at the edges of their ranges.
void fill_at_random(uint8_t *window, uint64_t seed);
