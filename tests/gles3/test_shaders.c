// Has glslang check the shader of every kernel in the files that are named, in both dialects.
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compile_file.h"
#include "compiler/shader/glsl/glsl.h"

typedef struct Work {
    char **files;
    char folder[32];
    ARRAY(char *) command;
} Work;

static void write_shader(Arena *arena, Work *work, const IrKernel *kernel,
                         const ShaderTarget *target)
{
    Shader shader = lower_sample_shader(arena, kernel, target);
    const char *text = print_glsl(arena, &shader);
    char *path =
        text_format(arena, "%s/%zu_%s.comp", work->folder, work->command.count, kernel->name);
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) {
        arena_fail(arena, "%s cannot be written", path);
    }
    ARRAY_PUSH(arena, &work->command, path);
}

static void check_shaders(Arena *arena, void *context)
{
    Work *work = context;
    ARRAY_PUSH(arena, &work->command, arena_copy_string(arena, "glslangValidator"));
    ARRAY_PUSH(arena, &work->command, arena_copy_string(arena, "--quiet"));
    size_t first_shader = work->command.count;
    for (char **file = work->files; *file; file++) {
        const IrModule *module = compile_file(arena, *file);
        for (size_t i = 0; module && i < module->kernels.count; i++) {
            write_shader(arena, work, module->kernels.items[i], &minimum_shader_target);
            write_shader(arena, work, module->kernels.items[i], &typical_shader_target);
        }
    }
    size_t count = work->command.count - first_shader;
    ARRAY_PUSH(arena, &work->command, NULL);
    char **command = work->command.items;
    pid_t child = 0;
    int status = 0;
    if (count == 0 || posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0) {
        arena_fail(arena, "glslangValidator did not accept the %zu shaders in %s", count,
                   work->folder);
    }
    for (size_t i = 0; i < count; i++) {
        remove(command[first_shader + i]);
    }
    rmdir(work->folder);
    printf("%zu shaders are valid\n", count);
}

int main(int argc, char **argv)
{
    Work work = {.files = argv + MIN(argc, 1), .folder = "shaders-XXXXXX"};
    Arena *arena = arena_create();
    bool passed =
        arena && mkdtemp(work.folder) && arena_guard(arena, check_shaders, &work) == ARENA_OK;
    if (!passed && arena) {
        fprintf(stderr, "%s\n", arena_failure_reason(arena));
    }
    arena_destroy(arena);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
