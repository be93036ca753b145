// Runs the cases of README.md:
//
//     test_pass_cases [--update] FILE.ir... [HEADER.h...]
//
// It also fails if a pass that one of the headers declares was run by none of the cases.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/text_form.h"
#include "compiler/ir/validate.h"
#include "steps.h"

typedef struct Runner {
    Arena *arena;
    bool updates;
    Map steps_run; // by name
    unsigned case_count;
    unsigned failure_count;
} Runner;

typedef struct CaseText {
    Runner *runner;
    const char *input;    // up to the `; expect` line
    const char *expected; // what follows those words
    const char *actual;   // in the same form
    const char *function; // as the steps left it, unless they reported or failed
    bool matches;
} CaseText;

static PassStep *steps;

void register_step(PassStep *step)
{
    step->next = steps;
    steps = step;
}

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

// Calls `take` for each word of each line that starts with `marker`.
static void for_each_word(PassCase *test, const CaseText *text, const char *marker,
                          void (*take)(PassCase *test, Runner *runner, char *word))
{
    for (const char *line = strstr(text->input, marker); line; line = strstr(line, marker)) {
        line += strlen(marker);
        char *words = arena_copy_text(test->arena, line, strcspn(line, "\n"));
        for (char *word; (word = strtok_r(words, " \r", &words));) {
            take(test, text->runner, word);
        }
    }
}

static void add_argument(PassCase *test, Runner *runner, char *word)
{
    (void)runner;
    static const IrArgument kinds[] = {
        {.name = "value", .kind = IR_ARGUMENT_VALUE, .size = 8},
        {.name = "global", .kind = IR_ARGUMENT_BUFFER, .size = 8, .space = IR_GLOBAL},
        {.name = "constant", .kind = IR_ARGUMENT_BUFFER, .size = 8, .space = IR_CONSTANT_SPACE},
        {.name = "local", .kind = IR_ARGUMENT_LOCAL, .size = 8, .space = IR_LOCAL},
        {.name = "image", .kind = IR_ARGUMENT_IMAGE, .size = 40, .space = IR_GLOBAL},
        {.name = "sampler", .kind = IR_ARGUMENT_SAMPLER, .size = 8},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(kinds[i].name, word) == 0) {
            IrArgument argument = kinds[i];
            argument.offset = test->kernel->argument_block_size;
            test->kernel->argument_block_size += argument.size;
            ARRAY_PUSH(test->arena, &test->kernel->arguments, argument);
            return;
        }
    }
    arena_fail(test->arena, "no kind of argument is called '%s'", word);
}

static void require_valid(const PassCase *test, const char *when)
{
    const char *fault = ir_validate(test->arena, test->function);
    if (fault) {
        arena_fail(test->arena, "after %s: %s", when, fault);
    }
}

static void run_step(PassCase *test, Runner *runner, char *word)
{
    const char *name = strsep(&word, "=");
    for (size_t i = 0; i < COUNT_OF(test->words); i++) {
        test->words[i] = word ? strsep(&word, ",") : "";
        test->numbers[i] = (uint32_t)strtoul(test->words[i], NULL, 0);
    }
    PassStep *step = steps;
    while (step && strcmp(step->name, name) != 0) {
        step = step->next;
    }
    if (!step) {
        arena_fail(test->arena, "no step is called '%s'", name);
    }
    map_put_string(test->arena, &runner->steps_run, step->name, step);
    step->run(test);
    require_valid(test, name);
}

static const char *printed(Arena *arena, const IrFunction *function)
{
    for (size_t i = 0; i < function->variables.count; i++) {
        function->variables.items[i]->name = ""; // the parser takes a name for a comment
    }
    Text text = {.arena = arena};
    ir_print_function(function, &text);
    return text_string(&text);
}

static void run_case(Arena *arena, void *context)
{
    CaseText *text = context;
    PassCase test = {.arena = arena, .report = {.arena = arena}};
    test.function = ir_parse_function(arena, text->input);
    test.kernel =
        arena_copy(arena, &(IrKernel){.name = "k", .entry = test.function}, sizeof(IrKernel));
    if (!ir_contains(&test.function->body, IR_LABEL)) {
        require_valid(&test, "parsing"); // with labels, it is valid only once it is structured
    }
    for_each_word(&test, text, "; arguments:", add_argument);
    for_each_word(&test, text, "; passes:", run_step);
    if (test.report.length > 0) {
        text->actual = text_format(arena, "\n%s", text_string(&test.report));
        return;
    }
    text->function = printed(arena, test.function);
    bool is_same =
        strcmp(text->function, printed(arena, ir_parse_function(arena, text->input))) == 0;
    text->actual = is_same ? " no change\n" : text_format(arena, "\n%s", text->function);
}

// An expected function may have names and comments of its own.
static void compare_functions(Arena *arena, void *context)
{
    CaseText *text = context;
    const char *expected = printed(arena, ir_parse_function(arena, text->expected));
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
    static const char prefix[] = " pass_";
    static const char head[] = "(IrFunction *";
    const char *text = read_file(runner->arena, header);
    while ((text = strstr(text, prefix))) {
        text += strlen(prefix);
        size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
        const char *name = arena_copy_text(runner->arena, text, length);
        if (strncmp(text + length, head, strlen(head)) == 0 &&
            !map_get_string(&runner->steps_run, name)) {
            printf("%s: no case runs pass_%s\n", header, name);
            runner->failure_count++;
        }
    }
}

static void run_all(Arena *arena, void *arguments)
{
    Runner runner = {.arena = arena};
    for (char **argument = arguments; *argument; argument++) {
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

int main(int argc, char **argv)
{
    (void)argc;
    Arena *arena = arena_create();
    bool passed = arena_guard(arena, run_all, argv + 1) == ARENA_OK;
    if (!passed) {
        printf("%s\n", arena_failure_reason(arena));
    }
    arena_destroy(arena);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
