// Cuts the output of clinfo into labels and values, however it was saved or pasted.
#pragma once

#include "support/arena.h"

typedef struct Line {
    const char *label; // empty where the line continues a list
    const char *value;
    size_t indent;
    unsigned number;
} Line;

typedef struct Lines {
    const Line *first;
    const Line *end;
} Lines;

Lines clinfo_lines(Arena *arena, const char *text, size_t length);
