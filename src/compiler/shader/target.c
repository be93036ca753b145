#include "compiler/shader/target.h"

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

const ShaderTarget minimum_vulkan_target = {
    .guarantees = SHADER_PRECISE | SHADER_BARRIER_ORDERS_SHARED | SHADER_FREE_VIEWS,
    .max_invocations = 128,
    .max_group_size = {128, 128, 64},
    .shared_size = 16384,
    .block_count = 4,
    .binding_size = 1 << 27,
    .uniform_words = 4096,
    .push_size = 128,
};

const ShaderTarget full_vulkan_target = {
    .capabilities = SHADER_INT8 | SHADER_INT16 | SHADER_INT64 | SHADER_FLOAT64 |
                    SHADER_BYTE_STORAGE | SHADER_SHORT_STORAGE | SHADER_FLOAT16 |
                    SHADER_INT64_ATOMICS | SHADER_DOT_PRODUCTS,
    .guarantees = SHADER_PRECISE | SHADER_BARRIER_ORDERS_SHARED | SHADER_FREE_VIEWS |
                  SHADER_PLAIN_TESTS | SHADER_PAIRED_HALVES,
    .max_invocations = 1024,
    .max_group_size = {1024, 1024, 64},
    .shared_size = 32768,
    .block_count = SHADER_BINDING_LIMIT,
    .binding_size = 1U << 30,
    .uniform_words = 4032,
    .sub_group_size = 32,
    .push_size = 256,
    .float_controls = {.keeps_specials = 16 + 32 + 64,
                       .keeps_denormals = 16,
                       .rounds_to_even = 16 + 32 + 64},
};

bool shader_has_type(const ShaderTarget *target, IrType type)
{
    static const uint32_t needs[IR_TYPE_COUNT] = {
        [IR_I8] = SHADER_INT8,
        [IR_I16] = SHADER_INT16,
        [IR_I64] = SHADER_INT64,
        [IR_F16] = SHADER_INT16 | SHADER_FLOAT16,
        [IR_F64] = SHADER_INT64 | SHADER_FLOAT64,
    };
    return (target->capabilities & needs[type]) == needs[type];
}

// SPIR-V allows no address of a type that can only be stored.
uint32_t usable_capabilities(const ShaderTarget *target)
{
    uint32_t capabilities = target->capabilities;
    if (capabilities & SHADER_BUFFER_ADDRESSES) {
        capabilities &= capabilities & SHADER_INT8 ? ~0U : ~(uint32_t)SHADER_BYTE_STORAGE;
        capabilities &= capabilities & SHADER_INT16 ? ~0U : ~(uint32_t)SHADER_SHORT_STORAGE;
    }
    return capabilities;
}

uint32_t shader_traits(const ShaderTarget *target)
{
    return 1U << IR_TRAIT_GPU_MATH | 1U << IR_TRAIT_RELAXED_ATOMICS |
           (target->guarantees & SHADER_FUSED_FMA ? 1U << IR_TRAIT_FMA : 0) |
           (target->guarantees & SHADER_CLOSE_EXP2 ? 1U << IR_TRAIT_CLOSE_EXP2 : 0) |
           (target->workarounds & SHADER_EMULATE_NEAREST ? 1U << IR_TRAIT_TRUNCATES : 0);
}
