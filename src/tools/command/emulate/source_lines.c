#include "tools/command/emulate/source_lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Scanner {
    bool is_in_comment;
    bool is_in_directive;
    unsigned depth;
} Scanner;

static const char *skip_literal(const char *at, const char *end)
{
    char quote = *at++;
    while (at < end && *at != quote) {
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    }
    return at;
}

// Follows the braces. Returns the line's last character of code, or 0 if it has none.
static char scan_line(Scanner *scanner, const char *at, const char *end)
{
    scanner->is_in_directive |= !scanner->is_in_comment && at[strspn(at, " \t")] == '#';
    char last = '\0';
    for (; at < end; at++) {
        if (scanner->is_in_comment) {
            scanner->is_in_comment = strncmp(at, "*/", 2) != 0;
            at += !scanner->is_in_comment;
        } else if (strncmp(at, "/*", 2) == 0) {
            scanner->is_in_comment = true;
            at++;
        } else if (strncmp(at, "//", 2) == 0) {
            break;
        } else if (*at == '"' || *at == '\'') {
            last = *at;
            at = skip_literal(at, end - 1);
        } else if (!isspace((unsigned char)*at)) {
            last = *at;
            scanner->depth += !scanner->is_in_directive && last == '{';
            scanner->depth -= !scanner->is_in_directive && last == '}' && scanner->depth > 0;
        }
    }
    bool was_in_directive = scanner->is_in_directive;
    scanner->is_in_directive &= last == '\\';
    return (char)(was_in_directive ? '\0' : last);
}

SourceLines source_lines_split(const char *text)
{
    size_t most = 1;
    for (const char *at = strchr(text, '\n'); at; at = strchr(at + 1, '\n')) {
        most++;
    }
    SourceLines lines = {.items = calloc(most, sizeof(SourceLine))};
    Scanner scanner = {0};
    unsigned function = 1;
    while (lines.items && *text) {
        size_t length = strcspn(text, "\n");
        bool is_outside = scanner.depth == 0;
        char last = scan_line(&scanner, text, text + length);
        lines.items[lines.count++] =
            (SourceLine){text, length, is_outside && !last ? 0 : function, is_outside};
        function += scanner.depth == 0 && (last == '}' || last == ';');
        text += length + (text[length] == '\n');
    }
    return lines;
}
