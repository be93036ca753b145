// Makes one work-item out of several. What is uniform along the dimension is done once, and the
// rest once for each item, side by side, so that loops, barriers and loads are shared.
//
// An `if` on which the items may differ gets two versions: a merged one for when all take its
// larger arm, which is the usual fate of a bounds check, and one that runs the items in turn. One
// that holds a barrier cannot be duplicated, so its arms run merged, each access under its item's
// predicate.
#include "compiler/analysis/observations.h"
#include "compiler/analysis/shape.h"
#include "compiler/ir/clone.h"
#include "compiler/passes/passes.h"

enum {
    SMALLEST_MERGED_ARM = 3,    // instructions
    LARGEST_REPEATED_CODE = 96, // above it, a loop takes the items in turn
};

typedef struct Merger {
    Arena *arena;
    IrFunction *function;
    const Shape *shapes;
    unsigned dimension;
    unsigned factor;
    MergeLayout layout;
    IrCloner *items;      // from the old values to each item's
    IrCloner any_item;    // for code that takes the items in turn
    uint32_t *item_sizes; // by variable id: the distance between two items' copies
} Merger;

// For each item, whether it takes part; NULL if all do.
typedef IrInstr *const *Predicates;

static bool is_uniform(const Merger *merger, const IrInstr *instr)
{
    return merger->shapes[instr->id].kind == SHAPE_UNIFORM;
}

static unsigned copy_count(const Merger *merger, const IrInstr *instr)
{
    return is_uniform(merger, instr) ? 1 : merger->factor;
}

static IrInstr *value_for(const Merger *merger, unsigned item, IrInstr *value)
{
    return ir_cloned(&merger->items[item], value);
}

// A uniform value's one copy serves all the items.
static void set_value(Merger *merger, unsigned item, const IrInstr *old, IrInstr *value)
{
    unsigned end = is_uniform(merger, old) ? merger->factor : item + 1;
    for (; item < end; item++) {
        merger->items[item].values[old->id] = value;
    }
}

static bool depends_on_merging(const Merger *merger, const IrInstr *instr)
{
    if (instr->op == IR_ADDRESS) {
        return instr->variable->space == IR_PRIVATE;
    }
    return ir_is_launch_value(instr) && instr->dimension == merger->dimension &&
           instr->op != IR_GROUP_ID && instr->op != IR_GROUP_COUNT && instr->op != IR_DIMENSIONS;
}

// What an id, a size or a private address was before merging.
static IrInstr *build_old_value(const Merger *merger, IrBuilder *builder, const IrInstr *instr,
                                unsigned item)
{
    IrInstr *value = ir_clone_shallow(&merger->items[item], builder, instr);
    if (instr->op == IR_ADDRESS) {
        return ir_offset_by(builder, value, item * merger->item_sizes[instr->variable->id]);
    }
    bool is_id = instr->op == IR_GLOBAL_ID || instr->op == IR_LOCAL_ID;
    if (!is_id || merger->layout == MERGE_ADJACENT) {
        value = ir_binary_int(builder, IR_MUL, value, merger->factor);
        return ir_binary_int(builder, IR_ADD, value, is_id ? item : 0);
    }
    IrInstr *size = ir_launch_value(builder, IR_LOCAL_SIZE, instr->type, merger->dimension);
    if (instr->op == IR_GLOBAL_ID) {
        IrInstr *group = ir_launch_value(builder, IR_GROUP_ID, instr->type, merger->dimension);
        IrInstr *skipped = ir_binary_int(builder, IR_MUL, size, merger->factor - 1);
        value = ir_binary(builder, IR_ADD, value, ir_binary(builder, IR_MUL, group, skipped));
    }
    return ir_binary(builder, IR_ADD, value, ir_binary_int(builder, IR_MUL, size, item));
}

// They have no operands, so they can all be made at the start, where every item's code sees them.
static void build_old_values(Merger *merger, IrBuilder *builder, IrBlock *old_body)
{
    IrInstr *next = NULL;
    for (IrInstr *instr = old_body->first; instr; instr = next) {
        next = ir_walk(instr);
        if (!depends_on_merging(merger, instr)) {
            continue;
        }
        builder->location = instr->location;
        for (unsigned item = 0; item < copy_count(merger, instr); item++) {
            set_value(merger, item, instr, build_old_value(merger, builder, instr, item));
        }
        ir_remove(instr);
    }
}

static IrInstr *combine(const Merger *merger, IrBuilder *builder, IrOp op, IrInstr *const *values)
{
    IrInstr *combined = values[0];
    for (unsigned item = 1; item < merger->factor; item++) {
        combined = ir_binary(builder, op, combined, values[item]);
    }
    return combined;
}

// For each item, whether it takes part and its condition is as wanted.
static IrInstr **build_takers(Merger *merger, IrBuilder *builder, IrInstr *condition, bool wanted,
                              Predicates predicates)
{
    IrInstr **takers = ARENA_ARRAY(merger->arena, IrInstr *, merger->factor);
    for (unsigned item = 0; item < merger->factor; item++) {
        IrInstr *takes = value_for(merger, item, condition);
        takes = wanted ? takes : ir_not(builder, takes);
        takers[item] = predicates ? ir_binary(builder, IR_AND, predicates[item], takes) : takes;
    }
    return takers;
}

static IrInstr *pass_out(Merger *merger, IrInstr *guard, IrInstr *value)
{
    IrInstr *ways[] = {value, ir_constant(merger->function, value->type, 0)};
    return ir_result(merger->function, guard, value->type, 2, ways);
}

static void clone_guarded(Merger *merger, IrBuilder *builder, IrCloner *cloner,
                          const IrInstr *instr, IrInstr *predicate)
{
    if (!predicate) {
        ir_clone_instr(cloner, builder, instr);
        return;
    }
    IrInstr *guard = ir_if(builder, predicate);
    IrBuilder inside = ir_builder_in(builder, guard, IR_THEN);
    IrInstr *copy = ir_clone_instr(cloner, &inside, instr);
    if (instr->type != IR_VOID) {
        cloner->values[instr->id] = pass_out(merger, guard, copy);
    }
    const IrInstr *result = instr->blocks ? instr->blocks[IR_RESULTS].first : NULL;
    for (; result; result = result->next) {
        cloner->values[result->id] = pass_out(merger, guard, cloner->values[result->id]);
    }
}

static void repeat_for_each_item(Merger *merger, IrBuilder *builder, const IrInstr *instr,
                                 Predicates predicates)
{
    for (unsigned item = 0; item < merger->factor; item++) {
        bool is_guarded = predicates && !ir_has(instr, IR_PURE);
        clone_guarded(merger, builder, &merger->items[item], instr,
                      is_guarded ? predicates[item] : NULL);
    }
}

static IrInstr *select_item(const Merger *merger, IrBuilder *builder, IrInstr *turn,
                            IrInstr *const *values)
{
    IrInstr *chosen = values[0];
    for (unsigned item = 1; item < merger->factor; item++) {
        IrInstr *is_its_turn = ir_binary_int(builder, IR_EQ, turn, item);
        chosen = ir_ternary(builder, IR_SELECT, is_its_turn, values[item], chosen);
    }
    return chosen;
}

// Has `any_item` map each value that `control` takes from outside to that of the item in turn.
static void select_inputs(Merger *merger, IrBuilder *builder, const IrInstr *control, IrInstr *turn)
{
    IrInstr **values = ARENA_ARRAY(merger->arena, IrInstr *, merger->factor);
    const IrInstr *end = ir_walk_past(control);
    for (const IrInstr *instr = control; instr != end; instr = ir_walk(instr)) {
        for (uint32_t i = 0; i < instr->operand_count; i++) {
            IrInstr *input = instr->operands[i];
            const IrInstr *known = merger->any_item.values[input->id];
            bool is_done = known && known->parent == builder->block;
            if (ir_is_constant(input) || is_done || ir_is_inside(input, control)) {
                continue;
            }
            for (unsigned item = 0; item < merger->factor; item++) {
                values[item] = value_for(merger, item, input);
            }
            merger->any_item.values[input->id] =
                is_uniform(merger, input) ? values[0] : select_item(merger, builder, turn, values);
        }
    }
}

static void loop_over_items(Merger *merger, IrBuilder *builder, const IrInstr *control,
                            Predicates predicates)
{
    IrFunction *function = merger->function;
    IrInstr *loop = ir_loop(builder);
    loop->unroll_count = IR_NEVER_UNROLL;
    IrBuilder body = ir_builder_in(builder, loop, IR_BODY);
    IrInstr *turn = ir_phi(function, loop, ir_int(builder, IR_I32, 0));
    ir_exit(&body, ir_binary(&body, IR_SLE, ir_int(builder, IR_I32, merger->factor), turn));
    select_inputs(merger, &body, control, turn);
    IrInstr *predicate = predicates ? select_item(merger, &body, turn, predicates) : NULL;
    clone_guarded(merger, &body, &merger->any_item, control, predicate);

    for (const IrInstr *result = control->blocks[IR_RESULTS].first; result; result = result->next) {
        for (unsigned item = 0; item < merger->factor; item++) {
            IrInstr *kept = ir_phi(function, loop, ir_constant(function, result->type, 0));
            kept->operands[1] =
                ir_ternary(&body, IR_SELECT, ir_binary_int(&body, IR_EQ, turn, item),
                           merger->any_item.values[result->id], kept);
            merger->items[item].values[result->id] =
                ir_result(function, loop, kept->type, 1, &kept);
        }
    }
    turn->operands[1] = ir_binary_int(&body, IR_ADD, turn, 1);
}

static void take_items_in_turn(Merger *merger, IrBuilder *builder, const IrInstr *control,
                               Predicates predicates)
{
    size_t size = ir_count_instrs(&control->blocks[0]) + ir_count_instrs(&control->blocks[1]);
    if (size * merger->factor <= LARGEST_REPEATED_CODE) {
        repeat_for_each_item(merger, builder, control, predicates);
    } else {
        loop_over_items(merger, builder, control, predicates);
    }
}

static void merge_block(Merger *merger, IrBuilder *builder, const IrBlock *block,
                        Predicates predicates);

static void merge_shared_control(Merger *merger, IrBuilder *builder, const IrInstr *control,
                                 Predicates predicates)
{
    IrInstr *copy = ir_clone_shallow(&merger->items[0], builder, control);
    for (int i = 0; i < IR_BLOCK_COUNT; i++) {
        IrBuilder inside = ir_builder_in(builder, copy, i);
        merge_block(merger, &inside, &control->blocks[i], predicates);
    }
    const IrInstr *phi = control->op == IR_LOOP ? control->blocks[IR_PHIS].first : NULL;
    for (; phi; phi = phi->next) {
        for (unsigned item = 0; item < copy_count(merger, phi); item++) {
            merger->items[item].values[phi->id]->operands[1] =
                value_for(merger, item, phi->operands[1]);
        }
    }
}

static void merge_predicated_if(Merger *merger, IrBuilder *builder, const IrInstr *branch,
                                Predicates predicates)
{
    IrInstr *guards[2];
    for (int arm = IR_THEN; arm <= IR_ELSE; arm++) {
        Predicates takers =
            build_takers(merger, builder, branch->operands[0], arm == IR_THEN, predicates);
        guards[arm] = ir_if(builder, combine(merger, builder, IR_OR, takers));
        IrBuilder inside = ir_builder_in(builder, guards[arm], IR_THEN);
        merge_block(merger, &inside, &branch->blocks[arm], takers);
    }
    for (const IrInstr *result = branch->blocks[IR_RESULTS].first; result; result = result->next) {
        for (unsigned item = 0; item < merger->factor; item++) {
            IrInstr *ways[2];
            for (int arm = IR_THEN; arm <= IR_ELSE; arm++) {
                ways[arm] =
                    pass_out(merger, guards[arm], value_for(merger, item, result->operands[arm]));
            }
            IrInstr *condition = value_for(merger, item, branch->operands[0]);
            set_value(merger, item, result,
                      ir_ternary(builder, IR_SELECT, condition, ways[0], ways[1]));
        }
    }
}

static void merge_versioned_if(Merger *merger, IrBuilder *builder, const IrInstr *branch, int arm,
                               Predicates predicates)
{
    Predicates takers =
        build_takers(merger, builder, branch->operands[0], arm == IR_THEN, predicates);
    IrInstr *choice = ir_if(builder, combine(merger, builder, IR_AND, takers));
    const IrBlock *results = &branch->blocks[IR_RESULTS];

    IrBuilder together = ir_builder_in(builder, choice, IR_THEN);
    merge_block(merger, &together, &branch->blocks[arm], NULL);
    for (const IrInstr *result = results->first; result; result = result->next) {
        for (unsigned item = 0; item < merger->factor; item++) {
            pass_out(merger, choice, value_for(merger, item, result->operands[arm]));
        }
    }

    IrBuilder apart = ir_builder_in(builder, choice, IR_ELSE);
    take_items_in_turn(merger, &apart, branch, predicates);
    IrInstr *joined = choice->blocks[IR_RESULTS].first;
    for (const IrInstr *result = results->first; result; result = result->next) {
        for (unsigned item = 0; item < merger->factor; item++, joined = joined->next) {
            joined->operands[1] = merger->items[item].values[result->id];
            set_value(merger, item, result, joined);
        }
    }
}

static void merge_control(Merger *merger, IrBuilder *builder, const IrInstr *control,
                          Predicates predicates)
{
    bool has_barrier = !is_uniform(merger, control) && holds_barrier(control);
    // All the items of a group run a loop with a barrier equally often.
    bool is_joint = control->op == IR_LOOP && (has_barrier || control->may_stop_early);
    if (is_uniform(merger, control) || is_joint) {
        merge_shared_control(merger, builder, control, predicates);
        return;
    }
    if (has_barrier) {
        merge_predicated_if(merger, builder, control, predicates);
        return;
    }
    size_t then_size = ir_count_instrs(&control->blocks[IR_THEN]);
    size_t else_size = ir_count_instrs(&control->blocks[IR_ELSE]);
    if (control->op == IR_IF && MAX(then_size, else_size) >= SMALLEST_MERGED_ARM) {
        int larger_arm = then_size >= else_size ? IR_THEN : IR_ELSE;
        merge_versioned_if(merger, builder, control, larger_arm, predicates);
    } else {
        take_items_in_turn(merger, builder, control, predicates);
    }
}

static void merge_block(Merger *merger, IrBuilder *builder, const IrBlock *block,
                        Predicates predicates)
{
    for (const IrInstr *instr = block->first; instr; instr = instr->next) {
        builder->location = instr->location;
        if (instr->blocks) {
            merge_control(merger, builder, instr, predicates);
        } else if (is_uniform(merger, instr)) {
            set_value(merger, 0, instr, ir_clone_shallow(&merger->items[0], builder, instr));
        } else if (instr->op == IR_EXIT) {
            Predicates leavers =
                build_takers(merger, builder, instr->operands[0], true, predicates);
            ir_exit(builder, combine(merger, builder, IR_OR, leavers));
        } else {
            bool is_phi = ir_ops[instr->op].rule == IR_RULE_PHI;
            repeat_for_each_item(merger, builder, instr, is_phi ? NULL : predicates);
        }
    }
}

static void enlarge_private_variables(Merger *merger)
{
    const IrVariableList *variables = &merger->function->variables;
    merger->item_sizes = ARENA_ARRAY(merger->arena, uint32_t, variables->count);
    for (size_t i = 0; i < variables->count; i++) {
        IrVariable *variable = variables->items[i];
        if (variable->space != IR_PRIVATE) {
            continue;
        }
        uint64_t item_size = align_up(variable->size, variable->alignment);
        if (item_size * merger->factor > INT32_MAX) {
            arena_fail(merger->arena, "the private variable '%s' is too large", variable->name);
        }
        merger->item_sizes[i] = (uint32_t)item_size;
        variable->size = (uint32_t)item_size * merger->factor;
    }
}

bool pass_merge_items(IrFunction *function, LaunchFacts *launch, unsigned dimension,
                      unsigned factor, MergeLayout layout)
{
    if (factor <= 1) {
        return false;
    }
    ir_renumber(function);
    Arena *arena = arena_create_scratch(function->arena);
    Merger merger = {
        .arena = arena,
        .function = function,
        .shapes = analyze_shapes(arena, function, 1U << dimension),
        .dimension = dimension,
        .factor = factor,
        .layout = layout,
        .items = ARENA_ARRAY(arena, IrCloner, factor),
        .any_item = ir_cloner(arena, function, function),
    };
    for (unsigned item = 0; item < factor; item++) {
        merger.items[item] = ir_cloner(arena, function, function);
    }
    enlarge_private_variables(&merger);

    IrBlock old_body = {0};
    ir_move_all(&old_body, NULL, &function->body);
    IrBuilder builder = ir_builder_at_end(function, &function->body);
    build_old_values(&merger, &builder, &old_body);
    merge_block(&merger, &builder, &old_body, NULL);
    arena_destroy(arena);

    launch->local_size[dimension] /= factor;
    pass_specialize_launch(function, launch);
    check_after_pass(function, "merge_items");
    return true;
}
