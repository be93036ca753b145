// Tries each candidate against the cost model, smallest first. A larger tile must be clearly
// faster, since it takes longer to compile and leaves more at the edges.
#include "compiler/emit/llvm/tiling.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/log.h"

enum {
    NARROWEST_VECTOR = 4,
    WIDEST_TILE = 64,
    CODE_SIZE_LIMIT = 6000,        // of a fast version, in vector operations
    PRIVATE_SIZE_LIMIT = 64 << 10, // of a tile of several vectors
};

#define REQUIRED_GAIN 1.04
#define REQUIRED_GAIN_ALONG_Y 1.3

static const struct {
    unsigned columns;
    unsigned rows;
} candidates[] = {{1, 1}, {2, 1}, {1, 2}, {4, 1}, {2, 2}, {1, 4},
                  {8, 1}, {4, 2}, {2, 4}, {1, 8}, {4, 4}, {2, 8}};

typedef struct Choice {
    Tiling tiling;
    double cycles;
} Choice;

typedef struct Chooser {
    const Plan *plan;
    Lanes *lanes;
    Lanes *likely;
} Chooser;

// 0 if it is unknown, or as long as a row of groups.
static unsigned extent_of(const Plan *plan, unsigned dimension)
{
    return dimension == 0 && plan->joins_groups ? 0 : plan->variant->local_size[dimension];
}

static unsigned choose_lanes(const Plan *plan, unsigned axis)
{
    unsigned lanes = plan->target->vector_bytes / 4;
    unsigned extent = extent_of(plan, axis);
    while (extent != 0 && lanes > NARROWEST_VECTOR && lanes / 2 >= extent) {
        lanes /= 2;
    }
    return lanes;
}

static bool fits(const Plan *plan, Tile tile)
{
    unsigned width = tile_width(tile);
    if (tile.columns * tile.rows == 1) {
        return true;
    }
    unsigned length = extent_of(plan, tile.axis);
    unsigned height = extent_of(plan, 1 - tile.axis);
    bool is_tall_enough =
        tile.axis == 1 && plan->joins_groups ? true : height != 0 && height % tile.rows == 0;
    return width <= WIDEST_TILE && (length == 0 || length % width == 0 || length >= 3 * width) &&
           (tile.rows == 1 || is_tall_enough) &&
           plan->private_bytes_per_item * width * tile.rows <= PRIVATE_SIZE_LIMIT;
}

static Estimate try_tile(const Chooser *chooser, const Region *region, Tile tile)
{
    analyze_lanes(chooser->likely, region, tile, GUESS_EVERYTHING, NULL);
    analyze_lanes(chooser->lanes, region, tile, GUESS_SAFELY, chooser->likely);
    Estimate estimate = estimate_tile(chooser->lanes, chooser->lanes);
    unsigned extent = extent_of(chooser->plan, tile.axis);
    if (extent != 0) {
        estimate.cycles *= (double)align_up(extent, tile.lanes) / extent;
    }
    if (getenv("T_SHOW"))
        fprintf(stderr, "region %u axis %u %ux%u: %.2f size %zu guesses %u\n", region->number,
                tile.axis, tile.columns, tile.rows, estimate.cycles, estimate.code_size,
                chooser->lanes->guess_count);
    return estimate;
}

static Choice choose_tile(const Chooser *chooser, const Region *region, unsigned axis)
{
    const Plan *plan = chooser->plan;
    Choice best = {0};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        Tile tile = {axis, choose_lanes(plan, axis), candidates[i].columns, candidates[i].rows};
        if (!fits(plan, tile)) {
            continue;
        }
        Estimate estimate = try_tile(chooser, region, tile);
        if (getenv("T_TILE") && (unsigned)atoi(getenv("T_TILE")) == tile.columns * 10 + tile.rows)
            estimate.cycles = 1e-6;
        if (i > 0 && (estimate.code_size > CODE_SIZE_LIMIT ||
                      estimate.cycles * REQUIRED_GAIN >= best.cycles)) {
            continue;
        }
        unsigned extent = extent_of(plan, axis);
        bool is_ever_whole = extent == 0 || extent >= tile.lanes;
        best.cycles = estimate.cycles;
        best.tiling = (Tiling){tile, is_ever_whole && estimate.code_size <= CODE_SIZE_LIMIT,
                               estimate.shares_loads_across_rows};
    }

    Tile single = {axis, 1, 1, 1};
    analyze_lanes(chooser->likely, region, best.tiling.tile, GUESS_EVERYTHING, NULL);
    analyze_lanes(chooser->lanes, region, single, GUESS_NOTHING, NULL);
    double cycles = estimate_tile(chooser->lanes, chooser->likely).cycles;
    if (getenv("T_SHOW"))
        fprintf(stderr, "region %u scalar: %.2f\n", region->number, cycles);
    if (getenv("T_TILE") && atoi(getenv("T_TILE")) == 0)
        cycles = 0;
    return cycles < best.cycles ? (Choice){{single, true, false}, cycles} : best;
}

static double choose_along(const Chooser *chooser, unsigned axis, Tiling *tilings)
{
    double cycles = 0;
    for (size_t i = 0; i < chooser->plan->regions.count; i++) {
        const Region *region = chooser->plan->regions.items[i];
        if (region->has_work) {
            Choice choice = choose_tile(chooser, region, axis);
            tilings[i] = choice.tiling;
            cycles += choice.cycles;
        }
    }
    return cycles;
}

Tiling *choose_tilings(const Plan *plan, Lanes *lanes, Lanes *likely)
{
    Chooser chooser = {plan, lanes, likely};
    Tiling *tilings = ARENA_ARRAY(plan->arena, Tiling, plan->regions.count);
    double cycles = choose_along(&chooser, 0, tilings);
    // Many kernels take their row from dimension 0, which makes memory consecutive along y.
    if (extent_of(plan, 1) >= NARROWEST_VECTOR) {
        Tiling *along_y = ARENA_ARRAY(plan->arena, Tiling, plan->regions.count);
        if (choose_along(&chooser, 1, along_y) * REQUIRED_GAIN_ALONG_Y < cycles) {
            tilings = along_y;
        }
    }
    for (size_t i = 0; i < plan->regions.count; i++) {
        Tile tile = tilings[i].tile;
        if (tile.lanes > 0) {
            log_message(LOG_DEBUG, "region %zu of '%s': %u rows of %u x %u lanes along %c", i,
                        plan->function->name, tile.rows, tile.columns, tile.lanes, "xy"[tile.axis]);
        }
    }
    return tilings;
}
