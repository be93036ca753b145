// Builds the input as OpenCL C, for each device. A line `// options: ...` gives its options.
#include <string.h>

#include "back_ends.h"
#include "compiler/ir/format/serialize.h"
#include "compiler/ir/link.h"
#include "harness.h"

// NULL if the source is refused.
static IrModule *compile(Arena *arena, const CompileRequest *request)
{
    Text log = {.arena = arena};
    IrModule *module = compile_source(arena, request, &log);
    if (module) {
        Text bytes = {.arena = arena};
        ir_serialize(module, &bytes);
        require(ir_deserialize(arena, bytes.data, bytes.length, IR_FORMAT_VERSION),
                "a module can be read back");
    }
    bool is_accepted = module && ir_finish_module(module, &log);
    require(is_accepted || strstr(text_string(&log), "error"), "the log explains a refusal");
    return is_accepted ? module : NULL;
}

static const char *options_of(Arena *arena, const SourceText *source)
{
    static const char mark[] = "// options:";
    const char *line = strstr(arena_copy_text(arena, source->text, source->length), mark);
    line = line ? line + strlen(mark) : "";
    return arena_copy_text(arena, line, strcspn(line, "\r\n"));
}

static void build(Arena *arena, void *context)
{
    const SourceText *source = context;
    BuildOptions options;
    Text log = {.arena = arena};
    if (!build_options_parse(arena, options_of(arena, source), STAGE_BUILD, &options, &log)) {
        return;
    }
    CompileRequest request = {.source = *source, .options = &options};
    IrModule *module = NULL;
    for (BackEnd back_end = 0; back_end < BACK_END_COUNT; back_end++) {
        if (request.target != back_end_target(back_end)) {
            request.target = back_end_target(back_end);
            module = compile(arena, &request);
        }
        if (!module) {
            return; // the devices come in order of what they accept
        }
        back_end_translate(arena, back_end, module);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_create();
    if (arena_guard(arena, build, &(SourceText){"fuzzed", (const char *)data, size}) != ARENA_OK) {
        require_sound(arena_failure_reason(arena));
    }
    arena_destroy(arena);
    return 0;
}
