// Parses the input as the options of each stage, and gives its macros to the preprocessor.
#include "compiler/front/opencl_c/preprocess/preprocess.h"
#include "harness.h"

static void preprocess_with(Arena *arena, const BuildOptions *options, Text *log)
{
    static const char text[] = "A B(1) F(x, y)\n#if A\n#endif\n";
    static const CompileTarget target = {.pointer_bits = 64, .extensions = "", .features = ""};
    CompileRequest request = {
        .source = {"fuzzed", text, sizeof text - 1},
        .options = options,
        .target = &target,
    };
    preprocess_program(preprocessor_create(arena, sources_create(arena, options, log), &request));
}

static void parse(Arena *arena, void *context)
{
    const SourceText *input = context;
    const char *text = arena_copy_text(arena, input->text, input->length);
    for (BuildStage stage = STAGE_BUILD; stage <= STAGE_LINK; stage++) {
        Text log = {.arena = arena};
        BuildOptions options;
        bool is_accepted = build_options_parse(arena, text, stage, &options, &log);
        require(is_accepted == (log.length == 0), "the log explains a refusal");
        if (is_accepted && stage == STAGE_BUILD) {
            preprocess_with(arena, &options, &log);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_create();
    arena_guard(arena, parse, &(SourceText){"options", (const char *)data, size});
    arena_destroy(arena);
    return 0;
}
