// Linking, finishing, and the round trip through bytes.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "compiler/ir/builder.h"
#include "compiler/ir/format/serialize.h"
#include "compiler/ir/link.h"
#include "compiler/ir/text_form.h"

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

static IrFunction *declare_helper(IrModule *module, IrType parameter)
{
    IrFunction *helper = ir_module_add_function(module, "helper");
    helper->is_external = true;
    ARRAY_PUSH(module->arena, &helper->parameters, parameter);
    return helper;
}

static IrVariable *declare_table(IrModule *module)
{
    IrVariable *table = ir_module_add_variable(module, "table", IR_CONSTANT_SPACE, 8, 8);
    table->is_external = true;
    return table;
}

// A kernel that calls `helper` in a loop and reads `table`, and defines neither.
static IrModule *make_user(Arena *arena, IrType parameter)
{
    IrModule *module = ir_module_create(arena, IR_I64);
    ARRAY_PUSH(arena, &module->files, "user.cl");
    IrFunction *helper = declare_helper(module, parameter);
    IrFunction *entry = ir_module_add_function(module, "entry");
    entry->is_defined = true;
    IrBuilder builder = ir_builder_at_end(entry, &entry->body);
    builder.location.line = 3;
    IrInstr *table = ir_address(&builder, declare_table(module));
    IrInstr *limit = ir_argument(&builder, parameter, 0);
    IrInstr *loop = ir_loop(&builder);
    IrInstr *counter = ir_phi(entry, loop, ir_int(&builder, parameter, -5));
    IrBuilder body = ir_builder_in(&builder, loop, IR_BODY);
    ir_exit(&body, ir_binary(&body, IR_EQ, counter, limit));
    ir_call(&body, helper, &counter);
    counter->operands[1] = ir_load(&body, parameter, IR_CONSTANT_SPACE, table, 8);
    ir_result(entry, loop, parameter, 1, &counter);

    IrKernel *kernel = ARENA_NEW(arena, IrKernel);
    *kernel = (IrKernel){.name = "run", .entry = entry, .argument_block_size = 4};
    ARRAY_PUSH(arena, &kernel->arguments, ((IrArgument){.size = 4, .name = "limit"}));
    ARRAY_PUSH(arena, &module->kernels, kernel);
    return module;
}

static IrModule *make_library(Arena *arena, bool is_recursive)
{
    IrModule *module = ir_module_create(arena, IR_I64);
    ARRAY_PUSH(arena, &module->files, "library.cl");
    IrVariable *table = declare_table(module);
    table->contents = (const uint8_t *)"12345678";
    ARRAY_PUSH(arena, &table->relocations, ((IrRelocation){0, table, -4}));

    IrFunction *helper = declare_helper(module, IR_I32);
    helper->is_defined = true;
    IrBuilder builder = ir_builder_at_end(helper, &helper->body);
    builder.location.line = 7;
    IrInstr *value = ir_parameter(&builder, IR_I32, 0);
    IrInstr *tile = ir_address(&builder, ir_variable_create(helper, "tile", IR_LOCAL, 64, 4));
    ir_store(&builder, IR_LOCAL, tile, value, 4)->is_volatile = true;
    ir_barrier(&builder, IR_BARRIER, IR_FENCE_LOCAL);
    ir_leaf(&builder, IR_PRINTF_BUFFER, IR_POINTER);
    if (is_recursive) {
        ir_call(&builder, helper, &value);
    }
    return module;
}

static IrModule *link_and_finish(Arena *arena, const IrModule *a, const IrModule *b, Text *log)
{
    IrModule *module = ir_link(arena, (const IrModule *[]){a, b}, b ? 2 : 1, log);
    return module && ir_finish_module(module, log) ? module : NULL;
}

static IrModule *make_program(Arena *arena)
{
    Text log = {.arena = arena};
    IrModule *module =
        link_and_finish(arena, make_user(arena, IR_I32), make_library(arena, false), &log);
    assert_string_equal(text_string(&log), "");
    return module;
}

static void a_kernel_takes_on_the_needs_of_what_it_calls(void **state)
{
    IrModule *module = make_program(*state);
    assert_true(
        ir_finish_module(module, &(Text){.arena = *state})); // a second time changes nothing
    const IrKernel *kernel = ir_module_find_kernel(module, "run");
    assert_int_equal(kernel->local_size, 64);
    assert_int_equal(kernel->arguments.count, 2);
    assert_int_equal(ir_hidden_index(kernel, IR_HIDDEN_PRINTF), 1);
    assert_int_equal(kernel->arguments.items[1].offset, 8);
    assert_int_equal(kernel->argument_block_size, 16);

    const IrInstr *first = module->functions.items[0]->body.first;
    assert_string_equal(module->files.items[first->location.file], "library.cl");
    const IrVariable *table = kernel->entry->body.first->variable;
    assert_ptr_equal(table->relocations.items[0].target, table);
}

static void expect_refusal(Arena *arena, const IrModule *a, const IrModule *b, const char *message)
{
    Text log = {.arena = arena};
    assert_null(link_and_finish(arena, a, b, &log));
    assert_non_null(strstr(text_string(&log), message));
}

static void unsound_programs_are_refused(void **state)
{
    Arena *arena = *state;
    const IrModule *user = make_user(arena, IR_I32);
    const IrModule *library = make_library(arena, false);
    expect_refusal(arena, user, NULL, "function 'helper' is called but never defined");
    expect_refusal(arena, user, NULL, "variable 'table' is used but never defined");
    expect_refusal(arena, library, library, "'helper' is defined more than once");
    expect_refusal(arena, user, user, "'run' names more than one kernel");
    expect_refusal(arena, make_user(arena, IR_I16), library, "declared with two different types");
    expect_refusal(arena, user, make_library(arena, true), "'helper' is recursive");
}

static Text bytes_of(Arena *arena, const IrModule *module)
{
    Text bytes = {.arena = arena};
    ir_serialize(module, &bytes);
    return bytes;
}

static const char *text_of(Arena *arena, const IrModule *module)
{
    Text text = {.arena = arena};
    ir_print_module(module, &text);
    return text_string(&text);
}

static void a_module_survives_the_round_trip(void **state)
{
    Arena *arena = *state;
    const IrModule *modules[] = {make_program(arena), make_user(arena, IR_I32)};
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        Text bytes = bytes_of(arena, modules[i]);
        const IrModule *copy = ir_deserialize(arena, bytes.data, bytes.length, IR_FORMAT_VERSION);
        assert_non_null(copy);
        assert_string_equal(text_of(arena, copy), text_of(arena, modules[i]));
        Text again = bytes_of(arena, copy);
        assert_int_equal(again.length, bytes.length);
        assert_memory_equal(again.data, bytes.data, bytes.length);
    }
}

// Damage that is not refused must leave a module that can be linked and written again.
static bool is_accepted(const char *bytes, size_t size)
{
    Arena *arena = arena_create();
    const IrModule *module = ir_deserialize(arena, bytes, size, IR_FORMAT_VERSION);
    if (module) {
        link_and_finish(arena, module, NULL, &(Text){.arena = arena});
        Text again = bytes_of(arena, module);
        assert_non_null(ir_deserialize(arena, again.data, again.length, IR_FORMAT_VERSION));
    }
    arena_destroy(arena);
    return module != NULL;
}

static void damaged_bytes_are_refused_or_harmless(void **state)
{
    Text bytes = bytes_of(*state, make_program(*state));
    for (size_t i = 0; i < bytes.length; i++) {
        assert_false(is_accepted(bytes.data, i));
        char original = bytes.data[i];
        for (int value = 0; value < 256; value += value < IR_OP_COUNT ? 1 : 15) {
            bytes.data[i] = (char)value;
            is_accepted(bytes.data, bytes.length);
        }
        bytes.data[i] = original;
    }
    text_append(&bytes, "x");
    assert_false(is_accepted(bytes.data, bytes.length));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_takes_on_the_needs_of_what_it_calls),
        cmocka_unit_test(unsound_programs_are_refused),
        cmocka_unit_test(a_module_survives_the_round_trip),
        cmocka_unit_test(damaged_bytes_are_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, create_arena, destroy_arena);
}
