// Places private variables in scratch memory. Where all accesses to one have the same size, the
// items' copies are interleaved, so that lanes with the same index touch consecutive elements.
#include "compiler/simd/plan.h"

#define IRREGULAR UINT32_MAX

enum {
    LARGEST_INTERLEAVED_SIZE = 1 << 17, // so that offsets into all copies fit 32 bits
};

static const IrVariable *private_variable(const Plan *plan, const IrInstr *pointer)
{
    const IrInstr *origin = pointer->type == IR_POINTER ? plan->origins[pointer->id] : NULL;
    bool is_private = origin && origin->op == IR_ADDRESS && origin->variable->space == IR_PRIVATE;
    return is_private ? origin->variable : NULL;
}

unsigned interleaving_of(const Plan *plan, const IrInstr *access)
{
    const IrVariable *variable = private_variable(plan, access->operands[0]);
    return variable ? plan->privates[variable->id].granule : 0;
}

static void note_use(const Plan *plan, const IrInstr *user, uint32_t operand)
{
    const IrVariable *variable = private_variable(plan, user->operands[operand]);
    if (!variable || private_variable(plan, user) == variable) {
        return;
    }
    unsigned *granule = &plan->privates[variable->id].granule;
    unsigned size = IRREGULAR;
    if ((user->op == IR_LOAD || user->op == IR_STORE) && operand == 0) {
        size = ir_type_size(plan->function, ir_access_type(user));
    }
    bool is_regular = user->alignment >= size && variable->alignment >= size &&
                      variable->size <= LARGEST_INTERLEAVED_SIZE &&
                      (*granule == 0 || *granule == size);
    *granule = is_regular ? size : IRREGULAR;
}

void plan_privates(Plan *plan)
{
    const IrFunction *function = plan->function;
    plan->privates = ARENA_ARRAY(plan->arena, PrivatePlan, function->variables.count);
    for (size_t i = 0; i < function->variables.count; i++) {
        function->variables.items[i]->id = (uint32_t)i;
    }
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            note_use(plan, instr, i);
        }
    }
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        PrivatePlan *place = &plan->privates[i];
        if (variable->space == IR_PRIVATE) {
            place->granule = place->granule == IRREGULAR ? 0 : place->granule;
            place->size = align_up(variable->size, variable->alignment);
            place->offset = align_up(plan->bytes_per_item, variable->alignment);
            plan->bytes_per_item = place->offset + place->size;
        }
    }
    plan->private_bytes_per_item = plan->bytes_per_item;
}
