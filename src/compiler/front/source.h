// The texts of one compilation, places in them, and messages about those places.
#pragma once

#include "compiler/front/options.h"

// An offset into all the texts laid end to end. 0 is nowhere.
typedef uint32_t Location;

typedef struct Place {
    const char *file; // one pointer for each distinct name; follows #line
    uint32_t line;
    uint32_t column;
    bool is_library; // in the built-in library or the predefined macros
} Place;

typedef struct Sources Sources;

Sources *sources_create(Arena *arena, const BuildOptions *options, Text *log);
Place sources_place(Sources *sources, Location location);

// Each writes "file:line:col: error: ...", the line and a caret. Too many errors fail the arena.
void report_error(Sources *sources, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
void report_warning(Sources *sources, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
void report_note(Sources *sources, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
unsigned sources_error_count(const Sources *sources);
