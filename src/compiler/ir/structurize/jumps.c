// The survey of labels and jumps, and the small edits that several steps make.
#include "compiler/ir/structurize/jumps.h"

#include <assert.h>

bool find_labels(Jumps *jumps)
{
    for (IrInstr *instr = jumps->function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op != IR_LABEL) {
            continue;
        }
        while (jumps->labels.count <= instr->label) {
            ARRAY_PUSH(jumps->scratch, &jumps->labels, (JumpLabel){0});
        }
        jumps->labels.items[instr->label].instr = instr;
    }
    return jumps->labels.count > 0;
}

JumpLabel *label_of(const Jumps *jumps, const IrInstr *label_or_jump)
{
    assert(label_or_jump->label < jumps->labels.count);
    return &jumps->labels.items[label_or_jump->label];
}

Extent extent_of(const Jumps *jumps, const IrInstr *instr)
{
    return instr->id < jumps->extent_count ? jumps->extents[instr->id]
                                           : (Extent){.first_entry = NEVER_ENTERED};
}

TextPosition destination_of(const Jumps *jumps, const IrInstr *jump)
{
    return extent_of(jumps, label_of(jumps, jump)->instr).start;
}

// Leaves each label's `instr` naming the first of the labels that stand together with it.
static void merge_labels(Jumps *jumps)
{
    for (IrInstr *instr = jumps->function->body.first; instr; instr = ir_walk(instr)) {
        if (instr->op == IR_LABEL) {
            bool follows_label = instr->previous && instr->previous->op == IR_LABEL;
            *label_of(jumps, instr) = (JumpLabel){
                .instr = follows_label ? label_of(jumps, instr->previous)->instr : instr,
            };
        }
    }
}

static void count_jumps(Jumps *jumps)
{
    TextPosition position = 0;
    for (IrInstr *instr = jumps->function->body.first; instr; instr = ir_walk(instr)) {
        jumps->extents[instr->id].start = ++position;
        if (instr->op == IR_GOTO) {
            instr->label = label_of(jumps, instr)->instr->label;
            JumpLabel *label = label_of(jumps, instr);
            if (label->jump_count++ == 0) {
                label->first_jump = position;
            }
        }
    }
}

// Widens `outer` to cover the block.
static void measure_block(Jumps *jumps, IrBlock *block, Extent *outer)
{
    IrInstr *next = NULL;
    for (IrInstr *instr = block->first; instr; instr = next) {
        next = instr->next;
        Extent *extent = &jumps->extents[instr->id];
        extent->end = extent->start;
        extent->first_entry = NEVER_ENTERED;
        if (instr->op == IR_LABEL) {
            if (label_of(jumps, instr)->jump_count == 0) {
                ir_remove(instr);
                continue;
            }
            extent->first_entry = label_of(jumps, instr)->first_jump;
            if (instr->previous) {
                jumps->extents[instr->previous->id].label_after = instr;
            }
        }
        for (int i = 0; instr->blocks && i < IR_BLOCK_COUNT; i++) {
            measure_block(jumps, &instr->blocks[i], extent);
        }
        outer->end = extent->end;
        outer->first_entry = MIN(outer->first_entry, extent->first_entry);
    }
}

void survey_jumps(Jumps *jumps)
{
    jumps->extent_count = jumps->function->id_count;
    jumps->extents = ARENA_ARRAY(jumps->scratch, Extent, jumps->extent_count);
    merge_labels(jumps);
    count_jumps(jumps);
    measure_block(jumps, &jumps->function->body, &(Extent){0});
}

IrInstr *find_entry(const Jumps *jumps, IrInstr *first, TextPosition position)
{
    while (first && extent_of(jumps, first).first_entry >= position) {
        first = first->next;
    }
    return first;
}

void move_run(IrBlock *block, IrInstr *first, const IrInstr *stop)
{
    while (first != stop) {
        IrInstr *next = first->next;
        ir_move(block, NULL, first);
        first = next;
    }
}

IrInstr *build_label(Jumps *jumps, IrBuilder *builder)
{
    IrInstr *label = ir_label(builder, IR_LABEL, (uint32_t)jumps->labels.count);
    ARRAY_PUSH(jumps->scratch, &jumps->labels, (JumpLabel){.instr = label});
    return label;
}

IrInstr *label_after(Jumps *jumps, IrInstr *instr)
{
    if (instr->next && instr->next->op == IR_LABEL) {
        return instr->next;
    }
    IrBuilder builder = {jumps->function, instr->parent, instr->next, instr->location};
    return build_label(jumps, &builder);
}

void build_jump(Jumps *jumps, IrBuilder *builder, const IrInstr *label)
{
    ir_label(builder, IR_GOTO, label->label);
    label_of(jumps, label)->jump_count++;
}

IrVariable *create_flag(Jumps *jumps, const char *name)
{
    return ir_variable_create(jumps->function, name, IR_PRIVATE, sizeof(uint32_t),
                              sizeof(uint32_t));
}

IrInstr *load_flag(IrBuilder *builder, IrVariable *flag)
{
    return ir_load(builder, IR_I32, IR_PRIVATE, ir_address(builder, flag), flag->alignment);
}

void store_flag(IrBuilder *builder, IrVariable *flag, uint32_t value)
{
    ir_store(builder, IR_PRIVATE, ir_address(builder, flag), ir_int(builder, IR_I32, value),
             flag->alignment);
}
