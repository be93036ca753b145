// Changes a SPIR-V module so that it still gets past the reader, as random bytes seldom do.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Changes one word of `words`, a copy of `sound`. False if that is no sequence of instructions.
bool damage_spirv(uint32_t *words, const uint32_t *sound, size_t count, unsigned *seed);
