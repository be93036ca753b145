// A binding gets one size of vector, the largest that any of its runs of accesses fills. If it has
// other accesses too, the vectors need a second block, as far as the driver's blocks last. A local
// variable has only one type, so it gets vectors only if they can serve all its accesses.
#include "compiler/analysis/runs.h"
#include "compiler/shader/finishing.h"

enum {
    WORD_SIZE = 4,
    PAIR_SIZE = 8,
    QUAD_SIZE = 16,
};

typedef struct Binding {
    bool is_used;
    bool has_scalars;
    unsigned vector_size; // in bytes; 0 for none
} Binding;

typedef struct Vectorizer {
    Arena *arena;
    RangeAnalysis *ranges;
    Run **pairs; // by id
    Run **quads;
    Binding bindings[SHADER_BINDING_LIMIT];
    unsigned *tile_sizes; // by variable: the sum of the sizes of vector that suit all its accesses
} Vectorizer;

static Binding *binding_of(Vectorizer *vectorizer, const IrInstr *instr)
{
    uint32_t array = ir_is_access(instr) ? array_of_access(instr) : SHADER_BINDING_LIMIT;
    return array < SHADER_BINDING_LIMIT ? &vectorizer->bindings[array] : NULL;
}

// The run that one vector of this size replaces, or NULL. A load may fetch more than it needs.
static const Run *vector_run(const Vectorizer *vectorizer, const IrInstr *access, unsigned size)
{
    const Run *run = (size == QUAD_SIZE ? vectorizer->quads : vectorizer->pairs)[access->id];
    if (size == 0 || !run) {
        return NULL;
    }
    for (unsigned byte = 0; byte < size; byte++) {
        if (run->at[byte] && ir_access_type(run->at[byte]) != IR_I32) {
            return NULL;
        }
    }
    unsigned covered = (unsigned)__builtin_popcount(run->covered);
    return covered == size || (access->op == IR_LOAD && covered > size / 2) ? run : NULL;
}

static void choose_sizes(Vectorizer *vectorizer, const IrFunction *function)
{
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        Binding *binding = binding_of(vectorizer, instr);
        for (unsigned size = PAIR_SIZE; binding && size <= QUAD_SIZE; size *= 2) {
            if (vector_run(vectorizer, instr, size)) {
                binding->vector_size = MAX(binding->vector_size, size);
            }
        }
    }
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        Binding *binding = binding_of(vectorizer, instr);
        if (binding) {
            binding->is_used = true;
            binding->has_scalars |= !vector_run(vectorizer, instr, binding->vector_size);
        }
    }
}

static void ration_blocks(Vectorizer *vectorizer, uint32_t block_count)
{
    uint32_t blocks = 0;
    for (unsigned i = 0; i < SHADER_BINDING_LIMIT; i++) {
        blocks += vectorizer->bindings[i].is_used;
    }
    for (unsigned i = 0; i < SHADER_BINDING_LIMIT; i++) {
        Binding *binding = &vectorizer->bindings[i];
        if (binding->vector_size && binding->has_scalars && ++blocks > block_count) {
            binding->vector_size = 0;
        }
    }
}

static unsigned *tile_sizes_of(const Vectorizer *vectorizer, const IrInstr *instr)
{
    const IrVariable *variable = local_variable_of(instr);
    return variable ? &vectorizer->tile_sizes[variable->id] : NULL;
}

// Stores must fill a vector. A load need only know which of its words it wants.
static bool suits_tile(const Vectorizer *vectorizer, const IrInstr *access, unsigned size)
{
    if (access->op != IR_LOAD) {
        return vector_run(vectorizer, access, size) != NULL;
    }
    Place place = place_of_access(vectorizer->ranges, access);
    return access->type == IR_I32 && !access->is_volatile && place.object &&
           place.alignment >= size && place.constant % WORD_SIZE == 0;
}

static void choose_tile_sizes(Vectorizer *vectorizer, const IrFunction *function)
{
    for (size_t i = 0; i < function->variables.count; i++) {
        uint32_t size = function->variables.items[i]->size;
        vectorizer->tile_sizes[i] =
            (size % PAIR_SIZE ? 0 : PAIR_SIZE) + (size % QUAD_SIZE ? 0 : QUAD_SIZE);
    }
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        unsigned *sizes = tile_sizes_of(vectorizer, instr);
        for (unsigned size = PAIR_SIZE; sizes && size <= QUAD_SIZE; size *= 2) {
            *sizes &= suits_tile(vectorizer, instr, size) ? ~0U : ~size;
        }
    }
}

static unsigned vector_size_of(Vectorizer *vectorizer, const IrInstr *instr)
{
    const Binding *binding = binding_of(vectorizer, instr);
    const unsigned *sizes = tile_sizes_of(vectorizer, instr);
    if (sizes) {
        return *sizes >= QUAD_SIZE ? QUAD_SIZE : *sizes;
    }
    return binding ? binding->vector_size : 0;
}

// A lone load from a local variable of vectors is a run of its own.
static const Run *run_to_replace(Vectorizer *vectorizer, IrInstr *instr)
{
    unsigned size = vector_size_of(vectorizer, instr);
    if (size == 0 || binding_of(vectorizer, instr)) {
        return vector_run(vectorizer, instr, size);
    }
    Run **run = &(size == QUAD_SIZE ? vectorizer->quads : vectorizer->pairs)[instr->id];
    if (!*run) {
        *run = ARENA_NEW(vectorizer->arena, Run);
        **run = (Run){place_of_access(vectorizer->ranges, instr), .first = instr, .last = instr};
        uint32_t byte = (uint32_t)(*run)->chunk.constant % size;
        (*run)->chunk.constant -= (int32_t)byte;
        (*run)->at[byte] = instr;
    }
    return *run;
}

// The vector stands where the first load of the run did, or the last store.
static void replace_run(IrBuilder *builder, const Run *run, unsigned size)
{
    bool loads = run->first->op == IR_LOAD;
    unsigned words = size / WORD_SIZE;
    IrInstr *operands[1 + QUAD_SIZE / WORD_SIZE] = {address_of_place(builder, &run->chunk)};
    for (unsigned word = 0; word < words && !loads; word++) {
        operands[1 + word] = run->at[word * WORD_SIZE]->operands[1];
    }
    IrInstr *vector = loads ? ir_build(builder, IR_LOAD_VECTOR, IR_I32, 1, operands)
                            : ir_build(builder, IR_STORE_VECTOR, IR_VOID, 1 + words, operands);
    vector->space = run->first->space;
    vector->alignment = (uint8_t)size;
    for (unsigned word = 0; word < words && loads; word++) {
        IrInstr *load = run->at[word * WORD_SIZE];
        if (load) {
            IrBuilder at_load = ir_builder_before(builder->function, load);
            ir_replace(load, ir_binary_int(&at_load, IR_COMPONENT, vector, word));
        }
    }
    for (unsigned word = 0; word < words && !loads; word++) {
        ir_remove(run->at[word * WORD_SIZE]);
    }
}

void pass_vectorize_accesses(IrFunction *function, const ShaderContext *context)
{
    Arena *scratch = arena_create_scratch(function->arena);
    RangeAnalysis *ranges = range_analysis_create(scratch, context->launch->local_size);
    Vectorizer vectorizer = {.arena = scratch,
                             .ranges = ranges,
                             .tile_sizes =
                                 ARENA_ARRAY(scratch, unsigned, function->variables.count),
                             .pairs = analyze_runs(scratch, function, ranges, PAIR_SIZE),
                             .quads = analyze_runs(scratch, function, ranges, QUAD_SIZE)};
    choose_sizes(&vectorizer, function);
    choose_tile_sizes(&vectorizer, function);
    if (!is_guaranteed(context, SHADER_FREE_VIEWS)) {
        ration_blocks(&vectorizer, context->target->block_count);
    }

    IrInstrList leaders = {0};
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        const Run *run = run_to_replace(&vectorizer, instr);
        if (run && instr == (instr->op == IR_LOAD ? run->first : run->last)) {
            ARRAY_PUSH(scratch, &leaders, instr);
        }
    }
    for (size_t i = 0; i < leaders.count; i++) {
        IrInstr *leader = leaders.items[i];
        IrBuilder builder = ir_builder_before(function, leader);
        replace_run(&builder, run_to_replace(&vectorizer, leader),
                    vector_size_of(&vectorizer, leader));
    }
    ir_resolve_all(function);
    arena_destroy(scratch);
}
