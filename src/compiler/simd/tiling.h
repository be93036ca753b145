// Chooses the tile of each region: one item at a time, or so many vectors along and across rows.
#pragma once

#include "compiler/simd/lanes.h"

typedef struct Tiling {
    Tile tile;
    bool has_fast_version;
    bool runs_down_columns; // because rows use the same cache lines
    bool is_in_doubt;       // between vectors and one item; only the costliest region's can be
} Tiling;

// By region number. The two analyses are only used as working space.
Tiling *choose_tilings(const Plan *plan, TileRule rule, Lanes *lanes, Lanes *likely);
void log_tilings(const Plan *plan, const Tiling *tilings);

typedef struct Estimate {
    double cycles; // for each item
    size_t code_size;
    bool prefers_columns;
} Estimate;

// From cost.c: for the region and tile that `lanes` has analysed. `other` is an analysis of the
// same code: for this tile under SPECULATE_EVERYTHING, or if this is one item, for a tile of
// vectors.
Estimate estimate_tile(Lanes *lanes, Lanes *other);
