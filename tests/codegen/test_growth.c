// If every invariant left this loop, the sets of live values would take over 400 MiB.
#include "compiler/codegen/aarch64/aarch64.h"
#include "compiler/codegen/machine/generate.h"
#include "disassembly.h"

enum {
    BRANCH_COUNT = 2000,
    MEMORY_LIMIT = 128 << 20,
};

static void compile_long_loop(Arena *arena, void *unused)
{
    (void)unused;
    arena_set_limit(arena, MEMORY_LIMIT);
    VirBuilder builder = vir_builder_create(vir_function_create(arena, IR_I64, 1 << 20));
    VirInstr *base =
        vir_build(&builder, (VirInstr){.op = IR_PARAMETER, .type = IR_POINTER, .lanes = 1});
    VirInstr *count = vir_load(&builder, IR_I32, 1, base, 4);
    VirCounter counter = vir_begin_counter(&builder, vir_like(&builder, count, 0), count, 1);
    for (unsigned i = 0; i < BRANCH_COUNT; i++) {
        VirBlock *next = vir_block(&builder);
        vir_jump_if(&builder, vir_binary_int(&builder, IR_EQ, counter.index, i), next);
        vir_store(&builder, base, vir_binary_int(&builder, IR_MUL, count, 77777 + 2 * i), 4);
        vir_begin(&builder, next);
    }
    vir_end_counter(&builder, &counter);
    vir_finish(&builder);
    generate_code(builder.function, &aarch64_baseline);
}

int main(void)
{
    return run_guarded(compile_long_loop);
}
