// Reads a Matrix Market file, plain or gzipped, into its entries.
#pragma once

#include "support/util.h"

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
    bool is_symmetric; // only one triangle is stored
    Entry *entries;    // the caller frees them
    size_t count;
    size_t capacity;
} EntryFile;

// Prints the cause, with the line where there is one, and returns false if the file is unusable.
bool read_entries(const char *path, EntryFile *file);

bool add_entry(EntryFile *file, Entry entry);

// Prints "anycl: PATH:LINE: ..." and returns false. Line 0 is left out.
bool file_error(const EntryFile *file, uint32_t line, const char *format, ...) PRINTF_LIKE(3, 4);
