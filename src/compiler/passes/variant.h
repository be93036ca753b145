// What one compilation of a kernel may assume, in three parts. A pass takes only those it needs.
// A zeroed part assumes nothing. None has padding, so each can be hashed and compared as bytes.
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

// What holds for every launch that the code will serve.
typedef struct LaunchFacts {
    uint32_t local_size[3]; // 0 where unknown
    uint8_t dimensions;     // 0 if unknown
    bool zero_offset;       // the global offset is 0
    bool whole_range;       // the launch is not part of a non-uniform range; see IrRangeRest
    bool narrow_ids;        // ids and sizes are below 2^31, and so become i32
    bool narrow_offsets;    // every `offset` takes an i32, computed modulo 2^32
    bool distinct_buffers;  // no buffer that is written overlaps another argument
    uint16_t known_word_count;
    KnownWord known_words[VARIANT_KNOWN_WORD_LIMIT];
} LaunchFacts;

// What the device can do.
typedef struct TargetTraits {
    uint32_t traits;        // 1 << IrTrait, for each that holds
    uint8_t sub_group_size; // 0 for USUAL_SUB_GROUP_SIZE
    bool lacks_lock_step;   // so the items of a sub-group meet only through local memory
    bool has_half;          // its back end takes f16
    bool has_images;        // its back end takes the image ops
} TargetTraits;

// Whether the vectoriser gives a region vectors, or runs it one item at a time.
typedef enum TileRule {
    TILES_AS_MODELLED,
    TILES_OF_ONE_ITEM, // as when a thread gets too few to fill a vector
    TILES_OF_RIVAL,    // the costliest region does what the cost model decided against
} TileRule;

// How hard the pipeline tries.
typedef struct PipelineOptions {
    bool unoptimized; // only inline, and resolve traits
    bool is_draft;    // small code matters more than quick code
    // If not 0: where inlining would add so many thousand instructions to a function, its calls
    // share one copy of their callee.
    uint8_t inlining_limit;
    uint8_t tile_rule; // a TileRule
} PipelineOptions;

typedef struct Variant {
    TargetTraits target;
    PipelineOptions options;
    LaunchFacts launch; // last, so that a key can leave out the known words that are not in use
} Variant;

static inline bool target_has(const TargetTraits *target, IrTrait trait)
{
    return (target->traits >> trait) & 1;
}

static inline uint32_t target_sub_group_size(const TargetTraits *target)
{
    return target->sub_group_size ? target->sub_group_size : USUAL_SUB_GROUP_SIZE;
}
