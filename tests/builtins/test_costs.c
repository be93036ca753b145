// What is written in a general way optimises to no more instructions than its plain form.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "compiler/compile.h"
#include "compiler/passes/pipeline.h"

static size_t cost_of(Arena *arena, const char *expression)
{
    const char *source = text_format(arena,
                                     "kernel void k(global ulong *out, ulong x, ulong y, long l,\n"
                                     "              uint u, uint v, int i, int j, float f)\n"
                                     "{ *out = %s; }",
                                     expression);
    const CompileTarget target = {.pointer_bits = 64, .extensions = "", .features = ""};
    const CompileRequest request = {
        .source = {"test.cl", source, strlen(source)},
        .options = &(BuildOptions){.language_version = 120},
        .target = &target,
    };
    Text log = {.arena = arena};
    const IrModule *module = compile_source(arena, &request, &log);
    if (!module) {
        fail_msg("%s", text_string(&log));
        return 0;
    }
    return ir_count_instrs(&prepare_kernel(arena, module->kernels.items[0], &(Variant){0})->body);
}

static void compare(Arena *arena, void *context)
{
    const char *const *pair = context;
    size_t general = cost_of(arena, pair[0]);
    size_t plain = cost_of(arena, pair[1]);
    if (general > plain) {
        fail_msg("%s takes %zu instructions, and %s takes %zu", pair[0], general, pair[1], plain);
    }
}

static void expect_no_dearer(const char *general, const char *plain)
{
    Arena *arena = arena_create();
    assert_int_equal(arena_guard(arena, compare, (const char *[]){general, plain}), ARENA_OK);
    arena_destroy(arena);
}

static void small_128_bit_integers_cost_what_longs_do(void **state)
{
    (void)state;
    expect_no_dearer("x & 0xffULL", "x & 0xff");
    expect_no_dearer("(unsigned long long)x * y >> 64", "mul_hi(x, y)");
    expect_no_dearer("(__int128)l * i >> 64", "mul_hi(l, (long)i)");
    expect_no_dearer("x * 6364136223846793005ULL + 1", "x * 6364136223846793005 + 1");
    expect_no_dearer("(u * 1000ULL / 7 + v) % 13", "(u * 1000UL / 7 + v) % 13");
    expect_no_dearer("(i * 2LL / 3 + 1) / j", "(i * 2L / 3 + 1) / j");
    expect_no_dearer("((long long)i << 16) / j", "((long)i << 16) / j");
    expect_no_dearer("i - 5LL < j", "i - 5L < j");
    expect_no_dearer("x < 5ULL || i == 7ULL", "x < 5UL || i == 7UL");
    expect_no_dearer("(float)(i * 5LL)", "(float)(i * 5L)");
}

static void copying_bits_is_free(void **state)
{
    (void)state;
    expect_no_dearer("(__builtin_memcpy(&u, &f, sizeof u), u)", "as_uint(f)");
    expect_no_dearer("(__builtin_memmove(&x, &l, sizeof x), x)", "l");
    expect_no_dearer("({ uint a[4] = {u, v}; __builtin_memset(a, 0, sizeof a); a[1]; })", "0");
    expect_no_dearer("__builtin_popcount(u) + __builtin_clzl(x)", "(int)popcount(u) + (int)clz(x)");
    expect_no_dearer("__builtin_add_overflow(x, 1, &y)", "x + 1 < x");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_128_bit_integers_cost_what_longs_do),
        cmocka_unit_test(copying_bits_is_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
