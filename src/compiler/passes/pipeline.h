// From a kernel of a module to one optimised function that a device can translate.
#pragma once

#include "compiler/ir/module.h"

// Some bits of a 32-bit word of the argument block: all of a small constant, a sampler or an image
// format, or the low zeros of a pitch.
typedef struct KnownWord {
    uint32_t offset;
    uint32_t mask;
    uint32_t bits;
} KnownWord;

enum {
    VARIANT_KNOWN_WORD_LIMIT = 32,
};

// Objects up to this size allow `narrow_offsets`. The margin lets constant offsets move freely.
#define VARIANT_NARROW_OBJECT_SIZE (((uint64_t)1 << 31) - ((uint64_t)1 << 24))

// What is known of the target and of the launches that the code will serve. With only `traits` set
// it is the generic variant. It has no padding, so it can be hashed and compared as bytes.
typedef struct Variant {
    uint32_t traits;        // 1 << IrTrait, for each that holds
    uint32_t local_size[3]; // 0 where unknown
    uint8_t dimensions;     // 0 if unknown
    bool zero_offset;       // the global offset is 0
    bool whole_range;       // the launch is not part of a non-uniform range; see IrRangeRest
    bool narrow_ids;        // ids and sizes are below 2^31, and so become i32
    bool narrow_offsets;    // every `offset` takes an i32, computed modulo 2^32
    bool distinct_buffers;  // no buffer that is written overlaps another argument
    bool unoptimized;       // only inline, and resolve traits
    bool is_draft;          // small code matters more than quick code
    bool lacks_lock_step;   // so the items of a sub-group meet only through local memory
    uint8_t sub_group_size; // of the device; 0 for USUAL_SUB_GROUP_SIZE
    uint16_t known_word_count;
    KnownWord known_words[VARIANT_KNOWN_WORD_LIMIT];
} Variant;

static inline uint32_t variant_sub_group_size(const Variant *variant)
{
    return variant->sub_group_size ? variant->sub_group_size : USUAL_SUB_GROUP_SIZE;
}

// The result shares nothing with the module. It has no call, parameter, trait, range_rest or
// printf_buffer, and `fmad` only under IR_TRAIT_GPU_MATH. Its variable list has all that it uses,
// constants too. With `narrow_offsets`, an address has the form offset(offset(base, variable part),
// constant).
// Only under IR_TRAIT_CHECKED has it a generic access, a `space_of` or a global variable.
IrFunction *prepare_kernel(Arena *arena, const IrKernel *kernel, const Variant *variant);

// Runs the general passes until they settle. Devices call it again after their own lowering.
void optimize_function(IrFunction *function, const Variant *variant);

// The cheap part of that, for a function about to be inlined.
void optimize_callee(IrFunction *function, const Variant *variant);

// Fails the arena if LLVM or a shader compiler would take too long over the function's nesting.
void refuse_deep_nesting(const IrFunction *function);

// In debug builds, fails the arena if the pass of this name left the function unsound.
void check_after_pass(const IrFunction *function, const char *pass_name);
