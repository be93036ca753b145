#include "compiler/analysis/private_layout.h"

#define IRREGULAR UINT32_MAX

static const IrVariable *private_variable(const PrivateLayout *layout, const IrInstr *pointer)
{
    const IrInstr *origin = pointer->type == IR_POINTER ? layout->origins[pointer->id] : NULL;
    bool is_private = origin && origin->op == IR_ADDRESS && origin->variable->space == IR_PRIVATE;
    return is_private ? origin->variable : NULL;
}

const PrivatePlace *interleaved_place(const PrivateLayout *layout, const IrInstr *access)
{
    const IrVariable *variable = private_variable(layout, access->operands[0]);
    const PrivatePlace *place = variable ? &layout->places[variable->id] : NULL;
    return place && place->granule ? place : NULL;
}

// A pointer into an interleaved variable is no real address, so it may only be moved or accessed.
static void note_use(const PrivateLayout *layout, const IrFunction *function, const IrInstr *user,
                     uint32_t operand)
{
    const IrVariable *variable = private_variable(layout, user->operands[operand]);
    if (!variable || private_variable(layout, user) == variable) {
        return;
    }
    unsigned *granule = &layout->places[variable->id].granule;
    unsigned size = IRREGULAR;
    if ((user->op == IR_LOAD || user->op == IR_STORE) && operand == 0) {
        size = ir_type_size(function, ir_access_type(user));
    }
    bool is_aligned = user->alignment >= size && variable->alignment >= size;
    *granule = is_aligned && (*granule == 0 || *granule == size) ? size : IRREGULAR;
}

PrivateLayout lay_out_privates(Arena *arena, const IrFunction *function, IrInstr *const *origins,
                               uint32_t largest_interleaved)
{
    PrivateLayout layout = {origins, ARENA_ARRAY(arena, PrivatePlace, function->variables.count),
                            0};
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            note_use(&layout, function, instr, i);
        }
    }
    for (size_t i = 0; i < function->variables.count; i++) {
        const IrVariable *variable = function->variables.items[i];
        if (variable->space != IR_PRIVATE) {
            continue;
        }
        PrivatePlace *place = &layout.places[variable->id];
        if (place->granule == IRREGULAR || variable->size > largest_interleaved) {
            place->granule = 0;
        }
        uint32_t alignment = MAX(variable->alignment, 1);
        place->size = align_up(variable->size, alignment);
        place->offset = align_up(layout.size, alignment);
        layout.size = place->offset + place->size;
    }
    return layout;
}
