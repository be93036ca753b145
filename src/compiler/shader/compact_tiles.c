// A local array of vectors often has components that nothing needs: the padding of `int3`, or the
// channels of a colour that an image lacks. Leaving them out saves their arithmetic and memory, and
// lets neighbouring items reach different banks.
#include "compiler/passes/passes.h"
#include "compiler/shader/accesses.h"
#include "compiler/shader/lowering.h"

enum {
    WORD_SIZE = 4,
    MOST_LANES = RUN_SIZE_LIMIT / WORD_SIZE,
};

// A variable as an array of chunks. Each access goes to a known word of its chunk: its lane.
typedef struct Tile {
    unsigned chunk_size; // at most WORD_SIZE if that is not so
    unsigned used_lanes; // a mask
} Tile;

static Tile *tile_of(Tile *tiles, const IrInstr *instr)
{
    const IrVariable *variable = local_variable_of(instr);
    Tile *tile = variable ? &tiles[variable->id] : NULL;
    return tile && tile->chunk_size > WORD_SIZE ? tile : NULL;
}

static unsigned lane_of(const Tile *tile, const Place *place)
{
    return (uint32_t)place->constant % tile->chunk_size / WORD_SIZE;
}

// Returns whether there is any.
static bool find_tiles(const IrFunction *function, RangeAnalysis *ranges, Tile *tiles)
{
    for (size_t i = 0; i < function->variables.count; i++) {
        tiles[i].chunk_size = function->variables.items[i]->space == IR_LOCAL ? RUN_SIZE_LIMIT : 0;
    }
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        Tile *tile = tile_of(tiles, instr);
        if (tile) {
            Place place = place_of_access(ranges, instr);
            bool is_plain = place.object && instr->op != IR_ATOMIC && !instr->is_volatile &&
                            ir_access_type(instr) == IR_I32 && place.constant % WORD_SIZE == 0;
            tile->chunk_size = is_plain ? MIN(tile->chunk_size, place.alignment) : 0;
        }
    }
    bool has_any = false;
    for (size_t i = 0; i < function->variables.count; i++) {
        has_any |= tiles[i].chunk_size > WORD_SIZE;
    }
    return has_any;
}

static bool remove_unread_lanes(Arena *scratch, IrFunction *function, RangeAnalysis *ranges,
                                Tile *tiles)
{
    uint32_t *cells = ARENA_ARRAY(scratch, uint32_t, function->id_count);
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        const Tile *tile = tile_of(tiles, instr);
        if (tile) {
            Place place = place_of_access(ranges, instr);
            cells[instr->id] = 1 + (uint32_t)(tile - tiles) * MOST_LANES + lane_of(tile, &place);
        }
    }
    return remove_dead_cells(function, cells, 1 + function->variables.count * MOST_LANES);
}

static unsigned compact_size(const Tile *tile)
{
    return WORD_SIZE * (unsigned)__builtin_popcount(tile->used_lanes);
}

static void move_access(IrFunction *function, IrInstr *access, const Tile *tile, Place place)
{
    IrBuilder builder = ir_builder_before(function, access);
    unsigned shift = floor_log2(tile->chunk_size);
    int rank = __builtin_popcount(tile->used_lanes & ((1U << lane_of(tile, &place)) - 1));
    if (place.variable) {
        IrInstr *chunk = ir_binary_int(&builder, IR_ASHR, place.variable, shift);
        place.variable = ir_binary_int(&builder, IR_MUL, chunk, compact_size(tile));
    }
    place.constant = (place.constant >> shift) * (int32_t)compact_size(tile) + rank * WORD_SIZE;
    access->operands[0] = address_of_place(&builder, &place);
    access->alignment = WORD_SIZE;
}

static bool close_gaps(IrFunction *function, RangeAnalysis *ranges, Tile *tiles)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        Tile *tile = tile_of(tiles, instr);
        if (tile) {
            Place place = place_of_access(ranges, instr);
            tile->used_lanes |= 1U << lane_of(tile, &place);
        }
    }
    bool progress = false;
    for (size_t i = 0; i < function->variables.count; i++) {
        IrVariable *variable = function->variables.items[i];
        Tile *tile = &tiles[i];
        uint32_t chunks = (uint32_t)divide_up(variable->size, MAX(tile->chunk_size, 1));
        if (tile->used_lanes && chunks * compact_size(tile) < variable->size) {
            variable->size = chunks * compact_size(tile);
            progress = true;
        } else {
            tile->chunk_size = 0;
        }
    }
    for (IrInstr *instr = function->body.first; instr && progress; instr = ir_walk(instr)) {
        const Tile *tile = tile_of(tiles, instr);
        if (tile) {
            move_access(function, instr, tile, place_of_access(ranges, instr));
        }
    }
    return progress;
}

bool pass_compact_tiles(IrFunction *function, const LaunchFacts *launch)
{
    Arena *scratch = arena_create_scratch(function->arena);
    RangeAnalysis *ranges = range_analysis_create(scratch, launch->local_size);
    Tile *tiles = ARENA_ARRAY(scratch, Tile, function->variables.count);
    bool progress = false;
    if (find_tiles(function, ranges, tiles)) {
        progress = remove_unread_lanes(scratch, function, ranges, tiles);
        find_tiles(function, ranges, tiles); // variables may have gone, and the rest have new ids
        progress |= close_gaps(function, ranges, tiles);
    }
    arena_destroy(scratch);
    return progress;
}
