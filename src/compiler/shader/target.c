#include "compiler/shader/target.h"

#include "compiler/ir/ir.h"

const ShaderTarget minimum_shader_target = {
    .language_version = 310,
    .max_invocations = 128,
    .max_group_size = {128, 128, 64},
    .shared_size = 16384,
    .block_count = 4,
    .binding_size = 1 << 27,
    .uniform_words = 512,
};

const ShaderTarget typical_shader_target = {
    .language_version = 320,
    .guarantees = SHADER_PRECISE,
    .max_invocations = 1024,
    .max_group_size = {1024, 1024, 64},
    .shared_size = 32768,
    .block_count = 16,
    .binding_size = 1 << 27,
    .uniform_words = 1024,
};

uint32_t shader_traits(const ShaderTarget *target)
{
    return 1U << IR_TRAIT_GPU_MATH | 1U << IR_TRAIT_RELAXED_ATOMICS |
           (target->guarantees & SHADER_FUSED_FMA ? 1U << IR_TRAIT_FMA : 0);
}
