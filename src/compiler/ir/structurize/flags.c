// Lowers the forward jumps that are left. One variable, `sought`, holds the text position of the
// label that control is on its way to, or 0 while code runs. A jump sets it, what the jump may skip
// is guarded by it, a loop exits when it lies beyond the loop, and the label clears it.
//
// Wherever it is known to be 0 it is also set to 0, so that once it is promoted to a value, one
// use does not depend on another, and no loop carries it.
#include "compiler/ir/structurize/jumps.h"

typedef struct Lowering {
    Jumps *jumps;
    IrVariable *sought;
} Lowering;

// A block that is being lowered.
typedef struct Frame {
    struct Frame *outer;
    const IrInstr *loop; // whose body it is, or NULL
    TextPosition end;
    TextPosition farthest; // of the labels that may be sought here
    unsigned room;         // for guards within guards
    bool has_jumped;       // by the instruction just lowered
    bool must_exit;        // likewise, to beyond the loop
} Frame;

static void lower_block(Lowering *lowering, IrBlock *block, Frame frame);

static IrVariable *sought_flag(Lowering *lowering)
{
    if (!lowering->sought) {
        lowering->sought = create_flag(lowering->jumps, "sought");
    }
    return lowering->sought;
}

static IrInstr *test_sought(Lowering *lowering, IrBuilder *builder, IrOp op, TextPosition position)
{
    return ir_binary_int(builder, op, load_flag(builder, sought_flag(lowering)), position);
}

// Tells the blocks between a jump and its label.
static void note_jump(Lowering *lowering, Frame *frame, const IrInstr *jump)
{
    TextPosition destination = destination_of(lowering->jumps, jump);
    label_of(lowering->jumps, jump)->is_sought = true;
    for (bool has_arrived = false; frame && !has_arrived; frame = frame->outer) {
        has_arrived = destination <= frame->end;
        frame->has_jumped = true;
        if (frame->loop && !has_arrived) {
            frame->must_exit = true;
        } else {
            frame->farthest = MAX(frame->farthest, destination);
        }
    }
}

static void lower_label(Lowering *lowering, const Frame *frame, IrInstr *label)
{
    TextPosition position = extent_of(lowering->jumps, label).start;
    if (label_of(lowering->jumps, label)->is_sought) {
        IrBuilder builder = ir_builder_before(lowering->jumps->function, label);
        IrVariable *flag = sought_flag(lowering);
        IrInstr *value = ir_int(&builder, IR_I32, 0);
        if (frame->farthest > position) {
            IrInstr *sought = load_flag(&builder, flag);
            IrInstr *is_found = ir_binary_int(&builder, IR_EQ, sought, position);
            value = ir_ternary(&builder, IR_SELECT, is_found, value, sought);
        }
        ir_store(&builder, IR_PRIVATE, ir_address(&builder, flag), value, flag->alignment);
    }
    ir_remove(label);
}

static TextPosition farthest_sought_in(const Jumps *jumps, const IrBlock *block)
{
    TextPosition farthest = 0;
    const IrInstr *end = ir_walk_end(block);
    for (const IrInstr *instr = block->first; instr != end; instr = ir_walk(instr)) {
        if (instr->op == IR_LABEL && label_of(jumps, instr)->is_sought) {
            farthest = extent_of(jumps, instr).start;
        }
    }
    return farthest;
}

static bool is_entered(const Jumps *jumps, const IrInstr *instr)
{
    Extent extent = extent_of(jumps, instr);
    return extent.first_entry < extent.start;
}

static void lower_inner_blocks(Lowering *lowering, Frame *frame, IrInstr *control)
{
    for (int i = 0; i < IR_BLOCK_COUNT; i++) {
        IrBlock *block = &control->blocks[i];
        Frame inner = {.outer = frame, .room = frame->room};
        inner.loop = control->op == IR_LOOP ? control : NULL;
        if (is_entered(lowering->jumps, control)) {
            inner.farthest = farthest_sought_in(lowering->jumps, block);
        }
        lower_block(lowering, block, inner);
    }
}

// An `if` or a loop with a label inside it that is sought from outside.
static void lower_entered(Lowering *lowering, Frame *frame, IrInstr *control)
{
    const Jumps *jumps = lowering->jumps;
    Extent extent = extent_of(jumps, control);
    IrBuilder builder = ir_builder_before(jumps->function, control);
    if (frame->farthest > extent.end) {
        IrInstr *guard = ir_if(&builder, test_sought(lowering, &builder, IR_ULE, extent.end));
        ir_move(&guard->blocks[IR_THEN], NULL, control);
        builder = ir_builder_before(jumps->function, control);
    }
    if (control->op == IR_IF) {
        const IrInstr *last = control->blocks[IR_THEN].last;
        TextPosition then_end = last ? extent_of(jumps, last).end : extent.start;
        IrInstr *is_running = test_sought(lowering, &builder, IR_EQ, 0);
        IrInstr *seeks_then = test_sought(lowering, &builder, IR_ULE, then_end);
        control->operands[0] =
            ir_ternary(&builder, IR_SELECT, is_running, control->operands[0], seeks_then);
    }
    lower_inner_blocks(lowering, frame, control);
}

// A run with no label in it, and no jump but in its last instruction.
static IrInstr *end_of_flat_run(const Jumps *jumps, IrInstr *instr)
{
    do {
        if (instr->blocks || instr->op == IR_GOTO) {
            return instr->next;
        }
        instr = instr->next;
    } while (instr && instr->op != IR_LABEL && !is_entered(jumps, instr));
    return instr;
}

// Guards the code from `first` on that earlier jumps skip, and returns what follows it.
static IrInstr *lower_skipped(Lowering *lowering, Frame *frame, IrInstr *first)
{
    const Jumps *jumps = lowering->jumps;
    IrInstr *stop = frame->room > 0 ? find_entry(jumps, first, extent_of(jumps, first).start)
                                    : end_of_flat_run(jumps, first);
    IrBuilder builder = ir_builder_before(jumps->function, first);
    IrInstr *guard = ir_if(&builder, test_sought(lowering, &builder, IR_EQ, 0));
    move_run(&guard->blocks[IR_THEN], first, stop);
    lower_block(lowering, &guard->blocks[IR_THEN],
                (Frame){.outer = frame, .room = frame->room - (frame->room > 0)});
    return stop;
}

// The only jump out of an `if`, provided that it ends one of its arms.
static IrInstr *only_jump_out(const Jumps *jumps, IrInstr *branch)
{
    IrInstr *found = NULL;
    const IrInstr *end = ir_walk_past(branch);
    for (IrInstr *instr = branch; instr != end; instr = ir_walk(instr)) {
        if (instr->op == IR_GOTO && destination_of(jumps, instr) > extent_of(jumps, branch).end) {
            if (found || instr->next || instr->parent->owner != branch) {
                return NULL;
            }
            found = instr;
        }
    }
    return found;
}

// Turns `if (c) { A; goto out }`, directly in a loop, into `if (c) { A } exit c`.
static bool lower_as_exit(Lowering *lowering, Frame *frame, IrInstr *instr)
{
    const Jumps *jumps = lowering->jumps;
    IrInstr *jump = instr->op == IR_IF ? only_jump_out(jumps, instr) : instr;
    if (!jump || jump->op != IR_GOTO || destination_of(jumps, jump) <= frame->end) {
        return false;
    }
    IrBuilder builder = {jumps->function, instr->parent, instr->next, instr->location};
    IrInstr *condition = jump == instr ? ir_bool(&builder, true) : instr->operands[0];
    if (jump != instr && jump->parent == &instr->blocks[IR_ELSE]) {
        condition = ir_not(&builder, condition);
    }
    if (label_of(jumps, jump)->instr == extent_of(jumps, frame->loop).label_after) {
        ir_exit(&builder, condition);
    } else {
        store_flag(&builder, sought_flag(lowering), destination_of(jumps, jump));
        ir_exit(&builder, condition);
        store_flag(&builder, sought_flag(lowering), 0);
        note_jump(lowering, frame->outer, jump);
    }
    ir_remove(jump);
    if (jump != instr) {
        lower_inner_blocks(lowering, frame, instr);
        if (!instr->blocks[IR_THEN].first && !instr->blocks[IR_ELSE].first) {
            ir_remove(instr);
        }
    }
    return true;
}

// An instruction that is reached only while no label is sought.
static void lower_running(Lowering *lowering, Frame *frame, IrInstr *instr)
{
    if (frame->loop && lower_as_exit(lowering, frame, instr)) {
        return;
    }
    IrBuilder builder = ir_builder_before(lowering->jumps->function, instr);
    if (instr->op == IR_GOTO) {
        store_flag(&builder, sought_flag(lowering), destination_of(lowering->jumps, instr));
        note_jump(lowering, frame, instr);
        ir_remove(instr);
    } else if (instr->blocks) {
        frame->has_jumped = false;
        lower_inner_blocks(lowering, frame, instr);
        if (frame->has_jumped) {
            store_flag(&builder, sought_flag(lowering), 0);
        }
    }
}

static void exit_if_sought_beyond(Lowering *lowering, const Frame *frame, IrBuilder *builder)
{
    const Jumps *jumps = lowering->jumps;
    if (builder->before && frame->farthest >= extent_of(jumps, builder->before).start) {
        IrInstr *sought = load_flag(builder, sought_flag(lowering));
        ir_exit(builder, ir_binary(builder, IR_ULT, ir_int(builder, IR_I32, frame->end), sought));
    } else {
        ir_exit(builder, test_sought(lowering, builder, IR_NE, 0));
        store_flag(builder, sought_flag(lowering), 0);
    }
}

static void lower_block(Lowering *lowering, IrBlock *block, Frame frame)
{
    const Jumps *jumps = lowering->jumps;
    frame.end = block->last ? extent_of(jumps, block->last).end : 0;
    IrInstr *next = NULL;
    for (IrInstr *instr = block->first; instr; instr = next) {
        next = instr->next;
        if (instr->op == IR_LABEL) {
            lower_label(lowering, &frame, instr);
        } else if (is_entered(jumps, instr)) {
            lower_entered(lowering, &frame, instr);
        } else if (frame.farthest > extent_of(jumps, instr).start) {
            next = lower_skipped(lowering, &frame, instr);
        } else {
            lower_running(lowering, &frame, instr);
        }
        if (frame.must_exit) {
            IrBuilder builder = {jumps->function, block, next, instr->location};
            exit_if_sought_beyond(lowering, &frame, &builder);
            frame.must_exit = false;
        }
    }
}

void lower_jumps(Jumps *jumps)
{
    survey_jumps(jumps);
    Lowering lowering = {.jumps = jumps};
    lower_block(&lowering, &jumps->function->body, (Frame){.room = ADDED_NESTING_LIMIT});
}
