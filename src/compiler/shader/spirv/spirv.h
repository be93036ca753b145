// Prints a lowered shader as SPIR-V 1.3 for Vulkan. Nothing here calls Vulkan.
//
// The module has a literal local size, and no specialisation constants. It needs only the features
// of the target that its shader uses.
//
// Each of the interface's `used_bindings` is the storage buffer of that number in set 0. With
// SHADER_BUFFER_ADDRESSES it is instead a 64-bit address, aligned to 16, in the parameter block.
// Buffers that are placed BY_ADDRESS have no binding; their addresses are among the words.
//
// The parameter block holds those addresses in the order of their bindings, and then the
// interface's words. It is push constants where it fits them, and else a uniform buffer in set 0.
//
// The textures follow that binding, by unit: combined images and samplers, then storage images.
#pragma once

#include "compiler/shader/shader.h"

enum {
    SPIRV_BLOCK_BINDING = SHADER_BINDING_LIMIT,
    SPIRV_FIRST_TEXTURE_BINDING,
    SPIRV_BINDING_COUNT = SPIRV_FIRST_TEXTURE_BINDING + TEXTURE_UNIT_LIMIT,
};

typedef struct SpirvCode {
    const uint32_t *words;
    size_t count;
} SpirvCode;

// In bytes, a multiple of 16. It is 0 if the shader has no parameter block.
uint32_t spirv_block_size(const ShaderTarget *target, const ShaderInterface *interface);
bool spirv_uses_push_constants(const ShaderTarget *target, const ShaderInterface *interface);

// The entry point is "main".
SpirvCode print_spirv(Arena *arena, const Shader *shader);

// One module with an entry point for each of several shaders.
SpirvCode print_spirv_entry_points(Arena *arena, const Shader *shaders, const char *const *names,
                                   size_t count);
