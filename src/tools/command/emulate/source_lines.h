// Splits a program's source into lines, and tells which function each belongs to.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct SourceLine {
    const char *text;
    size_t length;
    unsigned function; // counted from 1; 0 for a line between functions
    bool is_head;      // it comes before the function's body, or opens that
} SourceLine;

typedef struct SourceLines {
    SourceLine *items; // for the caller to free
    size_t count;
} SourceLines;

// Functions are found by their braces alone. Where macros unbalance those, neighbours are joined.
SourceLines source_lines_split(const char *text);
