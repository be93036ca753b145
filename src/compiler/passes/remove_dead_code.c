// Marks what effects depend on, then sweeps. A loop without effects is assumed to end.
#include "compiler/passes/passes.h"

typedef struct Marker {
    Arena *arena;
    bool *is_live; // by id
    IrInstrList pending;
} Marker;

static void mark(Marker *marker, IrInstr *instr)
{
    if (instr && !marker->is_live[instr->id] && !ir_is_constant(instr)) {
        marker->is_live[instr->id] = true;
        ARRAY_PUSH(marker->arena, &marker->pending, instr);
    }
}

static void mark_needs(Marker *marker, const IrInstr *instr)
{
    mark(marker, instr->parent->owner);
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        mark(marker, instr->operands[i]);
    }
    if (instr->op != IR_LOOP) {
        return;
    }
    for (IrInstr *inner = instr->blocks[IR_BODY].first; inner; inner = inner->next) {
        if (inner->op == IR_EXIT) {
            mark(marker, inner);
        }
    }
}

static void remove_unused_variables(Arena *scratch, IrFunction *function)
{
    IrVariableList *variables = &function->variables;
    bool *is_used = ARENA_ARRAY(scratch, bool, variables->count);
    bool keeps_constants = false; // one constant may point to any other
    for (const IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_ADDRESS && ir_owns_variable(function, instr->variable)) {
            is_used[instr->variable->id] = true;
            keeps_constants |= instr->variable->relocations.count > 0;
        }
    }
    uint32_t kept = 0;
    for (size_t i = 0; i < variables->count; i++) {
        IrVariable *variable = variables->items[i];
        if (is_used[i] || (keeps_constants && ir_is_program_scope(variable))) {
            variable->id = kept;
            variables->items[kept++] = variable;
        }
    }
    variables->count = kept;
}

bool pass_remove_dead_code(IrFunction *function)
{
    Marker marker = {.arena = arena_create_scratch(function->arena)};
    marker.is_live = ARENA_ARRAY(marker.arena, bool, function->id_count);
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (ir_has(instr, IR_WRITES) || (instr->is_volatile && instr->space != IR_PRIVATE)) {
            mark(&marker, instr);
        }
    }
    while (marker.pending.count) {
        mark_needs(&marker, marker.pending.items[--marker.pending.count]);
    }

    bool progress = false;
    IrInstr *next = NULL;
    for (IrInstr *instr = function->body.first; instr; instr = next) {
        if (marker.is_live[instr->id]) {
            next = ir_walk(instr);
        } else {
            next = ir_walk_past(instr);
            ir_remove(instr);
            progress = true;
        }
    }
    remove_unused_variables(marker.arena, function);
    arena_destroy(marker.arena);
    return progress;
}
