#include "compiler/simd/stepping.h"

enum {
    WORD_SIZE = 8,
    TABLE_STORE_LIMIT = 30000, // in all regions; later variables are left out
};

Tiling *plan_for_stepping(Plan *plan, const DebugInfo *info)
{
    if (!info || !info->is_stepped) {
        return NULL;
    }
    for (size_t i = 0; i < plan->function->variables.count; i++) {
        plan->privates.places[i].granule = 0;
    }
    for (uint32_t id = 0; id < plan->function->id_count; id++) {
        plan->values[id].bundle = NULL;
        for (PackKind kind = 0; kind < PACK_KIND_COUNT; kind++) {
            plan->values[id].packs[kind] = NULL;
        }
    }
    Tiling *tilings = ARENA_ARRAY(plan->arena, Tiling, plan->regions.count);
    for (size_t i = 0; i < plan->regions.count; i++) {
        unsigned size = plan->regions.items[i]->has_meeting ? plan->function->sub_group_size : 1;
        unsigned lanes = MIN(plan->target->vector_bytes / 4, size);
        tilings[i].tile = (Tile){0, lanes, size / lanes, 1};
    }
    return tilings;
}

void reserve_variable_table(Frame *frame)
{
    DebugInfo *info = frame->builder->function->debug;
    if (!info || !info->is_stepped) {
        return;
    }
    info->has_global_id = !frame->plan->function->sub_group_size; // or the items are rearranged
    info->variables.count =
        MIN(info->variables.count, TABLE_STORE_LIMIT / frame->plan->regions.count);
    uint64_t size = (TABLE_FIRST_VARIABLE + info->variables.count) * WORD_SIZE;
    frame->variable_table =
        vir_stack(frame->builder, (unsigned)align_up(size, VIR_STACK_ALIGNMENT));
}

static void store_word(const TileBuilder *tile, size_t word, VirInstr *value)
{
    VirInstr *table = tile->frame->variable_table;
    vir_store(tile->builder, vir_offset_by(tile->builder, table, (int64_t)word * WORD_SIZE), value,
              WORD_SIZE);
}

void fill_variable_table(TileBuilder *tile)
{
    VirBuilder *builder = tile->builder;
    const Frame *frame = tile->frame;
    if (!frame->variable_table) {
        return;
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        store_word(tile, axis,
                   vir_binary(builder, IR_ADD, frame->first_global_id[axis], tile->position[axis]));
    }
    const DebugInfo *info = builder->function->debug;
    for (size_t i = 0; i < info->variables.count; i++) {
        const IrVariable *variable = info->variables.items[i].variable;
        VirInstr *copies = NULL;
        store_word(tile, TABLE_FIRST_VARIABLE + i,
                   variable->space == IR_PRIVATE
                       ? private_address(tile, variable, (Part){0}, &copies)
                       : vir_offset_by(builder, frame->local_memory, variable->offset));
    }
}
