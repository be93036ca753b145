// The values of literals, against those that the C compiler gives.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "compiler/front/opencl_c/literal.h"

typedef struct Fixture {
    Arena *arena;
    BuildOptions options;
    Text log;
    Sources *sources;
} Fixture;

static int set_up(void **state)
{
    Arena *arena = arena_create();
    Fixture *fixture = ARENA_NEW(arena, Fixture);
    fixture->arena = arena;
    fixture->log.arena = arena;
    fixture->sources = sources_create(arena, &fixture->options, &fixture->log);
    *state = fixture;
    return 0;
}

static int tear_down(void **state)
{
    arena_destroy(((Fixture *)*state)->arena);
    return 0;
}

static Token token_of(const char *text)
{
    return (Token){.text = text, .length = (uint32_t)strlen(text)};
}

static NumberLiteral read_number(Fixture *fixture, const char *text)
{
    Token token = token_of(text);
    NumberLiteral number;
    assert_true(literal_number(fixture->sources, &token, &number));
    return number;
}

static void integers_have_their_base_and_suffixes(void **state)
{
    assert_int_equal(read_number(*state, "0").integer.low, 0);
    assert_int_equal(read_number(*state, "0755").integer.low, 0755);
    assert_int_equal(read_number(*state, "0b101").integer.low, 5);
    assert_int_equal(read_number(*state, "0Xe1f").integer.low, 0xe1f);
    assert_int_equal(read_number(*state, "18446744073709551615").integer.low, UINT64_MAX);
    assert_true(read_number(*state, "12").is_decimal);
    assert_true(read_number(*state, "1Lu").has_unsigned_suffix);
    assert_int_equal(read_number(*state, "1ull").long_suffixes, 2);
}

static void floats_are_rounded_once(void **state)
{
    assert_true(read_number(*state, "0.1").real == 0.1);
    assert_true(read_number(*state, "09.5e-1").real == 0.95);
    assert_true(read_number(*state, ".00125E+3").real == 1.25);
    assert_true(read_number(*state, "0x1.8p-1074").real == 0x1.8p-1074);
    assert_true(read_number(*state, "0e99999999999999").real == 0);
    assert_true(read_number(*state, "1e99999999999999").real > 0x1.fffffffffffffp1023);
    assert_int_equal(read_number(*state, "1.F").float_suffix, 'f');

    // Half way between two floats, but for a digit far beyond a double's precision.
    Fixture *fixture = *state;
    const char *text = text_format(fixture->arena, "1.000000059604644775390625%02000df", 1);
    assert_true(read_number(fixture, text).real_as_float == 0x1.000002p0F);
}

static void malformed_numbers_are_refused(void **state)
{
    static const char *const texts[] = {
        "08", "0x",  "0b2",   "1f",    "1lL",   "1uu",
        "1e", "1e+", "0x1.8", "1.2.3", "1.0ff", "340282366920938463463374607431768211456",
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Token token = token_of(texts[i]);
        NumberLiteral number;
        assert_false(literal_number(fixture->sources, &token, &number));
        assert_non_null(strstr(text_string(&fixture->log), texts[i]));
    }
}

static void escapes_become_bytes(void **state)
{
    Fixture *fixture = *state;
    Token token = token_of("'\\377'");
    assert_int_equal(literal_character(fixture->sources, &token), -1);
    token = token_of("'\\''");
    assert_int_equal(literal_character(fixture->sources, &token), '\'');

    static const char expected[] = "a\n\0\0101A\xc3\xa9\"";
    Text bytes = {.arena = fixture->arena};
    token = token_of("\"a\\n\\0\\0101\\x41\\u00e9\\\"\"");
    literal_append_string(fixture->sources, &token, &bytes);
    assert_int_equal(bytes.length, sizeof expected - 1);
    assert_memory_equal(bytes.data, expected, bytes.length);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_have_their_base_and_suffixes),
        cmocka_unit_test(floats_are_rounded_once),
        cmocka_unit_test(malformed_numbers_are_refused),
        cmocka_unit_test(escapes_become_bytes),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
