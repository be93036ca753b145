// Makes every jump go forward. The stretch of a block that backward jumps span becomes a loop:
//
//     loop { if (resume == 1) { resume = 0; goto middle }  STRETCH  goto done;  again: }  done:
//
// and `goto middle` becomes `resume = 1; goto again`. A label at the head of the stretch needs no
// such number. Stretches that overlap share one loop, so a block's nesting grows by one at most.
// A jump from one arm of an `if` to the other counts as backward.
#include "compiler/ir/structurize/jumps.h"

typedef struct BackwardJump {
    IrInstr *jump;
    IrInstr *start; // the label, or what holds it, in the innermost block that holds both
} BackwardJump;

typedef struct Wrapper {
    Jumps *jumps;
    ARRAY(BackwardJump) backward;
    TextPosition *reach; // by id: how far the stretch that starts there goes, or 0
    bool *is_head;       // by id: whether a loop starts there
    Map dispatched;      // the pairs of a loop and a label that have their test
    IrVariable *resume;
} Wrapper;

static bool block_holds(const Jumps *jumps, const IrBlock *block, TextPosition position)
{
    return extent_of(jumps, block->first).start <= position &&
           position <= extent_of(jumps, block->last).end;
}

static void note_if_backward(Wrapper *wrapper, IrInstr *jump)
{
    const Jumps *jumps = wrapper->jumps;
    IrInstr *end = jump;
    while (!block_holds(jumps, end->parent, destination_of(jumps, jump))) {
        end = end->parent->owner;
    }
    IrInstr *start = label_of(jumps, jump)->instr;
    while (start->parent != end->parent) {
        start = start->parent->owner;
    }
    if (extent_of(jumps, start).start <= extent_of(jumps, end).start) {
        wrapper->reach[start->id] = MAX(wrapper->reach[start->id], extent_of(jumps, end).start);
        ARRAY_PUSH(jumps->scratch, &wrapper->backward, ((BackwardJump){jump, start}));
    }
}

// Returns what follows the stretch.
static IrInstr *wrap_stretch(Wrapper *wrapper, IrInstr *head)
{
    Jumps *jumps = wrapper->jumps;
    IrInstr *stop = head;
    for (TextPosition reach = wrapper->reach[head->id];
         stop && extent_of(jumps, stop).start <= reach; stop = stop->next) {
        reach = MAX(reach, wrapper->reach[stop->id]);
    }
    wrapper->is_head[head->id] = true;
    IrBuilder builder = ir_builder_before(jumps->function, head);
    IrInstr *loop = ir_loop(&builder);
    IrBuilder body = ir_builder_in(&builder, loop, IR_BODY);
    IrInstr *done = build_label(jumps, &builder);
    move_run(body.block, head, stop);
    build_jump(jumps, &body, done);
    build_label(jumps, &body);
    return stop;
}

static void wrap_block(Wrapper *wrapper, IrBlock *block)
{
    for (IrInstr *instr = block->first; instr; instr = instr->next) {
        for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
            wrap_block(wrapper, &instr->blocks[i]);
        }
    }
    for (IrInstr *instr = block->first; instr;) {
        instr = wrapper->reach[instr->id] ? wrap_stretch(wrapper, instr) : instr->next;
    }
}

static uint32_t resume_number(const IrInstr *label)
{
    return label->label + 1;
}

static void dispatch_to(Wrapper *wrapper, IrBlock *body, const IrInstr *label)
{
    Jumps *jumps = wrapper->jumps;
    if (!wrapper->resume) {
        wrapper->resume = create_flag(jumps, "resume");
        IrBuilder entry = ir_builder_before(jumps->function, jumps->function->body.first);
        store_flag(&entry, wrapper->resume, 0);
    }
    const void *const key[] = {body, label};
    if (map_get(&wrapper->dispatched, key, sizeof key)) {
        return;
    }
    map_put(jumps->scratch, &wrapper->dispatched, key, sizeof key, body);
    IrBuilder builder = ir_builder_before(jumps->function, body->first);
    IrInstr *is_wanted =
        ir_binary_int(&builder, IR_EQ, load_flag(&builder, wrapper->resume), resume_number(label));
    IrBuilder arm = ir_builder_in(&builder, ir_if(&builder, is_wanted), IR_THEN);
    store_flag(&arm, wrapper->resume, 0);
    build_jump(jumps, &arm, label);
}

static void redirect(Wrapper *wrapper, BackwardJump backward)
{
    const IrInstr *label = label_of(wrapper->jumps, backward.jump)->instr;
    IrBlock *body = backward.start->parent;
    if (backward.start != label || !wrapper->is_head[label->id]) {
        dispatch_to(wrapper, body, label);
        IrBuilder builder = ir_builder_before(wrapper->jumps->function, backward.jump);
        store_flag(&builder, wrapper->resume, resume_number(label));
    }
    backward.jump->label = body->last->label;
}

void make_jumps_forward(Jumps *jumps)
{
    survey_jumps(jumps);
    Wrapper wrapper = {
        .jumps = jumps,
        .reach = ARENA_ARRAY(jumps->scratch, TextPosition, jumps->extent_count),
        .is_head = ARENA_ARRAY(jumps->scratch, bool, jumps->extent_count),
    };
    for (IrInstr *instr = jumps->function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_GOTO) {
            note_if_backward(&wrapper, instr);
        }
    }
    wrap_block(&wrapper, &jumps->function->body);
    for (size_t i = 0; i < wrapper.backward.count; i++) {
        redirect(&wrapper, wrapper.backward.items[i]);
    }
}
