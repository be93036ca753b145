#include "damage_spirv.h"

#include <stdlib.h>

#include "support/array.h"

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

static bool has_whole_instructions(const uint32_t *words, size_t count)
{
    size_t start = HEADER_WORDS;
    while (start < count && words[start] >> 16 != 0) {
        start += words[start] >> 16;
    }
    return count > HEADER_WORDS && start == count && words[BOUND_WORD] > 0;
}

bool damage_spirv(uint32_t *words, const uint32_t *sound, size_t count, unsigned *seed)
{
    if (!has_whole_instructions(sound, count)) {
        return false;
    }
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
    return true;
}
