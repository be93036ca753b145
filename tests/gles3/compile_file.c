#include "compile_file.h"

#include <stdio.h>
#include <string.h>

#include "compiler/ir/link.h"
#include "devices/gpu/claims.h"

static Text read_file(Arena *arena, const char *path)
{
    Text text = {.arena = arena};
    FILE *file = fopen(path, "rb");
    if (!file) {
        arena_fail(arena, "%s cannot be read", path);
    }
    char chunk[4096];
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        text_append_bytes(&text, chunk, count);
    }
    fclose(file);
    return text;
}

static bool meets_requirement(Arena *arena, const char *source, const CompileTarget *target)
{
    static const char marker[] = "// requires: ";
    const char *line = strstr(source, marker);
    if (!line) {
        return true;
    }
    line += strlen(marker);
    const char *name = arena_copy_text(arena, line, strcspn(line, " \r\n"));
    return strstr(target->extensions, name) || strstr(target->features, name);
}

const IrModule *compile_file_for(Arena *arena, const char *path, const CompileTarget *target)
{
    Text source = read_file(arena, path);
    if (!meets_requirement(arena, text_string(&source), target)) {
        return NULL;
    }
    Text log = {.arena = arena};
    BuildOptions *options = ARENA_NEW(arena, BuildOptions);
    const char *line = strstr(text_string(&source), "// options:");
    line = line ? strchr(line, ':') + 1 : "";
    build_options_parse(arena, arena_copy_text(arena, line, strcspn(line, "\n")), STAGE_BUILD,
                        options, &log);
    CompileRequest request = {.source = {path, source.data, source.length},
                              .options = options,
                              .target = target,
                              .is_whole_program = true};
    IrModule *module = compile_source(arena, &request, &log);
    if (!module || !ir_finish_module(module, &log)) {
        arena_fail(arena, "%s", text_string(&log));
    }
    return module;
}

const IrModule *compile_file(Arena *arena, const char *path)
{
    return compile_file_for(arena, path, &compute_compile_target);
}
