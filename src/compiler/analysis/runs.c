// Finds runs in one scan of each block, which keeps the runs that later accesses may still join,
// and closes those that something in between may disturb.
#include "compiler/analysis/runs.h"

#include <string.h>

#include "compiler/analysis/origin.h"

enum {
    OPEN_RUN_LIMIT = 64, // keeps the scan linear
};

typedef struct Finder {
    Arena *arena;
    const IrFunction *function;
    RangeAnalysis *ranges;
    unsigned chunk_size;
    Run **runs;
    Run *open[OPEN_RUN_LIMIT];
    size_t open_count;
} Finder;

static IrInstr *peel_constants(IrInstr *value, uint32_t *sum)
{
    while (value->op == IR_ADD && ir_is_constant(value->operands[1])) {
        *sum += (uint32_t)value->operands[1]->bits;
        value = value->operands[0];
    }
    if (ir_is_constant(value)) {
        *sum += (uint32_t)value->bits;
        return NULL;
    }
    return value;
}

Place place_of_access(RangeAnalysis *ranges, const IrInstr *access)
{
    Place place = {.object = access->operands[0], .alignment = RUN_SIZE_LIMIT};
    uint32_t sum = 0;
    for (; place.object->op == IR_OFFSET; place.object = place.object->operands[0]) {
        IrInstr *variable = peel_constants(place.object->operands[1], &sum);
        if (variable && place.variable) {
            place.object = NULL;
            return place;
        }
        place.variable = variable ? variable : place.variable;
    }
    place.constant = (int32_t)sum;
    if (place.variable) {
        unsigned proven = 1U << MIN(range_of(ranges, place.variable).low_zeros, 4);
        unsigned promised = MIN(access->alignment, RUN_SIZE_LIMIT);
        while (sum % promised != 0) {
            promised /= 2;
        }
        place.alignment = MAX(proven, promised);
    }
    return place;
}

static bool is_same_chunk(const Place *a, const Place *b)
{
    return same_origin(a->object, b->object) && a->variable == b->variable &&
           a->constant == b->constant;
}

static bool is_store_run(const Run *run)
{
    return run->first->op == IR_STORE;
}

// Whether the run's members may not move past this access.
static bool is_disturbed(const Finder *finder, const Run *run, const IrInstr *access,
                         const Place *place)
{
    if ((!is_store_run(run) && access->op == IR_LOAD) ||
        !same_origin(run->chunk.object, place->object)) {
        return false;
    }
    int64_t distance = (int64_t)place->constant - run->chunk.constant;
    int64_t size = ir_type_size(finder->function, ir_access_type(access));
    return run->chunk.variable != place->variable ||
           (distance > -size && distance < finder->chunk_size);
}

static Run *find_open_run(const Finder *finder, const IrInstr *access, const Place *chunk,
                          uint32_t bytes)
{
    for (size_t i = finder->open_count; i-- > 0;) {
        Run *run = finder->open[i];
        if (run->first->op == access->op && is_same_chunk(&run->chunk, chunk) &&
            !(run->covered & bytes)) {
            return run;
        }
    }
    return NULL;
}

static Run *open_run(Finder *finder, IrInstr *access, const Place *chunk)
{
    if (finder->open_count == OPEN_RUN_LIMIT) {
        finder->open_count--;
        memmove(finder->open, finder->open + 1, finder->open_count * sizeof(Run *));
    }
    Run *run = ARENA_NEW(finder->arena, Run);
    run->chunk = *chunk;
    run->first = access;
    finder->open[finder->open_count++] = run;
    return run;
}

// The run that the access has joined or begun, if any.
static Run *join_run(Finder *finder, IrInstr *access, Place chunk)
{
    unsigned size = ir_type_size(finder->function, ir_access_type(access));
    unsigned start = (uint32_t)chunk.constant % finder->chunk_size;
    if (access->op == IR_ATOMIC || size >= finder->chunk_size || start % size != 0) {
        return NULL;
    }
    uint32_t bytes = ((1U << size) - 1) << start;
    chunk.constant -= (int32_t)start;
    Run *run = find_open_run(finder, access, &chunk, bytes);
    if (run) {
        finder->runs[run->first->id] = run;
        finder->runs[access->id] = run;
    } else if (chunk.alignment >= finder->chunk_size) {
        run = open_run(finder, access, &chunk);
    } else {
        return NULL;
    }
    run->last = access;
    run->at[start] = access;
    run->covered |= bytes;
    return run;
}

static void visit_access(Finder *finder, IrInstr *access)
{
    Place place = place_of_access(finder->ranges, access);
    const Run *joined = join_run(finder, access, place);
    size_t kept = 0;
    for (size_t i = 0; i < finder->open_count; i++) {
        Run *run = finder->open[i];
        if (run == joined || !is_disturbed(finder, run, access, &place)) {
            finder->open[kept++] = run;
        }
    }
    finder->open_count = kept;
}

Run **analyze_runs(Arena *arena, const IrFunction *function, RangeAnalysis *ranges,
                   unsigned chunk_size)
{
    Finder finder = {.arena = arena,
                     .function = function,
                     .ranges = ranges,
                     .chunk_size = chunk_size,
                     .runs = ARENA_ARRAY(arena, Run *, function->id_count)};
    const IrBlock *block = NULL;
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->parent != block) {
            block = instr->parent;
            finder.open_count = 0;
        }
        if (ir_is_access(instr) && !instr->is_volatile) {
            visit_access(&finder, instr);
        } else if (!ir_has(instr, IR_PURE)) {
            finder.open_count = 0;
        }
    }
    return finder.runs;
}
