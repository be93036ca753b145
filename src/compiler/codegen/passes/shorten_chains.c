// Simplifying leaves a sum's constant for last. In a hash, whose speed is that of its longest chain
// of dependent instructions, that adds a step to each round. So (a + late) + early becomes
// (a + early) + late, and likewise for exclusive or.
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

typedef struct Chains {
    uint32_t *depths; // by id: the longest chain that leads to the value within its block
    const uint32_t *use_counts;
} Chains;

static uint32_t depth_of(const Chains *chains, const VirInstr *value, const VirBlock *block)
{
    return !vir_is_constant(value) && value->block == block ? chains->depths[value->id] : 0;
}

static void measure(const Chains *chains, const VirInstr *instr)
{
    uint32_t depth = 0;
    for (uint32_t i = 0; instr->op != VIR_PHI && i < instr->operand_count; i++) {
        depth = MAX(depth, depth_of(chains, instr->operands[i], instr->block));
    }
    chains->depths[instr->id] = depth + 1;
}

// The deeper of the two operands.
static uint32_t late_side(const Chains *chains, const VirInstr *instr)
{
    return depth_of(chains, instr->operands[1], instr->block) >
           depth_of(chains, instr->operands[0], instr->block);
}

static void rotate_operands(const Chains *chains, VirInstr *outer)
{
    VirBlock *block = outer->block;
    uint32_t side = late_side(chains, outer);
    VirInstr *inner = outer->operands[side];
    VirInstr *early = outer->operands[!side];
    if (inner->op != outer->op || inner->block != block || chains->use_counts[inner->id] != 1) {
        return;
    }
    side = late_side(chains, inner);
    VirInstr *late = inner->operands[side];
    VirInstr *other = inner->operands[!side];
    if (depth_of(chains, late, block) <=
            MAX(depth_of(chains, other, block), depth_of(chains, early, block)) + 1 ||
        (vir_is_constant(other) && vir_is_constant(early))) {
        return;
    }
    inner->operands[0] = vir_is_constant(other) ? early : other;
    inner->operands[1] = vir_is_constant(other) ? other : early;
    outer->operands[0] = inner;
    outer->operands[1] = late;
    vir_remove(inner);
    vir_insert(block, outer, inner);
    measure(chains, inner);
}

void vir_shorten_chains(VirFunction *function)
{
    Arena *scratch = arena_create_scratch(function->arena);
    Chains chains = {ARENA_ARRAY(scratch, uint32_t, function->id_count),
                     vir_count_uses(scratch, function)};
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        // Scalars are mostly addresses, whose constants an access absorbs.
        if ((instr->op == IR_ADD || instr->op == IR_XOR) && instr->lanes > 1 &&
            instr->type != IR_BOOL) {
            rotate_operands(&chains, instr);
        }
        measure(&chains, instr);
    }
    arena_destroy(scratch);
    vir_check_after(function, "shorten_chains");
}
