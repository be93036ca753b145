// The passes behind work-group functions and sub-groups, in the order in which they run.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/passes/pipeline.h"

// Puts in the size of a sub-group, makes a variable of each `group_scratch`, and leaves shuffles of
// i32 only. Returns whether the kernel can tell its sub-groups apart.
bool pass_bind_groups(IrFunction *function, const LaunchFacts *launch, uint32_t sub_group_size);

// For a target without lock-step: makes each shuffle and ballot an exchange through local memory,
// between barriers of the sub-group, which has at most 32 items.
bool pass_shuffle_through_memory(IrFunction *function, const LaunchFacts *launch,
                                 uint32_t sub_group_size);

// Puts a pause, as resumable.h has them, in each loop that may wait for another sub-group.
bool pass_mark_waits(IrFunction *function);

// Lets the other sub-groups go on at each pause. For a target without lock-step, it also leaves no
// barrier but the whole group's.
bool pass_take_turns(IrFunction *function, const Variant *variant, uint32_t sub_group_size);

// What those passes share. The values are i32, and are left for pass_specialize_launch to simplify.

IrInstr *build_linear_local_id(IrBuilder *builder);
IrInstr *build_group_items(IrBuilder *builder);

// The most items that a group of these launches has.
uint32_t group_capacity(const LaunchFacts *launch);

IrVariable *create_local_words(IrFunction *function, const char *name, uint32_t count);
IrInstr *local_word_address(IrBuilder *builder, IrVariable *words, IrInstr *index);
IrInstr *load_local_word(IrBuilder *builder, IrVariable *words, IrInstr *index);
void store_local_word(IrBuilder *builder, IrVariable *words, IrInstr *index, IrInstr *value);
