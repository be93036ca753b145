// One walk in text order opens a region after each barrier and decides where each value lives. A
// value gets a spill slot when another region first uses it.
#include "compiler/simd/plan.h"

#include <assert.h>

#include "compiler/analysis/observations.h"
#include "compiler/analysis/origin.h"
#include "compiler/ir/builder.h"
#include "compiler/simd/buffer_roles.h"
#include "compiler/simd/packs.h"

enum {
    RECOMPUTED_WEIGHT_LIMIT = 40,
    LARGEST_INTERLEAVED_SIZE = 1 << 17, // so that offsets into all copies fit 32 bits
};

typedef struct Planner {
    Plan *plan;
    const Shape *group_shapes;
    Region *region;
    bool has_written; // in this region
} Planner;

// A group-level loop whose body is being planned.
typedef struct LoopPlanner {
    IrInstr *loop;
    IrInstr *is_live; // for each item; NULL if all items leave together
    uint32_t exit_count;
} LoopPlanner;

static ValuePlan *plan_of(const Planner *planner, const IrInstr *value)
{
    return &planner->plan->values[value->id];
}

bool is_shared_in(const Plan *plan, const Region *region, const IrInstr *value)
{
    const ValuePlan *facts = &plan->values[value->id];
    return facts->residence == RESIDENCE_SHARED || (facts->is_uniform && facts->region != region);
}

unsigned interleaving_of(const Plan *plan, const IrInstr *access)
{
    const PrivatePlace *place = interleaved_place(&plan->privates, access);
    return place ? place->granule : 0;
}

static void add_move(const Planner *planner, Region *region, Move move)
{
    ARRAY_PUSH(planner->plan->arena, &region->moves, move);
    region->has_work = true;
}

static void share(const Planner *planner, IrInstr *value)
{
    ValuePlan *facts = plan_of(planner, value);
    if (facts->residence == RESIDENCE_OWNED && !facts->is_exported) {
        facts->is_exported = true;
        ARRAY_PUSH(planner->plan->arena, &facts->region->exports, value);
    }
}

static void use(const Planner *planner, IrInstr *value)
{
    ValuePlan *facts = plan_of(planner, value);
    facts->last_region_to_use = planner->region->number;
    if (facts->residence != RESIDENCE_OWNED || facts->region == planner->region) {
        return;
    }
    if (facts->is_uniform) {
        share(planner, value);
    } else if (!facts->spill_slot) {
        facts->spill_slot = ARENA_NEW(planner->plan->arena, SpillSlot);
        add_move(planner, facts->region, (Move){value, value, false});
    }
}

static GroupStep *open_step(Planner *planner, StepList *steps, const Condition *conditions)
{
    Plan *plan = planner->plan;
    GroupStep *step = ARENA_NEW(plan->arena, GroupStep);
    step->region = ARENA_NEW(plan->arena, Region);
    step->region->number = (unsigned)plan->regions.count;
    step->region->conditions = conditions;
    ARRAY_PUSH(plan->arena, &plan->regions, step->region);
    ARRAY_PUSH(plan->arena, steps, step);
    planner->region = step->region;
    planner->has_written = false;
    for (const Condition *condition = conditions; condition; condition = condition->outer) {
        use(planner, condition->value);
    }
    return step;
}

// Instructions within a region

static Residence choose_residence(const Planner *planner, const IrInstr *instr, bool is_outermost)
{
    ValuePlan *facts = plan_of(planner, instr);
    bool is_from_shared = true;
    bool is_from_ids = true;
    facts->weight = ir_has(instr, IR_COSTLY) ? RECOMPUTED_WEIGHT_LIMIT / 4 : 1;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
        const ValuePlan *operand = plan_of(planner, instr->operands[i]);
        if (!is_shared_in(planner->plan, planner->region, instr->operands[i])) {
            is_from_shared = false;
            is_from_ids &= operand->residence == RESIDENCE_RECOMPUTED;
            facts->weight += MIN(operand->weight, RECOMPUTED_WEIGHT_LIMIT);
        }
    }
    if (facts->is_uniform) {
        bool is_first_load =
            instr->op == IR_LOAD && !instr->is_volatile && is_outermost && !planner->has_written;
        bool is_pure = ir_has(instr, IR_PURE) && (is_outermost || instr->op != IR_LIBM);
        return is_from_shared && (is_pure || is_first_load) ? RESIDENCE_SHARED : RESIDENCE_OWNED;
    }
    bool is_cheap = facts->weight <= RECOMPUTED_WEIGHT_LIMIT && !ir_type_is_float(instr->type);
    return ir_has(instr, IR_PURE) && is_from_ids && is_cheap ? RESIDENCE_RECOMPUTED
                                                             : RESIDENCE_OWNED;
}

static void plan_instr(Planner *planner, IrInstr *outermost)
{
    Region *region = planner->region;
    const IrInstr *end = ir_walk_past(outermost);
    // A phi names its next one before that is defined, so the definitions come first.
    for (IrInstr *instr = outermost; instr != end; instr = ir_walk(instr)) {
        ValuePlan *facts = plan_of(planner, instr);
        facts->is_uniform = planner->group_shapes[instr->id].kind == SHAPE_UNIFORM;
        facts->region = region;
        facts->residence = choose_residence(planner, instr, instr == outermost);
        if (facts->residence == RESIDENCE_SHARED) {
            ARRAY_PUSH(planner->plan->arena, &region->shared, instr);
        }
        region->has_work |= facts->residence == RESIDENCE_OWNED;
        region->has_meeting |= ir_has(instr, IR_MEETS);
        planner->has_written |= ir_has(instr, IR_WRITES);
    }
    for (IrInstr *instr = outermost; instr != end; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            use(planner, instr->operands[i]);
            plan_of(planner, instr->operands[i])->last_user = instr;
            plan_of(planner, instr->operands[i])->is_tested |=
                instr->op == IR_EQ || instr->op == IR_NE;
        }
    }
    if (plan_of(planner, outermost)->residence != RESIDENCE_SHARED) {
        ARRAY_PUSH(planner->plan->arena, &region->instrs, outermost);
    }
}

// Group-level control flow

static void plan_block(Planner *planner, StepList *steps, const IrBlock *block,
                       const Condition *conditions, LoopPlanner *loop);

static void declare_phi(const Planner *planner, const IrInstr *phi, bool is_uniform)
{
    *plan_of(planner, phi) = (ValuePlan){
        .residence = is_uniform ? RESIDENCE_SHARED : RESIDENCE_OWNED,
        .is_uniform = is_uniform,
        .spill_slot = is_uniform ? NULL : ARENA_NEW(planner->plan->arena, SpillSlot),
    };
}

static void declare_phis(const Planner *planner, const IrBlock *phis)
{
    for (const IrInstr *phi = phis->first; phi; phi = phi->next) {
        declare_phi(planner, phi, planner->group_shapes[phi->id].kind == SHAPE_UNIFORM);
    }
}

// Gives each phi one of its operands, at the end of the open region.
static void assign_phis(const Planner *planner, const IrBlock *phis, uint32_t operand)
{
    for (IrInstr *phi = phis->first; phi; phi = phi->next) {
        Move move = {phi, phi->operands[operand], false};
        if (move.from == phi) {
            continue;
        }
        if (plan_of(planner, phi)->is_uniform) {
            share(planner, move.from);
            ARRAY_PUSH(planner->plan->arena, &planner->region->shared_moves, move);
        } else {
            use(planner, move.from);
            add_move(planner, planner->region, move);
        }
    }
}

static void call_vote(const Planner *planner, IrInstr *value)
{
    use(planner, value);
    planner->region->vote = value;
    planner->region->has_work = true;
}

static const Condition *add_condition(const Planner *planner, const Condition *outer,
                                      IrInstr *value, bool is_negated)
{
    Condition condition = {value, is_negated, outer};
    return arena_copy(planner->plan->arena, &condition, sizeof condition);
}

static void plan_if(Planner *planner, GroupStep *step, const Condition *outer)
{
    IrInstr *condition = step->control->operands[0];
    bool is_uniform = planner->group_shapes[condition->id].kind == SHAPE_UNIFORM;
    if (is_uniform) {
        share(planner, condition);
    } else {
        call_vote(planner, condition);
    }
    const IrBlock *results = &step->control->blocks[IR_RESULTS];
    declare_phis(planner, results);
    for (uint32_t arm = IR_THEN; arm <= IR_ELSE; arm++) {
        const Condition *conditions =
            is_uniform ? outer : add_condition(planner, outer, condition, arm == IR_ELSE);
        plan_block(planner, &step->arms[arm], &step->control->blocks[arm], conditions, NULL);
        assign_phis(planner, results, arm);
    }
}

static void plan_exit(Planner *planner, GroupStep *step, const Condition *conditions,
                      LoopPlanner *loop)
{
    IrInstr *condition = step->control->operands[0];
    if (loop->is_live) {
        call_vote(planner, condition);
        add_move(planner, planner->region, (Move){loop->is_live, condition, true});
    } else {
        share(planner, condition);
        open_step(planner, &step->arms[0], conditions);
    }
    assign_phis(planner, &loop->loop->blocks[IR_RESULTS], loop->exit_count++);
}

static bool is_made_in(const IrInstr *value, const IrBlock *body)
{
    return (value->op == IR_RESULT ? value->parent->owner : value)->parent == body;
}

// A next value can be written straight to its phi's spill slot once nothing reads that.
static void drop_needless_copies(const Planner *planner, const IrInstr *loop)
{
    MoveList *moves = &planner->region->moves;
    size_t kept = 0;
    for (size_t i = 0; i < moves->count; i++) {
        Move move = moves->items[i];
        ValuePlan *to = plan_of(planner, move.to);
        ValuePlan *from = plan_of(planner, move.from);
        bool is_saved_next = move.to->parent == &loop->blocks[IR_PHIS] && from->spill_slot &&
                             from->region && from->region != planner->region &&
                             is_made_in(move.from, &loop->blocks[IR_BODY]);
        if (is_saved_next && !from->borrows_slot &&
            to->last_region_to_use <= from->region->number) {
            from->spill_slot = to->spill_slot;
            from->borrows_slot = true;
        } else {
            moves->items[kept++] = move;
        }
    }
    moves->count = kept;
    planner->region->has_work = kept > 0;
    for (size_t i = 0; i < planner->region->instrs.count; i++) {
        const IrInstr *instr = planner->region->instrs.items[i];
        planner->region->has_work |= plan_of(planner, instr)->residence == RESIDENCE_OWNED;
    }
}

static void plan_loop(Planner *planner, GroupStep *step, const Condition *conditions)
{
    LoopPlanner loop = {.loop = step->control};
    const IrBlock *phis = &loop.loop->blocks[IR_PHIS];
    declare_phis(planner, phis);
    declare_phis(planner, &loop.loop->blocks[IR_RESULTS]);
    if (planner->group_shapes[loop.loop->id].kind != SHAPE_UNIFORM) {
        loop.is_live = phis->last;
        declare_phi(planner, loop.is_live, false);
        conditions = add_condition(planner, conditions, loop.is_live, false);
    }
    assign_phis(planner, phis, 0);
    plan_block(planner, &step->arms[IR_BODY], &loop.loop->blocks[IR_BODY], conditions, &loop);
    assign_phis(planner, phis, 1);
    drop_needless_copies(planner, loop.loop);
}

// Leaves the block's last region open.
static void plan_block(Planner *planner, StepList *steps, const IrBlock *block,
                       const Condition *conditions, LoopPlanner *loop)
{
    GroupStep *step = open_step(planner, steps, conditions);
    for (IrInstr *instr = block->first; instr; instr = instr->next) {
        if (instr->op == IR_EXIT) {
            assert(loop);
            step->control = instr;
            plan_exit(planner, step, conditions, loop);
        } else if (instr->op == IR_IF && holds_barrier(instr)) {
            step->control = instr;
            plan_if(planner, step, conditions);
        } else if (instr->op == IR_LOOP && holds_barrier(instr)) {
            step->control = instr;
            plan_loop(planner, step, conditions);
        } else if (instr->op != IR_BARRIER) {
            plan_instr(planner, instr);
            continue;
        }
        step = open_step(planner, steps, conditions);
    }
}

// The whole kernel

// Gives each group-level loop a last phi, which can say whether an item is still in it.
static void add_live_flags(IrFunction *function)
{
    for (IrInstr *instr = function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_LOOP && holds_barrier(instr)) {
            IrInstr *flag = ir_phi(function, instr, ir_constant(function, IR_BOOL, 1));
            flag->operands[1] = flag;
        }
    }
}

static void place_spill_slots(Plan *plan)
{
    for (IrInstr *instr = plan->function->body.first; instr; instr = ir_walk(instr)) {
        const ValuePlan *facts = &plan->values[instr->id];
        if (facts->spill_slot && !facts->borrows_slot) {
            facts->spill_slot->offset = plan->bytes_per_item;
            plan->bytes_per_item += ir_type_size(plan->function, stored_type(instr->type));
        }
    }
}

// The region's one instruction with effects, if that is an `if` that does nothing when false.
static const IrInstr *sole_if(const Plan *plan, const Region *region)
{
    const IrInstr *found = NULL;
    for (size_t i = 0; i < region->instrs.count; i++) {
        const IrInstr *instr = region->instrs.items[i];
        if (ir_has(instr, IR_PURE) || instr->op == IR_LOAD) {
            continue;
        }
        if (found || instr->op != IR_IF || instr->blocks[IR_ELSE].first) {
            return NULL;
        }
        found = instr;
    }
    bool has_outputs = region->moves.count > 0 || region->exports.count > 0 || region->vote;
    return has_outputs || plan->joins_groups ? NULL : found;
}

// Finds `if (l < k)` and `if (l == k)`, as in a tree reduction.
static void find_limit(const Plan *plan, Region *region)
{
    const IrInstr *branch = sole_if(plan, region);
    const IrInstr *test = branch ? branch->operands[0] : NULL;
    if (!test || ir_ops[test->op].rule != IR_RULE_INTEGER_TEST || test->op == IR_NE) {
        return;
    }
    const IrInstr *id = test->operands[0];
    if (id->op == IR_ZEXT) {
        id = id->operands[0];
    }
    if (id->op == IR_LOCAL_ID && id->dimension < AXIS_COUNT &&
        is_shared_in(plan, region, test->operands[1])) {
        region->limits[id->dimension] =
            (Limit){test->operands[1], test->op != IR_SLT && test->op != IR_ULT};
    }
}

static unsigned most_bundle_members(const void *context, const IrInstr *access)
{
    const Plan *plan = context;
    if (ir_access_type(access) == IR_POINTER || interleaving_of(plan, access) ||
        plan->values[access->id].residence != RESIDENCE_OWNED) {
        return 1;
    }
    // What lies beyond the stride belongs to the next item's record.
    int64_t size = ir_type_size(plan->function, ir_access_type(access));
    int64_t stride = plan->shapes[0][access->operands[0]->id].stride;
    return stride >= size ? (unsigned)MIN(stride / size, BUNDLE_LIMIT) : BUNDLE_LIMIT;
}

// With a bundle, each lane moves a whole record, such as a float4, at once.
static void plan_bundles(const Plan *plan)
{
    BundleRules rules = {plan->origins, plan->launch->distinct_buffers, most_bundle_members, plan};
    Bundle **bundles = analyze_bundles(plan->arena, plan->function, &rules);
    for (uint32_t id = 0; id < plan->function->id_count; id++) {
        plan->values[id].bundle = bundles[id];
    }
}

static void find_used_values(Plan *plan)
{
    for (const IrInstr *instr = plan->function->body.first; instr; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            ValuePlan *facts = &plan->values[instr->operands[i]->id];
            facts->is_used = true;
            if (!facts->first_nested_user && instr->parent != instr->operands[i]->parent &&
                instr->op != IR_PHI) {
                facts->first_nested_user = instr;
            }
        }
    }
}

Plan *plan_kernel(Arena *arena, IrFunction *function, const LaunchFacts *launch,
                  const VectorTarget *target)
{
    add_live_flags(function);
    ir_renumber(function);
    Observations seen = observe_kernel(arena, function);
    Plan *plan = ARENA_NEW(arena, Plan);
    *plan = (Plan){
        .arena = arena,
        .function = function,
        .launch = launch,
        .target = target,
        .origins = analyze_origins(arena, function),
        .ranges = range_analysis_create(arena, launch->local_size),
        .shapes = {analyze_shapes(arena, function, SHAPE_X),
                   analyze_shapes(arena, function, SHAPE_Y)},
        .values = ARENA_ARRAY(arena, ValuePlan, function->id_count),
        .keeps_privates = seen.has_barrier,
        .joins_groups = !function->sub_group_size && !cooperates_in_groups(seen) &&
                        !(seen.id_dimensions & SHAPE_X),
        .is_one_row = function->sub_group_size && launch->local_size[0] == 0,
    };
    Planner planner = {.plan = plan, .group_shapes = analyze_shapes(arena, function, SHAPE_GROUP)};
    plan_block(&planner, &plan->steps, &function->body, NULL, NULL);
    plan->privates = lay_out_privates(arena, function, plan->origins, LARGEST_INTERLEAVED_SIZE);
    plan->bytes_per_item = plan->privates.size;
    place_spill_slots(plan);
    plan_bundles(plan);
    find_item_packs(plan);
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++) {
        find_record_packs(plan, axis);
    }
    find_used_values(plan);
    find_buffer_roles(plan);
    for (size_t i = 0; i < plan->regions.count; i++) {
        find_limit(plan, plan->regions.items[i]);
    }
    return plan;
}
