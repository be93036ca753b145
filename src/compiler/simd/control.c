// Control flow within a tile. A condition that is the same for all items is a branch. Any other
// narrows the mask, and code is skipped when no lane is left.
//
// Lanes that have left a loop go on computing values that nothing reads: only the loop's results
// are masked, not what it carries.
#include <assert.h>

#include "compiler/simd/tile.h"

// The slots of one phi.
typedef struct Phi {
    const IrInstr *instr;
    LaneForm form;
    Value *slots;
    Value step;
} Phi;

typedef ARRAY(Phi) PhiList;

typedef struct OpenLoop {
    PhiList results;
    uint32_t exit_count;
    bool is_divergent;
    Label end;
} OpenLoop;

static void emit_block(TileWriter *tile, const IrBlock *block, OpenLoop *loop);

// Phis

// They start as zero, or LLVM would keep the last tile's values alive for the lanes that are off.
static PhiList create_phis(TileWriter *tile, const IrBlock *block)
{
    Writer *writer = tile->writer;
    PhiList phis = {0};
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        Phi phi = {.instr = instr, .form = form_of(tile->lanes, instr)};
        Value zero = phi.form.kind == FORM_VARYING
                         ? ll_constant(writer, stored_type(instr->type), tile->tile.lanes, 0)
                         : ll_constant(writer, instr->type, 1, 0);
        phi.slots = ARENA_ARRAY(writer->arena, Value, held_count(tile, phi.form));
        for (unsigned i = 0; i < held_count(tile, phi.form); i++) {
            phi.slots[i] = ll_slot_with(writer, zero);
        }
        if (phi.form.kind == FORM_SCALED) {
            phi.step = ll_slot_with(writer, zero);
        }
        ARRAY_PUSH(writer->arena, &phis, phi);
    }
    return phis;
}

static void assign_phis(TileWriter *tile, const PhiList *phis, uint32_t operand, Mask mask)
{
    Writer *writer = tile->writer;
    for (size_t k = 0; k < phis->count; k++) {
        const Phi *phi = &phis->items[k];
        const IrInstr *source = phi->instr->operands[operand];
        for (unsigned i = 0; i < held_count(tile, phi->form); i++) {
            Part part = part_at(tile, i);
            Value value = phi->form.kind == FORM_VARYING ? lanes_of(tile, source, part)
                                                         : first_lane(tile, source, i);
            if (mask.parts) {
                value = blend(writer, mask_part(tile, mask, part), value,
                              ll_get(writer, phi->slots[i]));
            }
            ll_set(writer, phi->slots[i], value);
        }
        if (phi->form.kind == FORM_SCALED) {
            ll_set(writer, phi->step, step_of(tile, source));
        }
    }
}

static void read_phis(TileWriter *tile, const PhiList *phis)
{
    for (size_t k = 0; k < phis->count; k++) {
        const Phi *phi = &phis->items[k];
        Held *held = hold(tile, phi->instr);
        for (unsigned i = 0; i < held_count(tile, phi->form); i++) {
            held->parts[i] = ll_get(tile->writer, phi->slots[i]);
        }
        if (phi->form.kind == FORM_SCALED) {
            held->step = ll_get(tile->writer, phi->step);
        }
    }
}

// Ifs

static void emit_arm(TileWriter *tile, const IrInstr *instr, uint32_t arm, const PhiList *results,
                     Mask chosen)
{
    size_t scope = tile->scope.count;
    emit_block(tile, &instr->blocks[arm], NULL);
    assign_phis(tile, results, arm, chosen);
    leave_scope(tile, scope);
}

static void emit_uniform_if(TileWriter *tile, const IrInstr *instr, const PhiList *results)
{
    Writer *writer = tile->writer;
    Label otherwise = ll_label(writer);
    Label end = ll_label(writer);
    ll_jump_unless(writer, first_lane(tile, instr->operands[0], 0), otherwise);
    emit_arm(tile, instr, IR_THEN, results, (Mask){0});
    ll_jump(writer, end, otherwise);
    emit_arm(tile, instr, IR_ELSE, results, (Mask){0});
    ll_begin(writer, end);
}

// The first arm sets the results in all lanes, and the second replaces its own.
static void emit_divergent_if(TileWriter *tile, const IrInstr *instr, const PhiList *results)
{
    Writer *writer = tile->writer;
    const IrInstr *condition = instr->operands[0];
    Mask outer = tile->mask;
    uint32_t first_arm = instr->blocks[IR_ELSE].first ? IR_THEN : IR_ELSE;
    for (uint32_t turn = 0; turn < 2; turn++) {
        uint32_t arm = first_arm ^ turn;
        Mask chosen = turn ? mask_where(tile, (Mask){0}, condition, arm == IR_ELSE) : (Mask){0};
        Label skip = ll_label(writer);
        if (instr->blocks[arm].first) {
            tile->mask = mask_where(tile, outer, condition, arm == IR_ELSE);
            ll_jump_unless(writer, mask_any(tile, tile->mask), skip);
        }
        emit_arm(tile, instr, arm, results, chosen);
        ll_begin(writer, skip);
        tile->mask = outer;
    }
}

static void emit_if(TileWriter *tile, const IrInstr *instr)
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

static void emit_exit(TileWriter *tile, const IrInstr *instr, OpenLoop *loop)
{
    Writer *writer = tile->writer;
    const IrInstr *condition = instr->operands[0];
    uint32_t index = loop->exit_count++;
    if (is_same_for_all(form_of(tile->lanes, condition))) {
        Label stay = ll_label(writer);
        ll_jump_unless(writer, first_lane(tile, condition, 0), stay);
        size_t scope = tile->scope.count;
        assign_phis(tile, &loop->results, index, loop->is_divergent ? tile->mask : (Mask){0});
        leave_scope(tile, scope);
        ll_jump(writer, loop->end, stay);
        return;
    }
    // Lanes that stay get their results again later.
    assign_phis(tile, &loop->results, index, tile->mask);
    tile->mask = mask_where(tile, tile->mask, condition, true);
    ll_jump_unless(writer, mask_any(tile, tile->mask), loop->end);
}

static Mask create_mask_slots(const TileWriter *tile, bool by_row)
{
    Writer *writer = tile->writer;
    Mask slots = {ARENA_ARRAY(writer->arena, Value, part_count(tile, by_row)), by_row};
    for (unsigned i = 0; i < part_count(tile, by_row); i++) {
        Value part = mask_part(tile, tile->mask, part_at(tile, i));
        Value all = ll_constant(writer, IR_I32, tile->tile.lanes, UINT64_MAX);
        slots.parts[i] = ll_slot_with(writer, part.name ? part : all);
    }
    return slots;
}

static Mask read_mask_slots(const TileWriter *tile, Mask slots)
{
    unsigned count = part_count(tile, slots.by_row);
    Mask mask = {ARENA_ARRAY(tile->writer->arena, Value, count), slots.by_row};
    for (unsigned i = 0; i < count; i++) {
        mask.parts[i] = ll_get(tile->writer, slots.parts[i]);
    }
    return mask;
}

static void emit_loop(TileWriter *tile, const IrInstr *instr)
{
    Writer *writer = tile->writer;
    LaneForm form = form_of(tile->lanes, instr);
    OpenLoop loop = {.is_divergent = !is_same_for_all(form), .end = ll_label(writer)};
    loop.results = create_phis(tile, &instr->blocks[IR_RESULTS]);
    PhiList carried = create_phis(tile, &instr->blocks[IR_PHIS]);
    assign_phis(tile, &carried, 0, (Mask){0});
    Mask outer = tile->mask;
    Mask slots = {0};
    if (loop.is_divergent) {
        slots = create_mask_slots(tile, outer.by_row || form.by_row);
    }

    Label head = ll_label(writer);
    ll_begin(writer, head);
    size_t scope = tile->scope.count;
    read_phis(tile, &carried);
    if (loop.is_divergent) {
        tile->mask = read_mask_slots(tile, slots);
    }
    tile->loop_depth++;
    emit_block(tile, &instr->blocks[IR_BODY], &loop);
    tile->loop_depth--;
    assign_phis(tile, &carried, 1, (Mask){0});
    for (unsigned i = 0; loop.is_divergent && i < part_count(tile, slots.by_row); i++) {
        ll_set(writer, slots.parts[i], mask_part(tile, tile->mask, part_at(tile, i)));
    }
    ll_jump(writer, head, loop.end);

    leave_scope(tile, scope);
    tile->mask = outer;
    read_phis(tile, &loop.results);
}

static void emit_instr(TileWriter *tile, const IrInstr *instr, OpenLoop *loop)
{
    Residence residence = tile->plan->values[instr->id].residence;
    if (residence != RESIDENCE_OWNED) {
        fetch(tile, instr);
        return;
    }
    if (instr->is_volatile) { // which is enough to keep LLVM from moving or merging it
        ll_line(tile->writer, "fence syncscope(\"singlethread\") seq_cst");
    }
    switch (instr->op) {
    case IR_IF:
        emit_if(tile, instr);
        break;
    case IR_LOOP:
        emit_loop(tile, instr);
        break;
    case IR_EXIT:
        assert(loop);
        emit_exit(tile, instr, loop);
        break;
    case IR_LOAD:
        emit_load(tile, instr);
        break;
    case IR_STORE:
        emit_store(tile, instr);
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
            ll_line(tile->writer, "fence seq_cst");
        }
        break;
    default:
        emit_pure(tile, instr);
    }
}

static void emit_block(TileWriter *tile, const IrBlock *block, OpenLoop *loop)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        emit_instr(tile, instr, loop);
    }
}

// The start and the end of a region

static void apply_condition(TileWriter *tile, const Condition *condition, Label skip)
{
    Writer *writer = tile->writer;
    if (is_same_for_all(form_of(tile->lanes, condition->value))) {
        Value value = first_lane(tile, condition->value, 0);
        ll_jump_if(writer, condition->is_negated ? value : ll_not(writer, value), skip);
        return;
    }
    Mask mask = mask_where(tile, tile->mask, condition->value, condition->is_negated);
    ll_jump_unless(writer, mask_any(tile, mask), skip);
    if (tile->lanes->guessing == GUESS_SAFELY) {
        ll_expect(writer, mask_all(tile, mask), tile->on_wrong_guess);
    } else {
        tile->mask = mask;
    }
}

// An outer condition says whether an inner one's home has been written.
static void apply_conditions(TileWriter *tile, const Condition *condition, Label skip)
{
    if (condition) {
        apply_conditions(tile, condition->outer, skip);
        apply_condition(tile, condition, skip);
    }
}

static void cast_vote(TileWriter *tile, const IrInstr *value, Value slot, bool is_negated)
{
    Writer *writer = tile->writer;
    Value vote;
    if (is_same_for_all(form_of(tile->lanes, value))) {
        vote = first_lane(tile, value, 0);
        vote = is_negated ? ll_not(writer, vote) : vote;
    } else {
        vote = mask_any(tile, mask_where(tile, tile->mask, value, is_negated));
    }
    ll_set(writer, slot, ll_binary(writer, "or", ll_get(writer, slot), vote));
}

static void export_value(TileWriter *tile, const IrInstr *value)
{
    Writer *writer = tile->writer;
    Value slot = tile->frame->slots[value->id];
    if (form_of(tile->lanes, value).kind != FORM_VARYING) {
        ll_set(writer, slot, first_lane(tile, value, 0));
        return;
    }
    // Any lane that is on will do. Only a tile of one row starts with some off.
    for (unsigned column = 0; column < (tile->mask.parts ? tile->tile.columns : 1); column++) {
        Value lanes = lanes_of(tile, value, (Part){0, column});
        LaneLoop loop = begin_lane_loop(tile, (Part){0, column}, IR_VOID);
        Value lane = ll_extract_at(writer, lanes, loop.lane);
        ll_set(writer, slot, value->type == IR_BOOL ? is_on(writer, lane) : lane);
        end_lane_loop(tile, &loop, lane);
    }
}

static void emit_moves(TileWriter *tile, const MoveList *moves)
{
    Writer *writer = tile->writer;
    for (size_t k = 0; k < moves->count; k++) {
        fetch(tile, moves->items[k].from);
    }
    for (size_t k = 0; k < moves->count; k++) {
        const Move *move = &moves->items[k];
        for (unsigned i = 0; i < part_count(tile, true); i++) {
            Part part = part_at(tile, i);
            Value value = lanes_of(tile, move->from, part);
            value = move->is_negated ? ll_not(writer, value) : value;
            Value address = home_address(tile, move->to, part);
            unsigned alignment = ll_size(writer, value.type);
            if (tile->mask.parts) {
                Value before = ll_load(writer, value.type, value.lanes, address, alignment);
                value = blend(writer, mask_part(tile, tile->mask, part), value, before);
            }
            ll_store(writer, value, address, alignment);
        }
    }
}

void emit_tile(TileWriter *tile, const Ballot *ballot)
{
    const Region *region = tile->lanes->region;
    for (size_t i = 0; i < tile->lanes->early_guesses.count; i++) {
        fetch(tile, tile->lanes->early_guesses.items[i]);
    }
    Label end = ll_label(tile->writer);
    apply_conditions(tile, region->conditions, end);
    for (size_t i = 0; i < region->instrs.count; i++) {
        emit_instr(tile, region->instrs.items[i], NULL);
    }
    for (size_t i = 0; i < region->exports.count; i++) {
        export_value(tile, region->exports.items[i]);
    }
    if (region->vote) {
        cast_vote(tile, region->vote, ballot->any_true, false);
        cast_vote(tile, region->vote, ballot->any_false, true);
    }
    emit_moves(tile, &region->moves);
    ll_begin(tile->writer, end);
    leave_scope(tile, 0);
}
