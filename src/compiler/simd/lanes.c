// Walks the region in order, and each loop until its phis keep their forms. Values from outside the
// region get their forms when first asked for. The rules for strides are those of stride.h.
#include "compiler/simd/lanes.h"

#include "compiler/analysis/loops.h"
#include "compiler/simd/packs.h"
#include "compiler/simd/sub_groups.h"

enum {
    PASS_LIMIT = 8, // over one loop, after which its phis count as varying
    // Beyond this, a narrow offset might wrap between a lane that is off and one that is on.
    LARGEST_NARROW_STRIDE = 1 << 16,
};

struct LaneFacts {
    LaneForm form;
    unsigned generation;        // in which the form was set
    unsigned wanted_generation; // in which a speculation was found useful
};

// The place that the walk has reached.
typedef struct Position {
    bool has_effect; // the items may have changed memory
    bool is_in_loop;
    bool is_masked_by_row;
} Position;

Lanes *lanes_create(const Plan *plan)
{
    Lanes *lanes = ARENA_NEW(plan->arena, Lanes);
    lanes->plan = plan;
    lanes->facts = ARENA_ARRAY(plan->arena, LaneFacts, plan->function->id_count);
    return lanes;
}

static LaneForm varying(bool by_row)
{
    return (LaneForm){.kind = SHAPE_VARYING, .by_row = by_row};
}

static LaneForm with_rows(Shape shape, bool by_row)
{
    return (LaneForm){.kind = shape.kind, .by_row = by_row, .stride = shape.stride};
}

static Shape along_row(LaneForm form)
{
    return (Shape){form.kind, form.stride};
}

static LaneForm strided(const Lanes *lanes, IrType type, uint64_t stride, bool by_row)
{
    return with_rows(strided_shape(lanes->plan->function, type, stride), by_row);
}

static LaneForm join(IrType type, LaneForm a, LaneForm b)
{
    return with_rows(join_shapes(type, along_row(a), along_row(b)), a.by_row || b.by_row);
}

static void set_form(const Lanes *lanes, const IrInstr *value, LaneForm form)
{
    lanes->facts[value->id].form = form;
    lanes->facts[value->id].generation = lanes->generation;
}

static bool has_form(const Lanes *lanes, const IrInstr *value)
{
    return lanes->facts[value->id].generation == lanes->generation;
}

// Pure ops

static Shape operand_shape(void *lanes, const IrInstr *operand)
{
    return along_row(form_of(lanes, operand));
}

// Whether the factor or the choice that gives a scaled value its stride differs between rows.
static bool is_stride_by_row(Lanes *lanes, const IrInstr *instr)
{
    if (instr->op != IR_MUL && instr->op != IR_SHL && instr->op != IR_SELECT) {
        return false;
    }
    LaneForm first = form_of(lanes, instr->operands[0]);
    return first.kind == SHAPE_UNIFORM ? first.by_row : form_of(lanes, instr->operands[1]).by_row;
}

// Whether this offset is too narrow for its stride; see LARGEST_NARROW_STRIDE.
static bool may_wrap_in_tile(Lanes *lanes, const IrInstr *instr)
{
    return instr->op == IR_OFFSET &&
           instr->operands[1]->type != lanes->plan->function->pointer_int &&
           magnitude(form_of(lanes, instr->operands[1]).stride) > LARGEST_NARROW_STRIDE;
}

static LaneForm source_form(const Lanes *lanes, const IrInstr *instr)
{
    bool has_rows = lanes->tile.rows > 1;
    if (instr->op == IR_GLOBAL_ID || instr->op == IR_LOCAL_ID) {
        return strided(lanes, instr->type, instr->dimension == lanes->tile.axis,
                       has_rows && instr->dimension == 1 - lanes->tile.axis);
    }
    if (instr->op == IR_ADDRESS && instr->variable->space == IR_PRIVATE) {
        const PrivatePlace *place = &lanes->plan->privates.places[instr->variable->id];
        return place->granule ? (LaneForm){0} : strided(lanes, IR_POINTER, place->size, has_rows);
    }
    return (LaneForm){0};
}

static LaneForm certain_form(Lanes *lanes, const IrInstr *instr)
{
    if (instr->operand_count == 0) {
        return source_form(lanes, instr);
    }
    const Plan *plan = lanes->plan;
    StrideRules rules = {plan->function, plan->ranges, tile_width(lanes->tile), operand_shape,
                         lanes};
    Shape shape = shape_of_op(&rules, instr);
    bool by_row = false;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        by_row |= form_of(lanes, instr->operands[i]).by_row;
    }
    // What follows is true of tiles only.
    LaneForm first = form_of(lanes, instr->operands[0]);
    bool is_cast = instr->op == IR_POINTER_TO_INT || instr->op == IR_INT_TO_POINTER;
    if (is_cast && first.kind == SHAPE_STRIDED) { // no strided pointer wraps within a tile
        return strided(lanes, instr->type, (uint64_t)first.stride, by_row);
    }
    uint64_t stride = 0;
    if (!lanes->loop && first.stride == 1 && splits_at_tile(lanes, instr, &stride)) {
        return strided(lanes, instr->type, stride, by_row);
    }
    if (may_wrap_in_tile(lanes, instr) ||
        (shape.kind == SHAPE_SCALED && is_stride_by_row(lanes, instr))) {
        return varying(by_row);
    }
    return with_rows(shape, by_row);
}

static LaneForm pure_form(Lanes *lanes, const IrInstr *instr, Position position)
{
    LaneForm form = certain_form(lanes, instr);
    bool is_safe = !position.has_effect && !lanes->is_complete &&
                   lanes->facts[instr->id].wanted_generation == lanes->generation;
    bool may_speculate = lanes->speculation == SPECULATE_EVERYTHING ||
                         (lanes->speculation == SPECULATE_SAFELY && is_safe);
    bool could_improve = form.kind == SHAPE_VARYING || (instr->type == IR_BOOL && form.by_row);
    if (may_speculate && could_improve) {
        LaneForm speculated = speculate_form(lanes, instr, position.is_in_loop);
        if (speculated.is_speculative) {
            lanes->speculation_count++;
            return speculated;
        }
    }
    return form;
}

// Items that take no part have not written their spill slots, so there the first lane tells
// nothing. A version with speculations runs only once its conditions, which are bools, show that
// all take part.
static LaneForm spill_slot_form(const Lanes *lanes, const IrInstr *value)
{
    Shape shape = lanes->plan->shapes[lanes->tile.axis][value->id];
    bool by_row = lanes->tile.rows > 1;
    bool may_wrap = value->type == IR_POINTER && magnitude(shape.stride) > LARGEST_NARROW_STRIDE;
    bool may_be_off = lanes->region->conditions &&
                      (lanes->speculation == SPECULATE_NOTHING || value->type == IR_BOOL);
    if (shape.kind == SHAPE_VARYING || may_be_off || may_wrap) {
        return varying(by_row);
    }
    by_row &= lanes->plan->shapes[1 - lanes->tile.axis][value->id].kind != SHAPE_UNIFORM;
    return shape.stride ? strided(lanes, value->type, (uint64_t)shape.stride, by_row)
                        : (LaneForm){.by_row = by_row};
}

LaneForm form_of(Lanes *lanes, const IrInstr *value)
{
    if (has_form(lanes, value)) {
        return lanes->facts[value->id].form;
    }
    if (lanes->tile.lanes == 1 || lanes->loop || is_shared_in(lanes->plan, lanes->region, value)) {
        return (LaneForm){0};
    }
    bool is_recomputed = lanes->plan->values[value->id].residence == RESIDENCE_RECOMPUTED;
    LaneForm form =
        is_recomputed ? pure_form(lanes, value, (Position){0}) : spill_slot_form(lanes, value);
    set_form(lanes, value, form);
    if (form.is_speculative) {
        ARRAY_PUSH(lanes->plan->arena, &lanes->early_speculations, (IrInstr *)value);
    }
    return form;
}

// Memory

AddressParts split_lane_address(Lanes *lanes, const IrInstr *access)
{
    AddressParts parts = {.base = access->operands[0]};
    // A value from a spill slot comes without its operands.
    while (parts.base->op == IR_OFFSET && !parts.index) {
        const ValuePlan *facts = &lanes->plan->values[parts.base->id];
        if (facts->residence != RESIDENCE_RECOMPUTED &&
            (facts->residence == RESIDENCE_SHARED || facts->region != lanes->region)) {
            break;
        }
        IrInstr *offset = parts.base->operands[1];
        if (ir_is_constant(offset)) {
            uint64_t bytes = (uint64_t)ir_sign_extend(offset->type, offset->bits);
            parts.constant = (int64_t)((uint64_t)parts.constant + bytes);
        } else if (form_of(lanes, parts.base).kind == SHAPE_VARYING &&
                   form_of(lanes, parts.base->operands[0]).kind == SHAPE_UNIFORM) {
            parts.index = offset;
        } else {
            break;
        }
        parts.base = parts.base->operands[0];
    }
    return parts;
}

const Bundle *useful_bundle(Lanes *lanes, const IrInstr *access)
{
    const Bundle *bundle = lanes->plan->values[access->id].bundle;
    if (!bundle) {
        return NULL;
    }
    LaneForm form = form_of(lanes, bundle->leader->operands[0]);
    uint64_t size = ir_type_size(lanes->plan->function, ir_access_type(access));
    // Narrow loads may overlap the next lane's, where a span for each would take many shuffles.
    bool may_overlap = access->op == IR_LOAD && size < 4;
    unsigned least = may_overlap ? MIN(bundle->count, BUNDLE_LIMIT - 1) : bundle->count;
    return form.kind == SHAPE_VARYING || magnitude(form.stride) >= least * size ? bundle : NULL;
}

const Pack *record_pack_of(Lanes *lanes, const IrInstr *instr)
{
    const ValuePlan *facts = &lanes->plan->values[instr->id];
    const Pack *pack = facts->packs[PACK_ALONG_X + lanes->tile.axis];
    if (!pack || lanes->tile.lanes == 1 || lanes->loop || facts->region != lanes->region ||
        (ir_is_access(instr) && !useful_bundle(lanes, instr))) {
        return NULL;
    }
    bool by_row = form_of(lanes, pack->last).by_row;
    for (unsigned field = 0; field < pack->count; field++) {
        LaneForm form = form_of(lanes, pack->members[field]);
        if (form.kind != SHAPE_VARYING || form.by_row != by_row) {
            return NULL;
        }
    }
    return pack;
}

bool is_adjacent_across_rows(Lanes *lanes, const IrInstr *access)
{
    const IrInstr *address = access->operands[0];
    LaneForm form = form_of(lanes, address);
    int64_t size = ir_type_size(lanes->plan->function, ir_access_type(access));
    return lanes->plan->shapes[1 - lanes->tile.axis][address->id].stride == size &&
           (form.kind == SHAPE_VARYING ||
            magnitude(form.stride) >= (uint64_t)(BUNDLE_LIMIT * size));
}

bool crosses_rows(Lanes *lanes, const IrInstr *access)
{
    IrType type = ir_access_type(access);
    return lanes->tile.rows % 4 == 0 && (type == IR_I32 || type == IR_F32) &&
           is_adjacent_across_rows(lanes, access) && form_of(lanes, access->operands[0]).by_row &&
           !useful_bundle(lanes, access);
}

static LaneForm load_form(Lanes *lanes, const IrInstr *load, Position position)
{
    LaneForm address = form_of(lanes, load->operands[0]);
    if (interleaving_of(lanes->plan, load)) {
        return varying(lanes->tile.rows > 1);
    }
    if (address.kind == SHAPE_UNIFORM) {
        return (LaneForm){.by_row = address.by_row};
    }
    return varying(address.by_row || position.is_masked_by_row);
}

static bool has_effect(const Lanes *lanes, const IrInstr *outer)
{
    const IrInstr *end = ir_walk_past(outer);
    for (const IrInstr *instr = outer; instr != end; instr = ir_walk(instr)) {
        bool is_temporary =
            instr->op == IR_STORE && instr->space == IR_PRIVATE && !lanes->plan->keeps_privates;
        if (ir_has(instr, IR_WRITES) && !is_temporary) {
            return true;
        }
    }
    return false;
}

// Control flow

static void visit(Lanes *lanes, const IrInstr *instr, Position *position);

static void visit_block(Lanes *lanes, const IrBlock *block, Position *position)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        visit(lanes, instr, position);
    }
}

static void visit_results(Lanes *lanes, const IrInstr *control, LaneForm chooser)
{
    for (const IrInstr *phi = control->blocks[IR_RESULTS].first; phi; phi = phi->next) {
        LaneForm form = is_same_for_all(chooser) && phi->operand_count > 0
                            ? form_of(lanes, phi->operands[0])
                            : varying(chooser.by_row);
        for (uint32_t i = 0; i < phi->operand_count; i++) {
            form = join(phi->type, form, form_of(lanes, phi->operands[i]));
        }
        set_form(lanes, phi, form);
    }
}

static void visit_if(Lanes *lanes, const IrInstr *instr, Position *position)
{
    LaneForm condition = form_of(lanes, instr->operands[0]);
    set_form(lanes, instr, condition);
    Position before = *position;
    before.is_masked_by_row |= condition.by_row;
    for (int arm = IR_THEN; arm <= IR_ELSE; arm++) {
        Position inside = before;
        visit_block(lanes, &instr->blocks[arm], &inside);
        position->has_effect |= inside.has_effect;
        // Where the lanes disagree, the second arm runs after the first.
        before.has_effect |= inside.has_effect && !is_same_for_all(condition);
    }
    visit_results(lanes, instr, condition);
}

// Forms only ever loosen, even between two visits to an inner loop, which bounds the work.
static bool loosen(Lanes *lanes, const IrInstr *value, LaneForm form)
{
    bool is_new = !has_form(lanes, value);
    LaneForm before = is_new ? form : form_of(lanes, value);
    LaneForm after = join(value->type, before, form);
    set_form(lanes, value, after);
    return is_new || after.kind != before.kind || after.by_row != before.by_row;
}

static void visit_loop(Lanes *lanes, const IrInstr *loop, Position *position)
{
    const IrBlock *phis = &loop->blocks[IR_PHIS];
    if (!position->has_effect && !position->is_in_loop) { // an outer loop has looked already
        position->has_effect = has_effect(lanes, loop);
    }
    loosen(lanes, loop, (LaneForm){0});
    for (const IrInstr *phi = phis->first; phi; phi = phi->next) {
        loosen(lanes, phi, form_of(lanes, phi->operands[0]));
    }
    bool has_changed = true;
    for (unsigned pass = 0; has_changed; pass++) {
        Position inside = {position->has_effect, true,
                           position->is_masked_by_row || form_of(lanes, loop).by_row};
        visit_block(lanes, &loop->blocks[IR_BODY], &inside);
        has_changed = false;
        for (const IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
            if (instr->op == IR_EXIT) {
                has_changed |= loosen(lanes, loop, form_of(lanes, instr->operands[0]));
            }
        }
        for (const IrInstr *phi = phis->first; phi; phi = phi->next) {
            LaneForm next = form_of(lanes, phi->operands[1]);
            has_changed |=
                loosen(lanes, phi, pass < PASS_LIMIT ? next : varying(lanes->tile.rows > 1));
        }
    }
    LaneForm chooser = form_of(lanes, loop);
    chooser.by_row |= position->is_masked_by_row && !is_same_for_all(chooser);
    visit_results(lanes, loop, chooser);
}

static void visit(Lanes *lanes, const IrInstr *instr, Position *position)
{
    if (lanes->plan->values[instr->id].residence != RESIDENCE_OWNED) {
        form_of(lanes, instr);
        return;
    }
    if (instr->op == IR_IF) {
        visit_if(lanes, instr, position);
    } else if (instr->op == IR_LOOP) {
        visit_loop(lanes, instr, position);
    } else if (instr->op == IR_LOAD) {
        set_form(lanes, instr, load_form(lanes, instr, *position));
    } else if (ir_has(instr, IR_PURE)) {
        set_form(lanes, instr, pure_form(lanes, instr, *position));
    } else {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            form_of(lanes, instr->operands[i]);
        }
        bool is_one_value =
            instr->op == IR_BALLOT ||
            (instr->op == IR_SHUFFLE && form_of(lanes, instr->operands[1]).kind == SHAPE_UNIFORM);
        set_form(lanes, instr, is_one_value ? (LaneForm){0} : varying(lanes->tile.rows > 1));
        position->has_effect |= has_effect(lanes, instr);
    }
}

// A speculation is useful if it helps to make an address regular, or a branch uniform.

static void want(Lanes *lanes, IrInstrList *pending, IrInstr *value)
{
    if (lanes->facts[value->id].wanted_generation != lanes->generation) {
        lanes->facts[value->id].wanted_generation = lanes->generation;
        ARRAY_PUSH(lanes->plan->arena, pending, value);
    }
}

static void want_for(Lanes *lanes, Lanes *likely, IrInstrList *pending, const IrInstr *instr)
{
    bool is_own_exit = instr->op == IR_EXIT && instr->parent->owner == lanes->loop;
    if ((instr->op == IR_IF || is_own_exit) &&
        is_same_for_all(form_of(likely, instr->operands[0]))) {
        want(lanes, pending, instr->operands[0]);
    } else if (ir_is_access(instr)) {
        AddressParts parts = split_lane_address(likely, instr);
        if (form_of(likely, parts.index ? parts.index : parts.base).kind != SHAPE_VARYING) {
            want(lanes, pending, instr->operands[0]);
        }
    }
}

static void find_wanted_speculations(Lanes *lanes, Lanes *likely)
{
    const Region *region = lanes->region;
    IrInstrList pending = {0};
    for (const Condition *condition = region->conditions; condition; condition = condition->outer) {
        want(lanes, &pending, condition->value);
    }
    if (region->vote) {
        want(lanes, &pending, region->vote);
    }
    for (size_t i = 0; i < lanes->instrs.count; i++) {
        const IrInstr *end = ir_walk_past(lanes->instrs.items[i]);
        for (const IrInstr *instr = lanes->instrs.items[i]; instr != end; instr = ir_walk(instr)) {
            want_for(lanes, likely, &pending, instr);
        }
    }
    while (pending.count > 0) {
        const IrInstr *value = pending.items[--pending.count];
        const ValuePlan *facts = &lanes->plan->values[value->id];
        bool is_here = facts->residence == RESIDENCE_RECOMPUTED || facts->region == region;
        for (uint32_t i = 0; is_here && !ir_is_access(value) && i < value->operand_count; i++) {
            want(lanes, &pending, value->operands[i]);
        }
    }
}

static void begin_analysis(Lanes *lanes, const Region *region, Tile tile, Speculation speculation,
                           Lanes *likely)
{
    lanes->region = region;
    lanes->tile = tile;
    lanes->speculation = speculation;
    lanes->speculation_count = 0;
    lanes->is_complete = false;
    lanes->early_speculations.count = 0;
    lanes->generation++;
    if (tile.lanes > 1 && speculation == SPECULATE_SAFELY) {
        find_wanted_speculations(lanes, likely);
    }
}

static void visit_all(Lanes *lanes)
{
    Position position = {0};
    for (size_t i = 0; i < lanes->instrs.count; i++) {
        visit(lanes, lanes->instrs.items[i], &position);
    }
}

void analyze_lanes(Lanes *lanes, const Region *region, Tile tile, Speculation speculation,
                   Lanes *likely)
{
    lanes->loop = NULL;
    lanes->instrs = region->instrs;
    begin_analysis(lanes, region, tile, speculation, likely);
    if (tile.lanes == 1) {
        return;
    }
    for (const Condition *condition = region->conditions; condition; condition = condition->outer) {
        form_of(lanes, condition->value);
    }
    visit_all(lanes);
    if (region->vote) {
        form_of(lanes, region->vote);
    }
    lanes->is_complete = true;
}

int64_t iteration_stride(const IrInstr *phi)
{
    Induction induction = induction_of(phi);
    if (!induction.is_additive || !ir_is_constant(induction.step)) {
        return 0;
    }
    uint64_t step = (uint64_t)ir_sign_extend(induction.step->type, induction.step->bits);
    return (int64_t)(induction.op == IR_SUB ? 0 - step : step);
}

void analyze_iterations(Lanes *lanes, const Region *region, const IrInstr *loop, Tile tile,
                        Speculation speculation, Lanes *likely)
{
    if (lanes->loop != loop) {
        lanes->loop = loop;
        lanes->instrs = (IrInstrList){0};
        for (IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = instr->next) {
            ARRAY_PUSH(lanes->plan->arena, &lanes->instrs, instr);
        }
    }
    begin_analysis(lanes, region, tile, speculation, likely);
    if (tile.lanes == 1) {
        return;
    }
    for (const IrInstr *phi = loop->blocks[IR_PHIS].first; phi; phi = phi->next) {
        int64_t stride = iteration_stride(phi);
        set_form(lanes, phi,
                 stride ? strided(lanes, phi->type, (uint64_t)stride, false) : varying(false));
    }
    visit_all(lanes);
    lanes->is_complete = true;
}
