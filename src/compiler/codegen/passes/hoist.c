// No pure instruction can trap, so any may run ahead of a loop that might not have reached it.
// Hoisting takes no account of registers: the allocator keeps an invariant value in memory where
// they are short, and reloading it costs no more than computing it did.
#include "compiler/codegen/ir/flow.h"
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

enum {
    // A value that leaves a loop is live in all its blocks, and the allocator's time and memory
    // grow with the number of such pairs.
    LIVE_PAIR_LIMIT = 1 << 19,
};

static bool has_room(const VirBlock *loop)
{
    return loop->hoisted < LIVE_PAIR_LIMIT / (loop->loop_end - loop->id + 1);
}

static VirBlock *coolest_block(const VirInstr *instr)
{
    uint32_t earliest = 0;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        const VirInstr *operand = instr->operands[i];
        earliest = vir_is_constant(operand) ? earliest : MAX(earliest, operand->block->id);
    }
    VirBlock *best = instr->block;
    for (VirBlock *loop = best->loop; loop && loop->id > earliest && has_room(loop);
         loop = loop->outer) {
        if (loop->dominator->frequency < best->frequency) {
            best = loop->dominator;
        }
    }
    for (VirBlock *loop = instr->block->loop; loop && loop->id > best->id; loop = loop->outer) {
        loop->hoisted++;
    }
    return best;
}

void vir_hoist_instr(const VirFunction *function, VirInstr *instr)
{
    VirBlock *block = instr->effect == VIR_PURE ? coolest_block(instr) : instr->block;
    if (block == instr->block) {
        return;
    }
    // Nothing may come between a machine's branch and the comparison that sets its flags.
    VirInstr *end = block->last;
    bool has_comparison = end->op == VIR_BRANCH && function->is_selected;
    vir_remove(instr);
    vir_insert(block, has_comparison ? end->operands[0] : end, instr);
}

void vir_hoist(VirFunction *function)
{
    vir_analyze_flow(function);
    for (VirInstr *instr = vir_walk(function, NULL), *next; instr; instr = next) {
        next = vir_walk(function, instr);
        vir_hoist_instr(function, instr);
    }
    vir_check_after(function, "hoist");
}
