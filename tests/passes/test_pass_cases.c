// Runs passes on IR text. A case names its passes in a `; passes:` line, and has the function that
// they must give after a `; expect` line. Values may have any names.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "compiler/ir/text_form.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/passes.h"

static void run_step(IrFunction *function, Variant *variant, const char *name)
{
    if (strcmp(name, "distinct_buffers") == 0) {
        variant->launch.distinct_buffers = true;
    } else if (strcmp(name, "narrow") == 0) {
        variant->launch.narrow_ids = true;
        pass_specialize_launch(function, &variant->launch);
        pass_narrow_offsets(function);
    } else if (strcmp(name, "promote_variables") == 0) {
        pass_promote_variables(function);
    } else if (strcmp(name, "simplify") == 0) {
        pass_simplify(function, &variant->launch);
    } else if (strcmp(name, "forward_loads") == 0) {
        pass_forward_loads(function, &variant->launch);
    } else if (strcmp(name, "remove_dead_code") == 0) {
        pass_remove_dead_code(function);
    } else if (strcmp(name, "flatten_ifs") == 0) {
        pass_flatten_ifs(function);
    } else if (strcmp(name, "hoist_invariants") == 0) {
        pass_hoist_invariants(function, &variant->launch);
    } else if (strcmp(name, "unroll_loops") == 0) {
        pass_unroll_loops(function, &variant->options);
    } else if (strcmp(name, "merge_two_rows") == 0) {
        pass_merge_items(function, &variant->launch, 1, 2, MERGE_ADJACENT);
    } else if (strcmp(name, "optimize") == 0) {
        optimize_function(function, variant);
    } else {
        fail_msg("no pass is called '%s'", name);
    }
}

static const char *printed(Arena *arena, const IrFunction *function)
{
    Text text = {.arena = arena};
    ir_print_function(function, &text);
    return text_string(&text);
}

static char *after_marker(Arena *arena, char *text, const char *marker)
{
    char *found = strstr(text, marker);
    if (!found) {
        arena_fail(arena, "the case has no '%s'", marker);
    }
    return found + strlen(marker);
}

static void check_case(Arena *arena, void *contents)
{
    IrFunction *function = ir_parse_function(arena, contents);
    IrFunction *expected = ir_parse_function(arena, after_marker(arena, contents, "; expect"));
    char *steps = after_marker(arena, contents, "; passes:");
    steps[strcspn(steps, "\n")] = '\0';
    Variant variant = {0};
    for (char *step = strtok(steps, " \r"); step; step = strtok(NULL, " \r")) {
        run_step(function, &variant, step);
        const char *fault = ir_validate(arena, function);
        if (fault) {
            arena_fail(arena, "after %s: %s", step, fault);
        }
    }
    const char *result = printed(arena, function);
    if (strcmp(result, printed(arena, expected)) != 0) {
        fputs(result, stderr);
        arena_fail(arena, "the passes gave the function above");
    }
}

static void case_gives_the_expected_function(void **state)
{
    FILE *file = fopen(*state, "r");
    assert_non_null(file);
    char *contents = NULL;
    size_t capacity = 0;
    assert_true(getdelim(&contents, &capacity, '\0', file) > 0);
    fclose(file);
    Arena *arena = arena_create();
    if (arena_guard(arena, check_case, contents) != ARENA_OK) {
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
        tests[i] = (struct CMUnitTest){path, case_gives_the_expected_function, NULL, NULL, path};
    }
    int failures = _cmocka_run_group_tests("pass cases", tests, count, NULL, NULL);
    free(tests);
    return failures;
}
