// Runs the cases of README.md:
//
//     test_pass_cases [--update] FILE.ir... [HEADER.h...]
//
// It also fails if a pass that one of the headers declares was run by none of the cases.
#include <stdlib.h>
#include <string.h>

#include "case_file.h"
#include "compiler/ir/text_form.h"
#include "compiler/ir/validate.h"
#include "steps.h"

static PassStep *steps;

void register_step(PassStep *step)
{
    step->next = steps;
    steps = step;
}

static void add_argument(PassCase *test, const char *word)
{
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

static void run_step(PassCase *test, CaseText *text, char *word)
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
    note_step(text, name);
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

static const char *reprint(Arena *arena, const char *function)
{
    return printed(arena, ir_parse_function(arena, function));
}

static void run_case(Arena *arena, CaseText *text)
{
    PassCase test = {.arena = arena, .report = {.arena = arena}};
    test.function = ir_parse_function(arena, text->input);
    test.kernel =
        arena_copy(arena, &(IrKernel){.name = "k", .entry = test.function}, sizeof(IrKernel));
    if (!ir_contains(&test.function->body, IR_LABEL)) {
        require_valid(&test, "parsing"); // with labels, it is valid only once it is structured
    }
    WordList arguments = words_after(arena, text, "; arguments:");
    for (size_t i = 0; i < arguments.count; i++) {
        add_argument(&test, arguments.items[i]);
    }
    WordList names = words_after(arena, text, "; passes:");
    for (size_t i = 0; i < names.count; i++) {
        run_step(&test, text, names.items[i]);
    }
    if (test.report.length > 0) {
        text->actual = text_format(arena, "\n%s", text_string(&test.report));
        return;
    }
    text->function = printed(arena, test.function);
}

int main(int argc, char **argv)
{
    (void)argc;
    return run_case_files(argv + 1, &(CaseKind){run_case, reprint, " pass_", "(IrFunction *"});
}
