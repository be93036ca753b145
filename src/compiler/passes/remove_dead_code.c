// Marks what effects depend on, then sweeps. A loop without effects is assumed to end.
#include "compiler/passes/passes.h"

typedef struct Marker {
    Arena *arena;
    bool *is_live; // by id
    IrInstrList pending;
    const uint32_t *cells; // by id; may be NULL
    IrInstrList *stores;   // by cell, until a load needs them
} Marker;

static void mark(Marker *marker, IrInstr *instr)
{
    if (instr && !marker->is_live[instr->id] && !ir_is_constant(instr)) {
        marker->is_live[instr->id] = true;
        ARRAY_PUSH(marker->arena, &marker->pending, instr);
    }
}

static IrInstrList *stores_to_cell(const Marker *marker, const IrInstr *access)
{
    uint32_t cell = marker->cells ? marker->cells[access->id] : 0;
    return cell ? &marker->stores[cell] : NULL;
}

static void mark_needs(Marker *marker, const IrInstr *instr)
{
    mark(marker, instr->parent->owner);
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        mark(marker, instr->operands[i]);
    }
    IrInstrList *stores = instr->op == IR_LOAD ? stores_to_cell(marker, instr) : NULL;
    while (stores && stores->count > 0) {
        mark(marker, stores->items[--stores->count]);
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

bool remove_dead_cells(IrFunction *function, const uint32_t *cells, size_t cell_count)
{
    Marker marker = {.arena = arena_create_scratch(function->arena), .cells = cells};
    marker.stores = ARENA_ARRAY(marker.arena, IrInstrList, cell_count);
    marker.is_live = ARENA_ARRAY(marker.arena, bool, function->id_count);
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        IrInstrList *stores = instr->op == IR_STORE ? stores_to_cell(&marker, instr) : NULL;
        if (stores) {
            ARRAY_PUSH(marker.arena, stores, instr);
        } else if (ir_has(instr, IR_WRITES) || (instr->is_volatile && instr->space != IR_PRIVATE)) {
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

bool pass_remove_dead_code(IrFunction *function)
{
    return remove_dead_cells(function, NULL, 0);
}
