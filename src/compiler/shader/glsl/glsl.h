// Prints a lowered shader as a GLSL ES compute shader. Nothing here calls GL.
#pragma once

#include "compiler/shader/shader.h"

// The uniform words are one array of uvec4 at location 0. GLSL ES has no ShaderCapability, so the
// arena fails if the shader uses one.
const char *print_glsl(Arena *arena, const Shader *shader);
