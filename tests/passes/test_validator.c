// Unsound functions are refused, each for its own reason.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "compiler/ir/text_form.h"
#include "compiler/ir/validate.h"

static const struct {
    const char *body;
    const char *fault;
} faults[] = {
    {"%a = add i32 i32:1, i64:1", "wrong types"},
    {"%a = trunc i64 i32:1", "wrong types"},
    {"%a = add i32 i32:1", "number of operands"},
    {"%a = add i32 %b, %b\n %b = argument.0 i32", "out of scope"},
    {"if bool:1 { %a = argument.0 i32 }\n %b = add i32 %a, %a", "out of scope"},
    {"loop {} body { if bool:1 { exit bool:1 } }", "cannot stand there"},
    {"loop {} body { exit bool:1 } results { %r = result i32 i32:1, i32:2 }", "each way out"},
    {"loop {} body { exit bool:1\n %a = argument.0 i32 } results { %r = result i32 %a }",
     "out of scope"},
    {"%a = load bool global align 1 ptr:0", "wrong types"},
    {"goto.1", "cannot stand there"},
};

static void check_faults(Arena *arena, void *context)
{
    (void)context;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *text = text_format(arena, "function f {\n%s\n}", faults[i].body);
        const char *fault = ir_validate(arena, ir_parse_function(arena, text));
        if (!fault || !strstr(fault, faults[i].fault)) {
            fail_msg("%s\ngave: %s", text, fault ? fault : "no fault");
        }
    }
}

static void unsound_functions_are_refused(void **state)
{
    (void)state;
    Arena *arena = arena_create();
    assert_int_equal(arena_guard(arena, check_faults, NULL), ARENA_OK);
    arena_destroy(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(unsound_functions_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
