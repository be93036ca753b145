// Built-in functions keep their rare cases behind tests, so `sin(x)` and `cos(x)` each bring the
// same long reduction under the same condition. Once they stand in one `if`, they are one.
#include "compiler/shader/lowering.h"

enum {
    FARTHEST_TWIN = 64, // instructions
};

// Whether it has no effects, and takes nothing from `first` or from what follows that.
static bool may_move_to(const IrInstr *branch, const IrInstr *first)
{
    const IrInstr *end = ir_walk_past(branch);
    for (const IrInstr *instr = ir_walk(branch); instr != end; instr = ir_walk(instr)) {
        if (!ir_has(instr, IR_PURE) && instr->op != IR_RESULT) {
            return false;
        }
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            uint32_t id = instr->operands[i]->id;
            if (id >= first->id && id < branch->id) {
                return false;
            }
        }
    }
    return true;
}

static IrInstr *find_twin(const IrInstr *branch)
{
    IrInstr *twin = branch->previous;
    for (unsigned distance = 0; twin && distance < FARTHEST_TWIN; distance++) {
        if (twin->op == IR_IF && twin->operands[0] == branch->operands[0]) {
            return may_move_to(branch, twin) ? twin : NULL;
        }
        twin = twin->previous;
    }
    return NULL;
}

bool pass_merge_ifs(IrFunction *function)
{
    ir_renumber(function);
    bool progress = false;
    for (IrInstr *instr = function->body.first, *next; instr; instr = next) {
        IrInstr *twin = instr->op == IR_IF ? find_twin(instr) : NULL;
        next = twin ? ir_walk_past(instr) : ir_walk(instr);
        for (int i = 0; twin && i < IR_BLOCK_COUNT; i++) {
            ir_move_all(&twin->blocks[i], NULL, &instr->blocks[i]);
        }
        if (twin) {
            ir_remove(instr);
            progress = true;
        }
    }
    return progress;
}
