// Sources beside the tokens that they become, or the message that they get.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include <pthread.h>

#include "compiler/front/opencl_c/preprocess/preprocess.h"

typedef struct Case {
    const char *source;
    const char *expected;
    const char *options;
} Case;

typedef struct Run {
    Case input;
    size_t length;
    const char *library_text;
    Text tokens; // separated by spaces, with pragmas in angle brackets
    Text log;
} Run;

static const CompileTarget target = {
    .pointer_bits = 64,
    .extensions = "cl_khr_icd  cl_khr_byte_addressable_store ",
    .features = "__opencl_c_int64",
};

static void preprocess(Arena *arena, void *context)
{
    static const SourceText headers[] = {
        {"folder/first.h", "#include \"second.h\"\n", 20},
        {"folder/second.h", "second __FILE__", 15},
        {"itself.h", "#include <itself.h>", 19},
    };
    Run *run = context;
    BuildOptions options;
    build_options_parse(arena, run->input.options, STAGE_BUILD, &options, &run->log);
    CompileRequest request = {
        .source = {"a.cl", run->input.source,
                   run->length ? run->length : strlen(run->input.source)},
        .headers = headers,
        .header_count = COUNT_OF(headers),
        .options = &options,
        .target = &target,
    };
    Preprocessor *preprocessor =
        preprocessor_create(arena, sources_create(arena, &options, &run->log), &request);
    const Token *token = preprocess_program(preprocessor);
    if (run->library_text) {
        token = preprocess_library(preprocessor, run->library_text);
    }
    for (; token->kind != TOKEN_END; token++) {
        text_append(&run->tokens, run->tokens.length ? " " : "");
        text_append(&run->tokens, token->kind == TOKEN_PRAGMA ? "<" : "");
        text_append(&run->tokens, token->kind == TOKEN_PRAGMA_END ? ">" : "");
        text_append_bytes(&run->tokens, token->text, token->length);
    }
}

static void *preprocess_guarded(void *run)
{
    arena_guard(((Run *)run)->log.arena, preprocess, run);
    return NULL;
}

static void run_on_small_stack(Arena *arena, Run *run)
{
    run->tokens.arena = arena;
    run->log.arena = arena;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 512 << 10);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, &attributes, preprocess_guarded, run), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static void expect_run(Run run)
{
    Arena *arena = arena_create();
    run_on_small_stack(arena, &run);
    assert_string_equal(text_string(&run.log), "");
    assert_string_equal(text_string(&run.tokens), run.input.expected);
    arena_destroy(arena);
}

static void expect_tokens(const char *source, const char *expected)
{
    expect_run((Run){.input = {source, expected, NULL}});
}

static void expect_message(const char *source, const char *expected)
{
    Arena *arena = arena_create();
    Run run = {.input.source = source};
    run_on_small_stack(arena, &run);
    if (!strstr(text_string(&run.log), expected)) {
        fail_msg("'%.200s' gave '%s', not '%s'", source, text_string(&run.log), expected);
    }
    arena_destroy(arena);
}

static void text_becomes_tokens(void **state)
{
    (void)state;
    expect_tokens("a+++++b>>=...1.e+5f.x", "a ++ ++ + b >>= ... 1.e+5f.x");
    expect_tokens("\xEF\xBB\xBFon\\\r\ne\rt\\ \nwo // \xC3\xA9 \\\n hidden\n__LINE__", "one two 6");
    expect_tokens("a/*/ \" */b\xC2\xA0'\"' \"/*\\\"\"", "a b '\"' \"/*\\\"\"");
    expect_tokens("%:define J(a, b) a %:%: b\nJ(x, y)", "xy");
    expect_run((Run){.input = {"end\0\0", "end", NULL}, .length = 5});
}

static void macros_are_rescanned_without_recursion(void **state)
{
    (void)state;
    expect_tokens("#define a a b\n#define b a\na b", "a a a b");
    expect_tokens("#define f(x) x * g\n#define g(x) f(x)\nf(2)(9)", "2 * 9 * g");
    expect_tokens("#define f(x) [x]\nf f(f(1)) f\n((a, b))", "f [ [ 1 ] ] [ ( a , b ) ]");
    expect_tokens("#define id(x) x\n#define m id(m)\nid(m) id(id)(1)", "m id ( 1 )");
    expect_tokens("#define NONE()\n#define again(x) x\n#define f() 1\n"
                  "f NONE()() again(f NONE()())",
                  "f ( ) 1");
    expect_tokens("#define f(a, b) b a\nf(1,\n#if 0\n2\n#else\n3\n#endif\n)", "3 1");
}

static void operators_paste_and_quote(void **state)
{
    (void)state;
    expect_tokens("#define j(a, b, c) [a ## b ## c]\nj(1,2,3) j(,x,y) j(x,,y) j(,,) j(a b,,c d)",
                  "[ 123 ] [ xy ] [ xy ] [ ] [ a bc d ]");
    expect_tokens("#define N 4\n#define j(a, b) a##b\n#define k(a, b) j(a, b)\nj(int, N) k(int, N)",
                  "intN int4");
    expect_tokens("#define s(x) #x\ns( a  +b \"c\\n\" ) s()", "\"a +b \\\"c\\\\n\\\"\" \"\"");
    expect_tokens("#define s(x) #x\n#define t(x) s(x)\n#define E\nt(a E+b __LINE__)", "\"a +b 4\"");
    expect_tokens("#define p(f, ...) g(f, ##__VA_ARGS__)\np(1) p(1, 2, 3)",
                  "g ( 1 ) g ( 1 , 2 , 3 )");
    expect_tokens("#define p(rest...) #rest rest\np(a, b)", "\"a, b\" a , b");
}

static void conditions_are_evaluated_in_128_bits(void **state)
{
    (void)state;
    static const char *const truths[] = {
        "1 + 2 * 3 == 7 && -7 / 2 == -3 && -7 % 2 == -1",
        "-1 > 0u && -1 < 0 && (1 ? -1 : 0u) > 0",
        "1 << 40 > INT_MAX && -8 >> 1 == -4 && ~0u >> 127 == 1",
        "(1 || 1 / 0) && !(0 && 1 % 0) && (0 ? 1 / 0 : 2) == 2",
        "ULONG_MAX + 1 == 0x10000000000000000 && 1 << 200 == 0 && -8 >> 200 == -1",
        "__BYTE_ORDER__ != __ORDER_BIG_ENDIAN__ && __SIZEOF_SIZE_T__ == 8",
        "LONG_MIN / -1 > LONG_MAX && '\\n' == 10",
        "defined INT_MAX && defined(cl_khr_icd) && !defined DBL_MAX && !unknown && true",
        "__OPENCL_C_VERSION__ == CL_VERSION_1_2 && !defined(__opencl_c_int64)",
        "__has_include(<itself.h>) && !__has_include(\"headers\") && defined(__has_include)",
        "__has_builtin(__builtin_memcpy) && __has_builtin(__builtin_smull_overflow)",
        "!__has_builtin(__builtin_trap) && !__has_builtin(__builtin_sqrtf16)",
        "!__has_builtin(sin)",
        "__has_attribute(mode) && !__has_attribute(alias) && __has_extension(c_alignas)",
        "L'\\x100' == 256 && L'\\u00e9' == 0xe9",
        "__has_attribute(__packed__) && !__has_builtin(nothing) && !__has_extension(nothing)",
    };
    Arena *arena = arena_create();
    for (size_t i = 0; i < COUNT_OF(truths); i++) {
        expect_tokens(text_format(arena, "#if %s\nyes\n#endif", truths[i]), "yes");
    }
    arena_destroy(arena);
    expect_tokens("#if 0\n#if (\n#else\ndon't\n#endif\n#elif 1\na\n#elif 1/0\nb\n#else\nc\n#endif",
                  "a");
}

static void headers_are_found(void **state)
{
    (void)state;
    expect_tokens("#define H <folder/first.h>\n#include H", "second \"folder/second.h\"");
    expect_run((Run){.input = {"#include <outer.h>\n#include \"headers/outer.h\"", "beside 2 outer",
                               "-I headers"}});
}

static void options_and_pragmas_take_effect(void **state)
{
    (void)state;
    expect_run((Run){.input = {"A B F(1) C __FAST_RELAXED_MATH__ __opencl_c_int64", "1 1 + 1 C 1 1",
                               "-DA -DB= -DF(x)=x+x -DC -UC -cl-fast-relaxed-math -cl-std=CL3.0"}});
    expect_tokens("#define N 4\n#pragma unroll N\n_Pragma(\"OPENCL EXTENSION cl_khr_icd\") x",
                  "< unroll 4 > < OPENCL EXTENSION cl_khr_icd > x");
    expect_tokens(
        "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1");
    expect_tokens("#line 50 \"b.cl\"\n__LINE__ __FILE__\n# 7\n__LINE__ __COUNTER__ __COUNTER__",
                  "50 \"b.cl\" 7 0 1");
}

static void the_library_has_its_own_macros(void **state)
{
    (void)state;
    expect_run((Run){.input = {"#define x 1\n#undef CHAR_BIT", "x 8 53 1 0", "-cl-mad-enable"},
                     .library_text = "x CHAR_BIT DBL_MANT_DIG __option_mad_enable "
                                     "__option_unsafe_math"});
    expect_tokens("__option_mad_enable", "__option_mad_enable");
}

static void errors_name_their_place_and_cause(void **state)
{
    (void)state;
    expect_message("a\n\tb @ c\n", "a.cl:2:4: error: stray '@' in the program\n\tb @ c\n\t  ^\n");
    expect_message("#line 9 \"b.cl\"\n#error no good", "b.cl:9:2: error: #error no good");
    expect_message("a /* b", "1:3: error: unterminated /* comment");
    expect_message("\"abc\nd", "missing terminating \" character");
    expect_message("#ifdef A\n", "1:2: error: unterminated conditional directive");
    expect_message("#endif", "#endif without #if");
    expect_message("#if 0\n#else\n#else\n#endif", "#else after #else");
    expect_message("#if 1 / 0\n#endif", "1:7: error: division by zero");
    expect_message("#if 1 2\n#endif", "expected an operator");
    expect_message("#if (1.5)\n#endif", "floating-point literal");
    expect_message("#defin A", "invalid preprocessing directive '#defin'");
    expect_message("#define f(a, a)", "duplicate name");
    expect_message("#define f(a) #b", "'#' is not followed by a macro parameter");
    expect_message("#define A 1\n#define A 2", "2:9: warning: 'A' macro redefined");
    expect_message("#define f(a) a\nf(1, 2)", "too many arguments for macro 'f'");
    expect_message("#define f(a) a\nf(1", "unterminated arguments of macro 'f'");
    expect_message("#define f(a) a ## /\nf(/)", "pasting forms '//'");
    expect_message("#include \"missing.h\"", "1:10: error: 'missing.h' file not found");
}

static const char *repeat(Arena *arena, const char *piece, size_t count)
{
    Text text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        text_append(&text, piece);
    }
    return text_string(&text);
}

static void limits_stop_runaway_input(void **state)
{
    (void)state;
    Arena *arena = arena_create();
    const char *closers = repeat(arena, ")", 300);
    expect_message("#include <itself.h>", "#include is nested more than 200 deep");
    expect_message(text_format(arena, "#if %s1\n#endif", repeat(arena, "(-", 5000)),
                   "the expression is nested more than 256 deep");
    expect_message(text_format(arena, "#define f(x) x\n%s%s", repeat(arena, "f(", 300), closers),
                   "macro arguments are nested more than 256 deep");
    expect_message(
        text_format(arena, "#define f(x) x x\n%s1%.60s", repeat(arena, "f(", 60), closers),
        "2:1: error: expanding this macro takes more than");
    expect_message(text_format(arena, "#define s(x) #x\n#define f(x) s(x)\n%s1%.60s",
                               repeat(arena, "f(", 60), closers),
                   "expanding this macro takes more than");

    Run run = {.input.source = repeat(arena, "@\n", 1000)};
    run_on_small_stack(arena, &run);
    assert_string_equal(arena_failure_reason(arena), "too many errors");
    assert_in_range(run.log.length, 1, 2000);
    arena_destroy(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_becomes_tokens),
        cmocka_unit_test(macros_are_rescanned_without_recursion),
        cmocka_unit_test(operators_paste_and_quote),
        cmocka_unit_test(conditions_are_evaluated_in_128_bits),
        cmocka_unit_test(headers_are_found),
        cmocka_unit_test(options_and_pragmas_take_effect),
        cmocka_unit_test(the_library_has_its_own_macros),
        cmocka_unit_test(errors_name_their_place_and_cause),
        cmocka_unit_test(limits_stop_runaway_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
