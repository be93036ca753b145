// What the steps of ir_structurize know of a function's labels and jumps.
#pragma once

#include "compiler/ir/builder.h"

// A place in text order, from 1, as of the last survey.
typedef uint32_t TextPosition;

#define NEVER_ENTERED UINT32_MAX

typedef struct JumpLabel {
    IrInstr *instr;
    uint32_t jump_count;
    TextPosition first_jump;
    bool is_sought; // some jump to it became a flag
} JumpLabel;

typedef struct Extent {
    TextPosition start;
    TextPosition end;         // of the last instruction inside
    TextPosition first_entry; // the first jump to this label, or to a label inside this control
    const IrInstr *label_after;
} Extent;

typedef struct Jumps {
    IrFunction *function;
    Arena *scratch;
    ARRAY(JumpLabel) labels; // by index
    Extent *extents;         // by id
    uint32_t extent_count;
} Jumps;

enum {
    // Code is nested under earlier jumps only this deep, however many of them there are.
    ADDED_NESTING_LIMIT = 24,
};

// Fills in the labels, and returns whether there are any.
bool find_labels(Jumps *jumps);

// Merges neighbouring labels, removes those without a jump, and measures every extent.
void survey_jumps(Jumps *jumps);
Extent extent_of(const Jumps *jumps, const IrInstr *instr);
JumpLabel *label_of(const Jumps *jumps, const IrInstr *label_or_jump);
TextPosition destination_of(const Jumps *jumps, const IrInstr *jump);

// From `first` on, the first instruction of its block that a jump before `position` enters.
IrInstr *find_entry(const Jumps *jumps, IrInstr *first, TextPosition position);
// Appends the instructions from `first` up to `stop`, which may be NULL, to another block.
void move_run(IrBlock *block, IrInstr *first, const IrInstr *stop);

IrInstr *build_label(Jumps *jumps, IrBuilder *builder);
IrInstr *label_after(Jumps *jumps, IrInstr *instr); // made if there is none
void build_jump(Jumps *jumps, IrBuilder *builder, const IrInstr *label);

IrVariable *create_flag(Jumps *jumps, const char *name);
IrInstr *load_flag(IrBuilder *builder, IrVariable *flag);
void store_flag(IrBuilder *builder, IrVariable *flag, uint32_t value);

// The steps, in order.
void make_jumps_forward(Jumps *jumps);
void tidy_jumps(Jumps *jumps);
void lower_jumps(Jumps *jumps);
void repair_scopes(Jumps *jumps);
