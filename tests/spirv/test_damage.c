// Damaged modules get a verdict. This feeds the fuzz target with seeded changes to sound ones.
//
// Usage: test_spirv_damage ROUNDS FILE...    where a file is SPIR-V assembly or OpenCL C
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "damage_spirv.h"
#include "harness.h"
#include "precompiler.h"

static void damage_file(Arena *arena, const char *path, unsigned rounds)
{
    const char *script = strstr(path, ".spvasm") ? "assemble" : "to_spirv -O1 -g";
    Text module =
        filter_text(arena, "", text_format(arena, TEST_FOLDER "/%s < '%s'", script, path));
    require(module.length > 0, "the file becomes a module");
    const uint32_t *sound = (const uint32_t *)module.data;
    size_t count = module.length / sizeof *sound;
    uint32_t *words = ARENA_ARRAY(arena, uint32_t, count);
    for (unsigned round = 0; round < rounds; round++) {
        unsigned seed = round * 2654435761U;
        memcpy(words, sound, module.length);
        for (unsigned changes = 1 + (unsigned)rand_r(&seed) % 2; changes > 0; changes--) {
            require(damage_spirv(words, sound, count, &seed), "the module is whole instructions");
        }
        size_t size =
            round % 32 == 31 ? (size_t)rand_r(&seed) % count * sizeof *words : module.length;
        LLVMFuzzerTestOneInput((const uint8_t *)words, size);
    }
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        printf("%s\n", argv[i]);
        Arena *arena = arena_create();
        damage_file(arena, argv[i], (unsigned)strtoul(argv[1], NULL, 10));
        arena_destroy(arena);
    }
    return argc > 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
