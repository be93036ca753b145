// Has other people's tools check the shaders of every kernel in the files that are named:
//
//     test_shader_printers glsl|spirv FILE.cl...
//
// glslang reads the GLSL. spirv-val reads the SPIR-V, and SPIRV-Cross turns it into Metal source.
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../gles3/compile_file.h"
#include "compiler/shader/glsl/glsl.h"
#include "compiler/shader/spirv/spirv.h"
#include "devices/cpu/cpu.h"
#include "devices/gpu/claims.h"

typedef struct Check {
    Arena *arena;
    char **arguments;
    char folder[32];
    ARRAY(const char *) paths;
    size_t shader_count;
    size_t metal_count;
} Check;

static const char *write_file(Check *check, const char *name, const char *extension,
                              const void *data, size_t size)
{
    const char *path = text_format(check->arena, "%s/%zu_%s.%s", check->folder, check->paths.count,
                                   name, extension);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0) {
        arena_fail(check->arena, "%s cannot be written", path);
    }
    ARRAY_PUSH(check->arena, &check->paths, path);
    return path;
}

static void run_tool(Check *check, const char *const *command)
{
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0) {
        arena_fail(check->arena, "%s did not accept the shaders up to %s", command[0],
                   check->paths.items[check->paths.count - 1]);
    }
}

static void check_glsl(Check *check, char **files)
{
    Arena *arena = check->arena;
    const ShaderTarget *targets[] = {&minimum_shader_target, &typical_shader_target};
    ARRAY(const char *) command = {0};
    ARRAY_PUSH(arena, &command, "glslangValidator");
    ARRAY_PUSH(arena, &command, "--quiet");
    for (; *files; files++) {
        const IrModule *module = compile_file_for(arena, *files, &compute_compile_target);
        for (size_t i = 0; module && i < module->kernels.count * COUNT_OF(targets); i++) {
            const IrKernel *kernel = module->kernels.items[i / COUNT_OF(targets)];
            Shader shader = lower_sample_shader(arena, kernel, targets[i % COUNT_OF(targets)]);
            const char *text = print_glsl(arena, &shader);
            ARRAY_PUSH(arena, &command,
                       write_file(check, kernel->name, "comp", text, strlen(text)));
            check->shader_count++;
        }
    }
    ARRAY_PUSH(arena, &command, NULL);
    run_tool(check, command.items);
}

// Metal has no doubles and few 64-bit atomics. Debian 12's SPIRV-Cross is also too old for dot
// products and for atomics through an address, which TEST_NEW_SPIRV_CROSS says is not so.
static bool suits_metal(const Shader *shader)
{
    bool has_addresses = (shader->target->capabilities & SHADER_BUFFER_ADDRESSES) != 0;
    bool is_beyond_metal = false;
    bool is_recent = false;
    for (const IrInstr *instr = shader->function->body.first; instr; instr = ir_walk(instr)) {
        bool is_atomic = instr->op == IR_ATOMIC;
        is_beyond_metal |= instr->type == IR_F64 || (is_atomic && instr->type == IR_I64);
        is_recent |= instr->op == IR_SDOT || instr->op == IR_UDOT || instr->op == IR_SUDOT ||
                     (is_atomic && has_addresses && array_of_access(instr) < SHADER_BINDING_LIMIT);
    }
    return !is_beyond_metal && (!is_recent || getenv("TEST_NEW_SPIRV_CROSS"));
}

static void check_module(Check *check, const IrModule *module, const ShaderTarget *target)
{
    Arena *arena = check->arena;
    size_t count = module->kernels.count;
    Shader *shaders = ARENA_ARRAY(arena, Shader, count);
    const char **names = ARENA_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        shaders[i] = lower_sample_shader(arena, module->kernels.items[i], target);
        names[i] = module->kernels.items[i]->name;
    }
    SpirvCode code = print_spirv_entry_points(arena, shaders, names, count);
    const char *path =
        write_file(check, names[0], "spv", code.words, code.count * sizeof(uint32_t));
    run_tool(check, (const char *[]){"spirv-val", "--target-env", "vulkan1.1", path, NULL});
    for (size_t i = 0; i < count; i++) {
        if (suits_metal(&shaders[i])) {
            run_tool(check, (const char *[]){"spirv-cross", path, "--msl", "--msl-version", "20400",
                                             "--entry", names[i], "--output", "/dev/null", NULL});
            check->metal_count++;
        }
    }
    check->shader_count += count;
}

static void check_spirv(Check *check, char **files)
{
    ShaderTarget storage_only = minimum_vulkan_target;
    storage_only.capabilities = SHADER_BYTE_STORAGE | SHADER_SHORT_STORAGE;
    ShaderTarget word_addresses = storage_only; // as on a Raspberry Pi, with no 64-bit integers
    word_addresses.capabilities |= SHADER_BUFFER_ADDRESSES;
    word_addresses.sub_group_size = 16;
    ShaderTarget addresses = full_vulkan_target;
    addresses.capabilities |= SHADER_BUFFER_ADDRESSES;
    addresses.sub_group_size = 128;
    addresses.push_size = 16;
    Device cpu = {0};
    cpu_describe(&cpu);
    for (; *files; files++) {
        const IrModule *module = compile_file_for(check->arena, *files, &compute_compile_target);
        if (module) {
            check_module(check, module, &minimum_vulkan_target);
            check_module(check, module, &storage_only);
            check_module(check, module, &word_addresses);
        }
        module = compile_file_for(check->arena, *files, &cpu.info.target);
        if (module) {
            check_module(check, module, &full_vulkan_target);
            check_module(check, module, &addresses);
        }
    }
}

static void check_shaders(Arena *arena, void *context)
{
    Check *check = context;
    check->arena = arena;
    if (strcmp(check->arguments[0], "glsl") == 0) {
        check_glsl(check, check->arguments + 1);
    } else {
        check_spirv(check, check->arguments + 1);
    }
    for (size_t i = 0; i < check->paths.count && !getenv("TEST_KEEP_SHADERS"); i++) {
        remove(check->paths.items[i]);
    }
    rmdir(check->folder);
    printf("%zu shaders are valid, and %zu were turned into Metal\n", check->shader_count,
           check->metal_count);
}

int main(int argc, char **argv)
{
    Check check = {.arguments = argv + 1, .folder = "shaders-XXXXXX"};
    Arena *arena = argc > 2 ? arena_create() : NULL;
    bool passed =
        arena && mkdtemp(check.folder) && arena_guard(arena, check_shaders, &check) == ARENA_OK;
    if (!passed && arena) {
        fprintf(stderr, "%s\n", arena_failure_reason(arena));
    }
    arena_destroy(arena);
    return passed && check.shader_count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
