// What a GPU and its driver offer a compute shader, in any shading language.
#pragma once

#include <stdint.h>

// Types that the target has beyond bool, 32-bit integers and float. Lowering removes the others.
typedef enum ShaderCapability {
    SHADER_INT8 = 1 << 0,
    SHADER_INT16 = 1 << 1,
    SHADER_INT64 = 1 << 2,
    SHADER_FLOAT64 = 1 << 3,       // counts only with SHADER_INT64
    SHADER_BYTE_STORAGE = 1 << 4,  // a buffer's bytes can be loaded and stored one at a time
    SHADER_SHORT_STORAGE = 1 << 5, // likewise its 16-bit values
} ShaderCapability;

// What a driver does although shading languages do not promise it. Each saves some instructions.
typedef enum ShaderGuarantee {
    SHADER_PRECISE = 1 << 0, // float arithmetic can be marked so that it is not rearranged
    SHADER_FUSED_FMA = 1 << 1,
    SHADER_FULL_RANGE_DIVISION = 1 << 2, // also by numbers whose reciprocal is denormal
    SHADER_SATURATING_CONVERSIONS = 1 << 3,
    SHADER_MIN_DROPS_NAN = 1 << 4,
    SHADER_EXACT_SIGNS = 1 << 5,           // negation, roots and rounding keep the sign of a zero
    SHADER_PLAIN_TESTS = 1 << 6,           // float tests are right for NaN unless negated directly
    SHADER_BARRIER_ORDERS_SHARED = 1 << 7, // a barrier needs no fence for local memory
    SHADER_WRAPPING_INDICES = 1 << 8,      // an offset is an index times a size, in 32 bits
} ShaderGuarantee;

// Answers to the faults of particular drivers, which docs/internals/shaders.md describes.
typedef enum ShaderWorkaround {
    SHADER_PIN_SHARED_LOADS = 1 << 0,
    SHADER_ATOMIC_VOLATILE_LOADS = 1 << 1,
    SHADER_HIDE_NEGATIONS = 1 << 2,
    SHADER_HIDE_UNSIGNED_CONVERSIONS = 1 << 3,
    SHADER_FOLD_CROSSING_BOUNDS = 1 << 4,
    SHADER_HIDE_FACTORS = 1 << 5,
    SHADER_FENCE_BEFORE_ATOMICS = 1 << 6,
    SHADER_AVOID_READONLY = 1 << 7,
    SHADER_SPILL_PRIVATE_ARRAYS = 1 << 8,
    SHADER_EMULATE_NEAREST = 1 << 9, // for a GPU whose arithmetic does not round to the nearest
} ShaderWorkaround;

enum {
    SHADER_BINDING_LIMIT = 32,
};

// It has no padding, so it can be hashed and compared as bytes.
typedef struct ShaderTarget {
    uint32_t language_version; // only a printer reads it: 310 or 320 for GLSL ES
    uint32_t capabilities;
    uint32_t guarantees;
    uint32_t workarounds;
    uint32_t max_invocations;
    uint32_t max_group_size[3];
    uint32_t shared_size;
    uint32_t block_count;  // storage blocks in one shader, and bindings
    uint32_t binding_size; // the most bytes in one
    uint32_t uniform_words;
    uint32_t loop_cap; // the driver leaves loops after so many iterations in all; 0 if it does not
    uint32_t sub_group_size; // of the driver's own sub-groups, if they have shuffles; else 0
    uint32_t needs_dry_run;  // the driver may skip a shader that it cannot compile, and not say so
    uint32_t proves_completion; // the driver may stop a dispatch and report no error
} ShaderTarget;

// What OpenGL ES 3.1 promises, and what a typical ES 3.2 driver has.
extern const ShaderTarget minimum_shader_target;
extern const ShaderTarget typical_shader_target;

// The IrTrait bits of a kernel that is prepared for this target.
uint32_t shader_traits(const ShaderTarget *target);
