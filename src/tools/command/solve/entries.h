// Reads the entries of a Matrix Market file, or of a right-hand side in plain columns.
#pragma once

#include "support/util.h"
#include "tools/command/solve/input.h"

enum {
    MOST_ENTRIES = 1000000000, // twice this, for both triangles, fits the solver's ints
};

typedef struct Entry {
    int32_t row; // from 0
    int32_t column;
    double value;
    uint32_t line;
    bool is_mirrored; // made from the other triangle, not read
} Entry;

typedef struct EntryFile {
    const char *path;
    size_t rows;
    size_t columns;
    // If only one triangle is stored, the other is this times its transpose: 1 or -1. Otherwise 0.
    int mirror;
    Entry *entries; // the caller frees them
    size_t count;
    size_t capacity;
} EntryFile;

// Prints the cause, with the line where there is one, and returns false if the file is unusable.
bool read_entries(const char *path, Member member, EntryFile *file);

bool add_entry(EntryFile *file, Entry entry);

// Prints "anycl: PATH:LINE: ..." and returns false. Line 0 is left out.
bool file_error(const EntryFile *file, uint32_t line, const char *format, ...) PRINTF_LIKE(3, 4);
