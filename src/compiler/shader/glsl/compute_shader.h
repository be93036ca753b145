// From a kernel to a GLSL ES 3.1 compute shader. Nothing here calls GL.
#pragma once

#include "compiler/shader/lowering.h"

enum {
    SHADER_BINDING_LIMIT = 32,
};

// What a shader may rely on beyond GLSL ES 3.10.
typedef enum ShaderFeature {
    SHADER_VERSION_320 = 1 << 0,
    SHADER_PRECISE = 1 << 1, // `precise` works; below 3.20, through GL_EXT_gpu_shader5
    SHADER_FUSED_FMA = 1 << 2,
    SHADER_FULL_RANGE_DIVISION = 1 << 3, // also by numbers whose reciprocal is denormal
    SHADER_SATURATING_CONVERSIONS = 1 << 4,
    SHADER_MIN_DROPS_NAN = 1 << 5,
    SHADER_EXACT_SIGNS = 1 << 6, // negation, roots and rounding keep the sign of a zero
    SHADER_READONLY_BLOCKS = 1 << 7,
    SHADER_BARRIER_ORDERS_SHARED = 1 << 8, // barrier() needs no memoryBarrierShared()
    SHADER_CONSTANT_FACTORS = 1 << 9,      // an extended multiplication may have a constant operand
    SHADER_WRAPPING_INDICES = 1 << 10,     // an offset is an index times a size, in 32 bits
    SHADER_PLAIN_TESTS = 1 << 11,          // float tests are right for NaN unless negated directly
    SHADER_ATOMICS_READ = 1 << 12, // the optimiser knows that an atomic reads an earlier store
} ShaderFeature;

// These structures have no padding, so they can be hashed and compared as bytes.
typedef struct ShaderTarget {
    uint32_t features;
    uint32_t max_invocations;
    uint32_t max_group_size[3];
    uint32_t shared_size;
    uint32_t block_count; // storage blocks in one shader, and bindings
    uint32_t uniform_words;
    uint32_t loop_cap; // the driver leaves loops after so many rounds in all; 0 if it does not
    uint32_t spills_private_arrays; // the driver's own go wrong when indices differ
    uint32_t sub_group_size;        // of GL_KHR_shader_subgroup, with its shuffles; 0 without them
} ShaderTarget;

// How a group's work-items are dealt to invocations. A group that still has too many of them for
// the target is merged further.
typedef struct GroupShape {
    uint32_t merge[3];  // items an invocation; each divides the local size
    uint32_t unroll;    // rounds of a counted loop that are taken at once
    uint32_t fused;     // groups along x that run as one; see pass_fuse_groups
    uint16_t is_draft;  // see PipelineOptions
    uint8_t is_strided; // they are a share of the group apart along x, not adjacent
    uint8_t is_ragged;  // the last groups may reach past the global size
} GroupShape;

typedef struct ShaderRequest {
    const IrKernel *kernel;
    const Variant *variant; // with a local size, narrow offsets and the target's traits
    const ShaderTarget *target;
    const ArgumentPlace *places;
    GroupShape shape;
    bool relaxed_math; // the program does without infinities, NaN and signed zeros
} ShaderRequest;

// What a device must know to launch a shader. Bindings are given as bit masks.
typedef struct ShaderInterface {
    uint32_t used_bindings;
    uint32_t written_bindings;
    uint32_t word_count; // in its one uniform, an array of uvec4 at location 0
    uint32_t service_size;
    uint32_t spill_size;   // for each group, after those bytes of the service binding
    uint32_t checks_loops; // it sets the service binding's first word if it met the loop cap
} ShaderInterface;

typedef struct Shader {
    ShaderInterface interface;
    const uint32_t *word_offsets; // of each uniform word, in the argument block and LaunchWords
    const uint8_t *service;
    const char *text;
} Shader;

// What GLSL ES 3.10 guarantees, and what a typical ES 3.2 driver has.
extern const ShaderTarget minimum_shader_target;
extern const ShaderTarget typical_shader_target;

uint32_t shader_traits(const ShaderTarget *target);

// Fails the arena, with the reason, if the target cannot run the kernel.
Shader translate_compute_shader(Arena *arena, const ShaderRequest *request);

// The shader for a plain launch, whatever its arguments' values: the required group size or one
// row of 64, and each buffer in a binding of its own while they last.
const char *sample_compute_shader(Arena *arena, const IrKernel *kernel, const ShaderTarget *target);
