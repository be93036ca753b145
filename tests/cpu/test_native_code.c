// From IR to loaded machine code: every op against ir_evaluate, and what LLVM and the loader
// refuse. ANYCL_CPU_LIMIT decides which back end is tested.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/codegen/symbols.h"
#include "devices/cpu/native/blob.h"
#include "devices/cpu/native/host.h"
#include "devices/cpu/native/libllvm.h"
#include "devices/cpu/native/loader.h"
#include "every_op.h"
#include "support/heap.h"

enum {
    EXIT_SKIPPED = 77,
};

static LoadedObject loaded;

static void give_up(const char *reason)
{
    fail_msg("LLVM gave up: %s", reason);
}

static LlvmResult compile_text(const char *text)
{
    return libllvm_compile(NULL, text, strlen(text), "function(adce)", give_up);
}

static size_t translate(Arena *arena, IrFunction *function)
{
    IrKernel kernel = {.name = "test", .entry = function};
    Variant variant = {.launch.local_size = {ITEM_COUNT, 1, 1}, .options.unoptimized = true};
    const InstructionSet *set = host_instruction_set();
    VectorProgram program = vectorize(arena, &kernel, &variant, &set->vectors);
    Text blob = blob_compile(&program, (BlobTarget){set, true, give_up});
    LoadedCode code;
    assert_null(blob_load(blob.data, blob.length, &code));
    loader_unload(&loaded);
    loaded = code.object;
    return (size_t)program.scratch_size;
}

static void run(GroupContext *context)
{
    ((GroupFunction *)loaded.entry)(context, 0, 0, 0, 1);
}

static void native_code_matches_the_evaluator(void **state)
{
    (void)state;
    check_every_op(&(OpEngine){translate, run, false});
    loader_unload(&loaded);
}

static void bad_text_is_an_error(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "this is no IR",
        "define i32 @f() {\n %a = add i32 %b, 1\n %b = add i32 %a, 1\n ret i32 %b\n}",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        LlvmResult result = compile_text(texts[i]);
        assert_null(result.object);
        assert_non_null(strstr(result.failure, "LLVM: "));
    }
}

static const char *load_text(const char *text)
{
    LlvmResult result = compile_text(text);
    assert_non_null(result.object);
    const char *failure = loader_load(result.object, result.size, "f", &loaded);
    heap_free(result.object);
    return failure;
}

static bool is_mapped_as(const void *address, const char *permissions)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    bool is_found = false;
    char line[512];
    while (fgets(line, sizeof line, maps)) {
        char *rest = NULL;
        uintptr_t start = strtoull(line, &rest, 16);
        uintptr_t end = strtoull(rest + 1, &rest, 16);
        if ((uintptr_t)address >= start && (uintptr_t)address < end) {
            is_found = strncmp(rest + 1, permissions, strlen(permissions)) == 0;
        }
    }
    fclose(maps);
    return is_found;
}

static void code_reaches_helpers_and_is_not_writable(void **state)
{
    (void)state;
    assert_null(load_text("declare float @floorf(float)\n"
                          "define float @f(float %x) {\n"
                          "  %y = call float @floorf(float %x) nobuiltin\n"
                          "  %z = fadd float %y, 0.25\n"
                          "  ret float %z\n}"));
    assert_true(((float (*)(float))loaded.entry)(-2.5F) == -2.75F);
    assert_true(is_mapped_as(loaded.memory, "r-x"));
    loader_unload(&loaded);
}

static void unlisted_symbols_are_refused(void **state)
{
    (void)state;
    const char *failure = load_text("declare i32 @rand()\n"
                                    "define i32 @f() {\n %r = call i32 @rand()\n ret i32 %r\n}");
    assert_non_null(strstr(failure, "not among the helpers"));
    assert_non_null(strstr(load_text("define void @g() {\n ret void\n}"), "no entry point"));
    assert_null(loaded.memory);
}

// Whatever is loaded here is never run. Under AddressSanitizer, a stray access shows.
static void damaged_objects_do_no_harm(void **state)
{
    (void)state;
    LlvmResult result = compile_text("define float @f(float %x) {\n"
                                     "  %y = fadd float %x, 0.25\n  ret float %y\n}");
    for (size_t size = 1; size < result.size; size++) {
        void *start = heap_copy(result.object, size);
        assert_non_null(loader_load(start, size, "f", &loaded));
        heap_free(start);
    }
    uint8_t *bytes = result.object;
    size_t refusals = 0;
    for (size_t i = 0; i < result.size; i++) {
        bytes[i] ^= 0xFF;
        refusals += loader_load(bytes, result.size, "f", &loaded) != NULL;
        loader_unload(&loaded);
        bytes[i] ^= 0xFF;
    }
    assert_in_range(refusals, EI_NIDENT, result.size - 1);
    heap_free(bytes);
}

int main(void)
{
    if (native_compiles_quickly()) {
        const struct CMUnitTest own[] = {cmocka_unit_test(native_code_matches_the_evaluator)};
        return cmocka_run_group_tests(own, NULL, NULL);
    }
    if (!loader_is_supported() || !libllvm_open()) {
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(native_code_matches_the_evaluator),
        cmocka_unit_test(bad_text_is_an_error),
        cmocka_unit_test(code_reaches_helpers_and_is_not_writable),
        cmocka_unit_test(unlisted_symbols_are_refused),
        cmocka_unit_test(damaged_objects_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
