// Gets rid of forward jumps by moving code, which costs nothing at run time:
//
//     if (c) goto a; X; goto b; a: Y; b:    becomes    if (c) { Y; goto b } X; goto b; b:
//     if (c) { Y; goto b } X; b:            becomes    if (c) { Y; goto b } else { X } b:
//
// and a jump that goes where control would fall anyway is dropped. Together these turn a switch
// into a chain of ifs, and an early return or continue into an else.
#include "compiler/ir/structurize/jumps.h"

static bool is_loop_body(const IrBlock *block)
{
    return block->owner && block->owner->op == IR_LOOP;
}

static bool ends_in_jump(const IrBlock *block)
{
    return block->last && block->last->op == IR_GOTO;
}

// Moving a label's code to its only jump

// Whether the label is reached by one jump alone, which ends an arm of an `if` in its own block.
static bool has_one_way_in(const Jumps *jumps, const IrInstr *label, const IrInstr *jump)
{
    return jump && label_of(jumps, label)->jump_count == 1 && label->previous &&
           label->previous->op == IR_GOTO && jump->parent->owner->parent == label->parent;
}

// Returns the label at which the code ends. Without one nothing moves: the end of a loop's body,
// where its counters step, must stay out of any condition.
static IrInstr *move_code_to_jump(Jumps *jumps, IrInstr *label, IrInstr *jump)
{
    IrInstr *stop = find_entry(jumps, label->next, extent_of(jumps, label).start);
    if (!stop || stop->op != IR_LABEL) {
        return NULL;
    }
    IrBuilder arm = {jumps->function, jump->parent, NULL, jump->location};
    ir_remove(jump);
    move_run(arm.block, label->next, stop);
    ir_remove(label);
    if (!ends_in_jump(arm.block)) {
        build_jump(jumps, &arm, stop);
    }
    return stop;
}

// `arm_jumps` has, by label, the latest jump seen at the end of an arm.
static void gather_cases(Jumps *jumps, IrBlock *block, IrInstr **arm_jumps, unsigned room)
{
    bool has_moved = false;
    for (IrInstr *instr = block->first; instr && room > 0;) {
        if (instr->op == IR_LABEL && has_one_way_in(jumps, instr, arm_jumps[instr->label])) {
            instr = move_code_to_jump(jumps, instr, arm_jumps[instr->label]);
            has_moved = true;
            continue;
        }
        for (int i = IR_THEN; instr->op == IR_IF && i <= IR_ELSE; i++) {
            if (ends_in_jump(&instr->blocks[i])) {
                arm_jumps[instr->blocks[i].last->label] = instr->blocks[i].last;
            }
        }
        instr = instr->next;
    }
    for (IrInstr *instr = block->first; instr; instr = instr->next) {
        for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
            gather_cases(jumps, &instr->blocks[i], arm_jumps, room - has_moved);
        }
    }
}

// Moving what follows an `if` into its only arm that goes on

static bool sink_from(Jumps *jumps, IrInstr *first, unsigned room);

static void remove_unreachable(Jumps *jumps, IrInstr *instr)
{
    const IrInstr *end = ir_walk_past(instr);
    for (const IrInstr *inner = instr; inner != end; inner = ir_walk(inner)) {
        if (inner->op == IR_GOTO) {
            label_of(jumps, inner)->jump_count--;
        }
    }
    ir_remove(instr);
}

// Such an arm becomes an exit, which is better than an else.
static bool leaves_own_loop(const Jumps *jumps, const IrInstr *branch, const IrBlock *arm)
{
    return is_loop_body(branch->parent) && ends_in_jump(arm) &&
           destination_of(jumps, arm->last) > extent_of(jumps, branch->parent->owner).end;
}

// Returns whether control can fall out of the `if`.
static bool sink_into_arms(Jumps *jumps, IrInstr *branch, unsigned *room)
{
    bool then_falls = sink_from(jumps, branch->blocks[IR_THEN].first, *room);
    bool else_falls = sink_from(jumps, branch->blocks[IR_ELSE].first, *room);
    if (then_falls == else_falls) {
        return then_falls;
    }
    IrBlock *open_arm = &branch->blocks[then_falls ? IR_THEN : IR_ELSE];
    const IrBlock *closed_arm = &branch->blocks[then_falls ? IR_ELSE : IR_THEN];
    if (*room == 0 || leaves_own_loop(jumps, branch, closed_arm)) {
        return true;
    }
    IrInstr *first = branch->next;
    IrInstr *stop = find_entry(jumps, first, extent_of(jumps, branch).end + 1);
    if (!stop && is_loop_body(branch->parent)) {
        --*room; // which bounds these fruitless searches too
        return true;
    }
    if (first == stop) {
        return true;
    }
    move_run(open_arm, first, stop);
    return sink_from(jumps, first, *room - 1);
}

// Handles the rest of a block, and returns whether control can fall out of it.
static bool sink_from(Jumps *jumps, IrInstr *first, unsigned room)
{
    bool is_reachable = true;
    for (IrInstr *instr = first; instr;) {
        Extent extent = extent_of(jumps, instr);
        bool is_entered = instr->op == IR_LABEL ? label_of(jumps, instr)->jump_count > 0
                                                : extent.first_entry < extent.start;
        if (!is_reachable && !is_entered && instr->op != IR_RETURN) {
            IrInstr *next = instr->next;
            remove_unreachable(jumps, instr);
            instr = next;
            continue;
        }
        if (instr->op == IR_LOOP) {
            sink_from(jumps, instr->blocks[IR_BODY].first, room);
        }
        is_reachable = instr->op == IR_IF ? sink_into_arms(jumps, instr, &room)
                                          : instr->op != IR_GOTO && instr->op != IR_LOOP;
        instr = instr->next;
    }
    return is_reachable;
}

// Dropping jumps

// Whether nothing runs between the end of `instr` and the label.
static bool falls_to(const IrInstr *instr, const IrInstr *label)
{
    for (;;) {
        if (instr->next) {
            instr = instr->next;
            if (instr == label || instr->op != IR_LABEL) {
                return instr == label;
            }
        } else {
            instr = instr->parent->owner;
            if (!instr || instr->op != IR_IF) {
                return false;
            }
        }
    }
}

static void drop_needless_jumps(Jumps *jumps, IrBlock *block, IrInstr *loop)
{
    IrInstr *previous = NULL;
    for (IrInstr *instr = block->last; instr; instr = previous) {
        previous = instr->previous;
        for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
            drop_needless_jumps(jumps, &instr->blocks[i], instr->op == IR_LOOP ? instr : loop);
        }
        if (instr->op != IR_GOTO) {
            continue;
        }
        const IrInstr *label = label_of(jumps, instr)->instr;
        if (falls_to(instr, label)) {
            ir_remove(instr);
        } else if (loop && falls_to(loop, label)) {
            instr->label = label_after(jumps, loop)->label; // it is a plain break
        }
    }
}

void tidy_jumps(Jumps *jumps)
{
    IrBlock *body = &jumps->function->body;
    survey_jumps(jumps);
    IrInstr **arm_jumps = ARENA_ARRAY(jumps->scratch, IrInstr *, jumps->labels.count);
    gather_cases(jumps, body, arm_jumps, ADDED_NESTING_LIMIT);
    survey_jumps(jumps);
    sink_from(jumps, body->first, ADDED_NESTING_LIMIT);
    drop_needless_jumps(jumps, body, NULL);
}
