// A growing string, or run of bytes, in an arena. Start one with `Text text = {.arena = arena}`.
#pragma once

#include <stdarg.h>

#include "support/arena.h"

typedef struct Text {
    Arena *arena;
    char *data;
    size_t length;
    size_t capacity;
} Text;

void text_append_bytes(Text *text, const void *bytes, size_t size);
void text_append(Text *text, const char *string);

// "%f" and its kin follow the host program's locale, so generated code must not use them.
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

const char *text_string(const Text *text); // ends in NUL, and is never NULL
char *text_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

// Whether the word is among those that spaces separate in `list`, which may be NULL.
bool text_has_word(const char *list, const char *word, size_t length);
