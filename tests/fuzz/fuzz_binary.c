// Loads the input as a program binary, links it, and loads its native code or else translates it
// for each device. The checksum is made right first, or no change would get past it.
#include <string.h>

#include "back_ends.h"
#include "compiler/ir/link.h"
#include "devices/cpu/native/host.h"
#include "devices/cpu/native/precompiled.h"
#include "harness.h"
#include "runtime/binary.h"

typedef struct Input {
    const uint8_t *data;
    size_t size;
} Input;

// The code is loaded and linked, but never called.
static void load_native_code(const BinaryContents *contents)
{
    const InstructionSet *set = host_instruction_set();
    BuildOptions options = {0};
    build_flags_apply(contents->flags, &options);
    for (size_t i = 0; set && i < contents->module->kernels.count; i++) {
        DeviceKernel kernel = {
            .module = contents->module,
            .kernel = contents->module->kernels.items[i],
            .options = &options,
            .native_code = contents->native_code,
            .native_code_size = contents->native_code_size,
        };
        PrecompiledKernel loaded = {0};
        for (PrecompiledScope scope = 0; scope < PRECOMPILED_SCOPE_COUNT; scope++) {
            Variant variant = precompiled_variant(&kernel, set, scope);
            precompiled_find(&loaded, &kernel, &variant);
        }
        precompiled_unload(&loaded);
    }
}

static void load(Arena *arena, void *context)
{
    const Input *input = context;
    uint8_t *bytes = arena_copy(arena, input->data, input->size);
    if (input->size >= sizeof(Hash128)) {
        Hash128 checksum = hash_bytes_128(bytes, input->size - sizeof checksum);
        memcpy(bytes + input->size - sizeof checksum, &checksum, sizeof checksum);
    }
    BinaryContents contents;
    if (binary_read(arena, bytes, input->size, &contents)) {
        return;
    }
    Text log = {.arena = arena};
    const IrModule *twice[] = {contents.module, contents.module};
    ir_link(arena, twice, COUNT_OF(twice), &log);
    if (!ir_finish_module(contents.module, &log)) {
        return;
    }
    if (contents.native_code_size > 0) {
        load_native_code(&contents);
        return;
    }
    for (BackEnd back_end = 0; back_end < BACK_END_COUNT; back_end++) {
        if (back_end_target(back_end)->pointer_bits == ir_type_bits(contents.module->pointer_int)) {
            back_end_translate(arena, back_end, contents.module);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_create();
    if (arena_guard(arena, load, &(Input){data, size}) != ARENA_OK) {
        require_sound(arena_failure_reason(arena));
    }
    arena_destroy(arena);
    return 0;
}
