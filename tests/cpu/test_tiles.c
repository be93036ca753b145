// What the vectoriser makes of kernels for which any choice would give the right results.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "compiler/ir/link.h"
#include "compiler/simd/vectorize.h"
#include "devices/cpu/cpu.h"

typedef struct Case {
    const char *source;
    TileRule rule;

    bool has_scalar_code;
    bool has_rival;
    unsigned scalar_xors;
} Case;

static void translate(Arena *arena, void *context)
{
    Case *test = context;
    Device device = {0};
    cpu_describe(&device);
    BuildOptions options;
    Text log = {.arena = arena};
    assert_true(build_options_parse(arena, NULL, STAGE_BUILD, &options, &log));
    CompileRequest request = {.source = {"case.cl", test->source, strlen(test->source)},
                              .options = &options,
                              .target = &device.info.target,
                              .is_whole_program = true};
    IrModule *module = compile_source(arena, &request, &log);
    assert_true(module && ir_finish_module(module, &log));

    Variant variant = {.options.tile_rule = (uint8_t)test->rule,
                       .launch = {{64, 1, 1}, 1, .narrow_ids = true, .narrow_offsets = true}};
    VectorTarget avx2 = {32, 16, .has_masked_access = true};
    VectorProgram program = vectorize(arena, module->kernels.items[0], &variant, &avx2);
    test->has_scalar_code = program.has_scalar_code;
    test->has_rival = program.has_rival;
    for (size_t i = 0; i < program.function->blocks.count; i++) {
        const VirBlock *block = program.function->blocks.items[i];
        for (const VirInstr *instr = block->first; instr; instr = instr->next) {
            test->scalar_xors += instr->op == IR_XOR && instr->lanes == 1;
        }
    }
}

static Case run(const char *source, TileRule rule)
{
    Case test = {source, .rule = rule};
    Arena *arena = arena_create();
    assert_int_equal(arena_guard(arena, translate, &test), ARENA_OK);
    arena_destroy(arena);
    return test;
}

static void a_walk_of_a_graph_has_a_rival_of_the_other_kind(void **state)
{
    (void)state;
    const char *source =
        "kernel void k(global int *starts, global int *edges, global float *ranks) {"
        "    int i = get_global_id(0);"
        "    float sum = 0;"
        "    for (int e = starts[i]; e < starts[i + 1]; e++)"
        "        sum += ranks[edges[e]] / starts[edges[e]];"
        "    ranks[i] = sum;"
        "}";
    Case modelled = run(source, TILES_AS_MODELLED);
    assert_true(modelled.has_rival);
    assert_true(run(source, TILES_OF_RIVAL).has_scalar_code != modelled.has_scalar_code);
}

static void a_stream_has_no_rival(void **state)
{
    (void)state;
    Case test =
        run("kernel void k(global int *v) { v[get_global_id(0)] ^= 5; }", TILES_AS_MODELLED);
    assert_false(test.has_scalar_code || test.has_rival);
}

// Only the loop's shape shows that `b` and `c` are vectors, since they start as scalars.
static void strands_of_a_loop_become_lanes(void **state)
{
    (void)state;
    const char *source = "kernel void k(global uint4 *state, global uint4 *data, int n) {"
                         "    uint i = get_global_id(0);"
                         "    uint4 a = state[i], b = i, c = i + 1;"
                         "    for (int k = 0; k < n; k++) {"
                         "        uint4 next = a ^ (b & c) * 77 ^ data[i + k];"
                         "        c = b >> 3 ^ b;"
                         "        b = a;"
                         "        a = next;"
                         "    }"
                         "    state[i] = a;"
                         "}";
    Case test = run(source, TILES_OF_ONE_ITEM);
    assert_true(test.has_scalar_code);
    assert_int_equal(test.scalar_xors, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_of_a_graph_has_a_rival_of_the_other_kind),
        cmocka_unit_test(a_stream_has_no_rival),
        cmocka_unit_test(strands_of_a_loop_become_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
