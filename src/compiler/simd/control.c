// Control flow within a tile. A condition that is the same for all items is a branch. Any other
// narrows the mask, and code is skipped when no lane is left.
//
// Lanes that have left a loop go on computing values that nothing reads: only the loop's results
// are masked, not its phis.
#include <assert.h>

#include "compiler/simd/stepping.h"
#include "compiler/simd/tile.h"

typedef struct OpenLoop {
    PhiList results;
    uint32_t exit_count;
    bool is_divergent;
    VirBlock *end;
} OpenLoop;

static void emit_block(TileBuilder *tile, const IrBlock *block, OpenLoop *loop);

// Ifs

static void emit_arm(TileBuilder *tile, const IrInstr *instr, uint32_t arm, const PhiList *results,
                     Mask chosen)
{
    size_t scope = tile->scope.count;
    emit_block(tile, &instr->blocks[arm], NULL);
    assign_phis(tile, results, arm, chosen);
    leave_scope(tile, scope);
}

static void emit_uniform_if(TileBuilder *tile, const IrInstr *instr, const PhiList *results)
{
    VirBuilder *builder = tile->builder;
    VirBlock *otherwise = vir_block(builder);
    VirBlock *end = vir_block(builder);
    vir_jump_unless(builder, first_lane(tile, instr->operands[0], 0), otherwise);
    emit_arm(tile, instr, IR_THEN, results, (Mask){0});
    vir_jump(builder, end, otherwise);
    emit_arm(tile, instr, IR_ELSE, results, (Mask){0});
    vir_begin(builder, end);
}

// The first arm sets the results in all lanes, and the second replaces its own.
static void emit_divergent_if(TileBuilder *tile, const IrInstr *instr, const PhiList *results)
{
    VirBuilder *builder = tile->builder;
    const IrInstr *condition = instr->operands[0];
    Mask outer = tile->mask;
    uint32_t first_arm = instr->blocks[IR_ELSE].first ? IR_THEN : IR_ELSE;
    for (uint32_t turn = 0; turn < 2; turn++) {
        uint32_t arm = first_arm ^ turn;
        Mask chosen = turn ? mask_where(tile, (Mask){0}, condition, arm == IR_ELSE) : (Mask){0};
        VirBlock *skip = vir_block(builder);
        if (instr->blocks[arm].first) {
            tile->mask = mask_where(tile, outer, condition, arm == IR_ELSE);
            vir_jump_unless(builder, mask_any(tile, tile->mask), skip);
        }
        emit_arm(tile, instr, arm, results, chosen);
        vir_begin(builder, skip);
        tile->mask = outer;
    }
}

static void emit_if(TileBuilder *tile, const IrInstr *instr)
{
    fetch(tile, instr->operands[0]);
    PhiList results = create_phis(tile, &instr->blocks[IR_RESULTS]);
    if (is_same_for_all(form_of(tile->lanes, instr))) {
        emit_uniform_if(tile, instr, &results);
    } else {
        emit_divergent_if(tile, instr, &results);
    }
    read_phis(tile, &results);
}

// Loops

static void emit_exit(TileBuilder *tile, const IrInstr *instr, OpenLoop *loop)
{
    VirBuilder *builder = tile->builder;
    const IrInstr *condition = instr->operands[0];
    uint32_t index = loop->exit_count++;
    build_at_source(builder, instr);
    if (is_same_for_all(form_of(tile->lanes, condition))) {
        VirBlock *stay = vir_block(builder);
        vir_jump_unless(builder, first_lane(tile, condition, 0), stay);
        size_t scope = tile->scope.count;
        assign_phis(tile, &loop->results, index, loop->is_divergent ? tile->mask : (Mask){0});
        leave_scope(tile, scope);
        vir_jump(builder, loop->end, stay);
        return;
    }
    // Lanes that stay get their results again later.
    assign_phis(tile, &loop->results, index, tile->mask);
    tile->mask = mask_where(tile, tile->mask, condition, true);
    vir_jump_unless(builder, mask_any(tile, tile->mask), loop->end);
}

// The lanes that are still in a loop.
typedef struct LoopMask {
    VirVariable **parts;
    bool by_row;
} LoopMask;

static LoopMask create_loop_mask(const TileBuilder *tile, bool by_row)
{
    VirBuilder *builder = tile->builder;
    LoopMask mask = {ARENA_ARRAY(builder->arena, VirVariable *, part_count(tile, by_row)), by_row};
    for (unsigned i = 0; i < part_count(tile, by_row); i++) {
        VirInstr *part = mask_part(tile, tile->mask, part_at(tile, i));
        VirInstr *all = vir_constant(builder, IR_BOOL, tile->tile.lanes, true);
        mask.parts[i] = vir_variable_with(builder, part ? part : all);
    }
    return mask;
}

static Mask read_loop_mask(const TileBuilder *tile, LoopMask staying)
{
    unsigned count = part_count(tile, staying.by_row);
    Mask mask = {ARENA_ARRAY(tile->builder->arena, VirInstr *, count), staying.by_row};
    for (unsigned i = 0; i < count; i++) {
        mask.parts[i] = vir_get(tile->builder, staying.parts[i]);
    }
    return mask;
}

static void emit_loop(TileBuilder *tile, const IrInstr *instr)
{
    VirBuilder *builder = tile->builder;
    LaneForm form = form_of(tile->lanes, instr);
    OpenLoop loop = {.is_divergent = !is_same_for_all(form), .end = vir_block(builder)};
    loop.results = create_phis(tile, &instr->blocks[IR_RESULTS]);
    PhiList phis = create_phis(tile, &instr->blocks[IR_PHIS]);
    assign_phis(tile, &phis, 0, (Mask){0});
    Mask outer = tile->mask;
    LoopMask staying = {0};
    if (loop.is_divergent) {
        emit_full_loop(tile, instr, &phis);
        staying = create_loop_mask(tile, outer.by_row || form.by_row);
    }
    bool is_wide = tile->tile.lanes == 1 && tile->plan->values[instr->id].wide_loop.columns > 0;
    if (is_wide) {
        begin_reductions(tile, &phis);
    }

    VirBlock *head = vir_block(builder);
    vir_begin(builder, head);
    if (is_wide) {
        emit_wide_loop(tile, instr, &phis);
    }
    size_t scope = tile->scope.count;
    read_phis(tile, &phis);
    if (loop.is_divergent) {
        tile->mask = read_loop_mask(tile, staying);
    }
    tile->loop_depth++;
    emit_block(tile, &instr->blocks[IR_BODY], &loop);
    tile->loop_depth--;
    assign_phis(tile, &phis, 1, (Mask){0});
    for (unsigned i = 0; loop.is_divergent && i < part_count(tile, staying.by_row); i++) {
        vir_set(builder, staying.parts[i], mask_part(tile, tile->mask, part_at(tile, i)));
    }
    vir_jump(builder, head, loop.end);

    leave_scope(tile, scope);
    tile->mask = outer;
    read_phis(tile, &loop.results);
    if (is_wide) {
        end_reductions(tile, &phis, &loop.results);
    }
}

void emit_in_tile(TileBuilder *tile, const IrInstr *instr)
{
    build_at_source(tile->builder, instr);
    Residence residence = tile->plan->values[instr->id].residence;
    if (residence != RESIDENCE_OWNED) {
        fetch(tile, instr);
        return;
    }
    const Pack *records = record_pack_of(tile->lanes, instr);
    if (records && !ir_is_access(instr)) {
        emit_in_records(tile, records, instr);
        return;
    }
    if (instr->is_volatile) {
        vir_fence(tile->builder, VIR_FENCE_COMPILER);
    }
    switch (instr->op) {
    case IR_IF:
        emit_if(tile, instr);
        break;
    case IR_LOOP:
        emit_loop(tile, instr);
        break;
    case IR_LOAD:
        emit_load(tile, instr);
        break;
    case IR_STORE:
        if (tile->tile.lanes > 1 || !tile->plan->values[instr->id].packs[PACK_OF_ITEM]) {
            emit_store(tile, instr);
        }
        break;
    case IR_ATOMIC:
        emit_atomic(tile, instr);
        break;
    case IR_SHUFFLE:
        emit_shuffle(tile, instr);
        break;
    case IR_BALLOT:
        emit_ballot(tile, instr);
        break;
    case IR_SUB_GROUP_BARRIER: // a tile's lanes are never apart
        break;
    case IR_FENCE: // local memory has only this thread
        if (instr->fences & IR_FENCE_GLOBAL) {
            vir_fence(tile->builder, VIR_FENCE_FULL);
        }
        break;
    default:
        emit_pure(tile, instr);
    }
    if (pack_ending_at(tile, instr)) {
        emit_pack(tile, pack_ending_at(tile, instr));
    }
}

static void emit_block(TileBuilder *tile, const IrBlock *block, OpenLoop *loop)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op == IR_EXIT) {
            assert(loop);
            emit_exit(tile, instr, loop);
        } else {
            emit_in_tile(tile, instr);
        }
    }
}

// The start and the end of a region

static void apply_condition(TileBuilder *tile, const Condition *condition, VirBlock *skip)
{
    VirBuilder *builder = tile->builder;
    if (is_same_for_all(form_of(tile->lanes, condition->value))) {
        VirInstr *value = first_lane(tile, condition->value, 0);
        vir_jump_if(builder, condition->is_negated ? value : vir_not(builder, value), skip);
        return;
    }
    Mask mask = mask_where(tile, tile->mask, condition->value, condition->is_negated);
    vir_jump_unless(builder, mask_any(tile, mask), skip);
    if (tile->lanes->speculation == SPECULATE_SAFELY) {
        vir_expect(builder, mask_all(tile, mask), tile->on_misspeculation);
    } else {
        tile->mask = mask;
    }
}

// An outer condition says whether an inner one's spill slot has been written.
static void apply_conditions(TileBuilder *tile, const Condition *condition, VirBlock *skip)
{
    if (condition) {
        apply_conditions(tile, condition->outer, skip);
        apply_condition(tile, condition, skip);
    }
}

static void cast_vote(TileBuilder *tile, const IrInstr *value, VirVariable *tally, bool is_negated)
{
    VirBuilder *builder = tile->builder;
    VirInstr *vote;
    if (is_same_for_all(form_of(tile->lanes, value))) {
        vote = first_lane(tile, value, 0);
        vote = is_negated ? vir_not(builder, vote) : vote;
    } else {
        vote = mask_any(tile, mask_where(tile, tile->mask, value, is_negated));
    }
    vir_set(builder, tally, vir_binary(builder, IR_OR, vir_get(builder, tally), vote));
}

static VirInstr *as_stored(VirBuilder *builder, VirInstr *value)
{
    return value->type == IR_BOOL ? vir_convert(builder, IR_SEXT, stored_type(IR_BOOL), value)
                                  : value;
}

static void export_value(TileBuilder *tile, const IrInstr *value)
{
    VirBuilder *builder = tile->builder;
    VirVariable *variable = tile->frame->variables[value->id];
    if (form_of(tile->lanes, value).kind != SHAPE_VARYING) {
        vir_set(builder, variable, first_lane(tile, value, 0));
        return;
    }
    // Any lane that is on will do. Only a tile of one row starts with some off.
    for (unsigned column = 0; column < (tile->mask.parts ? tile->tile.columns : 1); column++) {
        VirInstr *lanes = as_stored(builder, lanes_of(tile, value, (Part){0, column}));
        LaneLoop loop = begin_lane_loop(tile, (Part){0, column}, IR_VOID);
        VirInstr *lane = vir_extract_at(builder, lanes, loop.lane);
        vir_set(builder, variable,
                value->type == IR_BOOL ? vir_binary_int(builder, IR_SLT, lane, 0) : lane);
        end_lane_loop(tile, &loop, lane);
    }
}

static void emit_moves(TileBuilder *tile, const MoveList *moves)
{
    VirBuilder *builder = tile->builder;
    for (size_t k = 0; k < moves->count; k++) {
        fetch(tile, moves->items[k].from);
    }
    for (size_t k = 0; k < moves->count; k++) {
        const Move *move = &moves->items[k];
        for (unsigned i = 0; i < part_count(tile, true); i++) {
            Part part = part_at(tile, i);
            VirInstr *value = lanes_of(tile, move->from, part);
            value = as_stored(builder, move->is_negated ? vir_not(builder, value) : value);
            VirInstr *address = spill_address(tile, move->to, part);
            unsigned alignment = vir_type_size(builder->function, value->type);
            if (tile->mask.parts) {
                VirInstr *before = vir_load(builder, value->type, value->lanes, address, alignment);
                value = blend(builder, mask_part(tile, tile->mask, part), value, before);
            }
            vir_store(builder, address, value, alignment);
        }
    }
}

void emit_tile(TileBuilder *tile, const Ballot *ballot)
{
    const Region *region = tile->lanes->region;
    fill_variable_table(tile);
    for (size_t i = 0; i < tile->lanes->early_speculations.count; i++) {
        fetch(tile, tile->lanes->early_speculations.items[i]);
    }
    VirBlock *end = vir_block(tile->builder);
    apply_conditions(tile, region->conditions, end);
    for (size_t i = 0; i < region->instrs.count; i++) {
        emit_in_tile(tile, region->instrs.items[i]);
    }
    for (size_t i = 0; i < region->exports.count; i++) {
        export_value(tile, region->exports.items[i]);
    }
    if (region->vote) {
        cast_vote(tile, region->vote, ballot->any_true, false);
        cast_vote(tile, region->vote, ballot->any_false, true);
    }
    emit_moves(tile, &region->moves);
    build_at_source(tile->builder, NULL);
    vir_begin(tile->builder, end);
    leave_scope(tile, 0);
}
