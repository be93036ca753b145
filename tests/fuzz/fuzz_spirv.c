// Reads the input as a SPIR-V module, stores and loads the result as a binary would be, and
// translates it for one of the devices.
#include "back_ends.h"
#include "compiler/front/spirv/spirv.h"
#include "compiler/ir/format/serialize.h"
#include "compiler/ir/link.h"
#include "harness.h"
#include "support/hash.h"

static void translate(Arena *arena, void *context)
{
    const SpirvSource *source = context;
    uint64_t choice = hash_bytes(source->bytes, source->size);
    BackEnd back_end = (BackEnd)(choice / 2 % BACK_END_COUNT);
    static const BuildOptions options;
    SpirvRequest request = {*source, &options, back_end_target(back_end), choice % 2};
    spirv_survey(arena, source->bytes, source->size);
    Text stored = {.arena = arena};
    ir_serialize(spirv_translate(arena, &request), &stored);
    IrModule *module =
        ir_deserialize(arena, (const uint8_t *)stored.data, stored.length, IR_FORMAT_VERSION);
    require(module != NULL, "a module that was accepted can be loaded from its binary");
    Text log = {.arena = arena};
    if (ir_finish_module(module, &log)) {
        back_end_translate(arena, back_end, module);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_create();
    if (arena_guard(arena, translate, &(SpirvSource){.bytes = data, .size = size}) != ARENA_OK) {
        require_sound(arena_failure_reason(arena));
    }
    arena_destroy(arena);
    return 0;
}
