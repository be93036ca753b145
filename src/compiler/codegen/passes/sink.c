// Goes backwards, so that what only a sunk value needs follows it.
#include "compiler/codegen/ir/flow.h"
#include "compiler/codegen/ir/validate.h"
#include "compiler/codegen/passes/passes.h"

#define REQUIRED_SAVING 0.75 // of the frequency
#define SAME_FREQUENCY 1.01  // allowing for rounding

enum {
    STEP_LIMIT = 16, // up the tree of dominators, after which a value stays where it is
};

static void note_use(VirBlock **needed_in, const VirInstr *value, VirBlock *block)
{
    if (vir_is_constant(value)) {
        return;
    }
    VirBlock **known = &needed_in[value->id];
    *known = *known ? *known : block;
    for (int steps = 0; !vir_dominates(*known, block); steps++) {
        *known = steps < STEP_LIMIT ? (*known)->dominator : value->block;
    }
}

// Else more values would be live on the way down, and a user could no longer absorb its load.
static bool keeps_one_value_alive(const VirInstr *instr)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        count += instr->operands[i]->op == IR_LOAD ? 2 : !vir_is_constant(instr->operands[i]);
    }
    return count <= 1;
}

// Never into a loop.
static VirBlock *latest_block(const VirInstr *instr, VirBlock *needed_in)
{
    VirBlock *block = needed_in;
    while (block->loop && !vir_is_in_loop(instr->block, block->loop)) {
        block = block->loop->dominator;
    }
    bool is_worth_it = block->frequency < REQUIRED_SAVING * instr->block->frequency &&
                       ((block->is_cold && !instr->block->is_cold) || keeps_one_value_alive(instr));
    // A float that is loaded where it is needed takes no register until then, and often none.
    is_worth_it |= instr->fields.is_input && ir_type_is_float(instr->type) &&
                   block->frequency <= SAME_FREQUENCY * instr->block->frequency;
    return is_worth_it ? block : instr->block;
}

void vir_sink(VirFunction *function)
{
    Arena *scratch = arena_create_scratch(function->arena);
    VirInstrList instrs = vir_list_instrs(scratch, function);
    VirBlock **needed_in = ARENA_ARRAY(scratch, VirBlock *, function->id_count);
    vir_analyze_flow(function);
    for (size_t i = instrs.count; i-- > 0;) {
        const VirInstr *phi = instrs.items[i];
        for (uint32_t k = 0; phi->op == VIR_PHI && k < phi->operand_count; k++) {
            note_use(needed_in, phi->operands[k], phi->block->predecessors.items[k]);
        }
    }
    for (size_t i = instrs.count; i-- > 0;) {
        VirInstr *instr = instrs.items[i];
        bool may_move = (instr->effect == VIR_PURE || instr->fields.is_input) &&
                        instr->operand_count > 0 && needed_in[instr->id];
        VirBlock *block = may_move ? latest_block(instr, needed_in[instr->id]) : instr->block;
        if (block != instr->block) {
            VirInstr *first = block->first;
            while (first->op == VIR_PHI) {
                first = first->next;
            }
            vir_remove(instr);
            vir_insert(block, first, instr);
        }
        for (uint32_t k = 0; instr->op != VIR_PHI && k < instr->operand_count; k++) {
            note_use(needed_in, instr->operands[k], block);
        }
    }
    arena_destroy(scratch);
    vir_check_after(function, "sink");
}
