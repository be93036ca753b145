// The texts of one compilation, places in them, and messages about those places.
#pragma once

#include "compiler/front/opencl_c/options.h"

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

// A text ready for the lexer: lines are spliced, each ends in '\n' alone, and a NUL follows.
typedef struct SourceSpan {
    const char *text;
    uint32_t length;
    Location start;
} SourceSpan;

enum {
    SOURCE_SIZE_LIMIT = 64 << 20, // of all texts together, counting each inclusion
};

SourceSpan sources_add(Sources *sources, const char *name, const char *text, size_t length,
                       bool is_library);

// Gives the line after the one at `location` this number, and this file's name unless it is NULL.
void sources_renumber(Sources *sources, Location location, uint32_t line, const char *file);

// Each writes "file:line:col: error: ...", the line and a caret. Too many errors fail the arena.
void report_error(Sources *sources, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
void report_warning(Sources *sources, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
void report_note(Sources *sources, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
// An error that fails the arena at once.
_Noreturn void report_fatal(Sources *sources, Location location, const char *format, ...)
    PRINTF_LIKE(3, 4);
unsigned sources_error_count(const Sources *sources);
