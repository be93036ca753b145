// Both of the usual clinfo's forms are lines of a label, two or more spaces, and a value.
#include "emulator/profile/clinfo_lines.h"

#include <ctype.h>
#include <string.h>

#include "emulator/profile/amd_clinfo.h"

enum {
    VALUE_COLUMN = 40, // a line that is blank up to here continues a list
};

// Windows shells redirect to UTF-16. What clinfo prints is ASCII.
static char *decode(Arena *arena, const char *text, size_t length)
{
    bool is_wide = length >= 2 && memcmp(text, "\xff\xfe", 2) == 0;
    size_t start = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    char *decoded = arena_alloc(arena, length + 1);
    size_t count = 0;
    for (size_t i = is_wide ? 2 : start; i < length; i += is_wide ? 2 : 1) {
        if (!text[i] || (text[i] == '\n' && i > 0 && text[i - (is_wide ? 2 : 1)] == '\r')) {
            continue;
        }
        decoded[count++] = (char)(text[i] == '\r' ? '\n' : text[i]);
    }
    return decoded;
}

// A copy from a terminal has colour codes, and one from a web page has no-break spaces.
static char *undo_pasting(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        size_t code = strncmp(from, "\033[", 2) == 0 ? 2 + strspn(from + 2, "0123456789;") : 0;
        if (code && from[code] == 'm') {
            from += code;
        } else if (strncmp(from, "\xc2\xa0", 2) == 0) {
            *to++ = ' ';
            from++;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return text;
}

static void trim_end(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isblank((unsigned char)text[length - 1])) {
        text[--length] = '\0';
    }
}

static Line split_line(char *text, unsigned number)
{
    if (*text == '[' && strchr(text, ']')) {
        text = strchr(text, ']') + 1; // the raw form's [PLATFORM/DEVICE]
    }
    Line line = {"", "", strspn(text, " "), number};
    text += line.indent;
    if (line.indent >= VALUE_COLUMN) {
        line.value = text;
        return line;
    }
    line.label = text;
    char *gap = strstr(text, strncmp(text, "CL_", 3) == 0 ? " " : "  ");
    if (gap) {
        line.value = gap + strspn(gap, " ");
        *gap = '\0';
    }
    if (strcmp(line.label, "Queue properties (on host)") == 0) {
        line.label = "Queue properties"; // as before OpenCL 2.0
    }
    return line;
}

// Some drivers' strings do end in a space, so spaces are padding only if most lines have them.
static Lines split_lines(Arena *arena, char *text)
{
    size_t capacity = 1;
    size_t padded = 0;
    for (const char *c = text; *c; c++) {
        capacity += *c == '\n';
        padded += isblank((unsigned char)*c) && c[1] == '\n';
    }
    Line *lines = ARENA_ARRAY(arena, Line, capacity);
    unsigned count = 0;
    for (; text; count++) {
        char *line = strsep(&text, "\n");
        if (padded > capacity / 2) {
            trim_end(line);
        }
        lines[count] = split_line(line, count + 1);
    }
    return (Lines){lines, lines + count};
}

Lines clinfo_lines(Arena *arena, const char *text, size_t length)
{
    char *clean = undo_pasting(decode(arena, text, length));
    return is_amd_clinfo(clean) ? amd_clinfo_lines(arena, clean) : split_lines(arena, clean);
}
