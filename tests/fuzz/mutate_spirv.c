// libFuzzer's mutator for modules: mostly a change of one operand or opcode, and else its own.
#include <stdlib.h>
#include <string.h>

#include "damage_spirv.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    uint32_t *words = seed % 8 != 0 && size > 0 ? malloc(size) : NULL;
    bool is_changed = false;
    if (words) {
        memcpy(words, data, size);
        is_changed = damage_spirv(words, words, size / sizeof *words, &seed);
        memcpy(data, words, size);
        free(words);
    }
    return is_changed ? size : LLVMFuzzerMutate(data, size, capacity);
}
