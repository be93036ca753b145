// Rules for ifs and loops, and for the values that leave them.
#include <string.h>

#include "compiler/passes/simplify/simplifier.h"

enum {
    MOST_EXITS_TO_NEST = 8,
    DEEPEST_COMMON_VALUE = 4,
};

// Puts a block in place of its owner, whose results take operand `way`.
static void dissolve(IrInstr *control, IrBlock *block, uint32_t way)
{
    ir_move_all(control->parent, control, block);
    while (control->blocks[IR_RESULTS].first) {
        IrInstr *result = control->blocks[IR_RESULTS].first;
        ir_replace(result, result->operands[way]);
    }
    ir_remove(control);
}

static void swap_arms(IrInstr *branch)
{
    IrBlock spare = {0};
    ir_move_all(&spare, NULL, &branch->blocks[IR_THEN]);
    ir_move_all(&branch->blocks[IR_THEN], NULL, &branch->blocks[IR_ELSE]);
    ir_move_all(&branch->blocks[IR_ELSE], NULL, &spare);
    for (IrInstr *result = branch->blocks[IR_RESULTS].first; result; result = result->next) {
        IrInstr *from_then = result->operands[0];
        result->operands[0] = result->operands[1];
        result->operands[1] = from_then;
    }
}

static void use_arm_values(IrInstr *user, uint32_t index, const IrInstr *branch, int arm)
{
    IrInstr *operand = ir_resolve(user->operands[index]);
    if (operand->parent == &branch->blocks[IR_RESULTS]) {
        user->operands[index] = operand->operands[arm];
    }
}

// Appends the arms of the next instruction, an `if` with the same condition.
static void absorb_next(IrInstr *branch)
{
    IrInstr *second = branch->next;
    for (int arm = IR_THEN; arm <= IR_ELSE; arm++) {
        IrBlock *block = &second->blocks[arm];
        const IrInstr *end = ir_walk_end(block);
        for (IrInstr *instr = block->first; instr != end; instr = ir_walk(instr)) {
            for (uint32_t i = 0; i < instr->operand_count; i++) {
                use_arm_values(instr, i, branch, arm);
            }
        }
        for (IrInstr *result = second->blocks[IR_RESULTS].first; result; result = result->next) {
            use_arm_values(result, (uint32_t)arm, branch, arm);
        }
        ir_move_all(&branch->blocks[arm], NULL, block);
    }
    ir_move_all(&branch->blocks[IR_RESULTS], NULL, &second->blocks[IR_RESULTS]);
    ir_remove(second);
}

bool simplify_if(IrInstr *branch)
{
    IrInstr *condition = branch->operands[0];
    if (ir_is_constant(condition)) {
        int arm = condition->bits ? IR_THEN : IR_ELSE;
        dissolve(branch, &branch->blocks[arm], (uint32_t)arm);
        return true;
    }
    bool progress = false;
    while (branch->next && branch->next->op == IR_IF &&
           ir_resolve(branch->next->operands[0]) == condition) {
        absorb_next(branch);
        progress = true;
    }
    if (is_not(condition)) {
        branch->operands[0] = condition->operands[0];
        swap_arms(branch);
        progress = true;
    }
    return progress;
}

static void remove_exit(IrInstr *loop, IrInstr *exit, uint32_t index)
{
    for (IrInstr *result = loop->blocks[IR_RESULTS].first; result; result = result->next) {
        result->operand_count--;
        memmove(&result->operands[index], &result->operands[index + 1],
                (result->operand_count - index) * sizeof *result->operands);
    }
    ir_remove(exit);
}

// For a loop that never goes round: each exit before `last_exit` becomes an `if` around the rest.
static void turn_into_ifs(IrFunction *function, IrInstr *loop, IrInstr *last_exit, uint32_t index)
{
    IrBlock *body = &loop->blocks[IR_BODY];
    while (last_exit->parent) {
        ir_remove(body->last);
    }
    for (IrInstr *instr = body->last; index > 0; instr = instr->previous) {
        if (instr->op != IR_EXIT) {
            continue;
        }
        index--;
        IrBuilder builder = ir_builder_before(function, instr);
        IrInstr *branch = ir_if(&builder, instr->operands[0]);
        ir_remove(instr);
        while (branch->next) {
            ir_move(&branch->blocks[IR_ELSE], NULL, branch->next);
        }
        for (IrInstr *result = loop->blocks[IR_RESULTS].first; result; result = result->next) {
            IrInstr **ways = &result->operands[index];
            ways[0] = ir_result(function, branch, result->type, 2, ways);
        }
        instr = branch;
    }
    while (loop->blocks[IR_PHIS].first) {
        IrInstr *value = loop->blocks[IR_PHIS].first;
        ir_replace(value, value->operands[0]);
    }
    dissolve(loop, body, 0);
}

static bool remove_unchanging_values(IrInstr *loop)
{
    bool progress = false;
    IrInstr *next = NULL;
    for (IrInstr *value = loop->blocks[IR_PHIS].first; value; value = next) {
        next = value->next;
        ir_resolve_operands(value);
        if (value->operands[1] == value || value->operands[1] == value->operands[0]) {
            ir_replace(value, value->operands[0]);
            progress = true;
        }
    }
    return progress;
}

bool simplify_loop(IrFunction *function, IrInstr *loop)
{
    bool progress = remove_unchanging_values(loop);
    uint32_t index = 0;
    IrInstr *next = NULL;
    for (IrInstr *instr = loop->blocks[IR_BODY].first; instr; instr = next) {
        next = instr->next;
        if (instr->op != IR_EXIT) {
            continue;
        }
        const IrInstr *condition = ir_resolve(instr->operands[0]);
        if (has_value(condition, false)) {
            remove_exit(loop, instr, index);
            progress = true;
        } else if (has_value(condition, true) && index < MOST_EXITS_TO_NEST) {
            turn_into_ifs(function, loop, instr, index);
            return true;
        } else {
            index++;
        }
    }
    return progress;
}

static bool is_flag(const IrInstr *value)
{
    return (ir_is_constant(value) && value->bits <= 1) ||
           (value->op == IR_ZEXT && is_extended_bool(value));
}

// C's truth values are ints. Passing them on as bools lets them be masks.
static IrInstr *result_as_bool(IrBuilder *after, IrInstr *control, const IrInstr *result)
{
    if (!ir_type_is_integer(result->type)) {
        return NULL;
    }
    for (uint32_t i = 0; i < result->operand_count; i++) {
        if (!is_flag(result->operands[i])) {
            return NULL;
        }
    }
    IrInstr *flag = ir_result(after->function, control, IR_BOOL, result->operand_count, NULL);
    for (uint32_t i = 0; i < result->operand_count; i++) {
        const IrInstr *way = result->operands[i];
        flag->operands[i] = ir_is_constant(way) ? ir_bool(after, way->bits) : way->operands[0];
    }
    return ir_convert(after, IR_ZEXT, result->type, flag);
}

// Whether the two arms compute one value, from what is known outside the `if`.
static bool is_common(const IrInstr *branch, IrInstr *a, IrInstr *b, unsigned depth)
{
    a = ir_resolve(a);
    b = ir_resolve(b);
    if (a == b) {
        return true;
    }
    bool is_alike = depth > 0 && a->op == b->op && a->type == b->type && a->fields == b->fields &&
                    ir_has(a, IR_PURE) && a->operand_count == b->operand_count &&
                    ir_is_inside(a, branch) && ir_is_inside(b, branch);
    for (uint32_t i = 0; is_alike && i < a->operand_count; i++) {
        is_alike = is_common(branch, a->operands[i], b->operands[i], depth - 1);
    }
    return is_alike;
}

static IrInstr *compute_after(IrBuilder *after, const IrInstr *branch, IrInstr *value)
{
    value = ir_resolve(value);
    if (!ir_is_inside(value, branch)) {
        return value;
    }
    IrInstr *operands[IR_MOST_PURE_OPERANDS];
    for (uint32_t i = 0; i < value->operand_count; i++) {
        operands[i] = compute_after(after, branch, value->operands[i]);
    }
    IrInstr *copy = ir_build(after, value->op, value->type, value->operand_count, operands);
    copy->fields = value->fields;
    return copy;
}

static IrInstr *simplify_result(IrBuilder *after, IrInstr *control, const IrInstr *result)
{
    if (result->operand_count == 0) { // of a loop that never ends
        return ir_constant(after->function, result->type, 0);
    }
    IrInstr *const *ways = result->operands;
    bool all_equal = true;
    for (uint32_t i = 1; i < result->operand_count; i++) {
        all_equal &= ways[i] == ways[0];
    }
    if (all_equal && !ir_is_inside(ways[0], control)) {
        return ways[0];
    }
    if (control->op == IR_IF && !ir_is_inside(ways[0], control) &&
        !ir_is_inside(ways[1], control)) {
        return ir_ternary(after, IR_SELECT, control->operands[0], ways[0], ways[1]);
    }
    // As an address, it would otherwise hide how it depends on the item's id.
    if (control->op == IR_IF && is_common(control, ways[0], ways[1], DEEPEST_COMMON_VALUE)) {
        return compute_after(after, control, ways[0]);
    }
    return result_as_bool(after, control, result);
}

bool simplify_results(IrFunction *function, IrInstr *control)
{
    bool progress = false;
    IrInstr *next = NULL;
    for (IrInstr *result = control->blocks[IR_RESULTS].first; result; result = next) {
        next = result->next;
        ir_resolve_operands(result);
        // Ahead of what replaced earlier results, which may use this one.
        IrBuilder after = {function, control->parent, control->next, control->location};
        IrInstr *value = simplify_result(&after, control, result);
        if (value) {
            ir_replace(result, value);
            progress = true;
        }
    }
    return progress;
}
