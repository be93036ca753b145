#include "compile_text.h"

#include <stdio.h>
#include <string.h>

#include "compiler/ir/link.h"

typedef struct Job {
    const char *text;
    Text log;
    bool is_accepted;
} Job;

static const CompileTarget full_target = {
    .pointer_bits = 64,
    .extensions = "cl_khr_fp64",
    .features = FEATURE_GENERIC_SPACE " " FEATURE_GLOBAL_VARIABLES " " FEATURE_READ_WRITE_IMAGES
                                      " " FEATURE_3D_IMAGE_WRITES " " FEATURE_PIPES
                                      " " FEATURE_DEVICE_ENQUEUE,
    .has_images = true,
    .has_fast_fma = true,
};
static const CompileTarget small_target = {.pointer_bits = 32, .extensions = "", .features = ""};

static void run_job(Arena *arena, void *context)
{
    Job *job = context;
    const char *line = strstr(job->text, "// options:");
    line = line ? strchr(line, ':') + 1 : "";
    BuildOptions options;
    if (!build_options_parse(arena, arena_copy_text(arena, line, strcspn(line, "\r\n")),
                             STAGE_BUILD, &options, &job->log)) {
        return;
    }
    CompileRequest request = {
        .source = {"case", job->text, strlen(job->text)},
        .options = &options,
        .target = strstr(job->text, "// target: small") ? &small_target : &full_target,
    };
    IrModule *module = compile_source(arena, &request, &job->log);
    job->is_accepted = module && ir_finish_module(module, &job->log);
}

Outcome compile_text(Arena *arena, const char *text)
{
    Job job = {.text = text, .log = {.arena = arena}};
    ArenaStatus status = arena_guard(arena, run_job, &job);
    if (status != ARENA_OK) {
        text_printf(&job.log, "gave up: %s\n", arena_failure_reason(arena));
    }
    return (Outcome){status, job.is_accepted, text_string(&job.log)};
}

const char *read_text_file(Arena *arena, const char *path)
{
    Text text = {.arena = arena};
    FILE *file = fopen(path, "rb");
    if (!file) {
        return NULL;
    }
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        text_append_bytes(&text, chunk, size);
    }
    fclose(file);
    return text_string(&text);
}
