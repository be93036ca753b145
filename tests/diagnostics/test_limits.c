// No source may crash the front end: long chains build, deep nesting is refused, and damaged
// programs get a verdict, all on a small stack. The command line names the programs to damage.
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "compile_text.h"

#ifdef __SANITIZE_ADDRESS__
#define STACK_SIZE (2048 << 10) // its frames are several times larger
#else
#define STACK_SIZE (512 << 10)
#endif

// start, `opening` repeated, middle, `closing` repeated, end. A # stands for the repeat's number.
typedef struct Pattern {
    const char *start, *opening, *middle, *closing, *end;
} Pattern;

static const Pattern chains[] = {
    {"x = x", " + x * #", "", "", ";"},
    {"x = x", " && x != #", "", "", ";"},
    {"x++", ", x += #", "", "", ";"},
    {"x = *(p", " + #", "", "", ");"},
    {"x = ", "x == # ? # : ", "0", "", ";"},
    {"", "if (x == #) x = p[#]; else ", "x = 0;", "", ""},
    {"", "if (x == #) return; ", "", "", ""},
    {"switch (x) {", "case #: x = p[#]; break; ", "", "", "}"},
    {"switch (x) {", "case #: ", "x++;", "", "}"},
    {"", "label#: ", ";", "", ""},
    {"int a[] = {", "#, ", "", "", "}; x = a[x];"},
    {"struct {", "int m#; ", "", "", "} a = {1}, b = a;"},
};

static const Pattern nests[] = {
    {"x = ", "(", "x", ")", ";"},
    {"x = ", "x + (", "x", ")", ";"},
    {"x = ", "x || x && x | x ^ x & x == x < x << x + x * (", "x", ")", ";"},
    {"x = ", "- ", "x", "", ";"},
    {"x = ", "(int)", "x", "", ";"},
    {"x = ", "abs(", "x", ")", ";"},
    {"x = ", "p[", "x", "]", ";"},
    {"x = ", "x ? ", "x", " : 0", ";"},
    {"", "x = ", "x", "", ";"},
    {"x = ", "({", "x", ";})", ";"},
    {"x = ", "(int){", "x", "}", ";"},
    {"x = ", "sizeof(char[", "1", "])", ";"},
    {"x = ((int2)x)", ".xy", "", "", ".x;"},
    {"", "{", "", "}", ""},
    {"", "if (x) ", "x++;", "", ""},
    {"", "while (x) ", "break;", "", ""},
    {"", "switch (x) case 1: ", "break;", "", ""},
    {"int ", "(", "y", ")", ";"},
    {"int ", "*", "y", "", ";"},
    {"int y", "[1]", "", "", ";"},
    {"int y = ", "{", "0", "}", ";"},
    {"", "struct {", "int y;", "} s;", ""},
    {"", "__typeof__(", "x", ")", " y;"},
    {"", "int __attribute__((aligned(sizeof(", "int", "))))", " y;"},
};

static char **sample_paths;

typedef struct Build {
    Arena *arena;
    const char *text;
    Outcome outcome;
} Build;

static void *run_build(void *context)
{
    Build *build = context;
    build->outcome = compile_text(build->arena, build->text);
    return NULL;
}

static Outcome compile_on_small_stack(Arena *arena, const char *text)
{
    Build build = {.arena = arena, .text = text};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, &attributes, run_build, &build), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return build.outcome;
}

static void repeat(Text *text, const char *piece, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        for (const char *character = piece; *character; character++) {
            if (*character == '#') {
                text_printf(text, "%u", i);
            } else {
                text_append_bytes(text, character, 1);
            }
        }
    }
}

// `message` is what a refusal must say; NULL demands acceptance.
static void build_pattern(const Pattern *pattern, unsigned count, bool may_pass,
                          const char *message)
{
    Arena *arena = arena_create();
    Text text = {.arena = arena};
    text_printf(&text, "kernel void k(global int *p, int x) { %s", pattern->start);
    repeat(&text, pattern->opening, count);
    text_append(&text, pattern->middle);
    repeat(&text, pattern->closing, count);
    text_printf(&text, "%s *p = x; }", pattern->end);
    Outcome outcome = compile_on_small_stack(arena, text_string(&text));
    if (outcome.is_accepted ? !may_pass : !message || !strstr(outcome.log, message)) {
        fail_msg("%u of '%s%s': %.400s", count, pattern->opening, pattern->closing, outcome.log);
    }
    arena_destroy(arena);
}

static void long_chains_build(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        build_pattern(&chains[i], 5000, true, NULL);
    }
}

static void deep_nesting_is_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        build_pattern(&nests[i], 40, true, NULL);
        for (unsigned count = 125; count <= 500; count += 125) {
            build_pattern(&nests[i], count, true, "nested");
        }
        build_pattern(&nests[i], 2000, false, "nested");
    }
}

// Replaces a short run of the text with another run of it, or with nothing.
static const char *damage(Arena *arena, const char *text, unsigned *seed)
{
    int length = (int)strlen(text);
    int cut = rand_r(seed) % length;
    int gap = rand_r(seed) % 8;
    int source = rand_r(seed) % length;
    return text_format(arena, "%.*s%.*s%s", cut, text, rand_r(seed) % 12, text + source,
                       text + MIN(cut + gap, length));
}

static void damaged_programs_get_a_verdict(void **state)
{
    (void)state;
    const char *setting = getenv("DAMAGE_ROUNDS");
    unsigned rounds = setting ? (unsigned)strtoul(setting, NULL, 10) : 100;
    for (char **path = sample_paths; *path; path++) {
        for (unsigned round = 0; round < rounds; round++) {
            Arena *arena = arena_create();
            unsigned seed = round;
            const char *text = damage(arena, read_text_file(arena, *path), &seed);
            Outcome outcome = compile_on_small_stack(arena, text);
            if ((!outcome.is_accepted && !*outcome.log) || strstr(outcome.log, "unsound")) {
                fail_msg("%s, round %u: %s", *path, round, outcome.log);
            }
            arena_destroy(arena);
        }
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    sample_paths = argv + 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_chains_build),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(damaged_programs_get_a_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
