#include "case_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/map.h"

struct Runner {
    Arena *arena;
    const CaseKind *kind;
    char **arguments;
    bool updates;
    Map steps_run; // by name
    unsigned case_count;
    unsigned failure_count;
};

static char *read_file(Arena *arena, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        arena_fail(arena, "cannot read %s", path);
    }
    char *contents = NULL;
    size_t capacity = 0;
    bool is_empty = getdelim(&contents, &capacity, '\0', file) <= 0;
    fclose(file);
    char *copy = arena_copy_string(arena, is_empty ? "" : contents);
    free(contents);
    return copy;
}

WordList words_after(Arena *arena, const CaseText *text, const char *marker)
{
    WordList list = {0};
    for (const char *line = strstr(text->input, marker); line; line = strstr(line, marker)) {
        line += strlen(marker);
        char *words = arena_copy_text(arena, line, strcspn(line, "\n"));
        for (char *word; (word = strtok_r(words, " \r", &words));) {
            ARRAY_PUSH(arena, &list, word);
        }
    }
    return list;
}

void note_step(CaseText *text, const char *name)
{
    map_put_string(text->runner->arena, &text->runner->steps_run, name, text->runner);
}

static void run_case(Arena *arena, void *context)
{
    CaseText *text = context;
    const CaseKind *kind = text->runner->kind;
    kind->run(arena, text);
    if (text->function) {
        bool is_same = strcmp(text->function, kind->reprint(arena, text->input)) == 0;
        text->actual = is_same ? " no change\n" : text_format(arena, "\n%s", text->function);
    }
}

// An expected function may have names and comments of its own.
static void compare_functions(Arena *arena, void *context)
{
    CaseText *text = context;
    const char *expected = text->runner->kind->reprint(arena, text->expected);
    text->matches = strcmp(expected, text->function) == 0;
}

static void check_case(Runner *runner, CaseText *text)
{
    Arena *arena = runner->arena;
    if (arena_guard(arena, run_case, text) != ARENA_OK) {
        text->actual = text_format(arena, " failure: %s\n", arena_failure_reason(arena));
    }
    text->matches = strcmp(text->expected, text->actual) == 0;
    if (!text->matches && text->function) {
        arena_guard(arena, compare_functions, text);
    }
    runner->case_count++;
}

// A case ends at the first empty line after its `; expect`.
static void run_file(Runner *runner, const char *path)
{
    static const char marker[] = "\n; expect";
    Arena *arena = runner->arena;
    const char *contents = read_file(arena, path);
    Text updated = {.arena = arena};
    for (const char *start = contents; *start;) {
        const char *middle = strstr(start, marker);
        if (!middle) {
            arena_fail(arena, "%s: the last case has no '; expect'", path);
        }
        const char *expected = middle + strlen(marker);
        const char *gap = strstr(expected, "\n\n");
        const char *end = gap ? gap + 1 : expected + strlen(expected);
        CaseText text = {.runner = runner,
                         .input = arena_copy_text(arena, start, (size_t)(middle - start)),
                         .expected = arena_copy_text(arena, expected, (size_t)(end - expected))};
        check_case(runner, &text);
        if (!text.matches && !runner->updates) {
            printf("%s: this case\n%s\n; gave%s\n", path, text.input, text.actual);
            runner->failure_count++;
        }
        text_printf(&updated, "%s%s%s", text.input, marker,
                    text.matches ? text.expected : text.actual);
        start = end;
    }
    if (runner->updates && strcmp(contents, text_string(&updated)) != 0) {
        FILE *file = fopen(path, "w");
        if (!file || fputs(text_string(&updated), file) < 0 || fclose(file) != 0) {
            arena_fail(arena, "cannot write %s", path);
        }
        printf("updated %s\n", path);
    }
}

static void require_cases(Runner *runner, const char *header)
{
    const char *prefix = runner->kind->prefix;
    const char *head = runner->kind->head;
    const char *text = read_file(runner->arena, header);
    while ((text = strstr(text, prefix))) {
        text += strlen(prefix);
        size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
        const char *name = arena_copy_text(runner->arena, text, length);
        if (strncmp(text + length, head, strlen(head)) == 0 &&
            !map_get_string(&runner->steps_run, name)) {
            printf("%s: no case runs%s%s\n", header, prefix, name);
            runner->failure_count++;
        }
    }
}

static void run_all(Arena *arena, void *context)
{
    Runner runner = *(Runner *)context;
    for (char **argument = runner.arguments; *argument; argument++) {
        const char *extension = strrchr(*argument, '.');
        if (strcmp(*argument, "--update") == 0) {
            runner.updates = true;
        } else if (extension && strcmp(extension, ".h") == 0) {
            require_cases(&runner, *argument);
        } else {
            run_file(&runner, *argument);
        }
    }
    printf("%u cases\n", runner.case_count);
    if (runner.failure_count > 0 || runner.case_count == 0) {
        arena_fail(arena, "%u failures", runner.failure_count);
    }
}

int run_case_files(char **arguments, const CaseKind *kind)
{
    Arena *arena = arena_create();
    bool passed =
        arena_guard(arena, run_all, &(Runner){arena, kind, .arguments = arguments}) == ARENA_OK;
    if (!passed) {
        printf("%s\n", arena_failure_reason(arena));
    }
    arena_destroy(arena);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
