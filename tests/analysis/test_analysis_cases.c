// Checks what the analyses say about IR text. A case file has any number of functions, with one
// instruction a line. A comment such as `; range: 0..9 | shape: uniform` at the end of a line gives
// the answers for that instruction, or for the function on its first line.
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "compiler/analysis/loop_bound.h"
#include "compiler/analysis/observations.h"
#include "compiler/analysis/origin.h"
#include "compiler/analysis/private_layout.h"
#include "compiler/analysis/runs.h"
#include "compiler/analysis/shape.h"
#include "compiler/analysis/waiting.h"
#include "compiler/ir/text_form.h"
#include "compiler/ir/validate.h"

enum {
    LARGEST_INTERLEAVED = 1024,
};

typedef struct Subject {
    Arena *arena;
    IrFunction *function;
    RangeAnalysis *ranges;
    const IrInstr *instr; // NULL on the function's own line
} Subject;

static const char *word_if(bool condition, const char *word)
{
    return condition ? word : "";
}

static const char *describe_shape(const Subject *subject, Shape shape)
{
    static const char *const names[] = {"uniform", "strided", "scaled", "varying"};
    return shape.stride
               ? text_format(subject->arena, "%s %" PRId64, names[shape.kind], shape.stride)
               : names[shape.kind];
}

static const char *ask_shape(const Subject *subject)
{
    const Shape *shapes = analyze_shapes(subject->arena, subject->function, SHAPE_X);
    return describe_shape(subject, shapes[subject->instr->id]);
}

static const char *ask_group_shape(const Subject *subject)
{
    const Shape *shapes = analyze_shapes(subject->arena, subject->function, SHAPE_GROUP);
    return describe_shape(subject, shapes[subject->instr->id]);
}

static const char *ask_launch_shape(const Subject *subject)
{
    const Shape *shapes = analyze_shapes(subject->arena, subject->function, SHAPE_LAUNCH);
    return describe_shape(subject, shapes[subject->instr->id]);
}

static const char *ask_across_iterations(const Subject *subject)
{
    const IrInstr *loop = subject->instr->parent->owner;
    return describe_shape(
        subject, shape_across_iterations(subject->function, subject->ranges, loop, subject->instr));
}

static const char *ask_range(const Subject *subject)
{
    Range range = range_of(subject->ranges, subject->instr);
    Range all = range_of_type(subject->instr->type);
    if (range.low == all.low && range.high == all.high) {
        return "any";
    }
    return text_format(subject->arena, "%" PRId64 "..%" PRId64, range.low, range.high);
}

static const char *ask_low_zeros(const Subject *subject)
{
    return text_format(subject->arena, "%u", range_of(subject->ranges, subject->instr).low_zeros);
}

static const char *ask_induction(const Subject *subject)
{
    Induction induction = induction_of(subject->instr);
    return induction.phi ? text_format(subject->arena, "%s%s", ir_ops[induction.op].name,
                                       word_if(induction.is_steady, " steady"))
                         : "";
}

static const char *ask_exits(const Subject *subject)
{
    static const char *const relations[3][2] = {{"<", "<="}, {"!=", "=="}, {">", ">="}};
    LoopInfo loop = analyze_loop(subject->arena, subject->instr);
    Text text = {.arena = subject->arena};
    for (size_t i = 0; i < loop.terminators.count; i++) {
        const Terminator *test = &loop.terminators.items[i];
        text_printf(&text, " %s%s%s%s%s", relations[test->direction + 1][test->leaves_at_limit],
                    word_if(test->is_unsigned, " unsigned"), word_if(test->tests_next, " next"),
                    word_if(test->is_converted, " converted"),
                    word_if(!test->is_decisive, " partly"));
    }
    text_printf(&text, "%s%s", word_if(loop.has_other_tests, " other"),
                word_if(loop.tests_first, " first"));
    return text_string(&text);
}

static const char *ask_iterations(const Subject *subject)
{
    uint64_t count = bound_iterations(subject->ranges, subject->function);
    return count == UNBOUNDED_ITERATIONS ? "" : text_format(subject->arena, "%" PRIu64, count);
}

static const char *ask_observes(const Subject *subject)
{
    Observations seen = observe_kernel(subject->arena, subject->function);
    return text_format(
        subject->arena, "%s%s%s%s%s%s%s%s%s%s", word_if(observes_groups(seen), " groups"),
        word_if(cooperates_in_groups(seen), " cooperation"), word_if(seen.id_dimensions & 1, " x"),
        word_if(seen.id_dimensions & 2, " y"), word_if(seen.reads_group_sizes, " sizes"),
        word_if(seen.uses_local_memory, " local"), word_if(seen.has_barrier, " barrier"),
        word_if(seen.has_meeting, " meeting"), word_if(seen.has_volatile_access, " volatile"),
        word_if(seen.has_loop, " loop"));
}

static const char *ask_waits(const Subject *subject)
{
    IrInstrList loops = find_waiting_loops(subject->arena, subject->function);
    if (loops.count == 0) {
        return "";
    }
    return holds_barrier(loops.items[0]) ? "for other groups" : "for any item";
}

// The bytes that its run covers in a word.
static const char *ask_run(const Subject *subject)
{
    const IrInstr *access = subject->instr;
    const Run *run =
        analyze_runs(subject->arena, subject->function, subject->ranges, 4)[access->id];
    return run ? text_format(subject->arena, "%#x%s%s", run->covered,
                             word_if(run->first == access, " first"),
                             word_if(run->last == access, " last"))
               : "";
}

static unsigned any_bundle(const void *context, const IrInstr *access)
{
    (void)context;
    (void)access;
    return BUNDLE_LIMIT;
}

static const char *ask_bundle(const Subject *subject)
{
    BundleRules rules = {.origins = analyze_origins(subject->arena, subject->function),
                         .most_members = any_bundle};
    const Bundle *bundle =
        analyze_bundles(subject->arena, subject->function, &rules)[subject->instr->id];
    for (unsigned i = 0; bundle && i < bundle->count; i++) {
        if (bundle->members[i] == subject->instr) {
            return text_format(subject->arena, "%u of %u%s", i + 1, bundle->count,
                               word_if(bundle->leader == subject->instr, " leader"));
        }
    }
    return "";
}

static const char *ask_interleaved(const Subject *subject)
{
    IrInstr **origins = analyze_origins(subject->arena, subject->function);
    PrivateLayout layout =
        lay_out_privates(subject->arena, subject->function, origins, LARGEST_INTERLEAVED);
    const PrivatePlace *place = interleaved_place(&layout, subject->instr);
    return place ? text_format(subject->arena, "by %u at %" PRIu64, place->granule, place->offset)
                 : "";
}

// An empty answer is written "none".
static const struct {
    const char *name;
    const char *(*ask)(const Subject *subject);
} questions[] = {
    {"shape", ask_shape},
    {"group_shape", ask_group_shape},
    {"launch_shape", ask_launch_shape},
    {"across_iterations", ask_across_iterations},
    {"range", ask_range},
    {"low_zeros", ask_low_zeros},
    {"induction", ask_induction},
    {"exits", ask_exits},
    {"iterations", ask_iterations},
    {"observes", ask_observes},
    {"waits", ask_waits},
    {"run", ask_run},
    {"bundle", ask_bundle},
    {"interleaved", ask_interleaved},
};

static const char *answer(const Subject *subject, const char *question)
{
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        if (strcmp(questions[i].name, question) == 0) {
            const char *text = questions[i].ask(subject);
            return *text ? text + strspn(text, " ") : "none";
        }
    }
    arena_fail(subject->arena, "there is no question '%s'", question);
}

static void check_comment(const Subject *subject, const char *comment, unsigned line)
{
    for (; comment; comment = strchr(comment + 1, '|')) {
        char question[32];
        char expected[128];
        if (sscanf(comment + 1, " %31[^:]: %127[^|]", question, expected) != 2) {
            arena_fail(subject->arena, "line %u: the comment is no question and answer", line);
        }
        for (size_t length = strlen(expected); length > 0 && expected[length - 1] == ' ';) {
            expected[--length] = '\0';
        }
        const char *found = answer(subject, question);
        if (strcmp(found, expected) != 0) {
            arena_fail(subject->arena, "line %u: %s is '%s', not '%s'", line, question, found,
                       expected);
        }
    }
}

static Subject begin_function(Arena *arena, const char *text)
{
    const char *end = strstr(text, "\n}");
    assert_non_null(end);
    IrFunction *function =
        ir_parse_function(arena, text_format(arena, "%.*s\n}", (int)(end - text), text));
    const char *fault = ir_validate(arena, function);
    if (fault) {
        arena_fail(arena, "%s: %s", function->name, fault);
    }
    ir_renumber(function);
    return (Subject){arena, function, range_analysis_create(arena, (const uint32_t[3]){64, 1, 1}),
                     NULL};
}

static void check_file(Arena *arena, void *contents)
{
    Subject subject = {0};
    char *rest = contents;
    for (unsigned number = 1; rest; number++) {
        if (strncmp(rest, "function", strlen("function")) == 0) {
            subject = begin_function(arena, rest);
        }
        char *line = strsep(&rest, "\n");
        if (!subject.function || strchr(";}@", line[strspn(line, " ")])) {
            continue;
        }
        if (line[0] == ' ') {
            subject.instr = subject.instr ? ir_walk(subject.instr) : subject.function->body.first;
        }
        check_comment(&subject, strchr(line, ';'), number);
    }
}

static void answers_are_as_the_comments_say(void **state)
{
    FILE *file = fopen(*state, "r");
    assert_non_null(file);
    char *contents = NULL;
    size_t capacity = 0;
    assert_true(getdelim(&contents, &capacity, '\0', file) > 0);
    fclose(file);
    Arena *arena = arena_create();
    if (arena_guard(arena, check_file, contents) != ARENA_OK) {
        fail_msg("%s", arena_failure_reason(arena));
    }
    arena_destroy(arena);
    free(contents);
}

int main(int argc, char **argv)
{
    size_t count = (size_t)argc - 1;
    struct CMUnitTest *tests = calloc(count, sizeof *tests);
    for (size_t i = 0; i < count; i++) {
        char *path = argv[i + 1];
        tests[i] = (struct CMUnitTest){path, answers_are_as_the_comments_say, NULL, NULL, path};
    }
    int failures = _cmocka_run_group_tests("analysis cases", tests, count, NULL, NULL);
    free(tests);
    return failures;
}
