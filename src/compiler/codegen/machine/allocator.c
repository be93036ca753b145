#include "compiler/codegen/machine/allocator.h"

#include "compiler/codegen/ir/flow.h"

// Where a value feeds several phis, the one that runs most often counts.
static void find_phi_users(Allocator *allocator)
{
    const VirBlockList *blocks = &allocator->function->blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        for (VirInstr *phi = blocks->items[i]->first; phi->op == VIR_PHI; phi = phi->next) {
            for (uint32_t k = 0; k < phi->operand_count; k++) {
                ValueState *state = state_of(allocator, phi->operands[k]);
                if (!state->phi || state->phi->block->frequency < phi->block->frequency) {
                    state->phi = phi;
                }
            }
        }
    }
}

void allocate_registers(VirFunction *function, const Machine *machine, MachineFrame *frame)
{
    vir_split_critical_edges(function);
    vir_analyze_flow(function);
    Arena *arena = arena_create_scratch(function->arena);
    Allocator allocator = {
        .arena = arena,
        .function = function,
        .machine = machine,
        .frame = frame,
        .liveness = analyze_liveness(arena, function),
        .values = ARENA_ARRAY(arena, ValueState, function->id_count),
        .blocks = ARENA_ARRAY(arena, BlockState, function->blocks.count),
    };
    for (VirInstr *instr = vir_walk(function, NULL); instr; instr = vir_walk(function, instr)) {
        instr->location = NOWHERE;
        *state_of(&allocator, instr) = (ValueState){.location = NOWHERE, .last_register = NOWHERE};
    }
    find_phi_users(&allocator);
    measure_pressure(&allocator);
    assign_registers(&allocator);
    count_evictions_on_edges(&allocator);
    assign_slots(&allocator);
    connect_blocks(&allocator);
    if (machine->is_in_order) {
        reorder_instructions(&allocator);
    }
#ifndef NDEBUG
    verify_allocation(&allocator);
#endif
    arena_destroy(arena);
}
