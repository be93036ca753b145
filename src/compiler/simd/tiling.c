// Tries each candidate against the cost model, smallest first. A larger tile must be clearly
// faster, since it takes longer to compile and leaves more at the edges.
#include "compiler/simd/tiling.h"

#include "compiler/simd/wide_loops.h"
#include "support/hash.h"
#include "support/log.h"

enum {
    NARROWEST_VECTOR = 4,
    WIDEST_TILE = 64,
    WIDEST_TILE_IN_ANY_GROUP = 16, // a group that is narrower than its tile has no fast version
    CODE_SIZE_LIMIT = 8000,        // of all fast versions together, in vector operations
    PRIVATE_SIZE_LIMIT = 16 << 10, // of a tile of several vectors; half a first-level cache

    // Speculations are taken to fail once in so many items of a row.
    ITEMS_A_FAILURE_IN_A_LINE = 4096,
    ITEMS_A_FAILURE_IN_A_GRID = 768,
};

#define REQUIRED_GAIN 1.06
#define REQUIRED_GAIN_ALONE 1.15 // the model is kinder to scalar code than processors are
// Between these, a region's modelled cycles in vectors over those alone do not tell which is
// quicker.
#define LEAST_DOUBTFUL_RATIO 0.6
#define GREATEST_DOUBTFUL_RATIO 2.6
#define REQUIRED_GAIN_ALONG_Y 1.3
#define UNEVEN_COST 1.1  // of a tile that may not divide a row of groups
#define GENERAL_COST 2.0 // of the general version, against a fast one of the same size

static const struct {
    unsigned columns;
    unsigned rows;
} candidates[] = {{1, 1}, {2, 1}, {1, 2}, {4, 1}, {2, 2}, {1, 4},
                  {8, 1}, {4, 2}, {2, 4}, {1, 8}, {4, 4}, {2, 8}};

typedef struct Choice {
    Tiling tiling;
    double cycles;
    Tiling rival; // has no lanes unless the model is in doubt
} Choice;

typedef struct Chooser {
    const Plan *plan;
    TileRule rule;
    Lanes *lanes;
    Lanes *likely;
    size_t code_size_limit; // for each region
} Chooser;

// 0 if it is unknown, or as long as a row of groups.
static unsigned extent_of(const Plan *plan, unsigned dimension)
{
    return dimension == 0 && plan->joins_groups ? 0 : plan->launch->local_size[dimension];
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
    unsigned length = extent_of(plan, tile.axis);
    unsigned height = extent_of(plan, 1 - tile.axis);
    bool has_height = height ? height % tile.rows == 0 : tile.axis == 1 && plan->joins_groups;
    unsigned widest = length == 0 && !plan->joins_groups ? WIDEST_TILE_IN_ANY_GROUP : WIDEST_TILE;
    return width <= widest && (length % width == 0 || length >= 3 * width) &&
           (tile.rows == 1 || has_height) &&
           plan->privates.size * width * tile.rows <= PRIVATE_SIZE_LIMIT;
}

// The lanes that run for each one that has work.
static double waste_of(const Plan *plan, const Region *region, Tile tile)
{
    unsigned width = tile_width(tile);
    const Limit *limit = &region->limits[tile.axis];
    if (limit->bound && ir_is_constant(limit->bound)) {
        uint64_t count = MIN(limit->bound->bits, UINT16_MAX) + limit->is_inclusive;
        return count ? (double)align_up(count, width) / (double)count : 1;
    }
    unsigned extent = extent_of(plan, tile.axis);
    if (extent != 0) {
        return (double)align_up(extent, tile.lanes) / extent;
    }
    return plan->launch->local_size[tile.axis] % width == 0 ? 1 : UNEVEN_COST;
}

static Estimate try_tile(const Chooser *chooser, const Region *region, Tile tile)
{
    analyze_lanes(chooser->likely, region, tile, SPECULATE_EVERYTHING, NULL);
    analyze_lanes(chooser->lanes, region, tile, SPECULATE_SAFELY, chooser->likely);
    Estimate estimate = estimate_tile(chooser->lanes, chooser->likely);
    estimate.cycles *= waste_of(chooser->plan, region, tile);
    return estimate;
}

static double share_of_failures(const Chooser *chooser)
{
    bool is_line = chooser->plan->launch->dimensions == 1;
    double items = is_line ? ITEMS_A_FAILURE_IN_A_LINE : ITEMS_A_FAILURE_IN_A_GRID;
    Tile tile = chooser->lanes->tile;
    return chooser->lanes->speculation_count ? (tile_width(tile) + tile.rows) / items : 0;
}

// The model's answer, or for testing, a random one.
static double judge(const Plan *plan, const Region *region, Tile tile, double cycles)
{
    if (plan->target->random_seed == 0) {
        return cycles;
    }
    uint64_t key[] = {
        plan->target->random_seed, region->number, tile.axis, tile.lanes, tile.columns, tile.rows};
    return 1 + (double)(hash_bytes(key, sizeof key) % 1000);
}

static Choice choose_vectors(const Chooser *chooser, const Region *region, unsigned axis,
                             unsigned lanes)
{
    const Plan *plan = chooser->plan;
    Choice best = {0};
    double general_cycles = 0;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        Tile tile = {axis, lanes, candidates[i].columns, candidates[i].rows};
        if (i > 0 && !fits(plan, tile)) {
            continue;
        }
        Estimate estimate = try_tile(chooser, region, tile);
        general_cycles = i == 0 ? GENERAL_COST * estimate.cycles : general_cycles;
        double cycles = estimate.cycles + share_of_failures(chooser) * general_cycles;
        cycles = judge(plan, region, tile, cycles);
        bool is_small = estimate.code_size <= chooser->code_size_limit;
        if (i == 0 || (is_small && cycles * REQUIRED_GAIN < best.cycles)) {
            bool is_ever_whole = extent_of(plan, axis) == 0 || extent_of(plan, axis) >= tile.lanes;
            best = (Choice){{tile, is_small && is_ever_whole, estimate.prefers_columns, false},
                            .cycles = cycles};
        }
        if (i == 0 && !is_small) {
            break;
        }
    }
    return best;
}

static Choice choose_tile(const Chooser *chooser, const Region *region, unsigned axis)
{
    Tile single = {axis, 1, 1, 1};
    Choice alone = {{single, true, false, false}, .cycles = 1};
    if (chooser->rule == TILES_OF_ONE_ITEM && chooser->plan->target->random_seed == 0) {
        return alone;
    }
    unsigned lanes = choose_lanes(chooser->plan, axis);
    Choice vectors = choose_vectors(chooser, region, axis, lanes);
    // Records fill registers with fewer items, whose sums may then all stay there.
    if (region->has_records[axis] && lanes > NARROWEST_VECTOR) {
        Choice narrow = choose_vectors(chooser, region, axis, lanes / 2);
        vectors = narrow.cycles * REQUIRED_GAIN < vectors.cycles ? narrow : vectors;
    }
    analyze_lanes(chooser->lanes, region, vectors.tiling.tile, SPECULATE_EVERYTHING, NULL);
    analyze_lanes(chooser->likely, region, vectors.tiling.tile, SPECULATE_SAFELY, chooser->lanes);
    analyze_lanes(chooser->lanes, region, single, SPECULATE_NOTHING, NULL);
    alone.cycles =
        judge(chooser->plan, region, single, estimate_tile(chooser->lanes, chooser->likely).cycles);
    log_message(LOG_DEBUG, "region %u: %.1f cycles an item alone, and %.1f in vectors",
                region->number, alone.cycles, vectors.cycles);
    double ratio = vectors.cycles / alone.cycles;
    if (ratio > LEAST_DOUBTFUL_RATIO && ratio < GREATEST_DOUBTFUL_RATIO) {
        alone.rival = vectors.tiling;
        vectors.rival = alone.tiling;
    }
    return ratio > REQUIRED_GAIN_ALONE ? alone : vectors;
}

static Tiling tile_of_sub_group(const Chooser *chooser, const Region *region)
{
    const Plan *plan = chooser->plan;
    unsigned size = plan->function->sub_group_size;
    unsigned lanes = MIN(plan->target->vector_bytes / 4, size);
    Tile tile = {0, lanes, size / lanes, 1};
    bool is_ever_whole = extent_of(plan, 0) == 0 || extent_of(plan, 0) >= size;
    bool is_small = try_tile(chooser, region, tile).code_size <= chooser->code_size_limit;
    return (Tiling){tile, is_ever_whole && is_small, false, false};
}

static double choose_along(const Chooser *chooser, unsigned axis, Tiling *tilings)
{
    double cycles = 0;
    Choice costliest = {0};
    Tiling *of_costliest = NULL;
    for (size_t i = 0; i < chooser->plan->regions.count; i++) {
        const Region *region = chooser->plan->regions.items[i];
        if (region->has_meeting) {
            tilings[i] = tile_of_sub_group(chooser, region);
        } else if (region->has_work) {
            Choice choice = choose_tile(chooser, region, axis);
            tilings[i] = choice.tiling;
            cycles += choice.cycles;
            if (choice.cycles > costliest.cycles) {
                costliest = choice;
                of_costliest = &tilings[i];
            }
        }
    }
    if (of_costliest && costliest.rival.tile.lanes > 0) {
        *of_costliest = chooser->rule == TILES_OF_RIVAL ? costliest.rival : costliest.tiling;
        of_costliest->is_in_doubt = true;
    }
    return cycles;
}

static size_t count_working_regions(const Plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->regions.count; i++) {
        count += plan->regions.items[i]->has_work;
    }
    return count;
}

Tiling *choose_tilings(const Plan *plan, TileRule rule, Lanes *lanes, Lanes *likely)
{
    // Regions differ in size, so each may take several times its share.
    size_t shares = 1 + count_working_regions(plan) / 4;
    Chooser chooser = {plan, rule, lanes, likely, CODE_SIZE_LIMIT / shares};
    for (size_t i = 0; i < plan->regions.count; i++) {
        find_wide_loops(plan->regions.items[i], lanes, likely);
    }
    Tiling *tilings = ARENA_ARRAY(plan->arena, Tiling, plan->regions.count);
    double cycles = choose_along(&chooser, 0, tilings);
    // Many kernels take their row from dimension 0, which makes memory consecutive along y.
    if (extent_of(plan, 1) >= NARROWEST_VECTOR && !plan->function->sub_group_size) {
        Tiling *along_y = ARENA_ARRAY(plan->arena, Tiling, plan->regions.count);
        if (choose_along(&chooser, 1, along_y) * REQUIRED_GAIN_ALONG_Y < cycles) {
            tilings = along_y;
        }
    }
    return tilings;
}

void log_tilings(const Plan *plan, const Tiling *tilings)
{
    for (size_t i = 0; i < plan->regions.count; i++) {
        Tile tile = tilings[i].tile;
        if (tile.lanes > 0) {
            log_message(LOG_DEBUG, "region %zu of '%s': %u rows of %u x %u lanes along %c", i,
                        plan->function->name, tile.rows, tile.columns, tile.lanes, "xy"[tile.axis]);
        }
    }
}
