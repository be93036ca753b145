// Option strings: quoting, implied options, and what each stage refuses.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "compiler/front/opencl_c/options.h"

static int create_arena(void **state)
{
    *state = arena_create();
    return *state == NULL;
}

static int destroy_arena(void **state)
{
    arena_destroy(*state);
    return 0;
}

static BuildOptions parse(Arena *arena, const char *text, BuildStage stage)
{
    BuildOptions options;
    Text log = {.arena = arena};
    assert_true(build_options_parse(arena, text, stage, &options, &log));
    return options;
}

static void macros_and_folders_may_be_quoted(void **state)
{
    static const char *const macros[] = {
        "A", "B=2", "T=unsigned int", "S=\"x y\"", "C='c'", "F(a, b)=a+b", "A",
    };
    BuildOptions options = parse(*state,
                                 " -DA -D B=2\n-DT=\"unsigned int\" -DS=\\\"x\\ y\\\" -DC='c' "
                                 "-D 'F(a, b)=a+b' -UA -I \"my folder\" -Iother",
                                 STAGE_BUILD);
    assert_int_equal(options.macros.count, COUNT_OF(macros));
    for (size_t i = 0; i < COUNT_OF(macros); i++) {
        assert_string_equal(options.macros.items[i].text, macros[i]);
        assert_int_equal(options.macros.items[i].is_undefine, i == COUNT_OF(macros) - 1);
    }
    assert_string_equal(options.include_folders.items[0], "my folder");
    assert_string_equal(options.include_folders.items[1], "other");
}

static void relaxed_maths_implies_the_weaker_options(void **state)
{
    BuildOptions options = parse(*state, "-cl-fast-relaxed-math -cl-std=CL3.0 -g", STAGE_COMPILE);
    assert_true(options.unsafe_math && options.finite_math_only);
    assert_true(options.no_signed_zeros && options.mad_enable);
    assert_int_equal(options.language_version, 300);
    assert_int_equal(parse(*state, NULL, STAGE_BUILD).language_version, 120);
    assert_true(parse(*state, "-create-library -enable-link-options", STAGE_LINK).create_library);
}

static void wrong_options_are_named(void **state)
{
    static const struct {
        BuildStage stage;
        const char *text;
        const char *message;
    } cases[] = {
        {STAGE_BUILD, "-cl-mad-enabled", "'-cl-mad-enabled' is not an option of the compiler"},
        {STAGE_BUILD, "-cl-std=CL4.0", "'-cl-std=CL4.0' is not"},
        {STAGE_BUILD, "-create-library", "'-create-library' is not"},
        {STAGE_BUILD, "-w -D", "'-D' needs a value"},
        {STAGE_BUILD, "-I \"open", "never closed"},
        {STAGE_LINK, "-DA", "'-DA' is not an option of the linker"},
        {STAGE_LINK, "-enable-link-options", "needs '-create-library'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        BuildOptions options;
        Text log = {.arena = *state};
        assert_false(build_options_parse(*state, cases[i].text, cases[i].stage, &options, &log));
        assert_non_null(strstr(text_string(&log), cases[i].message));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(macros_and_folders_may_be_quoted),
        cmocka_unit_test(relaxed_maths_implies_the_weaker_options),
        cmocka_unit_test(wrong_options_are_named),
    };
    return cmocka_run_group_tests(tests, create_arena, destroy_arena);
}
