// Damaged programs get a verdict. The command line names the programs to damage.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "compile_text.h"

enum {
    ROUNDS = 100
};

static char **sample_paths;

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
    for (char **path = sample_paths; *path; path++) {
        for (unsigned round = 0; round < ROUNDS; round++) {
            Arena *arena = arena_create();
            unsigned seed = round;
            const char *text = damage(arena, read_text_file(arena, *path), &seed);
            Outcome outcome = compile_text(arena, text);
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
        cmocka_unit_test(damaged_programs_get_a_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
