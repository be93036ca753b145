// What a GPU and its driver offer a compute shader, in any shading language.
#pragma once

#include "compiler/ir/ir.h"

// What the target has beyond bool, 32-bit integers and float. Lowering removes all else. The GLSL
// printer takes none of these.
typedef enum ShaderCapability {
    SHADER_INT8 = 1 << 0,
    SHADER_INT16 = 1 << 1,
    SHADER_INT64 = 1 << 2,
    SHADER_FLOAT64 = 1 << 3,       // counts only with SHADER_INT64
    SHADER_BYTE_STORAGE = 1 << 4,  // a buffer's bytes can be loaded and stored one at a time
    SHADER_SHORT_STORAGE = 1 << 5, // likewise its 16-bit values
    SHADER_FLOAT16 = 1 << 6,       // with denormals and ties to even; counts only with SHADER_INT16
    SHADER_INT64_ATOMICS = 1 << 7, // in buffers; counts only with SHADER_INT64
    SHADER_DOT_PRODUCTS = 1 << 8,  // of the four bytes of two words, signed or not
    // A binding is given by its address. With SHADER_INT64 and 64-bit pointers, see BY_ADDRESS too.
    SHADER_BUFFER_ADDRESSES = 1 << 9,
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
    SHADER_EXACT_DOUBLES = 1 << 9,         // their division, square root and rounding ops are right
    SHADER_FUSED_DOUBLE_FMA = 1 << 10,
    SHADER_FUSED_HALF_FMA = 1 << 11,
    SHADER_FREE_VIEWS = 1 << 12,    // several declarations of one binding count as one block
    SHADER_PAIRED_HALVES = 1 << 13, // an op on two halves costs what one on a single half does
    SHADER_CLOSE_EXP2 = 1 << 14,    // see IR_TRAIT_CLOSE_EXP2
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
    SHADER_OMIT_FENCES = 1 << 10,    // only for a driver that runs shaders on the CPU
    SHADER_SPLIT_UNSIGNED_CONVERSIONS = 1 << 11,
    SHADER_ADD_IDLE_EXITS = 1 << 12,
    SHADER_SPLIT_ARMS = 1 << 13,
    SHADER_HIDE_ATOMIC_OPERANDS = 1 << 14,
    SHADER_WIDEN_HIGH_PRODUCTS = 1 << 15, // counts only with SHADER_INT64
} ShaderWorkaround;

enum {
    SHADER_BINDING_LIMIT = 32,
};

// The modes that every shader asks for. Each is a sum of the widths 16, 32 and 64.
typedef struct FloatControls {
    uint32_t keeps_specials; // signed zeros, infinities and NaN
    uint32_t keeps_denormals;
    uint32_t rounds_to_even;
} FloatControls;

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
    uint32_t sub_group_size; // of the driver's own sub-groups, with shuffles and ballots; else 0
    uint32_t needs_dry_run;  // the driver may skip a shader that it cannot compile, and not say so
    uint32_t proves_completion; // the driver may stop a dispatch and report no error
    uint32_t push_size;         // Vulkan's bytes of push constants
    FloatControls float_controls;
} ShaderTarget;

// What OpenGL ES 3.1 promises, and what a typical ES 3.2 driver has.
extern const ShaderTarget minimum_shader_target;
extern const ShaderTarget typical_shader_target;

// What Vulkan 1.1 promises, and a Vulkan driver with every capability but addresses.
extern const ShaderTarget minimum_vulkan_target;
extern const ShaderTarget full_vulkan_target;

// Whether the target computes with values of this type.
bool shader_has_type(const ShaderTarget *target, IrType type);

// Its ShaderCapability bits, without the storage that its other bits make useless.
uint32_t usable_capabilities(const ShaderTarget *target);

// The IrTrait bits of a kernel that is prepared for this target.
uint32_t shader_traits(const ShaderTarget *target);
