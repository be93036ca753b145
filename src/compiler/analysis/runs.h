// Accesses to neighbouring bytes that one wider access could replace. For functions whose
// addresses are all i32 offsets from an `argument` or an `address`.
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

Place place_of_access(RangeAnalysis *ranges, const IrInstr *access);

// By id: the run of each load or store that is smaller than a chunk and has company, else NULL.
Run **analyze_runs(Arena *arena, const IrFunction *function, RangeAnalysis *ranges,
                   unsigned chunk_size);
