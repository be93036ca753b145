// A loop over a kernel's own vectors falls into strands, one for each component, between which no
// value passes. That shows which phis belong together, even where they start as constants.
#include "compiler/analysis/loops.h"
#include "compiler/simd/packs.h"

// A value that depends on the loop's phis, in a forest of disjoint sets.
typedef struct Strand {
    const IrInstr *loop; // under any other, the value is in no strand
    struct Strand *joined_to;
    // Kept at the root.
    ARRAY(const IrInstr *) phis; // the loop's own
    bool is_listed;
} Strand;

typedef ARRAY(Strand *) StrandList;

static Strand *root_of(Strand *strand)
{
    while (strand->joined_to != strand) {
        strand->joined_to = strand->joined_to->joined_to;
        strand = strand->joined_to;
    }
    return strand;
}

// Counters serve all strands alike.
static bool carries_data(const Plan *plan, const IrInstr *instr)
{
    return instr->op == IR_PHI && instr->type != IR_BOOL && may_be_packed(plan, instr) &&
           !induction_of(instr).is_steady;
}

static void join_operands_of(Strand *strands, const IrInstr *loop, const IrInstr *instr)
{
    Strand *own = &strands[instr->id];
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        const IrInstr *operand = instr->operands[i];
        if (ir_is_constant(operand) || strands[operand->id].loop != loop) {
            continue;
        }
        if (own->loop != loop) {
            *own = (Strand){loop, .joined_to = own};
        }
        root_of(own)->joined_to = root_of(&strands[operand->id]);
    }
}

// In the order of their first work, which is that of a vector's components.
static StrandList find_strands(const Plan *plan, Arena *arena, Strand *strands, const IrInstr *loop)
{
    const IrInstr *first = loop->blocks[IR_PHIS].first;
    const IrInstr *end = ir_walk_past(loop);
    for (const IrInstr *instr = first; instr != end; instr = ir_walk(instr)) {
        if (carries_data(plan, instr)) {
            strands[instr->id] = (Strand){loop, .joined_to = &strands[instr->id]};
        }
        // Tests of the components may well meet, as in `any`.
        if (instr->type != IR_BOOL && instr->type != IR_VOID) {
            join_operands_of(strands, loop, instr);
        }
    }
    for (const IrInstr *instr = first; instr != end; instr = ir_walk(instr)) {
        if (carries_data(plan, instr)) {
            join_operands_of(strands, loop, instr); // now also its next value
        }
    }
    for (const IrInstr *phi = first; phi; phi = phi->next) {
        if (carries_data(plan, phi)) {
            Strand *root = root_of(&strands[phi->id]);
            ARRAY_PUSH(arena, &root->phis, phi);
        }
    }
    StrandList list = {0};
    for (const IrInstr *instr = first; instr != end; instr = ir_walk(instr)) {
        bool is_work = instr->op != IR_PHI && strands[instr->id].loop == loop;
        Strand *root = is_work ? root_of(&strands[instr->id]) : NULL;
        if (root && root->phis.count > 0 && !root->is_listed) {
            root->is_listed = true;
            ARRAY_PUSH(arena, &list, root);
        }
    }
    return list;
}

static bool are_alike(const Strand *a, const Strand *b)
{
    bool are_alike = a->phis.count == b->phis.count;
    for (size_t i = 0; are_alike && i < a->phis.count; i++) {
        are_alike = a->phis.items[i]->type == b->phis.items[i]->type;
    }
    return are_alike;
}

static void add_guesses(const Plan *plan, Strand *const *lanes, unsigned count, PackList *seeds)
{
    for (size_t i = 0; i < lanes[0]->phis.count; i++) {
        Pack *pack = ARENA_NEW(plan->arena, Pack);
        *pack = (Pack){PACK_OF_ITEM, count, .is_guess = true};
        for (unsigned lane = 0; lane < count; lane++) {
            pack->members[lane] = lanes[lane]->phis.items[i];
        }
        ARRAY_PUSH(plan->arena, seeds, pack);
    }
}

static unsigned count_carriers(const Plan *plan, const IrInstr *loop)
{
    unsigned count = 0;
    for (const IrInstr *phi = loop->blocks[IR_PHIS].first; phi; phi = phi->next) {
        count += carries_data(plan, phi);
    }
    return count;
}

void guess_phi_packs(const Plan *plan, PackList *seeds)
{
    Arena *arena = arena_create_scratch(plan->arena);
    Strand *strands = NULL;
    for (const IrInstr *loop = plan->function->body.first; loop; loop = ir_walk(loop)) {
        if (loop->op != IR_LOOP || count_carriers(plan, loop) < NARROWEST_ITEM_PACK) {
            continue;
        }
        strands = strands ? strands : ARENA_ARRAY(arena, Strand, plan->function->id_count);
        StrandList list = find_strands(plan, arena, strands, loop);
        for (size_t first = 0; first < list.count;) {
            unsigned count = 1;
            while (first + count < list.count && count < widest_item_pack(plan) &&
                   are_alike(list.items[first], list.items[first + count])) {
                count++;
            }
            count = 1U << floor_log2(count);
            if (count >= NARROWEST_ITEM_PACK) {
                add_guesses(plan, list.items + first, count, seeds);
            }
            first += count;
        }
    }
    arena_destroy(arena);
}
