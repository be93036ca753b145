// Compiles each file named on the command line. A line with `// error: TEXT` or `// warning: TEXT`
// must get a message that contains the text, and no other line may get any.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "compile_text.h"

typedef ARRAY(const char *) Lines;

static Lines split_lines(Arena *arena, const char *text)
{
    Lines lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        ARRAY_PUSH(arena, &lines, arena_copy_text(arena, text, length));
        text += length + (text[length] != '\0');
    }
    return lines;
}

// `message` starts with its severity, and so does `expected`.
static bool matches(Arena *arena, const char *message, const char *expected)
{
    size_t severity = strcspn(expected, " ") + 1;
    const char *end = strstr(expected, " (not Clang)");
    const char *text = end ? arena_copy_text(arena, expected, (size_t)(end - expected)) : expected;
    return strncmp(message, expected, severity) == 0 && strstr(message, text + severity);
}

static const char *expectation(const char *line)
{
    const char *comment = strstr(line, "// error: ");
    comment = comment ? comment : strstr(line, "// warning: ");
    return comment ? comment + strlen("// ") : NULL;
}

static void file_gets_its_diagnostics(void **state)
{
    const char *path = *state;
    Arena *arena = arena_create();
    const char *source = read_text_file(arena, path);
    assert_non_null(source);
    Outcome outcome = compile_text(arena, source);
    Lines lines = split_lines(arena, source);
    Lines log = split_lines(arena, outcome.log);
    bool *is_met = ARENA_ARRAY(arena, bool, lines.count);
    unsigned faults = 0;
    for (size_t i = 0; i < log.count; i++) {
        if (strncmp(log.items[i], "case:", strlen("case:")) != 0) {
            continue;
        }
        size_t line = strtoul(log.items[i] + strlen("case:"), NULL, 10) - 1;
        const char *expected = line < lines.count ? expectation(lines.items[line]) : NULL;
        if (expected && !is_met[line] && matches(arena, strchr(log.items[i], ' ') + 1, expected)) {
            is_met[line] = true;
        } else {
            print_error("unexpected: %s\n", log.items[i]);
            faults++;
        }
    }
    for (size_t line = 0; line < lines.count; line++) {
        if (expectation(lines.items[line]) && !is_met[line]) {
            print_error("missing: %s:%zu: %s\n", path, line + 1, lines.items[line]);
            faults++;
        }
    }
    if (outcome.status != ARENA_OK || outcome.is_accepted == !!strstr(source, "// error: ")) {
        print_error("wrongly %s:\n%s", outcome.is_accepted ? "accepted" : "refused", outcome.log);
        faults++;
    }
    arena_destroy(arena);
    assert_int_equal(faults, 0);
}

int main(int argc, char **argv)
{
    int failures = 0;
    for (int i = 1; i < argc; i++) {
        const struct CMUnitTest tests[] = {
            {.name = argv[i], .test_func = file_gets_its_diagnostics, .initial_state = argv[i]}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures != 0;
}
