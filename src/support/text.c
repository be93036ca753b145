#include "support/text.h"

#include <stdio.h>
#include <string.h>

static void reserve(Text *text, size_t extra)
{
    size_t needed = text->length + extra + 1;
    if (needed <= text->capacity) {
        return;
    }
    text->capacity = MAX(needed, 2 * text->capacity);
    char *larger = arena_alloc(text->arena, text->capacity);
    if (text->length) {
        memcpy(larger, text->data, text->length);
    }
    text->data = larger;
}

void text_append_bytes(Text *text, const void *bytes, size_t size)
{
    reserve(text, size);
    if (size) {
        memcpy(text->data + text->length, bytes, size);
    }
    text->length += size;
    text->data[text->length] = '\0';
}

void text_append(Text *text, const char *string)
{
    text_append_bytes(text, string, strlen(string));
}

void text_vprintf(Text *text, const char *format, va_list arguments)
{
    char short_text[256];
    va_list attempt;
    va_copy(attempt, arguments);
    int length = vsnprintf(short_text, sizeof short_text, format, attempt);
    va_end(attempt);
    if (length < (int)sizeof short_text) {
        text_append_bytes(text, short_text, (size_t)MAX(length, 0));
        return;
    }
    reserve(text, (size_t)length);
    vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text)
{
    return text->data ? text->data : "";
}

char *text_format(Arena *arena, const char *format, ...)
{
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

bool text_has_word(const char *list, const char *word, size_t length)
{
    while (list && *list != '\0') {
        size_t word_length = strcspn(list, " ");
        if (word_length == length && memcmp(list, word, length) == 0) {
            return true;
        }
        list += word_length + strspn(list + word_length, " ");
    }
    return false;
}
