// How launches and textures become words, and words become uniforms.
#include <math.h>
#include <string.h>

#include "compiler/fragment/fragment.h"

enum {
    SMALLEST_WIDTH = 4,
};

const FragmentTarget minimum_fragment_target = {
    .sampler_count = 8,
    .uniform_vectors = 16,
    .output_count = 1,
    .rounds_to_nearest = true,
};

// A square wastes the fewest lanes, since GPUs shade blocks of pixels.
void fragment_texture_shape(size_t size, uint32_t *width, uint32_t *height)
{
    uint64_t texels = MAX(divide_up(size, 4), 1);
    *width = SMALLEST_WIDTH;
    while ((uint64_t)*width * *width < texels) {
        *width *= 2;
    }
    *height = (uint32_t)divide_up(texels, *width);
}

BindingWords fragment_binding_words(size_t size)
{
    uint32_t width = 0;
    uint32_t height = 0;
    fragment_texture_shape(size, &width, &height);
    return (BindingWords){(uint32_t)size, width, 1.0F / (float)width, 1.0F / (float)height};
}

Range *exact_word_ranges(Arena *arena, const FragmentKernel *kernel, const uint32_t *words,
                         uint32_t count)
{
    Range *ranges = ARENA_ARRAY(arena, Range, count);
    for (uint32_t i = 0; i < count; i++) {
        bool is_free = i < kernel->word_count && kernel->word_uses[i] != WORD_INTEGER;
        int32_t value = (int32_t)words[i];
        ranges[i] = is_free ? range_of_type(IR_I32) : (Range){value, value, 0};
    }
    return ranges;
}

float fragment_uniform_value(FragmentUniform uniform, uint32_t word, bool is_checking)
{
    float number = 0;
    switch (uniform.form) {
    case UNIFORM_FLOAT:
        memcpy(&number, &word, sizeof number);
        return fpclassify(number) == FP_SUBNORMAL ? copysignf(0, number) : number;
    case UNIFORM_WHOLE:
        return (float)(int32_t)word;
    case UNIFORM_LOW_HALF:
        return (float)(word & 0xffff);
    case UNIFORM_HIGH_HALF:
        return (float)(word >> 16);
    case UNIFORM_MINUS_ZERO:
        return -0.0F;
    default:
        return is_checking;
    }
}
