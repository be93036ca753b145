// Programs of any size, from a few pieces of text.
#pragma once

#include "support/text.h"

// start, `opening` repeated, middle, `closing` repeated, end. In a repeated piece, @ stands for the
// repeat's number and ` for the next one; elsewhere @ is the number of repeats.
typedef struct Pattern {
    const char *start, *opening, *middle, *closing, *end;
} Pattern;

// The body of a kernel with `int x = 0`, and `p` pointing at ints that count from 0.
#define KERNEL_START "kernel void k(global int *p, global int *out) { int x = p[0]; "
#define KERNEL_END " *out = x; }"

// Each of these makes a kernel `k` that stores 1. A NULL start ends a list.
extern const Pattern chains[]; // have no limit of their own
extern const Pattern nests[];

const char *pattern_text(Arena *arena, const Pattern *pattern, unsigned count);
