// What the front end and the host share of printf: its format strings, and the records in its
// buffer.
//
// The buffer is 32-bit words. Word 0 counts those that records have taken, or is more than there
// are if one did not fit. The code in older binaries sets word 1 to say that instead.
//
// A record is its size in words, or 0 to end the list, and then items: the format and each
// argument. An item is a tag and its lanes, in one, two or four words each, low words first. A
// string's tag is followed by its bytes and a NUL, four to a word.
#pragma once

#include "support/util.h"

enum {
    PRINTF_USED_WORD = 0,
    PRINTF_OVERFLOW_WORD = 1,
    PRINTF_FIRST_RECORD = 4,
    PRINTF_FIELD_LIMIT = 1 << 16, // of a width or a precision
};

typedef enum PrintfKind {
    PRINTF_STRING,
    PRINTF_SIGNED,
    PRINTF_UNSIGNED,
    PRINTF_FLOAT,
} PrintfKind;

static inline uint32_t printf_tag(PrintfKind kind, unsigned lane_size, unsigned lane_count)
{
    return kind | lane_size << 8 | lane_count << 16;
}

typedef struct PrintfSpecifier {
    char flags[6];
    int width;           // 0 if there is none
    int precision;       // negative if there is none
    unsigned lane_count; // 1 unless it is for a vector
    unsigned lane_size;  // as a length modifier gives it, or 0
    char conversion;     // 0 if the specifier is not valid
    const char *end;
} PrintfSpecifier;

// `text` is at a percent sign.
PrintfSpecifier printf_read_specifier(const char *text);
bool printf_converts_float(const PrintfSpecifier *specifier);
