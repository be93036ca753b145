// Damaged modules get a verdict. This feeds the fuzz target with seeded changes to sound ones.
//
// Usage: test_spirv_damage ROUNDS FILE...    where a file is SPIR-V assembly or OpenCL C
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "precompiler.h"

enum {
    BOUND_WORD = 3,
    HEADER_WORDS = 5,
};

static unsigned below(unsigned *seed, size_t limit)
{
    return (unsigned)((size_t)rand_r(seed) % limit);
}

// The place of some instruction's first word.
static size_t pick_instruction(const uint32_t *words, size_t count, unsigned *seed)
{
    size_t goal = HEADER_WORDS + below(seed, count - HEADER_WORDS);
    size_t start = HEADER_WORDS;
    while (start + (words[start] >> 16) <= goal) {
        start += words[start] >> 16;
    }
    return start;
}

// Most changes leave the lengths alone, so that the module gets past the reader.
static void damage(uint32_t *words, const uint32_t *sound, size_t count, unsigned *seed)
{
    size_t start = pick_instruction(sound, count, seed);
    size_t last = start + (sound[start] >> 16) - 1;
    size_t place = MIN(start + 1 + below(seed, sound[start] >> 16), last);
    switch (below(seed, 6)) {
    case 0:
        words[start] =
            (sound[start] & ~0xffffU) | (sound[pick_instruction(sound, count, seed)] & 0xffff);
        break;
    case 1:
        words[place] ^= 1U << below(seed, 32);
        break;
    case 2:
        words[place] += below(seed, 7) - 3;
        break;
    case 3:
        words[place] = below(seed, 9);
        break;
    default:
        words[place] = below(seed, sound[BOUND_WORD]);
    }
}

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
        for (unsigned changes = 1 + below(&seed, 2); changes > 0; changes--) {
            damage(words, sound, count, &seed);
        }
        size_t size = round % 32 == 31 ? below(&seed, count) * sizeof *words : module.length;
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
