// A matrix product or a convolution loads neighbouring floats only to splat each of them. One load
// of a vector does for several, if the machine's products can take a lane of it as their factor.
#include <stdlib.h>

#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

enum {
    REACH = 256, // in instructions; further apart, the vector would only be spilled
};

typedef struct Candidate {
    VirInstr *load;
    VirInstr *base;
    int64_t displacement;
    size_t position;
} Candidate;

typedef ARRAY(Candidate) CandidateList;

static Candidate candidate_of(VirInstr *load, size_t position)
{
    VirInstr *pointer = load->operands[0];
    uint64_t bits = 0;
    if (pointer->op == IR_ADD && vir_is_uniform_constant(pointer->operands[1], &bits)) {
        return (Candidate){load, pointer->operands[0], (int64_t)bits, position};
    }
    return (Candidate){load, pointer, 0, position};
}

static int compare_addresses(const void *first, const void *second)
{
    const Candidate *a = first;
    const Candidate *b = second;
    if (a->base != b->base) {
        return a->base->id < b->base->id ? -1 : 1;
    }
    return (a->displacement > b->displacement) - (a->displacement < b->displacement);
}

// The first of them in the block, or NULL unless they are neighbours in memory and in time.
static VirInstr *earliest_of_run(const Candidate *run, unsigned lanes)
{
    const Candidate *earliest = run;
    size_t last_position = 0;
    for (unsigned i = 0; i < lanes; i++) {
        if (run[i].base != run->base ||
            (uint64_t)run[i].displacement - (uint64_t)run->displacement != i * sizeof(float)) {
            return NULL;
        }
        earliest = run[i].position < earliest->position ? &run[i] : earliest;
        last_position = MAX(last_position, run[i].position);
    }
    return last_position - earliest->position <= REACH ? earliest->load : NULL;
}

// Returns how many of the candidates it has dealt with.
static unsigned merge_run(VirFunction *function, const Candidate *run, size_t count)
{
    for (unsigned lanes = 4; lanes > 1; lanes /= 2) {
        VirInstr *earliest = lanes <= count ? earliest_of_run(run, lanes) : NULL;
        if (!earliest) {
            continue;
        }
        VirBuilder builder = vir_builder_before(function, earliest);
        VirInstr *pointer = vir_offset_by(&builder, run->base, run->displacement);
        VirInstr *vector = vir_load(&builder, IR_F32, lanes, pointer, run->load->fields.alignment);
        for (unsigned i = 0; i < lanes; i++) {
            builder = vir_builder_before(function, run[i].load);
            vir_replace(run[i].load, vir_extract(&builder, vector, i));
        }
        return lanes;
    }
    return 1;
}

static void merge_candidates(VirFunction *function, CandidateList *list)
{
    if (list->count > 1) {
        qsort(list->items, list->count, sizeof *list->items, compare_addresses);
    }
    for (size_t i = 0; i < list->count;) {
        i += merge_run(function, list->items + i, list->count - i);
    }
    list->count = 0;
}

void vir_merge_loads(VirFunction *function)
{
    Arena *scratch = arena_create_scratch(function->arena);
    VirInstrList instrs = vir_list_instrs(scratch, function);
    uint32_t *other_uses = vir_count_uses(scratch, function);
    for (size_t i = 0; i < instrs.count; i++) {
        if (instrs.items[i]->op == VIR_SPLAT) {
            other_uses[instrs.items[i]->operands[0]->id]--;
        }
    }
    CandidateList list = {0};
    for (size_t i = 0; i < instrs.count; i++) {
        VirInstr *instr = instrs.items[i];
        if (instr->effect == VIR_WRITES) { // as does the end of a block
            merge_candidates(function, &list);
        } else if (instr->op == IR_LOAD && instr->type == IR_F32 && instr->lanes == 1 &&
                   other_uses[instr->id] == 0) {
            ARRAY_PUSH(scratch, &list, candidate_of(instr, i));
        }
    }
    vir_resolve_all(function);
    arena_destroy(scratch);
    vir_check_after(function, "merge_loads");
}
