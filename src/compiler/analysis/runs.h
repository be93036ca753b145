// Accesses to neighbouring bytes that one wider access could replace. One search finds them, for
// two kinds of target: runs in aligned chunks for shaders, and bundles of any alignment for CPUs.
#pragma once

#include "compiler/analysis/range.h"

// An address, as object + variable + constant.
typedef struct Place {
    IrInstr *object;
    IrInstr *variable; // NULL if the offset is constant
    int32_t constant;
    unsigned alignment; // of the variable part, in bytes; at most RUN_SIZE_LIMIT
} Place;

enum {
    RUN_SIZE_LIMIT = 16,
    BUNDLE_LIMIT = 4,
};

// Loads that could all happen where the first is, or stores that could all wait for the last. They
// lie in one aligned chunk, and no two stores overlap.
typedef struct Run {
    Place chunk;
    IrInstr *first;
    IrInstr *last;
    IrInstr *at[RUN_SIZE_LIMIT]; // by the byte at which it starts
    uint32_t covered;            // a bit for each byte
} Run;

// This and analyze_runs are for functions whose addresses are all i32 offsets from an `argument` or
// an `address`, where those never overlap and atomics are relaxed. The object may also be an
// aligned `int_to_pointer`, which may overlap others of its kind.
Place place_of_access(RangeAnalysis *ranges, const IrInstr *access);

// By id: the run of each load or store that is smaller than a chunk and has company, else NULL.
Run **analyze_runs(Arena *arena, const IrFunction *function, RangeAnalysis *ranges,
                   unsigned chunk_size);

// Loads or stores of one type and consecutive addresses, such as the components of a float4.
typedef struct Bundle {
    unsigned count;
    IrInstr *members[BUNDLE_LIMIT]; // from the lowest address up
    const IrInstr *leader;          // all can happen where this one is
} Bundle;

typedef struct BundleRules {
    IrInstr *const *origins;
    bool distinct_buffers;
    // The size of the largest bundle that this load or store should be in, up to BUNDLE_LIMIT.
    unsigned (*most_members)(const void *context, const IrInstr *access);
    const void *context;
} BundleRules;

// By id: the bundle of each load or store that has company, else NULL. Ids must be in text order.
Bundle **analyze_bundles(Arena *arena, const IrFunction *function, const BundleRules *rules);
